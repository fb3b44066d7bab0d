"""From reference motions to a motion graph."""

import numpy as np
import pytest

from leitai_agents.graphs.authoring import load_unlearned
from leitai_agents.graphs.posing import Poser
from leitai_agents.mocap.reference import ReferenceMotion
from leitai_agents.training.samcon.motion_graph import motion_graph
from leitai_combat.body.kinematics import carried, turned
from leitai_combat.body.loading import boxer
from leitai_combat.errors import InputError
from leitai_combat.world.scene import TICK


def reference(qpos, frame_time=TICK):
    body = boxer()
    return ReferenceMotion(body.name, body.joints, "", frame_time * np.arange(len(qpos)), qpos)


def keyed(name):
    graph = load_unlearned("balancing")
    return graph.moves[graph.index(name)].reference


def wide_stance():
    poser, qpos = Poser(boxer()), boxer().standing()
    feet = poser.feet(qpos)
    feet[0, 0] += 0.3
    qpos[:3] += (0.15, 0, -0.08)
    for leg in range(2):
        poser.plant(qpos, leg, feet[leg])
    return np.tile(qpos, (20, 1))


def test_a_motion_from_the_stance_and_back_needs_no_bridge_wherever_it_is():
    cross = keyed("standing_cross")
    elsewhere = np.r_[3.0, -2.0, 0.0, turned(cross[0, 3:7], 0, 0, 2.0)]
    motion = reference(carried(cross, cross[0], elsewhere))
    graph, chains = motion_graph("test", boxer(), {"cross": motion})
    assert chains["cross"] == ((), ("cross",), ())
    assert graph.moves[0].next == ("stand", "cross")
    assert np.diff((0, *graph.moves[1].cuts)).tolist() == [5] * 6


def test_similar_poses_are_joined_and_others_are_not():
    kick, cross = keyed("front_kick"), keyed("standing_cross")
    clips = {"kick": kick, "again": kick + 1e-4, "cross": cross}
    graph, chains = motion_graph("test", boxer(), {n: reference(q) for n, q in clips.items()})
    first, second = (graph.moves[graph.index(name)] for name in chains["kick"].own)
    assert set(first.next) == {second.name, chains["again"].own[1]}
    assert chains["cross"].own == ("cross",)


def test_a_motion_that_does_not_loop_is_bridged_by_a_step_that_never_slides():
    graph, chains = motion_graph("test", boxer(), {"wide": reference(wide_stance())})
    assert chains["wide"] == (("to_wide",), ("wide",), ("from_wide",))
    step, poser = graph.moves[graph.index("to_wide")].reference, Poser(boxer())
    np.testing.assert_allclose(step[0], boxer().standing())
    np.testing.assert_allclose(step[-1, 7:], wide_stance()[0, 7:])
    feet = np.array([poser.feet(qpos)[:, :3] for qpos in step])
    speeds = np.linalg.norm(np.diff(feet[..., :2], axis=0), axis=-1) / TICK
    down = np.maximum(feet[1:, :, 2], feet[:-1, :, 2]) < feet[0, :, 2] + 0.004
    assert speeds[down].max() < 0.15
    assert down.any(axis=1).all()
    assert not down.all()


def test_the_frame_rate_and_the_sign_of_quaternions_do_not_matter():
    cross = keyed("standing_cross")
    coarse = cross[::2].copy()
    coarse[1::3, 3:7] *= -1
    graph, _ = motion_graph("test", boxer(), {"cross": reference(coarse, 2 * TICK)})
    np.testing.assert_allclose(graph.moves[1].reference[:, :7], cross[:, :7], atol=0.01)


@pytest.mark.parametrize(
    ("name", "frames", "message"),
    [
        ("blink", 2, "blink: is shorter than a fragment"),
        ("epic", 7000, "longer than the limit of 120 s"),
        ("stand", 20, "two moves would be named 'stand'"),
    ],
)
def test_a_reference_that_cannot_be_used_is_refused(name, frames, message):
    with pytest.raises(InputError, match=message):
        motion_graph("test", boxer(), {name: reference(np.tile(boxer().standing(), (frames, 1)))})


def test_a_reference_with_a_strike_in_it_becomes_one_that_a_rule_throws_when_in_range():
    clips = {"cross": reference(keyed("standing_cross")), "wide": reference(wide_stance())}
    graph, _ = motion_graph("test", boxer(), clips)
    (cross,), (rule,) = [move for move in graph.moves if move.striker], graph.rules
    assert (cross.name, cross.striker, cross.target) == ("cross", "right_hand", "head")
    assert 0 < cross.action[1] < cross.ticks
    assert rule.then == ("cross",)
    assert 0.9 < rule.when["distance"].below < 1.4
