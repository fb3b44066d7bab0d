import numpy as np
import pytest

from leitai_agents.control.move_plans import free_joints
from leitai_agents.footwork.weights import footwork_of
from leitai_agents.physics.fighters import body_model
from leitai_agents.training.environment import WalkingEnvironment
from leitai_agents.training.simulators import LaneSimulator, MujocoSimulator
from leitai_agents.training.tasks import CommandTask
from leitai_combat.body.body import ROOT_QPOS
from leitai_combat.body.loading import boxer
from leitai_combat.world.footing import stand_on
from leitai_combat.world.ground import make_ground

BODY = boxer()
GROUNDS = [make_ground(name, 1, 4.8) for name in ("ring", "steps", "rough", "platform")]


def new_env(count, engine=LaneSimulator, threads=1):
    return WalkingEnvironment(BODY, footwork_of(BODY), count, engine, threads, GROUNDS)


def run(env, ticks):
    for _ in range(ticks):
        env.follow()


def test_a_task_gives_the_same_experience_on_any_number_of_threads():
    histories = []
    for threads in (1, 3):
        task = CommandTask(new_env(40, threads=threads), np.random.default_rng(0))
        task.difficulty = 1.0
        task.look()
        steps, seen = [], []
        for _ in range(80):
            steps.append(task.step(np.zeros((40, 25), np.float32)))
            seen.append(np.c_[steps[-1].inputs, steps[-1].rewards])
        assert any(step.failed.any() for step in steps)
        histories.append(seen)
    assert np.array_equal(*histories)


@pytest.mark.parametrize("engine", [LaneSimulator, MujocoSimulator])
def test_each_fighter_stands_on_its_own_ground_and_its_feet_bear_its_weight(engine):
    env, poses = new_env(4, engine), [stand_on(on.terrain, BODY, 0, 0, 0) for on in GROUNDS]
    env.place(env.active, np.arange(4), np.array(poses))
    run(env, 100)
    assert env.qpos[:, 2] == pytest.approx(np.array(poses)[:, 2], abs=0.08)
    assert not env.fallen.any()
    loads = []
    for _ in range(50):  # the guard keeps a rhythm
        env.follow()
        loads.append(np.abs(env.physics.foot_force[..., 2]).sum(1))
    borne = np.mean(loads, axis=0)
    assert borne[[0, 3]] == pytest.approx(9.81 * body_model(BODY).mass, rel=0.05)


def test_both_engines_agree_on_weakened_fighters_that_walk_and_move_their_arms():
    lanes, mujoco = envs = [new_env(2, engine) for engine in (LaneSimulator, MujocoSimulator)]
    for env in envs:
        env.commands.velocity[:], env.crowd.strength[:] = (0.5, 0.0), (1.0, 0.6)
        env.crowd.residual[:] = 0.2
        run(env, 4)
    arms = lanes.qpos[:, ROOT_QPOS + free_joints(BODY)] - BODY.guard[free_joints(BODY)]
    assert np.median(arms[0]) > 0.1
    assert lanes.qpos == pytest.approx(mujoco.qpos, abs=0.05)
    assert lanes.physics.foot_position == pytest.approx(mujoco.physics.foot_position, abs=0.02)
    assert lanes.physics.foot_velocity == pytest.approx(mujoco.physics.foot_velocity, abs=0.3)


def test_a_fighter_that_diverges_has_fallen_and_starts_afresh_without_upsetting_its_pack():
    calm, upset, first = new_env(2), new_env(2), np.array([True, False])
    upset.physics.pushes[0] = 1e30
    for env in (calm, upset):
        run(env, 1)
    assert upset.fallen.tolist() == [True, False]
    upset.physics.pushes[0] = 0
    upset.place(first, 0, BODY.standing())
    for env in (calm, upset):
        run(env, 25)
    assert np.array_equal(upset.qpos[1], calm.qpos[1])
    assert upset.qpos[0] == pytest.approx(calm.qpos[0], abs=0.02)
