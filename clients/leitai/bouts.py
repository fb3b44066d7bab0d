"""Running one bout from Python."""

import os
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from leitai.arguments import as_int, as_path, as_rules, as_strategy, check_callback
from leitai.recording import record_replay, record_trace
from leitai_agents.strategy.schema import Strategy
from leitai_combat.files.kinds import FileKind
from leitai_combat.files.outputs import check_writable
from leitai_combat.rules import Rules
from leitai_server.bout import Bout
from leitai_server.corner import Corner
from leitai_server.result import Result


def fight(
    *fighters: Strategy | str | os.PathLike[str],
    seed: int = 0,
    seconds: float | None = None,
    rules: Rules | str | os.PathLike[str] | None = None,
    arena: str | None = None,
    teams: str | None = None,
    workers: int | None = None,
    replay: str | os.PathLike[str] | None = None,
    trace: str | os.PathLike[str] | None = None,
    coach: Callable[[list[Corner]], None] | None = None,
    progress: Callable[[float, float], None] | None = None,
) -> Result:
    """Play a bout between two to four: built-in names, TOML files, bots or `Strategy` objects.

    `seconds` is the length of the whole bout, shared evenly among the rules' rounds. `arena` and
    `teams`, such as "steps" and "2v2", replace the rules' own. `workers`
    counts planning threads, by default one for each fighter; it never changes the outcome.
    `replay` is written as the bout goes, and `trace` (an NPZ file of every step) at its end.
    Each replaces only an earlier file of its kind, and only once the bout is over.
    Every 20 ms of the bout, `coach` is called with each seat's corner, and `progress` with the
    seconds played and their total.
    """
    strategies, rules = list(map(as_strategy, fighters)), as_rules(rules, seconds)
    if changes := {k: v for k, v in (("arena", arena), ("teams", teams)) if v is not None}:
        rules = rules.changed(**changes)
    seed = as_int("seed", seed)
    workers = as_int("workers", len(fighters) if workers is None else workers)
    check_callback("coach", coach)
    check_callback("progress", progress)
    in_use = [Path(one) for one in fighters if not isinstance(one, Strategy)]
    for name, path, kind in (("replay", replay, FileKind.REPLAY), ("trace", trace, FileKind.TRACE)):
        if path is not None:
            check_writable(as_path(name, path), kind, keep=in_use)
            in_use.append(Path(path))

    with ExitStack() as stack:
        bout = stack.enter_context(Bout(strategies, rules, seed, workers))
        if trace is not None:
            stack.enter_context(record_trace(Path(trace), bout.arena))
        writer = None if replay is None else stack.enter_context(record_replay(Path(replay)))
        if writer is not None:
            writer.write([bout.scene, bout.pose()])
        began = time.perf_counter()
        while not bout.over:
            if coach is not None:
                coach(bout.corners())
            entries = bout.tick()
            if writer is not None:
                writer.write(entries)
            if progress is not None:
                progress(bout.arena.time, rules.rounds * rules.round_seconds)
        return bout.result(round(time.perf_counter() - began, 2))
