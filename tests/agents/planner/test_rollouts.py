import numpy as np
import pytest

from leitai_agents.control.move_plans import MovePlans
from leitai_agents.graphs.authoring import load_graph
from leitai_agents.physics.fighters import arena_surface, capsules_of
from leitai_agents.planner.move_profiles import profile_moves
from leitai_agents.planner.rollouts import Rollouts, Start
from leitai_combat.body.loading import boxer
from leitai_combat.world.footing import stand_on
from leitai_combat.world.ground import make_ground
from leitai_combat.world.scene import RING

BODY, GRAPH = boxer(), load_graph("boxing")


def new_rollouts(fighters=1, step=0.01, ground=RING):
    return Rollouts([MovePlans(BODY, GRAPH)] * fighters, arena_surface(ground, 4.8), 20, step)


def start(x=0.0, facing=0.0, ground=RING, focus=10):
    (controls,) = new_rollouts().controls
    controls.orders["focus"][0, 0] = focus * np.cos(facing)
    return Start(stand_on(ground.terrain, BODY, x, 0, facing), np.zeros(31), controls.memory)


def plans(*moves):
    return profile_moves(BODY, GRAPH).plans[[GRAPH.index(move) for move in moves]]


def path(paths, part):
    """(rollout, time, 3)"""
    return np.moveaxis(paths.parts["centre"][:, capsules_of(BODY, [part])[0]], -1, 0).copy()


@pytest.mark.parametrize("arena", ["ring", "steps"])
def test_a_rollout_depends_neither_on_its_neighbours_nor_on_the_last_run(arena):
    ground = make_ground(arena, 0, 4.8)
    rollouts, begun = new_rollouts(ground=ground), start(ground=ground)
    rollouts.run([begun], [plans("step_in")])
    alone = rollouts.paths[0].memory["value"][:, 0].copy()
    others = plans(*GRAPH.names[:15], "step_in")
    others[:15, 1:3] = np.random.default_rng(0).uniform(-0.8, 0.8, (15, 2))
    rollouts.run([begun], [others])
    assert (rollouts.paths[0].memory["value"][:, 15] == alone).all()
    assert (rollouts.paths[0].memory["value"][:, 1] != alone).any()


def test_a_diverged_rollout_is_marked_and_spoils_no_other():
    rollouts, thrown = new_rollouts(), start()
    qvel = np.zeros((16, 31))
    qvel[1, 10] = np.nan
    rollouts.run([thrown._replace(qvel=qvel)], [plans("jab")])
    assert rollouts.paths[0].moments["diverged"][-1, :3].tolist() == [0, 1, 0]
    hands = path(rollouts.paths[0], "left_hand")
    assert (hands[0] == hands[2]).all()


@pytest.mark.parametrize(("step", "metres"), [(0.005, 0.005), (0.01, 0.02), (0.02, 0.05)])
@pytest.mark.parametrize("move", ["jab", "cross"])
def test_a_rollout_foretells_the_bout(new_bout, play, move, step, metres):
    strategy = new_bout().agents[0].strategy.changed(blend={"gaze": {"weight": 0}})
    bout, rollouts = new_bout(strategy, kicks=False), new_rollouts(step=step)
    bout.corners()[0].request(move)
    bout.corners()[0].steer(*GRAPH.moves[GRAPH.index(move)].step)
    hand = GRAPH.moves[GRAPH.index(move)].striker
    play(bout, 0.2)
    rollouts.run([start(-0.75, focus=0.75)], [plans(move)])
    foretold = path(rollouts.paths[0], hand)[0, 10]
    assert np.linalg.norm(bout.observations[0].me.place(hand) - foretold) < metres


def test_a_punch_moves_an_opponent_who_is_in_the_rollout():
    together, starts = new_rollouts(2), [start(-0.5), start(0.5, np.pi)]
    together.run(starts, [plans("guard", "cross"), plans("guard")])
    unhit, hit = path(together.paths[1], "head")[:2]
    impulses = together.worlds.colliders[1].contacts["impulse"].sum(axis=0)
    assert impulses[1] > impulses[0] + 3
    assert np.linalg.norm(hit - unhit, axis=1).max() > 0.02
