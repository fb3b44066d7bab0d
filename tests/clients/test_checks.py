"""What `leitai check` accepts is what runs, and what it says reaches the terminal as text."""

import shutil
import tempfile
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import leitai
from leitai.checks import describe
from leitai.cli import main
from leitai_agents.graphs.authoring import LIBRARY
from leitai_agents.strategy.bundles import bundle_strategy, open_bundle
from leitai_agents.strategy.schema import as_table
from leitai_agents.strategy.template import write_table
from leitai_combat.errors import InputError

NAMES = st.one_of(
    st.text(st.characters(exclude_categories=["Cs", "Cc"]), min_size=1, max_size=6),
    st.sampled_from(["Left-Jab 2", "e\u0301", 'a."b"\\', "山\u3000田", "é" * 64, "g" * 200]),
    st.sampled_from(["", "\x1b[2J", "g" * 201]),
)


def some(**fields):
    """A table of any of these fields, each with one of its values, which are at the limits."""
    return st.fixed_dictionaries({}, optional={k: st.sampled_from(v) for k, v in fields.items()})


@st.composite
def entries(draw):
    """The tables of a strategy and of its graph."""
    move, node = draw(NAMES), draw(NAMES)
    keyed = {"times": draw(st.sampled_from([[0.02], [0.1], [10]])), "keys": [{"Left Elbow": 150}]}
    keyed |= draw(some(fragment=[0.02, 1], leave_from=[0, 10], forward=[-0.8], crouch=[0.16]))
    keyed |= draw(st.sampled_from([{}, {"striker": "Left-Hand", "target": "Head"}]))
    rule = {"then": [move]} | draw(some(rate=[1e-300, 1e12], when=[{"time": {"above": -1e12}}]))
    graph = {"moves": {move: keyed}, "rules": [rule]} | draw(some(extends=["boxing"]))
    source = draw(st.sampled_from(["gaze", "reach", "graph", "planner"]))
    strategy = {
        "graph": {"source": "moves.toml", "rules": draw(st.booleans())},
        "blend": {
            "targets": draw(some(fade=[0, 0.5, 60], weight=[0])),
            node: {"input": "Hit Reaction", "controller": source, "joints": {"left_*": 1}},
        },
        "weights": draw(some(attack=[0, 1000], balance=[0, 1000])),
        "attack": draw(some(blur=[0], depth=[0], sharpness=[0, 1000], half_life=[0.01, 1e12])),
        "style": draw(some(distance=[0, 10], sway=[1], caution=[0, 0.9], head=[0], body=[0])),
        "planner": {"rollouts_per_second": draw(st.sampled_from([0, 1, 120, 400]))}
        | draw(some(period=[0.02, 0.2], horizon=[0.2, 2], temperature=[0.001]))
        | draw(some(step=[0.005, 0.02], contact=[False, True]))
        | draw(some(strikes=[0, 1], defences=[0, 1], memories=[0, 1])),
        "sampler": draw(some(kind=["CEM", "mppi", "predictive"], keep=[1, 1000], batch=[1, 1000]))
        | draw(some(trees=[1, 32], uniform=[1], greedy=[0, 1], spread=[1e-300, 2])),
    }
    return strategy, graph


def test_whatever_check_accepts_plays_a_short_bout_in_a_worker(tmp_path):
    accepted = []

    @settings(max_examples=30)
    @given(entries())
    def enter(entry):
        folder = Path(tempfile.mkdtemp(dir=tmp_path))
        for name, table in zip(("strategy.toml", "moves.toml"), entry, strict=True):
            (folder / name).write_text(write_table(table), encoding="utf-8")
        try:
            describe(str(folder / "strategy.toml"), leitai.load_rules())
        except InputError:
            with pytest.raises(InputError):
                describe(str(folder), leitai.load_rules())
            return
        here = leitai.load_strategy(folder / "strategy.toml")
        there = open_bundle(bundle_strategy(here), "other")
        assert as_table(there) | {"graph": 0} == as_table(here) | {"graph": 0}
        assert bundle_strategy(there) == bundle_strategy(here)
        accepted.append(folder)

    enter()
    assert len(accepted) >= 10
    report = leitai.tournament(
        accepted, format="gauntlet", opponents=["guard"], bouts=2, seconds=0.2, workers=1
    )
    bouts = report.to_dict()["bouts"]
    assert len(bouts) >= 2 * 10
    assert {bout["reason"] for bout in bouts} <= {"points", "draw"}


@pytest.fixture
def check(tmp_path, monkeypatch, capsys):
    """Write some files, check the first, and give the exit code and all that was printed."""
    monkeypatch.chdir(tmp_path)

    def run(files):
        for name, text in files.items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_text(text, encoding="utf-8")
        try:
            main(["check", next(iter(files))])
        except SystemExit as stop:
            return stop.code, "".join(capsys.readouterr())
        return 0, "".join(capsys.readouterr())

    return run


def test_a_move_whose_name_no_worker_would_take_is_refused(check):
    moves = f"[moves.{'g' * 201}]\ntimes = [0.2]\nkeys = [{{}}]"
    code, said = check({"a.toml": "graph.source = 'moves.toml'", "moves.toml": moves})
    assert code == 2
    assert "limit of 200 characters" in said


@pytest.mark.parametrize(
    "files",
    [
        {"a.toml": '[blend."\\u001b[2J"]\ninput = "hit_reaction"\ncontroller = "gaze"'},
        {"a.toml": '[blend."\\u001b[2J"]\ninpt = 3'},
        {"a.toml": '[moves."\\u001b]0;x\\u0007"]\ntimes = [1]\nkeys = [{}]\nwhole_body = true'},
        {"a.toml": 'extends = "\\u001b[2J\\u009b.toml"'},
        {"\x1b[2J.toml": "rounds = 2"},
    ],
)
def test_escape_codes_never_reach_the_terminal(check, files):
    _, said = check(files)
    assert "\\x1b" in said
    assert said.rstrip("\n").isprintable()


def test_files_with_decomposed_names_are_found_on_disk_and_in_an_entry(check):
    base = unicodedata.normalize("NFD", "Zoë/parents/Büro.toml")
    Path(base).parent.mkdir(parents=True)
    named = "name = '山田\u3000太郎'\nextends = 'parents/büro.toml'"
    code, said = check({unicodedata.normalize("NFD", "Zoë/strategy.toml"): named, base: ""})
    assert code == 0
    assert leitai.load_strategy("Zoë/strategy.toml").name == "山田\u3000太郎"
    assert leitai.load_strategy(base).name == "Büro"
    assert "valid strategy" in said
    assert "valid strategy" in describe(str(Path(base).parents[1]), leitai.load_rules())


def test_learned_moves_that_a_graph_lacks_are_named_as_unused(check, caplog):
    shutil.copy(LIBRARY / "balancing.npz", "learned.npz")
    assert check({"a.toml": "extends = 'balancing'\nlearned = 'learned.npz'"})[0] == 0
    assert not caplog.text
    assert check({"a.toml": "extends = 'boxing'\nlearned = 'learned.npz'"})[0] == 0
    assert "learned.npz are unused" in caplog.text
    assert "front_kick" in caplog.text
    assert "uppercut" not in caplog.text
