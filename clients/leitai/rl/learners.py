"""A seat that takes actions: its spaces, and the manifest that a policy for it will carry."""

from typing import Any

import numpy as np
from gymnasium import spaces
from msgspec.structs import replace

from leitai.rl.options import EnvOptions
from leitai_agents.policies.actions import action_layout, are_choices, decoder_for
from leitai_agents.policies.manifest import Actions, Manifest
from leitai_agents.policies.observations import BOUND, ObservationEncoder, choose_fields
from leitai_agents.strategy.schema import BUILT_IN, Bot, Strategy, load_strategy, passive
from leitai_combat.errors import InputError
from leitai_server.bout import Bout


def model_bout(options: EnvOptions, seed: int = 0) -> Bout:
    """A bout like every episode's."""
    strategies = [
        _taken_over(strategy, options.actions) if seat in options.learners else strategy
        for seat, strategy in enumerate(options.strategies)
    ]
    return Bout(strategies, options.rules, seed)


def _taken_over(strategy: Strategy, actions: Actions) -> Strategy:
    if isinstance(strategy, Bot) or strategy.policy is not None:
        other = "a bot" if isinstance(strategy, Bot) else "another"
        raise InputError(f"{strategy.name}: a policy cannot take over {other}; make it an opponent")
    return replace(passive(strategy, actions), name="policy")


class Learner:
    def __init__(self, options: EnvOptions, model: Bout, seat: int) -> None:
        self._options, self.fighter = options, options.strategies[seat]
        sight, graph = model.sight(seat), model.agents[seat].graph
        body, moves = sight.seen.me.body, graph.names if options.actions == "graph" else ()
        self.encoder = ObservationEncoder(choose_fields(sight, options.observations, moves), moves)
        self.decoder = decoder_for(action_layout(options.actions, body, graph), body, graph)
        self._counts = [len(names) for names in self.decoder.layout.values()]
        self.observation_space = spaces.Box(-BOUND, BOUND, (self.encoder.size,), np.float32)
        self.action_space: spaces.Space[Any] = (
            spaces.MultiDiscrete(self._counts)
            if options.actions == "graph"
            else spaces.Box(-1, 1, (sum(self._counts),), np.float32)
        )

    @property
    def manifest(self) -> Manifest:
        name = self.fighter.name
        return Manifest(
            fighter=name if name in BUILT_IN and self.fighter == load_strategy(name) else "",
            actions=self._options.actions,
            action_repeat=int(self._options.action_repeat),
            moves=self.encoder.moves if "me.move" in self.encoder.sizes else (),
            observations=self.encoder.sizes,
            action_layout=self.decoder.layout,
        )

    def check(self, action: Any, *rows: int) -> Any:
        """The action, or so many `rows` of them, as an array within the space."""
        shape, counts = (*rows, *(self.action_space.shape or ())), self._counts
        try:
            numbers = np.array(action, np.float64)
        except (TypeError, ValueError):
            numbers = np.empty(0)
        if numbers.shape != shape or not np.isfinite(numbers).all():
            wanted = " rows of ".join(map(str, shape))
            raise InputError(f"action: must be {wanted} finite numbers, not {action!r:.80}")
        if self._options.actions != "graph":
            return numbers.clip(-1, 1)
        if not are_choices(numbers, counts):
            raise InputError(
                f"action: must be a move from 0 to {counts[0] - 1} and footwork from 0 to "
                f"{counts[1] - 1}, not {action!r:.60}"
            )
        return numbers.astype(np.int64)
