"""One bout after another, for `leitai serve --demo`."""

import asyncio
import itertools
import secrets

from leitai_server.serving.lobby import Lobby
from leitai_server.serving.plans import BoutPlan, SeatPlan
from leitai_server.serving.requests import MAX_SEED

CARD = (
    ("balanced", "balanced"),
    ("brawler", "counter"),
    ("balanced", "brawler"),
    ("counter", "balanced"),
    ("brawler", "defender"),
    ("brawler", "brawler"),
)
INTERVAL = 4.0
"""Seconds for which the server must have no live bout before the next one starts."""
POLL_SECONDS = 0.25


async def play_demo(lobby: Lobby) -> None:
    """A bout between planners takes two cores, so the demo gives way to a client's own bout."""
    for names in itertools.cycle(CARD):
        seats, seed = [SeatPlan(name) for name in names], secrets.randbelow(MAX_SEED + 1)
        match = lobby.start(BoutPlan(seats, seed=seed, expendable=True))
        quiet = 0.0
        while quiet < INTERVAL:
            await asyncio.sleep(POLL_SECONDS)
            if lobby.matches.keys() - {match.bout}:
                match.stop("it made way for another bout")
            quiet = 0.0 if lobby.matches else quiet + POLL_SECONDS
