"""Who takes part. A broken or duplicate entry is left out, and never stops the rest."""

import hashlib
import inspect
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from msgspec.structs import replace

from leitai_agents.bundles import Bundle, bundle_strategy
from leitai_agents.planner.budget import budget
from leitai_agents.shadows.controller import REGISTER, Controller
from leitai_agents.shadows.tree import source_of
from leitai_agents.strategy import Strategy, load_strategy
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
    controllers: dict[str, type[Controller]] = field(default_factory=dict)
    """Those in its blend tree that a Python user registered."""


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
    bundle = bundle_strategy(replace(strategy, name="entry", description=""))
    controllers = _own_controllers(strategy)
    digest = content_hash(bundle, {name: _code(kind) for name, kind in controllers.items()})
    ticks, steps, rollouts = budget(strategy, rules)
    return Entry(strategy.name, digest, bundle, rollouts * steps / (ticks * TICK), controllers)


def _own_controllers(strategy: Strategy) -> dict[str, type[Controller]]:
    used = {source_of(name, node) for name, node in strategy.blend.items()}
    return {
        name: kind
        for name, kind in REGISTER.items()
        if name in used and not kind.__module__.startswith("leitai_agents.")
    }


def _code(kind: type[Controller]) -> str:
    """The class's source; a notebook or a prompt may keep none."""
    try:
        return inspect.getsource(kind)
    except (OSError, TypeError):
        return kind.__qualname__


def _printable(text: str) -> str:
    """A file's name may hold anything, a terminal's control codes included."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text[:1000])
