"""A policy at work in a bout. It sees and acts through the same code as an environment's agent."""

import numpy as np

from leitai_agents.graphs.graph import ControlGraph
from leitai_agents.policies.actions import Orders, decoder_for
from leitai_agents.policies.observations import ObservationEncoder, Sight
from leitai_agents.policies.policy import Policy
from leitai_combat.body.body import Body
from leitai_combat.errors import InputError
from leitai_combat.world.scene import TICK


class Pilot:
    """Each decision has a random stream of its own, so a checkpoint has nothing to keep."""

    def __init__(self, policy: Policy, body: Body, graph: ControlGraph, seed: int) -> None:
        self._policy, self._seed, manifest = policy, seed, policy.manifest
        self._encoder = ObservationEncoder(manifest.observations, manifest.moves)
        self._decoder = decoder_for(manifest.action_layout, body, graph)

    def act(self, sight: Sight, corner: Orders) -> None:
        """Call it before every tick."""
        tick, repeat = round(sight.seen.time / TICK), self._policy.manifest.action_repeat
        if tick % repeat or sight.seen.me.out:
            return
        random = np.random.default_rng([self._seed, sight.seen.seat, 2, tick])
        try:
            seen = self._encoder.encode(sight)[None]
            (action,) = self._policy.act(seen, random, self._decoder.barred)
        except InputError as error:
            raise InputError(f"{self._policy.path}: at {sight.seen.time:g} s {error}") from None
        self._decoder.order(corner, action, repeat * TICK)
