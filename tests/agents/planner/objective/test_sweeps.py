import numpy as np
import pytest

from leitai_agents.planner.objective.principles import Principle, blocked, closeness, landed
from leitai_agents.planner.objective.scoring import _impact
from leitai_agents.planner.objective.sweeps import FAR, SKIN, TOUCH, sweep
from leitai_agents.planner.rollouts import Parts
from leitai_combat.world.scene import TICK

POSTER = Principle(1.0, 1.0, 1.0, 4.0, 0.0, 0.0, 0.0, 1e9)


def throw(speed, head=(0.5, 0, 0), arm=(0, 1, 0), min_speed=0.0):
    """A glove of 5 cm along x, at a head of 10 cm and an upright forearm of 4 cm."""
    none = np.zeros(0, dtype=np.int64)
    parts = Parts(np.array([0.1, 0.04]), np.array([0, 0.12]), 1, 2, none, none, none)
    glove = np.outer(np.arange(21) * TICK * speed, [1.0, 0, 0])
    centres, axes = (
        np.tile(np.array([head, arm], float), (21, 1, 1)),
        np.tile([0, 0, 1.0], (21, 2, 1)),
    )
    touch = np.zeros(1, TOUCH)[0]
    sweep(glove, 0.05, parts, centres, axes, min_speed, touch)
    return touch


@pytest.mark.parametrize("speed", [2.0, 5.0, 9.0])
def test_a_straight_hit_is_found_at_its_time_and_speed(speed):
    touch = throw(speed)
    assert touch["time"] == pytest.approx(0.35 / speed, abs=TICK)
    assert touch["speed"] == pytest.approx(speed)
    assert (landed(POSTER, touch), blocked(POSTER, touch)) == (pytest.approx(1), 0)


def test_a_glancing_hit_closes_slower_than_the_glove_moves():
    assert 1.5 < throw(5.0, head=(0.5, 0.125, 0))["speed"] < 4


def test_a_near_miss_is_told_from_a_wide_one():
    assert throw(5.0, head=(0.5, 0.18, 0))["gap"] == pytest.approx(0.03 - SKIN, abs=0.003)
    assert throw(5.0, head=(0.5, 0.6, 0))["gap"] == FAR


def test_a_forearm_blocks_only_when_it_is_in_front():
    front, behind = throw(9.0, arm=(0.25, 0, 0.1)), throw(9.0, arm=(0.9, 0, 0))
    assert (landed(POSTER, front), blocked(POSTER, front)) == (0, 1)
    assert (landed(POSTER, behind), blocked(POSTER, behind)) == (pytest.approx(1), 0)


def test_a_slow_touch_can_be_ignored_and_a_late_one_discounted():
    assert throw(1.5, min_speed=2.0)["gap"] == FAR
    touch = throw(2.0)
    assert landed(POSTER._replace(half_life=float(touch["time"])), touch) == pytest.approx(0.5)


def test_a_touch_has_even_odds_at_its_depth_and_a_graze_far_less():
    doubting = POSTER._replace(blur=0.012, depth=0.04)
    clean, even, graze = (
        landed(doubting, throw(5.0, head=(0.5, 0.15 + SKIN - overlap, 0)))
        for overlap in (0.15, 0.04, 0.005)
    )
    assert clean > 0.99
    assert even == pytest.approx(0.5, abs=0.05)
    assert 0 < graze < 0.1


def test_a_near_miss_has_less_impact_than_a_glancing_hit():
    hit, miss = (throw(6.0, head=(0.5, aside, 0)) for aside in (0.1, 0.16 + SKIN))
    assert hit["gap"] < 0 < miss["gap"] < FAR
    assert 0 < _impact(miss) < _impact(hit)


def test_closeness_is_the_published_exponential():
    body, goal = np.random.default_rng(0).normal(0, 0.2, (2, 21, 3))
    weights = 4.0 * np.arange(21) / np.arange(21).sum()
    assert closeness(POSTER, body, goal) == pytest.approx(
        np.exp(-weights @ ((body - goal) ** 2).sum(1))
    )
