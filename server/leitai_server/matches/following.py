"""Showing a bout that another process plays, by following its replay as it grows."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from pathlib import Path

import msgspec

from leitai_combat.errors import InputError
from leitai_combat.records.events import Verdict
from leitai_combat.records.replay import Entry, Events, Pose, ReplayReader, Scene
from leitai_server.matches.broadcast import Broadcast
from leitai_server.matches.lobby import Lobby
from leitai_server.matches.pacing import TickTimer
from leitai_server.protocol.messages import Decision, Ended, Listing, SeatListing
from leitai_server.replays.recording import Recording, scene_tree_of
from leitai_server.replays.tracks import items_of

POLL_SECONDS = 0.05


class _ListedRules(msgspec.Struct):
    """All that a listing needs of the rules."""

    rounds: int
    round_seconds: float
    arena: str


async def follow_replay(
    lobby: Lobby, path: Path, patience: float = 120.0, *, recorded: bool = False
) -> Listing:
    """List the bout in `path` as live, and show it at no more than real time, from its start.

    Returns its last listing once viewers have seen the verdict, or once the file has not grown for
    `patience` seconds; cancel it to end sooner. The file may be renamed or deleted after it is
    opened. Nobody gets the bout's notes or commands. Raises `InputError` if no scene appears.
    Viewers are told if the bout is `recorded`, rather than being fought now.
    """
    async with aclosing(_entries(path, patience)) as entries:
        scene = await anext(entries)
        if not isinstance(scene, Scene):
            raise InputError(f"{path}: the replay does not start with a scene")
        try:
            rules = msgspec.convert(scene.rules, _ListedRules)
        except msgspec.ValidationError as error:
            raise InputError(f"{path}: the replay's rules cannot be used: {error}") from None
        scene_tree = await asyncio.to_thread(scene_tree_of, scene.mjcf)
        seats = (SeatListing(strategy=seat.strategy, team=seat.team) for seat in scene.seats)
        broadcast = lobby.open(seats, rules.rounds * rules.round_seconds)
        bout, verdict = broadcast.listing.bout, None
        ended = Ended(bout=bout, state="stopped", reason="it is no longer shown")
        try:
            broadcast.open(scene, scene_tree)
            broadcast.relist(state="running", arena=rules.arena, recorded=recorded)
            verdict, ended = await _show(entries, broadcast), Ended(bout, "finished")
        except InputError as error:
            ended = Ended(bout=bout, state="failed", reason=str(error))
        finally:
            listing = broadcast.listing.after(ended, verdict, played=None)
            lobby.end(Recording(listing=listing, ended=ended, path=path))
    return listing


async def _show(entries: AsyncGenerator[Entry, None], broadcast: Broadcast) -> Decision:
    """A pose is held until the next one is there, because its tick's events follow it."""
    timer, scores = TickTimer(), tuple[float, ...]()
    timer.start()
    tick: list[Entry] = []
    while True:
        entry = await anext(entries)
        if isinstance(entry, Pose):
            broadcast.publish(items_of(tick))
            tick, scores = [entry], entry.scores
            await timer.wait()
        elif isinstance(entry, Events):
            tick.append(entry)
            for event in entry.events:
                if isinstance(event, Verdict):
                    broadcast.publish(items_of(tick))
                    return Decision.of(event, scores)


async def _entries(path: Path, patience: float) -> AsyncGenerator[Entry, None]:
    clock = asyncio.get_running_loop().time
    deadline = clock() + patience
    while not path.exists() and clock() < deadline:
        await asyncio.sleep(POLL_SECONDS)
    with ReplayReader(path) as reader:
        while (entries := reader.read()) or clock() < deadline:
            for entry in entries:
                yield entry
            if entries:
                deadline = clock() + patience
            else:
                await asyncio.sleep(POLL_SECONDS)
    raise InputError(f"its replay has not grown for {patience:g} s")
