"""Synthetic bouts between entries of known strength, which cost next to nothing."""

from collections.abc import Mapping
from concurrent.futures import Future

import numpy as np
from msgspec.structs import replace

from leitai_agents.strategy.schema import Strategy, load_strategy
from leitai_combat.records.events import Hit
from leitai_server.tournaments.execution.jobs import Job, Played
from leitai_server.tournaments.outcome import unfought

_PLACEHOLDER = b"This bout was never fought."


def field_of(count: int) -> list[Strategy]:
    """That many different strategies, named "0", "1" and so on."""
    guard = load_strategy("guard")
    return [guard.changed(name=str(n), style={"distance": 1 + n / 1000}) for n in range(count)]


class SyntheticExecutor:
    """An executor that draws each winner by the Elo formula, the same for the same job.

    Each result has `hits` hits. Replays and their pages are placeholders.
    """

    is_local, slots = True, 1

    def __init__(self, ratings: Mapping[str, float], hits: int = 0) -> None:
        self._ratings, self._hits = ratings, hits

    def submit(self, job: Job) -> Future[Played]:
        random = np.random.default_rng([job.seed, *" ".join(job.names).encode()])
        red, blue = (self._ratings[name] for name in job.names)
        winner = int(random.random() > 1 / (1 + 10 ** ((blue - red) / 400)))
        hits = tuple(
            Hit(
                time=time,
                by=n % 2,
                on=1 - n % 2,
                striker="left_hand",
                part="head",
                speed=speed,
                impulse=impulse,
                peak_force=force,
                position=(x, y, z),
                points=1.0,
            )
            for n, (time, speed, impulse, force, x, y, z) in enumerate(
                random.uniform(0, 30, (self._hits, 7)).round(3).tolist()
            )
        )
        outcome = replace(
            unfought(job.names, job.seed, winner, "points", ""), seconds=30.0, hits=hits
        )
        future: Future[Played] = Future()
        file = _PLACEHOLDER if job.record else None
        future.set_result(Played(outcome=outcome, replay=file, page=file))
        return future
