"""How well the built-in strategies fight."""

from collections.abc import Iterator

import numpy as np

from leitai.bench.figure import Figure, Goal
from leitai.bench.series import BoutLog, Series
from leitai_agents.strategy.schema import load_strategy
from leitai_combat.records.events import Hit
from leitai_server.breakdown import TRADE


def share(part: float, whole: float) -> float:
    return 100 * part / whole if whole else 0.0


def head_share(hits: list[Hit]) -> float:
    return share(sum(hit.part in ("head", "neck") for hit in hits), len(hits))


def measure_boxing(series: Series) -> Iterator[Figure]:
    """`balanced` against itself."""
    balanced = load_strategy("balanced")
    logs = series.play(balanced, balanced)
    minutes = sum(log.result.seconds for log in logs) / 60
    hits = [hit for log in logs for hit in log.result.hits]
    cards = [card for log in logs for card in log.result.fighters]
    for seat, corner in enumerate(("red", "blue")):
        own = sum(hit.by == seat for hit in hits)
        yield Figure(f"hits by {corner}", own / minutes, "a minute", goal=(">=", 10))
    thrown = sum(card.thrown for card in cards)
    yield Figure("punches thrown, each", thrown / 2 / minutes, "a minute", goal=("<=", 70))
    yield Figure("punches that land", share(len(hits), thrown), "%", goal=("<=", 45))
    rear = sum(hit.striker == "right_hand" for hit in hits)
    yield Figure("hits with the rear hand", share(rear, len(hits)), "%", goal=(">=", 30))
    yield Figure("hits on head or neck", head_share(hits), "%")
    traded = sum(
        any(other.by != hit.by and abs(other.time - hit.time) <= TRADE for other in log.result.hits)
        for log in logs
        for hit in log.result.hits
    )
    label = f"hits within {TRADE:g} s of one the other way"
    yield Figure(label, share(traded, len(hits)), "%", goal=("<=", 25))
    speed = float(np.median([hit.speed for hit in hits] or [0]))
    yield Figure("median closing speed", speed, "m/s", goal=(">=", 6))
    blocks = sum(c.blocks for c in cards) / 2 / minutes
    yield Figure("blocks, each", blocks, "a minute", goal=(">", 0))
    absences = np.array([seconds for log in logs for seconds in log.absences] or [0])
    yield Figure("median time for a hand to return to guard", float(np.median(absences)), "s")
    yield Figure("hands back in guard within 1 s", 100 * float(np.mean(absences <= 1)), "%")
    slips = sum(card.slips for card in cards) / minutes
    yield Figure("falls that no hit caused, both fighters", slips, "a minute", goal=("<", 0.3))
    yield Figure("knockdowns", sum(card.falls - card.slips for card in cards) / minutes, "a minute")
    yield Figure("bouts won by red", sum(log.result.winner == 0 for log in logs))


def measure_defence(series: Series) -> Iterator[Figure]:
    """`balanced` against a guard that stands still, and against one that plans."""
    still, planned = (
        series.play(load_strategy("balanced"), load_strategy(name))
        for name in ("guard", "defender")
    )
    wins = sum(log.result.winner == log.first for log in still)
    yield Figure("wins of balanced over guard", wins, f"of {len(still)}", goal=(">=", len(still)))
    rates = []
    for name, logs in (("guard", still), ("defender", planned)):
        in_range = sum(log.seconds_in_range for log in logs)
        rates.append(60 * sum(log.ours.landed for log in logs) / max(in_range, 1e-9))
        yield Figure(f"hits taken by {name}", rates[-1], "a minute in range")
        total = sum(log.result.seconds for log in logs)
        yield Figure(f"time that {name} spends in range", share(in_range, total), "%")
    taken = share(rates[1], rates[0])
    yield Figure("defender's hits taken, of guard's", taken, "%", goal=("<=", 50))
    landed = sum(log.ours.landed for log in planned)
    yield Figure("blows that land on defender", landed)
    stopped = sum(log.theirs.blocks for log in planned)
    yield Figure("blows that defender's arms stop", stopped, goal=(">", landed))
    yield Figure("hits by defender", sum(log.theirs.landed for log in planned))


def measure_principles(series: Series) -> Iterator[Figure]:
    """`balanced` with no weight on defence, against `balanced` as it is."""
    balanced = load_strategy("balanced")
    logs = series.play_paired(balanced.changed(weights={"defence": 0}), balanced)
    yield from compare("without defence", logs, ("<=", 38))


def points_share(logs: list[BoutLog]) -> float:
    """Of the strategy that was named first."""
    ours, theirs = np.clip([(log.ours.score, log.theirs.score) for log in logs], 0, None).sum(
        axis=0
    )
    return float(share(ours, ours + theirs))


def points_share_error(logs: list[BoutLog]) -> float:
    """The standard error of `points_share`, which is a ratio of two sums over the bouts."""
    ours, theirs = np.clip([(log.ours.score, log.theirs.score) for log in logs], 0, None).T
    residuals = ours - points_share(logs) / 100 * (ours + theirs)
    return float(share(np.std(residuals, ddof=1) / np.sqrt(len(logs)), np.mean(ours + theirs)))


def compare(label: str, logs: list[BoutLog], goal: Goal) -> Iterator[Figure]:
    """How the strategy that was named first did."""
    yield Figure(f"{label}: share of the points", points_share(logs), "%", goal=goal)
    if len(logs) > 1:
        yield Figure(f"{label}: standard error", points_share_error(logs), "%")
    wins = sum(log.result.winner == log.first for log in logs)
    yield Figure(f"{label}: wins", wins, f"of {len(logs)}")
