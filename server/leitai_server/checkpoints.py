"""Checkpoints: the moments in a replay from which a bout can be forked."""

from collections.abc import Collection, Sequence
from typing import Any

import msgspec
import numpy as np

from leitai_agents.agent import Agent
from leitai_agents.strategy.bundles import Bundle, bundle_strategy, open_bundle
from leitai_agents.strategy.schema import Strategy
from leitai_combat.errors import InputError
from leitai_combat.records.replay import MAX_ENTRY_BYTES, Checkpoint
from leitai_combat.refereeing.referee import Referee
from leitai_combat.world.arena import Arena
from leitai_combat.world.scene import MAX_SEATS

INTERVAL = 1.0
"""Seconds from one checkpoint to the next, which waits for any blow in progress to be judged."""
MAX_STRATEGY_BYTES = MAX_ENTRY_BYTES // (MAX_SEATS + 1)
"""A strategy whose files are larger is left out."""


class Checkpoints:
    def __init__(
        self,
        referee: Referee,
        arena: Arena,
        agents: Sequence[Agent],
        ground_seed: int,
        bots: Collection[int],
    ) -> None:
        self._referee, self._arena, self._agents = referee, arena, agents
        self._ground_seed, self._next = ground_seed, 0.0
        self._bots = bots
        self._noted: list[object] = [None] * len(agents)

    def due(self, events: int) -> list[Checkpoint]:
        """One for the present moment, after this many events, if it is time for one."""
        arena, referee = self._arena, self._referee
        if arena.time < self._next or any(limb.impacts for limb in referee.judge.strikers):
            return []
        self._next = (arena.time // INTERVAL + 1) * INTERVAL
        qpos, qvel = (array.astype("<f8").tobytes() for array in (arena.data.qpos, arena.data.qvel))
        seats = tuple(self._note(seat, agent) for seat, agent in enumerate(self._agents))
        return [
            Checkpoint(arena.time, events, self._ground_seed, qpos, qvel, referee.save(), seats)
        ]

    def resume(self, checkpoint: Checkpoint) -> None:
        try:
            state = (np.frombuffer(array, "<f8") for array in (checkpoint.qpos, checkpoint.qvel))
            self._arena.resume(checkpoint.time, *state)
            self._referee.restore(checkpoint.referee)
            for limb in self._referee.judge.strikers:
                limb.impacts = []
            for agent, seat in zip(self._agents, checkpoint.seats, strict=True):
                agent.adopt(seat)
        except ValueError as error:
            raise InputError(
                f"the checkpoint at {checkpoint.time:g} s is damaged: {error}"
            ) from None

    def _note(self, seat: int, agent: Agent) -> dict[str, Any]:
        notes, edits = agent.checkpoint(), (dict(agent.strategy.weights), agent.coordinator.goals)
        if edits != self._noted[seat]:
            self._noted[seat] = edits
            bundle = bundle_strategy(agent.edited_strategy)
            fits = sum(map(len, bundle.files.values())) <= MAX_STRATEGY_BYTES
            notes["strategy"] = msgspec.structs.asdict(bundle) if fits else None
            notes |= {"bot": True} if seat in self._bots else {}
        return notes


def recorded_strategy(checkpoints: Sequence[Checkpoint], seat: int, name: str) -> Strategy:
    """A seat's strategy as it stood at the last of `checkpoints`."""
    noted = (one.seats[seat] for one in reversed(checkpoints) if seat < len(one.seats))
    notes = next((notes for notes in noted if "strategy" in notes), {})
    if notes.get("bot"):
        raise InputError(f"seat {seat} was a bot, whose code and memory a replay does not hold")
    if (bundle := notes.get("strategy")) is None:
        raise InputError(f"the strategy of seat {seat} was not recorded")
    try:
        return open_bundle(msgspec.convert(bundle, Bundle), name)
    except msgspec.ValidationError as error:
        raise InputError(f"the strategy of seat {seat} is damaged: {error}") from None
