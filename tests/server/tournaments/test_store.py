import shutil
import sqlite3
from contextlib import closing

import pytest

from leitai_combat.errors import InputError
from leitai_server.tournaments.store import DATABASE, open_store, peek_store


def query(folder, sql):
    with closing(sqlite3.connect(folder / DATABASE, isolation_level=None)) as connection:
        return connection.execute(sql).fetchall()


def test_each_bout_can_be_read_by_others_as_soon_as_it_ends(hold, field, tmp_path):
    counts = []

    def count(_played):
        counts.extend(*query(tmp_path, "SELECT count(*) FROM bouts"))

    hold(field(3), out=tmp_path, on_end=count)
    assert counts == [1, 2, 3, 4, 5, 6]


def test_a_second_run_is_refused_only_while_the_first_is_going(hold, field, tmp_path):
    with open_store(tmp_path), pytest.raises(InputError, match="another tournament is running"):
        hold(field(2), out=tmp_path)
    assert len(hold(field(2), out=tmp_path).played) == 2


def test_a_look_makes_nothing(tmp_path):
    with peek_store(tmp_path / "new") as store:
        assert "key" not in store
    assert list(tmp_path.iterdir()) == []


def test_a_store_with_a_write_ahead_log_opens_whole_and_needs_none_after(hold, field, tmp_path):
    """As a killed run of an earlier release left it. Network file systems cannot share a log."""
    hold(field(2), out=(live := tmp_path / "live"))
    with closing(sqlite3.connect(live / DATABASE, isolation_level=None)) as connection:
        connection.executescript("PRAGMA journal_mode = WAL; UPDATE bouts SET seed = 7")
        shutil.copytree(live, left := tmp_path / "left")
    assert hold(field(2), out=left).played == []
    assert query(left, "SELECT seed FROM bouts") == [(7,), (7,)]
    assert query(left, "PRAGMA journal_mode") == [("delete",)]


def test_the_first_format_still_opens(samples, tmp_path):
    shutil.copy(samples / "results-1.sqlite", tmp_path / DATABASE)
    [(key,)] = query(tmp_path, "SELECT key FROM bouts WHERE result LIKE '%\"winner\":0%'")
    with open_store(tmp_path) as store:
        bout = store.get(key, ["red", "blue"])
    assert (bout.points("red"), bout.reason, bout.seconds) == (1, "points", 10)
    assert len(bout.hits) == sum(card.landed for card in bout.fighters) > 0
    assert ([card.team for card in bout.fighters], bout.winners) == ([0, 1], (0,))


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ("PRAGMA user_version = 2", "format 2 needs a newer Leitai"),
        ("PRAGMA application_id = 7", "is not a tournament's"),
        ("UPDATE bouts SET result = '{'", "is damaged"),
        (None, "not a database"),
    ],
)
def test_a_store_that_cannot_be_used_is_left_as_it_is(hold, field, tmp_path, change, why):
    hold(field(2), out=tmp_path)
    if change:
        query(tmp_path, change)
    else:
        (tmp_path / DATABASE).write_text("Dear diary, " * 100)
    before = (tmp_path / DATABASE).read_bytes()
    with pytest.raises(InputError, match=why):
        hold(field(2), out=tmp_path)
    assert (tmp_path / DATABASE).read_bytes() == before
