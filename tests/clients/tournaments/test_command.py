import io
import json
import shutil
import signal
import sqlite3
import subprocess
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest
from playwright.sync_api import expect

import leitai
from leitai.cli import main
from leitai_agents import footwork
from leitai_agents.shadows.controller import REGISTER
from leitai_combat.body import loading

LEAGUE = Path(__file__).parents[3] / "examples" / "league"


@pytest.fixture(autouse=True)
def entries(tmp_path, monkeypatch):
    """A folder of two entries, of which one keeps falling down."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(LEAGUE / "lying_down", "entries/sleeper")
    Path("entries/ann.toml").write_text('extends = "scripted"')


@pytest.fixture
def run(capsys):
    def command(line):
        """Its exit status, output and errors."""
        try:
            main(line.split())
        except SystemExit as stop:
            return stop.code, *capsys.readouterr()
        return 0, *capsys.readouterr()

    return command


def stored():
    store = "file:out/results.sqlite?mode=ro"
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(store, uri=True)) as rows:
        return rows.execute("SELECT count(*) FROM bouts").fetchone()[0]
    return 0


def living():
    """The parent of every process, by its id."""
    table = subprocess.check_output(["ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "stat="])
    rows = map(bytes.split, table.splitlines())
    return {int(pid): int(parent) for pid, parent, state in rows if not state.startswith(b"Z")}


def test_a_folder_becomes_standings_and_a_second_run_plays_nothing(run):
    Path("entries/broken.toml").write_text("extends = 3")
    line = "tournament entries --out out --bouts 2 --seconds 4 --seed 4 --workers 1"
    status, printed, _ = run(f"{line} --json")
    report = json.loads(printed)
    assert (status, report["winner"], report["left_out"][0]["entry"]) == (0, "ann", "broken.toml")
    assert [one["strategy"] for one in report["standings"]] == ["ann", "sleeper"]
    assert report["standings"][0]["rating"] > report["standings"][1]["rating"]

    alone = leitai.fight("entries/ann.toml", "entries/sleeper/strategy.toml", seed=4, seconds=4)
    assert report["bouts"][0].keys() >= alone.to_dict().keys()
    assert (report["bouts"][0]["digest"], alone.fighters[1].falls) == (alone.digest, 1)

    _, printed, _ = run(line)
    assert "Left out broken.toml" in printed
    assert "2 bouts, 0 played now" in printed
    assert "4 bouts, 2 to play" in run(f"{line} --dry-run".replace("--bouts 2", "--bouts 4"))[1]


def test_a_copy_and_a_file_that_is_not_used_are_remarked_on(run, caplog):
    shutil.copy("entries/ann.toml", "entries/a_copy.toml")
    Path("entries/sleeper/bot.py").touch()
    for source in ("entries", "entries/sleeper"):
        caplog.clear()
        status, printed, _ = run(f"check {source}")
        assert (status, "not used: bot.py" in printed + caplog.text) == (0, True)
    status, printed, _ = run("tournament entries --out out --bouts 2 --seconds 1 --workers 1")
    assert (status, "6 bouts, 6 played now" in printed) == (0, True)
    assert "ann: is alike in every setting to 'a_copy'" in printed
    assert "sleeper: holds files that are not used: bot.py" in printed


def test_an_entry_fights_with_its_own_body_and_one_whose_controller_raises_loses(monkeypatch):
    class Broken(leitai.Controller):
        def update(self, observation, shadow):
            print("what a user prints disturbs nothing")
            raise KeyError("oops")

    Path("own").mkdir()
    for suffix in (".toml", ".xml"):
        shutil.copy(loading.FOLDER / f"boxer{suffix}", "own")
    Path("own/boxer.npz").write_bytes(
        next(Path(footwork.__path__[0]).rglob("boxer.npz")).read_bytes()
    )
    Path("own/mine.toml").write_text('extends = "guard"\nbody = "boxer.toml"')
    monkeypatch.setitem(REGISTER, "broken", Broken)
    blend = {"broken": {"input": "planner"}, "gaze": {"input": "broken"}}
    broken = leitai.load_strategy("guard").changed(name="broken", blend=blend)
    settings = {"bouts": 2, "seconds": 1, "rules": {"bodies": "any"}, "workers": 1}
    report = leitai.tournament([broken, "own"], format="knockout", **settings)
    assert (report.winner, report.left_out, report.remarks) == ("own", (), ())
    assert [bout.note for bout in report.bouts] == [f"seat {n}: KeyError: 'oops'" for n in (0, 1)]
    assert "Bouts lost by failure: broken (2)" in str(report)


def test_a_terminal_that_cannot_show_a_name_still_gets_its_output(monkeypatch):
    Path("entries/ann.toml").rename("entries/zoë.toml")
    monkeypatch.setattr("sys.stdout", terminal := io.TextIOWrapper(io.BytesIO(), "ascii"))
    main(["check", "entries/zoë.toml"])
    terminal.flush()
    assert b"valid strategy 'zo\\xeb'" in terminal.buffer.getvalue()


def test_a_dry_run_grows_with_the_work_and_writes_nothing(run):
    def estimate(flags):
        return json.loads(run(f"tournament entries --out out --dry-run --json {flags}")[1])

    small, large = estimate("--bouts 2"), estimate("--bouts 2000 --workers 4")
    assert (small["bouts"], large["bouts"]) == (2, 2000)
    assert 0 < 10 * small["core_seconds"] < large["core_seconds"]
    assert large["seconds"] == pytest.approx(large["core_seconds"] / 4, abs=0.1)
    assert not Path("out").exists()


def test_workers_go_with_their_parent_and_a_rerun_ends_as_an_unbroken_run(launch, run):
    for number, count in ((signal.SIGINT, 1), (signal.SIGTERM, 1), (signal.SIGKILL, 2)):
        before = stored()
        parent = launch(
            "entries", "--out", "out", "--bouts", 2000, "--seconds", 2, "--workers", count
        )
        while stored() == before:
            assert parent.poll() is None
            time.sleep(0.02)
        assert "another tournament is running" in run("tournament entries --out out")[2]
        workers = {pid for pid, its_parent in living().items() if its_parent == parent.pid}
        assert len(workers) == count

        parent.send_signal(number)
        deadline = time.monotonic() + 5
        while workers & living().keys():
            assert time.monotonic() < deadline
        assert parent.wait() != 0
        assert "Traceback" not in parent.stderr.read()

    bouts = stored() // 2 * 2 + 2
    resumed, unbroken = (
        leitai.tournament("entries", out, bouts=bouts, seconds=2, workers=1)
        for out in ("out", None)
    )
    assert 0 < resumed.played < unbroken.played
    assert resumed.standings == unbroken.standings


def test_a_projector_shows_a_bout_and_then_the_final_standings(launch, browsing):
    flags = ("--bouts", 2, "--seconds", 2, "--workers", 1, "--serve", "--port", 0)
    process = launch("entries", "--out", "out", *flags, url=True)
    with browsing(process.url) as page:
        ring = page.frame_locator("iframe")
        expect(ring.locator("#scoreboard .name").filter(has_text="sleeper")).to_be_visible()
        expect(page.locator("#board")).to_contain_text("Final standings")
        expect(page.locator("#board li bdi")).to_have_text(["ann", "sleeper"])
    with (
        leitai.connect(process.url.removesuffix("standings")) as server,
        pytest.raises(leitai.InputError, match="lets no client create"),
    ):
        server.create("guard", "guard")
    assert "until Ctrl-C" in next(line for line in process.stderr if "final" in line)
    process.send_signal(signal.SIGINT)
    assert process.wait() == 0
    assert "2 bouts, 2 played now" in process.stdout.read()


def test_check_fails_on_an_entry_that_a_run_would_leave_out(run):
    assert "round robin of 2 entries, 4 bouts of 30 s" in run("check entries")[1]
    assert "valid strategy 'sleeper'" in run("check entries/sleeper")[1]
    assert "put it in a folder or zip" in run("check entries/sleeper/strategy.toml")[1]
    Path("entries/sleeper/moves.toml").write_text("[moves.nap]\ntimes = [1]\nkeys = [{ tail = 1 }]")
    shutil.make_archive("sleeper", "zip", "entries/sleeper")
    Path("cup.toml").write_text('entries = ["guard", "scripted", "sleeper.zip"]')
    for source in ("entries", "entries/sleeper", "sleeper.zip", "cup.toml"):
        status, _, errors = run(f"check {source}")
        assert (status, "sleeper" in errors, "tail" in errors) == (2, True, True)


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("entries", "--out"),
        ("nowhere --out out", "neither a folder of entries nor"),
        ("entries --out entries", "a folder of their own"),
        ("entries --out entries/ann.toml/out", "cannot be written"),
        ("entries --out out --format cup", "choose from: compare, gauntlet"),
        ("entries --out out --bouts 0", "bouts"),
        ("entries --out out --workers 0", "workers: must be from 1"),
        ("entries --out out --tls-key key.pem", "for the connection to a cluster"),
        ("entries --out out --workers 2 --cluster 127.0.0.1", "does not go with a cluster"),
    ],
)
def test_bad_input_exits_2_with_one_message_and_writes_nothing(run, line, why):
    status, printed, errors = run(f"tournament {line}")
    assert (status, printed, len(errors.splitlines())) == (2, "", 1)
    assert why in errors
    assert not Path("out").exists()


def test_the_example_league_has_every_built_in_strategy_a_policy_and_seven_cheats(run):
    assert "round robin of 16 entries" in run(f"check {LEAGUE / 'league.toml'}")[1]
