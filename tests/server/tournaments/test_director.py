from concurrent.futures import Future

import pytest

from leitai_server.tournaments import dispatcher
from leitai_server.tournaments.dispatcher import ATTEMPTS
from leitai_server.tournaments.execution.jobs import Played
from leitai_server.tournaments.outcome import unfought


class Flaky:
    """Fails the bout of "0" against "1" so many times."""

    is_local, slots = True, 1

    def __init__(self, sound, failures):
        self.sound, self.failures = sound, failures

    def submit(self, job):
        if job.names != ("0", "1") or not self.failures:
            return self.sound.submit(job)
        self.failures -= 1
        future = Future()
        future.set_exception(OSError("out of luck"))
        return future


class Failing:
    """Ends the bouts of the entries `names` for `reason`, as their losses."""

    is_local, slots = True, 1

    def __init__(self, sound, names, reason="failure"):
        self.sound, self.names, self.reason = sound, set(names), reason

    def submit(self, job):
        if self.names.isdisjoint(job.names):
            return self.sound.submit(job)
        winner = next((seat for seat in (0, 1) if job.names[seat] not in self.names), None)
        future = Future()
        outcome = unfought(job.names, job.seed, winner, self.reason, "")
        future.set_result(Played(outcome, b"its replay" if job.record else None))
        return future


@pytest.mark.parametrize("format", ["round_robin", "swiss", "knockout", "compare"])
def test_an_interrupted_tournament_resumes_to_the_same_end(hold, field, tmp_path, format):
    def interrupt(played):
        if len(played) == 5:
            raise KeyboardInterrupt

    entries = field(2 if format == "compare" else 6)
    settings = {"format": format, "bouts": 8, "replays": "none"}
    with pytest.raises(KeyboardInterrupt):
        hold(entries, out=tmp_path, on_end=interrupt, **settings)
    resumed, unbroken = hold(entries, out=tmp_path, **settings), hold(entries, **settings)
    assert (resumed.bouts, resumed.conclusion) == (unbroken.bouts, unbroken.conclusion)
    assert len(resumed.played) == len(unbroken.played) - 5


def test_a_rerun_plays_only_what_has_changed(hold, field, tmp_path, monkeypatch):
    def played(entries, **settings):
        return [bout.names for bout in hold(entries, out=tmp_path, **settings).played]

    first, second, third = field(3)
    assert len(played([first, second, third])) == 6
    assert played([third.changed(name="9", description="renamed"), first, second]) == []
    edited = played([first, second, third.changed(weights={"guard": 9})])
    assert sorted(edited) == [("0", "2"), ("1", "2"), ("2", "0"), ("2", "1")]
    assert len(played([first, second], bouts=4)) == 2
    assert len(played([first, second], rules={"ring_size": 5})) == 2
    monkeypatch.setattr(dispatcher, "engine_digest", lambda: "another")
    assert len(played([first, second])) == 2


def test_stored_bouts_take_the_entries_present_names(hold, field, tmp_path):
    hold(field(2), out=tmp_path)
    bouts = hold([field(2)[0], field(2)[1].changed(name="new")], out=tmp_path).bouts
    assert [bout.names[bout.winner] for bout in bouts] == ["new", "new"]


def test_a_failed_bout_is_played_again(hold, field, pecking_order, caplog):
    assert hold(field(3), Flaky(pecking_order, ATTEMPTS - 1)).bouts == hold(field(3)).bouts
    assert "0 v 1, seed 0: out of luck; playing it again." in caplog.messages


def test_one_that_always_fails_is_a_no_contest_until_the_next_run(
    hold, field, pecking_order, tmp_path
):
    bouts = hold(field(3), Flaky(pecking_order, 99), tmp_path).bouts
    assert [(b.names, b.reason, b.note) for b in bouts if not b.counts] == [
        (("0", "1"), "no_contest", "out of luck")
    ]
    assert [bout.names for bout in hold(field(3), out=tmp_path).played] == [("0", "1")]


@pytest.mark.parametrize(("format", "count"), [("knockout", 4), ("swiss", 4), ("compare", 2)])
def test_nothing_is_decided_or_drawn_over_an_unplayed_bout(
    hold, field, pecking_order, tmp_path, format, count
):
    zero, one, *others = field(count)
    entries = [zero, *others, one] if format == "knockout" else [zero, one, *others]
    settings = {"format": format, "bouts": 16, "replays": "none"}
    held = hold(entries, Flaky(pecking_order, 99), tmp_path, **settings)
    assert held.conclusion.winner is None
    assert "No winner: 8 bouts could not be played" in held.conclusion.verdict
    assert {bout.stage for bout in held.bouts} == {1}
    assert (
        hold(entries, out=tmp_path, **settings).conclusion == hold(entries, **settings).conclusion
    )


@pytest.mark.parametrize(
    ("failing", "winner", "verdict"),
    [
        ("0", "3", "3 beat 2 in the final."),
        ("03", "2", "2 had no opponent in the final."),
        ("0123", None, "No winner: nobody fought the final."),
    ],
)
def test_a_first_seed_that_cannot_fight_goes_no_further(
    hold, field, pecking_order, failing, winner, verdict
):
    conclusion = hold(field(4), Failing(pecking_order, failing), format="knockout").conclusion
    assert (conclusion.winner, conclusion.verdict) == (winner, verdict)
    assert conclusion.reached["0"] == 1


@pytest.mark.parametrize("reason", ["forfeit", "timeout", "failure"])
def test_a_rerun_plays_the_bouts_that_an_entry_missed(hold, field, pecking_order, tmp_path, reason):
    missed = hold(field(3), Failing(pecking_order, "2", reason), tmp_path).bouts
    assert sum(bout.points("2") for bout in missed) == 0
    mended = hold(field(3), out=tmp_path, replays="none")
    assert [bout.points("2") for bout in mended.played] == [1, 1, 1, 1]
    assert [bout.replay for bout in mended.bouts if "2" in bout.names] == [None] * 4


def test_entries_that_are_alike_both_play_and_fare_alike(hold, field):
    held = hold([*field(2), field(2)[1].changed(name="2")])
    assert sorted(bout.names for bout in held.played) == sorted(bout.names for bout in held.bouts)
    assert [sum(bout.points(name) for bout in held.bouts) for name in "012"] == [0, 3, 3]
