"""Velocities from recorded poses, by central differences that never reach across a restart."""

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from leitai.render.footage import SLACK, Footage
from leitai_combat.arrays import Floats


class Rates:
    def __init__(self, footage: Footage) -> None:
        self._footage, times = footage, footage.times
        self.takes = np.searchsorted(sorted(footage.cuts), times + SLACK)
        """For each frame, how many restarts came before it or with it."""
        frames, joined = np.arange(len(times)), np.diff(self.takes) == 0
        self._before, self._after = frames - np.r_[False, joined], frames + np.r_[joined, False]
        seconds = times[self._after] - times[self._before]
        self._seconds = np.where(seconds > SLACK, seconds, np.inf)

    def linear(self, positions: Floats) -> Floats:
        """Of (frames, ...) positions."""
        return self._per_second(positions[self._after] - positions[self._before])

    def angular(self, rotations: Rotation) -> Floats:
        """Of (frames, ...) rotations, about the world's axes."""
        turns = rotations[self._after] * rotations[self._before].inv()
        return self._per_second(turns.as_rotvec())

    def qvel(self) -> Floats:
        model, qpos = self._footage.model, self._footage.qpos
        changes = np.empty((len(qpos), model.nv))
        for change, before, after in zip(changes, self._before, self._after, strict=True):
            mujoco.mj_differentiatePos(model, change, 1.0, qpos[before], qpos[after])
        return self._per_second(changes)

    def _per_second(self, changes: Floats) -> Floats:
        rates: Floats = (changes.T / self._seconds).T
        return rates
