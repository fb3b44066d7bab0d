"""A bout as far as it is known. One thread may add to it while another plays it."""

import bisect
import math
from collections.abc import Iterable
from operator import attrgetter

import mujoco
import numpy as np

from leitai.render.footage import SLACK, between
from leitai.render.lineup import Lineup
from leitai_combat.arrays import Floats
from leitai_combat.errors import InputError
from leitai_combat.records.events import Event, Restart
from leitai_combat.records.replay import Pose, Scene
from leitai_combat.records.replay_scene import MAX_METRES, compile_scene

_LAMP = '<light pos="1 -1.5 8" dir="-1 1.5 -8" cutoff="35" exponent="4" diffuse=".6 .58 .54"/>'
_time = attrgetter("time")


class BoutBuffer:
    def __init__(self, scene: Scene, live: bool = False) -> None:
        self.mjcf = scene.mjcf
        self.names = [seat.strategy for seat in scene.seats]
        self.model: mujoco.MjModel = compile_scene(
            scene.mjcf.replace("<worldbody>", f"<worldbody>{_LAMP}", 1)
        )
        self.lineup = Lineup(scene.seats)
        self.lineup.apply_kits(self.model)
        self.live = live
        """Whether the bout is still being fought."""
        self.ending: str | None = None
        """Why nothing more will come, if that is not the verdict."""
        self._poses: list[Pose] = []
        self._events: list[Event] = []

    @property
    def span(self) -> tuple[float, float]:
        return self._poses[0].time, self._poses[-1].time

    def add_poses(self, poses: Iterable[Pose]) -> None:
        count = self.model.nq
        for pose in poses:
            if len(pose.qpos) != 4 * count:
                raise InputError(
                    f"the poses do not fit the scene, which takes {count} numbers each"
                )
            if not (np.abs(_qpos(pose)) <= MAX_METRES).all():
                raise InputError(
                    f"a pose has a number that is not finite or is past {MAX_METRES:g}"
                )
            if not math.isfinite(pose.time) or (self._poses and pose.time < self.span[1]):
                raise InputError("the times of the poses are not finite and in order")
            self._poses.append(pose)

    def add_events(self, events: Iterable[Event]) -> None:
        timed = (event for event in events if math.isfinite(event.time))
        self._events = sorted([*self._events, *timed], key=_time)

    def events(self, after: float, until: float) -> list[Event]:
        events = self._events
        first, last = (bisect.bisect(events, time + SLACK, key=_time) for time in (after, until))
        return events[first:last]

    def pose(self, time: float) -> Pose:
        """The last pose up to `time`, or else the first."""
        return self._poses[self._index(time)]

    def qpos(self, time: float) -> Floats:
        """Interpolated, unless the fighters were moved by hand."""
        index = self._index(time)
        before, after = self._poses[index], self._poses[min(index + 1, len(self._poses) - 1)]
        meanwhile = self.events(before.time, after.time)
        if not before.time < time < after.time or any(isinstance(e, Restart) for e in meanwhile):
            return _qpos(before)
        share = (time - before.time) / (after.time - before.time)
        return between(self.model, _qpos(before), _qpos(after), share)

    def _index(self, time: float) -> int:
        return max(bisect.bisect(self._poses, time + SLACK, key=_time) - 1, 0)


def _qpos(pose: Pose) -> Floats:
    return np.frombuffer(pose.qpos, "<f4").astype(np.float64)
