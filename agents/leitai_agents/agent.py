"""One fighter's mind for one bout: it thinks now and then, and gives joint targets every step."""

from collections.abc import Callable, Mapping, Sequence
from numbers import Real
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from leitai_agents.control.checkpoint import restore_control, store_control
from leitai_agents.control.move_plans import (
    CROUCH,
    FORWARD,
    GOAL,
    RESIDUAL,
    TOP_SPEED,
    bounds,
    carry_on,
)
from leitai_agents.control.spline_plans import shift_knots
from leitai_agents.control.step import build_control_model, control, new_control_state
from leitai_agents.footwork.gait import MAX_CROUCH
from leitai_agents.graphs.conditions import SenseReader
from leitai_agents.graphs.feedback import Scratch
from leitai_agents.graphs.graph import Move
from leitai_agents.graphs.player import NONE
from leitai_agents.graphs.rules import first_to_fire
from leitai_agents.planner.budget import budget
from leitai_agents.planner.move_planner import MovePlanner
from leitai_agents.planner.opponent.forecast import Intent
from leitai_agents.planner.search import Contender, Planner
from leitai_agents.planner.spline_planner import SplinePlanner
from leitai_agents.shadows.coordinator import Coordinator
from leitai_agents.strategy.schema import Strategy
from leitai_combat.arrays import Floats
from leitai_combat.errors import InputError
from leitai_combat.files.settings import fold
from leitai_combat.jit.kernels import specialise
from leitai_combat.rules import Rules
from leitai_combat.world.ground import Ground
from leitai_combat.world.observation import Observation
from leitai_combat.world.scene import STEP, TICK

MAX_REQUESTS = 16
MAX_STEER_SECONDS = 60

_WALK = 0.5  # m/s at which a fighter with no planner comes into range, or backs off for a count
_SLACK = 0.15  # metres past its range at which it does
_RESPECT = 1.6  # metres to keep from a fighter who is down


class _Course(msgspec.Struct):
    """The agent's counters, and the moves that are asked for after the motor's request."""

    age: int = 0
    """Steps since the plan was made."""
    idle: float = 0.0
    queue: list[int] = []
    rollouts: int = 0
    steering: tuple[float, ...] = ()
    steering_ticks: int = 0


