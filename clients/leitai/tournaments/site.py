"""Writing a report out: JSON, CSV, and a static site that opens from a disk or any web server."""

import dataclasses
import logging
from collections.abc import Callable
from functools import partial
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from leitai.tournaments.pages import site_pages
from leitai.tournaments.report import Report
from leitai.tournaments.sheets import sheets
from leitai.webpage import PACKING, linked_page, viewer_files
from leitai_combat.errors import InputError
from leitai_combat.files.outputs import draft, replace_file
from leitai_combat.records.replay import Replay, load_replay
from leitai_server.tournaments.entries.roster import content_hash
from leitai_server.tournaments.outcome import Outcome
from leitai_server.tournaments.plan import Plan

SITE = "site"
RESULTS = "results.json"
_OWN_FOLDERS = ("bouts", "entries", "viewer")

_log = logging.getLogger("leitai")


def publisher(plans: bool) -> Callable[[Replay], bytes]:
    """What makes a replay's page. Without `plans`, that holds only what a spectator saw."""
    return partial(linked_page, viewer_url="../viewer", plans=plans, results_url="../index.html")


class Site:
    def __init__(self, out: Path, plans: bool) -> None:
        self._out, self._folder, self._plans = out, out / SITE, plans
        try:
            self._viewer = viewer_files()
        except InputError as error:
            self._viewer = {}
            _log.warning("the site will have no replays: %s", error)
        self._edition = content_hash(PACKING, plans, self._viewer.get("viewer.js", b""))
        self._publish = publisher(plans)
        try:
            for name in _OWN_FOLDERS:
                (self._folder / name).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{error.filename}: cannot be written: {error.strerror}") from None

    def keep(self, bout: Outcome, page: bytes) -> None:
        """Take the page that a `publisher` made of a bout as it ended."""
        replace_file(self._folder / self._path(bout), page)

    def write(self, report: Report, plan: Plan) -> None:
        """Pages of other bouts, or with plans that are no longer wanted, are removed."""
        replays = {
            (bout.key, bout.names): self._path(bout)
            for bout in report.bouts
            if self._viewer
            and bout.replay
            and plan.keeps_replay(bout.seed)
            and self._has_page(bout)
        }
        tables, wanted = sheets(report), set(replays.values())
        with draft(self._out / RESULTS) as file:
            file.writelines(report.json_chunks())
        for name, content in tables.items():
            replace_file(self._out / name, content)
        viewer = {f"viewer/{name}": content for name, content in self._viewer.items()}
        pages = site_pages(report, plan, replays, self._plans)
        for name, content in chain((viewer | tables).items(), pages):
            replace_file(self._folder / name, content)
            wanted.add(name)
        for folder in _OWN_FOLDERS:
            for path in (self._folder / folder).glob("*.html"):
                if f"{folder}/{path.name}" not in wanted:
                    path.unlink()

    def _path(self, bout: Outcome) -> str:
        return f"bouts/{content_hash(bout.key, bout.digest, bout.names, self._edition)}.html"

    def _has_page(self, bout: Outcome) -> bool:
        """If it is missing, make it from the stored replay, under the entries' present names."""
        if (self._folder / self._path(bout)).is_file():
            return True
        try:
            replay = load_replay(self._out / str(bout.replay))
            seats = zip(replay.scene.seats, bout.names, strict=False)
            scene = replace(replay.scene, seats=tuple(replace(s, strategy=n) for s, n in seats))
            page = self._publish(dataclasses.replace(replay, scene=scene))
        except InputError as error:
            _log.warning("%s is not on the site: %s", " v ".join(bout.names), error)
            return False
        self.keep(bout, page)
        return True
