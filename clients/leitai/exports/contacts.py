"""What touches what in each recorded pose, found again from the geometry."""

import copy
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from leitai.render.footage import Footage, root_bodies

MARGIN = 0.005
"""Metres within which two parts count as touching."""
MAX_PARTS = 256
MAX_CONTACTS = 5_000_000
MAX_PLACES = 20_000_000
"""The limit on frames times parts."""
WORLD = -1

_CONTACT = np.dtype(
    [
        ("frame", "i4"),
        ("parts", "i4", 2),
        ("distance", "f4"),
        ("position", "f4", 3),
        ("normal", "f4", 3),
    ]
)


def contact_arrays(footage: Footage) -> dict[str, NDArray[Any]]:
    """The parts, their positions and their contacts. Past a limit, raises `ValueError`."""
    model = copy.copy(footage.model)
    model.opt.disableflags &= ~int(mujoco.mjtDisableBit.mjDSBL_CONTACT)
    model.opt.enableflags |= int(mujoco.mjtEnableBit.mjENBL_OVERRIDE)
    model.opt.o_margin = MARGIN
    geoms = np.flatnonzero(model.geom_contype | model.geom_conaffinity)
    frames = len(footage.times)
    if len(geoms) > MAX_PARTS or len(geoms) * frames > MAX_PLACES:
        raise ValueError(
            f"{len(geoms)} parts in {frames} frames are past the limit of {MAX_PARTS} parts, or "
            f"of {MAX_PLACES:,} in all frames"
        )
    roots = model.body_rootid[model.geom_bodyid[geoms]]
    fighters = root_bodies(model)
    seats = np.array([fighters.index(root) if root in fighters else WORLD for root in roots], "i4")

    data, places = mujoco.MjData(model), np.empty((frames, len(geoms), 3), np.float32)
    found, count = [], 0
    for frame, qpos in enumerate(footage.qpos):
        data.qpos[:] = qpos
        mujoco.mj_kinematics(model, data)
        mujoco.mj_collision(model, data)
        places[frame] = data.geom_xpos[geoms]
        found.append(_outer_contacts(model, data, frame, geoms))
        count += len(found[-1])
        if count > MAX_CONTACTS or data.warning.number.any():
            raise ValueError(f"there are too many contacts by frame {frame}")
    contacts = np.concatenate(found)

    names = np.array([model.geom(geom).name[:80] for geom in geoms], np.str_)
    touched = contacts["parts"][:, ::-1]
    arrays = {"part_names": names, "part_seats": seats, "part_positions": places}
    ground = (seats == WORLD) & ((names == "floor") | np.char.startswith(names, "floor_"))
    own, other = seats[contacts["parts"]], seats[touched]
    sides = footage.lineup.sides
    teams = np.array([*sides, *range(len(sides), len(fighters)), WORLD])
    for label, kind in (
        ("on_floor", ground[touched]),
        ("on_opponent", (other != WORLD) & (teams[own] != teams[other])),
    ):
        rows, ends = np.nonzero(kind & (own != WORLD))
        arrays[label] = np.zeros((frames, len(geoms)), bool)
        arrays[label][contacts["frame"][rows], contacts["parts"][rows, ends]] = True
    return arrays | {f"contact_{field}": contacts[field] for field in _CONTACT.names or ()}


def _outer_contacts(
    model: mujoco.MjModel, data: mujoco.MjData, frame: int, geoms: NDArray[np.intp]
) -> NDArray[Any]:
    """The contacts in `data`, apart from those of a fighter with itself."""
    first, second = model.body_rootid[model.geom_bodyid[data.contact.geom]].T
    outer = (first != second) & (data.contact.dist <= MARGIN)
    contacts = np.empty(outer.sum(), _CONTACT)
    contacts["frame"], contacts["parts"] = frame, np.searchsorted(geoms, data.contact.geom[outer])
    contacts["distance"], contacts["position"] = data.contact.dist[outer], data.contact.pos[outer]
    contacts["normal"] = data.contact.frame[outer, :3]
    return contacts
