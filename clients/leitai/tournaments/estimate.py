"""How long a tournament will take, from two short bouts timed on this machine."""

import time
from dataclasses import dataclass

import numpy as np

from leitai_agents.strategy.schema import Strategy, load_strategy
from leitai_combat.rules import Rules
from leitai_server.bout import Bout
from leitai_server.isolation.process import check_isolation
from leitai_server.tournaments.entries.roster import LeftOut
from leitai_server.tournaments.execution.jobs import strategy_of
from leitai_server.tournaments.plan import Remote
from leitai_server.tournaments.schedule import BoutCount, Schedule

_TRIAL_SECONDS = 2.0
_WARM_UP_TICKS = 5


@dataclass(frozen=True)
class Estimate:
    """It takes every bout, and a comparison, to go its whole length."""

    entries: int
    bouts: int
    stored: int
    """Bouts that need not be played again."""
    core_seconds: float
    workers: int
    seconds: float
    left_out: tuple[LeftOut, ...]

    def __str__(self) -> str:
        return (
            f"{self.entries} entries, {self.bouts} bouts, {self.bouts - self.stored} to play: "
            f"about {duration(self.seconds)} on {self.workers} "
            f"worker{'s' * (self.workers > 1)} ({self.core_seconds / 3600:.2g} core-hours)"
        )


def estimate(schedule: Schedule, forecast: BoutCount, workers: int) -> Estimate:
    """A bout costs what one without planners does, and more in step with its entries' planning."""
    rules, roster = schedule.plan.rules, schedule.roster
    costs = np.zeros(len(forecast.missing))
    if forecast.missing:
        set_up, per_second = _time(load_strategy("scripted"), rules)
        per_step = 0.0
        if (hardest := max(roster.everyone, key=lambda entry: entry.effort)).effort:
            set_up, planning = _time(strategy_of(hardest), rules)
            per_step = max(planning - per_second, 0) / (2 * hardest.effort)
        efforts = np.array([sum(e.effort for e in job.entries) for job in forecast.missing])
        costs = set_up + rules.rounds * rules.round_seconds * (per_second + per_step * efforts)
        if any(entry.bot for entry in roster.everyone):  # what their own code takes is unknown
            bots = [sum(e.bot is not None for e in job.entries) for job in forecast.missing]
            costs += check_isolation("trusted") * np.array(bots)
    clients = [
        entry
        for job in forecast.missing
        for entry in job.entries
        if isinstance(entry.fighter, Remote)
    ]
    one_by_one = max(map(clients.count, set(clients)), default=0)  # each in real time
    seconds = max(
        costs.sum() / workers, costs.max(initial=0), one_by_one * rules.rounds * rules.round_seconds
    )
    return Estimate(
        entries=len(roster.everyone),
        bouts=forecast.total,
        stored=len(forecast.stored),
        core_seconds=round(float(costs.sum()), 1),
        workers=workers,
        seconds=round(float(seconds), 1),
        left_out=tuple(roster.left_out),
    )


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"


def _time(strategy: Strategy, rules: Rules) -> tuple[float, float]:
    """The core-seconds to set up a bout with itself, and for each second of it."""
    rules = rules.changed(rounds=1, round_seconds=_TRIAL_SECONDS)
    warm_up = Bout([strategy, strategy], rules)  # which compiles kernels, or loads them
    for _ in range(_WARM_UP_TICKS):
        warm_up.tick()
    began = time.thread_time()
    bout = Bout([strategy, strategy], rules)
    ready = time.thread_time()
    while not bout.over:
        bout.tick()
    return ready - began, (time.thread_time() - ready) / bout.arena.time
