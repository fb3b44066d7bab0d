"""One fighter's mind for one bout: it thinks now and then, and gives joint targets every step."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from leitai_agents.control.checkpoint import restore_control, store_control
from leitai_agents.control.live import LiveControl
from leitai_agents.control.move_plans import MovePlans, number_between
from leitai_agents.control.plans import PlanKind
from leitai_agents.control.spline_plans import SplinePlans
from leitai_agents.control.turning import Turn
from leitai_agents.graphs.conditions import SenseReader
from leitai_agents.graphs.graph import Move
from leitai_agents.graphs.player import NONE
from leitai_agents.graphs.rules import first_to_fire
from leitai_agents.physics.fighters import arena_surface
from leitai_agents.planner.move_planner import MovePlanner
from leitai_agents.planner.opponent.forecast import Intent
from leitai_agents.planner.search import Contender, Matchup, Planner
from leitai_agents.planner.spline_planner import SplinePlanner
from leitai_agents.planner.what_if import Trial, WhatIf
from leitai_agents.shadows.coordinator import Coordinator
from leitai_agents.strategy.budget import budget
from leitai_agents.strategy.schema import Strategy
from leitai_agents.terms import Features
from leitai_combat.arrays import Floats
from leitai_combat.body.body import Body
from leitai_combat.errors import InputError
from leitai_combat.files.settings import fold
from leitai_combat.rules import Rules
from leitai_combat.world.ground import Ground
from leitai_combat.world.observation import Observation
from leitai_combat.world.scene import STEP, TICK

MAX_REQUESTS = 16
MAX_STEER_SECONDS = 60

_PLANNERS: dict[type[PlanKind], Any] = {MovePlans: MovePlanner, SplinePlans: SplinePlanner}


def plan_kind(strategy: Strategy, body: Body) -> PlanKind:
    if strategy.planner.whole_body:
        return SplinePlans(body, strategy.planner.knots, strategy.planner.horizon)
    return MovePlans(body, strategy.load_graph())


class _Counters(msgspec.Struct):
    idle: float = 0.0
    queue: list[int] = []
    """The moves that are asked for after the control's request."""
    rollouts: int = 0
    steering: tuple[float, ...] = ()
    steering_ticks: int = 0
    tried: float = 0.0
    """The planning steps that `what_if` has spent, or has let lapse."""
    turn: Turn = msgspec.field(default_factory=Turn)


