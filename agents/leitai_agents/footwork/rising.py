"""Getting up: a second tracker follows a reference from lying to the guard, at the body's own pace.

The reference has no place and no heading. It starts at the frame that is nearest the fallen body,
waits whenever the body is behind, and starts again if the body topples or is stuck.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from leitai_agents.footwork.observation import named
from leitai_agents.footwork.state import JointReference
from leitai_agents.footwork.tracker import Network, Tracker, make_tracker
from leitai_agents.physics.fighters import capsules_of
from leitai_agents.physics.state import BodyState
from leitai_agents.physics.surface import Surface, height_at
from leitai_agents.physics.vectors import Vector, dot, flatten, matrix_of, rotate_back
from leitai_combat.arrays import Ints, Singles
from leitai_combat.body.body import Body
from leitai_combat.jit.formulas import some
from leitai_combat.jit.functions import square
from leitai_combat.jit.kernels import inline, kernel
from leitai_combat.jit.lanes import Lanes, Mask, sqrt, where
from leitai_combat.jit.structs import Struct
from leitai_combat.jit.tables import Cell, Row, Table, gather, store
from leitai_combat.world.scene import TICK

MAX_FRAMES = 1000
UP, HEIGHT, PROGRESS, ANGLES = 0, 3, 4, 5
"""Where a frame has the world's up in the root's axes, the root's height over the ground, the share
of the way to standing, and the joints' angles."""

GIVES_UP = 45
"""Ticks of waiting in all, after which it lets itself fall flat and tries afresh."""

_ON_TIME, _LOST = 0.55, 1.3  # misfits under which the reference goes on, and over which it restarts
_STUCK = 25  # ticks of waiting after which it does so too
_REST = 20.0  # ticks
_PER_METRE = 4.0  # of misfit
_POSE = 0.02  # what a joint's squared error counts in choosing where to start
_AHEAD = 12  # ticks to the second frame that the network sees


class Rising(NamedTuple):
    network: Network
    frames: Singles
    onward: Singles
    """The frame that follows each. The last follows itself."""

    @staticmethod
    def width(body: Body) -> int:
        return ANGLES + len(body.joints)


class RiseState(Row):
    begun: Mask
    frame: Lanes
    misfit: Lanes
    """Of the root's tilt and height."""
    waited: Lanes
    """Ticks, at this frame."""
    wasted: Lanes
    """Ticks of waiting in all. Below zero, it is resting."""


class Riser(Struct):
    state: Table[RiseState]
    frames: Singles
    onward: Singles
    parts: Ints
    """The capsules whose places it sees."""
    reference: Table[JointReference]
    actions: Table[Cell]
    observation: Table[Cell]
    tracker: Tracker


def _parts(body: Body) -> list[str]:
    return [*(leg.foot for leg in body.roles.legs), *body.hands, body.roles.head]


@lru_cache(maxsize=32)
def rising_input_names(body: Body) -> tuple[str, ...]:
    """In the order in which `see_rise` writes them."""
    kinds = ("up", "own_velocity", "spin", "up_error", "up_coming")
    names = [name for kind in kinds for name in named(kind, *"xyz")]
    names += ["hips/", "hips_error/", "hips_coming/", "progress/", "strength/"]
    names += [
        f"{kind}/{joint}" for joint in body.joints for kind in ("angle", "rate", "error", "coming")
    ]
    for part in range(len(_parts(body))):
        names += [*named(f"part/{part}", *"xyz"), f"clearance/{part}"]
    return tuple(names)


def make_riser(body: Body, rising: Rising | None) -> Riser:
    """One with no skill has no frames, and must not be run."""
    names, none = rising_input_names(body), np.zeros((0, 0), np.float32)
    return Riser(
        state=RiseState.table(1),
        frames=rising.frames if rising else none,
        onward=rising.onward if rising else none.ravel(),
        parts=capsules_of(body, _parts(body)),
        reference=JointReference.table(len(body.joints)),
        actions=Cell.table(len(body.joints)),
        observation=Cell.table(len(names)),
        tracker=make_tracker(rising and rising.network, names, body.joints),
    )


@inline
def _up_at(frames: Singles, frame: Lanes) -> Vector:
    return Vector(
        gather(frames, frame, UP), gather(frames, frame, UP + 1), gather(frames, frame, UP + 2)
    )


@inline
def _misfit(frames: Singles, frame: Lanes, up: Vector, height: Lanes) -> Lanes:
    off = _up_at(frames, frame) - up
    return sqrt(dot(off, off) + square((gather(frames, frame, HEIGHT) - height) * _PER_METRE))


@inline
def _nearest(frames: Singles, body: BodyState, up: Vector, height: Lanes) -> Lanes:
    best, least = Lanes(0.0), Lanes(1e9)
    for frame in range(len(frames)):
        row = frames[frame]
        off = Vector(row[UP], row[UP + 1], row[UP + 2]) - up
        cost = dot(off, off) + square((height - row[HEIGHT]) * _PER_METRE)
        for index, joint in enumerate(body.joints):
            cost += square(joint.angle - row[ANGLES + index]) * _POSE
        best, least = where(cost < least, frame, best), where(cost < least, cost, least)
    return best


@kernel
def see_rise(riser: Riser, body: BodyState, surface: Surface, strength: Lanes) -> None:
    """Move the reference on by a tick if the body has kept up, and write the observation."""
    state, frames, root, out = riser.state[0], riser.frames, body.root[0], riser.observation
    up, ground = (
        matrix_of(root.orientation).z,
        height_at(surface, root.site, flatten(root.position)),
    )
    height, before = root.position.z - ground, state.frame
    state.misfit = _misfit(frames, before, up, height)
    restarts = ~state.begun | (state.misfit > _LOST) | (state.waited > _STUCK) | (state.wasted < 0)
    if some(restarts):
        before = where(restarts, _nearest(frames, body, up, height), before)
    on_time = _misfit(frames, before, up, height) < _ON_TIME
    state.waited = where(on_time | restarts, 0.0, state.waited + 1.0)
    wasted = state.wasted + where(on_time & (state.wasted >= 0), 0.0, 1.0)
    state.wasted = where(state.begun, where(wasted > GIVES_UP, -_REST, wasted), 0.0)
    state.begun, state.frame = True, where(on_time, gather(riser.onward, before), before)
    frame = coming = state.frame
    for _ in range(_AHEAD):
        coming = gather(riser.onward, coming)
    at = store(out, store(out, 0, up), rotate_back(root.orientation, root.velocity))
    at = store(out, store(out, at, root.spin), _up_at(frames, frame) - up)
    at = store(out, at, _up_at(frames, coming) - up)
    wanted, later = gather(frames, frame, HEIGHT), gather(frames, coming, HEIGHT)
    at = store(
        out,
        at,
        (height, wanted - height, later - height, gather(frames, frame, PROGRESS), strength),
    )
    for index, joint in enumerate(body.joints):
        own, angle = riser.reference[index], gather(frames, frame, ANGLES + index)
        own.angle, own.rate = angle, (angle - gather(frames, before, ANGLES + index)) * (1 / TICK)
        own.coming = gather(frames, coming, ANGLES + index) - angle
        at = store(out, at, (joint.angle, joint.rate, angle - joint.angle, own.coming))
    for part in riser.parts:
        centre = body.capsules[part].centre
        under = height_at(surface, root.site, flatten(root.position + centre))
        at = store(out, at, rotate_back(root.orientation, centre))
        at = store(out, at, (root.position.z + centre.z - under,))
