import unicodedata

import pytest

from leitai_server.tournaments.entries.roster import Remark, enrol
from leitai_server.tournaments.plan import load_plan


def test_broken_entries_are_named_and_left_out_and_a_copy_is_remarked_on(tmp_path):
    files = {
        "ann.toml": 'extends = "counter"',
        "ann (1).toml": '\ufeff# mine\r\nExtends = "Counter"\r\ndescription = "all my own"\r\n',
        "bob.toml": 'extends = "brawler"',
        "cat.toml": 'name = "BOB"',
        "dan.toml": "[weights]\ndefense = 2",
        "eve.zip": "not a zip",
        "fay.docx": "",
        "gus\x1b[2J.toml": "[",
        ".DS_Store": "",
        "README.md": "",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    roster = enrol(load_plan(tmp_path, {}))
    assert [entry.name for entry in roster.entries] == ["ann", "ann (1)", "bob"]
    assert roster.remarks == [Remark("ann (1)", "is alike in every setting to 'ann'")]
    expected = {
        "cat.toml": "its name is taken by 'bob'",
        "dan.toml": "did you mean 'defence'",
        "eve.zip": "not a sound zip file",
        "fay.docx": "is not a .toml file",
        "gus\\x1b[2J.toml": "not valid TOML",
    }
    assert [out.entry for out in roster.left_out] == list(expected)
    assert all(expected[out.entry] in out.reason for out in roster.left_out)


def test_an_edit_to_an_entrys_graph_changes_its_hash(tmp_path):
    (entry := tmp_path / "ann").mkdir()
    (entry / "strategy.toml").write_text('[graph]\nsource = "moves.toml"')

    def digest(degrees, comment=""):
        moves = f"[moves.bow]\ntimes = [0.3]\nkeys = [{{ spine_bend = {degrees} }}]{comment}"
        (entry / "moves.toml").write_text(moves)
        return enrol(load_plan(tmp_path, {})).entries[0].digest

    assert digest(20) == digest(20, "  # politely") != digest(21)


def test_two_remote_entries_cannot_share_a_token():
    remote = [{"name": "ann", "token": "x" * 16}, {"name": "bob", "token": "x" * 16 + " "}]
    roster = enrol(load_plan([], {"remote": remote}))
    assert list(roster.remotes) == ["ann"]
    assert [out.entry for out in roster.left_out] == ["bob"]


@pytest.mark.parametrize("name", ["山田\u3000太郎", "a\xa0b", "ب\u200cپ", "👩\u200d🔬", "Zoë"])
def test_a_name_may_be_in_any_script(tmp_path, name):
    (folder := tmp_path / name).mkdir()
    (folder / f"{name}.toml").write_text('extends = "guard"')
    plan = load_plan(folder, {"remote": [{"name": f"{name}2", "token": "x" * 16}]})
    assert plan.name.split() == name.split()
    assert [entry.name for entry in enrol(plan).entries] == [f"{name}2", name]


@pytest.mark.parametrize("entries", ['["Zoë/Zoë.toml"]', '["Zoë/*ë.toml"]', '"Zoë"'])
def test_a_file_name_from_macos_is_found_by_its_usual_spelling(tmp_path, entries):
    (file := tmp_path / unicodedata.normalize("NFD", "Zoë/Zoë.toml")).parent.mkdir()
    file.write_text('extends = "guard"')
    (cup := tmp_path / "cup.toml").write_text(f"entries = {entries}", encoding="utf-8")
    assert [entry.name for entry in enrol(load_plan(cup, {})).entries] == ["Zoë"]
