"""Every strike of a bout: those that the referee saw land, and those that missed."""

from collections.abc import Collection, Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias

import mujoco
import numpy as np
from scipy import ndimage

from leitai.exports.motion.arrays import motion_arrays
from leitai.exports.motion.moves import FAST, KICK_HEIGHT, MOVING, SEEN_MOVES, TRAVEL, graph_moves
from leitai.render.footage import Footage, replay_footage
from leitai_combat.arrays import Bools, Floats
from leitai_combat.records.events import Blow, Fall, Hit, Restart, Rise
from leitai_combat.records.replay import Replay
from leitai_server.breakdown import FLIGHT, UNKNOWN, MoveLog

_EARLIER = 3
"""Frames by which a label that is told from motion may begin before its strike."""

Repertoire: TypeAlias = Collection[tuple[str, str]]
"""The moves of a graph that are strikes, each with its striker."""


class Strike(NamedTuple):
    """Times are in seconds. The last five are of the contact, and so None for a miss."""

    start: float
    seat: int
    fighter: str
    move: str
    striker: str
    end: float
    outcome: Literal["hit", "blocked", "missed"]
    contact: float | None = None
    part: str | None = None
    speed: float | None = None
    impulse: float | None = None
    points: float | None = None


def find_strikes(replay: Replay, repertoires: Sequence[Repertoire]) -> list[Strike]:
    """Of a bout of two. A graph that names its strikes misses with no other move, like a parry."""
    footage, log = replay_footage(replay), MoveLog(replay.inspector)
    has_graph = [graph_moves(replay, seat) is not None for seat in range(len(repertoires))]
    seen = {} if all(has_graph) else motion_arrays(replay, footage, plans=False)
    times, strikes = footage.times.tolist(), []
    for seat, striker, speeds in _approaches(replay, footage):
        blows = [blow for blow in footage.blows if (blow.by, blow.striker) == (seat, striker)]
        for start, end, blow, fastest in _thrusts(footage, speeds, blows):
            if has_graph[seat]:
                move = log.behind(blow) if blow else log.at(seat, times[fastest] - FLIGHT / 2)
                if not blow and repertoires[seat] and (move, striker) not in repertoires[seat]:
                    continue
            else:
                labels = seen["seen_moves"][:, seat]
                label = labels[footage.frame_from(blow.time) if blow else fastest]
                move = SEEN_MOVES[label]
                if not blow and move in ("guard", "down"):
                    continue
                if not blow and label == labels[max(start - _EARLIER, 0)]:
                    move = UNKNOWN  # the label is an earlier strike's, perhaps the other hand's
            miss = Strike(
                start=times[start],
                seat=seat,
                fighter=replay.scene.seats[seat].strategy,
                move=move,
                striker=striker,
                end=times[end],
                outcome="missed",
            )
            strikes.append(_landed(miss, blow) if blow else miss)
    return sorted(strikes, key=lambda strike: strike[:2])


def _approaches(replay: Replay, footage: Footage) -> Iterator[tuple[int, str, Floats]]:
    """Each striker's seat and name, and its speeds towards the opponent from frame to frame."""
    places, boxing, seats = _places(footage), _boxing(replay, footage), replay.scene.seats
    for seat, (entrant, foe) in enumerate(zip(seats, seats[::-1], strict=True)):
        aims = [footage.model.geom(f"{1 - seat}/{part}").id for part in (foe.head, foe.chest)]
        for striker in entrant.strikers:
            path = places[:, footage.model.geom(f"{seat}/{striker}").id]
            gains = _gains(path, places[:, aims]) * boxing
            if striker in entrant.feet:
                gains *= (path[:, 2] - footage.ground.under(path))[1:] > KICK_HEIGHT
            yield seat, striker, gains / np.diff(footage.times)


def _thrusts(
    footage: Footage, speeds: Floats, blows: Sequence[Blow]
) -> Iterator[tuple[int, int, Blow | None, int]]:
    """Each one's first frame, its last, its blow and its fastest. `speeds` are between frames."""
    steps = [max(footage.frame_from(blow.time) - 1, 0) for blow in blows]
    moving = speeds > MOVING
    moving[steps] = True
    for (run,) in ndimage.find_objects(ndimage.label(moving)[0]):
        start, fastest = run.start, run.start + int(speeds[run].argmax())
        landed = [pair for pair in zip(steps, blows, strict=True) if start <= pair[0] < run.stop]
        for step, blow in landed:  # one motion may land twice
            end = run.stop if blow is landed[-1][1] else step + 1
            yield start, end, blow, fastest
            start = end
        travel = speeds[run] @ np.diff(footage.times[run.start : run.stop + 1])
        if not landed and speeds[fastest] >= FAST and travel >= TRAVEL:
            yield start, run.stop, None, fastest


def _landed(strike: Strike, blow: Blow) -> Strike:
    return strike._replace(
        outcome="hit" if isinstance(blow, Hit) else "blocked",
        contact=blow.time,
        part=blow.part,
        speed=blow.speed,
        impulse=blow.impulse,
        points=blow.points if isinstance(blow, Hit) else 0.0,
    )


def _places(footage: Footage) -> Floats:
    """(frames, geoms, 3)."""
    data = mujoco.MjData(footage.model)
    places = np.empty((len(footage.times), footage.model.ngeom, 3))
    for frame, qpos in enumerate(footage.qpos):
        data.qpos = qpos
        mujoco.mj_kinematics(footage.model, data)
        places[frame] = data.geom_xpos
    return places


def _gains(path: Floats, aims: Floats) -> Floats:
    """From each frame to the next, the most metres that a striker gains on any of its aims."""
    ways = (aims - path[:, None])[:-1]
    ways /= np.linalg.norm(ways, axis=2, keepdims=True).clip(1e-9)
    gains: Floats = np.einsum("fak,fk->fa", ways, np.diff(path, axis=0)).max(axis=1)
    return gains


def _boxing(replay: Replay, footage: Footage) -> Bools:
    """From each frame to the next, whether nobody was down or was moved by hand."""
    down = np.zeros((len(footage.times) - 1, len(replay.scene.seats)), bool)
    for event in replay.events:
        frame = footage.frame_from(event.time)
        if isinstance(event, Fall | Rise):
            down[frame:, event.seat] = isinstance(event, Fall)
        elif isinstance(event, Restart):
            down[frame - 1], down[frame:] = True, False
    return ~np.asarray(down.any(axis=1))
