"""Whether a valid strategy may, and can, fight under some rules."""

from leitai_agents.footwork.weights import footwork_of
from leitai_agents.planner.budget import budget
from leitai_agents.strategy import Strategy
from leitai_combat.errors import InputError
from leitai_combat.rules import Rules


def check_entrant(strategy: Strategy, rules: Rules) -> None:
    """A whole-body fighter falls on too few rollouts, so a cap that would bite is refused."""
    rules.admit(strategy.body)
    if not strategy.planner.whole_body:
        footwork_of(strategy.body)
        return
    (_, steps, rollouts), cap = budget(strategy, rules), rules.planning.steps_per_second
    if (wanted := strategy.planner.rollouts_per_second * steps) > cap:
        raise InputError(
            f"planner.whole_body: takes {wanted} steps a second, and the rules allow {cap}; "
            'use the rules "unlimited"'
        )
    if not rollouts:
        raise InputError("planner.rollouts_per_second: too few for a whole-body fighter to plan")
