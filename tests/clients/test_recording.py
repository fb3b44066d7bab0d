"""A bout's outputs lose nothing of the user's, and can be read back."""

import re
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec
import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import leitai
from leitai.cli import main
from leitai_combat.records.replay import MAX_ENTRY_BYTES, ReplayWriter


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def earlier():
    """A replay and a trace from an earlier bout."""
    leitai.fight("guard", "guard", seed=9, seconds=0.1, replay="old.leitai", trace="old.npz")
    return contents()


@pytest.fixture
def fail(capsys):
    """Run a command that must fail, and return its status and its one line."""

    def command(line):
        with pytest.raises(SystemExit) as stop:
            main(line.split())
        [message] = capsys.readouterr().err.splitlines()
        return stop.value.code, message

    return command


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def so_far(kind, message):
    return Path(re.search(f"the {kind} so far is in ([^;]+)", message)[1])


@pytest.mark.parametrize(
    "line",
    [
        "fight --replay parent.toml guard guard",
        "fight guard guard --rules rules.toml --replay rules.toml",
        "fight guard guard --rules rules.toml --trace rules.toml",
        "fight child.toml guard --replay parent.toml",
        "fight guard guard --trace own.npz",
        "fight guard guard --replay own.npz",
        "fight guard guard --trace own.leitai",
        "export own.leitai own.npz",
        "export own.leitai graph.npz",
        "export own.leitai index.html",
        "learn graph.toml --out own.npz",
        "bench budgets --plot rules.toml",
    ],
)
def test_a_file_of_another_kind_is_refused_before_any_work(fail, samples, monkeypatch, line):
    Path("parent.toml").write_text('extends = "guard"')
    Path("child.toml").write_text('extends = "parent.toml"')
    Path("rules.toml").write_text("rounds = 2")
    Path("index.html").write_text("<!DOCTYPE html>\n<title>My lab</title>")
    shutil.copy(samples / "footwork-2.npz", "own.npz")
    shutil.copy(samples / "graph-1.npz", "graph.npz")
    shutil.copy(samples / "replay-1.leitai", "own.leitai")
    before = contents()
    monkeypatch.delattr("leitai.bouts.Bout")
    monkeypatch.delattr("leitai.exports.formats.load_source")
    status, message = fail(line)
    assert (status, contents()) == (2, before)
    assert "may not replace" in message


def test_a_finished_bout_replaces_the_earlier_files_and_leaves_no_others(earlier):
    def coach(corners):
        assert Path("old.leitai").read_bytes() == earlier["old.leitai"]

    leitai.fight("guard", "guard", seconds=0.2, replay="old.leitai", trace="old.npz", coach=coach)
    assert contents().keys() == earlier.keys()
    assert leitai.load_replay("old.leitai").times[-1] == pytest.approx(0.2)
    assert len(np.load("old.npz")["time"]) == 40


def test_a_replay_at_a_new_path_can_be_followed_and_survives_a_crash():
    def coach(corners):
        assert leitai.load_replay("new.leitai").times[-1] == corners[0].observation.time
        if corners[0].observation.time > 0.09:
            raise RuntimeError("a bug")

    with pytest.raises(RuntimeError) as crash:
        leitai.fight("guard", "guard", replay="new.leitai", coach=coach)
    assert crash.value.__notes__ == ["the replay so far is in new.leitai"]
    assert len(leitai.load_replay("new.leitai").poses) == 6


def test_ctrl_c_keeps_the_earlier_files_and_names_the_bout_so_far(
    earlier, fail, resimulate, monkeypatch
):
    def update(bar, task, completed, total):
        if completed > 0.19:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr("rich.progress.Progress.update", update)
    status, message = fail("fight guard guard --replay old.leitai --trace old.npz")
    assert status == 130
    assert earlier.items() < contents().items()
    assert leitai.load_replay(so_far("replay", message)).times[-1] == pytest.approx(0.2)
    assert len(np.load(so_far("trace", message))["time"]) == 40
    assert resimulate(so_far("trace", message)) == 0


