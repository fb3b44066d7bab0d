"""The usual planner: it chooses a move of the graph, bends it, and steers the footwork."""

import numpy as np

from leitai_agents.control.move_plans import MovePlans, free_joints
from leitai_agents.control.state import FORWARD, GOAL, LEFT
from leitai_agents.footwork.weights import has_footwork
from leitai_agents.planner.guesses import from_stance, guess_defences, guess_strikes
from leitai_agents.planner.memory import Memory
from leitai_agents.planner.move_profiles import profile_moves
from leitai_agents.planner.opponent.extrapolation import Extrapolator
from leitai_agents.planner.opponent.forecast import Forecaster
from leitai_agents.planner.opponent.reading import MoveReader
from leitai_agents.planner.search import Matchup, Planner
from leitai_combat.arrays import Floats
from leitai_combat.world.observation import Observation
from leitai_combat.world.scene import TICK


class MovePlanner(Planner):
    def __init__(self, kind: MovePlans, matchup: Matchup) -> None:
        self._profiles = profile_moves(kind.spec.body, kind.graph)
        super().__init__(kind, matchup, self._profiles.tilts)
        self._watched = [free_joints(body) for body in self._bodies]
        self._memory = Memory(sum(map(len, self._watched)) + 1, len(kind.rest))

    def _read_opponent(self) -> Forecaster:
        (strategy, _, surface, other, random), ticks = self._matchup, self.budget.horizon
        if not has_footwork(other.body):
            return Extrapolator(other.body, ticks)
        return MoveReader(other.body, surface, ticks, strategy.style.caution, random)

    def _remember(self, seen: Observation, best: Floats) -> None:
        if best[GOAL] > 0.5:
            self._memory.remember(self._situation(seen), best)

    def _situation(self, seen: Observation) -> Floats:
        me, other, (mine, theirs) = seen.me, seen.opponent, self._watched
        return np.concatenate([me.angles[mine], other.angles[theirs], [4 * me.distance_to(other)]])

    def _guess(self, plan: Floats, seen: Observation, frame: int) -> Floats:
        """The present plan, the guard standing and stepping, the graph's moves, and memories."""
        wish, profiles, random = self._matchup.strategy.planner, self._profiles, self._random
        shares = (wish.strikes, wish.defences, wish.memories)
        strikes, defences, memories = (round(share * self.budget.rollouts) for share in shares)
        standing = np.array([plan, profiles.plans[0], profiles.plans[0]])
        gap = seen.me.distance_to(seen.opponent) - self._wanted.distance
        standing[-1, FORWARD], standing[-1, LEFT] = 3 * gap, self._wanted.circling

        graph, parts = self._kind.spec.graph, self._objective.other
        move = int(graph.move[frame])
        elapsed = (frame + 1 - int(graph.entries[move])) * TICK
        likely = self.forecaster.paths[0].parts["centre"][..., 0]
        marks = from_stance(seen.me, seen.opponent, likely)
        wait = max(profiles.impact_times[move] - elapsed, 0.0)
        evasions = guess_defences(profiles, marks[:, parts.strikers], defences, random)
        blows = guess_strikes(profiles, wait, marks[:, parts.critical], strikes, random)
        recalled = self._memory.recall(self._situation(seen), memories)
        return np.concatenate([standing, evasions, blows, recalled])

    def save(self) -> list[bytes]:
        return [*super().save(), *self._memory.save()]

    def restore(self, saved: list[bytes]) -> None:
        super().restore(saved)
        self._memory.restore(saved[3:])
