"""The generator's view of motion: short windows of frames, each in a frame of reference of its own.

A window's origin is the root in its last previous frame, turned to that root's yaw. A frame is the
root's position and rotation vector, the legs' angles, the positions of toes, heels, ankles and
knees, and two contact labels. The upper body belongs to the planner, so frames leave it out.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy.spatial.transform import Rotation
from torch import Tensor

from leitai_agents.training.terrain.motions import CourseMotion
from leitai_combat.arrays import Floats
from leitai_combat.body.body import ROOT_QPOS, Body
from leitai_combat.body.kinematics import QUAT, yaw
from leitai_combat.body.limbs import measure_limbs
from leitai_combat.world.heights import Terrain, ground_heights

WINDOW = 16
PREVIOUS = 2
"""The first frames of a window, which are given."""
MAP_SIDE = 17
MAP_REACH = 0.8
"""Metres from the origin to the outermost samples of the heightmap."""
POINTS = 4
"""Of each leg. The first two are on the sole."""

ROOT_PLACE, ROOT_TURN, CONTACTS = slice(0, 3), slice(3, 6), slice(6, 8)
PLACES = slice(8, 8 + 2 * POINTS * 3)
ANGLES = slice(PLACES.stop, None)

_AXIS = np.linspace(-MAP_REACH, MAP_REACH, MAP_SIDE)
_GRID = (_AXIS[:, None] + 1j * _AXIS).ravel()
_DEEPEST = 0.4  # the heightmap is cut off this far from the ground under the origin


class Conditions(NamedTuple):
    previous: Tensor
    """(windows, PREVIOUS, frame)"""
    heightmap: Tensor
    """(windows, MAP_SIDE, MAP_SIDE): indexed [x, y], from the ground under a standing root."""
    target: Tensor
    """(windows, 2): a unit vector."""


class LegChains(torch.nn.Module):
    """Differentiable forward kinematics of the legs, and the conversions that need it."""

    hinges: Tensor
    tips: Tensor
    order: Tensor

    def __init__(self, body: Body) -> None:
        super().__init__()
        limbs, legs = measure_limbs(body), body.legs.tolist()
        order = [[legs.index(joint) for joint in leg] for leg in limbs.joints.tolist()]
        self.body, self.height = body, body.roles.stance.height
        self.width = PLACES.stop + len(legs)
        self.register_buffer("hinges", singles(limbs.hinges), persistent=False)
        self.register_buffer("tips", singles(limbs.points[:, 1:]), persistent=False)
        self.register_buffer("order", torch.tensor(order), persistent=False)

    def forward(self, frames: Tensor) -> Tensor:
        """(..., 2 * POINTS, 3): where the root and the angles of `frames` put the legs' points."""
        flat = frames.reshape(-1, frames.shape[-1]).T
        angles, count = flat[ANGLES][self.order], self.order.shape[1]
        points = self.tips[..., None].expand(-1, -1, -1, flat.shape[1])  # (leg, point, 3, frame)
        for index in range(count):
            anchor, axis = self.hinges[:, index, None, :, :, None].unbind(2)
            for _ in range((0, (count - 1) // 2).count(index)):  # the ankle, then the knee
                points = torch.cat([points, anchor.expand_as(points[:, :1])], dim=1)
            points = anchor + _turn(points - anchor, axis, angles[:, index, None, None])
        angle = (flat[ROOT_TURN].square().sum(0) + 1e-12).sqrt()
        points = flat[ROOT_PLACE] + _turn(points, (flat[ROOT_TURN] / angle)[None, None], angle)
        return points.permute(3, 0, 1, 2).reshape(*frames.shape[:-1], 2 * POINTS, 3)

    def encode(self, qpos: Floats, contacts: Floats, origins: Floats) -> Tensor:
        """(windows, frames, ...) poses in the world, as frames seen from (x, y, z, yaw) origins."""
        count, length = qpos.shape[:2]
        back, rows = _yaws(-origins[:, 3].repeat(length)), qpos.reshape(count * length, -1)
        frames = np.zeros((count * length, self.width))
        frames[:, ROOT_PLACE] = back.apply(rows[:, :3] - origins[:, :3].repeat(length, axis=0))
        roots = Rotation.from_quat(rows[:, QUAT], scalar_first=True)
        frames[:, ROOT_TURN] = (back * roots).as_rotvec()
        frames[:, CONTACTS] = contacts.reshape(-1, 2)
        frames[:, ANGLES] = rows[:, ROOT_QPOS + self.body.legs]
        encoded = singles(frames).to(self.tips.device)
        encoded[:, PLACES] = self(encoded).flatten(1)
        return encoded.reshape(count, length, -1)

    def decode(self, encoded: Tensor, origins: Floats) -> tuple[Floats, Floats]:
        """The reverse of `encode`, with the upper body in its guard."""
        count, length = encoded.shape[:2]
        frames = encoded.reshape(count * length, -1).cpu().numpy().astype(np.float64)
        out = _yaws(origins[:, 3].repeat(length))
        rows = np.tile(self.body.standing(), (len(frames), 1))
        rows[:, :3] = out.apply(frames[:, ROOT_PLACE]) + origins[:, :3].repeat(length, axis=0)
        rows[:, QUAT] = (out * Rotation.from_rotvec(frames[:, ROOT_TURN])).as_quat(
            scalar_first=True
        )
        rows[:, ROOT_QPOS + self.body.legs] = frames[:, ANGLES]
        contacts = frames[:, CONTACTS].clip(0, 1)
        return rows.reshape(count, length, -1), contacts.reshape(count, length, 2)

    def heightmaps(self, terrain: Terrain, origins: Floats) -> Floats:
        spots = (origins[:, 0] + 1j * origins[:, 1])[:, None] + np.exp(1j * origins[:, 3:]) * _GRID
        heights = ground_heights(terrain, spots.real, spots.imag) - origins[:, 2:3] + self.height
        maps: Floats = heights.clip(-_DEEPEST, _DEEPEST).reshape(-1, MAP_SIDE, MAP_SIDE)
        return maps

    def clearances(self, points: Tensor, heightmap: Tensor) -> Tensor:
        """The height of (windows, frames, points, 3) over each window's interpolated heightmap."""
        spots = points[..., :2].flip(-1) / MAP_REACH
        ground = torch.nn.functional.grid_sample(
            heightmap[:, None], spots, padding_mode="border", align_corners=True
        )
        return points[..., 2] + self.height - ground[:, 0]


def singles(array: Floats) -> Tensor:
    return torch.tensor(array, dtype=torch.float32)


def origins_of(qpos: Floats) -> Floats:
    """(poses, 4): each root's position and yaw."""
    return np.column_stack([qpos[:, :3], yaw(qpos[:, QUAT])])


def directions(goals: Floats, origins: Floats) -> Floats:
    """The unit vector from each origin to its goal, as seen from that origin."""
    way = goals - origins[:, :2]
    angles = np.arctan2(way[:, 1], way[:, 0]) - origins[:, 3]
    return np.column_stack([np.cos(angles), np.sin(angles)])


def cut_windows(
    skeleton: LegChains, motions: Sequence[CourseMotion], count: int, random: np.random.Generator
) -> tuple[Tensor, Conditions]:
    """About `count` windows from random places in `motions`, with the first of each among them."""
    motions = [motion for motion in motions if len(motion.qpos) >= WINDOW]
    share = count / sum(len(motion.qpos) for motion in motions)
    windows, maps, targets = [], [], []
    for course, qpos, contacts in motions:
        starts = random.integers(len(qpos) - WINDOW + 1, size=1 + round(share * len(qpos)))
        starts[0] = 0
        rows = starts[:, None] + np.arange(WINDOW)
        origins = origins_of(qpos[starts + PREVIOUS - 1])
        windows.append(skeleton.encode(qpos[rows], contacts[rows], origins))
        maps.append(skeleton.heightmaps(course.ground.terrain, origins))
        targets.append(directions(course.goal, origins))
    frames = torch.cat(windows)
    heightmap, target = (singles(np.concatenate(part)).to(frames) for part in (maps, targets))
    return frames, Conditions(frames[:, :PREVIOUS], heightmap, target)


def _yaws(angles: Floats) -> Rotation:
    return Rotation.from_rotvec(angles[:, None] * [0, 0, 1])


def _turn(points: Tensor, axis: Tensor, angle: Tensor) -> Tensor:
    """Rodrigues' formula, with coordinates along dimension 2."""
    along = (points * axis).sum(2, keepdim=True) * axis
    across = axis.roll(-1, 2) * points.roll(1, 2) - axis.roll(1, 2) * points.roll(-1, 2)
    return along + angle.cos() * (points - along) + angle.sin() * across
