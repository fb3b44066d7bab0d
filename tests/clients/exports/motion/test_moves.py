"""Move labels, of made-up motion and of real bouts."""

import dataclasses
import itertools

import numpy as np
import pytest

import leitai
from leitai.exports.motion.moves import SEEN_MOVES, seen_moves
from leitai.exports.motion.rates import Rates
from leitai.exports.motion.smpl import NAMES
from leitai_combat.records.replay import Command, Inspector

NOTES = [Inspector(t, 0, {"move": m}) for t, m in ((0, "guard"), (0.4, "poke"), (0.8, "guard"))]
PATHS = {
    "jab": ("left_wrist", (0.15, 0, 0), (0.55, 0, 0.05)),
    "cross": ("right_wrist", (0.15, 0, 0), (0.55, 0, 0.05)),
    "left_hook": ("left_wrist", (0.25, 0.4, 0), (0.55, 0, 0)),
    "right_uppercut": ("right_wrist", (0.25, 0, -0.4), (0.55, 0, 0)),
    "left_kick": ("left_foot", (0.1, 0, -0.8), (0.8, 0, 0)),
}
"""A joint, and its places before and after, from the shoulder or the hip. The opponent is at +x."""


def labels(arrays, seat=0, which="moves"):
    return arrays["move_names"][arrays[which][:, seat]]


def runs(names):
    return [name for name, _ in itertools.groupby(names)]


def test_with_no_notes_punches_are_told_from_the_motion(arrays):
    assert arrays["move_sources"].tolist() == ["motion", "motion"]
    punching = labels(arrays) != "guard"
    assert runs(punching) == [False, True, False, True, False]
    assert punching[[30, 100]].all()
    assert runs(labels(arrays, 1)) == ["guard"]


@pytest.mark.parametrize("name", PATHS)
def test_each_strike_is_told_by_its_path(footage, arrays, name):
    joint, before, after = PATHS[name]
    base = joint.replace("wrist", "shoulder").replace("foot", "hip")
    positions = np.tile(arrays["smpl_positions"][-1], (251, 1, 1, 1))
    share = np.interp(footage.times, (1, 1.1, 1.2, 4), (0, 1, 1, 0))[:, None]
    own = dict(zip(NAMES, positions[:, 0].swapaxes(0, 1), strict=True))
    own[joint][:] = own[base] + before + share * np.subtract(after, before)
    quiet = dataclasses.replace(footage, blows=())
    seen = np.take(SEEN_MOVES, seen_moves(footage.replay, quiet, Rates(quiet), positions)[:, 0])
    assert runs(seen) == ["guard", name, "guard"]
    assert seen[[48, 53, 60, 70]].tolist() == ["guard", name, name, "guard"]


def test_a_fighter_on_the_floor_is_down(write_bout, arrays_of, tmp_path):
    def lie(qpos):
        qpos[2:7] = (0.15, 0.5**0.5, 0, -(0.5**0.5), 0)
        return qpos

    arrays = arrays_of(write_bout(tmp_path / "a.leitai", change=lie))
    assert (runs(labels(arrays)), runs(labels(arrays, 1))) == (["down"], ["guard"])


def test_a_graph_names_its_own_moves_unless_plans_are_left_out(write_bout, arrays_of, tmp_path):
    path = write_bout(tmp_path / "a.leitai", entries=NOTES)
    arrays = arrays_of(path)
    assert arrays["move_sources"].tolist() == ["graph", "motion"]
    assert np.flatnonzero(labels(arrays) == "poke").tolist() == list(range(21, 41))
    assert labels(arrays, which="seen_moves")[100] != "guard"
    assert "poke" not in arrays_of(path, plans=False)["move_names"]


@pytest.mark.parametrize(
    "entries",
    [[Inspector(0, 0, {"move": "stance"})], [*NOTES, Command(0, 0, "send", ("targets", {}))]],
    ids=["whole body", "joint targets"],
)
def test_a_fighter_that_no_graph_drives_is_labelled_too(write_bout, arrays_of, tmp_path, entries):
    arrays = arrays_of(write_bout(tmp_path / "a.leitai", entries=entries))
    assert runs(labels(arrays) != "guard") == [False, True, False, True, False]


def test_a_real_jab_has_both_labels(arrays_of, tmp_path):
    def coach(corners):
        if round(corners[0].observation.time, 2) == 0.5:
            corners[0].request("jab")

    leitai.fight("guard", "guard", seconds=1.5, coach=coach, replay=tmp_path / "a.leitai")
    arrays = arrays_of(tmp_path / "a.leitai")
    assert runs(labels(arrays)) == ["guard", "jab", "guard"]
    striking = labels(arrays, which="seen_moves") != "guard"
    assert striking[labels(arrays) == "jab"].any()
    assert not striking[10:25].any()
