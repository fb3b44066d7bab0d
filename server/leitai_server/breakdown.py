"""Where a fighter's points came from and went: by move, by fall and by foul; and its stamina."""

import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeVar

import msgspec
import numpy as np
from msgspec.structs import asdict, replace

from leitai_combat.files.names import MAX_KEY
from leitai_combat.records.events import Block, Blow, Event, Fall, Foul, Hit, Restart, Rise
from leitai_combat.records.replay import Entry, Inspector, Pose, Replay, Scene

UNKNOWN = "unknown"
"""The move of a fighter of whom a replay has no notes."""
FLIGHT = 0.08
"""A blow that names no move belongs to that of this many seconds earlier."""
TRADE = 0.15
"""A hit is traded if the other fighter lands one within this many seconds."""
MOMENTS = 21
"""At which stamina is given, evenly spaced from a bout's start to its end."""

_REASONS = {
    "hugging": "pressed within {hug_distance:g} m of the opponent's chest for {hug_seconds:g} s",
    "fleeing": "spent {flee_seconds:g} s backing away, or staying over {flee_distance:g} m off",
    "flailing": "threw {flail_throws:g} blows beyond the allowed {flail_rate:g} a second",
}


class MoveTally(msgspec.Struct, frozen=True, kw_only=True, gc=False):
    move: str
    seconds: float = 0.0
    landed: int = 0
    blocked: int = 0
    """Its blows that the opponent stopped."""
    won: float = 0.0
    """The points for those that landed."""
    blocks: int = 0
    """The opponent's blows that it stopped."""
    taken: int = 0
    lost: float = 0.0
    """The opponent's points for the hits that it took."""


class Opening(msgspec.Struct, frozen=True, kw_only=True, gc=False):
    """The hits that a fighter took `during` one of its moves, `by` one of the opponent's."""

    during: str
    by: str
    hits: int = 0
    head: int = 0
    """Of those, on the head or neck."""
    traded: int = 0
    points: float = 0.0


class Penalty(msgspec.Struct, frozen=True, kw_only=True, gc=False):
    """A foul or a slip, which takes `points` off a fighter's own score."""

    time: float
    offence: str
    reason: str
    during: str
    points: float


class Breakdown(msgspec.Struct, frozen=True, kw_only=True):
    """Its score is what its `moves` won, plus `knockdowns_won`, less its `penalties`."""

    moves: tuple[MoveTally, ...] = ()
    """The most points won first."""
    openings: tuple[Opening, ...] = ()
    """The most costly first."""
    knockdowns_won: float = 0.0
    knockdowns_lost: float = 0.0
    """In points, like `knockdowns_won`."""
    penalties: tuple[Penalty, ...] = ()
    flaws: dict[str, int] = {}
    """Its hits that counted for less than half, by their flaw; the commonest first."""
    stamina: tuple[float, ...] = ()
    """At the `MOMENTS`. Over several bouts, the mean."""


_Row = TypeVar("_Row", MoveTally, Opening)


