import signal
from pathlib import Path

import pytest
from hypothesis import settings

from leitai_agents.strategy.schema import load_strategy
from leitai_combat.rules import load_rules
from leitai_server.bout import Bout

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def samples():
    """A small file of every version of every stored format."""
    return Path(__file__).parent / "samples"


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
