"""How often a fighter that is knocked down in a bout gets up by itself, and stays up."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from leitai.bench.figure import Figure
from leitai.bench.series import Series
from leitai_agents.strategy.schema import load_strategy
from leitai_combat.errors import InputError
from leitai_combat.records.events import Fall, Restart, Rise
from leitai_combat.rules import Rules
from leitai_combat.world.observation import Fighter
from leitai_server.bout import Bout

WITHIN = 6.0
"""Seconds from the fall."""
STAYS = 2.0
"""Seconds after the rise in which a fall that no hit caused spoils it."""
DAZE = 300.0
"""So far over the usual rule that a clean punch ends in a fall."""


class _Attempt(NamedTuple):
    seconds: float
    """Until the rise; infinite if the referee had to step in."""
    in_guard: bool
    stays: bool


def measure_rising(series: Series) -> Iterator[Figure]:
    """`balanced` against itself. Falls with no health, or just before the end, are left out."""
    attempts = [one for own in series.for_each_seed(partial(_play, series.body)) for one in own]
    if not attempts:
        raise InputError("nobody fell: ask for more bouts, or longer ones")
    seconds, in_guard, stays = map(np.array, zip(*attempts, strict=True))
    good = (seconds <= WITHIN) & in_guard & stays
    yield Figure("falls", len(attempts))
    yield Figure(
        f"in guard within {WITHIN:g} s, and stay up", 100 * float(good.mean()), "%", (">=", 90)
    )
    yield Figure(
        "up before the count ends, with no restart", 100 * float(np.isfinite(seconds).mean()), "%"
    )
    yield Figure("median time to rise", float(np.median(seconds)), "s")


def _in_guard(me: Fighter) -> bool:
    return all(me.place(hand)[2] > me.place(me.body.roles.chest)[2] for hand in me.body.hands)


def _play(body: str, rules: Rules, seed: int) -> list[_Attempt]:
    rules = rules.changed(damage={"daze": DAZE}, falls={"limit": 100})
    bout, falls, guards = (
        Bout([load_strategy("balanced").changed(body=body)] * 2, rules, seed),
        [],
        {},
    )
    while not bout.over:
        known = len(bout.events)
        bout.tick()
        for event in bout.events[known:]:
            if isinstance(event, Fall) and bout.observations[event.seat].me.health > 0:
                falls.append(event)
            elif isinstance(event, Rise):
                guards[event] = _in_guard(bout.observations[event.seat].me)
    attempts = []
    for fall in (
        fall for fall in falls if fall.time + rules.falls.rise_seconds + STAYS < bout.arena.time
    ):
        later = (event for event in bout.events if event.time > fall.time)
        own = [
            e
            for e in later
            if isinstance(e, Restart) or (isinstance(e, Rise | Fall) and e.seat == fall.seat)
        ]
        if own and isinstance(rise := own[0], Rise):
            slips = any(
                isinstance(e, Fall) and e.by is None and e.time < rise.time + STAYS for e in own
            )
            attempts.append(
                _Attempt(seconds=rise.time - fall.time, in_guard=guards[rise], stays=not slips)
            )
        else:
            attempts.append(_Attempt(seconds=np.inf, in_guard=False, stays=False))
    return attempts
