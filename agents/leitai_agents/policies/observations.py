"""A seat's observation as one vector of named fields.

Vectors are in the seat's own frame: from under its hips, level with the ground at its feet, with x
towards its opponent, y to the left and z up. That is the frame in which footwork is steered.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import accumulate
from typing import Any, NamedTuple

import mujoco
import numpy as np

from leitai_agents.policies.manifest import Manifest
from leitai_combat.arrays import Floats, Singles
from leitai_combat.body.body import Body, Roles
from leitai_combat.errors import InputError, unknown
from leitai_combat.refereeing.cards import Card
from leitai_combat.refereeing.referee import Referee
from leitai_combat.rules import Rules
from leitai_combat.world.arena import Arena
from leitai_combat.world.observation import Fighter, Observation
from leitai_combat.world.scene import MAX_SEATS

BOUND = 1000.0
"""Every number is clipped to this size."""
GRID = np.array([(x, y, 0) for x in np.linspace(-0.8, 0.8, 5) for y in np.linspace(-0.8, 0.8, 5)])
"""Where the ground's height is sampled."""


class Sight(NamedTuple):
    """All that one seat may know at one moment."""

    seen: Observation
    rules: Rules
    arena: Arena
    referee: Referee
    move: str
    targets: Floats

    @property
    def lead(self) -> float:
        """The points of the seat's side, less those of the best other side."""
        sides = defaultdict[int, float](float)
        for fighter, card in zip(self.seen.fighters, self.referee.standing.cards, strict=True):
            sides[fighter.team] += card.score
        return sides.pop(self.seen.me.team) - max(sides.values())


class _View(NamedTuple):
    """One fighter, as the observer sees it."""

    sight: Sight
    moves: Sequence[str]
    seat: int
    fighter: Fighter
    observer: Fighter
    origin: Floats
    axes: Floats
    """Columns: the observer's x, y and z, in the world."""

    def places(self, parts: Sequence[str]) -> Floats:
        return (np.array([self.fighter.place(part) for part in parts]) - self.origin) @ self.axes

    def velocities(self, parts: Sequence[str]) -> Floats:
        return np.array([self.fighter.velocity(part) for part in parts]) @ self.axes

    @property
    def card(self) -> Card:
        return self.sight.referee.standing.cards[self.seat]

    @property
    def roles(self) -> Roles:
        return self.fighter.body.roles

    @property
    def feet(self) -> list[str]:
        return [leg.foot for leg in self.roles.legs]


def _orientation(view: _View) -> Floats:
    turn = np.empty(9)
    mujoco.mju_quat2Mat(turn, view.fighter.qpos[3:7])
    return turn.reshape(3, 3).T[::2] @ view.axes


def _clock(view: _View) -> float:
    referee, rules = view.sight.referee, view.sight.rules
    return referee.clock + (rules.rounds - referee.standing.round) * rules.round_seconds


def _ground(view: _View) -> list[float]:
    places = (view.origin + GRID @ view.axes.T).tolist()
    return [view.sight.arena.height_at(place) - view.fighter.ground for place in places]


_Field = Callable[[_View], Any]

_BOUT: dict[str, _Field] = {
    "clock": _clock,
    "boxing": lambda view: view.sight.seen.boxing,
    "lead": lambda view: view.sight.lead,
    "centre": lambda view: (-view.origin @ view.axes)[:2],
    "ropes": lambda view: view.sight.rules.ring_size / 2 - np.abs(view.origin[:2]).max(),
    "ground": _ground,
}
_FIGHTER: dict[str, _Field] = {
    "health": lambda view: view.fighter.health,
    "stamina": lambda view: view.fighter.stamina,
    "strength": lambda view: view.fighter.strength,
    "falls": lambda view: view.card.round_falls,
    "fouls": lambda view: view.card.fouls,
    "out": lambda view: view.fighter.out,
    "rounds_lost": lambda view: view.card.rounds_lost,
    "position": lambda view: (view.fighter.qpos[:3] - view.origin) @ view.axes,
    "orientation": _orientation,
    "velocity": lambda view: view.fighter.qvel[:3] @ view.axes,
    "spin": lambda view: view.fighter.qvel[3:6],
    "angles": lambda view: view.fighter.angles,
    "rates": lambda view: view.fighter.rates,
    "head": lambda view: view.places([view.roles.head]),
    "chest": lambda view: view.places([view.roles.chest]),
    "hands": lambda view: view.places(view.fighter.body.hands),
    "feet": lambda view: view.places(view.feet),
    "head_velocity": lambda view: view.velocities([view.roles.head]),
    "hand_velocities": lambda view: view.velocities(view.fighter.body.hands),
    "foot_velocities": lambda view: view.velocities(view.feet),
}
_OWN: dict[str, _Field] = {
    "targets": lambda view: view.sight.targets,
    "move": lambda view: [name == view.sight.move for name in view.moves],
}
_OTHER: dict[str, _Field] = {"ally": lambda view: view.fighter.team == view.observer.team}

