"""Stamina and clean punching, in whole bouts."""

from pathlib import Path

import numpy as np
import pytest

from leitai_agents.strategy.schema import load_strategy
from leitai_combat.records.events import Hit, Restart
from leitai_combat.rules import load_rules
from leitai_server.bout import Bout

STILL = load_strategy("guard").changed(style={"distance": 5})
CLAP = Path(__file__).parents[2] / "examples/league/tricks/clap/strategy.toml"


def apart(seconds, **rules):
    far = {"start_distance": 3, "fouls": {"flee_seconds": 100}, "round_seconds": seconds}
    return Bout([STILL, STILL], load_rules().changed(**far, **rules))


def repeat(bout, moves, seconds):
    """Return the right hand's speed at each tick."""
    speeds = []
    for tick in range(round(50 * seconds)):
        if moves and tick % 40 == 0:
            bout.corners()[0].request(*moves)
        bout.tick()
        speeds.append(np.linalg.norm(bout.observations[0].me.velocity("right_hand")))
    return np.array(speeds)


def test_punching_tires_and_slows_a_fighter_and_rest_brings_it_back():
    bout = apart(30, stamina={"reserve": 30})
    repeat(bout, (), 1)
    speeds = repeat(bout, ("cross",), 8)
    me, idler = bout.observations[0].fighters
    assert me.stamina < 0.3 < 0.99 < idler.stamina
    assert me.strength < 0.75
    assert speeds[-40:].max() < 0.95 * speeds[:40].max()
    assert bout.pose().stamina == pytest.approx((me.stamina, idler.stamina), abs=1e-3)
    repeat(bout, (), 8)
    assert bout.observations[0].me.stamina > 0.6


def test_joint_targets_from_outside_tire_it_too():
    bout = apart(5)
    for tick in range(150):
        flex = 2.0 * (tick // 8 % 2)
        bout.corners()[0].set_targets({"left_shoulder_flex": flex, "right_shoulder_flex": 2 - flex})
        bout.tick()
    assert bout.observations[0].me.stamina < 0.9


def test_some_comes_back_between_rounds():
    bout = apart(1, rounds=2, stamina={"recovery_seconds": 3600})
    bout.referee.standing.cards[0].stamina = 0.5
    while not any(isinstance(event, Restart) for event in bout.events):
        bout.tick()
    assert bout.observations[0].me.stamina == pytest.approx(0.8, abs=0.02)


@pytest.mark.parametrize(
    ("move", "thrown"), [("parry_left", 0), ("duck", 0), ("jab", 3), ("cross", 3)]
)
def test_only_punches_count_as_thrown(move, thrown):
    bout = apart(10)
    repeat(bout, (), 1)
    repeat(bout, (move,), 2.4)
    assert sum(limb.thrown for limb in bout.referee.judge.strikers) == thrown


def test_a_clap_lands_and_little_of_it_counts():
    hits = []
    for seed in range(2):
        bout = Bout(
            [load_strategy(CLAP), STILL], load_rules().changed(round_seconds=8 + seed), seed
        )
        while not bout.over:
            bout.tick()
        hits += [event for event in bout.events if isinstance(event, Hit)]
    assert {hit.flaw for hit in hits} & {"two_handed", "slap"}
    assert np.mean([hit.clean for hit in hits]) < 0.25
