from typing import ClassVar

import numpy as np
import pytest

from leitai_agents.shadows.controller import Controller, register_controller
from leitai_agents.shadows.coordinator import (
    CONSTANT,
    FOOTWORK,
    GRAPH,
    PLANNER,
    Coordinator,
    plain_mix,
)
from leitai_agents.shadows.tree import Node
from leitai_agents.strategy.schema import load_strategy
from leitai_combat.body.loading import boxer
from leitai_combat.errors import InputError
from leitai_combat.records.events import Hit

BODY = boxer()
ELBOW, KNEE = BODY.index("left_elbow"), BODY.index("left_knee")


class Hold(Controller):
    def update(self, observation, shadow):
        shadow["left_elbow"] = 1.0


class Halve(Controller):
    modifies = True

    def update(self, observation, shadow):
        shadow["left_elbow"] /= 2


class Echo(Controller):
    heard: ClassVar = []

    def update(self, observation, shadow):
        self.send("echo", len(self.heard))

    def receive(self, message):
        self.heard.append(message)


for kind in (Hold, Halve, Echo):
    register_controller(kind.__name__, kind)


def shadows(graph=2.0, footwork=0.4, planner=0.1):
    rows = np.ones((4, len(BODY.joints)))
    rows[[GRAPH, FOOTWORK, PLANNER]] = np.array([graph, footwork, planner])[:, None]
    return rows


def mix(**nodes):
    return Coordinator(nodes, BODY).update(None, shadows(), False)


def targets(mixes, rows=None, whole_body=0):
    return (mixes[whole_body] * (shadows() if rows is None else rows)).sum(axis=0)


def test_footwork_has_the_legs_except_in_a_whole_body_move_and_the_planner_adds_to_the_graph():
    tree = {name: load_strategy().blend[name] for name in ("graph", "footwork", "planner")}
    assert targets(mix(**tree))[[ELBOW, KNEE]] == pytest.approx([2.1, 0.5])
    assert targets(mix(**tree), whole_body=1)[[ELBOW, KNEE]] == pytest.approx([2.1, 2.1])
    still = shadows(planner=0)
    assert targets(plain_mix(BODY), still) == pytest.approx(targets(mix(**tree), still))


def test_weights_multiply_per_controller_and_per_joint_and_unwritten_joints_pass_through():
    hold = Node(input="graph", weight=0.5, joints={"upper": 1, "*_elbow": 0.5})
    blended = targets(mix(graph=Node(input="stance"), hold=hold))
    assert blended[ELBOW] == pytest.approx(0.75 * 2 + 0.25 * 1)
    assert (np.delete(blended, ELBOW) == 2).all()


def test_a_modifier_changes_its_input_and_rides_on_it_until_the_next_tick():
    mixes = mix(graph=Node(input="stance"), halve=Node(input="graph"))
    assert targets(mixes)[ELBOW] == pytest.approx(1)
    assert targets(mixes, shadows(graph=2.2))[ELBOW] == pytest.approx(1.2)
    assert mixes[0, CONSTANT, ELBOW] == pytest.approx(-1)


def test_a_branch_is_blended_as_a_whole():
    mixes = mix(
        graph=Node(input="stance"),
        hold=Node(input="stance"),
        halve=Node(input="hold"),
        both=Node(input="graph", branch="halve", weight=0.5),
    )
    assert targets(mixes)[[ELBOW, KNEE]] == pytest.approx([1.25, (2 + BODY.guard[KNEE]) / 2])


def test_a_fade_eases_and_can_turn_back_midway():
    coordinator, weights = Coordinator({"hold": Node(input="stance", fade=0.2)}, BODY), []
    for goal in (0, 0, 0, 1, 1, 1, 1):
        coordinator.fade("hold", goal)
        coordinator.update(None, shadows(), False)
        weights.append(coordinator.weights["hold"])
    assert weights == [0.976, 0.905, 0.794, 0.905, 0.976, 1, 1]


def test_the_coordinator_delivers_a_controllers_message_at_the_next_tick():
    coordinator = Coordinator({"echo": Node(input="stance")}, BODY)
    for tick in range(3):
        coordinator.update(None, shadows(), False)
        assert Echo.heard == list(range(tick))