_GROUPS = [
    *(("bout", 0, _BOUT), ("me", 0, _FIGHTER | _OWN), ("opponent", 1, _FIGHTER)),
    *((f"other_{slot - 1}", slot, _FIGHTER | _OTHER) for slot in range(2, MAX_SEATS)),
]
_FIELDS = {
    f"{group}.{name}": (slot, field)
    for group, slot, fields in _GROUPS
    for name, field in fields.items()
}
"""Fighters come in slots: "me", "opponent", then the rest by distance."""


class ObservationEncoder:
    """`sizes` names the fields in order, and `moves` are those of "me.move".

    A field is padded with zeros, or cut short, where a body or a slot differs from its size.
    """

    def __init__(self, sizes: Mapping[str, int], moves: Sequence[str]) -> None:
        self.sizes, self.moves, self.size = dict(sizes), tuple(moves), sum(sizes.values())
        ends = zip(sizes.items(), accumulate(sizes.values()), strict=True)
        self.layout = {name: slice(end - size, end) for (name, size), end in ends}

    def encode(self, sight: Sight) -> Singles:
        views, vector = _views(sight, self.moves), np.zeros(self.size, np.float32)
        for name, place in self.layout.items():
            slot, field = _FIELDS[name]
            if slot < len(views):
                values = np.ravel(field(views[slot]))[: self.sizes[name]]
                vector[place.start : place.start + len(values)] = values
        return np.nan_to_num(vector, copy=False).clip(-BOUND, BOUND)


def choose_fields(sight: Sight, patterns: Sequence[str], moves: Sequence[str]) -> dict[str, int]:
    """The sizes of the fields that `patterns` choose, in their order, for any bout like this one.

    Any of the others may fill a slot, so its fields have room for the largest body.
    """
    views, sizes = _views(sight, moves), {}
    for name, (slot, field) in _FIELDS.items():
        if slot < len(views):
            sizes[name] = max(np.size(field(view)) for view in (views[1:] if slot else views[:1]))
    names = [name for name, size in sizes.items() if size]
    chosen: dict[str, int] = {}
    for pattern in patterns:
        matches = [name for name in names if fnmatchcase(name, pattern)]
        if not matches:
            raise InputError(f"observations: {unknown('field', pattern, names)}")
        chosen |= {name: sizes[name] for name in matches}
    return chosen


def check_fields(manifest: Manifest, body: Body) -> None:
    wanted = {f"me.{name}": len(body.joints) for name in ("angles", "rates", "targets")}
    wanted["me.move"] = len(manifest.moves)
    for name, size in manifest.observations.items():
        if name not in _FIELDS:
            raise InputError(f"observations: {unknown('field', name, _FIELDS)}")
        if size != wanted.get(name, size):
            raise InputError(f"observations: {name} has {wanted[name]} numbers, not {size}")


def _views(sight: Sight, moves: Sequence[str]) -> list[_View]:
    """One for each slot."""
    seen = sight.seen
    me, fighters, first = seen.me, seen.fighters, [seen.seat, seen.opponent_seat]
    rest = [other for other in range(len(fighters)) if other not in first]
    rest.sort(key=lambda other: me.distance_to(fighters[other]))
    x, y = (fighters[first[1]].position - me.position).tolist()
    cos, sin = math.cos(bearing := math.atan2(y, x)), math.sin(bearing)
    origin = np.array([*me.position, me.ground])
    axes = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
    common: dict[str, Any] = {
        "sight": sight,
        "moves": moves,
        "observer": me,
        "origin": origin,
        "axes": axes,
    }
    return [_View(seat=one, fighter=fighters[one], **common) for one in (*first, *rest)]
