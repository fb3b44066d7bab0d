"""Learning a graph, and what the shipped one has learned."""

import numpy as np
import pytest
from PIL import Image

from leitai.cli.learn import learn
from leitai_agents.graphs.authoring import load_graph, make_graph
from leitai_agents.graphs.store import graph_bytes
from leitai_agents.training.samcon import robustness
from leitai_agents.training.samcon.cost import Cost
from leitai_agents.training.samcon.fragments import Fragments
from leitai_agents.training.samcon.improved import Distribution
from leitai_agents.training.samcon.loop import learn_graph
from leitai_agents.training.samcon.robustness import upright_share, without_feedback
from leitai_agents.training.samcon.simulation import Simulator
from leitai_agents.training.samcon.trials import random_pushes, random_walks, try_walks
from leitai_combat.errors import InputError
from leitai_combat.world.scene import STEP, STEPS_PER_TICK

STAND = {"whole_body": True, "times": [0.1], "keys": [{}]}


def standing():
    return make_graph("standing", moves={"stand": STAND})


@pytest.fixture(scope="module")
def learned():
    return learn_graph(standing(), iterations=2)


@pytest.fixture
def kickboxer():
    with Simulator(Fragments(load_graph("balancing")), 1) as simulator:
        yield simulator


def walks(simulator, count, seconds):
    random = np.random.default_rng(1)
    chosen = random_walks(simulator, count, seconds, random)
    return try_walks(simulator, Cost(simulator), chosen, random)


def test_feedback_learned_in_lanes_keeps_up_a_body_in_mujoco_that_falls_without_it(learned):
    with Simulator(Fragments(learned), 1) as simulator:
        assert upright_share(walks(simulator, 6, 8.0)) == 1
        simulator.use(without_feedback(simulator.fragments.policy()))
        assert upright_share(walks(simulator, 6, 8.0)) < 0.5


def test_threads_and_an_interruption_change_no_bit(learned, tmp_path):
    steps = []

    def interrupt(done, total):
        if done == 2:
            raise KeyboardInterrupt

    options = {"iterations": 2, "workers": 3, "checkpoint": tmp_path / "checkpoint"}
    with pytest.raises(KeyboardInterrupt):
        learn_graph(standing(), progress=interrupt, **options)
    resumed = learn_graph(standing(), progress=lambda done, total: steps.append(done), **options)
    assert min(steps) == 2
    assert graph_bytes(resumed) == graph_bytes(learned)


def test_a_damaged_checkpoint_is_named_and_kept(tmp_path):
    (tmp_path / "checkpoint").write_bytes(b"PK\x03\x04")
    with pytest.raises(InputError, match="checkpoint: cannot be resumed"):
        learn_graph(standing(), checkpoint=tmp_path / "checkpoint")
    assert (tmp_path / "checkpoint").exists()


def test_an_impossible_motion_is_refused_by_its_fragment():
    aloft = {"root_up": 0.9, "left_knee": 40, "right_knee": 40}
    hover = {"whole_body": True, "times": [0.1, 0.2], "keys": [{}, aloft]}
    graph = make_graph("magic", moves={"stand": STAND | {"next": ["hover"]}, "hover": hover})
    with pytest.raises(InputError, match=r"magic: cannot learn fragment 2 of hover \(0.1 to 0.2 s"):
        learn_graph(graph, iterations=1)


def test_a_distribution_moves_to_the_best_samples():
    random, best = np.random.default_rng(0), np.array([0.3, -0.2])
    spread = Distribution(np.zeros(2), 0.01 * np.eye(2))
    for _ in range(12):
        samples = spread.draw(64, random)
        spread.adapt(samples[np.argsort(np.linalg.norm(samples - best, axis=1))[:12]])
    np.testing.assert_allclose(spread.mean, best, atol=0.02)
    assert np.trace(spread.covariance) < 0.02


