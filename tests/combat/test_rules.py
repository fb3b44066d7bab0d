import codecs

import pytest

from leitai_combat.errors import InputError
from leitai_combat.rules import load_rules

CLEAN = "rounds = 3\n[hits]\nmin_speed = 2.5\n"


def load(tmp_path, content):
    path = tmp_path / "rules.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_rules(path)


def test_a_file_changes_only_what_it_names(tmp_path):
    assert load(tmp_path, CLEAN) == load_rules().changed(rounds=3, hits={"min_speed": 2.5})
    assert load(tmp_path, "") == load_rules()


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + CLEAN.encode(),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "  Rounds=3.0  \n\n[ HITS ]\nMin-Speed = 2.5",
    ],
)
def test_files_as_people_save_them_mean_the_same(tmp_path, saved):
    assert load(tmp_path, saved) == load(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("round = 3", "unknown field 'round' .did you mean 'rounds'.*ring_size"),
        ("[hits]\nmin_sped = 1", "hits: unknown field 'min_sped'"),
        ("[hits.points]\nknee = 1", "hits.points: unknown part 'knee'.*head, neck"),
        ("rounds = 0", "rounds: Expected `int` >= 1"),
        ("ring_size = nan", "ring_size: must be a finite number"),
        ('kicks = "yes"', "kicks: Expected `bool`"),
        ("rounds = 1\nROUNDS = 2", "'rounds' is given twice"),
        ("rounds = ", "not valid TOML"),
        ("version = 2", "needs a newer Leitai"),
        (b"# \xe9", "line 1 is not UTF-8"),
        ("a = " + "[" * 5000 + "]" * 5000, "nested deeper"),
        ("#" * 300_000, "larger than the limit"),
    ],
    ids=range(12),
)
def test_a_mistake_is_named_with_its_file(tmp_path, content, message):
    with pytest.raises(InputError, match=f"rules.toml: .*{message}"):
        load(tmp_path, content)


def test_the_rules_of_format_1_open(samples):
    assert load_rules(samples / "rules-1.toml").rounds == 3
