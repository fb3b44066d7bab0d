"""What is drawn of a model: which geoms, in which colours, and the triangles of its meshes."""

from xml.etree import ElementTree

import mujoco
import numpy as np

from leitai_combat.arrays import Bools, Floats, Ints

VISIBLE_GROUPS = 3
"""Geoms in this group and later ones are hidden, as MuJoCo's own viewer has them."""
MESH = int(mujoco.mjtGeom.mjGEOM_MESH)

_PLAIN = np.array([0.5, 0.5, 0.5, 1.0])
"""MuJoCo's default colour: a geom that has it takes its material's."""


def colours(model: mujoco.MjModel) -> Floats:
    """(geoms, 4): the red, green, blue and opacity in which each geom is drawn."""
    rgba = np.array(model.geom_rgba, dtype=np.float64)
    dressed = (model.geom_matid >= 0) & (rgba == _PLAIN).all(axis=1)
    rgba[dressed] = model.mat_rgba[model.geom_matid[dressed]]
    return rgba.clip(0, 1)


def visible(model: mujoco.MjModel) -> Bools:
    """For each geom, whether it is drawn."""
    drawn: Bools = (model.geom_group < VISIBLE_GROUPS) & (colours(model)[:, 3] > 0)
    return drawn


def reveal_hidden_fighters(model: mujoco.MjModel) -> None:
    """Show all of any fighter that shows nothing, as a robot does without its meshes."""
    roots = model.body_rootid[model.geom_bodyid]
    hidden = (roots != 0) & ~np.isin(roots, roots[visible(model)])
    model.geom_group[hidden] = 0
    model.geom_rgba[hidden & (colours(model)[:, 3] == 0)] = (0.7, 0.7, 0.7, 1.0)


def mesh_of(model: mujoco.MjModel, geom: int) -> tuple[Floats, Ints]:
    """A mesh geom's points (n, 3) in its own frame, and its triangles (m, 3)."""
    mesh = model.geom_dataid[geom]
    points = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
    triangles = model.mesh_face[model.mesh_faceadr[mesh] :][: model.mesh_facenum[mesh]]
    return points.astype(np.float64), triangles.astype(np.int64)


def check_meshes(root: ElementTree.Element, most: int) -> None:
    """Raise ValueError unless the meshes in some MJCF are written out, within `most` triangles.

    A mesh counts once for each geom that shows it, and has no more points than triangles' corners.
    """
    if any(geom.get("mesh") for default in root.iter("default") for geom in default):
        raise ValueError("a default may not name a mesh: name it on each geom")
    uses, total = [geom.get("mesh") for geom in root.iter("geom")], 0
    for mesh in root.iter("mesh"):
        numbers, corners = (len(mesh.get(part, "").split()) for part in ("vertex", "face"))
        if mesh.attrib.keys() - {"name", "vertex", "face", "scale", "inertia"} or not corners:
            raise ValueError("a <mesh> has a name, vertex and face, and at most scale and inertia")
        if numbers > 3 * corners:
            raise ValueError("a <mesh> has more points than its faces use")
        total += corners // 3 * max(uses.count(mesh.get("name")), 1)
    if total > most:
        raise ValueError(f"its meshes have {total} triangles, more than the limit of {most}")


def make_meshes_inert(root: ElementTree.Element) -> None:
    """Spare MuJoCo every convex hull, and let a mesh be open."""
    for mesh in root.iter("mesh"):
        mesh.set("inertia", "shell")
    for geom in root.iterfind(".//geom[@mesh]"):
        geom.attrib |= {"type": "mesh", "contype": "0", "conaffinity": "0"}
