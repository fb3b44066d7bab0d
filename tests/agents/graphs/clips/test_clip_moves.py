"""Moves from clips. The clips are shipped moves, performed elsewhere and badly."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest

import leitai
from leitai_agents.graphs.carriage import HIPS, motion_of
from leitai_agents.graphs.clips.reference import ReferenceMotion
from leitai_agents.graphs.clips.strikes import Survey
from leitai_agents.graphs.store import graph_bytes
from leitai_agents.graphs.techniques import Techniques
from leitai_agents.mocap.reference import save_reference
from leitai_agents.strategy.bundles import Bundle, bundle_strategy, open_bundle
from leitai_combat.body.kinematics import carried, yaw
from leitai_combat.body.loading import boxer
from leitai_combat.body.quaternions import apply
from leitai_combat.errors import InputError
from leitai_combat.world.scene import TICK

SHARED = Path(__file__).parents[5] / "shared" / "mocap"
GRAPH = 'extends = "boxing"\n[moves.mine]\nclip = "{}"\n'


def named(graph, name):
    return graph.moves[graph.index(name)]


@cache
def shipped(name):
    move = named(leitai.load_graph("kickboxing"), name)
    return motion_of(boxer(), move.poses, move.carried(boxer()))


def performed(*names, facing=2.0):
    motion = np.vstack([shipped(name) for name in names])
    return carried(motion, boxer().standing(), boxer().standing(3, -2, facing))


def saved(path, qpos, body=None):
    time = TICK * np.arange(len(qpos))
    save_reference(path, ReferenceMotion(body or "boxer", boxer().joints, "", time, qpos))
    return path


@pytest.fixture
def make(tmp_path):
    def make(qpos, body="boxer", **move):
        moves = {"mine": {"clip": saved(tmp_path / "clip.npz", qpos)} | move}
        return leitai.make_graph("test", body=body, moves=moves).moves[0]

    return make


def toes(move):
    return Techniques(boxer(), {}).knot_at(move.poses, move.carriage).pivots[:, :HIPS]


@pytest.mark.parametrize(
    "name", ["jab", "cross", "left_hook", "right_hook", "uppercut", "body_cross", "front_kick"]
)
def test_a_strike_is_found_and_aimed_ahead_wherever_it_was_thrown(make, name):
    move, authored = make(performed(name)), named(leitai.load_graph("kickboxing"), name)
    assert move.striker == authored.striker
    assert (move.target == "head") == (authored.target == "head")
    if name != "left_hook":  # whose turn of the hips is near the limit for a step
        assert (move.step[0] > 0) == (name == "jab")
    assert move.action[0] < move.action[1] <= move.leave_from
    assert abs(move.action[1] - (25 if "kick" in name else authored.action[1])) <= 3
    turn = yaw(move.carriage[0, HIPS, 3:]) - yaw(authored.carriage[0, HIPS, 3:])
    assert abs(np.degrees(turn)) < 15
    assert (move.poses[:, boxer().legs] == boxer().guard[boxer().legs]).all()


def test_a_head_that_looks_aside_does_not_spoil_the_aim(make):
    aside = performed("cross")
    aside[:, 7 + boxer().index("neck_turn")] += np.radians(20)
    np.testing.assert_allclose(make(aside).carriage, make(performed("cross")).carriage, atol=0.03)


def test_a_hop_is_taken_out_and_the_feet_stay_still_on_the_floor(make):
    hopping = performed("cross")
    share = np.linspace(0, 1, len(hopping))
    hopping[:, :3] += np.column_stack([0.3 * share, 0 * share, 0.06 * np.sin(np.pi * share)])
    move = make(hopping)
    assert np.ptp(toes(move), axis=0).max() < 1e-6
    assert np.abs(toes(move)[..., 2]).max() < 1e-6
    np.testing.assert_allclose(move.carriage, make(performed("cross")).carriage, atol=0.02)
    assert apply(move.carriage[:, 1, 3:], np.eye(3)[0])[:, 2].min() < -0.4  # the heel rises


def test_a_punch_is_thrown_from_the_fighters_own_footing(make):
    stance = Techniques(boxer(), {}).stance.pivots[:HIPS]
    np.testing.assert_allclose(toes(make(performed("jab")))[0], stance, atol=0.005)


def test_a_kick_keeps_its_height_and_cannot_be_left_until_the_foot_is_down(make):
    move = make(performed("front_kick"))
    assert move.carriage[:, 0, 2].max() > 0.8
    assert move.carriage[move.leave_from, 0, 2] < 0.15
    assert np.ptp(toes(move)[:, 1], axis=0).max() < 1e-6


def test_a_clip_with_no_strike_is_a_plain_move(make):
    move = make(performed("high_block"))
    assert (move.striker, move.target, move.ticks) == (None, None, len(shipped("high_block")) - 1)


def test_a_long_clip_gives_its_commonest_strike_or_that_of_the_striker_named(make):
    long = performed("guard", "jab", "guard", "cross", "guard", "jab", "guard")
    assert (make(long).striker, make(long, striker="Right Hand").striker) == boxer().hands
    assert make(long).ticks * TICK < 0.8
    start = len(shipped("guard")) * 2 + len(shipped("jab"))
    chosen = make(long, frames=[start, start + 30])
    assert (chosen.striker, chosen.ticks) == ("right_hand", 30)


def test_what_is_given_is_not_found(make):
    given = {"target": "abdomen", "action": [0.1, 0.2], "leave_from": 0.3, "forward": 0.2}
    move = make(performed("high_block"), striker="right_hand", **given)
    assert (move.striker, move.target, move.action) == ("right_hand", "abdomen", (5, 10))
    assert (move.leave_from, move.step[0], 15 in move.cuts) == (15, 0.2, True)


def test_a_clip_may_be_mirrored_or_played_by_another_body(make):
    cross, mirrored = make(performed("cross")), make(performed("cross"), mirrored=True)
    assert mirrored.striker == "left_hand"
    turns = [yaw(move.carriage[:, HIPS, 3:]) for move in (mirrored, cross)]
    np.testing.assert_allclose(turns[0], -turns[1])
    giant, large = leitai.load_body("giant"), make(performed("cross"), body="giant")
    assert (large.striker, large.poses.shape[1]) == (giant.hands[1], len(giant.joints))


def test_a_southpaws_clip_is_mirrored_into_the_graphs_stance_unless_it_is_told_not_to_be(make):
    jab = named(leitai.load_graph("southpaw"), "jab")
    clip = motion_of(boxer(), jab.poses, jab.carriage)
    assert make(clip).striker == "left_hand"
    for given in ({"mirrored": False}, {"striker": "right_hand"}):
        kept = make(clip, **given)
        assert kept.striker == "right_hand"
        assert kept.carriage[0, 1, 0] > kept.carriage[0, 0, 0]


def test_it_joins_boxing_and_can_take_the_place_of_a_keyed_move(tmp_path):
    saved(tmp_path / "Cross.npz", performed("cross"))
    text = GRAPH.format("cross.npz") + '[moves.jab]\nclip = "cross.npz"\n'
    (tmp_path / "base.toml").write_text(text)
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/other.toml").write_text('extends = "../base.toml"\nmirrored = true')
    graph = leitai.load_graph(tmp_path / "base.toml")
    assert "mine" in graph.moves[0].next
    assert named(graph, "mine").next == graph.moves[0].next
    assert named(graph, "jab").striker == "right_hand"
    assert named(leitai.load_graph(tmp_path / "sub/other.toml"), "mine").striker == "left_hand"


def test_an_entry_may_hold_a_reference_motion_but_no_bvh(tmp_path):
    strategy = '[graph]\nsource = "moves.toml"'
    clip = saved(tmp_path / "a.npz", performed("cross")).read_bytes()
    files = {"moves.toml": GRAPH.format("a.npz").encode(), "a.npz": clip}
    entry = open_bundle(Bundle(strategy, files), "entry")
    sent = open_bundle(bundle_strategy(entry), "sent")
    assert named(sent.load_graph(), "mine").striker == "right_hand"
    assert graph_bytes(sent.load_graph()) == graph_bytes(entry.load_graph())
    with pytest.raises(InputError, match=r"run `leitai retarget a.bvh a.npz`"):
        open_bundle(Bundle(strategy, {"moves.toml": GRAPH.format("a.bvh").encode()}), "entry")
    outside = GRAPH.format((tmp_path / "a.npz").as_posix()).encode()
    with pytest.raises(InputError, match="only what came with the strategy"):
        open_bundle(Bundle(strategy, {"moves.toml": outside}), "entry")


@pytest.mark.parametrize(
    ("move", "message"),
    [
        ({"frames": [5, 2]}, "frames: the first must come before the last"),
        ({"frames": [5, 900]}, "frames: 5:900 is not a range within 0:23"),
        ({"frames": [5, 6]}, "must last from 0.1 to 300 s"),
        ({"clip": 3}, "clip: must be the name of a file"),
        ({"clip": "absent.npz"}, "absent.npz: cannot be read"),
        ({"clip": "hook.fbx"}, "a clip is a .bvh file, or a .npz"),
        ({"times": [0.1], "keys": [{}]}, "both a clip and key poses"),
        ({"whole_body": True}, "a clip is tracked"),
        ({"striker": "knee"}, "striker"),
        ({"target": "head"}, "no strike was found"),
        ({"action": [0.1, 5]}, "action: must be two rising times within"),
        ({"clip": None}, "needs `times` and `keys`, or a `clip`"),
    ],
)
def test_a_mistake_is_named_with_its_move(make, move, message):
    with pytest.raises(InputError, match=rf"test: moves\.mine: .*{message}"):
        make(performed("high_block"), **move)


def test_too_many_frames_are_refused_with_a_list_of_the_strikes(make):
    long = performed("guard", "cross", *["guard"] * 25)
    with pytest.raises(InputError, match=r"limit of 10 s.*found: right_hand \[\d+, \d+\]$"):
        make(long, frames=[3, 560])


def test_a_fall_or_an_unknown_body_is_refused(make, tmp_path):
    lying = performed("guard")
    lying[10:, 3:7] = (0.5**0.5, 0, -(0.5**0.5), 0)
    with pytest.raises(InputError, match=r"is off its feet after 0\.20 s"):
        make(lying)
    with pytest.raises(InputError, match="made for the body 'stick'"):
        make(lying, clip=saved(tmp_path / "stick.npz", performed("jab"), body="stick"))


@pytest.mark.skipif(not SHARED.is_dir(), reason="needs the shared clips")
def test_a_recorded_hook_becomes_a_left_to_the_head():
    hook = {"clip": SHARED / "snu_boxing_hook_left.bvh", "frames": [182, 212]}
    move = leitai.make_graph("test", moves={"hook": hook}).moves[0]
    assert (move.striker, move.target, move.ticks) == ("left_hand", "head", 50)
    (strike,) = Survey(boxer(), motion_of(boxer(), move.poses, move.carriage)).strikes()
    assert abs(np.degrees(strike.bearing)) < 5
