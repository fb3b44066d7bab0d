"""A seat's observation as one vector of named fields.

Vectors are in the seat's own frame: from under its hips, level with the ground at its feet, with x
towards its opponent, y to the left and z up. That is the frame in which footwork is steered.
"""

import math
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

import mujoco
import numpy as np
from gymnasium import spaces

from leitai.rl.reward import lead
from leitai_combat.arrays import Floats, Singles
from leitai_combat.body.body import Roles
from leitai_combat.errors import InputError, unknown
from leitai_combat.refereeing.cards import Card
from leitai_combat.world.observation import Fighter
from leitai_server.bout import Bout

BOUND = 1000.0
"""Every number is clipped to this size."""
GRID = np.array([(x, y, 0) for x in np.linspace(-0.8, 0.8, 5) for y in np.linspace(-0.8, 0.8, 5)])
"""Where the ground's height is sampled."""


class _View(NamedTuple):
    """One fighter, as the observer sees it."""

    bout: Bout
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
        return self.bout.referee.standing.cards[self.seat]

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
    bout, rules = view.bout, view.bout.rules
    return bout.referee.clock + (rules.rounds - bout.referee.standing.round) * rules.round_seconds


def _ground(view: _View) -> list[float]:
    places = (view.origin + GRID @ view.axes.T).tolist()
    return [view.bout.arena.height_at(place) - view.fighter.ground for place in places]


def _move(view: _View) -> list[bool]:
    agent = view.bout.agents[view.seat]
    now = agent.move.name
    return [name == now for name in agent.graph.names]


_Field = Callable[[_View], Any]

_BOUT: dict[str, _Field] = {
    "clock": _clock,
    "boxing": lambda view: view.bout.observations[view.seat].boxing,
    "lead": lambda view: lead(view.bout, view.seat),
    "centre": lambda view: (-view.origin @ view.axes)[:2],
    "ropes": lambda view: view.bout.rules.ring_size / 2 - np.abs(view.origin[:2]).max(),
    "ground": _ground,
}
_FIGHTER: dict[str, _Field] = {
    "health": lambda view: view.fighter.health,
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
_OWN: dict[str, _Field] = {"targets": lambda view: view.bout.agents[view.seat].targets}
_OTHER: dict[str, _Field] = {"ally": lambda view: view.fighter.team == view.observer.team}


class ObservationEncoder:
    """Observes for one seat of any bout like `bout`. `patterns` choose the fields and their order.

    Fighters come in slots: "me", "opponent", then the rest by distance. Since any of the others
    may fill a slot, its fields have room for the largest body, and are padded with zeros.
    """

    def __init__(self, bout: Bout, seat: int, patterns: Sequence[str], moves: bool) -> None:
        self._seat, views = seat, _views(bout, seat)
        own = _FIGHTER | _OWN | ({"move": _move} if moves else {})
        groups = [("bout", 0, _BOUT), ("me", 0, own), ("opponent", 1, _FIGHTER)]
        groups += [(f"other_{slot - 1}", slot, _FIGHTER | _OTHER) for slot in range(2, len(views))]
        known = {
            f"{group}.{name}": (slot, field)
            for group, slot, fields in groups
            for name, field in fields.items()
        }
        self.layout: dict[str, slice] = {}
        self._fields: list[tuple[int, int, _Field]] = []
        size = 0
        for name in _choose(patterns, list(known)):
            slot, field = known[name]
            width = max(np.size(field(view)) for view in (views[1:] if slot else views[:1]))
            self.layout[name] = slice(size, size + width)
            self._fields.append((size, slot, field))
            size += width
        self.space = spaces.Box(-BOUND, BOUND, (size,), np.float32)

    def encode(self, bout: Bout) -> Singles:
        views, vector = _views(bout, self._seat), np.zeros(self.space.shape, np.float32)
        for start, slot, field in self._fields:
            values = np.ravel(field(views[slot]))
            vector[start : start + len(values)] = values
        return np.nan_to_num(vector, copy=False).clip(-BOUND, BOUND)


def _choose(patterns: Sequence[str], names: list[str]) -> list[str]:
    chosen = []
    for pattern in patterns:
        matches = [name for name in names if fnmatchcase(name, pattern)]
        if not matches:
            raise InputError(f"observations: {unknown('field', pattern, names)}")
        chosen += matches
    return list(dict.fromkeys(chosen))


def _views(bout: Bout, seat: int) -> list[_View]:
    """One for each slot."""
    seen = bout.observations[seat]
    me, fighters, first = seen.me, seen.fighters, [seat, seen.opponent_seat]
    rest = [other for other in range(len(fighters)) if other not in first]
    rest.sort(key=lambda other: me.distance_to(fighters[other]))
    x, y = (fighters[first[1]].position - me.position).tolist()
    cos, sin = math.cos(bearing := math.atan2(y, x)), math.sin(bearing)
    origin = np.array([*me.position, me.ground])
    axes = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
    return [
        _View(bout=bout, seat=one, fighter=fighters[one], observer=me, origin=origin, axes=axes)
        for one in (*first, *rest)
    ]
