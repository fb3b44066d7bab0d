"""Turning contacts into blows: one punch gives at most one hit or one block."""

import math
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import msgspec
import mujoco
import numpy as np

from leitai_combat.arrays import Bools, Floats, Ints
from leitai_combat.jit.kernels import kernel
from leitai_combat.records.events import Block, Flaw, Hit
from leitai_combat.refereeing.arms import Arm, find_arm
from leitai_combat.refereeing.cards import Card
from leitai_combat.refereeing.clean import (
    DRIVE_TICKS,
    DRIVEN,
    SPOIL_IMPULSE,
    SPOIL_SECONDS,
    Delivery,
    cleanness,
)
from leitai_combat.rules import Hits
from leitai_combat.world.arena import Arena
from leitai_combat.world.scene import STEP, TICK

IMPACT_STEPS = 5
"""Force counts as impact for 25 ms from first contact. After that it is pushing."""
SETTLE_STEPS = 16
"""A punch is judged 80 ms after it first meets anything, as it may glance off an arm and land."""
REST_STEPS = 20
"""A hand that was just judged cannot score again for 100 ms."""
THROW_TRAVEL, THROW_SPEED = 0.25, 3.5
"""A throw is a motion that gains this many metres on an opponent, and reaches this many m/s."""
ONWARD = 1.0
"""The m/s below which such a motion has ended."""
KICK_HEIGHT = 0.45
"""A foot that moves below this many metres is stepping."""


class Impact(msgspec.Struct):
    """One striker against one geom."""

    geom: int
    step: int
    speed: float
    position: tuple[float, float, float]
    clean: float = 1.0
    flaw: Flaw | None = None
    impulse: float = 0.0
    peak_force: float = 0.0


class Landing(NamedTuple):
    """A blow on a critical part, while its force still counts."""

    on: int
    part: str
    step: int
    """Of its first contact."""
    impulse: float
    """So far."""
    direction: Floats


class Striker(msgspec.Struct):
    """What the judge remembers about one striker."""

    seat: int
    name: str
    geom: int
    is_foot: bool
    impacts: list[Impact] = []
    rests_until: int = 0
    thrown: int = 0
    shoulders: list[tuple[float, float]] = []
    """Where a hand's shoulder was over the floor at each of the last ticks."""
    # The present motion towards an opponent:
    place: tuple[float, float, float] | None = None
    travel: float = 0.0
    fast: bool = False
    counted: bool = False
    last_in_flight: int = -1000
    last_hit: int = -1000
    """The step at which its fighter last began to take a hit."""


@kernel
def _any_of(wanted: Bools, pairs: Ints) -> bool:
    found = False
    for pair in pairs:
        found |= wanted[pair[0], pair[1]]
    return found


@kernel
def _gain(places: Floats, geom: int, aims: Ints, x: float, y: float, z: float) -> float:
    """The most metres that `geom` has gained on any of `aims` since it was at (x, y, z)."""
    most, now = -math.inf, places[geom]
    for aim in aims:
        a, b, c = places[aim, 0] - x, places[aim, 1] - y, places[aim, 2] - z
        along = a * (now[0] - x) + b * (now[1] - y) + c * (now[2] - z)
        most = max(most, along / math.sqrt(a * a + b * b + c * c))
    return most


def _arm(arena: Arena, limb: Striker) -> Arm:
    """By the numbers that the arena has for its joints."""
    body = arena.seats[limb.seat].body
    names = (f"{limb.seat}/{body.joints[joint]}" for joint in find_arm(body, limb.name))
    return Arm(*(arena.model.joint(name).id for name in names))


