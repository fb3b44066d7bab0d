from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from leitai_agents.control.move_plans import residuals
from leitai_agents.physics.fighters import arena_surface, capsules_of
from leitai_agents.planner.memory import CAPACITY, Memory
from leitai_agents.planner.opponent.extrapolation import Extrapolator
from leitai_agents.planner.rollouts import Rollouts, Start
from leitai_agents.strategy.budget import budget
from leitai_agents.strategy.schema import load_strategy
from leitai_agents.terms import TERMS
from leitai_combat.body.body import kicking
from leitai_combat.body.loading import boxer
from leitai_combat.records.replay import Inspector
from leitai_combat.rules import load_rules
from leitai_combat.world.scene import RING, TICK


def notes(entries):
    return [
        entry.notes
        for entry in entries
        if isinstance(entry, Inspector) and "terms" in entry.notes and entry.seat == 0
    ]


@pytest.mark.parametrize("graph", ["boxing", "templates"])
def test_the_planner_hits_a_still_guard_and_says_why(new_bout, play, graph):
    eager = {"weights": {"stamina": 0}, "attack": {"min_speed": 3}}  # templates are arm punches
    eager["style"] = {"distance": 0.85}
    brawler, landed = load_strategy("brawler").changed(graph={"source": graph}, **eager), 0
    for seed in range(3):
        thoughts = notes(play(bout := new_bout(brawler, seed=seed, round_seconds=5)))
        landed += bout.result(0).fighters[0].landed
    assert landed >= 3 * 2
    assert {tuple(thought["terms"]) for thought in thoughts} == {TERMS}


def test_under_attack_one_hand_attacks_or_both_defend(new_bout, play):
    thoughts = notes(play(new_bout("poster", "scripted", round_seconds=4)))
    attackers = [list(thought["modes"].values()).count("attack") for thought in thoughts]
    assert set(attackers) == {0, 1}


def test_parts_that_are_worth_nothing_are_not_attacked(new_bout, play):
    aimless = load_strategy("poster").changed(style={"head": 0, "body": 0})
    thoughts = notes(play(new_bout(aimless, "scripted", round_seconds=2)))
    assert {mode for thought in thoughts for mode in thought["modes"].values()} == {"defence"}


def test_a_defender_takes_fewer_hits_than_a_guard_and_never_attacks(new_bout, play):
    taken = {"guard": 0, "defender": 0}
    for name, seed in product(taken, range(3)):
        thoughts = notes(play(bout := new_bout(name, "scripted", seed=seed, round_seconds=10)))
        taken[name] += bout.result(0).fighters[1].landed
        assert all("attack" not in thought["modes"].values() for thought in thoughts)
    assert taken["defender"] < taken["guard"] / 2


def test_a_longer_horizon_buys_no_more_steps():
    rules, greedy = load_rules(), load_strategy().changed(planner={"rollouts_per_second": 50_000})
    for horizon in (0.2, 0.4, 1.0):
        ticks, steps, rollouts = budget(greedy.changed(planner={"horizon": horizon}), rules)
        assert 0.9 < rollouts * steps / (ticks * 0.02) / rules.planning.steps_per_second <= 1


@pytest.mark.parametrize("joint", [False, True])
def test_the_rollouts_that_are_reported_are_those_simulated(new_bout, play, monkeypatch, joint):
    bout = new_bout("balanced", round_seconds=0.6, planning={"joint": joint})
    run, counts = Rollouts.run, []
    monkeypatch.setattr(
        Rollouts,
        "run",
        lambda self, starts, plans: (
            counts.append((len(starts), len(plans[0]))) or run(self, starts, plans)
        ),
    )
    play(bout)
    assert sum(count for _, count in counts) == bout.result(0).fighters[0].rollouts > 0
    assert max(fighters for fighters, _ in counts) == 1 + joint


def test_a_planner_sees_the_opponents_plan_only_in_the_joint_mode(new_bout, play):
    """Blue is asked to jab, which has not moved its body yet when red plans."""
    for joint in (False, True):
        seen = []
        for request in ((), ("jab",)):
            play(bout := new_bout("defender", planning={"joint": joint}), 1.2)
            bout.corners()[1].request(*request)
            seen.append(notes(bout.tick()))
        assert seen[0]
        assert (seen[0] != seen[1]) == joint


def path(paths, part):
    """(rollout, time, 3)"""
    return np.moveaxis(paths.parts["centre"][:, capsules_of(kicking(boxer()), [part])[0]], -1, 0)


