import csv
import json
from concurrent.futures import Future

import pytest
from msgspec.structs import replace

from leitai_combat.errors import InputError
from leitai_server.tournaments.execution.jobs import Played
from leitai_server.tournaments.outcome import unfought

ORDER = {"low": 0, "high": 8000, "middle": 4000}
AWKWARD = ["=1+1", " @SUM(A1)", "a;-2", "<script>alert(1)</script>", '[red]"é",', "../up"]


class Decree:
    """Ends every bout in the same way."""

    is_local, slots = True, 1

    def __init__(self, winner, reason):
        self.verdict = (winner, reason)

    def submit(self, job):
        future = Future()
        future.set_result(Played(unfought(job.names, job.seed, *self.verdict, "")))
        return future


def test_standings_and_payoffs_run_from_the_best_down(imagine):
    report = imagine(ORDER)
    rows = [(one.rank, one.strategy, one.won, one.drawn, one.lost) for one in report.standings]
    assert rows == [(1, "high", 4, 0, 0), (2, "middle", 2, 0, 2), (3, "low", 0, 0, 4)]
    assert report.payoff == ((None, 1, 1), (0, None, 1), (0, 0, None))
    assert (report.winner, report.cycles) == ("high", ())
    assert all(one.low < one.rating < one.high for one in report.standings)


def test_punches_are_counted_for_whoever_threw_them(imagine, elo_executor):
    class Uneven(elo_executor):
        def submit(self, job):
            self._hits = tuple(replace(hit, impulse=hit.impulse + hit.time) for hit in self._hits)
            return super().submit(job)

    report = imagine(ORDER, executor=Uneven(ORDER, hits=4))
    hits = [hit for bout in report.bouts for hit in bout.hits if bout.names[hit.by] == "high"]
    punches = report.standings[0].punches
    assert (punches.landed, punches.landed_per_minute, punches.head_share) == (8, 4, 1)
    assert punches.mean_impulse == pytest.approx(sum(hit.impulse for hit in hits) / 8, abs=0.01)


@pytest.mark.parametrize(
    ("verdict", "expected"),
    [
        ((None, "draw"), {"drawn": 2}),
        ((None, "no_contest"), {"no_contests": 2}),
        ((0, "knockout"), {"won": 1, "lost": 1, "knockouts": 1}),
        ((0, "forfeit"), {"won": 1, "lost": 1, "forfeits": 1}),
        ((0, "timeout"), {"won": 1, "lost": 1, "timeouts": 1}),
        ((0, "failure"), {"won": 1, "lost": 1, "failures": 1}),
        ((None, "forfeit"), {"no_contests": 2, "forfeits": 2}),
    ],
)
def test_each_way_to_end_is_told_apart(imagine, verdict, expected):
    report = imagine({"ann": 0, "bob": 0}, executor=Decree(*verdict))
    counted = ("won", "drawn", "lost", "no_contests")
    counted += ("knockouts", "forfeits", "timeouts", "failures")
    for one in report.standings:
        assert {name: getattr(one, name) for name in counted if getattr(one, name)} == expected
    assert ([one.rank for one in report.standings], report.winner) == ([1, 1], None)


def test_a_clear_leader_is_no_winner_while_a_bout_is_unplayed(imagine, elo_executor, tmp_path):
    class Unlucky(elo_executor):
        def submit(self, job):
            void = job.names == ("low", "middle")
            return Decree(None, "no_contest").submit(job) if void else super().submit(job)

    report = imagine(ORDER, tmp_path, Unlucky(ORDER))
    assert (report.standings[0].won, report.winner, report.unplayed) == (4, None, 1)
    for shown in (str(report), (tmp_path / "site/index.html").read_text()):
        assert "No winner: 1 bout could not be played" in shown
    assert imagine(ORDER, tmp_path).winner == "high"


def test_a_users_file_in_the_results_folder_is_not_replaced(imagine, tmp_path):
    imagine(ORDER, tmp_path)
    (tmp_path / "results.json").write_text("Dear diary")
    with pytest.raises(InputError, match="may not replace"):
        imagine(ORDER, tmp_path)
    assert (tmp_path / "results.json").read_text() == "Dear diary"


def test_the_winner_of_a_knockout_stands_first_and_the_finalist_second(imagine, tmp_path):
    report = imagine({"1": 9000, "2": 0, "3": 3000, "4": 6000}, tmp_path, format="knockout")
    assert [one.strategy for one in report.standings][:2] == ["1", "3"]
    assert "1 beat 3 in the final." in (tmp_path / "site/index.html").read_text()


def test_names_stay_text_everywhere(imagine, elo_executor, tmp_path):
    ratings = {name: -4000 * at for at, name in enumerate(AWKWARD)}
    executor = elo_executor({name.strip(): rating for name, rating in ratings.items()}, hits=4)
    report = imagine(ratings, tmp_path / "out", executor)
    names = [one.strategy for one in report.standings]
    assert [name.strip() for name in names] == [name.strip() for name in AWKWARD]
    assert all(name in str(report) for name in names)
    assert json.loads((tmp_path / "out/results.json").read_text()) == report.to_dict()

    for path in tmp_path.glob("out/*.csv"):
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = csv.reader(file, quoting=csv.QUOTE_NONNUMERIC)
            texts = {cell for row in rows for cell in row if isinstance(cell, str)}
        assert {"'=1+1", '[red]"é",'} <= texts
        assert not any(text.strip().startswith(tuple("=+-@")) or ";" in text for text in texts)
    pages = [path.read_text() for path in tmp_path.glob("out/site/**/*.html")]
    assert not any("<script>" in page for page in pages)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
