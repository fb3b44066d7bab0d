"""One bout after another, for `leitai serve --demo`."""

import asyncio
import itertools

from leitai_server.serving.lobby import Lobby

CARD = (
    ("balanced", "balanced"),
    ("brawler", "counter"),
    ("balanced", "brawler"),
    ("counter", "balanced"),
    ("brawler", "defender"),
    ("brawler", "brawler"),
)
INTERVAL = 4.0
"""Seconds between a verdict and the start of the next worker."""


async def play_demo(lobby: Lobby) -> None:
    for names in itertools.cycle(CARD):
        lobby.start(names)
        await lobby.wait_idle()
        await asyncio.sleep(INTERVAL)
