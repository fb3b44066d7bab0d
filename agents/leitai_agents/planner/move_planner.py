"""The usual planner: it chooses a move of the graph, bends it, and steers the footwork."""

from typing import Any

import numpy as np

from leitai_agents.control.move_plans import CROUCH, FORWARD, GOAL, LEFT, bounds, free_joints, shift
from leitai_agents.graphs.player import NONE, compile_graph
from leitai_agents.planner.guesses import guess_defences, guess_strikes, guess_swerves
from leitai_agents.planner.memory import Memory
from leitai_agents.planner.move_profiles import profile_moves
from leitai_agents.planner.objective.scoring import CIRCLING, CROWD, RANGE, ROPES
from leitai_agents.planner.opponent.forecast import Forecast, Intent
from leitai_agents.planner.rollouts import Paths, Start
from leitai_agents.planner.search import Contender, Planner
from leitai_agents.strategy.schema import Strategy
from leitai_combat.arrays import Floats, Record
from leitai_combat.rules import Rules
from leitai_combat.world.ground import Ground
from leitai_combat.world.observation import Observation
from leitai_combat.world.scene import TICK


class MovePlanner(Planner):
    """Its plans are laid out as `plan.py` says."""

    def __init__(
        self,
        strategy: Strategy,
        rules: Rules,
        ground: Ground,
        pair: tuple[Contender, Contender],
        random: np.random.Generator,
    ) -> None:
        (body, graph), other = pair[0], pair[1].body
        assert graph is not None
        self._moves, self._rehearsal = compile_graph(graph), profile_moves(body, graph)
        self.rest, box = self._rehearsal.plans[0], bounds(body, len(graph.moves))
        super().__init__(strategy, rules, ground, pair, random, box, self._rehearsal.tilts)
        self._memory = Memory(len(free_joints(body)) + len(free_joints(other)) + 1, len(self.rest))

    def shift(self, plans: Floats, begun: int, seconds: float) -> None:
        if begun != NONE:
            shift(plans, begun)

    def replan(
        self, seen: Observation, motor: Record, plan: Floats, intent: Intent | None
    ) -> tuple[Floats, dict[str, Any], int]:
        best, notes, spent = super().replan(seen, motor, plan, intent)
        if best[GOAL] > 0.5:
            self._memory.remember(self._situation(seen), best)
        return best, notes, spent

    def _as_played(self, plans: Floats) -> Floats:
        if self.steering:
            plans[:, FORWARD : CROUCH + 1] = self.steering
        return plans

    def _score(self, plans: Floats, own: Paths, other: Paths, odds: Floats, rows: slice) -> None:
        """While steered it has no say in where it goes, or it would lean to spoil each step."""
        aims = self._objective
        if self.steering:
            aims = aims._replace(weights=aims.weights.copy())
            aims.weights[[RANGE, ROPES, CIRCLING, CROWD]] = 0
        self._apply(aims, plans, own, other, odds, rows)

    def _situation(self, seen: Observation) -> Floats:
        me, other, objective = seen.me, seen.opponent, self._objective
        poses = (me.angles[objective.free], other.angles[objective.their_free])
        return np.concatenate([*poses, [4 * me.distance_to(other)]])

    def _guess(self, plan: Floats, seen: Observation, start: Start, forecast: Forecast) -> Floats:
        """The present plan, the guard standing and stepping, the graph's moves, and memories."""
        wish, mood, rehearsal = self._strategy.planner, self._objective.mood[0], self._rehearsal
        shares = (wish.strikes, wish.defences, wish.memories)
        strikes, defences, memories = (round(share * self.budget.rollouts) for share in shares)
        guesses = np.empty((3 + defences + strikes, len(plan)))
        guesses[0], guesses[1:3] = plan, self.rest
        gap = seen.me.distance_to(seen.opponent) - mood["distance"]
        guesses[2, FORWARD], guesses[2, LEFT] = 3 * gap, mood["circling"]

        frame = int(start.motors["player"]["frame"][0])
        move = int(self._moves.frames["move"][frame])
        elapsed = (frame + 1 - int(self._moves.entries[move])) * TICK
        marks = forecast.paths.centres[0] - (0, 0, seen.me.ground)
        qpos, parts, random = start.qpos, self._objective.other, self._random
        if elapsed < rehearsal.impact_times[move]:
            guess_swerves(rehearsal, move, plan, random, guesses[3 : 3 + defences])
        else:
            guess_defences(rehearsal, qpos, parts, marks, random, guesses[3 : 3 + defences])
        guess_strikes(rehearsal, move, elapsed, qpos, marks, random, guesses[3 + defences :])
        return np.concatenate([guesses, self._memory.recall(self._situation(seen), memories)])

    def save(self) -> list[bytes]:
        return [*super().save(), *self._memory.save()]

    def restore(self, saved: list[bytes]) -> None:
        super().restore(saved)
        self._memory.restore(saved[2:])
