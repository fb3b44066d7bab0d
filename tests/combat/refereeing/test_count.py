"""The count, before a referee whose fighters are posed by hand, with no physics."""

from dataclasses import replace

import mujoco
import numpy as np
import pytest

from leitai_agents.agent import Agent
from leitai_combat.body.body import ROOT_QPOS
from leitai_combat.body.kinematics import QUAT, turned
from leitai_combat.body.loading import boxer, load_body
from leitai_combat.records.events import Fall, Hit, Out, Restart, Rise, Verdict
from leitai_combat.records.migrations import migrate_entry
from leitai_combat.refereeing.referee import Referee
from leitai_combat.rules import load_rules
from leitai_combat.world.arena import Arena
from leitai_combat.world.ground import make_ground
from leitai_combat.world.scene import STEPS_PER_TICK, TICK


class Ring:
    def __init__(self, risers=(0, 1), seats=2, body=None, **changes):
        rules, self.body = load_rules().changed(**changes), body or boxer()
        ground = make_ground(rules.arena, 0, rules.ring_size)
        self.arena = Arena([self.body] * seats, rules.ring_size, ground, rules.sides(seats))
        self.referee = Referee(self.arena, rules, risers)
        self.cards, self.events = self.referee.standing.cards, []
        self.marks = [qpos.copy() for qpos in self.arena.qpos]

    def pose(self, seat, *, sink=0.0, lean=0.0, aside=0.0):
        """From its mark: lower by a share of its height, leaning forward, and to one side."""
        qpos = self.arena.qpos[seat]
        qpos[:] = self.marks[seat]
        qpos[1:3] += aside, -sink * self.body.roles.stance.height
        qpos[QUAT] = turned(qpos[QUAT], 0, lean, 0)
        return self

    def fell(self, seat):
        return self.pose(seat, sink=0.9, lean=-np.pi / 2)

    def wait(self, seconds):
        for _ in range(round(seconds / TICK)):
            if self.referee.standing.verdict is None:
                self.arena.steps += STEPS_PER_TICK
                mujoco.mj_fwdPosition(self.arena.model, self.arena.data)
                self.events += self.referee.review()
        return self

    @property
    def seen(self):
        return self.referee.observe()[0]


@pytest.mark.parametrize(
    ("body", "arena"), [("boxer", "ring"), ("giant", "steps"), ("boxer", "platform")]
)
def test_a_riser_lies_limp_then_stands_and_boxes_on_where_it_is(body, arena):
    ring = Ring(body=load_body(body), arena=arena)
    ring.cards[0].health, ring.cards[0].daze = 0.5, 0.9
    ring.fell(0).wait(0.4)
    assert (ring.seen.me.down, ring.seen.me.strength, ring.seen.opponent.down) == (True, 0, False)
    assert ring.wait(TICK).seen.me.strength == 0.775
    ring.wait(2.58).pose(0, aside=0.01).wait(0.38)
    assert (ring.seen.me.down, ring.seen.boxing) == (True, False)
    assert (ring.wait(TICK).seen.me.down, ring.seen.boxing) == (False, True)
    assert ring.events == [Fall(0.02, 0, None), Rise(3.4, 0)]
    assert ring.seen.me.position[1] == ring.marks[0][1] + 0.01


def test_stumbling_on_the_way_up_costs_no_second_fall_but_starts_the_standing_again():
    ring = Ring().fell(0).wait(1).pose(0).wait(0.3).fell(0).wait(0.7).pose(0).wait(1)
    assert ring.events == [Fall(0.02, 0, None), Rise(2.4, 0)]
    assert (ring.cards[0].falls, ring.cards[0].score) == (1, -5)


@pytest.mark.parametrize("fault", ["crouched", "bent over"])
def test_a_riser_that_is_not_upright_in_time_is_placed(fault):
    ring = Ring().fell(0).wait(1).pose(0, sink=0.17 if fault == "crouched" else 0)
    angles = {"left_knee": 90, "right_knee": 90} if fault == "crouched" else {}
    if fault == "bent over":
        ring.pose(0, lean=0.5)
        angles = {"spine_bend": 50}
    ring.arena.qpos[0][ROOT_QPOS + ring.body.indices(angles)] = np.radians([*angles.values()])
    assert ring.wait(8).events == [Fall(0.02, 0, None), Restart(8.02, "fall", 1)]
    assert ring.seen.boxing


@pytest.mark.parametrize("setup", [{"risers": [1]}, {"falls": {"rise_seconds": 0}}])
def test_without_the_skill_or_the_rule_a_fighter_lies_limp_until_it_is_placed(setup):
    ring = Ring(**setup).fell(0).wait(0.5).pose(0).wait(1)
    assert (ring.seen.me.down, ring.seen.me.strength) == (True, 0)
    assert ring.wait(1).events == [Fall(0.02, 0, None), Restart(1.52, "fall", 1)]


