import io
import stat
import unicodedata
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from leitai_combat.errors import InputError
from leitai_server.tournaments.entries.submissions import (
    MAX_BYTES,
    MAX_MEMBERS,
    open_submission,
    read_submission,
)

STRATEGY = 'extends = "scripted"\n[graph]\nsource = "moves.toml"\n'
MOVES = "[moves.bow]\ntimes = [0.3]\nkeys = [{ spine_bend = 20 }]\n"


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("entries") / "ann.zip"

    def save_and_read(content):
        path.write_bytes(content)
        try:
            return read_submission(path)
        finally:
            assert list(path.parent.iterdir()) == [path]

    return save_and_read


@pytest.mark.parametrize(
    "files",
    [
        {"strategy.toml": STRATEGY, "moves.toml": MOVES},
        {"Ann/final.toml": STRATEGY, "Ann/moves.toml": MOVES, "__MACOSX/Ann/._final.toml": "\0"},
        {
            "Ann\\Strategy.TOML": "\ufeff" + STRATEGY.replace("\n", "\r\n"),
            "Ann\\Moves.toml": MOVES,
            "Ann\\draft.toml": "",
            "Ann\\notes.txt": "It bows.",
        },
    ],
)
def test_a_zip_may_be_packed_as_people_pack_them(read, files):
    strategy = read(zipped(files))
    assert strategy.name == "ann"
    assert "bow" in strategy.graph.load().names


def link(name):
    member = zipfile.ZipInfo(name)
    member.external_attr = stat.S_IFLNK << 16
    return member


@pytest.mark.parametrize(
    ("files", "why"),
    [
        ({"../strategy.toml": ""}, "leads outside the zip"),
        ({"/strategy.toml": ""}, "leads outside the zip"),
        ({"a\\..\\..\\strategy.toml": ""}, "leads outside the zip"),
        ({"strategy.toml": STRATEGY, link("moves.toml"): "../moves.toml"}, "is a link"),
        ({"strategy.toml": "", "graph.npz": bytes(MAX_BYTES + 1)}, "limit of 8 MB"),
        (dict.fromkeys(map(str, range(MAX_MEMBERS + 1)), ""), "limit of 2000 files"),
        ({"one.toml": "", "two.toml": ""}, "name the one to enter strategy.toml"),
        ({"essay.txt": ""}, "holds no strategy"),
        ({"strategy.toml": STRATEGY}, "moves.toml"),
    ],
)
def test_a_bad_zip_is_refused_by_name(read, files, why):
    with pytest.raises(InputError, match=rf"ann\.zip: .*{why}"):
        read(zipped(files))


@given(st.data())
def test_a_damaged_zip_is_read_or_refused_but_never_a_crash(read, data):
    content = bytearray(zipped({"strategy.toml": 'extends = "guard"'}))
    changes = st.tuples(st.integers(0, len(content) - 1), st.integers(0, 255))
    for at, value in data.draw(st.lists(changes, min_size=1, max_size=4)):
        content[at] = value
    try:
        said = read(content).name
    except InputError as error:
        said = str(error)
    assert "ann" in said


@pytest.mark.parametrize("reach", ["../moves.toml", "{absolute}", "linked.toml"])
def test_an_entry_reaches_no_file_outside_itself(tmp_path, reach):
    (tmp_path / "moves.toml").write_text(MOVES)
    (entry := tmp_path / "ann").mkdir()
    name = reach.format(absolute=tmp_path / "moves.toml")
    (entry / "strategy.toml").write_text(STRATEGY.replace("moves.toml", name))
    if reach == "linked.toml":
        (entry / reach).symlink_to(tmp_path / "moves.toml")
    with pytest.raises(InputError, match=r"only what came with the strategy|is a link"):
        read_submission(entry)


def unflagged(files, encoding):
    """A zip whose names are in `encoding`, and say nothing of it."""
    names = {name: name.encode(encoding) for name in files}
    stand_ins = {name: str(at) * len(raw) for at, (name, raw) in enumerate(names.items())}
    content = zipped({stand_ins[name]: text for name, text in files.items()})
    for name, raw in names.items():
        content = content.replace(stand_ins[name].encode(), raw)
    return content


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_a_zip_may_have_utf_8_names_without_their_flag(read, form):
    strategy, name = STRATEGY.replace("moves", "épée"), unicodedata.normalize(form, "épée.toml")
    content = unflagged({"strategy.toml": strategy, name: MOVES}, "utf-8")
    assert "bow" in read(content).graph.load().names


def test_a_name_in_another_encoding_is_called_ambiguous_only_where_it_matters(read):
    files = {"Zoë/strategy.toml": STRATEGY, "Zoë/moves.toml": MOVES, "Zoë/résumé.txt": ""}
    assert "bow" in read(unflagged(files, "cp850")).graph.load().names
    files = {"strategy.toml": STRATEGY.replace("moves", "技"), "技.toml": MOVES}
    with pytest.raises(InputError, match="not UTF-8, and so are ambiguous"):
        read(unflagged(files, "shift_jis"))


def test_files_that_are_not_used_are_named(tmp_path, caplog):
    files = {
        "ann/strategy.toml": 'extends = "lib/parent.toml"',
        "ann/lib/parent.toml": STRATEGY,
        "ann/lib/Moves.toml": MOVES,
        "ann/old/moves.toml": MOVES,
        "ann/bot.py": "",
        "ann/learned.npz": "",
        "ann/README.md": "",
        "ann/.DS_Store": "",
    }
    (path := tmp_path / "ann.zip").write_bytes(zipped(files))
    assert open_submission(path).unused == ["ann/bot.py", "ann/learned.npz", "ann/old/moves.toml"]
    read_submission(path)
    assert "holds files that are not used: ann/bot.py" in caplog.text
