"""How much a fighter may think: in simulated steps, so that a slow machine changes no outcome."""

from typing import NamedTuple

from leitai_agents.strategy.schema import Strategy
from leitai_combat.rules import Rules
from leitai_combat.world.scene import TICK

MIN_ROLLOUTS = 8
"""With fewer than this in each replan, there is no planner."""


class Budget(NamedTuple):
    period: int
    """Ticks between replans."""
    horizon: int
    """Ticks in a rollout."""
    rollouts: int
    """In a replan, forecasts of the opponent included."""


def wanted_steps(strategy: Strategy) -> int:
    """In a second, if the rules set no cap."""
    return strategy.planner.rollouts_per_second * round(strategy.planner.horizon / TICK)


def budget(strategy: Strategy, rules: Rules) -> Budget:
    """The rules cap steps, so at the cap a longer horizon means fewer rollouts."""
    wish = strategy.planner
    period, horizon = round(wish.period / TICK), round(wish.horizon / TICK)
    per_second = min(wish.rollouts_per_second, rules.planning.steps_per_second / horizon)
    rollouts = int(per_second * period * TICK + 1e-6)
    return Budget(period, horizon, rollouts if rollouts >= MIN_ROLLOUTS else 0)
