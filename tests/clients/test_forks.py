import json
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import pytest

import leitai
from leitai.cli import main


@pytest.fixture(scope="module")
def recorded(first_seed, tmp_path_factory):
    """A bout of six seconds, with a hit in the first three."""
    path = tmp_path_factory.mktemp("forks") / "bout.leitai"
    first_seed(
        lambda seed: leitai.fight("scripted", "scripted", seed=seed, seconds=6, replay=path),
        lambda result: result.seconds == 6 and any(hit.time < 3 for hit in result.hits),
    )
    return path


@pytest.mark.parametrize("arena", ["ring", "slope"])
def test_a_fork_carries_on_in_mid_stride_and_mid_punch(tmp_path, arena):
    def coach(corners):
        if corners[0].observation.time == 0.9:
            corners[0].request("cross")

    path = tmp_path / "bout.leitai"
    leitai.fight("guard", "guard", seed=5, seconds=1.4, arena=arena, replay=path, coach=coach)
    leitai.fork(path, at=1.1, seeds=[9], replays=tmp_path)
    original, forked = (leitai.load_replay(one) for one in (path, tmp_path / "0-9.leitai"))
    assert forked.scene.mjcf == original.scene.mjcf
    assert np.abs(forked.qpos - original.qpos).max() < 0.02
    assert np.abs(original.qpos[60] - original.qpos[50]).max() > 0.5


def test_branches_share_the_past_and_are_compared_seed_by_seed(recorded):
    past = [
        e for e in leitai.load_replay(recorded).events if isinstance(e, leitai.Hit) and e.time < 3
    ]
    same, passive = leitai.fork(recorded, "guard", at=3.5, seat=1, seeds=3)
    assert past
    assert (same.strategy, passive.strategy, same.gain) == ("scripted", "guard", 0)
    for result in same.results + passive.results:
        assert list(result.hits[: len(past)]) == sorted(past, key=lambda hit: hit.time)
        assert result.seconds == 6
    assert len({result.digest for result in same.results}) == 3
    assert not any(hit.by == 1 and hit.time > 3.7 for r in passive.results for hit in r.hits)
    margins = [r.fighters[1].score - r.fighters[0].score for r in passive.results]
    assert passive.margin == pytest.approx(np.mean(margins), abs=0.01)
    assert passive.gain == pytest.approx(passive.margin - same.margin, abs=0.02)


def test_workers_change_no_outcome_and_seconds_cut_a_fork_short(recorded):
    one, two = (leitai.fork(recorded, at=2, seeds=2, seconds=0.5, workers=n)[0] for n in (1, 2))
    assert [r.digest for r in one.results] == [r.digest for r in two.results]
    assert one.results[0].seconds == pytest.approx(one.time + 0.5)


def test_a_fork_keeps_the_coachs_edits_and_can_be_forked_again(tmp_path):
    def coach(corners):
        if corners[0].observation.time == 0.5:
            corners[0].weigh(defence=7)

    leitai.fight("guard", "guard", seconds=2.5, replay=tmp_path / "a.leitai", coach=coach)
    leitai.fork(tmp_path / "a.leitai", at=1, seeds=1, replays=tmp_path / "b")
    leitai.fork(tmp_path / "b" / "0-0.leitai", at=2, seeds=1, replays=tmp_path / "c")
    notes = leitai.load_replay(tmp_path / "c" / "0-0.leitai").inspector[0].notes
    assert notes["strategy"]["weights"]["defence"] == 7


def test_forks_into_one_folder_all_stay(recorded, tmp_path):
    def fork(strategy, seeds):
        return leitai.fork(recorded, strategy, at=0, seconds=0.2, seeds=seeds, replays=tmp_path)

    runs = [fork("guard", 2), fork("scripted", [2, 1]), fork("guard", [7])]
    assert [Path(path).name for run in runs for path in run[1].replays] == [
        *("1-0.leitai", "1-1.leitai", "1-2.2.leitai", "1-1.2.leitai", "1-7.leitai")
    ]
    assert len(list(tmp_path.iterdir())) == 10
    for branch in (branch for run in runs for branch in run):
        for path, result in zip(branch.replays, branch.results, strict=True):
            scene = leitai.load_replay(path).scene
            assert (scene.seats[0].strategy, scene.seed) == (branch.strategy, result.seed)


