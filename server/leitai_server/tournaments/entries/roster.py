"""Who takes part. A broken entry is left out, and never stops the rest."""

import hashlib
import logging
import unicodedata
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec.structs import replace

from leitai_agents.strategy.budget import budget
from leitai_agents.strategy.bundles import Bundle, bundle_strategy
from leitai_agents.strategy.eligibility import check_entrant
from leitai_agents.strategy.schema import Bot, load_strategy
from leitai_agents.strategy.scripts import Script
from leitai_combat.errors import InputError
from leitai_combat.files.names import check_name, printable
from leitai_combat.rules import Rules
from leitai_combat.world.scene import TICK
from leitai_server.isolation.sandbox import Isolation
from leitai_server.tournaments.entries.candidates import Candidate
from leitai_server.tournaments.entries.own_code import OwnCode, pack_code
from leitai_server.tournaments.entries.submissions import open_submission
from leitai_server.tournaments.plan import Plan, Remote

_log = logging.getLogger("leitai")


@dataclass(frozen=True)
class EnteredBot:
    """A script, which travels only with the organiser's word on how to run it."""

    script: Script
    isolation: Isolation


@dataclass(frozen=True, eq=False)
class Entry:
    name: str
    digest: str
    """A hash of how it fights, whatever its name, comments and layout."""
    fighter: Bundle | Remote
    effort: float = 0.0
    """The steps that it plans for each second of a bout."""
    code: OwnCode | None = None
    """The controllers, terms and sampler that it names and a Python user registered."""
    bot: EnteredBot | None = None


class LeftOut(msgspec.Struct, frozen=True):
    entry: str
    reason: str


class Remark(msgspec.Struct, frozen=True):
    """What the organiser should know of an entry that takes part."""

    entry: str
    text: str


@dataclass(frozen=True)
class Roster:
    entries: list[Entry]
    opponents: list[Entry]
    """Those whom every entry of a gauntlet meets."""
    left_out: list[LeftOut]
    remarks: list[Remark]

    @property
    def everyone(self) -> list[Entry]:
        return self.entries + self.opponents

    @property
    def remotes(self) -> dict[str, Remote]:
        """By name, the entries that clients play."""
        return {e.name: e.fighter for e in self.entries if isinstance(e.fighter, Remote)}


def enrol(plan: Plan, isolation: Isolation | None = None) -> Roster:
    """Of two with one name or token, the first stays. Remarks are logged as they are made.

    Bots are left out unless there is an `isolation` for them. None of their code is run here.
    """
    left_out: list[LeftOut] = []
    remarks: list[Remark] = []
    names: dict[str, Entry] = {}
    digests: dict[str, Entry] = {}

    def admit(candidate: Candidate | Remote) -> Entry | None:
        try:
            entry, texts = _entry(candidate, plan.rules, isolation)
            if namesake := names.get(name := unicodedata.normalize("NFKC", entry.name).casefold()):
                raise InputError(f"its name is taken by {namesake.name!r}")
            if (twin := digests.setdefault(entry.digest, entry)) is not entry:
                if isinstance(candidate, Remote):
                    raise InputError(f"its token is taken by {twin.name!r}")
                texts.append(f"is alike in every setting to {twin.name!r}")
        except InputError as error:
            label = candidate if isinstance(candidate, str) else candidate.name
            # The site publishes it, so the path goes, in whichever way it was spelled.
            reason = printable(str(error)).removeprefix(printable(f"{candidate}: "))
            left_out.append(LeftOut(entry=_line(label), reason=_line(reason)))
            return None
        for text in map(_line, texts):
            remarks.append(Remark(entry=entry.name, text=text))
            _log.warning("%s: %s", entry.name, text)
        names[name] = entry
        return entry

    opponents = list(filter(None, map(admit, plan.opponents)))
    others = [*plan.remote, *(one for one in plan.entries if one not in plan.opponents)]
    entries = list(filter(None, map(admit, others)))
    return Roster(entries=entries, opponents=opponents, left_out=left_out, remarks=remarks)


def content_hash(*parts: object) -> str:
    """Of plain data and records."""
    return hashlib.sha256(msgspec.msgpack.encode(parts, order="sorted")).hexdigest()[:32]


def _entry(
    candidate: Candidate | Remote, rules: Rules, isolation: Isolation | None = None
) -> tuple[Entry, list[str]]:
    """With remarks on it."""
    remarks = []
    match candidate:
        case Remote(name=name, token=token):
            digest = content_hash(token.strip())
            return Entry(name=check_name(name, "name"), digest=digest, fighter=candidate), []
        case Path():
            submission = open_submission(candidate)
            strategy, remarks = submission.strategy, submission.remarks
        case str():
            strategy = load_strategy(candidate)
        case _:
            strategy = candidate
    check_entrant(strategy, rules)
    bot = None
    if isinstance(strategy, Bot):
        if isolation is None:
            raise InputError(
                "is a bot, which a tournament runs only with --code sandbox or --code trusted"
            )
        bot = EnteredBot(script=strategy.script, isolation=isolation)
    bundle = bundle_strategy(replace(strategy, name="entry", description=""))
    code = pack_code(strategy.extensions) if strategy.extensions else None
    if code and code.opaque:
        remarks.append(f"its code uses {code.opaque}, so no later run can reuse its results")
    ticks, steps, rollouts = budget(strategy, rules)
    entry = Entry(
        name=strategy.name,
        digest=content_hash(bundle, code and code.digest, *([bot.script.source] if bot else [])),
        fighter=bundle,
        effort=rollouts * steps / (ticks * TICK),
        code=code,
        bot=bot,
    )
    return entry, remarks


def _line(text: str) -> str:
    """A file's name may hold anything, a terminal's control codes included."""
    return printable(text[:1000]).replace("\n", "\\n")
