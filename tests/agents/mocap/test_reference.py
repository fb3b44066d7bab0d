"""The reference motion file."""

import dataclasses
import zipfile
from pathlib import Path

import numpy as np
import pytest

from leitai_agents.mocap import reference
from leitai_agents.mocap.reference import load_reference, save_reference
from leitai_combat.body.body import ROOT_QPOS
from leitai_combat.body.loading import boxer
from leitai_combat.errors import InputError
from leitai_combat.records.replay_scene import compile_scene

SAMPLE = Path(__file__).parents[2] / "samples" / "reference-1.npz"


def test_a_format_1_file_still_loads():
    motion = load_reference(SAMPLE)
    assert motion.body == "boxer"
    np.testing.assert_allclose(motion.time, np.arange(7) / 30, atol=1e-5)
    assert motion.qpos.shape == (7, compile_scene(motion.mjcf).nq)
    elbow = np.degrees(motion.qpos[:, ROOT_QPOS + motion.joints.index("left_elbow")])
    assert elbow[0] > 100
    assert elbow[-1] < 25


def test_saving_and_loading_changes_nothing(tmp_path):
    motion = load_reference(SAMPLE)
    save_reference(tmp_path / "copy.npz", motion)
    copy = load_reference(tmp_path / "copy.npz")
    np.testing.assert_equal(dataclasses.asdict(copy), dataclasses.asdict(motion))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 2, "qpos": None}, "format 2 needs a newer Leitai"),
        ({"version": None}, "no array named 'version'"),
        ({"body": "giant"}, "made for the body 'giant'"),
        ({"mjcf": np.array([{}], dtype=object)}, "'mjcf' cannot be of type object"),
        ({"qpos": np.zeros((7, 3))}, r"'qpos' is \(7, 3\)"),
        ({"time": "soon"}, "'time' cannot be of type"),
        ({"time": np.zeros(7)}, "does not rise"),
        ({"time": np.full(7, np.nan)}, "not finite"),
    ],
)
def test_a_wrong_file_is_refused_by_its_fault(tmp_path, changes, message):
    with np.load(SAMPLE) as file:
        arrays = {name: value for name, value in {**file, **changes}.items() if value is not None}
    np.savez(tmp_path / "wrong.npz", **arrays)
    with pytest.raises(InputError, match=rf"wrong\.npz: .*{message}"):
        load_reference(tmp_path / "wrong.npz", boxer())


def test_a_cut_or_corrupted_file_is_refused(save):
    whole = SAMPLE.read_bytes()
    for content in (b"", whole[:-40], whole[:1500] + bytes(40) + whole[1540:]):
        with pytest.raises(InputError, match="not a reference motion"):
            load_reference(save(content, "cut.npz"))


def test_a_file_that_unpacks_past_the_limit_is_not_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(reference, "MAX_BYTES", 2**20)
    with zipfile.ZipFile(tmp_path / "big.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("version.npy", bytes(2**21))
    with pytest.raises(InputError, match="limit of 1 MB"):
        load_reference(tmp_path / "big.npz")
