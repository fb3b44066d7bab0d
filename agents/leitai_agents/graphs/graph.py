"""A control graph (Liu, van de Panne and Yin 2016), as checked data.

Its nodes are fragments of about 0.1 s. A chain of them with one way in is a move, and edges lead
from the ends of fragments to the starts of moves. Time is counted in ticks of 20 ms.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from leitai_agents.graphs.carriage import is_carriage, motion_of, stance_carriage
from leitai_agents.graphs.feedback import FEATURES
from leitai_agents.graphs.rules import Rule
from leitai_combat.arrays import Floats
from leitai_combat.body.body import Body, kicking
from leitai_combat.errors import InputError, unknown
from leitai_combat.files.names import MAX_KEY, check_name
from leitai_combat.files.settings import fold
from leitai_combat.world.scene import TICK

MAX_MOVES = 128
MAX_RULES = 256
MAX_SECONDS = 120
"""Of all moves together."""


class Feedback(NamedTuple):
    """Each fragment adds `offsets + gains @ (state - states)` to its targets, from its start."""

    gains: Floats
    """(fragments, joints, features)."""
    states: Floats
    """(fragments, features)."""
    offsets: Floats
    """(fragments, joints)."""


@dataclass(frozen=True, eq=False)
class Move:
    name: str
    poses: Floats
    """(ticks + 1, joints) in radians: the pose to track, or a whole-body move's own targets."""
    cuts: tuple[int, ...]
    """The tick at which each fragment ends."""
    next: tuple[str, ...]
    """The moves that may follow. The first one does if nobody chooses."""
    leave_from: int
    """The first cut at which another move may take over."""
    action: tuple[int, int]
    """The ticks at which the wind-up ends and the recovery begins."""
    whole_body: bool = False
    """Whether it keeps its own balance, in place of the footwork and the tracker."""
    striker: str | None = None
    target: str | None = None
    step: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """Footwork that suits it: forward and left in m/s, and a crouch in metres."""
    carriage: Floats | None = None
    """(ticks + 1, 3, 7): where its feet and hips are, if not as in the body's stance."""
    feedback: Feedback | None = None
    reference: Floats | None = None
    """(ticks + 1, nq): the motion that a whole-body move is learned from."""

    @property
    def ticks(self) -> int:
        return len(self.poses) - 1

    @property
    def is_still(self) -> bool:
        """Whether it holds one pose, as a guard or a step does."""
        arrays = (self.poses,) if self.carriage is None else (self.poses, self.carriage)
        return not self.whole_body and all(np.ptp(array, axis=0).max() < 1e-6 for array in arrays)

    def carried(self, body: Body) -> Floats:
        """Its carriage, or that of the stance."""
        if self.carriage is None:
            return np.tile(stance_carriage(body), (len(self.poses), 1, 1))
        return self.carriage

    def pose_at(self, body: Body, tick: int) -> Floats:
        """The `qpos` that it means to have."""
        if self.reference is not None:
            return np.array(self.reference[tick])
        return np.array(motion_of(body, self.poses[[tick]], self.carried(body)[[tick]])[0])


@dataclass(frozen=True, eq=False)
class ControlGraph:
    """A fighter begins in the first move. Making a graph checks it."""

    name: str
    body: Body
    moves: tuple[Move, ...]
    rules: tuple[Rule, ...] = field(default=())

    def __post_init__(self) -> None:
        if not 1 <= len(self.moves) <= MAX_MOVES:
            raise InputError(f"{self.name}: moves: must number from 1 to {MAX_MOVES}")
        if len(self.rules) > MAX_RULES:
            raise InputError(f"{self.name}: rules: more than the limit of {MAX_RULES}")
        if sum(move.ticks for move in self.moves) * TICK > MAX_SECONDS:
            raise InputError(f"{self.name}: moves: longer in all than the limit of {MAX_SECONDS} s")
        for move in self.moves:
            check_name(move.name, f"{self.name}: a move's name", MAX_KEY)
        if problems := self._faults() or self._dead_ends():
            raise InputError(f"{self.name}: " + "; ".join(problems[:10]))

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(move.name for move in self.moves)

    def index(self, name: str) -> int:
        """A move's place, whatever the letter case of its name."""
        if fold(name) not in self._places:
            raise InputError(f"{self.name}: {unknown('move', name, self.names)}")
        return self._places[fold(name)]

    @cached_property
    def _places(self) -> dict[str, int]:
        return {fold(name): place for place, name in enumerate(self.names)}

    def _faults(self) -> list[str]:
        problems = [f"moves.{m.name}: {fault}" for m in self.moves if (fault := self._fault(m))]
        for number, rule in enumerate(self.rules, 1):
            for name in set(rule.then + rule.during) - set(self.names):
                problems.append(f"rule {number}: {unknown('move', name, self.names)}")
        return problems

    def _fault(self, move: Move) -> str | None:
        roles, joints, count = kicking(self.body).roles, len(self.body.joints), len(move.cuts)
        arrays = [move.poses, np.array(move.step), *(move.feedback or ())]
        shapes = ((count, joints, FEATURES), (count, FEATURES), (count, joints))
        if self.moves[self.index(move.name)] is not move or self.names.count(move.name) > 1:
            return "is defined twice"
        if move.poses.ndim != 2 or move.poses.shape[1] != joints or move.ticks < 1:
            return f"needs two or more poses of {joints} joints"
        if move.carriage is not None and not is_carriage(move.carriage, len(move.poses)):
            return "its feet and hips do not fit its poses"
        if not all(np.isfinite(array).all() for array in arrays):
            return "holds a number that is not finite"
        if not count or (np.diff((0, *move.cuts)) < 1).any() or move.cuts[-1] != move.ticks:
            return "its fragments must follow one another up to its end"
        if not (0 <= move.action[0] <= move.action[1] <= move.ticks >= move.leave_from):
            return "its stages must lie within it"
        if move.feedback and tuple(array.shape for array in move.feedback) != shapes:
            return "its feedback does not fit its fragments"
        if not move.next:
            return "is a dead end: no move follows it"
        if (move.striker is None) != (move.target is None):
            return "a strike needs both a striker and a target"
        choices = [("move", name, self.names) for name in move.next]
        if move.striker is not None and move.target is not None:
            choices += [("striker", move.striker, roles.strikers)]
            choices += [("target", move.target, tuple(roles.critical))]
        return next((unknown(*choice) for choice in choices if choice[1] not in choice[2]), None)

    def _dead_ends(self) -> list[str]:
        first = self.names[0]
        onward = {move.name: set(move.next) for move in self.moves}
        back = {name: {other for other in onward if name in onward[other]} for name in onward}
        reached, returning = _spread(first, onward), _spread(first, back)
        return [
            f"moves.{name}: is unreachable from {first!r}"
            if name not in reached
            else f"moves.{name}: is a dead end: nothing leads back to {first!r}"
            for name in self.names
            if name not in reached & returning
        ]


def _spread(start: str, edges: dict[str, set[str]]) -> set[str]:
    found, frontier = {start}, {start}
    while frontier := set().union(*(edges[name] for name in frontier)) - found:
        found |= frontier
    return found


def cut(start: int, end: int, seconds: float) -> list[int]:
    """The ends of nearly equal fragments of about `seconds`."""
    count = max(round((end - start) * TICK / seconds), 1) if end > start else 0
    return [start + round((end - start) * (index + 1) / count) for index in range(count)]