class MoveLog:
    """Which move each seat was in, and when, from a bout's inspector notes."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self._changes: dict[int, list[tuple[float, str]]] = defaultdict(lambda: [(0.0, UNKNOWN)])
        self.add(entries)

    def add(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            if isinstance(entry, Inspector) and isinstance(move := entry.notes.get("move"), str):
                changes = self._changes[entry.seat]
                if move != changes[-1][1] and entry.time >= changes[-1][0]:
                    changes.append((entry.time, move[:MAX_KEY]))

    def at(self, seat: int, time: float) -> str:
        changes = self._changes[seat]
        return changes[bisect.bisect(changes, max(time, 0), key=lambda one: one[0]) - 1][1]

    def behind(self, blow: Blow) -> str:
        return blow.move or self.at(blow.by, blow.time - FLIGHT)

    def spans(self, seat: int, end: float) -> Iterator[tuple[str, float]]:
        """Each stay in a move, with its seconds."""
        changes = self._changes[seat]
        for (start, move), (stop, _) in zip(changes, [*changes[1:], (end, "")], strict=True):
            if stop > start:
                yield move, stop - start


def break_down(
    scene: Scene, events: Sequence[Event], moves: MoveLog, poses: Sequence[Pose]
) -> tuple[Breakdown, ...]:
    """One for each seat."""
    return tuple(
        combine(
            [
                *_blows(seat, events, moves, poses[-1].time),
                *_rulings(seat, events, moves, scene),
                _stamina(seat, poses),
            ]
        )
        for seat in range(len(scene.seats))
    )


def break_down_replay(replay: Replay) -> tuple[Breakdown, ...]:
    moves = MoveLog(replay.inspector)
    return break_down(replay.scene, replay.events, moves, replay.poses)


def combine(parts: Sequence[Breakdown]) -> Breakdown:
    moves = _summed((row for part in parts for row in part.moves), "move")
    openings = _summed((row for part in parts for row in part.openings), "during", "by")
    flaws = sum((Counter(part.flaws) for part in parts), Counter[str]())
    curves = [part.stamina for part in parts if len(part.stamina) == MOMENTS]
    return Breakdown(
        moves=tuple(sorted(moves, key=lambda row: (-row.won, -row.seconds))),
        openings=tuple(sorted(openings, key=lambda row: -row.points)),
        knockdowns_won=sum((part.knockdowns_won for part in parts), 0.0),
        knockdowns_lost=sum((part.knockdowns_lost for part in parts), 0.0),
        penalties=tuple(penalty for part in parts for penalty in part.penalties),
        flaws=dict(flaws.most_common()),
        stamina=tuple(np.mean(curves, axis=0).round(2).tolist()) if curves else (),
    )


def _stamina(seat: int, poses: Sequence[Pose]) -> Breakdown:
    chosen = (poses[round(at)] for at in np.linspace(0, len(poses) - 1, MOMENTS))
    left = (one.stamina[seat] for one in chosen if seat < len(one.stamina))
    return Breakdown(stamina=tuple(one for one in left if 0 <= one <= 1))


def _blows(
    seat: int, events: Sequence[Event], moves: MoveLog, seconds: float
) -> Iterator[Breakdown]:
    tallies = [MoveTally(move=move, seconds=span) for move, span in moves.spans(seat, seconds)]
    landed = sorted(event.time for event in events if isinstance(event, Hit) and event.by == seat)
    for event in events:
        match event:
            case Hit(by=by) if by == seat:
                tallies.append(MoveTally(move=moves.behind(event), landed=1, won=event.points))
            case Block(by=by) if by == seat:
                tallies.append(MoveTally(move=moves.behind(event), blocked=1))
            case Block(on=on) if on == seat:
                tallies.append(MoveTally(move=moves.at(seat, event.time), blocks=1))
            case Hit(on=on, time=time, points=points) if on == seat:
                tallies.append(MoveTally(move=moves.at(seat, time), taken=1, lost=points))
                replies = bisect.bisect(landed, time + TRADE) - bisect.bisect(landed, time - TRADE)
                opening = Opening(
                    during=moves.at(seat, time),
                    by=moves.behind(event),
                    hits=1,
                    head=int(event.part in ("head", "neck")),
                    traded=int(replies > 0),
                    points=points,
                )
                yield Breakdown(openings=(opening,))
    flaws = Counter(e.flaw for e in events if isinstance(e, Hit) and e.by == seat and e.flaw)
    yield Breakdown(moves=tuple(tallies), flaws={str(flaw): n for flaw, n in flaws.items()})


def _rulings(
    seat: int, events: Sequence[Event], moves: MoveLog, scene: Scene
) -> Iterator[Breakdown]:
    fouls, falls = scene.rules["fouls"], scene.rules["falls"]
    foul, slip, knockdown = map(
        float, (fouls["points"], falls["slip_points"], falls["knockdown_points"])
    )

    def penalty(time: float, offence: str, reason: str, points: float) -> Breakdown:
        during = moves.at(seat, time)
        one = Penalty(time=time, offence=offence, reason=reason, during=during, points=points)
        return Breakdown(penalties=(one,))

    down: set[int] = set()  # one who falls and then rolls off a platform is charged once
    for event in events:
        if isinstance(event, Restart):
            down.clear()
        elif isinstance(event, Rise):
            down.discard(event.seat)
        elif isinstance(event, Foul) and event.seat == seat:
            yield penalty(event.time, event.offence, _reason(event, fouls), foul)
        elif isinstance(event, Fall) and event.seat not in down:
            down.add(event.seat)
            if event.by == seat:
                yield Breakdown(knockdowns_won=knockdown)
            elif event.seat == seat and event.by is not None:
                yield Breakdown(knockdowns_lost=knockdown)
            elif event.seat == seat:
                yield penalty(event.time, "slip", "fell with no blow to cause it", slip)


def _reason(foul: Foul, rules: dict[str, float]) -> str:
    with suppress(KeyError):  # the rules of another version may have other limits
        return _REASONS[foul.offence].format_map(rules)
    return foul.offence


def _summed(rows: Iterable[_Row], *labels: str) -> list[_Row]:
    """One row for each set of `labels`, with the sums of the other fields."""
    totals: dict[tuple[str, ...], _Row] = {}
    for row in rows:
        fields: dict[str, Any] = asdict(row)
        key = tuple(fields.pop(label) for label in labels)
        before = totals.get(key)
        sums = {name: round(n + getattr(before, name, 0), 2) for name, n in fields.items()}
        totals[key] = replace(row, **sums)
    return list(totals.values())
