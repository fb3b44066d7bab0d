"""For each bot's author, a file of what it printed and how it failed. None goes on the site."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from leitai_combat.files.outputs import replace_file, writing
from leitai_server.tournaments.entries.roster import content_hash
from leitai_server.tournaments.outcome import Outcome

LOGS = "bot-logs"


def write_logs(out: Path, bouts: Iterable[Outcome]) -> None:
    """A quiet bot gets one too, in place of any from before it was mended."""
    sections = defaultdict(list)
    for bout in bouts:
        for seat, log in enumerate(bout.logs):
            if log is None:
                continue
            result = (
                "nobody won" if bout.winner is None else "won" if bout.winner == seat else "lost"
            )
            heading = f"== {' v '.join(bout.names)}, seed {bout.seed}: {result} ({bout.reason})"
            sections[bout.names[seat]].append(f"{heading}\n{log}".rstrip())
    for name, own in sections.items():
        with writing(out / LOGS):
            (out / LOGS).mkdir(exist_ok=True)
        replace_file(out / LOGS / _file_name(name), ("\n\n".join(own) + "\n").encode())


def _file_name(name: str) -> str:
    """An entry's name may be long, or hold what a path cannot."""
    plain = re.sub(r"[^\w ()-]", "_", name)[:48]
    return f"{name}.txt" if plain == name else f"{plain}.{content_hash(name)[:8]}.txt"
