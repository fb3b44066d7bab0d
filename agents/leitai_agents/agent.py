"""One fighter's mind for one bout: it thinks now and then, and gives joint targets every step."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from leitai_agents.motor import build_rig, control, new_motor
from leitai_agents.planner import plan as plans
from leitai_agents.planner.moves import repertoire
from leitai_agents.planner.budget import budget
from leitai_agents.planner.forecast import Intent
from leitai_agents.planner.search import Planner
from leitai_agents.strategy import Strategy
from leitai_combat.body import Body
from leitai_combat.compiled import Floats
from leitai_combat.observation import Observation
from leitai_combat.rules import Rules
from leitai_combat.scene import STEP, TICK

_WALK = 0.5  # m/s at which a fighter with no planner comes into range, or backs off for a count
_RESPECT = 1.6  # metres to keep from a fighter who is down


class Agent:
    """Each tick, call `prepare`, then `think` if it said so, then `act` for every step."""

    def __init__(
        self, strategy: Strategy, rules: Rules, bodies: Sequence[Body], seat: int, seed: int
    ) -> None:
        self.strategy, self.seat = strategy, seat
        self._body = body = bodies[seat]
        self._rig, self._moves = build_rig(body), repertoire(body)
        self._motor, self._plan = new_motor(body), plans.ready(self._moves)
        self._targets: Floats = self._motor["targets"][0]
        self._age = 0  # steps since the plan was made
        self.rollouts = 0
        self.planner = None
        if budget(strategy, rules).rollouts:
            random = np.random.default_rng([seed, seat])
            self.planner = Planner(strategy, rules, body, bodies[seat - 1], random)

    def restart(self) -> None:
        """Take up the guard afresh, because the referee has placed the fighters."""
        self._motor[:], self._plan, self._age = new_motor(self._body), plans.ready(self._moves), 0

    def prepare(self, observation: Observation) -> bool:
        """Take in the tick's observation, and say whether a replan is due."""
        me = observation.fighters[self.seat]
        other = observation.fighters[observation.nearest(self.seat)]
        self._motor["focus"], self._motor["strength"] = other.position, me.strength
        if self.planner is None or not observation.boxing:
            distance = me.distance_to(other)
            far = observation.boxing and distance > self.strategy.style.distance + 0.2
            near = not observation.boxing and distance < _RESPECT
            self._plan, self._age = plans.ready(self._moves), 0
            self._plan[plans.FORWARD] = _WALK * (far - near)
            return False
        if round(observation.time / TICK) % self.planner.budget.ticks:
            return False
        plans.shift(self._moves.keys, self._plan[None], self._age * STEP)
        self.planner.carry(self._age * STEP)
        self._age = 0
        return True

    def intent(self) -> Intent:
        """What the joint mode shows the opponent: the present plan first, then the held samples."""
        samples = self._plan[None].copy()
        if self.planner is not None:
            samples = np.concatenate([samples, self.planner.sampler.samples[0]])
        plans.shift(self._moves.keys, samples, self._age * STEP)
        return Intent(self._motor.copy(), samples)

    def think(self, observation: Observation, intent: Intent | None) -> dict[str, Any]:
        """Replan, and return notes for the inspector. Agents may think side by side."""
        assert self.planner is not None
        me = observation.fighters[self.seat]
        other = observation.fighters[observation.nearest(self.seat)]
        self._plan, notes = self.planner.replan(me, self._motor, self._plan, other, intent)
        self.rollouts += self.planner.budget.rollouts
        return notes

    def act(self, qpos: Floats, qvel: Floats) -> Floats:
        """The joint targets for the next step."""
        control(self._rig, self._motor, self._plan, self._age * STEP, STEP, qpos, qvel)
        self._age += 1
        return self._targets

    def save(self) -> tuple[int, int, list[bytes]]:
        planner = [] if self.planner is None else self.planner.save()
        return self._age, self.rollouts, [self._motor.tobytes(), self._plan.tobytes(), *planner]

    def restore(self, saved: tuple[int, int, list[bytes]]) -> None:
        self._age, self.rollouts, (motor, plan, *planner) = saved
        self._motor[:], self._plan = (
            np.frombuffer(motor, self._motor.dtype),
            np.frombuffer(plan).copy(),
        )
        if self.planner is not None:
            self.planner.restore(planner)
