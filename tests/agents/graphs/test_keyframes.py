"""Whole-body key poses, and joining them with what was learned."""

import shutil
import subprocess
import sys

import numpy as np
import pytest

from leitai_agents.graphs.authoring import LIBRARY, load_graph, load_unlearned, make_graph
from leitai_agents.graphs.posing import Poser
from leitai_combat.body.loading import boxer
from leitai_combat.errors import InputError


def motion(*keys):
    times = [0.2 * (index + 1) for index in range(len(keys))]
    move = {"whole_body": True, "times": times, "keys": keys}
    return make_graph("test", moves={"move": move}).moves[0].reference


def test_planted_feet_stay_in_place_while_the_root_moves():
    frames, poser = motion({"root_up": -0.2, "root_turn": 15, "root_forward": 0.1}), Poser(boxer())
    np.testing.assert_allclose(frames[-1, :3] - frames[0, :3], [0.1, 0, -0.2], atol=1e-9)
    feet = np.array([poser.feet(qpos)[:, :3] for qpos in frames])
    assert np.ptp(feet, axis=0).max() < 0.01


def test_a_posed_leg_leaves_the_floor_and_comes_back_to_its_place():
    frames, poser = motion({"left_hip_flex": 90, "left_knee": 90}, {}), Poser(boxer())
    left, right = np.array([poser.feet(qpos)[:, :3] for qpos in frames]).swapaxes(0, 1)
    assert left[10, 2] > 0.3
    np.testing.assert_allclose(left[-1], left[0], atol=1e-3)
    assert np.ptp(right, axis=0).max() < 1e-3


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ({"root_up": 0.3}, "at 0.2 s left_foot is planted, but is .* cm out of reach"),
        ({"root_up": 30}, "root_up: must be from -1 to 1 m"),
        ({"root_foward": 0.1}, "did you mean 'root_forward'"),
    ],
)
def test_a_wrong_key_is_refused_by_its_fault(key, message):
    with pytest.raises(InputError, match=message):
        motion(key)


def test_balancing_is_boxing_plus_learned_moves_from_the_bodys_own_feet():
    boxing, balancing = load_graph("boxing"), load_graph("balancing")
    for move in balancing.moves:
        assert (move.feedback is not None) == move.whole_body == (move.name not in boxing.names)
    assert "front_kick" in balancing.moves[0].next
    assert balancing.moves[0].carriage is None
    assert (LIBRARY / "balancing.npz").stat().st_size < 2**20


def test_kickboxing_has_the_same_names_and_tracks_its_kicks_from_the_boxing_stance():
    kickboxing = load_graph("kickboxing")
    assert kickboxing.names == load_graph("balancing").names
    assert not kickboxing.moves[kickboxing.index("front_kick")].whole_body
    assert kickboxing.moves[0].carriage == pytest.approx(load_graph("boxing").moves[0].carriage)


def test_changing_an_upper_body_move_needs_no_learning(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text('extends = "kickboxing"\n[moves.jab]\ntimes = [0.2]\nkeys = [{left_elbow = 0}]')
    graph = load_graph(path)
    assert graph.moves[graph.index("jab")].ticks == 10
    assert graph.moves[graph.index("standing_jab")].feedback is not None


def test_changing_a_learned_move_asks_for_learning(tmp_path):
    path = tmp_path / "mine.toml"
    shutil.copy(LIBRARY / "balancing.npz", tmp_path / "mine.npz")
    path.write_text(
        'extends = "kickboxing"\nlearned = "mine.npz"\n[moves.stand]\nkeys = [{root_up = -0.1}]'
    )
    with pytest.raises(InputError, match=r"moves.stand: .* changed since .*mine.npz.*leitai learn"):
        load_graph(path)
    assert all(move.feedback is None for move in load_unlearned(path).moves)


def test_loading_a_learned_graph_does_not_import_scikit_learn():
    code = (
        "import sys; from leitai_agents.graphs.authoring import load_graph; "
        "load_graph('kickboxing'); sys.exit('sklearn' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