class Judge:
    """Watches every striker. Call `feel` after each step, and `decide` after each tick."""

    def __init__(self, arena: Arena, rules: Hits) -> None:
        self._arena, self._rules = arena, rules
        self.strikers = [
            Striker(
                seat=seat.index,
                name=name,
                geom=int(seat.geoms([name])[0]),
                is_foot=name not in seat.body.hands,
            )
            for seat in arena.seats
            for name in seat.body.roles.strikers
        ]
        # Geoms by number: whose they are, what they are called, and which pairs can make a blow.
        self._owner = np.full(arena.model.ngeom, -1)
        self._critical: dict[int, str] = {}
        self._blockers: dict[int, str] = {}
        for seat in arena.seats:
            roles = seat.body.roles
            critical, blockers = seat.geoms([*roles.critical.values()]), seat.geoms(roles.blockers)
            self._critical |= dict(zip(critical.tolist(), roles.critical, strict=True))
            self._blockers |= dict(zip(blockers.tolist(), roles.blockers, strict=True))
            self._owner[critical] = self._owner[blockers] = seat.index
        self._arms = {limb.geom: _arm(arena, limb) for limb in self.strikers}
        self._strikes = np.zeros((arena.model.ngeom, arena.model.ngeom), dtype=bool)
        self.exclude(())

    def exclude(self, out: Collection[int]) -> None:
        """Count no blow by or on these seats. None counts between team-mates either."""
        teams = self._arena.teams
        for limb in self.strikers:
            foes = [s for s, team in enumerate(teams) if team != teams[limb.seat] and s not in out]
            self._strikes[limb.geom] = np.isin(self._owner, foes) & (limb.seat not in out)
        self._matters = self._strikes | self._strikes.T
        self._aims = {
            limb.geom: np.array(
                [geom for geom in self._critical if self._strikes[limb.geom, geom]], np.int64
            )
            for limb in self.strikers
        }

    def feel(self, cards: Sequence[Card]) -> list[Landing]:
        """Add the last step's contacts to the blows that they belong to."""
        data = self._arena.data
        landings: list[Landing] = []
        pairs = data.contact.geom
        if not _any_of(self._matters, pairs):
            return landings
        for index in self._matters[pairs[:, 0], pairs[:, 1]].nonzero()[0].tolist():
            force = np.empty(6)
            mujoco.mj_contactForce(self._arena.model, data, index, force)
            first, second = pairs[index].tolist()
            normal, position = data.contact.frame[index, :3], data.contact.pos[index]
            for limb in self.strikers if force[0] > 0 else ():
                push = (position, float(force[0]), cards[limb.seat].stamina)
                if limb.geom == first and self._strikes[first, second]:
                    landings += self._press(limb, second, normal, *push)
                elif limb.geom == second and self._strikes[second, first]:
                    landings += self._press(limb, first, -normal, *push)
        return landings

    def decide(self, *, bell: bool = False) -> Iterator[Hit | Block]:
        """Count throws, and yield the blows that have settled; at the `bell`, all of them."""
        for limb in self.strikers:
            self._follow(limb)
            if not limb.is_foot:
                limb.shoulders = [*limb.shoulders[1 - DRIVE_TICKS :], self._shoulder(limb)]
            if limb.impacts and (bell or self._arena.steps >= limb.impacts[0].step + SETTLE_STEPS):
                if blow := self.rule_on(limb):
                    limb.rests_until = self._arena.steps + REST_STEPS
                    yield blow
                limb.impacts = []

    def forget(self) -> None:
        """Drop all motion in progress, because boxing has stopped."""
        self.strikers = [
            Striker(seat=h.seat, name=h.name, geom=h.geom, is_foot=h.is_foot, thrown=h.thrown)
            for h in self.strikers
        ]

    def _press(
        self, limb: Striker, geom: int, normal: Floats, point: Floats, force: float, stamina: float
    ) -> Iterator[Landing]:
        step = self._arena.steps - 1
        impact = next((impact for impact in limb.impacts if impact.geom == geom), None)
        if impact is None:
            own = float(self._velocity(limb.geom, point) @ normal)
            if own < self._rules.min_speed / 2 or step < limb.rests_until:
                return
            speed = own - float(self._velocity(geom, point) @ normal)
            if speed < self._rules.min_speed or own < speed / 2:
                return
            clean, flaw = cleanness(self._delivery(limb, speed, stamina), self._rules)
            position = tuple(point.round(3).tolist())
            impact = Impact(geom, step, speed, position, clean=round(clean, 3), flaw=flaw)
            limb.impacts.append(impact)
        if step < impact.step + IMPACT_STEPS:
            impact.impulse += force * STEP
            impact.peak_force = max(impact.peak_force, force)
            if part := self._critical.get(geom):
                on = int(self._owner[geom])
                if impact.impulse * impact.clean >= SPOIL_IMPULSE:
                    for theirs in self.strikers:
                        theirs.last_hit = impact.step if theirs.seat == on else theirs.last_hit
                yield Landing(
                    on=on, part=part, step=impact.step, impulse=impact.impulse, direction=normal
                )

    def _shoulder(self, limb: Striker) -> tuple[float, float]:
        return tuple(self._arena.data.xanchor[self._arms[limb.geom].shoulder, :2].tolist())

    def _delivery(self, limb: Striker, speed: float, stamina: float) -> Delivery:
        data, since_hit = self._arena.data, (self._arena.steps - 1 - limb.last_hit) * STEP
        drive, alignment, two_handed = DRIVEN, 1.0, False
        if not limb.is_foot:
            centre = data.geom_xpos[limb.geom]
            forearm = centre - data.xanchor[self._arms[limb.geom].elbow]
            motion = self._velocity(limb.geom, centre)
            alignment = forearm @ motion / max(math.hypot(*forearm) * math.hypot(*motion), 1e-9)
            drive = math.dist(limb.shoulders[0], self._shoulder(limb)) if limb.shoulders else 0.0
            two_handed = any(
                other.counted or other.impacts
                for other in self.strikers
                if other.seat == limb.seat and other is not limb and not other.is_foot
            )
        return Delivery(
            speed=speed,
            drive=drive,
            alignment=float(alignment),
            stamina=stamina,
            two_handed=two_handed,
            spoiled=0 < since_hit <= SPOIL_SECONDS,
        )

    def _velocity(self, geom: int, point: Floats) -> Floats:
        model, data, twist = self._arena.model, self._arena.data, np.empty(6)
        mujoco.mj_objectVelocity(model, data, mujoco.mjtObj.mjOBJ_GEOM, geom, twist, 0)
        swing = np.empty(3)
        mujoco.mju_cross(swing, twist[:3], point - data.geom_xpos[geom])
        return twist[3:] + swing

    def _follow(self, limb: Striker) -> None:
        """Count a motion that gains on a critical part, far enough and fast enough, as thrown."""
        places = self._arena.data.geom_xpos
        before, limb.place = limb.place, tuple(places[limb.geom].tolist())
        if before is None or (
            limb.is_foot and limb.place[2] - self._arena.height_at(limb.place) < KICK_HEIGHT
        ):
            limb.travel, limb.fast, limb.counted = 0.0, False, False
            return
        gain = _gain(places, limb.geom, self._aims[limb.geom], *before)
        if gain < ONWARD * TICK:
            limb.travel, limb.fast, limb.counted = 0.0, False, False
            return
        limb.travel += gain
        limb.fast |= gain >= THROW_SPEED * TICK
        if limb.fast and limb.travel >= THROW_TRAVEL:
            limb.thrown += not limb.counted
            limb.counted, limb.last_in_flight = True, self._arena.steps

    def rule_on(self, limb: Striker) -> Hit | Block | None:
        """The one blow, if any, that a striker's impacts amount to."""
        solid = [impact for impact in limb.impacts if impact.impulse >= self._rules.min_impulse]
        if not solid:
            return None
        impact = max(solid, key=lambda impact: (impact.geom in self._critical, impact.impulse))
        blow: dict[str, Any] = {
            "time": round(impact.step * STEP, 3),
            "by": limb.seat,
            "on": int(self._owner[impact.geom]),
            "striker": limb.name,
            "speed": round(impact.speed, 2),
            "impulse": round(impact.impulse, 2),
            "peak_force": round(impact.peak_force, 0),
            "position": impact.position,
        }
        thrown = limb.last_in_flight >= impact.step - IMPACT_STEPS
        if part := self._critical.get(impact.geom):
            limb.thrown += not thrown
            counted = min(impact.impulse, self._rules.max_impulse) * impact.clean
            points = round(self._rules.points[part] * counted, 2)
            return Hit(part=part, points=points, clean=impact.clean, flaw=impact.flaw, **blow)
        return Block(part=self._blockers[impact.geom], **blow) if thrown else None
