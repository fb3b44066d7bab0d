import pytest

from leitai_agents.strategy.schema import load_strategy
from leitai_combat.errors import InputError
from leitai_combat.records.events import Fall

UNLIMITED = {"steps_per_second": 1_000_000}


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
    with pytest.raises(InputError, match=r'rules allow 32000; use the rules "unlimited"'):
        new_bout("whole_body")
    with pytest.raises(InputError, match="no footwork to steer"):
        new_bout("whole_body", planning=UNLIMITED).corners()[0].steer(0.5, 0)
