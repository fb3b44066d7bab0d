"""Taking a punch, on weightless fighters whose own targets never change."""

from pathlib import Path

import numpy as np
import pytest

from leitai.bench.audit import resimulate
from leitai.bouts import fight
from leitai_combat.body.body import ROOT_QPOS
from leitai_combat.body.loading import boxer, load_body
from leitai_combat.records.events import Hit
from leitai_combat.refereeing.referee import Referee
from leitai_combat.rules import load_rules
from leitai_combat.world.arena import Arena
from leitai_combat.world.scene import STEP, STEPS_PER_TICK

STICK = Path(__file__).parents[3] / "examples" / "own_body" / "stick.toml"
OFF = {"snap": 0, "fold": 0, "stagger": 0}
ALONE = {"cover": 0, "stagger": 0}


class Punch:
    """Red, with an arm held out, drifts into the front of blue, whose arms hang."""

    def __init__(self, part, speed, body=None, **reactions):
        red, self.body = boxer(), body or boxer()
        self.arena = arena = Arena([red, self.body], 20)
        self.referee = Referee(arena, load_rules().changed(reactions=reactions))
        arena.model.opt.gravity[:] = 0
        self.targets = [red.guard, np.zeros(len(self.body.joints))]
        arm = red.indices(["left_shoulder_flex", "left_shoulder_out", "left_elbow"])
        self.targets[0][arm] = 1.75, 0.5, 0
        arena.qpos[0][:] = np.r_[0, 0, 3, red.standing()[3:7], self.targets[0]]
        arena.qpos[1][:] = np.r_[0, 0, 3, 0, 0, 0, 1, self.targets[1]]
        arena.refresh()
        glove = arena.seats[0].geoms(["left_hand"])[0]
        target = arena.seats[1].geoms([self.body.roles.critical[part]])[0]
        places = arena.data.geom_xpos
        arena.qpos[0][:3] += places[target] - places[glove] - (0.3, 0, 0)
        arena.qvel[0][0] = speed
        self.hits, self.ctrl, self.angles = [], [], []

    def play(self, ticks):
        arena = self.arena
        for _ in range(ticks):
            for _ in range(STEPS_PER_TICK):
                arena.step(self.targets, [1, 1])
                self.referee.feel()
                self.ctrl.append(arena.data.ctrl[arena.seats[1].ctrl].round(9))
                self.angles.append(arena.qpos[1][ROOT_QPOS:].copy())
            self.hits += [event for event in self.referee.review() if isinstance(event, Hit)]
            if self.hits:  # one blow is enough
                arena.qpos[0][2] = 10
        return self

    def furthest(self, joint):
        angles = np.array(self.angles)[:, self.body.index(joint)]
        return angles[np.abs(angles).argmax()]


@pytest.mark.parametrize(
    ("part", "joint", "way"), [("head", "neck_nod", -1), ("abdomen", "spine_bend", 1)]
)
def test_the_head_snaps_back_and_the_trunk_folds_in_proportion_to_the_blow(part, joint, way):
    bare, hard = Punch(part, 4, **OFF).play(15), Punch(part, 4, **ALONE).play(15)
    light = Punch(part, 4, **ALONE, full_impulse=4 * hard.hits[0].impulse).play(15)
    assert way * hard.furthest(joint) > max(0.25, way * bare.furthest(joint) + 0.1)
    assert np.abs(light.ctrl).max() < 0.4 * np.abs(hard.ctrl).max()
    assert not np.any(bare.ctrl)


@pytest.mark.parametrize("body", ["boxer", "giant", STICK], ids=["boxer", "giant", "stick"])
@pytest.mark.parametrize("part", ["head", "abdomen"])
def test_a_reaction_lasts_from_first_contact_for_a_moment_and_keeps_to_its_joints(body, part):
    body = load_body(body)
    punch = Punch(part, 4, body, **ALONE).play(25)
    steps, joints = np.nonzero(punch.ctrl)
    trunk = set(body.trunk)
    own = set(body.moving(body.roles.head)) - trunk if part == "head" else trunk
    assert set(joints) <= own
    if own:
        assert steps.min() * STEP == pytest.approx(punch.hits[0].time + STEP)
        assert np.ptp(steps) * STEP == pytest.approx(0.3, abs=0.025)


@pytest.mark.parametrize("part", ["head", "abdomen"])
def test_a_struck_fighters_arms_make_for_the_guard_and_are_then_its_own_again(part):
    punch = Punch(part, 4, stagger=0).play(25)
    assert punch.furthest("right_elbow") > 1.5
    assert not punch.ctrl[-1].any()


def test_a_daze_wobbles_the_legs_and_the_trunk_slowly_and_in_proportion():
    def targets(daze):
        punch = Punch("head", 0)
        for _ in range(100):
            punch.referee.standing.cards[1].daze = daze
            punch.play(1)
        return np.array(punch.ctrl)

    reeling, body = targets(5), boxer()
    wobbling = np.isin(range(len(body.joints)), [*body.legs, *body.trunk])
    assert np.abs(reeling).max(axis=0) == pytest.approx(0.12 * wobbling, abs=1e-3)
    assert np.abs(np.diff(reeling, axis=0)).max() < 0.02
    assert targets(0.25) == pytest.approx(reeling / 2, abs=0.003)


def test_a_reaction_goes_on_from_where_it_was_saved():
    punch, later = Punch("abdomen", 4).play(8), Punch("abdomen", 4)
    (_,) = later.hits = punch.hits
    later.arena.restore(punch.arena.save())
    later.referee.restore(punch.referee.save())
    assert later.play(10).arena.digest == punch.play(10).arena.digest


@pytest.mark.parametrize(
    ("place", "changes"), [("tail", {}), ("neck", {"angles": [0.0]}), ("neck", {"size": 9})]
)
def test_a_saved_flinch_that_does_not_fit_is_refused(place, changes):
    referee = Punch("head", 0).referee
    flinch = {"step": 0, "size": 1, "angles": [0.0, 0.0]} | changes
    with pytest.raises(ValueError, match=r"flinch"):
        referee.restore(referee.save() | {"flinches": [{}, {place: flinch}]})


def test_a_restart_ends_every_reaction():
    punch = Punch("head", 4).play(8)
    assert 1 in punch.arena.reactions
    punch.referee.standing.cards[0].hugging = 100
    punch.referee.review()
    assert not punch.arena.reactions


def test_a_trace_with_reactions_in_it_is_plain_mujoco(tmp_path):
    result = fight("scripted", "guard", seconds=6, trace=tmp_path / "trace.npz")
    bare = fight("scripted", "guard", seconds=6, rules=load_rules().changed(reactions=OFF))
    assert result.digest != bare.digest
    assert resimulate(tmp_path / "trace.npz") == 0
