"""Graphs, strategies and bundles follow a body that is not the boxer."""

import shutil

import mujoco
import numpy as np
import pytest

from leitai_agents.footwork import weights
from leitai_agents.graphs.authoring import load_graph, make_graph
from leitai_agents.graphs.carriage import motion_of
from leitai_agents.graphs.fitting import fit_graph
from leitai_agents.strategy.bundles import bundle_strategy, open_bundle
from leitai_agents.strategy.eligibility import check_entrant
from leitai_agents.strategy.schema import load_strategy
from leitai_combat.body.body import solo_model
from leitai_combat.body.loading import FOLDER, boxer, load_body
from leitai_combat.errors import InputError
from leitai_combat.rules import load_rules


def hand_path(body, move):
    model = solo_model(body)
    data, path = mujoco.MjData(model), []
    for data.qpos[:] in motion_of(body, move.poses, move.carried(body)):
        mujoco.mj_kinematics(model, data)
        path.append(data.geom(move.striker).xpos - data.geom(body.roles.chest).xpos)
    return np.array(path)


@pytest.mark.parametrize("name", ["jab", "cross", "body_jab"])
def test_a_punch_fitted_to_a_body_with_other_joints_goes_the_same_way(samples, name):
    stick, graph = load_body(samples / "body-1.toml"), load_graph("boxing")
    old, new = (one.moves[graph.index(name)] for one in (graph, fit_graph(graph, stick)))
    wanted, found = hand_path(boxer(), old), hand_path(stick, new)
    farthest = wanted[:, 0].argmax()
    assert np.linalg.norm(found[farthest] - wanted[farthest]) < 0.2
    assert found[farthest, 0] > found[0, 0] + 0.15
    assert new.carriage is None  # its legs have five joints
    assert fit_graph(load_graph("templates"), stick).moves[1].poses[0] == pytest.approx(stick.guard)


def test_the_giant_and_the_boxer_stay_up_and_hit_each_other(new_bout, play):
    play(bout := new_bout("giant", "brawler", round_seconds=12))
    cards = bout.result(0).fighters
    assert [entrant.body for entrant in bout.scene.seats] == ["giant", "boxer"]
    assert all(card.landed and not card.slips for card in cards)
    assert not cards[0].falls  # though it may knock the lighter boxer down


@pytest.fixture
def tall(tmp_path):
    """A strategy file whose body is a user's copy of the giant, with its footwork."""
    (folder := tmp_path / "bodies").mkdir()
    roles = (FOLDER / "giant.toml").read_text().replace('"giant.xml"', '"frame.xml"')
    (folder / "tall.toml").write_text(roles)
    shutil.copy(FOLDER / "giant.xml", folder / "frame.xml")
    giant = load_body("giant")
    weights.save_footwork(folder / "tall.npz", giant, weights.footwork_of(giant))
    (tmp_path / "moves.toml").write_text(
        'body = "bodies/tall.toml"\n[moves.flick]\ntimes = [0.2]\nkeys = [{ left_wrist = 25 }]'
    )
    (file := tmp_path / "mine.toml").write_text(
        'extends = "guard"\nbody = "bodies/tall.toml"\ngraph.source = "moves.toml"'
    )
    return file


def test_a_body_travels_with_its_strategy_and_fights_the_same(tall, new_bout, play):
    original = load_strategy(tall)
    bundle = bundle_strategy(original)
    shutil.rmtree(tall.parent)
    travelled = open_bundle(bundle, "mine")
    assert bundle_strategy(travelled) == bundle
    bouts = [new_bout(one, round_seconds=0.5) for one in (original, travelled)]
    for bout in bouts:
        play(bout)
    assert bouts[0].result(0).digest == bouts[1].result(0).digest


def test_the_rules_may_bar_a_body(tall):
    check_entrant(load_strategy("giant"), load_rules().changed(bodies="built_in"))
    for strategy, bodies in ((tall, "built_in"), ("giant", "boxer")):
        with pytest.raises(InputError, match=f'barred by the rule bodies = "{bodies}"'):
            check_entrant(load_strategy(strategy), load_rules().changed(bodies=bodies))


def test_missing_or_damaged_footwork_is_explained(tall):
    (file := tall.parent / "bodies" / "tall.npz").write_bytes(b"not a zip")
    with pytest.raises(InputError, match="not a footwork file"):
        check_entrant(load_strategy(tall), load_rules())
    file.unlink()
    with pytest.raises(InputError, match=r"no footwork yet.*train footwork --body"):
        check_entrant(load_strategy(tall), load_rules())


def test_kicks_fit_only_the_body_that_learned_them():
    with pytest.raises(InputError, match="fits only the body 'boxer', not 'giant'"):
        load_strategy("kickboxer").changed(body="giant")


def test_a_graph_names_the_joints_of_its_own_body():
    flick = {"flick": {"times": [0.2], "keys": [{"left_wrist": 20}]}}
    assert make_graph("mine", body="giant", moves=flick).body is load_body("giant")
    with pytest.raises(InputError, match="unknown joint 'left_wrist'"):
        make_graph("mine", moves=flick)
