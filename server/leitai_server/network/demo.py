"""One bout after another, for `leitai serve --demo`."""

import asyncio
import itertools
import logging
import secrets

from leitai_server.matches.following import follow_replay
from leitai_server.matches.lobby import Lobby
from leitai_server.matches.match import Match
from leitai_server.protocol.requests import MAX_SEED
from leitai_server.replays import demo_recording
from leitai_server.result import Result
from leitai_server.workers.plans import BoutPlan, SeatPlan

PAIRINGS = (
    ("balanced", "balanced"),
    ("brawler", "counter"),
    ("balanced", "brawler"),
    ("counter", "balanced"),
    ("brawler", "defender"),
    ("brawler", "brawler"),
)
INTERVAL = 4.0
"""Seconds for which the server must have no live bout before the next one starts."""
POLL_SECONDS = 0.1
MOVING_TICK = 2
"""The first that viewers see once the worker has its kernels, and a lead."""

_log = logging.getLogger("leitai.server")


async def play_demo(lobby: Lobby) -> None:
    """It gives way to a client's own bout, and after its first it waits for a viewer."""
    rules = lobby.limits.default_rules()
    for number, names in enumerate(itertools.cycle(PAIRINGS)):
        seats, seed = [SeatPlan(name) for name in names], secrets.randbelow(MAX_SEED + 1)
        held = number > 0 and not lobby.has_clients
        match = lobby.start(BoutPlan(seats, rules, seed=seed, paused=held, expendable=True))
        _log.info("%s v %s%s", *names, " starts when someone comes to watch" * held)
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(_attend(lobby, match, held))
            if number == 0:
                tasks.create_task(show_recording_while_compiling(lobby, match))
        if result := (await match.outcome()).result:
            _log.info("  %s", _summary(result))
        await _quiet(lobby)


async def _attend(lobby: Lobby, match: Match, held: bool) -> None:
    while not match.over:
        await asyncio.sleep(POLL_SECONDS)
        if lobby.matches.keys() - {match.bout}:
            match.stop("it made way for another bout")
        elif held and lobby.has_clients:
            held = False
            match.pacer.resume()


async def show_recording_while_compiling(lobby: Lobby, match: Match) -> None:
    """If the worker says that it is compiling, show the recording until the fighters move."""
    showing: asyncio.Task[None] | None = None
    try:
        while not match.over and match.tick < MOVING_TICK:
            if showing is None and match.broadcast.listing.state == "compiling":
                showing = asyncio.create_task(_repeat_recording(lobby))
            await asyncio.sleep(POLL_SECONDS)
    finally:
        if showing is not None:
            showing.cancel()


async def _repeat_recording(lobby: Lobby) -> None:
    while True:
        await follow_replay(lobby, demo_recording.PATH, recorded=True)


async def _quiet(lobby: Lobby) -> None:
    seconds = 0.0
    while seconds < INTERVAL:
        await asyncio.sleep(POLL_SECONDS)
        seconds = 0.0 if lobby.matches else seconds + POLL_SECONDS


def _summary(result: Result) -> str:
    scores = " to ".join(f"{card.score:.1f}" for card in result.fighters)
    verdict = result.reason.replace("_", " ")
    if result.winner is not None:
        how = "on" if result.reason == "points" else "by"
        verdict = f"{('red', 'blue')[result.winner]} wins {how} {verdict}"
    return f"{scores}: {verdict} (seed {result.seed})"