def test_an_interrupted_fork_leaves_only_replays_that_play(recorded, tmp_path):
    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        leitai.fork(recorded, at=0, seeds=50, workers=1, replays=tmp_path, progress=interrupt)
    assert 0 < len([leitai.load_replay(path) for path in tmp_path.iterdir()]) < 50


@pytest.mark.parametrize("seeds", [np.int64(2), np.arange(2)])
def test_numpys_numbers_fork_as_pythons_do(recorded, tmp_path, seeds):
    given = {"at": np.float32(0.5), "seat": np.int8(1), "seconds": np.float32(0.25)}
    [numpy] = leitai.fork(recorded, **given, seeds=seeds, workers=np.int64(1), replays=tmp_path)
    [plain] = leitai.fork(recorded, at=0.5, seat=1, seconds=0.25, seeds=2)
    assert [one["digest"] for one in numpy.to_dict()["results"]] == [
        one.digest for one in plain.results
    ]


def test_the_command_prints_the_comparison(recorded, capsys):
    main(["fork", str(recorded), "guard", "--at", "5", "--seeds", "2", "--json"])
    branches = json.loads(capsys.readouterr().out)["branches"]
    assert [(one["strategy"], len(one["results"])) for one in branches] == [
        ("scripted", 2),
        ("guard", 2),
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"at": 7}, "at: must be from 0 to 6"),
        ({"at": float("nan")}, "at: must be from"),
        ({"seat": 2}, "seat: must be from 0 to 1"),
        ({"seeds": [0.5]}, "seeds: must be a whole number"),
        ({"at": "end"}, "at: must be a number"),
        ({"seeds": 0}, "seeds: must be"),
        ({"seeds": [1, 1]}, "different seeds"),
        ({"seeds": 10**12}, "seeds: must be"),
        ({"seconds": 0}, "seconds: must be"),
    ],
)
def test_bad_options_are_named(recorded, options, message):
    with pytest.raises(leitai.InputError, match=message):
        leitai.fork(recorded, **{"at": 1} | options)


@pytest.mark.parametrize(
    "damage",
    [
        lambda point: {"qpos": point.qpos[8:]},
        lambda point: {"qvel": np.full(len(point.qvel) // 8, np.nan).tobytes()},
        lambda point: {"referee": point.referee | {"strikers": []}},
        lambda point: {"referee": {}},
        lambda point: {"seats": (point.seats[0], point.seats[1] | {"plan": b"123"})},
        lambda point: {"seats": (point.seats[0], point.seats[1] | {"strategy": 5})},
    ],
)
def test_a_damaged_checkpoint_is_refused(recorded, damage):
    replay = leitai.load_replay(recorded)
    point = msgspec.structs.replace(replay.checkpoints[0], **damage(replay.checkpoints[0]))
    with pytest.raises(leitai.InputError, match="is damaged"):
        leitai.fork(replace(replay, checkpoints=(point,)), at=0, seeds=1)


def test_a_replay_without_checkpoints_says_so(recorded):
    with pytest.raises(leitai.InputError, match="has no checkpoints"):
        leitai.fork(replace(leitai.load_replay(recorded), checkpoints=()), at=0)


def test_a_checkpoint_of_format_1_can_be_forked(samples):
    (branch,) = leitai.fork(samples / "checkpoints-1.leitai", at=1, seeds=1)
    assert (branch.strategy, branch.time, branch.results[0].seconds) == ("scripted", 1, 1.2)


def test_a_fork_in_the_middle_of_a_count_sees_the_fighter_rise(samples, tmp_path):
    (branch,) = leitai.fork(samples / "replay-2.leitai", at=1, seeds=1, replays=tmp_path)
    assert leitai.Rise(1.14, 1) in leitai.load_replay(branch.replays[0]).events
