from dataclasses import replace

import numpy as np
import pytest

from leitai_agents.planner.objective.principles import Principle, closeness, discount, outcome
from leitai_agents.planner.objective.referee import lane_rules
from leitai_agents.planner.objective.scoring import impact_of
from leitai_agents.planner.objective.sweeps import FAR, SKIN, Touch, sweep
from leitai_agents.planner.paths import Parts, new_paths
from leitai_combat.body.loading import boxer
from leitai_combat.jit.kernels import kernel
from leitai_combat.jit.tables import Cell, store
from leitai_combat.rules import load_rules
from leitai_combat.world.scene import TICK

POSTER = Principle(
    closeness=1.0,
    bonus=1.0,
    penalty=1.0,
    sharpness=4.0,
    min_speed=0.0,
    blur=0.0,
    depth=0.0,
    half_life=1e9,
)
FOUND = (*Touch.parts, "blocked", "landed", "impact", "closeness")


@kernel
def judge(own, other, glove, parts, principle, rules, solid, out):
    touch = sweep(own, glove, 0, other, parts, principle.min_speed, solid)
    blocked, landed = outcome(principle, touch, solid, True)
    near, impact = closeness(principle, own, 0, other, 0), impact_of(rules, touch, False, 1.0)
    store(out, store(out, 0, touch), (blocked, landed * discount(principle, touch), impact, near))


def throw(speed, head=(0.5, 0, 0), arm=(0, 1, 0), solid=False, **principle):
    """A glove of 5 cm along x, at a head of 10 cm and an upright forearm of 4 cm."""
    own, other, out = new_paths(boxer(), 20), new_paths(boxer(), 20), Cell.table(len(FOUND))
    own.parts["centre"][:, 0, 0] = np.arange(21)[:, None] * TICK * speed
    other.parts["centre"][:, :2] = np.array([head, arm])[..., None]
    other.parts["half"][:, 1, 2] = 0.12
    parts = Parts(
        radius=np.float32([0.1, 0.04]),
        reach=np.float32([0.1, 0.16]),
        critical=np.array([0]),
        blockers=np.array([1]),
        strikers=np.array([0]),
        forearms=np.array([0]),
        limb_of=np.float32([0]),
    )
    glove, rules = replace(parts, radius=np.float32([0.05])), lane_rules(load_rules())
    judge(own, other, glove, parts, replace(POSTER, **principle), rules, solid, out)
    return dict(zip(FOUND, out["value"][:, 0].tolist(), strict=True))


@pytest.mark.parametrize("speed", [2.0, 5.0, 9.0])
def test_a_straight_hit_is_found_at_its_time_and_speed(speed):
    touch = throw(speed)
    assert touch["time"] == pytest.approx(0.35 / speed, abs=TICK)
    assert touch["speed"] == pytest.approx(speed, rel=1e-4)
    assert (touch["landed"], touch["blocked"]) == (pytest.approx(1), 0)


def test_a_glancing_hit_closes_slower_than_the_glove_moves():
    assert 1.5 < throw(5.0, head=(0.5, 0.125, 0))["speed"] < 4


def test_a_near_miss_is_told_from_a_wide_one():
    assert throw(5.0, head=(0.5, 0.18, 0))["gap"] == pytest.approx(0.03 - SKIN, abs=0.003)
    assert throw(5.0, head=(0.5, 0.6, 0))["gap"] == pytest.approx(FAR)


def test_a_forearm_blocks_only_when_it_is_in_front():
    front, behind = throw(9.0, arm=(0.25, 0, 0.1)), throw(9.0, arm=(0.9, 0, 0))
    assert (front["landed"], front["blocked"]) == (0, 1)
    assert (behind["landed"], behind["blocked"]) == (pytest.approx(1), 0)


def test_a_slow_touch_can_be_ignored_and_a_late_one_discounted():
    assert throw(1.5, min_speed=2.0)["gap"] == pytest.approx(FAR)
    assert throw(2.0, half_life=throw(2.0)["time"])["landed"] == pytest.approx(0.5)


def overlapping(metres, **more):
    return throw(5.0, head=(0.5, 0.15 + SKIN - metres, 0), blur=0.012, depth=0.04, **more)["landed"]


def test_a_touch_has_even_odds_at_its_depth_and_a_graze_far_less():
    assert overlapping(0.15) > 0.99
    assert overlapping(0.04) == pytest.approx(0.5, abs=0.05)
    assert 0 < overlapping(0.005) < 0.1


def test_bodies_that_were_simulated_in_contact_need_no_depth():
    assert overlapping(0.02, solid=True) > 0.8


def test_a_near_miss_has_less_impact_than_a_glancing_hit():
    hit, miss = (throw(6.0, head=(0.5, aside, 0)) for aside in (0.1, 0.16 + SKIN))
    assert hit["gap"] < 0 < miss["gap"] < FAR
    assert 0 < miss["impact"] < hit["impact"]


def test_closeness_is_the_published_exponential():
    squares = (np.arange(21) * TICK * 2.0 - 0.5) ** 2 + 0.1**2
    weights = 4.0 * np.arange(21) / np.arange(21).sum()
    found = throw(2.0, head=(0.5, 0.1, 0))["closeness"]
    assert found == pytest.approx(np.exp(-weights @ squares), rel=1e-5)