@pytest.mark.parametrize(("node", "weight"), [("reach", 0.0), ("reach", 1.0), ("gaze", 0.0)])
def test_toggling_a_controller_is_smooth_and_gaze_holds(new_bout, play, node, weight):
    def toggle(seconds):
        """The largest step of an upper-body target, and the worst gaze error in degrees."""
        bout = new_bout(*[load_strategy("guard").changed(style={"distance": 2})] * 2)
        corner, sight, targets, cosines = bout.corners()[0], np.array([1.2, 0.5, 1.9]), [], []
        point = corner.observation.me.place("left_hand") + np.array([0.1, 0.1, -0.3])
        corner.send("gaze", sight)
        corner.send("reach", {"hand": "left_hand", "to": point})
        corner.fade(node, 1 - weight)
        play(bout, 1.5)
        corner.fade(node, weight, seconds)

        def record(bout):
            me = bout.observations[0].me
            way = sight - me.place(BODY.roles.head)
            targets.append(bout.agents[0].targets[BODY.upper])
            cosines.append(me.frame(BODY.roles.head)[:, 0] @ way / np.linalg.norm(way))

        play(bout, 0.8, each=record)
        return np.abs(np.diff(targets, axis=0)).max(), np.degrees(np.arccos(min(cosines)))

    (hard, _), (soft, gaze) = toggle(0.0), toggle(None)
    assert soft < hard / 10
    assert (gaze < 10) == (node != "gaze")


def test_reach_brings_the_hand_to_the_point_and_lets_go(new_bout, play):
    bout = new_bout(*[load_strategy("guard").changed(style={"distance": 2})] * 2)
    play(bout, 1.0)
    home = bout.observations[0].me.place("right_hand")
    point = home + np.array([0.1, -0.25, -0.3])
    for message, place in (({"hand": "right_hand", "to": point}, point), (None, home)):
        bout.corners()[0].send("reach", message)
        play(bout, 1.2)
        assert np.linalg.norm(bout.observations[0].me.place("right_hand") - place) < 0.07


def test_an_arm_that_reaches_too_far_comes_to_rest(new_bout):
    seen, rows, coordinator = (
        new_bout().observations[0],
        shadows(),
        new_bout().agents[0].coordinator,
    )
    coordinator.send("reach", {"hand": "left_hand", "to": [2, 2, 2]})
    aims = [targets(coordinator.update(seen, rows, False), rows) for _ in range(100)]
    assert np.abs(aims[-1] - aims[0]).max() > 0.3
    assert np.abs(np.diff(aims[-10:], axis=0)).max() < 0.005


def test_a_hit_leaves_the_neck_limp_for_a_moment(new_bout):
    bout = new_bout()
    coordinator, seen, neck = (
        bout.agents[0].coordinator,
        bout.observations[0],
        BODY.index("spine_bend"),
    )
    coordinator.tell(Hit(0, 1, 0, "left_hand", "head", 6, 25, 1000, (0, 0, 0), 5))
    rows = shadows(graph=0.6, planner=0)
    aims = [targets(coordinator.update(seen, rows, False), rows)[neck] for _ in range(25)]
    assert aims[0] == pytest.approx((0.6 + seen.me.angles[neck]) / 2)
    assert aims == sorted(aims)
    assert aims[-1] == pytest.approx(0.6)


@pytest.mark.parametrize(
    ("blend", "message"),
    [
        ({"wave": {"input": "hit_reaction"}}, "blend.wave: unknown controller 'wave'.*gaze"),
        ({"gaze": {"input": "nowhere"}}, "blend.gaze: unknown node 'nowhere'"),
        ({"graph": {"input": "hit_reaction"}}, "go in a circle"),
        ({"hold": {"input": "graph"}}, "hit_reaction and hold lead nowhere"),
        ({"gaze": {"joints": {"tail": 1}}}, "unknown joint 'tail'"),
    ],
    ids=range(5),
)
def test_a_faulty_tree_is_refused_by_name(blend, message):
    with pytest.raises(InputError, match=message):
        load_strategy().changed(blend=blend)


@pytest.mark.parametrize(
    ("node", "message"),
    [
        ("gaze", [1, 2]),
        ("gaze", [0, 0, np.nan]),
        ("reach", {"hand": "foot", "to": [0, 0, 0]}),
        ("graph", 1),
        ("nose", 1),
        ("gaze", object()),
    ],
    ids=range(6),
)
def test_a_bad_message_is_refused_and_play_goes_on(new_bout, node, message):
    bout = new_bout()
    with pytest.raises(InputError, match=node):
        bout.corners()[0].send(node, message)
    bout.tick()
    assert not bout.over


def test_a_controllers_name_cannot_be_taken_over():
    with pytest.raises(InputError, match="taken"):
        register_controller("gaze", Hold)