@pytest.mark.parametrize(
    ("output", "kilobytes"),
    [("--replay old.leitai", 2), ("--replay old.leitai", 80), ("--trace old.npz", 40)],
)
def test_a_full_disk_keeps_the_earlier_files(earlier, fail, output, kilobytes):
    resource = pytest.importorskip("resource")
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1024 * kilobytes, usual[1]))
    try:
        status, message = fail(f"fight guard guard {output}")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert status == 2
    assert f"{output.split()[1]}: cannot be written: File too large" in message
    if kilobytes == 80:
        assert len(leitai.load_replay(so_far("replay", message)).poses) > 10
        so_far("replay", message).unlink()
    assert contents() == earlier


def test_an_episode_that_crashes_keeps_the_earlier_replay(earlier, monkeypatch):
    pytest.importorskip("gymnasium")
    env = leitai.gym_env("guard")
    env.reset(seed=0, options={"replay": "old.leitai"})
    monkeypatch.setattr("leitai_server.bout.Bout.tick", lambda bout: 1 / 0)
    with pytest.raises(ZeroDivisionError) as crash:
        env.step(env.action_space.sample())
    env.close()
    assert earlier.items() < contents().items()
    assert leitai.load_replay(so_far("replay", *crash.value.__notes__)).scene.seed == 0


def test_numpys_numbers_give_the_same_replay_as_pythons():
    def fight(path, whole, real, text):
        def coach(corners):
            corners[0].weigh(defence=real(0.5))
            corners[0].fade(text("gaze"), real(0.5), real(0.25))
            corners[0].steer(real(0.25), whole(0))
            corners[1].request(text("jab"))
            corners[1].set_targets({text("left_elbow"): real(1)}, real(0.5))

        options = {"seed": whole(3), "seconds": real(0.25), "workers": whole(1)}
        result = leitai.fight("guard", "guard", **options, replay=path, coach=coach)
        return result.to_dict() | {"wall_seconds": 0}, Path(path).read_bytes()

    assert fight("numpy", np.int64, np.float32, np.str_) == fight("plain", int, float, str)


@pytest.mark.parametrize("suffix", ["png", "gif", "mp4", "bvh"])
def test_numpys_numbers_give_the_same_export_as_pythons(earlier, suffix):
    if suffix == "mp4":
        pytest.importorskip("av")

    def export(whole, real):
        picture = {"height": whole(64), "zoom": real(1.5), "azimuth": real(45), "trails": real(0.5)}
        span = {"start": real(0), "end": real(0.0625), "fps": real(20)}
        options = {
            "png": picture | {"times": [real(0), real(0.0625)], "columns": whole(1)},
            "bvh": span | {"seat": whole(1)},
        }.get(suffix, picture | span | {"speed": real(0.5)})
        return leitai.export("old.leitai", f"out.{suffix}", **options).read_bytes()

    assert export(np.int64, np.float32) == export(int, float)


def test_threads_exporting_into_one_folder_each_get_their_own_file(earlier):
    replay = leitai.load_replay("old.leitai")

    def export(name, fps):
        return leitai.export(replay, f"{name}.bvh", fps=fps).read_text()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(export, range(24), range(20, 44)))
    for name, fps in enumerate(range(20, 44)):
        assert f"Frame Time: {1 / fps:.7f}" in Path(f"{name}.bvh").read_text()


@pytest.mark.parametrize(
    ("call", "mistake"),
    [
        (lambda: leitai.fight(lambda seen: 0, "guard"), "a fighter is a strategy.*coach="),
        (lambda: leitai.fight(["guard", "guard"]), "a fighter is a strategy"),
        (lambda: leitai.fight("guard", "guard", seed=0.5), "seed: must be a whole number"),
        (lambda: leitai.fight("guard", "guard", seconds="3"), "seconds: must be a number"),
        (lambda: leitai.fight("guard", "guard", rules={"rounds": 2}), "rules: must be"),
        (lambda: leitai.fight("guard", "guard", replay=True), "replay: must be the path"),
        (lambda: leitai.fight("guard", "guard", coach="mine"), "coach: must be a function"),
        (lambda: leitai.fork(None, at=0), "replay: must be the path"),
        (lambda: leitai.export({}, "out.png"), "source: must be the path"),
    ],
)
def test_an_argument_of_the_wrong_type_is_named(call, mistake):
    with pytest.raises(leitai.InputError, match=mistake):
        call()


