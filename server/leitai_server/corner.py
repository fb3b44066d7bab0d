"""A fighter's corner: the way in for whoever directs it from outside.

A bot's process starts for each bout and imports this, so it leaves the simulation unloaded.
"""

import reprlib
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeAlias

import msgspec
import numpy as np

from leitai_combat.errors import InputError
from leitai_combat.files.settings import fold
from leitai_combat.records.replay import MAX_ENTRY_BYTES, Command
from leitai_combat.world.observation import CornerObservation, Observation

if TYPE_CHECKING:
    from leitai_agents.agent import Agent
    from leitai_agents.graphs.rules import Sense
    from leitai_agents.strategy.schema import Strategy
    from leitai_agents.terms import Features

MAX_MESSAGE_BYTES = MAX_ENTRY_BYTES - 2**20
"""As msgpack. It leaves room for the rest of a replay's entry."""
MAX_MESSAGE_DEPTH = 64
MAX_TRIES = 32

Try: TypeAlias = str | Sequence[str | float | None] | None
"""A move, None to carry on, or either with footwork: (move, forward, left[, crouch])."""

_SENSES: "tuple[Sense, ...]" = ("distance", "incoming_speed", "incoming_height", "incoming_left")


def corner_random(seed: int, seat: int) -> np.random.Generator:
    """A stream of its own, apart from the agent's."""
    return np.random.default_rng([seed, seat, 1])


class Corner:
    """Watch one fighter and give it orders. They take effect at once, and replays log them."""

    def __init__(
        self, agent: "Agent", seen: Observation, log: list[Command], random: np.random.Generator
    ) -> None:
        self._agent, self._seen, self._log = agent, seen, log
        self.random = random
        """Seeded by the bout and the seat, and the same at every tick."""

    @cached_property
    def observation(self) -> CornerObservation:
        from leitai_agents.graphs.conditions import SenseReader
        from leitai_combat.world.scene import TICK

        seen, sense = self._seen, SenseReader(self._seen, idle=0.0)
        return CornerObservation(
            **vars(seen),
            tick=round(seen.time / TICK),
            move=self.move,
            senses={name: sense(name) for name in _SENSES},
            weights=dict(self._agent.strategy.weights),
            blend=self.blend,
        )

    @property
    def move(self) -> str:
        """The move of its graph that the fighter is in."""
        return self._agent.move.name

    @property
    def moves(self) -> tuple[str, ...]:
        """The moves of its graph."""
        return self._agent.graph.names

    @property
    def blend(self) -> dict[str, float]:
        """The present weight of each node of its blend tree."""
        return self._agent.coordinator.weights

    @property
    def strategy(self) -> "Strategy":
        """Its strategy, with all that `weigh` and `fade` have changed."""
        return self._agent.edited_strategy

    def request(self, *moves: str) -> None:
        """Play these moves in order, ahead of the graph's rules and the planner's choice."""
        for move in (move for move in moves if not isinstance(move, str)):
            raise InputError(f'moves go by name, as in request("jab", "cross"), not {move!r:.60}')
        self._agent.request(moves)
        self._note("request", *map(str, moves))

    def steer(self, forward: float, left: float, crouch: float = 0.0, seconds: float = 0.5) -> None:
        """Walk towards the opponent and to the left, in m/s, this many metres low, for a while."""
        self._agent.steer(forward, left, crouch, seconds)
        self._note("steer", *map(float, (forward, left, crouch, seconds)))

    def what_if(self, *tries: Try) -> "Features | None":
        """Simulate each try from now, as in `what_if("jab", ("guard", -0.5, 0))`, a row for each.

        It changes nothing. It gives None during a count, or while the planning budget is short.
        """
        return self._agent.what_if(self._seen, parse_tries(tries))

    def weigh(self, /, **weights: float) -> None:
        """Change terms' weights in the objective, as in `corner.weigh(defence=2)`."""
        changed = self._agent.strategy.changed(weights=plain_data(weights, "weights")).weights
        self._agent.weigh(changed)
        self._note("weigh", {term: changed[term] for term in map(fold, weights)})

    def set_targets(self, angles: Mapping[str, float], seconds: float = 0.5) -> None:
        """Drive these joints to these radians for a while. No joints let go at once."""
        self.send("targets", {"angles": dict(angles), "seconds": seconds})

    def fade(self, node: str, weight: float, seconds: float | None = None) -> None:
        """Fade a node of the blend tree. `seconds`, for a full crossing, becomes its new pace."""
        self._agent.coordinator.fade(node, weight, seconds)
        self._note("fade", str(node), float(weight), None if seconds is None else float(seconds))

    def send(self, node: str, message: Any) -> None:
        """Send plain data, or NumPy arrays, to the controller at a node of the blend tree."""
        plain = plain_data(message, node)
        _check_recordable(plain, node)
        self._agent.coordinator.send(node, plain_data(plain, node))  # a copy, which it may change
        self._note("send", str(node), plain)

    def _note(self, order: str, *arguments: Any) -> None:
        self._log.append(Command(self._seen.time, self._seen.seat, order, arguments))


def parse_tries(tries: Sequence[Try]) -> list[tuple[str | None, tuple[float, ...]]]:
    """Each one's move, and its forward, left and crouch if it has them."""
    if not 1 <= len(tries) <= MAX_TRIES:
        raise InputError(f"what_if: takes from 1 to {MAX_TRIES} tries, not {len(tries)}")
    parsed: list[tuple[str | None, tuple[float, ...]]] = []
    for one in tries:
        match one:
            case str() | None:
                parsed.append((one and str(one), ()))
            case [str() | None as move, *speeds] if len(speeds) in (2, 3) and all(
                isinstance(speed, Real) for speed in speeds
            ):
                parsed.append((move and str(move), (*map(float, speeds), 0.0)[:3]))  # type: ignore[arg-type]
            case _:
                raise InputError(
                    'what_if: a try is one move, or a move and footwork as in ("jab", 0.5, 0), '
                    f"not {reprlib.repr(one)}"
                )
    return parsed


def plain_data(value: Any, where: str) -> Any:
    try:
        return msgspec.to_builtins(value, enc_hook=lambda array: array.tolist())
    except (AttributeError, TypeError, RecursionError):
        raise InputError(f"{where}: must be plain data, not {reprlib.repr(value)}") from None


def _check_recordable(message: Any, node: str) -> None:
    """Refuse plain data that a replay could not hold, or a reader not give back."""
    level = [message]
    for _ in range(MAX_MESSAGE_DEPTH + 1):
        maps = [one for one in level if isinstance(one, dict)]
        for key in (key for one in maps for key in one if type(key) not in (str, int, float)):
            raise InputError(f"{node}: a message's keys must be text or numbers, not {key!r:.40}")
        if any("__proto__" in one for one in maps):
            raise InputError(f"{node}: the browser viewer cannot read a key named '__proto__'")
        lists = [one for one in level if isinstance(one, list | tuple)]
        if not (level := list(chain(*lists, *map(dict.values, maps)))):
            break
    else:
        raise InputError(f"{node}: a message nests at most {MAX_MESSAGE_DEPTH} levels deep")
    try:
        size = len(msgspec.msgpack.encode(message))
    except (OverflowError, UnicodeEncodeError) as error:
        raise InputError(f"{node}: a replay cannot hold this message: {error}") from None
    if size > MAX_MESSAGE_BYTES:
        raise InputError(f"{node}: a message has at most {MAX_MESSAGE_BYTES:,} bytes, not {size:,}")
