"""`leitai report`: why the points went as they did."""

from pathlib import Path

from leitai.cli.studies.output import show


def report(replay_or_folder: Path, /, entry: str | None = None, *, json: bool = False) -> None:
    """Explain a replay or an entry's tournament: points by move, hits taken, and fouls.

    Parameters
    ----------
    replay_or_folder
        A replay file, or the folder of a tournament's results.
    entry
        The name of the one fighter to explain. By default, every one.
    json
        Print the report as JSON, and nothing else.
    """
    from leitai.studies import reporting

    show(reporting.report(replay_or_folder, entry), json)
