"""The arrays of a replay, against the replay itself and plain MuJoCo."""

from pathlib import Path

import mujoco
import numpy as np
import pytest

import leitai
from leitai import Fall, Hit, InputError, export
from leitai.exports.contacts import MARGIN
from leitai_combat.records.replay import Inspector, Pose

REPLAN = {"move": "jab", "goal": None, "modes": {"left_hand": "attack"}, "terms": {"hit": 1.5}}


def arrays_of(source, folder, **options):
    with np.load(export(source, folder / "out.npz", **options), allow_pickle=False) as file:
        return dict(file)


@pytest.fixture(scope="module")
def arrays(bout, tmp_path_factory):
    return arrays_of(bout, tmp_path_factory.mktemp("arrays"))


def test_poses_scores_and_names_are_the_replays(arrays, footage):
    np.testing.assert_array_equal(arrays["qpos"], footage.replay.qpos)
    np.testing.assert_array_equal(arrays["time"], footage.times)
    assert arrays["scores"][[99, 100]].tolist() == [[0, 0], [3, 0]]
    assert arrays["strategies"].tolist() == ["balanced", "guard"]
    assert (arrays["version"], arrays["winner"], arrays["reason"]) == (1, -1, "")


def test_the_arrays_of_version_1_are_still_written(samples, tmp_path):
    written = arrays_of(samples / "replay-1.leitai", tmp_path)
    with np.load(samples / "arrays-1.npz", allow_pickle=False) as sample:
        for name, kept in sample.items():
            assert (written[name].dtype, written[name].shape) == (kept.dtype, kept.shape), name
            if kept.dtype.kind == "f":
                np.testing.assert_allclose(written[name], kept, atol=1e-4, err_msg=name)
            else:
                np.testing.assert_array_equal(written[name], kept, err_msg=name)


def test_the_manual_names_every_array(arrays):
    manual = (Path(__file__).parents[3] / "docs" / "exports.md").read_text("utf-8")
    rows = [line for line in manual.splitlines() if line.startswith("|")]
    for name in arrays:
        table, _, column = name.partition("_")
        own = [row for row in rows if row.startswith(f"| `{table}_` ")]
        listed = own and (column in ("time", "frame") or f"`{column}`" in own[0])
        assert listed or f"`{name}`" in manual, name


def test_blows_are_listed_and_label_the_first_frame_that_shows_them(arrays):
    fields = ("time", "frame", "by", "on", "striker", "part", "speed", "points", "position")
    hit = [arrays[f"hit_{field}"].tolist() for field in fields]
    assert hit == [[x] for x in (1.995, 100, 0, 1, "left_hand", "head", 5, 3, [0.3, 0, 1.55])]
    labelled = [np.argwhere(arrays[label]).tolist() for label in ("landed", "taken", "blocked")]
    assert labelled == [[[100, 0]], [[100, 1]], [[30, 1]]]
    assert arrays["restart_frame"].tolist() == [150]


def test_a_rise_is_listed_with_no_restart(samples, tmp_path):
    arrays = arrays_of(samples / "replay-2.leitai", tmp_path)
    listed = [arrays[name].tolist() for name in ("rise_seat", "rise_frame", "restart_frame")]
    assert listed == [[1], [57], []]


def test_a_table_with_no_rows_keeps_its_columns(write_bout, tmp_path, arrays):
    quiet = arrays_of(write_bout(tmp_path / "a.leitai", [Fall(1.0, 1, None)]), tmp_path)
    assert quiet.keys() == arrays.keys()
    assert (quiet["hit_position"].shape, quiet["hit_part"].dtype.kind) == ((0, 3), "U")
    assert (quiet["fall_seat"].tolist(), quiet["fall_by"].tolist()) == ([1], [-1])


@pytest.mark.parametrize("frame", [0, 100, 200])
def test_contacts_are_the_pairs_that_mujoco_measures_as_touching(arrays, frame):
    model = mujoco.MjModel.from_xml_string(str(arrays["mjcf"]))
    data = mujoco.MjData(model)
    data.qpos[:] = arrays["qpos"][frame]
    mujoco.mj_kinematics(model, data)
    names, seats = arrays["part_names"], arrays["part_seats"]
    geoms = [model.geom(name).id for name in names]
    np.testing.assert_allclose(arrays["part_positions"][frame], data.geom_xpos[geoms], atol=1e-6)
    touching = {
        (a, b)
        for a, b in zip(*np.nonzero(seats[:, None] < seats), strict=True)
        if mujoco.mj_geomDistance(model, data, geoms[a], geoms[b], 1, None) < MARGIN
    }
    listed = arrays["contact_parts"][arrays["contact_frame"] == frame]
    assert {tuple(sorted(pair)) for pair in listed} == touching
    feet = {f"{seat}/{side}_foot" for seat in (0, 1) for side in ("left", "right")}
    assert set(names[arrays["on_floor"][frame]]) == feet
    pressed = {part for pair in touching if seats[pair[0]] >= 0 for part in pair}
    assert set(np.flatnonzero(arrays["on_opponent"][frame])) == pressed
    assert pressed or frame != 100


def test_each_replan_of_a_real_bout_is_a_row_unless_plans_are_left_out(tmp_path):
    leitai.fight("balanced", "guard", seconds=0.4, replay=tmp_path / "a.leitai")
    replay = leitai.load_replay(tmp_path / "a.leitai")
    replans, arrays = (
        [e for e in replay.inspector if "terms" in e.notes],
        arrays_of(replay, tmp_path),
    )
    assert 2 < len(replans) == len(arrays["replan_time"]) < len(replay.inspector)
    for row, entry in enumerate(replans):
        terms = dict(zip(arrays["term_names"], arrays["replan_terms"][row], strict=True))
        modes = dict(zip(arrays["striker_names"], arrays["replan_modes"][row], strict=True))
        assert (terms, modes) == (entry.notes["terms"], entry.notes["modes"])
        assert (arrays["replan_time"][row], arrays["replan_seat"][row]) == (entry.time, 0)
        assert arrays["replan_move"][row] == entry.notes["move"]
    assert arrays["reason"] == "draw"
    private = arrays_of(replay, tmp_path, plans=False)
    assert not any(private[name].size for name in private if name.startswith(("replan_", "term_")))


def test_seats_with_different_terms_share_one_table(write_bout, tmp_path):
    notes = [Inspector(0.1, 0, REPLAN), Inspector(0.1, 1, REPLAN | {"terms": {"own": 2}})]
    arrays = arrays_of(write_bout(tmp_path / "a.leitai", entries=notes), tmp_path)
    np.testing.assert_array_equal(arrays["replan_terms"], [[1.5, np.nan], [np.nan, 2]])


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ({"entries": [Inspector(0.1, 0, REPLAN | {"terms": [1]})]}, "notes are damaged.*terms"),
        ({"entries": [Inspector(0.1, 0, REPLAN | {"move": "a" * 999})]}, "a name is longer"),
        ({"entries": [Inspector(0.1, 2**40, REPLAN)]}, "out of bounds"),
        ({"entries": [Pose(9.0, bytes(256), 1, 0.0, (), ())]}, "one score and one health"),
        ({"events": [Hit(1.0, 7, 0, "a", "b", 1, 1, 1, (0, 0, 0), 1)]}, "a hit names a seat"),
    ],
)
def test_a_damaged_replay_is_refused_by_name(write_bout, tmp_path, damage, message):
    with pytest.raises(InputError, match=rf"odd\.leitai: .*{message}"):
        export(write_bout(tmp_path / "odd.leitai", **damage), tmp_path / "a.npz")