class Agent:
    """Each tick, call `prepare`, then `think` if it said so, then `act` for every step.

    At a fragment's end the graph follows a request, else one of its rules, else the planner.
    """

    def __init__(
        self,
        strategy: Strategy,
        rules: Rules,
        ground: Ground,
        me: Contender,
        opponents: Mapping[int, Contender],
        random: np.random.Generator,
    ) -> None:
        self.strategy, self.graph = strategy, strategy.load_graph()
        self._body, self._random, self._sampled = me.body, random, me.graph is None
        self.coordinator = Coordinator(strategy.blend, self._body)
        self._scratch = Scratch(self._body, ground)
        self._rig = build_control_model(self._body, me.score, self._scratch)
        self._planners = _make_planners(strategy, rules, ground, me, opponents, random)
        self.planner = next(iter(self._planners.values()), None)
        """The one for the opponent of the moment."""
        self._still = self.planner.rest if self.planner and self._sampled else carry_on(self._body)
        self._motors = new_control_state(self._body)
        self._motor, self._plan = self._motors[0], self._still.copy()
        self.targets: Floats = self._motor["targets"]
        self._course = _Course()
        self._control: Callable[..., None] | None = None
        self._rules = [
            rule
            for rule in self.graph.rules
            if strategy.graph.rules and all(map(self._is_allowed, rule.then))
        ]

    @property
    def rollouts(self) -> int:
        return self._course.rollouts

    @property
    def edited_strategy(self) -> Strategy:
        """With the present goals of the blend tree's fades."""
        nodes, goals = self.strategy.blend.items(), self.coordinator.goals
        return replace(self.strategy, blend={name: replace(n, **goals[name]) for name, n in nodes})

    @property
    def move(self) -> Move:
        frame = self._motor["player"]["frame"]
        return self.graph.moves[int(self._rig.score.frames["move"][frame])]

    def request(self, moves: Sequence[str]) -> None:
        """Play `moves` in order, each as soon as the graph allows, in place of any asked before."""
        if len(moves) > MAX_REQUESTS:
            raise InputError(f"a request holds at most {MAX_REQUESTS} moves, not {len(moves)}")
        queue = [self.graph.index(fold(name)) for name in moves]
        for name in map(fold, moves):
            if not self._is_allowed(name):
                raise InputError(f"{name}: is a kick, which the rules do not allow")
        self._motor["request"], self._course.queue = queue[0] if queue else NONE, queue[1:]

    def steer(self, forward: float, left: float, crouch: float, seconds: float) -> None:
        """Take the footwork from the planner and the graph for a while."""
        if self._sampled:
            raise InputError("steer: a whole-body fighter has no footwork to steer")
        for name, value, low, high in (
            ("forward", forward, -TOP_SPEED, TOP_SPEED),
            ("left", left, -TOP_SPEED, TOP_SPEED),
            ("crouch", crouch, 0, MAX_CROUCH),
            ("seconds", seconds, 0, MAX_STEER_SECONDS),
        ):
            if not (isinstance(value, Real) and low <= value <= high):
                raise InputError(f"{name}: must be from {low} to {high}, not {value!r:.40}")
        self._course.steering = (float(forward), float(left), float(crouch))
        self._course.steering_ticks = round(seconds / TICK)

    def weigh(self, weights: dict[str, float]) -> None:
        """Change the objective, from the next replan on."""
        self.strategy = replace(self.strategy, weights=weights)
        for planner in self._planners.values():
            planner.weigh(weights)

    def restart(self) -> None:
        """Take up the guard afresh, because the referee has placed the fighters."""
        self._motors[:], self._plan = new_control_state(self._body), self._still.copy()
        self._course = _Course(rollouts=self._course.rollouts)

    def prepare(self, seen: Observation) -> bool:
        """Take in the tick's observation, and say whether a replan is due."""
        motor, move = self._motor, self.move
        motor["focus"], motor["strength"] = seen.opponent.position, seen.me.strength
        motor["mix"] = self.coordinator.update(seen, motor["shadows"], move.whole_body)
        self._follow_rules(seen, move)
        planner = self.planner = self._planners.get(seen.opponent_seat, self.planner)
        # A whole-body fighter must plan merely to stand through a count.
        planning = seen.me.strength > 0 if self._sampled else seen.boxing
        if not (self._sampled or (planner and planning)):
            self._walk(seen, move)
        self._count_steering()
        if planner is None or not planning:
            return False
        if move.whole_body or round(seen.time / TICK) % planner.budget.ticks:
            return False
        planner.shift(planner.sampler.samples, int(motor["begun"]), self._course.age * STEP)
        self._plan, self._course.age = self._present_plan(), 0
        return True

    def intent(self) -> Intent:
        """What the joint mode shows the opponent: the present plan first, then the held samples."""
        if self.planner is None:
            return Intent(self._motors.copy(), self._present_plan()[None])
        space, held = self.planner.sampler.space, self.planner.sampler.samples
        held = np.nan_to_num(held).clip(space.low, space.high)
        self.planner.shift(held, int(self._motor["begun"]), self._course.age * STEP)
        return Intent(self._motors.copy(), np.concatenate([self._present_plan()[None], held]))

    def think(self, seen: Observation, intent: Intent | None) -> dict[str, Any]:
        """Replan, and return notes for the inspector. Agents may think side by side."""
        assert self.planner is not None
        self.planner.steering = self._course.steering
        self._plan, notes, spent = self.planner.replan(seen, self._motors, self._plan, intent)
        self._course.rollouts += spent
        self._obey_steering()
        return notes

    def act(self, qpos: Floats, qvel: Floats) -> Floats:
        """The joint targets for the next step."""
        given = (self._rig, self._motors, self._plan, self._course.age * STEP, STEP, qpos, qvel)
        self._control = self._control or specialise(control, *given)
        self._control(*given)
        self._course.age += 1
        return self.targets

    def hold(self, qpos: Floats, qvel: Floats) -> Floats:
        """In place of `act`, for a fighter whose mind has failed: the stance's targets."""
        return self._body.guard

    def _is_allowed(self, move: str) -> bool:
        return self.graph.moves[self.graph.index(move)].striker in (
            None,
            *self._body.roles.strikers,
        )

    def _present_plan(self) -> Floats:
        """The plan as it stands now: once its goal is reached, it is to carry on."""
        plan = self._plan.copy()
        if self._sampled:
            shift_knots(plan[None], self._body, self._course.age * STEP)
        elif self._motor["goal"] == NONE:
            plan[GOAL], plan[RESIDUAL:] = NONE, self._motor["residual"].ravel()
        return plan

    def _follow_rules(self, seen: Observation, move: Move) -> None:
        course, first = self._course, self.graph.names[0]
        course.idle = course.idle + TICK if move.name == first else 0.0
        if self._motor["request"] != NONE:
            return
        if course.queue:
            self._motor["request"] = course.queue.pop(0)
        elif self._rules and seen.boxing:
            senses = SenseReader(seen, course.idle)
            if rule := first_to_fire(self._rules, move.name, first, senses, self._random):
                self.request(rule.then)

    def _count_steering(self) -> None:
        if self._course.steering_ticks:
            self._course.steering_ticks -= 1
        else:
            self._course.steering = ()
        self._obey_steering()

    def _obey_steering(self) -> None:
        if self._course.steering:
            self._plan[FORWARD : CROUCH + 1] = self._course.steering

    def _walk(self, seen: Observation, move: Move) -> None:
        """With no planner, take the move's own step, and otherwise keep in range."""
        distance, self._plan, self._course.age = (
            seen.me.distance_to(seen.opponent),
            self._still.copy(),
            0,
        )
        self._plan[FORWARD : CROUCH + 1] = move.step
        if not seen.boxing:
            self._plan[FORWARD] = -_WALK * (distance < _RESPECT)
        elif distance > self.strategy.style.distance + _SLACK:
            self._plan[FORWARD] = max(_WALK, self._plan[FORWARD])

    def posture(self) -> dict[str, Any]:
        """What a fork needs to carry on in mid-stride, even with another strategy."""
        return store_control(self._motor, self.graph, self._rig.score, self._present_plan())

    def adopt(self, posture: dict[str, Any]) -> None:
        """Take up a `posture`, which may come from anyone; or raise ValueError."""
        plan = restore_control(posture, self._motor, self.graph, self._rig.score)
        if not self._sampled and len(plan) == len(self._plan):
            self._plan = plan.clip(*bounds(self._body, len(self.graph.moves))[:2])
            self._plan[GOAL] = NONE

    def save(self) -> list[bytes]:
        """Everything, exactly. It suits only the same set-up and engine version."""
        state = (self._course, self.strategy.weights, self._random.bit_generator.state)
        course = msgspec.json.encode(state)
        own = [course, self._motors.tobytes(), self._plan.tobytes(), self.coordinator.save()]
        planners = [planner.save() for planner in dict.fromkeys(self._planners.values())]
        return [*own, msgspec.msgpack.encode(planners)]

    def restore(self, saved: list[bytes]) -> None:
        course, motor, plan, coordinator, planners = saved
        kind = tuple[_Course, dict[str, float], dict[str, Any]]
        state = msgspec.json.decode(course, type=kind)
        self._course, weights, self._random.bit_generator.state = state
        self.weigh(weights)
        self._motors[:], self._plan = (
            np.frombuffer(motor, self._motors.dtype),
            np.frombuffer(plan).copy(),
        )
        self.coordinator.restore(coordinator)
        states = msgspec.msgpack.decode(planners, type=list[list[bytes]])
        for planner, kept in zip(dict.fromkeys(self._planners.values()), states, strict=True):
            planner.restore(kept)


def _make_planners(
    strategy: Strategy,
    rules: Rules,
    ground: Ground,
    me: Contender,
    opponents: Mapping[int, Contender],
    random: np.random.Generator,
) -> dict[int, Planner]:
    """By the opponent's seat. Opponents that are alike share one."""
    if not budget(strategy, rules).rollouts:
        return {}
    kind = SplinePlanner if me.graph is None else MovePlanner
    made = {
        other: kind(strategy, rules, ground, (me, other), random)
        for other in dict.fromkeys(opponents.values())
    }
    return {seat: made[other] for seat, other in opponents.items()}
