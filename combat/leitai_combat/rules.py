"""The rules of a bout. `rules.toml` holds the defaults and explains each value."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from leitai_combat.body.body import CRITICAL, Body
from leitai_combat.errors import InputError, unknown
from leitai_combat.files.settings import (
    Settings,
    convert,
    fold,
    overlay,
    plain_table,
    python_scalar,
    read_table,
)
from leitai_combat.files.sources import Source

VERSION = 1
MIN_SECONDS, MAX_SECONDS = 0.1, 3600
DEFAULTS = Path(__file__).with_name("rules.toml")
BUILT_IN = {"unlimited": {"planning": {"steps_per_second": 1_000_000}}}
"""Changes that are known by name."""

_Amount = Annotated[float, Meta(ge=0, le=1000)]
_Seconds = Annotated[float, Meta(ge=MIN_SECONDS, le=MAX_SECONDS)]
_Radians = Annotated[float, Meta(ge=0, le=1.5)]
_Share = Annotated[float, Meta(ge=0, le=1)]
_Count = Annotated[int, Meta(ge=1, le=100)]


class Hits(Settings, frozen=True):
    min_speed: Annotated[float, Meta(ge=0.5, le=20)]
    min_impulse: _Amount
    max_impulse: _Amount
    full_speed: _Amount
    full_stamina: _Share
    arm_punch: _Share
    slap: _Share
    two_handed: _Share
    spoiled: _Share
    points: dict[str, _Amount]
    damage: dict[str, _Amount]


class Stamina(Settings, frozen=True):
    steady_power: _Amount
    reserve: Annotated[float, Meta(ge=1, le=1e6)]
    recovery_seconds: _Seconds
    between_rounds: _Share
    weakest: _Share


class Damage(Settings, frozen=True):
    weakest: _Share
    daze: _Amount
    recovery_seconds: _Seconds


class Reactions(Settings, frozen=True):
    full_impulse: Annotated[float, Meta(ge=1, le=1000)]
    seconds: _Seconds
    snap: _Radians
    fold: _Radians
    cover: Annotated[float, Meta(ge=0, le=10)]
    stagger: _Radians


class Falls(Settings, frozen=True):
    hit_seconds: _Seconds
    count_seconds: _Seconds
    rise_seconds: Annotated[float, Meta(ge=0, le=MAX_SECONDS)]
    knockdown_points: _Amount
    slip_points: _Amount
    limit: _Count


class Fouls(Settings, frozen=True):
    points: _Amount
    limit: _Count
    hug_distance: _Amount
    hug_seconds: _Seconds
    flee_distance: _Amount
    flee_speed: _Amount
    flee_seconds: _Seconds
    flail_rate: _Amount
    flail_throws: Annotated[int, Meta(ge=2, le=1000)]


class Planning(Settings, frozen=True):
    steps_per_second: Annotated[int, Meta(ge=0, le=1_000_000)]
    joint: bool


class Rules(Settings, frozen=True, kw_only=True):
    """What scores, what hurts, what is a foul, and how much a fighter may think."""

    version: Annotated[int, Meta(ge=1, le=VERSION)] = VERSION
    rounds: _Count
    round_seconds: _Seconds
    ring_size: Annotated[float, Meta(ge=2.5, le=50)]
    start_distance: Annotated[float, Meta(ge=0.7, le=20)]
    arena: Literal["ring", "slope", "steps", "rough", "platform"]
    teams: Annotated[str, Meta(max_length=40)]
    bodies: Literal["any", "built_in", "boxer"]
    kicks: bool
    hits: Hits
    stamina: Stamina
    damage: Damage
    reactions: Reactions
    falls: Falls
    fouls: Fouls
    planning: Planning

    def sides(self, fighters: int) -> tuple[int, ...]:
        """Each seat's team, numbered from zero, in a bout of this many."""
        if not self.teams:
            return tuple(range(fighters))
        sizes = [int(size) for size in self.teams.split("v")]
        if sum(sizes) != fighters:
            raise InputError(f"teams: {self.teams} takes {sum(sizes)} fighters, not {fighters}")
        return tuple(team for team, size in enumerate(sizes) for _ in range(size))

    def admit(self, body: Body) -> None:
        """Raise `InputError` unless this body may fight."""
        allowed = {"any": True, "built_in": body.built_in}
        if not allowed.get(self.bodies, body.built_in and body.name == self.bodies):
            raise InputError(f'body: {body.name!r} is barred by the rule bodies = "{self.bodies}"')

    def lasting(self, seconds: float | None) -> "Rules":
        """A copy for a bout of this length, shared evenly among the rounds; None keeps it."""
        if seconds is None:
            return self
        least, most = MIN_SECONDS * self.rounds, MAX_SECONDS * self.rounds
        seconds = python_scalar(seconds)
        if not (isinstance(seconds, int | float) and least <= seconds <= most):
            raise InputError(f"seconds: must be from {least:g} to {most:g}, not {seconds!r:.40}")
        return self.changed(round_seconds=max(seconds / self.rounds, MIN_SECONDS))

    def changed(self, **changes: Any) -> "Rules":
        """A checked copy, as in `rules.changed(rounds=3, planning={"joint": True})`."""
        return _checked(overlay(msgspec.to_builtins(self), plain_table(changes, "rules")), "rules")


def load_rules(path: str | os.PathLike[str] | None = None) -> Rules:
    """The default rules, with the changes in the TOML file at `path`, or named "unlimited"."""
    return check_rules({} if path is None else read_changes(path), path)


def check_rules(changes: dict[str, Any], source: object) -> Rules:
    return _checked(overlay(read_table(DEFAULTS), plain_table(changes, source)), source)


def read_changes(path: str | os.PathLike[str], folder: Path = Path()) -> dict[str, Any]:
    file = Source(folder) / path
    return BUILT_IN.get(fold(os.fspath(path))) or read_table(file)


def _checked(table: dict[str, Any], source: object) -> Rules:
    if isinstance(version := table.get("version"), int) and version > VERSION:
        raise InputError(f"{source}: version: rules format {version} needs a newer Leitai")
    rules = convert(table, Rules, source)
    for field, values in (("points", rules.hits.points), ("damage", rules.hits.damage)):
        for part in values.keys() - set(CRITICAL):
            raise InputError(f"{source}: hits.{field}: {unknown('part', part, CRITICAL)}")
    teams = "".join(rules.teams.lower().split())
    if not re.fullmatch(r"([1-3](v[1-3]){1,3})?", teams):
        raise InputError(f'{source}: teams: must be sizes such as "2v2" or "1v3", not {teams!r}')
    if rules.start_distance > rules.ring_size - 1:
        raise InputError(f"{source}: start_distance: must be 1 m or more under ring_size")
    return msgspec.structs.replace(rules, teams=teams)
