"""Who takes part. A broken or duplicate entry is left out, and never stops the rest."""

import hashlib
import inspect
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from leitai_agents.bundles import Bundle, bundle_strategy
from leitai_agents.entry import check_entrant
from leitai_agents.planner.budget import budget
from leitai_agents.strategy import load_strategy
from leitai_combat.errors import InputError
from leitai_combat.rules import Rules
from leitai_combat.scene import TICK
from leitai_server.tournaments.candidates import Candidate
from leitai_server.tournaments.plan import Plan, Remote
from leitai_server.tournaments.submissions import read_submission


@dataclass(frozen=True, eq=False)
class Entry:
    name: str
    digest: str
    """A hash of how it fights, whatever its name, comments and layout."""
    fighter: Bundle | Remote
    effort: float = 0.0
    """The steps that it plans for each second of a bout."""
    extensions: dict[tuple[str, str], Any] = field(default_factory=dict)
    """The controllers, terms and sampler that it names and a Python user registered."""


class LeftOut(msgspec.Struct, frozen=True):
    entry: str
    reason: str


@dataclass(frozen=True)
class Roster:
    entries: list[Entry]
    opponents: list[Entry]
    """Those whom every entry of a gauntlet meets."""
    left_out: list[LeftOut]

    @property
    def everyone(self) -> list[Entry]:
        return self.entries + self.opponents

    @property
    def remotes(self) -> dict[str, Remote]:
        """By name, the entries that clients play."""
        return {e.name: e.fighter for e in self.entries if isinstance(e.fighter, Remote)}


def enrol(plan: Plan) -> Roster:
    """Of two duplicates the first stays. An entry may fight like one of a gauntlet's opponents."""
    left_out: list[LeftOut] = []
    names: dict[str, Entry] = {}

    def admit(candidates: Iterable[Candidate | Remote]) -> list[Entry]:
        admitted: dict[str, Entry] = {}
        for candidate in candidates:
            try:
                entry = _entry(candidate, plan.rules)
            except InputError as error:
                reason = str(error).removeprefix(f"{candidate}: ")
            else:
                name = unicodedata.normalize("NFKC", entry.name).casefold()
                if twin := admitted.get(entry.digest):
                    reason = f"is a duplicate of {twin.name!r}"
                elif namesake := names.get(name):
                    reason = f"its name is taken by {namesake.name!r}"
                else:
                    admitted[entry.digest] = names[name] = entry
                    continue
            label = candidate if isinstance(candidate, str) else candidate.name
            left_out.append(LeftOut(_printable(label), _printable(reason)))
        return list(admitted.values())

    opponents = admit(plan.opponents)
    entries = admit([*plan.remote, *(one for one in plan.entries if one not in plan.opponents)])
    return Roster(entries, opponents, left_out)


def content_hash(*parts: object) -> str:
    """Of plain data and records."""
    return hashlib.sha256(msgspec.msgpack.encode(parts, order="sorted")).hexdigest()[:32]


def _entry(candidate: Candidate | Remote, rules: Rules) -> Entry:
    match candidate:
        case Remote(name=name, token=token):
            if not (name.isprintable() and name.strip()):
                raise InputError("name: must be printable text on one line")
            return Entry(name.strip(), content_hash(token.strip()), candidate)
        case Path():
            strategy = read_submission(candidate)
        case str():
            strategy = load_strategy(candidate)
        case _:
            strategy = candidate
    check_entrant(strategy, rules)
    bundle, extensions = (
        bundle_strategy(replace(strategy, name="entry", description="")),
        strategy.extensions,
    )
    digest = content_hash(bundle, {" ".join(key): _code(code) for key, code in extensions.items()})
    ticks, steps, rollouts = budget(strategy, rules)
    return Entry(strategy.name, digest, bundle, rollouts * steps / (ticks * TICK), extensions)


def _code(code: Any) -> str:
    """Its source, which a notebook or a prompt may not keep, and the values that it closes over."""
    closed = [cell.cell_contents for cell in getattr(code, "__closure__", None) or ()]
    try:
        return inspect.getsource(code) + repr(closed)
    except (OSError, TypeError):
        return str(getattr(code, "__qualname__", code)) + repr(closed)


def _printable(text: str) -> str:
    """A file's name may hold anything, a terminal's control codes included."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text[:1000])
