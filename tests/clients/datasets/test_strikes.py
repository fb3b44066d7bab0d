import dataclasses

import pytest

import leitai
from leitai.datasets.strikes import find_strikes

JABS = {("jab", "left_hand")}


@pytest.fixture
def spar(tmp_path):
    def replay(red, seconds, coach=None, seed=0, **rules):
        options = {"seconds": seconds, "coach": coach, "seed": seed, "workers": 1}
        rules, path = leitai.load_rules().changed(**rules), tmp_path / "bout.leitai"
        leitai.fight(red, "guard", rules=rules, replay=path, **options)
        return leitai.load_replay(path)

    return replay


def test_each_blow_that_the_referee_called_is_one_strike(spar, first_seed):
    def blows(replay):
        return [one for one in replay.events if isinstance(one, leitai.Hit | leitai.Block)]

    replay = first_seed(lambda seed: spar("scripted", 8, seed=seed), lambda r: len(blows(r)) > 2)
    landed = [one for one in find_strikes(replay, [JABS, JABS]) if one.outcome != "missed"]
    assert sorted((s.contact, s.seat, s.striker, s.outcome == "hit") for s in landed) == sorted(
        (b.time, b.by, b.striker, isinstance(b, leitai.Hit)) for b in blows(replay)
    )
    assert all(one.start <= one.contact <= one.end < one.start + 0.8 for one in landed)


def test_a_fighter_whose_graph_is_not_known_has_its_moves_told_from_motion(spar):
    replay = dataclasses.replace(spar("scripted", 8), inspector=())
    moves = {one.move for one in find_strikes(replay, [JABS, JABS]) if one.seat == 0}
    assert moves & {"jab", "cross"}


def test_punches_at_the_air_are_misses_one_by_one_and_a_restart_is_none(spar):
    def coach(corners):
        if corners[0].observation.time == 0.5:
            corners[0].request("jab", "jab", "cross")

    aloof = leitai.load_strategy("guard").changed(style={"distance": 3})
    replay = spar(aloof, 6, coach, start_distance=3.7, rounds=2)
    strikes = find_strikes(replay, [JABS | {("cross", "right_hand")}, JABS])
    assert [(one.seat, one.move, one.outcome, one.contact) for one in strikes] == [
        (0, move, "missed", None) for move in ("jab", "jab", "cross")
    ]
    assert 0.5 <= strikes[0].start < strikes[0].end <= strikes[1].start
    assert [one.move for one in find_strikes(replay, [JABS, JABS])] == ["jab", "jab"]
