"""Anything that can be filmed: a model, its poses through time, and what happened meanwhile."""

import math
from dataclasses import dataclass
from functools import cached_property

import mujoco
import numpy as np

from leitai.render.lineup import Lineup, absent_seats
from leitai.render.raster.ground import GroundHeights
from leitai_agents.mocap.reference import ReferenceMotion
from leitai_combat.arrays import Floats
from leitai_combat.body.loading import boxer
from leitai_combat.records.events import Blow, Fall, Hit, Out, Restart
from leitai_combat.records.replay import Replay
from leitai_combat.records.replay_scene import check_poses, compile_replay_scene, compile_scene

SLACK = 1e-6
"""Seconds within which two times are the same."""
PATH_STEP = 0.005
MAX_PATH_STEPS = 100
RAISED = 0.4
"""Metres above the ground past which a striker is in play: only a kicking foot leaves a trail."""


@dataclass(frozen=True, eq=False)
class Footage:
    model: mujoco.MjModel
    times: Floats
    qpos: Floats
    names: tuple[str, ...]
    strikers: tuple[tuple[int, int], ...]
    """The seat and the geom of each."""
    replay: Replay | None = None
    blows: tuple[Blow, ...] = ()
    cuts: tuple[float, ...] = ()
    """Times at which the fighters were moved by hand. The pose at such a time is the new one."""

    @cached_property
    def lineup(self) -> Lineup:
        return Lineup(self.replay.scene.seats if self.replay else ())

    @cached_property
    def ground(self) -> GroundHeights:
        return GroundHeights(self.model)

    @cached_property
    def _rulings(self) -> list[Fall | Out | Restart]:
        events = self.replay.events if self.replay else ()
        return [event for event in events if isinstance(event, Fall | Out | Restart)]

    def absent(self, time: float) -> frozenset[int]:
        """The seats whose fighters are out, and lie away from the fight."""
        return absent_seats([event for event in self._rulings if event.time <= time + SLACK])

    def frame_from(self, time: float) -> int:
        """The first recorded frame at or after `time`, or else the last."""
        return min(int(np.searchsorted(self.times, time - SLACK)), len(self.times) - 1)

    def pose(self, time: float) -> Floats:
        """The `qpos` at `time`, interpolated unless the fighters were moved by hand."""
        after = self.frame_from(time)
        start, end = self.times[max(after - 1, 0)], self.times[after]
        if not start < time < end - SLACK:
            return np.array(self.qpos[after])
        if any(start + SLACK < cut <= end + SLACK for cut in self.cuts):
            return np.array(self.qpos[after - 1])
        share = (time - start) / (end - start)
        return between(self.model, self.qpos[after - 1], self.qpos[after], share)

    def blows_at(self, time: float, lasting: float) -> list[Blow]:
        """The blows of the `lasting` seconds up to `time`, the best first."""
        recent = (blow for blow in self.blows if -SLACK <= time - blow.time < lasting)
        return sorted(recent, key=worth, reverse=True)

    def paths(self, time: float, seconds: float) -> list[tuple[int, Floats]]:
        """Each raised striker's seat and (n, 3) path up to `time`, from no earlier than a cut."""
        cuts = (cut for cut in self.cuts if cut <= time + SLACK)
        start = max(time - seconds, self.times[0], *cuts)
        if start >= time:
            return []
        steps = min(math.ceil((time - start) / PATH_STEP), MAX_PATH_STEPS)
        data, geoms = mujoco.MjData(self.model), [geom for _, geom in self.strikers]
        places = np.empty((len(geoms), steps + 1, 3))
        for step, moment in enumerate(np.linspace(start, time, steps + 1)):
            data.qpos[:] = self.pose(moment)
            mujoco.mj_kinematics(self.model, data)
            places[:, step] = data.geom_xpos[geoms]
        raised = (places[..., 2] - self.ground.under(places)).max(axis=1) > RAISED
        paths = zip(self.strikers, places, raised, strict=True)
        return [(seat, path) for (seat, _), path, in_play in paths if in_play]


def replay_footage(replay: Replay) -> Footage:
    model, seats = compile_replay_scene(replay), replay.scene.seats
    Lineup(seats).apply_kits(model)
    blows = (event for event in replay.events if isinstance(event, Blow))
    return Footage(
        model=model,
        times=replay.times,
        qpos=replay.qpos.astype(np.float64),
        names=tuple(seat.strategy for seat in seats),
        strikers=_find_strikers(model, [seat.strikers for seat in seats]),
        replay=replay,
        blows=tuple(blow for blow in blows if np.isfinite([blow.time, worth(blow)]).all()),
        cuts=tuple(event.time for event in replay.events if isinstance(event, Restart)),
    )


def reference_footage(motion: ReferenceMotion, name: str) -> Footage:
    model, body = compile_scene(motion.mjcf), boxer()
    check_poses(model, motion.qpos)
    strikers = _find_strikers(model, [(*body.hands, *(leg.foot for leg in body.roles.legs))])
    return Footage(
        model=model, times=motion.time, qpos=motion.qpos, names=(name,), strikers=strikers
    )


def root_bodies(model: mujoco.MjModel) -> list[int]:
    """Each fighter's free body, by seat."""
    return list(map(int, model.jnt_bodyid[model.jnt_type == int(mujoco.mjtJoint.mjJNT_FREE)]))


def between(model: mujoco.MjModel, start: Floats, end: Floats, share: float) -> Floats:
    """The pose that is `share` of the way from `start` to `end`."""
    qpos, change = start.copy(), np.zeros(model.nv)
    mujoco.mj_differentiatePos(model, change, 1.0, start, end)
    mujoco.mj_integratePos(model, qpos, change, share)
    return qpos


def worth(blow: Blow) -> float:
    """How much a blow is worth seeing: any hit more than any block, and fast ones most."""
    return 1 + blow.points + blow.speed / 4 if isinstance(blow, Hit) else blow.speed / 50


def _find_strikers(
    model: mujoco.MjModel, seats: list[tuple[str, ...]]
) -> tuple[tuple[int, int], ...]:
    geoms = {model.geom(geom).name: geom for geom in range(model.ngeom)}
    names = ((seat, f"{seat}/{name}") for seat, own in enumerate(seats) for name in set(own))
    return tuple(sorted((seat, geoms[name]) for seat, name in names if name in geoms))
