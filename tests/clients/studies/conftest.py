import random
from concurrent.futures import Future
from contextlib import nullcontext
from functools import cache

import pytest
from msgspec.structs import replace

from leitai.tournaments.organiser import Hosting
from leitai_server.tournaments.execution.jobs import Played, strategy_of
from leitai_server.tournaments.outcome import unfought


class Imagined:
    """Fights nothing: a score is `skill(strategy)`, with luck of each bout's own."""

    is_local, slots = True, 1

    def __init__(self, skill, luck):
        self._skill, self._luck = cache(lambda entry: float(skill(strategy_of(entry)))), luck
        self.jobs, self.stop_after = [], None

    def submit(self, job):
        if len(self.jobs) == self.stop_after:
            raise KeyboardInterrupt
        self.jobs.append(job)
        future = Future()
        try:
            future.set_result(Played(self._outcome(job)))
        except RuntimeError as error:
            future.set_exception(error)
        return future

    def _outcome(self, job):
        luck = random.Random(f"{job.seed} {[self._skill(one) for one in job.entries]}")
        scores = [self._skill(one) * luck.lognormvariate(0, self._luck) for one in job.entries]
        outcome = unfought(job.names, job.seed, scores.index(max(scores)), "points", "")
        cards = zip(outcome.fighters, scores, strict=True)
        return replace(outcome, fighters=tuple(replace(one, score=n) for one, n in cards))


@pytest.fixture
def imagine(monkeypatch):
    """`imagine(skill)` puts imagined bouts in the place of workers, and gives their executor."""

    def install(skill, luck=0.2):
        executor = Imagined(skill, luck)
        monkeypatch.setattr(Hosting, "executor", lambda *_: nullcontext(executor))
        return executor

    return install


@pytest.fixture
def keyed(tmp_path):
    """An entry's folder, whose small graph repeats one pose and extends another file."""
    (folder := tmp_path / "poker").mkdir()
    (folder / "strategy.toml").write_text('extends = "scripted"\ngraph.source = "moves.toml"')
    (folder / "base.toml").write_text(
        "[moves.wait]\nnext = ['wait', 'poke']\ntimes = [0.1]\nkeys = [{ left_elbow = 90 }]"
    )
    (folder / "moves.toml").write_text(
        "extends = 'base.toml'\n[moves.poke]\ntimes = [0.1, 0.2, 0.4]\n"
        "keys = [{ left_elbow = 90 }, { left_elbow = 10 }, {}]\n"
        "[[rules]]\nwhen = { distance.below = 1.0 }\nthen = ['poke']"
    )
    return folder
