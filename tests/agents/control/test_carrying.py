"""The whole body follows its moves, in MuJoCo."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from leitai_agents.footwork.weights import footwork_of
from leitai_agents.graphs.authoring import load_graph, make_graph
from leitai_agents.graphs.fitting import tracked_moves
from leitai_agents.strategy.schema import load_strategy
from leitai_agents.training.environment import WalkingEnvironment
from leitai_agents.training.simulators import MujocoSimulator
from leitai_combat.body.kinematics import yaw
from leitai_combat.body.loading import boxer, load_body
from leitai_combat.records.events import Fall, Hit, Restart, Rise

BODY = boxer()
KICKBOXING = tracked_moves(load_graph("kickboxing"), BODY)


def settled(count, moves=KICKBOXING.moves):
    env = WalkingEnvironment(BODY, footwork_of(BODY), count, MujocoSimulator, 1, moves=moves)
    for _ in range(75):
        env.follow()
    return env


def throw(env, name):
    """Yield after each tick of a move, and go back to the guard."""
    env.crowd.request[:] = KICKBOXING.index(name)
    for _ in range(KICKBOXING.moves[KICKBOXING.index(name)].ticks):
        env.follow()
        yield
    env.crowd.request[:] = 0


@pytest.mark.parametrize(("graph", "lead", "metres"), [("boxing", 0, 0.4), ("southpaw", 1, 0.3)])
def test_a_fighter_steps_into_its_stance_and_keeps_a_rhythm_on_planted_feet(graph, lead, metres):
    env, heights = settled(1, load_graph(graph).moves), []
    for _ in range(100):
        env.follow()
        heights.append(env.qpos[0, 2])
    feet = env.physics.foot_position[0]
    assert feet[lead, 0] - feet[1 - lead, 0] > metres
    assert env.touching.all()
    assert 0.005 < np.ptp(heights[50:]) < 0.05


def test_a_cross_turns_the_hips_whether_standing_or_stepping():
    env = settled(3)
    env.commands.velocity[:] = [[0, 0], [0.4, 0], [0, -0.4]]
    turns = [yaw(env.qpos[:, 3:7]) for _ in throw(env, "cross")]
    assert (np.degrees(np.ptp(turns, axis=0)) > 42).all()
    assert not env.fallen.any()


def test_a_kick_is_thrown_on_the_move_and_the_walk_goes_on():
    env = settled(4)
    env.commands.velocity[:] = [[0.4, 0], [-0.4, 0], [0, 0.4], [0, -0.4]]
    for _ in range(30):
        env.follow()
    heights = [env.physics.foot_position[:, 0, 2].copy() for _ in throw(env, "front_kick")]
    for _ in range(60):
        env.follow()
    assert (np.max(heights, axis=0) > 0.6).all()
    assert not env.fallen.any()
    assert env.crowd.gait["drift"] == pytest.approx(env.commands.velocity, abs=0.25)


def test_the_feet_never_cross_and_the_reference_never_jumps():
    env, random, soles = settled(8), np.random.default_rng(0), []
    for tick in range(200):
        if tick % 10 == 0:
            env.commands.velocity[:] = random.uniform(-0.55, 0.55, (8, 2))
            env.crowd.request[:] = random.integers(KICKBOXING.index("front_kick"), size=8)
        env.follow()
        soles.append(env.tracked.soles - env.qpos[:, None, :3] * [1, 1, 0])
        assert (env.physics.foot_position[:, 0, 0] > env.physics.foot_position[:, 1, 0]).all()
    assert max(np.abs(one - other).max() for one, other in pairwise(soles)) < 0.12


def test_an_old_graph_and_legs_only_weights_both_still_land_punches(new_bout, play, samples):
    rules = [{"when": {"distance": {"below": 1.1}}, "rate": 3, "then": ["left_straight"]}]
    overshooting = make_graph("old", extends="templates", rules=rules)
    old_graph = load_strategy("scripted").changed(graph={"source": overshooting})
    legs_only = replace(BODY, built_in=False, footwork=(samples / "footwork-2.npz").read_bytes())
    old_legs = load_strategy("scripted").changed(body=legs_only)
    assert len(footwork_of(old_legs.body).network.joints) == 12
    for red in (old_graph, old_legs):
        play(bout := new_bout(red, seed=3, round_seconds=16))
        card, guard = bout.result(0).fighters
        assert card.landed + guard.blocks >= 3
        assert card.landed
        assert card.falls == 0


@pytest.mark.parametrize("body", ["boxer", "giant"])
def test_a_fallen_fighter_gets_up_by_itself_while_the_other_backs_off(new_bout, play, body):
    risen = []
    for shove in ([-3, 0], [0, 3], [0, -3], [3, 3]):
        red = load_strategy("guard").changed(body=load_body(body))
        play(bout := new_bout(red, start_distance=3.0, ring_size=9.0), 0.2)
        bout.arena.qvel[0][:2], bout.arena.qvel[0][3:5] = shove, (-shove[1] * 3, shove[0] * 3)
        play(bout, 7.5)
        events = [type(e) for e in bout.events if isinstance(e, Fall | Rise | Restart | Hit)]
        assert events[0] is Fall
        risen.append(events == [Fall, Rise] and bout.observations[0].boxing)
    assert sum(risen) >= 3


def test_a_bout_that_is_saved_in_mid_rise_goes_on_alike(new_bout, play):
    bout = new_bout()
    bout.arena.qvel[0][[0, 4]] = -3, -9
    play(bout, 2.2)
    assert bout.agents[0].control.rising
    (copy := new_bout()).restore(bout.save())
    for each in (bout, copy):
        play(each, 0.5)
    assert copy.arena.digest == bout.arena.digest