@pytest.mark.parametrize(
    ("field", "value", "reason"),
    [("health", 0.0, "knockout"), ("round_falls", 2, "technical_knockout")],
)
def test_a_beaten_riser_is_counted_out(field, value, reason):
    ring = Ring()
    setattr(ring.cards[0], field, value)
    assert ring.fell(0).wait(0.5).pose(0).wait(0.9).seen.me.strength == 0
    assert ring.wait(1).events == [Fall(0.02, 0, None), Verdict(1.52, 1, reason, (1,))]


def test_the_bell_ends_a_count():
    ring = Ring(rounds=2, round_seconds=2).fell(0).wait(3)
    assert ring.events == [Fall(0.02, 0, None), Restart(2.0, "round", 2)]
    assert ring.seen.boxing


def test_boxing_waits_for_the_last_to_rise_and_each_has_its_own_count():
    ring = Ring().fell(0).wait(5).fell(1).pose(0).wait(5)
    assert (ring.seen.me.down, ring.seen.boxing) == (False, False)
    assert ring.pose(1).wait(1).events[2:] == [Rise(5.4, 0), Rise(10.4, 1)]
    assert ring.seen.boxing


def test_a_team_mate_that_is_counted_out_ends_a_risers_count_too():
    ring = Ring(seats=3, teams="2v1").fell(0).wait(1)
    ring.cards[1].health = 0.0
    assert ring.fell(1).wait(2).events[2:] == [Out(2.52, 1, "knockout"), Restart(2.52, "out", 1)]
    assert ring.seen.boxing


def test_a_riser_that_rolls_off_the_platform_loses_the_round_and_is_charged_once():
    ring = Ring(arena="platform").fell(0).wait(3).pose(0, sink=0.9, aside=4).wait(2)
    assert ring.events[1:] == [Fall(3.02, 0, None, off=True), Verdict(4.52, 1, "ring_out", (1,))]
    assert ring.cards[0].falls == 1


def test_a_second_fall_is_not_put_down_to_the_blow_that_caused_the_first():
    ring = Ring()
    ring.cards[0].struck = (0.0, 1)
    ring.fell(0).wait(0.5).pose(0).wait(0.5).fell(0).wait(TICK)
    assert ring.events == [Fall(0.02, 0, 1), Rise(0.9, 0), Fall(1.02, 0, None)]


def test_a_count_goes_on_from_where_it_was_saved():
    ring, later = Ring().fell(0).wait(1).pose(0).wait(0.2), Ring()
    later.arena.steps = ring.arena.steps
    later.referee.restore(ring.referee.save())
    assert later.wait(1).events == [Rise(1.4, 0)]


def test_a_count_in_a_checkpoint_of_format_1_goes_on():
    ring = Ring()
    saved = ring.referee.save()
    saved["standing"] |= {
        "count_ends": 1.0,
        "cards": [{"opponent": 1, "down": True}, {"opponent": 0}],
    }
    ring.referee.restore(migrate_entry({"channel": "checkpoint", "referee": saved})["referee"])
    assert (ring.seen.me.down, ring.seen.me.strength, ring.seen.opponent.down) == (True, 0, False)
    assert ring.wait(2).events == [Restart(1.0, "fall", 1)]


def test_in_a_bout_nothing_scores_until_the_riser_is_up(new_bout, play, monkeypatch):
    """The guard is held down on paper alone, so that it stays within reach of the punches."""
    monkeypatch.setattr(Agent, "rises", property(lambda _: True, lambda *_: None), raising=False)
    monkeypatch.setattr("leitai_combat.refereeing.referee.LIMP_TICKS", 0)
    monkeypatch.setattr(Agent, "prepare", boxing_regardless(Agent.prepare))
    bout = new_bout("scripted", "guard", seed=2, round_seconds=16)

    def grounded(_):
        return [False, 1 < bout.arena.time <= 6]

    monkeypatch.setattr("leitai_combat.refereeing.postures.Postures.grounded", grounded)
    entries = play(bout)
    fall, rise, *after = [event for event in bout.events if event.time > 1]
    assert (type(fall), rise) == (Fall, Rise(6.4, 1))
    assert any(isinstance(event, Hit) for event in after)
    assert all(event.time >= rise.time and not isinstance(event, Restart) for event in after)
    assert sum(hasattr(entry, "referee") and 1 < entry.time < 6.4 for entry in entries) == 5


def boxing_regardless(prepare):
    def deaf(agent, seen):
        fighters = tuple(replace(one, down=False) for one in seen.fighters)
        return prepare(agent, replace(seen, boxing=True, fighters=fighters))

    return deaf
