"""The judge, tried on a weightless glove that is set flying at a weightless fighter."""

import mujoco
import numpy as np
import pytest

from leitai_combat.body.body import kicking
from leitai_combat.body.loading import boxer
from leitai_combat.records.events import Block, Hit
from leitai_combat.refereeing.blows import Judge
from leitai_combat.refereeing.cards import Card
from leitai_combat.rules import load_rules
from leitai_combat.world.arena import Arena
from leitai_combat.world.scene import STEPS_PER_TICK


def collide(
    part, speed, *, striker="left_hand", press=0.0, gap=0.2, mover=0, ticks=20, stamina=1.0
):
    """Red, with one limb held out, drifts into blue's `part`. Return blows and blue's momenta."""
    body = kicking(boxer())
    arena = Arena([body, body], 20)
    arena.model.opt.gravity[:] = 0
    red, blue = body.guard, body.guard
    if striker == "left_hand":
        red[body.indices(["left_shoulder_flex", "left_shoulder_out", "left_elbow"])] = 1.75, 0.5, 0
    else:
        red[body.indices(["left_hip_flex", "left_hip_out", "left_knee"])] = 1.6, 0.6, 0
    if part != "left_forearm":
        blue[body.upper] = 0
    for qpos, pose, facing in zip(arena.qpos, (red, blue), (0, np.pi + 0.6), strict=True):
        qpos[:] = np.r_[body.standing(facing=facing)[:7], pose]
        qpos[2] += 2
    arena.refresh()
    glove, target = arena.seats[0].geoms([striker])[0], arena.seats[1].geoms([part])[0]
    places = arena.data.geom_xpos
    arena.qpos[0][:3] += places[target] - places[glove] - (gap + 0.2, 0, 0)
    arena.qvel[mover][0] = speed * (1 - 2 * mover)
    arena.refresh()
    arena.data.xfrc_applied[arena.model.geom_bodyid[glove], 0] = press

    judge, blows, momenta = Judge(arena, load_rules().hits), [], {}
    root = arena.model.body("1/pelvis").id
    for _ in range(ticks):
        for _ in range(STEPS_PER_TICK):
            arena.refresh()
            mujoco.mj_subtreeVel(arena.model, arena.data)
            momenta[arena.time] = body.mass * arena.data.subtree_linvel[root].copy()
            arena.step([red, blue], [1, 1])
            judge.feel([Card(1, stamina=stamina), Card(0)])
        arena.refresh()
        blows += judge.decide()
    return blows, momenta, judge


def test_a_known_punch_gives_one_hit_whose_impulse_is_the_change_in_momentum():
    (hit,), momenta, judge = collide("head", 4.0, ticks=9)
    assert isinstance(hit, Hit)
    assert (hit.by, hit.on, hit.striker, hit.part) == (0, 1, "left_hand", "head")
    assert hit.speed == pytest.approx(4.0, rel=0.05)
    change = momenta[round(hit.time + 0.025, 3)] - momenta[hit.time]
    assert hit.impulse == pytest.approx(np.linalg.norm(change), rel=0.05)
    assert hit.points == pytest.approx(0.8 * hit.impulse * hit.clean, abs=0.01)
    assert judge.strikers[0].thrown == 1


def test_the_same_punch_counts_less_from_a_tired_fighter():
    (fresh,), (tired,) = (collide("head", 6.0, ticks=9, stamina=left)[0] for left in (0.5, 0.1))
    assert fresh.flaw != tired.flaw == "tired"
    assert tired.points == pytest.approx(fresh.points / 5, rel=0.02)


def test_leaning_and_pushing_score_nothing():
    blows, momenta, _ = collide("thorax", 0.5, press=100, gap=0.0, ticks=30)
    assert np.linalg.norm(list(momenta.values())[-1]) > 20
    assert blows == []


@pytest.mark.parametrize(("speed", "hits"), [(2.7, 0), (3.4, 1)])
def test_a_hit_needs_three_metres_a_second(speed, hits):
    assert len(collide("head", speed, gap=0.1, ticks=10)[0]) == hits


def test_walking_into_a_still_glove_is_not_a_hit():
    assert collide("head", 3.0, mover=1, ticks=10)[0] == []


def test_a_punch_into_an_arm_is_a_block():
    blow = collide("left_forearm", 4.0, ticks=8)[0][0]
    assert isinstance(blow, Block)
    assert blow.part.startswith("left_")


def test_a_foot_scores_as_a_striker():
    hit = collide("abdomen", 4.0, striker="left_foot", ticks=9)[0][0]
    assert isinstance(hit, Hit)
    assert hit.striker == "left_foot"


def test_a_fast_glove_does_not_pass_through():
    (hit, *_), *_ = collide("head", 14.0, gap=0.5, ticks=7)
    assert hit.speed == pytest.approx(14.0, rel=0.1)