def test_the_forecast_reads_a_cross_from_its_wind_up(new_bout, play):
    bout = new_bout(start_distance=1.1)
    forecaster = new_bout("defender").agents[0].planner.forecaster
    play(bout, 1.0)
    bout.corners()[1].request("cross")
    play(bout, 0.18)
    seen = bout.observations[0]
    forecaster.foresee(seen.me, seen.opponent, None)
    play(bout, 0.1)
    hand = bout.observations[0].opponent.place("right_hand")
    assert np.linalg.norm(hand - seen.opponent.place("right_hand")) > 0.3
    assert np.linalg.norm(hand - path(forecaster.paths[0], "right_hand")[0, 5]) < 0.1
    assert forecaster.odds.sum() == pytest.approx(1)


def test_the_forecast_expects_a_still_guard_to_stay_still(new_bout, play):
    play(bout := new_bout("guard", "guard"), 2.5)
    forecaster, seen = new_bout("defender").agents[0].planner.forecaster, bout.observations[0]
    forecaster.foresee(seen.me, seen.opponent, None)
    assert forecaster.odds[:2].sum() > 0.5
    for hand in boxer().hands:
        places = path(forecaster.paths[0], hand)[:2]
        assert np.linalg.norm(places - places[:, :1], axis=2).max() < 0.15


def test_a_body_with_no_footwork_is_expected_to_coast_to_a_stop(new_bout):
    seen, forecaster = new_bout().observations[0], Extrapolator(kicking(boxer()), 30)
    forecaster.foresee(seen.me, replace(seen.opponent, qvel=np.eye(31)[0]), None)
    head = path(forecaster.paths[0], "head")[0]
    assert head[0] == pytest.approx(seen.opponent.place("head"), abs=1e-5)
    assert head[-1] - head[0] == pytest.approx([0.1, 0, 0], abs=1e-3)


@pytest.mark.parametrize(("move", "bends"), [("cross", False), ("duck", True)])
def test_a_strike_cannot_be_steered_in_flight_but_a_defence_can(new_bout, play, move, bends):
    bout = new_bout(*[load_strategy("guard").changed(style={"distance": 2})] * 2)
    play(bout, 1.0)
    bout.corners()[0].request(move)
    play(bout, 0.06)
    agent, me = bout.agents[0], bout.observations[0].me
    rollouts = Rollouts([agent.kind], arena_surface(RING, None), 10, TICK)
    plans = np.array([agent.kind.rest] * 2)
    residuals(plans)[1] = 0.2
    rollouts.run([Start(me.qpos, me.qvel, agent.control.snapshot())], [plans])
    straight, bent = path(rollouts.paths[0], "right_hand")[:2, -1]
    assert (np.linalg.norm(straight - bent) > 0.01) == bends


def test_a_forecast_strike_stays_aimed_at_where_we_were(new_bout, play):
    bout = new_bout(*[load_strategy("guard").changed(style={"distance": 2})] * 2)
    forecaster = new_bout("defender").agents[0].planner.forecaster
    play(bout, 1.0)
    forecaster.foresee(bout.observations[0].me, bout.observations[0].opponent, None)
    marks = forecaster.memory.copy()
    bout.corners()[0].request("duck")
    bout.corners()[1].request("cross")
    play(bout, 0.16)
    forecaster.foresee(bout.observations[0].me, bout.observations[0].opponent, None)
    assert (forecaster.memory == marks).all()
    ends = np.array([path(one, "right_hand")[0, 6] for one in forecaster.paths])
    assert np.linalg.norm(ends[1] - ends[2]) > 0.05


def test_rollouts_can_hold_the_opponent_in_contact(new_bout, play):
    close = load_strategy("brawler").changed(planner={"contact": True})
    landed, impulses = 0, []

    def feel(bout):
        impulses.append(
            bout.agents[0].planner.rollouts.worlds.colliders[1].contacts["impulse"].max()
        )

    for seed in range(3):
        play(bout := new_bout(close, seed=seed, round_seconds=3), each=feel)
        landed += bout.result(0).fighters[0].landed
    assert max(impulses) > 3
    assert landed >= 3


def test_memory_recalls_the_nearest_situations_and_forgets_the_oldest():
    memory = Memory(1, 1)
    for value in range(CAPACITY + 10):
        memory.remember(np.array([value]), np.array([-value]))
    assert memory.recall(np.array([50.2]), 2).ravel().tolist() == [-50, -51]
    assert memory.recall(np.array([0.0]), 1).item() == -10
