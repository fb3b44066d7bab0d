"""The frozen opponents of a vector environment."""

from collections.abc import Sequence

import numpy as np

from leitai.arguments import as_strategy
from leitai_agents.graphs.store import graph_bytes
from leitai_agents.policies.manifest import Actions
from leitai_agents.strategy.budget import budget
from leitai_agents.strategy.eligibility import check_entrant
from leitai_agents.strategy.schema import Bot, Strategy, load_strategy
from leitai_agents.training.duels.corners import Corners, Frozen
from leitai_combat.arrays import Bools, Ints
from leitai_combat.errors import InputError
from leitai_combat.rules import Rules

_INSTEAD = 'use `gym_env`, or a vector of those with the mode "async"'


def load_pool(given: object) -> list[Strategy]:
    if not isinstance(given, Sequence) or isinstance(given, str):
        return [as_strategy(given)]
    if not given:
        raise InputError("pool: must hold at least one opponent")
    return list(map(as_strategy, given))


def check_lanes(strategy: Strategy, actions: Actions) -> None:
    """The lanes run the default blend tree, and no other."""
    if actions == "graph" and strategy.blend != load_strategy().blend:
        raise InputError(f"{strategy.name}: has a blend tree of its own; {_INSTEAD}")


class Pool:
    """Its opponents all have the body and the graph of `model`."""

    def __init__(self, corners: Corners, model: Strategy, rules: Rules) -> None:
        self._corners, self._model, self._rules = corners, model, rules
        self._choices: list[Frozen] = []
        self._drawn = np.full(corners.duels.count, None)
        self._duels: dict[Frozen, Ints] | None = None

    def change(self, opponents: object) -> None:
        """Episodes in progress keep their opponents."""
        pool = [*map(self._admit, load_pool(opponents))]
        self._choices = [Frozen(strategy, self._corners) for strategy in pool]

    def draw(self, duel: int, random: np.random.Generator) -> None:
        self._drawn[duel] = frozen = self._choices[random.integers(len(self._choices))]
        self._duels = None
        frozen.take(duel)

    def restart(self, duel: int) -> None:
        self._drawn[duel].restart(duel)

    def name(self, duel: int) -> str:
        return str(self._drawn[duel].strategy.name)

    def act(self, playing: Bools, ticks: Ints, random: np.random.Generator) -> None:
        if self._duels is None:
            drawn = filter(None, dict.fromkeys(self._drawn))
            self._duels = {frozen: np.flatnonzero(self._drawn == frozen) for frozen in drawn}
        for frozen, duels in self._duels.items():
            live = duels[playing[duels]]
            frozen.act(live, ticks[live], random)

    def _admit(self, strategy: Strategy) -> Strategy:
        name, model = strategy.name, self._model
        if isinstance(strategy, Bot) or budget(strategy, self._rules).rollouts:
            what = "is a bot" if isinstance(strategy, Bot) else "has a planner"
            raise InputError(f"{name}: {what}, which cannot run in lanes; {_INSTEAD}")
        check_entrant(strategy, self._rules)
        check_lanes(
            strategy, "graph" if strategy.policy is None else strategy.policy.manifest.actions
        )
        bodies = [(one.body.roles, one.body.mjcf, one.body.footwork) for one in (strategy, model)]
        graphs = {graph_bytes(one.load_graph()) for one in (strategy, model)}
        if bodies[0] != bodies[1] or len(graphs) > 1:
            raise InputError(f"{name}: a pool's opponents need the body and graph of {model.name}")
        return strategy
