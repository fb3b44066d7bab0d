import mujoco
import numpy as np
import pytest

from leitai_combat.body.loading import boxer
from leitai_combat.body.quaternions import apply
from leitai_combat.records.replay_scene import compile_scene
from leitai_combat.world.scene import KIT_COLOURS, compose
from leitai_server.protocol.scene_tree import describe_scene_tree


@pytest.fixture(scope="module")
def scene_tree():
    mjcf = compose([boxer(), boxer()], 4.8).to_xml()
    return describe_scene_tree(mujoco.MjModel.from_xml_string(mjcf))


def test_gloves_wear_their_seats_colour(scene_tree):
    shapes = {shape.name: shape for link in scene_tree for shape in link.shapes}
    for seat in (0, 1):
        assert shapes[f"{seat}/left_hand"].rgba[:3] == pytest.approx(KIT_COLOURS[seat])


def test_hidden_geoms_and_planes_are_left_out(scene_tree):
    names = {shape.name for link in scene_tree for shape in link.shapes}
    assert "rope_0_0" in names
    assert not names & {"floor", "ropes_0", "0/thorax"}


def test_parents_come_before_their_children(scene_tree):
    assert all(link.parent < index for index, link in enumerate(scene_tree) if index)


def test_a_mesh_comes_with_its_triangles_where_the_file_put_them():
    corners = np.array([(0, 0, 0), (0.2, 0, 0), (0, 0.1, 0), (0, 0, 0.3)])
    mjcf = f"""<mujoco>
      <asset><mesh name="m" vertex="{" ".join(map(str, corners.ravel()))}"
                   face="0 2 1  0 1 3  0 3 2  1 2 3"/></asset>
      <worldbody><body><freejoint/><geom type="mesh" mesh="m" pos="1 0 0"/></body></worldbody>
    </mujoco>"""
    (shape,) = describe_scene_tree(compile_scene(mjcf))[1].shapes
    points = np.frombuffer(shape.points, "<f4").reshape(-1, 3)
    triangles = np.frombuffer(shape.triangles, "<u4").reshape(-1, 3)
    placed = shape.pos + apply(np.array(shape.quat), points)
    assert shape.kind == "mesh"
    assert placed[triangles[3]] == pytest.approx(np.add(corners[1:], (1, 0, 0)), abs=1e-6)
    assert (np.abs(points) <= np.add(shape.size, 1e-6)).all()
