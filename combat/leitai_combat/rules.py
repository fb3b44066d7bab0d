"""The rules of a bout. `rules.toml` holds the defaults and explains each value."""

import os
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from leitai_combat.body import CRITICAL
from leitai_combat.errors import InputError, unknown
from leitai_combat.settings import Settings, convert, overlay, read_table

VERSION = 1
MIN_SECONDS, MAX_SECONDS = 0.1, 3600
DEFAULTS = Path(__file__).with_name("rules.toml")

_Amount = Annotated[float, Meta(ge=0, le=1000)]
_Seconds = Annotated[float, Meta(ge=MIN_SECONDS, le=MAX_SECONDS)]
_Count = Annotated[int, Meta(ge=1, le=100)]


class Hits(Settings, frozen=True):
    min_speed: Annotated[float, Meta(ge=0.5, le=20)]
    min_impulse: _Amount
    max_impulse: _Amount
    points: dict[str, _Amount]
    damage: dict[str, _Amount]


class Damage(Settings, frozen=True):
    weakest: Annotated[float, Meta(ge=0, le=1)]
    daze: _Amount
    recovery_seconds: _Seconds


class Falls(Settings, frozen=True):
    hit_seconds: _Seconds
    count_seconds: _Seconds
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

    version: Annotated[int, Meta(ge=1)] = VERSION
    rounds: _Count
    round_seconds: _Seconds
    ring_size: Annotated[float, Meta(ge=2.5, le=50)]
    kicks: bool
    hits: Hits
    damage: Damage
    falls: Falls
    fouls: Fouls
    planning: Planning

    def changed(self, **changes: Any) -> "Rules":
        """A checked copy, as in `rules.changed(rounds=3, planning={"joint": True})`."""
        return _checked(overlay(msgspec.to_builtins(self), changes), "rules")


def load_rules(path: str | os.PathLike[str] | None = None) -> Rules:
    """The default rules, with the changes in the TOML file at `path`."""
    changes = {} if path is None else read_table(Path(path))
    return _checked(overlay(read_table(DEFAULTS), changes), path)


def _checked(table: dict[str, Any], source: object) -> Rules:
    if isinstance(version := table.get("version"), int) and version > VERSION:
        raise InputError(f"{source}: version: rules format {version} needs a newer Leitai")
    rules = convert(table, Rules, source)
    for field, values in (("points", rules.hits.points), ("damage", rules.hits.damage)):
        for part in values.keys() - set(CRITICAL):
            raise InputError(f"{source}: hits.{field}: {unknown('part', part, CRITICAL)}")
    return rules
