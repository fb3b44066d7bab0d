"""Bouts repeat exactly, whoever runs them and however."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from leitai_combat.errors import InputError
from leitai_combat.records.events import Hit

PAIR, SECONDS = ("brawler", "balanced"), 5

RESUME = f"""
import sys
from leitai_agents.strategy.schema import load_strategy
from leitai_combat.rules import load_rules
from leitai_server.bout import Bout
rules = load_rules().changed(round_seconds={SECONDS})
bout = Bout([load_strategy(name) for name in {PAIR}], rules, 1)
bout.restore(sys.stdin.buffer.read())
while not bout.over:
    bout.tick()
print(repr(bout.result(0)))
"""


@pytest.fixture(scope="module")
def whole(new_bout, play):
    def result(seed=1, workers=1, each=None):
        with new_bout(*PAIR, seed=seed, workers=workers, round_seconds=SECONDS) as bout:
            play(bout, each=each)
            return bout.result(0)

    return result


@pytest.fixture(scope="module")
def solo(whole):
    result = whole()
    assert result.hits
    return result


def test_the_number_of_workers_changes_nothing(whole, solo):
    assert whole(workers=2) == solo


def test_the_order_in_which_fighters_think_changes_nothing(whole, solo):
    def reverse(bout):
        think = type(bout)._think

        def backwards():
            bout.observations.reverse()
            notes = think(bout)
            bout.observations.reverse()
            return notes

        bout._think = backwards

    assert whole(each=reverse) == solo


def test_concurrent_bouts_equal_solo_ones_and_another_seed_gives_another_bout(whole, solo):
    with ThreadPoolExecutor(2) as pool:
        same, other = pool.map(whole, (1, 2))
    assert same == solo
    assert other.digest != solo.digest


def test_the_digest_notices_the_least_change_in_the_last_tick(new_bout, play):
    digests = set()
    for nudge in (0, 1e-12):
        play(bout := new_bout(round_seconds=1), 0.98)
        bout.arena.qpos[1][10] += nudge
        play(bout)
        digests.add(bout.result(0).digest)
    assert len(digests) == 2


def test_a_bout_saved_in_mid_contact_has_the_same_remainder_in_a_new_process(new_bout, solo):
    bout = new_bout(*PAIR, seed=1, round_seconds=SECONDS)
    while bout.arena.time <= solo.hits[0].time:
        bout.tick()
    assert any(striker.impacts for striker in bout.referee.judge.strikers)
    run = subprocess.run([sys.executable, "-c", RESUME], input=bout.save(), capture_output=True)
    assert run.stdout.decode().strip() == repr(solo), run.stderr.decode()


def test_neither_corner_is_favoured(new_bout, play):
    """Red's wins in 30 even bouts fall outside 8 to 22 about once in 200 times."""
    margins = []
    for seed in range(30):
        play(bout := new_bout("scripted", "scripted", seed=seed, round_seconds=8))
        red, blue = bout.result(0).fighters
        margins.append(red.score - blue.score)
    assert 8 <= np.sum(np.sign(margins) + 1) / 2 <= 22
    assert np.count_nonzero(margins) > 20


def test_the_scorecard_adds_up(solo):
    for seat, card in enumerate(solo.fighters):
        hits = [hit for hit in solo.hits if hit.by == seat]
        assert card.landed == len(hits) <= card.thrown
        assert card.score == pytest.approx(sum(hit.points for hit in hits), abs=0.01)
    assert all(isinstance(hit, Hit) and hit.speed >= 2 for hit in solo.hits)


@pytest.mark.parametrize("bad", [{"seed": -1}, {"workers": 0}])
def test_a_bad_argument_is_named(new_bout, bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        new_bout(**bad)


@pytest.mark.parametrize(("absent", "winner"), [([0], 1), ([0, 1], None)])
def test_a_forfeit_ends_the_bout_with_its_reason(new_bout, absent, winner):
    bout = new_bout()
    bout.rule_out(absent, "forfeit")
    assert (bout.result(0).winner, bout.result(0).reason) == (winner, "forfeit")
