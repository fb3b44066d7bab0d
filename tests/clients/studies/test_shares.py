from types import SimpleNamespace

import numpy as np
import pytest
from msgspec.structs import replace

from leitai.studies.session import enter
from leitai.studies.shares import Record, gain_of, run_gauntlet, share_of
from leitai_agents.strategy.schema import load_strategy
from leitai_combat.rules import load_rules
from leitai_server.tournaments.outcome import unfought


def record(ours, theirs):
    return Record(ours=ours, theirs=theirs, margins=ours - theirs, wins=1.0 * (ours > theirs))


@pytest.mark.parametrize("seeds", [4, 20])
def test_the_intervals_hold_the_truth_about_nineteen_times_in_twenty(seeds):
    random, held = np.random.default_rng(0), []
    for _ in range(500):
        shared = random.gamma(10, 0.1, (2, 1, seeds, 1))
        own = random.gamma(10, 0.1, (2, 2, 1, seeds, 2))
        even, better = record(*shared * own[0]), record(*shared * own[1] * [[[[1.5]]], [[[1]]]])
        share, gain = share_of(better), gain_of(better, even)
        held.append((share.low < 60 < share.high, gain.low < 10 < gain.high))
    assert np.mean(held, axis=0) == pytest.approx([0.95, 0.95], abs=0.03)


def test_each_opponent_counts_alike_however_many_points_its_bouts_have():
    ones = np.ones((2, 3, 2))
    assert record(ones * [[[90]], [[1]]], ones * [[[10]], [[9]]]).share == pytest.approx(50)


@pytest.mark.parametrize(
    ("scores", "winner", "reason", "share"),
    [
        ((30, 10), 0, "points", 75),
        ((30, 10), 0, "knockout", 75),
        ((30, 10), 1, "disqualification", 0),
        ((-5, -15), 0, "disqualification", 100),
        ((10, -10), 0, "points", 100),
        ((0, 0), None, "draw", 50),
    ],
)
def test_a_lead_is_worth_nothing_to_a_fighter_that_is_stopped(scores, winner, reason, share):
    def play(jobs):
        for seat, job in enumerate(jobs):
            bout = unfought(job.names, 0, None if winner is None else winner ^ seat, reason, "")
            cards = (
                replace(card, score=scores[at ^ seat]) for at, card in enumerate(bout.fighters)
            )
            yield replace(bout, fighters=tuple(cards))

    entries = [enter(load_strategy("guard"), rules := load_rules())]
    (result,) = run_gauntlet(SimpleNamespace(play=play), entries, entries, rules, range(1))
    assert result.share == share
