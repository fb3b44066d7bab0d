import os

import numpy as np
import pytest

from leitai_agents.footwork.weights import footwork_of, load_footwork
from leitai_agents.graphs.authoring import load_graph
from leitai_agents.training.environment import WalkingEnvironment
from leitai_agents.training.networks import new_tracker, transfer
from leitai_agents.training.repertoire import training_moves
from leitai_agents.training.simulators import LaneSimulator
from leitai_agents.training.tasks import CommandTask
from leitai_combat.body.loading import boxer, load_body


def test_the_task_rewards_the_trained_tracker_above_the_bare_gait():
    footwork, means, failures = footwork_of(boxer()), [], []
    for trained in (True, False):
        random = np.random.default_rng(0)
        moves = training_moves(boxer(), 4, random, None)
        env = WalkingEnvironment(boxer(), footwork, 64, LaneSimulator, 1, moves=moves)
        task = CommandTask(env, random)
        task.difficulty = 0.5
        task.look()
        steps = [task.step(env.crowd.decide() * trained) for _ in range(150)]
        means.append(np.mean([step.rewards[:, 0] for step in steps]))
        failures.append(np.sum([step.failed for step in steps]))
    assert means[0] > 1.15 * means[1]
    assert failures[0] < failures[1] / 2


def test_training_resumes_after_an_interruption_and_writes_weights_that_need_no_torch(tmp_path):
    if os.environ.get("CI") != "true":
        pytest.importorskip("torch", reason="needs the train extra")
    from leitai_agents.training.runs import train_footwork

    out = tmp_path / "footwork.npz"
    for update in train_footwork(boxer(), out, 53, 0, 1, fighters=8):
        if update.done == 51:
            break
    before = load_footwork(out, boxer()).network.layers[0]
    resumed = train_footwork(boxer(), out, 53, 0, 1, fighters=8)
    assert [update.done for update in resumed] == [51, 52, 53]
    after = load_footwork(out, boxer()).network.layers[0]
    assert 0 < np.abs(after - before).max() < 0.02
    assert list(tmp_path.iterdir()) == [out]

    trained = out.read_bytes()
    next(train_footwork(boxer(), out, 1, 1, 1, fighters=8))
    assert out.read_bytes() == trained, "a training that has not ended replaces no weights"


def test_fine_tuning_starts_from_the_tracker_and_keeps_its_other_skills(tmp_path):
    if os.environ.get("CI") != "true":
        pytest.importorskip("torch", reason="needs the train extra")
    from leitai_agents.training.runs import train_footwork, train_rising

    shipped, out = footwork_of(boxer()), tmp_path / "tuned.npz"
    graph = load_graph("templates")
    list(train_footwork(boxer(), out, 2, 0, 1, fighters=16, start=shipped, graph=graph))
    tuned = load_footwork(out, boxer())
    assert 0 < np.abs(tuned.network.layers[0] - shipped.network.layers[0]).max() < 0.02
    np.testing.assert_equal(tuned[1:], shipped[1:])

    list(train_rising(boxer(), tuned, out, 2, 0, 1, fighters=16, start=shipped.rising))
    risen = load_footwork(out, boxer())
    assert (
        0 < np.abs(risen.rising.network.layers[0] - shipped.rising.network.layers[0]).max() < 0.03
    )
    np.testing.assert_equal(risen[:2], tuned[:2])


def test_a_network_carried_to_another_body_acts_alike_on_the_joints_that_they_share():
    old, giant = footwork_of(boxer()).network, load_body("giant")
    new = transfer(old, new_tracker(giant, np.random.default_rng(0)))
    seen = dict(zip(new.inputs, np.random.default_rng(1).normal(size=len(new.inputs)), strict=True))

    def offsets(network):
        values = np.array([seen[name] for name in network.inputs])
        for weights, bias in zip(network.layers[::2], network.layers[1::2], strict=True):
            values = np.tanh(values) @ weights + bias
        return dict(zip(network.joints, values * network.gains, strict=True))

    assert offsets(new) == pytest.approx(dict.fromkeys(giant.joints, 0) | offsets(old), abs=1e-4)


def test_the_training_moves_are_many_and_stand_on_the_floor_in_both_stances():
    moves = training_moves(boxer(), 12, np.random.default_rng(0))
    leads = {np.sign(move.carriage[0, 0, 0] - move.carriage[0, 1, 0]) for move in moves}
    assert leads == {-1, 1}
    assert len({move.poses.tobytes() for move in moves}) > 0.7 * len(moves)
    assert min(move.carriage[:, :2, 2].min() for move in moves) > -0.03
    assert any(move.carriage[:, :2, 2].max() > 0.5 for move in moves)
