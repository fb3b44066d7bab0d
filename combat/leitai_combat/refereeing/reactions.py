"""Taking a punch: the head snaps, the trunk folds, the arms cover up, and a daze staggers.

All of it acts on the servos' targets, after the strategy has had its say.
"""

from typing import Annotated

import msgspec
import mujoco
import numpy as np
from msgspec import Meta

from leitai_combat.arrays import Floats, Ints
from leitai_combat.body.body import ROOT_QPOS, ROOT_QVEL, Body
from leitai_combat.jit.kernels import kernel
from leitai_combat.refereeing.blows import Landing
from leitai_combat.rules import Reactions
from leitai_combat.world.arena import Arena, Reaction
from leitai_combat.world.scene import STEP

LEAST_DAZE, FULL_DAZE = 0.02, 0.5
"""The dazes at which a stagger ends, and at which it is widest."""
SLOWEST, FASTEST = 0.7, 1.3
"""Wobbles a second. Each joint has its own rate, so that they drift in and out of step."""

_GOLDEN = (5**0.5 - 1) / 2


class Flinch(msgspec.Struct, frozen=True):
    """What one blow does to the neck, or to the trunk."""

    step: Annotated[int, Meta(ge=0)]
    """Of its first contact."""
    size: Annotated[float, Meta(ge=0, le=1)]
    angles: tuple[Annotated[float, Meta(ge=-100, le=100)], ...]
    """To which those joints give way."""


@kernel
def _wobble(rates: Floats, time: float, width: float, offset: Floats) -> None:
    for joint in range(len(offset)):
        offset[joint] = width * np.sin(rates[joint] * time)


def giving_joints(body: Body) -> dict[str, Ints]:
    """Those that give way to a blow, in the "neck" and in the "trunk"."""
    return {"neck": np.setdiff1d(body.moving(body.roles.head), body.trunk), "trunk": body.trunk}


def covering_joints(body: Body) -> Ints:
    """Those of the arms."""
    return np.setdiff1d(np.concatenate([body.moving(hand) for hand in body.hands]), body.trunk)


def wobble_rates(body: Body) -> Floats:
    """In rad/s, for each joint."""
    rates, wobbling = np.zeros(len(body.joints)), np.r_[body.trunk, body.legs]
    rates[wobbling] = 2 * np.pi * (SLOWEST + (FASTEST - SLOWEST) * (wobbling * _GOLDEN % 1))
    return rates


class Reactor:
    """One seat's reactions. It keeps `arena.reactions` up to date."""

    def __init__(self, arena: Arena, seat: int, rules: Reactions) -> None:
        self._arena, self._seat, self._rules = arena, arena.seats[seat], rules
        self.flinches: dict[str, Flinch] = {}
        """Of the "neck" and the "trunk", while they last."""
        body = self._seat.body
        self._head = int(self._seat.geoms([body.roles.head])[0])
        self._joints, self._rates = giving_joints(body), wobble_rates(body)
        self._arms, self._reaction = (
            covering_joints(body),
            Reaction(*np.zeros((3, len(body.joints)))),
        )
        self._reaction.angles[self._arms] = body.guard[self._arms]

    def take(self, landing: Landing) -> None:
        """A blow takes the place of an earlier one once it has outgrown what is left of that."""
        rules, place = self._rules, "neck" if landing.part in ("head", "neck") else "trunk"
        size, earlier = min(1.0, landing.impulse / rules.full_impulse), self.flinches.get(place)
        # The face goes with the blow, and the trunk curls against it.
        radians = rules.snap if place == "neck" else -rules.fold
        if earlier is not None and earlier.step == landing.step:
            self.flinches[place] = msgspec.structs.replace(earlier, size=max(size, earlier.size))
        elif radians and (earlier is None or size > self._left(earlier)):
            angles = self._give_way(self._joints[place], landing.direction, radians)
            self.flinches[place] = Flinch(step=landing.step, size=size, angles=angles)

    def update(self, daze: float) -> None:
        arena, reaction = self._arena, self._reaction
        if not self.flinches and daze < LEAST_DAZE:
            arena.reactions.pop(self._seat.index, None)
            return
        arena.reactions[self._seat.index] = reaction
        width = self._rules.stagger * min(1.0, daze / FULL_DAZE)
        _wobble(self._rates, arena.steps * STEP, width, reaction.offset)
        reaction.hold.fill(0)
        for place, flinch in list(self.flinches.items()):
            if left := self._left(flinch):
                joints = self._joints[place]
                reaction.hold[joints], reaction.angles[joints] = left, flinch.angles
            else:
                del self.flinches[place]
        reaction.hold[self._arms] = min(1.0, self._rules.cover * reaction.hold.max())

    def restore(self, flinches: dict[str, Flinch]) -> None:
        """Raise ValueError unless they fit the body."""
        for place, flinch in flinches.items():
            if place not in self._joints or len(flinch.angles) != len(self._joints[place]):
                raise ValueError("a flinch does not fit the body")
        self.flinches = flinches

    def _left(self, flinch: Flinch) -> float:
        over = (self._arena.steps - flinch.step) * STEP / self._rules.seconds
        return flinch.size * (1 - over * over) if 0 <= over < 1 else 0.0

    def _give_way(self, joints: Ints, direction: Floats, radians: float) -> tuple[float, ...]:
        """The present angles, with `radians` shared out as each joint moves the face that way."""
        model, data, seat = self._arena.model, self._arena.data, self._seat
        link, jacobian = model.geom_bodyid[self._head], np.empty((3, model.nv))
        face = data.geom_xpos[self._head] + model.geom_rbound[self._head] * data.xmat[link, ::3]
        mujoco.mj_jac(model, data, jacobian, None, face, link)
        levers = direction @ jacobian[:, seat.qvel][:, ROOT_QVEL + joints]
        angles = data.qpos[seat.qpos][ROOT_QPOS + joints]
        angles += radians * levers / max(np.abs(levers).sum(), 1e-9)
        return tuple(angles.clip(*seat.body.limits[joints].T).tolist())
