"""What researchers may change: the body, the planner, the objective and the number of fighters."""

import time
from collections.abc import Iterator
from statistics import median

import numpy as np

from leitai.bench.fighting.boxing import share
from leitai.bench.figure import Figure
from leitai.bench.series import Series
from leitai_agents.strategy.schema import Strategy, load_strategy
from leitai_agents.terms import Features, register_term
from leitai_combat.arrays import Floats
from leitai_combat.rules import Rules, load_rules
from leitai_server.bout import Bout

WHOLE_BODY_SECONDS = 10.0
TIMED_SECONDS = 5.0


def measure_bodies(series: Series) -> Iterator[Figure]:
    """`giant` against `balanced`, which has the default body."""
    logs = series.play(load_strategy("giant"), load_strategy("balanced"))
    minutes = sum(log.result.seconds for log in logs) / 60
    ours, theirs = [log.ours for log in logs], [log.theirs for log in logs]
    for name, cards in (("giant", ours), ("balanced", theirs)):
        landed = sum(card.landed for card in cards)
        yield Figure(f"hits by {name}", landed / minutes, "a minute", goal=(">=", 10))
    speeds = [hit.speed for log in logs for hit in log.result.hits if hit.by == log.first]
    yield Figure("giant's median closing speed", median(speeds or [0]), "m/s")
    slips = sum(log.ours.slips + log.theirs.slips for log in logs) / minutes
    yield Figure("falls that no hit caused, both fighters", slips, "a minute", goal=("<", 1))
    wins = sum(log.result.winner == log.first for log in logs)
    yield Figure("wins of giant", wins, f"of {len(logs)}")


def measure_whole_body(series: Series) -> Iterator[Figure]:
    """Two fighters whose samplers drive every joint, from the usual marks."""
    rules = load_rules("unlimited").lasting(WHOLE_BODY_SECONDS)
    results = series.results([load_strategy("whole_body")] * 2, rules)
    upright = [not any(card.falls for card in result.fighters) for result in results]
    good = sum(up and bool(result.hits) for up, result in zip(upright, results, strict=True))
    count, seconds = len(results), sum(result.seconds for result in results)
    yield Figure("bouts with a hit and no fall", good, f"of {count}", goal=(">=", 0.8 * count))
    yield Figure("bouts with no fall", sum(upright), f"of {count}")
    both = sum(all(card.landed for card in result.fighters) for result in results)
    yield Figure("bouts in which both land a hit", both, f"of {count}")
    hits = [hit for result in results for hit in result.hits]
    yield Figure("hits, both fighters", len(hits) / count, "a bout")
    yield Figure("median closing speed", median([hit.speed for hit in hits] or [0]), "m/s")
    rollouts = sum(card.rollouts for result in results for card in result.fighters)
    yield Figure("rollouts, each fighter", rollouts / seconds / 2, "a second")
    wall = sum(result.wall_seconds for result in results) / count
    yield Figure("time on one core", wall, "s a bout")


def measure_teams(series: Series) -> Iterator[Figure]:
    """Four of `balanced`, in two teams and each for itself."""
    for label, teams in (("in teams", "2v2"), ("each for itself", "")):
        results = series.results([load_strategy()] * 4, series.rules.changed(teams=teams))
        cards = [card for result in results for card in result.fighters]
        minutes = sum(result.seconds for result in results) / 60
        fewest = min(card.landed for card in cards)
        yield Figure(f"fewest hits by any fighter in a bout, {label}", fewest, goal=(">=", 1))
        yield Figure(f"hits, each, {label}", sum(c.landed for c in cards) / 4 / minutes, "a minute")
        slips = sum(card.slips for card in cards) / minutes
        yield Figure(f"falls that no hit caused, all four, {label}", slips, "a minute")
        if teams:
            sides = [[card.team for card in result.fighters] for result in results]
            own = [s[h.by] == s[h.on] for s, r in zip(sides, results, strict=True) for h in r.hits]
            yield Figure("hits scored on a team-mate", sum(own), goal=("<=", 0))


def _probe(features: Features) -> Floats:
    """As much work as a real term, but worth nothing, so that the bout stays the same."""
    me, other = features.me, features.opponent
    reach = np.linalg.norm(me.place("left_hand") - other.place("head"), axis=2).min(axis=1)
    sway = me.velocity("head")[..., 1].std(axis=1)
    nothing: Floats = 0 * (sway - reach - me.place("head")[..., 2].mean(axis=1))
    return nothing


def measure_terms(series: Series) -> Iterator[Figure]:
    """The same bouts with and without a NumPy term, tick about, so that noise falls on both."""
    register_term("bench_probe", _probe)
    plain, rules = load_strategy(), load_rules().lasting(TIMED_SECONDS)
    strategies, spent = (plain, plain.changed(weights={"bench_probe": 1})), []
    _time_planning(strategies, rules.lasting(0.2), 0)  # loads the compiled code
    for done, seed in enumerate(series.seeds, 1):
        spent.append(_time_planning(strategies, rules, seed))
        series.progress(done, len(series.seeds))
    slowdowns = [share(own - built_in, built_in) for built_in, own in spent]
    yield Figure("slowdown of planning by a NumPy term", median(slowdowns), "%", goal=("<", 10))
    yield Figure("in the worst bout", max(slowdowns), "%")


def _time_planning(strategies: tuple[Strategy, ...], rules: Rules, seed: int) -> list[float]:
    """CPU seconds in the ticks that replan."""
    bouts, spent = [Bout([one, one], rules, seed) for one in strategies], [0.0] * len(strategies)
    while not bouts[0].over:
        for index, bout in enumerate(bouts):
            began, before = time.process_time(), bout.agents[0].rollouts
            bout.tick()
            spent[index] += (time.process_time() - began) * (bout.agents[0].rollouts > before)
    if len({bout.arena.digest for bout in bouts}) > 1:
        raise RuntimeError("the bouts differ, so their times cannot be compared")
    return spent
