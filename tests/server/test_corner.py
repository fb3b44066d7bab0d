"""Orders from a corner, and what a replay is told of them."""

import math

import numpy as np
import pytest

from leitai_combat.errors import InputError
from leitai_combat.records.replay import Command, Inspector


@pytest.mark.parametrize("name", ["guard", "balanced"])
def test_steering_overrules_the_fighters_own_footwork_for_its_time(new_bout, play, name):
    bout = new_bout(name)
    bout.corners()[0].steer(-0.5, 0, seconds=1.2)
    play(bout, 1.2)
    assert bout.observations[0].me.position[0] < -1.05
    play(bout, 1.5)
    assert bout.observations[0].me.position[0] > -1.6, "it would be on the ropes by now"


def test_joint_targets_are_followed_and_then_let_go(new_bout, play):
    bout = new_bout()
    rest = bout.observations[0].me.angle("left_elbow")
    bout.corners()[0].set_targets({"left_elbow": 0.5}, seconds=0.5)
    play(bout, 0.5)
    assert bout.observations[0].me.angle("left_elbow") == pytest.approx(0.5, abs=0.15)
    play(bout, 0.5)
    assert bout.observations[0].me.angle("left_elbow") == pytest.approx(rest, abs=0.15)


def test_new_weights_reach_the_planner_the_strategy_and_a_checkpoint(new_bout, play):
    bout, again = new_bout("balanced"), new_bout("balanced")
    corner = bout.corners()[0]
    corner.weigh(range=0)
    corner.fade("gaze", 0.25)
    assert (corner.strategy.weights["range"], corner.strategy.blend["gaze"].weight) == (0, 0.25)
    again.restore(bout.save())
    for one in (bout, again):
        notes = next(e.notes for e in one.tick() if isinstance(e, Inspector))
        assert notes["terms"]["range"] == notes["strategy"]["weights"]["range"] == 0


@pytest.mark.parametrize(
    ("order", "cause"),
    [
        (lambda corner: corner.steer(math.nan, 0), "forward"),
        (lambda corner: corner.steer(0, "fast"), "left"),
        (lambda corner: corner.weigh(defence=math.inf), "defence"),
        (lambda corner: corner.weigh(luck=1), "luck"),
        (lambda corner: corner.set_targets({"tail": 0}), "tail"),
        (lambda corner: corner.set_targets({"left_elbow": math.nan}), "left_elbow"),
        (lambda corner: corner.set_targets({"left_elbow": 1}, seconds=math.inf), "seconds"),
    ],
)
def test_a_bad_order_is_named_and_changes_nothing(new_bout, play, order, cause):
    ordered, plain = new_bout(), new_bout()
    with pytest.raises(InputError, match=cause):
        order(ordered.corners()[0])
    assert not any(isinstance(entry, Command) for entry in play(ordered, 0.1))
    play(plain, 0.1)
    assert ordered.arena.digest == plain.arena.digest


def test_the_inspector_has_each_replans_paths_and_every_change_of_move(new_bout, play):
    bout = new_bout("balanced", "guard")
    hand = bout.observations[0].me.place("left_hand")
    bout.corners()[1].request("jab")
    entries = [entry for entry in play(bout, 1) if isinstance(entry, Inspector)]
    first = entries[0].notes
    path = np.frombuffer(first["paths"]["left_hand"], "<i2").reshape(-1, 3) / 1000
    assert path.shape == (13, 3)  # now, and every 40 ms of a horizon of 0.48 s
    assert path[0] == pytest.approx(hand, abs=0.002)
    assert first["total"] == pytest.approx(sum(first["terms"].values()), abs=0.01)
    assert all(other["total"] <= first["total"] for other in first["rejected"])
    assert len(first["rejected"]) == 4
    moves = [entry.notes["move"] for entry in entries if entry.seat == 1]
    assert moves[-2:] == ["jab", "guard"]
