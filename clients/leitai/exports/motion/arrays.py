"""The arrays of an NPZ that describe motion: skeletons, velocities and moves."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from leitai.exports.motion import smpl
from leitai.exports.motion.moves import SEEN_MOVES, graph_moves, seen_moves
from leitai.exports.motion.rates import Rates
from leitai.exports.motion.skeleton import (
    MAX_BONE_FRAMES,
    BoneMotion,
    Skeleton,
    continuous,
    local_rotations,
)
from leitai.render.footage import Footage, root_bodies
from leitai_combat.files.names import MAX_KEY
from leitai_combat.records.replay import Replay

Arrays: TypeAlias = dict[str, NDArray[Any]]

MAX_MOVES = 1024


def motion_arrays(replay: Replay, footage: Footage, plans: bool) -> Arrays:
    """Without `plans`, every move is told from motion. A damaged replay raises `ValueError`."""
    roots, seats, rates = root_bodies(footage.model), replay.scene.seats, Rates(footage)
    if not seats or len(roots) != len(seats):
        raise ValueError(f"its scene has {len(roots)} fighters for {len(seats)} seats")
    skeletons = [Skeleton(footage.model, root) for root in roots]
    if max(len(skeleton.bones) for skeleton in skeletons) * len(footage.times) > MAX_BONE_FRAMES:
        raise ValueError(f"a fighter is past the limit of {MAX_BONE_FRAMES:,} joints in all frames")
    own, common = [], []
    for seat, skeleton in enumerate(skeletons):
        motion = skeleton.move(footage.qpos)
        turns = local_rotations(motion.rotations, skeleton.parents)
        own.append(_tracks(motion, continuous(turns.as_quat(scalar_first=True)), rates))
        motion = smpl.smpl_motion(skeleton, motion, seat, seats[seat])
        turns = local_rotations(motion.rotations, smpl.PARENTS)
        common.append(_tracks(motion, turns.as_rotvec(), rates))
    arrays = {f"joint_{key}": np.concatenate([one[key] for one in own], axis=1) for key in own[0]}
    arrays |= {f"smpl_{key}": np.stack([one[key] for one in common], axis=1) for key in common[0]}
    arrays |= {"smpl_names": np.array(smpl.NAMES), "smpl_parents": np.array(smpl.PARENTS, "i4")}
    seen = seen_moves(replay, footage, rates, arrays["smpl_positions"])
    arrays |= _joints(skeletons) | _moves(replay, seen, plans)
    return arrays | {"qvel": rates.qvel().astype("f4")}


def _tracks(motion: BoneMotion, rotations: NDArray[Any], rates: Rates) -> Arrays:
    return {
        "positions": motion.positions.astype("f4"),
        "rotations": rotations.astype("f4"),
        "velocities": rates.linear(motion.positions).astype("f4"),
        "angular_velocities": rates.angular(motion.rotations).astype("f4"),
    }


def _joints(skeletons: list[Skeleton]) -> Arrays:
    """Bodies differ in their joints, so the seats' lie end to end."""
    names: list[str] = []
    parents, seats = [], []
    for seat, skeleton in enumerate(skeletons):
        parents += [-1, *(skeleton.parents[1:] + len(names))]
        names += [f"{seat}/{name}" for name in skeleton.names]
        seats += [seat] * len(skeleton.bones)
    return {
        "joint_names": np.array(names),
        "joint_seats": np.array(seats, "i4"),
        "joint_parents": np.array(parents, "i4"),
        "joint_offsets": np.concatenate([skeleton.offsets for skeleton in skeletons]).astype("f4"),
    }


def _moves(replay: Replay, seen: NDArray[Any], plans: bool) -> Arrays:
    numbers = {name: number for number, name in enumerate(SEEN_MOVES)}
    moves, sources = seen.astype("i4"), []
    for seat, own in enumerate(moves.T):
        if played := plans and graph_moves(replay, seat):
            own[:] = [numbers.setdefault(name, len(numbers)) for name in played]
        sources.append("graph" if played else "motion")
    if len(numbers) > MAX_MOVES or max(map(len, numbers)) > MAX_KEY:
        raise ValueError(f"its moves are past the limit of {MAX_MOVES} names of {MAX_KEY} letters")
    return {
        "move_names": np.array(list(numbers)),
        "move_sources": np.array(sources),
        "moves": moves,
        "seen_moves": seen.astype("i4"),
    }
