"""Thinning a humanoid's meshes until they fit in a body."""

import fast_simplification
import numpy as np

from leitai.humanoids.segments import SegmentGeom
from leitai_combat.arrays import Floats, Ints

TRIANGLES = 20_000
"""Within a body's limit, and few enough for two such bodies in one upload."""
DIGITS = 4
"""Of a metre, to which a point is kept."""

_FEWEST = 12
_COARSER = 1.5


def thin_meshes(geoms: list[SegmentGeom], notes: list[str]) -> None:
    """Larger meshes keep more of the triangles. One that has few enough is left as it is."""
    meshes = {geom: _joined(*geom.mesh, 10.0**-DIGITS) for geom in geoms if geom.mesh}
    before, left = sum(len(triangles) for _, triangles in meshes.values()), TRIANGLES
    claims = {geom: geom.area**0.75 for geom in meshes}
    for geom in sorted(meshes, key=lambda geom: len(meshes[geom][1]) / claims[geom]):
        share = max(int(left * claims[geom] / sum(claims.values())), _FEWEST)
        geom.mesh = _thinned(*meshes[geom], share)
        left -= len(geom.mesh[1])
        del claims[geom]
    if meshes:
        thinned = f", thinned from {before:,}" * (before > TRIANGLES)
        notes.append(
            f"Kept {len(meshes)} meshes for the eye: {TRIANGLES - left:,} triangles{thinned}."
        )


def _thinned(points: Floats, triangles: Ints, most: int) -> tuple[Floats, Ints]:
    """By collapsing edges. Where that stalls, as on loose screws, near points are joined too."""
    grain = 10.0**-DIGITS
    while len(triangles) > most:
        points, triangles = fast_simplification.simplify(points, triangles, target_count=most)
        points, triangles = _joined(points, triangles, grain)
        grain = max(grain * _COARSER, 0.001)
    return points, triangles


def _joined(points: Floats, triangles: Ints, grain: float) -> tuple[Floats, Ints]:
    """With one point for all in each cell of a grid, and no triangle that is left flat."""
    cells = np.unique((points / grain).round(), axis=0, return_index=True, return_inverse=True)
    triangles = cells[1][cells[2].ravel()][triangles]
    triangles = triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)]
    used, corners = np.unique(triangles, return_inverse=True)
    return points[used], corners.reshape(-1, 3)
