"""How closely the tracker follows shipped moves, and strikes from clips, in MuJoCo as in a bout."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from leitai.bench.figure import Figure
from leitai.bench.series import Series
from leitai_agents.footwork.weights import Footwork, footwork_of, load_footwork
from leitai_agents.graphs.authoring import load_graph
from leitai_agents.graphs.clips.files import open_clip, survey_of
from leitai_agents.graphs.clips.moves import facing_as, in_stance, tracked_move
from leitai_agents.graphs.clips.strikes import Survey
from leitai_agents.graphs.fitting import tracked_moves
from leitai_agents.graphs.graph import Move
from leitai_agents.graphs.techniques import Techniques
from leitai_agents.training.environment import WalkingEnvironment
from leitai_agents.training.simulators import MujocoSimulator
from leitai_combat.arrays import Floats
from leitai_combat.body.body import Body, kicking
from leitai_combat.body.loading import load_body
from leitai_combat.errors import InputError
from leitai_combat.files.sources import Source

BEFORE, AFTER = 25, 75
"""Ticks in the guard."""


class Play(NamedTuple):
    move: Move
    errors: Floats
    """(ticks, 2): each hand's distance from the reference's, in centimetres."""
    upright: bool
    """Throughout, and back in the guard."""


def measure_tracking(
    series: Series, weights: Path | None = None, folder: Path | None = None
) -> Iterator[Figure]:
    body = load_body(series.body)
    footwork = footwork_of(body) if weights is None else load_footwork(weights, body)
    clips = {} if folder is None else _strikes_in(folder, body, series)
    for name in ("kickboxing", "southpaw"):
        moves = tracked_moves(load_graph(name), body).moves
        plays = play_moves(body, footwork, moves[0], moves, series.workers)
        worst = max(plays, key=lambda play: play.errors.mean())
        yield from _figures(name, body, plays, 5, 100)
        yield Figure(f"{name}: worst move", float(worst.errors.mean()), f"cm, {worst.move.name}")
    guard = tracked_moves(load_graph("boxing"), body).moves[0]
    stance = Techniques(body, {}).knot_at(guard.poses[0], guard.carried(body)[0]).pivots
    for name, goals in (("boxing clips", (10, 95)), ("other clips", (None, None))):
        if strikes := clips.get(name):
            yield Figure(f"{name}: strikes and combinations", len(strikes))
            strikes = [in_stance(facing_as(one, body, stance), body, stance) for one in strikes]
            plays = play_moves(body, footwork, guard, strikes, series.workers)
            yield from _figures(name, body, plays, *goals)


def play_moves(
    body: Body, footwork: Footwork, guard: Move, moves: Sequence[Move], threads: int
) -> list[Play]:
    """Each from `guard` and back to it, with the footwork that suits it."""
    count, every = len(moves), (guard, *moves)
    env = WalkingEnvironment(body, footwork, count, MujocoSimulator, threads, moves=every)
    env.place(env.active, 0, guard.pose_at(body, 0))
    ticks, steps = np.array([move.ticks for move in moves]), np.array([m.step for m in moves])
    errors, fallen = [], np.zeros(count, dtype=bool)
    for tick in range(-BEFORE, ticks.max() + AFTER):
        playing = (tick >= 0) & (tick < ticks)
        env.crowd.request[ticks == tick] = 0
        if tick == 0:
            env.crowd.request[:] = 1 + np.arange(count)
        env.commands.velocity[:] = steps[:, :2] * playing[:, None]
        env.follow()
        errors.append(100 * env.errors()["hands"])
        fallen |= env.fallen & (tick < ticks + AFTER)
    played = np.array(errors)[BEFORE:]
    return [
        Play(move=move, errors=played[: move.ticks, at], upright=not fallen[at])
        for at, move in enumerate(moves)
    ]


def _figures(
    name: str, body: Body, plays: list[Play], error: float | None, upright: float | None
) -> Iterator[Figure]:
    mean = float(np.mean([play.errors.mean() for play in plays]))
    yield Figure(f"{name}: hand error", mean, "cm", None if error is None else ("<=", error))
    if peaks := [_at_peak(body, play) for play in plays if play.move.striker in body.hands]:
        yield Figure(f"{name}: a punch's error at its top speed", float(np.mean(peaks)), "cm")
    share = 100 * float(np.mean([play.upright for play in plays]))
    yield Figure(f"{name}: end upright", share, "%", None if upright is None else (">=", upright))


def _at_peak(body: Body, play: Play) -> float:
    move, (launch, end) = play.move, play.move.action
    hand = kicking(body).roles.strikers.index(move.striker)
    motion = np.hstack([move.carried(body)[:, -1], move.poses])  # the legs do not move the hands
    peak = launch + int(Survey(body, motion).speeds[hand, launch : end + 1].argmax())
    return float(play.errors[max(peak - 1, 0), hand])


def _strikes_in(folder: Path, body: Body, series: Series) -> dict[str, list[Move]]:
    """A boxing clip is one with "box" in its name."""
    paths = sorted(path for path in folder.glob("*") if path.suffix.lower() in (".bvh", ".npz"))
    if not paths:
        raise InputError(f"clips: {folder} is not a folder with .bvh or .npz files in it")
    found: dict[str, list[Move]] = {}
    for done, path in enumerate(paths, 1):
        survey = survey_of(open_clip(Source(path)), body, str(path))
        moves = found.setdefault(
            "boxing clips" if "box" in path.stem.lower() else "other clips", []
        )
        for attack in survey.attacks():
            if survey.upright[attack.first : attack.last + 1].all():
                moves.append(tracked_move(survey, attack, body))
        series.progress(done, len(paths))
    return found
