"""Noticing a bout that takes far more processor time than what it has played should."""

import asyncio
from collections.abc import Callable

from leitai_server.limits import Limits
from leitai_server.workers.plans import BoutPlan
from leitai_server.workers.pool import Worker

POLL_SECONDS = 0.25
USUAL_STEPS = 32_000
"""Rules that let a fighter simulate more in a second raise `Limits.cpu_rate` in proportion."""


async def until_overspent(
    worker: Worker,
    plan: BoutPlan,
    limits: Limits,
    played: Callable[[], float],
    compiling: Callable[[], bool],
) -> None:
    """Return once the bout is past its limit. `played` gives the bout's own time, in seconds.

    The worker is measured from outside, since it may be stuck within one step of the physics.
    """
    scale = max(1.0, plan.rules.planning.steps_per_second / USUAL_STEPS)
    rate = limits.cpu_rate * len(plan.seats) * scale
    spent, last = 0.0, worker.cpu_seconds()
    while spent <= limits.cpu_seconds + rate * played():
        await asyncio.sleep(POLL_SECONDS)
        before, last = last, worker.cpu_seconds()
        spent += 0.0 if compiling() else last - before
