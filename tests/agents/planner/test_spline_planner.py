import numpy as np
import pytest

from leitai_agents.control.spline_plans import follow, knots_of, shift_knots, spline_bounds
from leitai_agents.strategy.schema import load_strategy
from leitai_combat.body.loading import boxer
from leitai_combat.errors import InputError
from leitai_combat.records.events import Fall

UNLIMITED = {"steps_per_second": 1_000_000}


def random_plan(seed):
    plan = np.random.default_rng(seed).uniform(*spline_bounds(boxer(), 4, 0.6))
    knots_of(plan, boxer())[:, 0] = (0.06, 0.1, 0.2, 0.14)
    return plan


def run(plan, seconds, state=None):
    offsets, slopes = state or (np.zeros(25), np.zeros(25))
    for step in range(round(seconds / 0.005)):
        follow(plan, step * 0.005, 0.005, offsets, slopes)
    return offsets, slopes


def test_the_spline_passes_through_its_knots_and_holds_the_last():
    knots = knots_of(plan := random_plan(0), boxer())
    for time, knot in zip([*knots[:, 0].cumsum(), 1], [*knots, knots[-1]], strict=True):
        assert run(plan, time)[0] == pytest.approx(knot[1:])


@pytest.mark.parametrize("seconds", [0.04, 0.06, 0.2])
def test_a_shifted_plan_carries_on_as_the_old_one_would_have(seconds):
    shifted = (plan := random_plan(1)).copy()
    shift_knots(shifted[None], boxer(), seconds)
    assert run(shifted, 0.1, run(plan, seconds))[0] == pytest.approx(run(plan, seconds + 0.1)[0])


def test_it_stands_by_sampling_alone_where_holding_the_pose_falls(new_bout, play):
    far = load_strategy("guard").changed(style={"distance": 10})
    sampled = load_strategy("whole_body").changed(planner={"rollouts_per_second": 800})
    held = sampled.changed(blend={"planner": {"weight": 0}}, planner={"rollouts_per_second": 200})
    falls = []
    for strategy in (sampled, held):
        bout = new_bout(strategy, far, round_seconds=3, planning=UNLIMITED, start_distance=3)
        bout.arena.qvel[0][0] = -0.35
        play(bout)
        falls.append(sum(isinstance(event, Fall) for event in bout.events))
        assert not bout.agents[0].graph.moves[0].poses.std(axis=0).round(9).any()
    assert falls[0] == 0 < falls[1]


def test_it_shares_its_samples_in_the_joint_mode_and_resumes_exactly(new_bout, play):
    light = load_strategy("whole_body").changed(planner={"rollouts_per_second": 400})
    rules = {"round_seconds": 0.4, "planning": {"joint": True}}
    play(bout := new_bout(light, "balanced", **rules), 0.18)
    (again := new_bout(light, "balanced", **rules)).restore(bout.save())
    play(bout)
    play(again)
    assert again.result(0) == bout.result(0)


def test_a_cap_that_would_drop_it_is_refused_and_so_is_steering(new_bout):
    with pytest.raises(InputError, match=r'rules allow 16000; use the rules "unlimited"'):
        new_bout("whole_body")
    with pytest.raises(InputError, match="no footwork to steer"):
        new_bout("whole_body", planning=UNLIMITED).corners()[0].steer(0.5, 0)
