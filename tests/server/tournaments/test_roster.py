from leitai_server.tournaments.plan import load_plan
from leitai_server.tournaments.roster import enrol


def test_broken_and_duplicate_entries_are_named_and_left_out(tmp_path):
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
    assert [entry.name for entry in roster.entries] == ["ann", "bob"]
    expected = {
        "ann (1).toml": "is a duplicate of 'ann'",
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
