"""Anything that can be filmed: a model, its poses through time, and what happened meanwhile."""

from dataclasses import dataclass

import mujoco
import numpy as np

from leitai.pictures.lettering import BLOCK, FAINT, HIT, INK, Colour, Line, Marker
from leitai_agents.mocap.reference import ReferenceMotion
from leitai_combat.compiled import Floats
from leitai_combat.events import Blow, Hit, Restart
from leitai_combat.replay import Replay
from leitai_combat.scene import KIT_COLOURS
from leitai_combat.staging import check_poses, compile_replay_scene, compile_scene

SLACK = 1e-6
"""Seconds within which two times are the same."""


@dataclass(frozen=True, eq=False)
class Footage:
    model: mujoco.MjModel
    times: Floats
    qpos: Floats
    names: tuple[str, ...]
    scores: tuple[tuple[float, ...], ...] = ()
    """One for each pose, or none at all."""
    blows: tuple[Blow, ...] = ()
    cuts: tuple[float, ...] = ()
    """Times at which the fighters were moved by hand."""

    def frame_from(self, time: float) -> int:
        """The first recorded frame at or after `time`, or else the last."""
        return min(int(np.searchsorted(self.times, time - SLACK)), len(self.times) - 1)

    def pose(self, time: float) -> Floats:
        """The `qpos` at `time`, interpolated unless the fighters were moved by hand."""
        after = self.frame_from(time)
        start, end = self.times[max(after - 1, 0)], self.times[after]
        qpos: Floats = self.qpos[after].copy()
        if not start < time < end - SLACK:
            return qpos
        if any(start - SLACK <= cut <= end + SLACK for cut in self.cuts):
            return self.qpos[after - 1].copy() if time - start < end - time else qpos
        back = np.zeros(self.model.nv)
        mujoco.mj_differentiatePos(self.model, back, end - start, qpos, self.qpos[after - 1])
        mujoco.mj_integratePos(self.model, qpos, back, end - time)
        return qpos

    def blows_at(self, time: float, lasting: float) -> list[Blow]:
        """The blows of the `lasting` seconds up to `time`, the best first."""
        recent = (blow for blow in self.blows if -SLACK <= time - blow.time < lasting)
        return sorted(recent, key=worth, reverse=True)

    def title(self, time: float) -> Line:
        """The names, in the fighters' colours, with their scores at `time`."""
        if not self.scores:
            return [(name, INK) for name in self.names]
        line = []
        scores = self.scores[self.frame_from(time)]
        for seat, (name, score) in enumerate(zip(self.names, scores, strict=False)):
            line += [("   v   ", FAINT), (name[:40], _seat_colour(seat)), (f"  {score:.1f}", INK)]
        return line[1:]


def film_replay(replay: Replay) -> Footage:
    model = compile_replay_scene(replay)
    blows = (event for event in replay.events if isinstance(event, Blow))
    return Footage(
        model,
        replay.times,
        replay.qpos.astype(np.float64),
        tuple(seat.strategy for seat in replay.scene.seats),
        tuple(pose.scores for pose in replay.poses),
        tuple(blow for blow in blows if np.isfinite([blow.time, worth(blow)]).all()),
        tuple(event.time for event in replay.events if isinstance(event, Restart)),
    )


def film_reference(motion: ReferenceMotion, name: str) -> Footage:
    model = compile_scene(motion.mjcf)
    check_poses(model, motion.qpos)
    return Footage(model, motion.time, motion.qpos, (name,))


def worth(blow: Blow) -> float:
    """How much a blow is worth seeing: any hit more than any block, and fast ones most."""
    return 1 + blow.points + blow.speed / 4 if isinstance(blow, Hit) else blow.speed / 50


def marker(blow: Blow) -> Marker:
    return Marker(blow.position, HIT if isinstance(blow, Hit) else BLOCK)


def caption(time: float, blows: list[Blow]) -> Line:
    """The time, and the first of `blows` in words."""
    line = [(f"{time:.2f} s", FAINT)]
    for blow in blows[:1]:
        outcome = f"to {blow.part}" if isinstance(blow, Hit) else "blocked"
        line += [
            (f"   {blow.striker} ".replace("_", " "), _seat_colour(blow.by)),
            (f"{outcome}, {blow.speed:.1f} m/s", marker(blow).colour),
        ]
    return line


def _seat_colour(seat: int) -> Colour:
    red, green, blue = (round(80 + 200 * part) for part in KIT_COLOURS[seat % len(KIT_COLOURS)])
    return min(red, 255), green, blue
