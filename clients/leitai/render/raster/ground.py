"""The height of a scene's ground: the floor at z = 0, and the fixed boxes that stand on it."""

import mujoco
import numpy as np

from leitai_combat.arrays import Floats

ANKLES = 0.15
"""Metres of a fighter's legs that the ground may hide from a camera."""

_SIGHT_LINE = np.arange(0.75, 5.01, 0.25)  # metres from the feet at which the ground is sampled


class GroundHeights:
    def __init__(self, model: mujoco.MjModel) -> None:
        solid = (model.geom_contype | model.geom_conaffinity) > 0
        boxes = solid & (model.geom_type == int(mujoco.mjtGeom.mjGEOM_BOX))
        boxes &= model.body_weldid[model.geom_bodyid] == 0
        data = mujoco.MjData(model)
        mujoco.mj_kinematics(model, data)
        self._centres, self._sizes = data.geom_xpos[boxes], model.geom_size[boxes]
        self._turns = data.geom_xmat[boxes].reshape(-1, 3, 3)
        spans = np.einsum("bij,bj->bi", np.abs(self._turns), self._sizes)
        self.level = not boxes.any()
        """Whether there is only the floor."""
        self.reach = float((np.abs(self._centres) + spans)[:, :2].max(initial=0))
        """Metres along x or y from the origin, past which there is only the floor."""

    def under(self, places: Floats) -> Floats:
        """The ground's height at each of (..., 2 or 3) places."""
        heights = np.zeros(places.shape[:-1])
        for centre, turn, size in zip(self._centres, self._turns, self._sizes, strict=True):
            # Where a plumb line through the place meets each pair of the box's faces.
            start = (places[..., :2] - centre[:2]) @ turn[:2]
            rate = np.where(np.abs(turn[2]) < 1e-9, 1e-9, turn[2])
            middle, half = -start / rate, (size + 1e-6) / np.abs(rate)
            bottom, top = (middle - half).max(axis=-1), (middle + half).min(axis=-1)
            heights = np.where(bottom <= top, np.maximum(heights, centre[2] + top), heights)
        return heights

    def horizon(self, places: Floats, bearings: Floats) -> float:
        """The least angle in radians by which a camera must look down to see everyone's feet.

        `places` is (frames, fighters, 2 or 3), and `bearings` are its lines of sight, by frame.
        """
        back = -np.column_stack([np.cos(bearings), np.sin(bearings)])[:, None, None]
        passed = self.under(places[..., None, :2] + _SIGHT_LINE[:, None] * back)
        rise = passed - self.under(places)[..., None] - ANKLES
        return float(np.arctan((rise / _SIGHT_LINE).max(initial=0)))
