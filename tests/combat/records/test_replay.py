from itertools import pairwise

import msgpack
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from leitai_combat.errors import InputError
from leitai_combat.records.events import Fall, Hit, Rise, Verdict
from leitai_combat.records.replay import SIGNATURE, Pose, ReplayReader, ReplayWriter, load_replay
from leitai_combat.records.replay_scene import compile_replay_scene


@pytest.fixture(scope="module")
def recorded(new_bout, play, tmp_path_factory):
    path, bout = tmp_path_factory.mktemp("replay") / "bout.leitai", new_bout(round_seconds=0.5)
    with ReplayWriter(path) as writer:
        writer.write([bout.scene, bout.pose(), *play(bout)])
    return path, bout


def test_a_replay_holds_the_scene_the_poses_and_the_events(recorded):
    path, bout = recorded
    replay = load_replay(path)
    assert (replay.scene, list(replay.events)) == (bout.scene, bout.events)
    assert replay.times[[0, -1]].tolist() == [0, 0.5]
    assert replay.qpos[-1] == pytest.approx(bout.arena.data.qpos, abs=1e-6)


@given(st.integers(1, 3000))
def test_a_file_that_was_cut_short_still_plays(recorded, lost):
    path, _ = recorded
    cut = path.with_name("cut.leitai")
    cut.write_bytes(path.read_bytes()[:-lost])
    poses = load_replay(cut).poses
    assert len(poses) > 10
    assert poses == load_replay(path).poses[: len(poses)]


def test_a_channel_from_a_later_release_is_skipped(recorded, tmp_path):
    path, later = recorded[0], tmp_path / "later.leitai"
    later.write_bytes(path.read_bytes() + msgpack.packb({"channel": "crowd", "noise": 11}))
    assert load_replay(later) == load_replay(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a Leitai replay"),
        (SIGNATURE + msgpack.packb(3) + b"\xc1", "format 3 needs a newer Leitai"),
        (SIGNATURE + msgpack.packb(1), "ends before its first pose"),
        (SIGNATURE + b"\x01\xc1", "damaged"),
        (SIGNATURE + b"\x01" + msgpack.packb([1]), "damaged"),
        (SIGNATURE + b"\x01" + b"\x91" * 10_000, "damaged"),
    ],
    ids=range(6),
)
def test_other_files_get_a_clear_refusal(tmp_path, content, message):
    (path := tmp_path / "odd.leitai").write_bytes(content)
    with pytest.raises(InputError, match=message):
        load_replay(path)


def test_a_replay_of_format_1_opens_whole(samples):
    replay = load_replay(samples / "replay-1.leitai")
    assert compile_replay_scene(replay).nq == replay.qpos.shape[1] == 64
    assert any(isinstance(event, Hit) for event in replay.events)
    assert isinstance(replay.events[-1], Verdict)
    assert replay.inspector[0].notes["terms"]
    assert replay.commands[0].order == "request"


def test_a_replay_of_format_2_opens_with_its_rise(samples):
    replay = load_replay(samples / "replay-2.leitai")
    assert replay.events[:2] == (Fall(0.72, 1, None), Rise(1.14, 1))


def test_a_replay_from_before_teams_gets_all_that_a_new_one_has(samples, recorded):
    old, new = load_replay(samples / "replay-1.leitai"), load_replay(recorded[0])
    for was, now in zip(old.scene.seats, new.scene.seats, strict=True):
        assert replace(was, strategy="guard") == now
    assert old.scene.rules["arena"] == "ring"
    assert (old.events[-1].winner, old.events[-1].winners) == (1, (1,))


@pytest.mark.parametrize("name", ["replay-1.leitai", "checkpoints-1.leitai"])
def test_a_file_reads_the_same_while_it_grows(samples, tmp_path, name):
    content, whole, entries = (samples / name).read_bytes(), load_replay(samples / name), []
    with (path := tmp_path / name).open("wb", buffering=0) as file, ReplayReader(path) as reader:
        for start, end in pairwise([0, 3, 8, 9, *range(10, len(content) + 999, 999)]):
            file.write(content[start:end])
            entries += reader.read()
    assert (entries[0], entries[-1].events[-1]) == (whole.scene, whole.events[-1])
    assert tuple(entry for entry in entries if isinstance(entry, Pose)) == whole.poses
