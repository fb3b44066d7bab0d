import os
import random
import signal
from concurrent.futures import Future
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings
from msgspec.structs import replace

from leitai_agents.strategy.schema import load_strategy
from leitai_combat.errors import InputError
from leitai_combat.records.events import Hit
from leitai_combat.rules import load_rules
from leitai_server.bout import Bout
from leitai_server.isolation.process import check_isolation
from leitai_server.tournaments.execution.jobs import Played
from leitai_server.tournaments.outcome import unfought

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def samples():
    """A small file of every version of every stored format."""
    return Path(__file__).parent / "samples"


@pytest.fixture(scope="session")
def sandbox():
    """The value of `code`, on a machine where bubblewrap works."""
    try:
        check_isolation("sandbox")
    except InputError as error:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(error))
    return "sandbox"


@pytest.fixture(scope="session")
def new_bout():
    """Make a bout between strategies or their names, with changes to the rules."""

    def make(red="guard", blue="guard", *more, seed=0, workers=1, **rules):
        fighters = (red, blue, *more)
        strategies = [load_strategy(one) if isinstance(one, str) else one for one in fighters]
        return Bout(strategies, load_rules().changed(**rules), seed, workers)

    return make


@pytest.fixture(scope="session")
def play():
    """Tick a bout for some seconds or to its end, calling `each` before every tick."""

    def run(bout, seconds=1e9, each=None):
        entries, end = [], bout.arena.time + seconds - 1e-6
        while not bout.over and bout.arena.time < end:
            if each:
                each(bout)
            entries += bout.tick()
        return entries

    return run


@pytest.fixture(scope="session")
def field():
    """`field(count)` gives that many different strategies, named "0", "1" and so on."""
    guard = load_strategy("guard")
    numbered = cache(lambda n: guard.changed(name=str(n), style={"distance": 1 + n / 1000}))
    return lambda count: [numbered(n) for n in range(count)]


class EloExecutor:
    """Fights nothing: it draws each winner by the Elo formula, the same for the same job."""

    is_local, slots = True, 1

    def __init__(self, ratings, hits=0):
        blow = {"striker": "left_hand", "part": "head", "position": (0.0, 0.0, 1.5)}
        blow |= {"speed": 5.0, "impulse": 10.0, "peak_force": 1000.0, "points": 1.0}
        self._ratings = ratings
        self._hits = tuple(Hit(time=1.0 + n, by=n % 2, on=1 - n % 2, **blow) for n in range(hits))

    def submit(self, job):
        red, blue = (self._ratings[name] for name in job.names)
        draw = random.Random(f"{job.seed} {job.names}").random()
        winner = int(draw > 1 / (1 + 10 ** ((blue - red) / 400)))
        outcome = unfought(job.names, job.seed, winner, "points", "")
        outcome = replace(outcome, seconds=30.0, hits=self._hits)
        placeholder = b"This bout was never fought." if job.record else None
        future = Future()
        future.set_result(Played(outcome=outcome, replay=placeholder, page=placeholder))
        return future


@pytest.fixture(scope="session")
def elo_executor():
    """The class: `elo_executor(ratings, hits=0)`, with ratings by name and hits for each bout."""
    return EloExecutor
