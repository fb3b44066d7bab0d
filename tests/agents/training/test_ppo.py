import os

import numpy as np
import pytest

from leitai_agents.footwork.weights import footwork_of, load_footwork
from leitai_agents.training.environment import WalkingEnvironment
from leitai_agents.training.simulators import LaneSimulator
from leitai_agents.training.tasks import CommandTask
from leitai_combat.body.loading import boxer


def test_the_task_rewards_the_trained_tracker_above_the_bare_gait():
    footwork, means = footwork_of(boxer()), []
    for trained in (True, False):
        env = WalkingEnvironment(boxer(), footwork, 16, LaneSimulator, 1)
        task = CommandTask(env, np.random.default_rng(0))
        task.difficulty = 0.5
        task.look()
        rewards = [task.step(env.crowd.decide() * trained).rewards.mean() for _ in range(150)]
        means.append(np.mean(rewards))
    assert means[0] > 1.15 * means[1]


def test_training_resumes_after_an_interruption_and_writes_weights_that_need_no_torch(tmp_path):
    if os.environ.get("CI") != "true":
        pytest.importorskip("skrl", reason="needs the train extra")
    from leitai_agents.training.ppo import train_footwork

    out = tmp_path / "footwork.npz"
    for update in train_footwork(boxer(), out, 28, 0, 1, fighters=8):
        if update.done == 26:
            break
    before = load_footwork(out, boxer()).network.weights0
    assert [update.done for update in train_footwork(boxer(), out, 28, 0, 1, fighters=8)] == [
        26,
        27,
        28,
    ]
    after = load_footwork(out, boxer()).network.weights0
    assert 0 < np.abs(after - before).max() < 0.02
    assert list(tmp_path.iterdir()) == [out]

    trained = out.read_bytes()
    next(train_footwork(boxer(), out, 1, 1, 1, fighters=8))
    assert out.read_bytes() == trained, "a training that has not ended replaces no weights"
