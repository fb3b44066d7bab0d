"""The one gate for `check`, bouts, workers and servers: whether a strategy may, and can, fight."""

from msgspec.structs import replace

from leitai_agents.footwork.weights import footwork_of
from leitai_agents.strategy.budget import budget, wanted_steps
from leitai_agents.strategy.bundles import bundle_strategy, open_bundle
from leitai_agents.strategy.schema import Strategy
from leitai_combat.errors import InputError
from leitai_combat.rules import Rules


def check_entrant(strategy: Strategy, rules: Rules) -> None:
    """Raise `InputError` unless it can fight under `rules`, here or wherever its bundle goes."""
    rules.admit(strategy.body)
    if strategy.planner.whole_body:
        _check_budget(strategy, rules)
    else:
        footwork_of(strategy.body)
    strategy.load_graph()
    # Workers, servers and forks get the bundle, so what they would refuse is refused here.
    open_bundle(bundle_strategy(replace(strategy, name="entry")), "with every value written out")


def _check_budget(strategy: Strategy, rules: Rules) -> None:
    """A whole-body fighter falls on too few rollouts, so a cap that would bite is refused."""
    if (wanted := wanted_steps(strategy)) > (cap := rules.planning.steps_per_second):
        raise InputError(
            f"planner.whole_body: takes {wanted} steps a second, and the rules allow {cap}; "
            'use the rules "unlimited"'
        )
    if not budget(strategy, rules).rollouts:
        raise InputError("planner.rollouts_per_second: too few for a whole-body fighter to plan")
