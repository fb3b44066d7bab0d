"""A graph's rules: transitions that follow from bounds on what the fighter senses."""

import math
from collections.abc import Callable, Sequence
from typing import Annotated, Literal, TypeAlias

import numpy as np
from msgspec import Meta, field

from leitai_combat.files.settings import Key, Settings
from leitai_combat.world.scene import TICK

Sense: TypeAlias = Literal[
    "distance",  # metres between the hips
    "incoming_speed",  # m/s at which the opponent's faster hand closes in
    "incoming_height",  # of that hand, in metres
    "incoming_left",  # metres by which that hand is to our left
    "health",
    "opponent_health",
    "stamina",
    "opponent_stamina",
    "time",  # seconds since the bout began
    "idle",  # seconds since the fighter last left the graph's first move
]

MAX_NUMBER = 1e12

Moves = Annotated[tuple[Key, ...], Meta(max_length=256)]
_Bound = Annotated[float, Meta(ge=-MAX_NUMBER, le=MAX_NUMBER)]


class Bounds(Settings, frozen=True):
    above: _Bound = -math.inf
    below: _Bound = math.inf

    def __post_init__(self) -> None:
        if not self.above < self.below:
            raise ValueError("`above` must be less than `below`, or it never holds")


class Rule(Settings, frozen=True, omit_defaults=True):
    """Play the moves of `then` in order, when every bound of `when` holds."""

    then: Annotated[tuple[Key, ...], Meta(min_length=1, max_length=16)]
    when: dict[Sense, Bounds] = field(default_factory=dict)
    during: Moves = ()
    """The moves in which it applies; by default only the graph's first."""
    rate: Annotated[float, Meta(gt=0, le=MAX_NUMBER)] | None = None
    """Fire at random, this often a second, instead of at once."""


def first_to_fire(
    rules: Sequence[Rule],
    move: str,
    first_move: str,
    sense: Callable[[Sense], float],
    random: np.random.Generator,
) -> Rule | None:
    for rule in rules:
        if move not in (rule.during or (first_move,)):
            continue
        if rule.rate is not None and random.random() >= rule.rate * TICK:
            continue
        if all(bounds.above < sense(name) < bounds.below for name, bounds in rule.when.items()):
            return rule
    return None
