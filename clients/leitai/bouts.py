"""Running one bout from Python."""

import os
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from leitai_agents.strategy import Strategy, load_strategy
from leitai_combat.cores import usable_cores
from leitai_combat.outputs import check_writable
from leitai_combat.replay import ReplayWriter
from leitai_combat.rules import Rules, load_rules
from leitai_combat.trace import Trace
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
    """Play a bout between two to four strategies: built-in names, TOML files or `Strategy` objects.

    `seconds` is the length of the whole bout, shared evenly among the rules' rounds. `arena` and
    `teams`, such as "steps" and "2v2", replace the rules' own. `workers`
    counts planning threads, by default one for each fighter; it never changes the outcome.
    `replay` is written as the bout goes, and `trace` (an NPZ file of every step) at its end.
    Every 20 ms of the bout, `coach` is called with each seat's corner, and `progress` with the
    seconds played and their total.
    """
    strategies = [one if isinstance(one, Strategy) else load_strategy(one) for one in fighters]
    rules = rules if isinstance(rules, Rules) else load_rules(rules)
    if changes := {k: v for k, v in (("arena", arena), ("teams", teams)) if v is not None}:
        rules = rules.changed(**changes)
    rules = rules.lasting(seconds)
    if workers is None:
        workers = min(len(strategies), usable_cores())
    inputs = [Path(one) for one in fighters if not isinstance(one, Strategy)]
    outputs = [Path(path) for path in (replay, trace) if path is not None]
    for index, path in enumerate(outputs):
        check_writable(path, keep=inputs + outputs[:index])

    with ExitStack() as stack:
        bout = stack.enter_context(Bout(strategies, rules, seed, workers))
        writer = None if replay is None else stack.enter_context(ReplayWriter(Path(replay)))
        if writer is not None:
            writer.write([bout.scene, bout.pose()])
        if trace is not None:
            bout.arena.trace = Trace(bout.arena.mjcf, bout.arena.data)
            stack.callback(bout.arena.trace.save, Path(trace))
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
