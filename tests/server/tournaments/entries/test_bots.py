import zipfile

import pytest

from leitai_server.tournaments.entries.roster import enrol
from leitai_server.tournaments.entries.submissions import is_one_entry, open_submission
from leitai_server.tournaments.execution.jobs import strategy_of
from leitai_server.tournaments.plan import load_plan

IDLE = "def act(corner):\n    pass\n"
FAR = "style.distance = 2"


@pytest.fixture
def folder(tmp_path):
    def fill(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        return tmp_path

    return fill


def roster_of(path, isolation="sandbox"):
    roster = enrol(load_plan(path, {}), isolation)
    return {e.name: e for e in roster.entries}, {o.entry: o.reason for o in roster.left_out}


def test_a_bot_is_a_file_with_its_namesake_or_a_folder_or_a_zip(folder):
    path = folder(
        {
            "ann.py": IDLE,
            "Ann.toml": FAR,
            "bo/mine.py": f'STRATEGY = "far.toml"\n{IDLE}',
            "bo/far.toml": FAR,
            "bo/plot.py": "print()",
            "dee.toml": FAR,
        }
    )
    with zipfile.ZipFile(path / "cy.zip", "w") as archive:
        for name, text in {"bot.py": IDLE, "bot.toml": FAR, "old.py": IDLE}.items():
            archive.writestr(f"work/{name}", text)
    entries, left_out = roster_of(path)
    assert left_out == {}
    scripts = {name: entry.bot and entry.bot.script.file for name, entry in entries.items()}
    assert scripts == {"ann": "ann.py", "bo": "mine.py", "cy": "bot.py", "dee": None}
    assert {strategy_of(entry).style.distance for entry in entries.values()} == {2}
    unused = [open_submission(path / name).unused for name in ("ann.py", "bo", "cy.zip")]
    assert unused == [[], ["plot.py"], ["work/old.py"]]


def test_unless_the_organiser_says_how_to_run_them_bots_are_left_out(folder):
    files = {"ann.py": IDLE, "ann.toml": FAR, "bo/strategy.toml": FAR, "bo/plot.py": "print()"}
    entries, left_out = roster_of(folder(files), None)
    assert (list(entries), list(left_out)) == (["bo"], ["ann.py"])
    assert "--code sandbox" in left_out["ann.py"]


def test_a_broken_bot_is_left_out_and_reaches_no_other_entry(folder):
    path = folder(
        {
            "copier.py": f'STRATEGY = "best.toml"\n{IDLE}',
            "best.toml": FAR,
            "linked.py": IDLE,
            "typo/bot.py": "def act(corner)\n",
            "typo/strategy.toml": FAR,
            "two/a.py": IDLE,
            "two/b.py": IDLE,
            "none/main.py": "",
        }
    )
    (path / "linked.toml").symlink_to(path / "best.toml")
    entries, left_out = roster_of(path)
    assert list(entries) == ["best"]
    assert "only what came with the strategy" in left_out["copier.py"]
    assert "is a link" in left_out["linked.py"]
    assert "bot.py: line 1" in left_out["typo"]
    assert "several bots (a.py, b.py)" in left_out["two"]
    assert "def act(corner)" in left_out["none"]


def test_an_edit_to_the_code_makes_another_entry_and_a_new_name_does_not(folder):
    entries, _ = roster_of(folder({"a.py": IDLE, "b.py": IDLE, "c.py": f"{IDLE}x = 1"}))
    assert entries["a"].digest == entries["b"].digest != entries["c"].digest


def test_a_folder_with_a_bot_and_another_strategy_is_two_entries(folder):
    assert is_one_entry(folder({"ann.py": IDLE, "ann.toml": FAR, "plot.py": "print()"}))
    assert not is_one_entry(folder({"bo.toml": FAR}))
