import numpy as np
import pytest

from leitai.exports.gltf.shapes import tessellate
from leitai.render.raster.shapes import BOX, CAPSULE, CYLINDER, ELLIPSOID, SPHERE

VOLUMES = {
    BOX: 8 * 1 * 2 * 3,
    SPHERE: 4 / 3 * np.pi,
    ELLIPSOID: 4 / 3 * np.pi * 1 * 2 * 3,
    CYLINDER: 4 * np.pi,
    CAPSULE: (4 + 4 / 3) * np.pi,
}


@pytest.mark.parametrize("shape", VOLUMES)
def test_a_shape_encloses_its_volume_and_its_normals_agree_with_its_faces(shape):
    points, normals, triangles = tessellate(shape, np.array([1.0, 2.0, 3.0]))
    a, b, c = points[triangles.T]
    faces = np.cross(b - a, c - a)
    assert (a * faces).sum() / 6 == pytest.approx(VOLUMES[shape], rel=0.04)
    faces /= np.linalg.norm(faces, axis=1, keepdims=True)
    assert (normals[triangles.T] * faces).sum(axis=2).min() > 0.85