class Agent:
    """Each tick, call `prepare`, then `think` if it said so, then `act` for every step.

    At a fragment's end the graph follows a request, else one of its rules, else the planner.
    """

    def __init__(
        self,
        strategy: Strategy,
        rules: Rules,
        ground: Ground,
        kind: PlanKind,
        opponents: Mapping[int, Contender],
        random: np.random.Generator,
    ) -> None:
        self.strategy, self.kind, self.graph = strategy, kind, kind.graph
        self._body, self._random = kind.spec.body, random
        self.coordinator = Coordinator(strategy.blend, self._body)
        surface = arena_surface(ground, rules.ring_size)
        self.control = LiveControl(kind, surface)
        self.act, self.targets = self.control.act, self.control.targets
        planned_for = opponents if budget(strategy, rules).rollouts else {}
        made = {
            other: _PLANNERS[type(kind)](
                kind,
                Matchup(
                    strategy=strategy, rules=rules, surface=surface, opponent=other, random=random
                ),
            )
            for other in dict.fromkeys(planned_for.values())
        }
        self._planners: dict[int, Planner] = {seat: made[one] for seat, one in planned_for.items()}
        self.planner = next(iter(self._planners.values()), None)
        """The one for the opponent of the moment. Opponents that are alike share one."""
        self._what_if = WhatIf(strategy, rules, surface, kind, opponents)
        self.rises = self.control.can_rise
        """Whether it gets up by itself, while it is down and has strength."""
        self._counters = _Counters()
        ruled = strategy.graph.rules or self.graph.moves[0].whole_body  # in which nobody plans
        self._rules = [
            rule for rule in self.graph.rules if ruled and all(map(self._is_allowed, rule.then))
        ]

    @property
    def rollouts(self) -> int:
        return self._counters.rollouts

    @property
    def edited_strategy(self) -> Strategy:
        """With the present goals of the blend tree's fades."""
        nodes, goals = self.strategy.blend.items(), self.coordinator.goals
        return replace(self.strategy, blend={name: replace(n, **goals[name]) for name, n in nodes})

    @property
    def move(self) -> Move:
        return self.graph.moves[int(self.kind.spec.graph.move[self.control.frame])]

    def request(self, moves: Sequence[str]) -> None:
        """Play `moves` in order, each as soon as the graph allows, in place of any asked before."""
        if len(moves) > MAX_REQUESTS:
            raise InputError(f"a request holds at most {MAX_REQUESTS} moves, not {len(moves)}")
        queue = [*map(self._allowed_index, moves)]
        self.control.request, self._counters.queue = queue[0] if queue else NONE, queue[1:]

    def steer(self, forward: float, left: float, crouch: float, seconds: float) -> None:
        """Take the footwork from the planner and the graph for a while."""
        steering = self.kind.check_steering(forward, left, crouch)
        ticks = round(number_between("seconds", seconds, 0, MAX_STEER_SECONDS) / TICK)
        self._counters.steering, self._counters.steering_ticks = steering, ticks

    def what_if(
        self, seen: Observation, tries: Sequence[tuple[str | None, Sequence[float]]]
    ) -> Features | None:
        """Roll out each move, with any footwork. None, during a count or past the budget."""
        trials, counters = [self._trial(seen, *one) for one in tries], self._counters
        if not seen.boxing:
            return None
        cost = self._what_if.cost(seen, len(trials))
        if (tried := self._what_if.charge(counters.tried, cost, seen.time)) is None:
            return None
        counters.tried, counters.rollouts = tried, counters.rollouts + cost
        return self._what_if.play(seen, self.control.snapshot(), self.strategy.weights, trials)

    def weigh(self, weights: dict[str, float]) -> None:
        """Change the objective, from the next replan on."""
        self.strategy = replace(self.strategy, weights=weights)
        for planner in self._planners.values():
            planner.weigh(weights)

    def restart(self) -> None:
        """Take up the guard afresh, because the fighter has been placed, or has got up."""
        self.control.restart()
        self._counters = _Counters(rollouts=self.rollouts, tried=self._counters.tried)

    def prepare(self, seen: Observation) -> bool:
        """Take in the tick's observation, and say whether a replan is due."""
        if self.control.rising and not seen.me.down:
            self.restart()
        control, counters, move = self.control, self._counters, self.move
        control.rising = self.rises and seen.me.down
        mix = self.coordinator.update(seen, control.shadows, move.whole_body)
        control.blend(mix, counters.turn.focus(seen), seen.me.strength)
        self._follow_rules(seen, move)
        if counters.steering_ticks:
            counters.steering_ticks -= 1
        else:
            counters.steering = ()
        planner = self.planner = self._planners.get(seen.opponent_seat, self.planner)
        if planner is None or not self.kind.needs_planning(seen):
            if (plan := self.kind.unplanned(seen, move, self.strategy.style.distance)) is not None:
                self._follow(plan)
            return False
        if move.whole_body or round(seen.time / TICK) % planner.budget.period:
            if counters.steering:
                self._follow(control.plan, control.age)
            return False
        self.kind.shift(planner.sampler.samples, control.begun, control.age * STEP)
        self._follow(control.present_plan())
        return True

    def intent(self) -> Intent:
        """What the joint mode shows the opponent: the present plan first, then the held samples."""
        control, kind = self.control, self.kind
        held = (
            np.zeros((0, len(kind.rest))) if self.planner is None else self.planner.sampler.samples
        )
        held = np.nan_to_num(held).clip(kind.low, kind.high)
        kind.shift(held, control.begun, control.age * STEP)
        return Intent(control.snapshot(), np.concatenate([control.present_plan()[None], held]))

    def think(self, seen: Observation, intent: Intent | None) -> dict[str, Any]:
        """Replan, and return notes for the inspector. Agents may think side by side."""
        assert self.planner is not None
        control, steering = self.control, self._counters.steering
        plan, notes, spent = self.planner.replan(
            seen, control.snapshot(), control.frame, control.plan, steering, intent
        )
        self._counters.rollouts += spent
        self._follow(plan)
        return notes

    def hold(self, qpos: Floats, qvel: Floats) -> Floats:
        """In place of `act`, for a fighter whose mind has failed: the stance's targets."""
        return self._body.guard

    def _follow(self, plan: Floats, age: int = 0) -> None:
        self.kind.steer(plan, self._counters.steering)
        self.control.follow(plan, age)

    def _trial(self, seen: Observation, name: str | None, footwork: Sequence[float]) -> Trial:
        index, counters = NONE if name is None else self._allowed_index(name), self._counters
        move = self.move if name is None else self.graph.moves[index]
        plan = self.kind.unplanned(seen, move, self.strategy.style.distance)
        if plan is None or (name is None and self.planner is not None):
            plan = self.control.present_plan()
        steering = counters.steering if counters.steering_ticks else ()
        self.kind.steer(plan, self.kind.check_steering(*footwork) if footwork else steering)
        return Trial(index, plan)

    def _allowed_index(self, name: str) -> int:
        index = self.graph.index(fold(name))
        if not self._is_allowed(fold(name)):
            raise InputError(f"{fold(name)}: is a kick, which the rules do not allow")
        return index

    def _is_allowed(self, move: str) -> bool:
        striker = self.graph.moves[self.graph.index(move)].striker
        return striker is None or striker in self._body.roles.strikers

    def _follow_rules(self, seen: Observation, move: Move) -> None:
        counters, first = self._counters, self.graph.names[0]
        counters.idle = counters.idle + TICK if move.name == first else 0.0
        if self.control.request != NONE:
            return
        if counters.queue:
            self.control.request = counters.queue.pop(0)
        elif self._rules and seen.boxing:
            senses = SenseReader(seen, counters.idle)
            if rule := first_to_fire(self._rules, move.name, first, senses, self._random):
                self.request(rule.then)

    def checkpoint(self) -> dict[str, Any]:
        """What a fork needs to carry on in mid-stride, even with another strategy."""
        return store_control(self.control, self.kind)

    def adopt(self, checkpoint: dict[str, Any]) -> None:
        """Take up a `checkpoint`, which may come from anyone; or raise ValueError."""
        restore_control(checkpoint, self.control, self.kind)

    def save(self) -> list[bytes]:
        """Everything, exactly. It suits only the same set-up and engine version."""
        control, random = self.control, self._random.bit_generator.state
        rise = (control.rising, control.rise_state[:, 0].tolist())
        numbers = msgspec.json.encode(
            (self._counters, control.age, self.strategy.weights, random, rise)
        )
        planners = msgspec.msgpack.encode(
            [one.save() for one in dict.fromkeys(self._planners.values())]
        )
        arrays = (control.snapshot().tobytes(), control.plan.tobytes())
        return [numbers, *arrays, self.coordinator.save(), planners]

    def restore(self, saved: list[bytes]) -> None:
        numbers, snapshot, plan, coordinator, planners = saved
        kinds = tuple[_Counters, int, dict[str, float], dict[str, Any], tuple[bool, list[float]]]
        self._counters, age, weights, random, rise = msgspec.json.decode(numbers, type=kinds)
        self._random.bit_generator.state = random
        self.weigh(weights)
        self.control.restore(np.frombuffer(snapshot, np.float32))
        self.control.follow(np.frombuffer(plan).copy(), age)
        self.control.rising, self.control.rise_state.T[:] = rise
        self.coordinator.restore(coordinator)
        states = msgspec.msgpack.decode(planners, type=list[list[bytes]])
        for planner, kept in zip(dict.fromkeys(self._planners.values()), states, strict=True):
            planner.restore(kept)