def test_walks_follow_the_edges_and_visit_every_fragment(kickboxer):
    fragments = kickboxer.fragments
    cover = fragments.cover(np.random.default_rng(0), 5)
    assert np.bincount(np.concatenate(cover), minlength=len(fragments)).min() >= 5
    for walk in cover:
        assert walk[0] in fragments.entries
        assert all(walk[at] in fragments.successors[walk[at - 1]] for at in range(1, len(walk)))


def test_a_walk_rests_only_in_a_fragment_that_may_follow_itself(kickboxer):
    fragments = kickboxer.fragments
    stand, kick = fragments.of_move["stand"][-1], fragments.of_move["front_kick"][0]
    assert fragments.with_rest([kick, stand], 2) == [kick, stand, stand, stand]
    assert fragments.with_rest([stand, kick], 2) == [stand, kick]


def test_the_kickboxer_survives_random_walks_by_its_feedback(kickboxer):
    assert upright_share(walks(kickboxer, 4, 30.0)) == 1
    kickboxer.use(without_feedback(kickboxer.fragments.policy()))
    assert upright_share(walks(kickboxer, 4, 30.0)) == 0


def test_the_kickboxer_takes_pushes_in_stance(kickboxer):
    random, stance = np.random.default_rng(2), [*kickboxer.fragments.of_move["stand"]] * 40
    pushes = random_pushes(30, 100.0, (1.0, 1.5), random)
    runs = try_walks(kickboxer, Cost(kickboxer), [stance] * 30, random, pushes)
    assert upright_share(runs) >= 0.9


@pytest.mark.parametrize("name", ["front_kick", "round_kick"])
def test_a_kick_is_fast_where_an_opponents_abdomen_would_be(kickboxer, name):
    random, kick = np.random.default_rng(3), [*kickboxer.fragments.of_move[name]]
    runs = try_walks(kickboxer, Cost(kickboxer), [kick] * 12, random)
    poses = np.mean([run.qpos[:24] for run in runs], axis=0)
    foot = kickboxer.samples(poses, np.zeros((len(poses), kickboxer.model.nv)))["effectors"][:, 0]
    speeds = np.linalg.norm(np.gradient(foot, STEP * STEPS_PER_TICK, axis=0), axis=1)
    there = (foot[:, 0] > 0.85) & (abs(foot[:, 1]) < 0.2) & (foot[:, 2] > 0.95)
    assert speeds[there].max() >= 4


def test_the_command_writes_a_graph_a_report_and_a_filmstrip(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(robustness, "WALKS", 2)
    source = tmp_path / "still.toml"
    source.write_text("[moves.stand]\nwhole_body = true\ntimes = [0.1]\nkeys = [{}]")
    learn(str(source), out=tmp_path / "still.npz", iterations=2, workers=1)
    written = {path.name for path in tmp_path.iterdir()} - {source.name}
    assert written == {"still.npz", "still.filmstrip.png"}
    assert load_graph(tmp_path / "still.npz").moves[0].feedback.gains.any()
    assert "100% left alone" in capsys.readouterr().out
    with Image.open(tmp_path / "still.filmstrip.png") as picture:
        assert picture.width > picture.height


@pytest.mark.parametrize(
    ("sources", "out", "message"),
    [
        ([], "out.npz", "give one TOML graph"),
        (["balancing", "a.npz"], "out.npz", "give one TOML graph"),
        (["boxing"], "out.npz", "nothing to learn"),
        (["clip.bvh"], "out.npz", "retarget it first"),
        (["a.npz"], "out.npz", "a.npz: cannot be read"),
        (["a.npz", "b/A.npz"], "out.npz", "both be the move 'a'"),
        (["a.npz"], "a.npz", "in use for something else"),
        (["balancing"], "out.toml", "must end in .npz"),
        (["balancing"], "nowhere/out.npz", "there is no folder"),
    ],
)
def test_the_command_refuses_bad_input_at_once(tmp_path, monkeypatch, sources, out, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        learn(*sources, out=tmp_path / out)
    assert not list(tmp_path.iterdir())
