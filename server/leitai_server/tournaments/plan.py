"""A tournament's settings: from its preset, then its file, then the caller's changes."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from leitai_agents.strategy.schema import Strategy
from leitai_combat.errors import InputError
from leitai_combat.files.names import MAX_NAME, check_name, printable
from leitai_combat.files.settings import Settings, convert, overlay, read_table
from leitai_combat.rules import Rules, check_rules, load_rules, read_changes
from leitai_server.protocol.tokens import MAX_LENGTH as MAX_TOKEN
from leitai_server.protocol.tokens import MIN_LENGTH as MIN_TOKEN
from leitai_server.tournaments.entries.candidates import find_candidates

VERSION = 1
MAX_ENTRIES = 1000
PRESETS: dict[str, dict[str, Any]] = {
    "quick": {"bouts": 2, "seconds": 10, "rules": {"planning": {"steps_per_second": 6000}}},
    "class": {"bouts": 2, "seconds": 20, "rules": {"planning": {"steps_per_second": 10_800}}},
}
"""Their caps allow 20 and 36 rollouts in a default replan: 4 forecasts, and whole packs of 16."""

Format: TypeAlias = Literal["round_robin", "gauntlet", "swiss", "knockout", "compare"]
Location: TypeAlias = str | os.PathLike[str]

_Name = Annotated[str, Meta(min_length=1, max_length=64)]


class Swiss(Settings, frozen=True):
    rounds: Annotated[int, Meta(ge=1, le=100)] | None = None
    """By default two more than a knockout would take."""


class Compare(Settings, frozen=True):
    margin: Annotated[float, Meta(ge=1, le=800)] = 100.0
    """The least difference in rating that matters."""
    error: Annotated[float, Meta(ge=1e-6, le=0.25)] = 0.05
    """The chance of naming one of two equals the stronger, or of missing that difference."""


class Remote(Settings, frozen=True):
    """An entry that a client plays."""

    name: _Name
    token: Annotated[str, Meta(max_length=MAX_TOKEN)]
    deadline: Annotated[float, Meta(ge=0.1, le=3600)] = 60.0
    """Seconds for the client to take its seat, and as many again for slow answers in the bout."""

    def __post_init__(self) -> None:
        if len(self.token.strip()) < MIN_TOKEN:
            raise ValueError(f"token: must have at least {MIN_TOKEN} characters")


class Plan(Settings, frozen=True, kw_only=True):
    version: Annotated[int, Meta(ge=1)] = VERSION
    name: _Name = "Tournament"
    preset: Literal["quick", "class"] | None = None
    format: Format = "round_robin"
    entries: Any = ()
    """Once loaded, a tuple of `Candidate`, and so is `opponents`."""
    opponents: Any = ()
    remote: Annotated[tuple[Remote, ...], Meta(max_length=MAX_ENTRIES)] = ()
    bouts: Annotated[int, Meta(ge=1, le=10_000)] | None = None
    seconds: float | None = None
    seed: Annotated[int, Meta(ge=0, le=2**62)] = 0
    rules: Any = None
    """Once loaded, `Rules`, with `seconds` shared among their rounds."""
    replays: Literal["first", "all", "none"] = "first"
    swiss: Swiss = Swiss()
    compare: Compare = Compare()

    def __post_init__(self) -> None:
        check_name(self.name, "name")
        if self.bouts is not None and self.bouts % 2:
            raise ValueError(
                f"bouts: must be even, such as {self.bouts + 1}: "
                "each seed is played from both corners"
            )

    @property
    def seeds(self) -> range:
        """Those that every pairing plays, once from each corner."""
        bouts = self.bouts or (400 if self.format == "compare" else 4)
        return range(self.seed, self.seed + bouts // 2)

    def keeps_replay(self, seed: int) -> bool:
        return self.replays == "all" or (self.replays == "first" and seed == self.seed)


def load_plan(source: Location | Iterable[Strategy | Location], changes: dict[str, Any]) -> Plan:
    """`source` is a tournament file, a folder of entries, or the entries themselves."""
    table: dict[str, Any] = {}
    if not isinstance(source, str | os.PathLike):
        where, changes = "tournament", changes | {"entries": source}
    elif os.path.isdir(where := os.fspath(source)):  # noqa: PTH112 (never raises on odd names)
        table = _located({"name": _title(Path(where).resolve().name), "entries": where}, Path())
    elif Path(where).suffix.lower() == ".toml":
        table = _read(Path(where))
    else:
        raise InputError(f"{where}: is neither a folder of entries nor a tournament's .toml file")
    changes = _located({key: value for key, value in changes.items() if value is not None}, Path())
    table = overlay(table, changes)
    preset = dict(PRESETS.get(convert(table, Plan, "tournament").preset or "", {}))
    if "round_seconds" in table.get("rules", {}):
        preset.pop("seconds", None)
    plan = convert(overlay(preset, table), Plan, "tournament")
    if (plan.format == "gauntlet") != bool(plan.opponents):
        raise InputError(f'{where}: opponents: go with format = "gauntlet", which needs some')
    try:
        return replace(
            plan, name=check_name(" ".join(plan.name.split()), "name"), rules=_rules(plan)
        )
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def is_plan(table: dict[str, Any]) -> bool:
    """Whether a file's table has a key that only a tournament file has."""
    shared = {"version", "name", "rules"}
    return bool(table.keys() & set(Plan.__struct_fields__) - shared)


def _read(path: Path) -> dict[str, Any]:
    table = read_table(path)
    if isinstance(version := table.get("version"), int) and version > VERSION:
        raise InputError(f"{path}: version: tournament format {version} needs a newer Leitai")
    convert(table, Plan, path)
    rules = table.get("rules")
    own = [path, path.parent / rules.strip()] if isinstance(rules, str) else [path]
    try:
        return _located({"name": _title(path.stem), "entries": "."} | table, path.parent, own)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _located(table: dict[str, Any], folder: Path, own: Iterable[Path] = ()) -> dict[str, Any]:
    """Follow the table's paths from `folder`. The tournament's `own` files are no entries."""
    found, skipped = dict(table), {path.resolve() for path in own}
    for key in table.keys() & {"entries", "opponents"}:
        try:
            found[key] = tuple(
                one
                for one in find_candidates(table[key], folder)
                if not (isinstance(one, Path) and Path(os.path.realpath(one)) in skipped)
            )
        except InputError as error:
            raise InputError(f"{key}: {error}") from None
        if len(found[key]) > MAX_ENTRIES:
            raise InputError(f"{key}: more than the limit of {MAX_ENTRIES}")
    rules = table.get("rules", {})
    if isinstance(rules, str | os.PathLike):
        found["rules"] = read_changes(name := os.fspath(rules).strip(), folder)
        check_rules(found["rules"], folder / name)
    elif isinstance(rules, Rules):
        found["rules"] = msgspec.to_builtins(rules)
    elif not isinstance(rules, dict):
        raise InputError("rules: must be a table, or the name of a file in quotes")
    return found


def _title(name: str) -> str:
    """A file's name may be one that no tournament can have."""
    try:
        return check_name(printable(name)[:MAX_NAME], "name")
    except InputError:
        return "Tournament"


def _rules(plan: Plan) -> Rules:
    """Entries are held to the boxer's body, unless the tournament's rules say otherwise."""
    rules = load_rules().changed(**{"bodies": "boxer"} | (plan.rules or {}))
    rules.sides(2)
    return rules.lasting(plan.seconds)
