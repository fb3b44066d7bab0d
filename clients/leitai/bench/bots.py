"""What a bot adds to the cost of a bout."""

import time
from collections.abc import Iterator

import numpy as np
import psutil

from leitai.bench.cost import TURN
from leitai.bench.figure import Figure
from leitai.bench.series import Series
from leitai_agents.strategy.schema import load_strategy
from leitai_agents.strategy.scripts import Script
from leitai_server.bot import Act, ScriptRunner
from leitai_server.bout import Bout
from leitai_server.isolation.process import BotProcess

TRIVIAL = Script(file="trivial.py", source="def act(corner):\n    corner.observation.senses\n")
"""It gives no order, so its bouts are those of `scripted` alone."""


def measure_bots(series: Series) -> Iterator[Figure]:
    pair = [load_strategy("scripted")] * 2
    Bout(pair, series.rules).tick()  # which loads the compiled code
    spent, starting = np.zeros(3), 0.0
    for done, seed in enumerate(series.seeds, 1):
        with BotProcess(TRIVIAL, "sandbox", seed) as process:
            cases: list[dict[int, Act]] = [{}, {0: ScriptRunner(TRIVIAL)}, {0: process}]
            bouts = [Bout(pair, series.rules, seed, bots=bots) for bots in cases]
            while not bouts[0].over:
                spent += [_turn(bout) for bout in bouts]
            spent[2] += sum(sum(one.cpu_times()[:2]) for one in psutil.Process().children(True))
            starting += process.start_up
        series.progress(done, len(series.seeds))
    plain, own, isolated = (spent / len(series.seeds)).tolist()
    yield Figure("a scripted bout", plain, "core-seconds")
    yield Figure("a trivial bot adds", 100 * (own / plain - 1), "%", ("<", 33.3))
    yield Figure("in a sandbox, it adds", 100 * (isolated / plain - 1), "%")
    yield Figure("of that, starting its process", starting / len(series.seeds), "core-seconds")


def _turn(bout: Bout) -> float:
    began = time.process_time()
    for _ in range(TURN):
        if not bout.over:
            bout.tick()
    return time.process_time() - began