class Scribbler(leitai.Controller):
    """It takes any message, and spoils those that it can."""

    def receive(self, message):
        if isinstance(message, dict):
            message[None] = self

    def update(self, observation, shadow):
        pass


@pytest.fixture(scope="module")
def scribbler():
    leitai.register_controller("scribbler", Scribbler)
    blend = {"scribbler": {"input": "planner"}, "gaze": {"input": "scribbler"}}
    return leitai.load_strategy("guard").changed(blend=blend)


def nested(depth):
    return [nested(depth - 1)] if depth else 0


PLAIN_KEYS = st.text(max_size=4) | st.integers(-(2**63), 2**64 - 1) | st.floats(allow_nan=False)
PLAIN = st.recursive(
    PLAIN_KEYS | st.none() | st.booleans(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(PLAIN_KEYS, inner, max_size=3),
    max_leaves=8,
)
ODD_KEYS = st.one_of(
    PLAIN_KEYS,
    st.none(),
    st.integers(-(2**70), 2**70),
    st.text(st.characters(categories=["Cs"]), max_size=1),
    st.binary(max_size=2),
    st.tuples(st.integers()),
    st.complex_numbers(),
    st.sampled_from([np.float16(1), np.longdouble(1), np.uint8(2), np.True_, np.str_("a")]),
)
ODD = st.recursive(
    ODD_KEYS | st.floats() | st.datetimes() | st.just(np.eye(2)) | st.sets(st.integers()),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(ODD_KEYS, inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=12)
@given(
    seed=st.integers(0, 2**63 - 1),
    arena=st.sampled_from(["ring", "steps", "platform"]),
    seats=st.integers(2, 4),
    plain=st.lists(PLAIN, min_size=1, max_size=6),
    odd=st.lists(ODD, min_size=8, max_size=16),
)
@example(
    seed=0,
    arena="ring",
    seats=2,
    plain=[{1: 0.5}, nested(64)],
    odd=[nested(70), {(1, 2): 3}, 2**64],
)
def test_whatever_a_bout_writes_can_be_read_back(
    tmp_path_factory, resimulate, scribbler, seed, arena, seats, plain, odd
):
    replay, trace = (tmp_path_factory.mktemp("bout") / name for name in ("a.leitai", "a.npz"))
    refused = []

    def coach(corners):
        if corners[0].observation.time > 0:
            return
        for message in plain:
            corners[0].send("scribbler", message)
        for message in odd:
            try:
                corners[0].send("scribbler", message)
            except leitai.InputError:
                refused.append(message)

    options = {"seed": seed, "arena": arena, "replay": replay, "trace": trace, "coach": coach}
    result = leitai.fight(*[scribbler] * seats, seconds=0.1, **options)
    record = leitai.load_replay(replay)
    sent = [command.arguments[1] for command in record.commands]
    assert (sent[: len(plain)], len(sent)) == (plain, len(plain) + len(odd) - len(refused))
    assert (record.scene.seed, len(record.scene.seats), len(record.poses)) == (seed, seats, 6)
    assert record.events[-1].reason == result.reason
    assert resimulate(trace) == 0


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ({(1, 2): 3}, "keys must be text or numbers"),
        ([{"__proto__": 1}], "viewer cannot read"),
        (nested(65), "at most 64 levels"),
        (2**64, "cannot hold"),
        ("\ud800", "cannot hold"),
        (np.zeros(2**21), "at most 15,728,640 bytes"),
        (print, "plain data"),
    ],
    ids=range(7),
)
def test_a_message_that_could_not_be_read_back_is_refused(new_bout, scribbler, message, cause):
    with pytest.raises(leitai.InputError, match=f"scribbler: .*{cause}"):
        new_bout(scribbler).corners()[0].send("scribbler", message)


def test_an_entry_too_large_to_read_is_never_written(earlier):
    replay = leitai.load_replay("old.leitai")
    scene = msgspec.structs.replace(replay.scene, mjcf=" " * MAX_ENTRY_BYTES)
    with (
        pytest.raises(leitai.InputError, match="this scene"),
        ReplayWriter(Path("old.leitai")) as w,
    ):
        w.write([scene, *replay.poses])
    assert contents() == earlier
