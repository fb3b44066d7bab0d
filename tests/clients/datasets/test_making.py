import csv
import json
import shutil

import numpy as np
import pytest

import leitai
from leitai.cli import main
from leitai_agents.shadows.controller import REGISTER

OPTIONS = {"arenas": ["ring", "steps"], "splits": (2, 1, 0), "seconds": 3, "workers": 1}


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    out = tmp_path_factory.mktemp("boxing")
    line = "dataset scripted --bouts 3 --arenas Steps ring --splits 2 1 0 --seconds 3 --workers 1"
    main([*line.split(), "--out", str(out)])
    return out


@pytest.fixture
def folder(first, tmp_path):
    return shutil.copytree(first, tmp_path / "copy")


def rows(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_the_manifest_the_files_and_the_strikes_agree(first):
    manifest, strikes = (
        json.loads((first / "manifest.json").read_text()),
        rows(first / "strikes.csv"),
    )
    assert [bout["split"] for bout in manifest["bouts"]] == ["train", "validation", "train"]
    assert (manifest["unplayed"], bool(strikes)) == (0, True)
    for bout in manifest["bouts"]:
        arrays, table = (first / path for path in bout["files"])
        own = [row for row in strikes if row["bout"] == bout["name"]]
        assert (own, len(own), arrays.parent.name) == (rows(table), bout["strikes"], bout["split"])
        with np.load(arrays) as data:
            assert data["seed"] == bout["seed"]
            hits = [float(row["contact"]) for row in own if row["outcome"] == "hit"]
            assert sorted(hits) == data["hit_time"].tolist()
            red, blue = data["qpos"][0, data["qpos_spans"][:, 0]]
            assert blue - red == pytest.approx(bout["start_distance"], abs=0.1)


def test_a_rerun_adds_bouts_and_formats_and_mends_what_is_missing(folder, no_workers):
    before = json.loads((folder / "manifest.json").read_text())["bouts"]
    table = (lost := folder / before[0]["files"][1]).read_bytes()
    lost.unlink()
    made = leitai.dataset("scripted", out=folder, bouts=4, formats=[".BVH", "npz"], **OPTIONS)
    assert (made.played, lost.read_bytes()) == (1, table)
    assert [(one.seed, one.split) for one in made.bouts[:3]] == [
        (one["seed"], one["split"]) for one in before
    ]
    files = {path.relative_to(folder).as_posix() for path in folder.glob("[tv]*/*")}
    assert files == {path for bout in made.bouts for path in bout.files}
    assert (folder / "train/000000-0.bvh").read_text() != (
        folder / "train/000000-1.bvh"
    ).read_text()


def test_a_bout_in_which_a_fighter_fails_is_left_out(tmp_path, monkeypatch, no_workers):
    class Broken(leitai.Controller):
        def update(self, observation, shadow):
            raise ZeroDivisionError

    monkeypatch.setitem(REGISTER, "broken", Broken)
    blend = {"broken": {"input": "planner"}, "gaze": {"input": "broken"}}
    broken = leitai.load_strategy("guard").changed(name="broken", blend=blend)
    made = leitai.dataset(
        [broken, "guard"], out=tmp_path, bouts=4, arenas="ring", seconds=0.2, workers=1
    )
    assert (made.unplayed, [bout.fighters for bout in made.bouts]) == (3, [("guard", "guard")])
    assert len(list(tmp_path.glob("*/*.npz"))) == 1


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"seed": 1}, "holds a data set of other"),
        ({"splits": (1, 1, 1)}, "holds a data set of other"),
        ({"splits": (1, -1, 1)}, "splits: must be three proportions"),
        ({"splits": (1, float("nan"), 1)}, "splits: must be three proportions"),
        ({"formats": "fbx"}, "unknown format 'fbx'"),
        ({"arenas": []}, "unknown arena"),
        ({"bouts": 10**6}, "bouts: must be from 1 to"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(folder, changes, cause):
    before = {path: path.read_bytes() for path in folder.rglob("*.*")}
    with pytest.raises(leitai.InputError, match=cause):
        leitai.dataset("scripted", out=folder, **OPTIONS | changes)
    assert {path: path.read_bytes() for path in folder.rglob("*.*")} == before


@pytest.mark.parametrize("name", ["train", "manifest.json"])
def test_someone_elses_files_are_left_alone(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(leitai.InputError, match="exists, and is no data set's"):
        leitai.dataset("guard", out=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_manifest_of_the_first_format_is_known_for_a_data_sets(samples, tmp_path):
    shutil.copy(samples / "manifest-1.json", tmp_path / "manifest.json")
    with pytest.raises(leitai.InputError, match="holds a data set of other"):
        leitai.dataset("guard", out=tmp_path)
