"""The page for a projector: the bout that is on, beside the standings so far."""

import threading

from msgspec.structs import replace

from leitai.tournaments.pages import asset, render
from leitai.tournaments.report import Report, make_report
from leitai_server.network.pages import Page
from leitai_server.tournaments.formats import Conclusion
from leitai_server.tournaments.outcome import Outcome
from leitai_server.tournaments.schedule import Schedule
from leitai_server.tournaments.store import Store

STANDINGS = "standings"
ROWS = 40
"""As many as can be read from the back of a room."""


class Board:
    """Gives a server its pages. Ratings are fitted in a thread, and only while someone looks."""

    def __init__(self, schedule: Schedule, store: Store) -> None:
        forecast = schedule.forecast(store)
        self._schedule, self._total = schedule, forecast.total
        self._bouts: list[Outcome] = []
        for job in forecast.stored:
            if bout := store.get(job.key, job.names):
                self.add(bout)
        self._drawing, self._drawn, self._final = threading.Lock(), 0, False
        self._pages = {
            f"/{STANDINGS}": Page(render("projector.html", name=schedule.plan.name)),
            "/site.css": Page(asset("site.css"), "text/css"),
            "/projector.css": Page(asset("projector.css"), "text/css"),
            "/projector.js": Page(asset("projector.js"), "text/javascript"),
        }
        self._catch_up()

    def __call__(self, path: str) -> Page | None:
        if path == "/board" and self._drawn < len(self._bouts) and not self._drawing.locked():
            threading.Thread(target=self._catch_up, daemon=True).start()
        return self._pages.get(path)

    def add(self, bout: Outcome) -> None:
        self._bouts.append(replace(bout, hits=()))

    def conclude(self, report: Report) -> None:
        with self._drawing:
            self._final, self._drawn = True, len(self._bouts)
            self._draw(report)

    def _catch_up(self) -> None:
        with self._drawing:
            if not self._final:
                bouts = self._bouts.copy()
                self._draw(make_report(self._schedule, bouts, Conclusion(), resamples=0))
                self._drawn = len(bouts)

    def _draw(self, report: Report) -> None:
        total = max(self._total, len(report.bouts))
        board = render("board.html", report=report, total=total, final=self._final, rows=ROWS)
        self._pages["/board"] = Page(board)
