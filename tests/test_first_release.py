"""What the first release wrote still opens. `samples/release-1` is its own output, untouched."""

import json
import shutil
import sqlite3
import tomllib
from contextlib import closing

import msgspec
import pytest

import leitai
from leitai_server.replays.archive import Archive
from leitai_server.tournaments.store import open_store


@pytest.fixture
def stored(samples, tmp_path):
    return shutil.copytree(samples / "release-1", tmp_path / "stored")


def is_within(old, new):
    """Whether all that was stored is still there."""
    if isinstance(old, dict):
        return all(key in new and is_within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(is_within, old, new))
    return old == new


def test_a_strategy_from_leitai_new_keeps_every_setting_that_still_exists(stored):
    path = stored / "entries" / "my_scripted.toml"
    written, strategy = tomllib.loads(path.read_text("utf-8")), leitai.load_strategy(path)
    del written["planner"]["detail"]
    for table in ("weights", "attack", "defence", "style", "planner", "sampler"):
        assert is_within(written[table], msgspec.to_builtins(getattr(strategy, table)))
    assert list(strategy.blend) == list(written["blend"])
    assert leitai.fight(strategy, "guard", seconds=6).fighters[0].thrown


@pytest.mark.parametrize("kick", ["front_kick", "round_kick"])
def test_a_learned_graph_still_kicks_and_stays_up(stored, kick):
    def coach(corners):
        if not moves:
            corners[0].request(kick)
        moves.append(corners[0].move)

    moves, far = [], leitai.load_strategy("guard").changed(style={"distance": 2.2})
    kicker = far.changed(graph={"source": stored / "kickboxing.npz"})
    card = leitai.fight(kicker, far, seconds=4, coach=coach).fighters[0]
    assert (kick in moves, moves[-1], card.falls) == (True, "guard", 0)


def test_a_fork_scores_hits_by_the_rules_of_its_replay(stored):
    (replay,) = stored.glob("saved/*.leitai")
    rules = leitai.load_rules().changed(**leitai.load_replay(replay).scene.rules)
    hits = leitai.fight("scripted", "guard", rules=rules, seconds=8).hits
    assert hits
    for hit in hits:
        counted = min(hit.impulse, rules.hits.max_impulse)
        assert hit.points == pytest.approx(counted * rules.hits.points[hit.part], abs=0.02)
    assert leitai.fork(replay, at=0, seeds=1)[0].results[0].seconds == 1


def test_a_tournament_is_held_again_in_its_folder_and_loses_no_bout(stored):
    def rows():
        with closing(sqlite3.connect(stored / "results" / "results.sqlite")) as database:
            return dict(database.execute("SELECT key, result FROM bouts"))

    before = rows()
    options = {"bouts": 2, "seconds": 0.2, "workers": 1}
    report = leitai.tournament(stored / "entries", out=stored / "results", **options)
    assert len(report.bouts) == len(before) == 2
    assert before.items() < rows().items()
    with open_store(stored / "results") as store:
        for key, text in before.items():
            old, new = json.loads(text), store.get(key, ["red", "blue"])
            assert is_within(old["hits"], json.loads(msgspec.json.encode(new.hits)))


def test_a_servers_saved_bout_is_listed_whole(stored):
    (label,) = stored.glob("saved/*.json")
    (recording,), written = Archive(stored / "saved").recordings, json.loads(label.read_bytes())
    for part in ("listing", "ended", "locks"):
        assert is_within(written[part], json.loads(msgspec.json.encode(getattr(recording, part))))
    assert leitai.load_replay(label.with_suffix(".leitai")).commands[0].order == "request"
