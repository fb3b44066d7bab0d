"""A pinhole camera, and where to put it so that a motion is seen whole."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from leitai.pictures.shapes import multiply
from leitai_combat.compiled import Floats, Singles

ELEVATION = math.radians(-9)
SPREAD = 0.2
"""Tangent of half the vertical field of view. A long lens keeps both fighters the same size."""
MARGIN = 1.13
SOLO_AZIMUTH = math.radians(110)
"""A lone figure who faces +x is seen from his right, and a little from the front."""
STEADY_METRES = 0.45
STEADY_ANGLE = math.radians(30)
"""The camera stays put while the fighters' middle and bearing stray less than these."""
ASPECTS = (0.62, 1.4)
"""The narrowest and the widest picture, as width over height."""


@dataclass(frozen=True, eq=False)
class Camera:
    """Looks at `target` from `distance` metres. Angles are of the line of sight, in radians."""

    target: Floats
    distance: float
    azimuth: float
    elevation: float
    spread: float
    width: int
    height: int

    @cached_property
    def axes(self) -> Floats:
        """Rows: right, down and forward, in the world."""
        across, level = math.sin(self.azimuth), math.cos(self.elevation)
        along = math.cos(self.azimuth)
        forward = np.array([along * level, across * level, math.sin(self.elevation)])
        right = np.array([across, -along, 0.0])
        return np.array([right, np.cross(forward, right), forward])

    @cached_property
    def eye(self) -> Floats:
        eye: Floats = self.target - self.distance * self.axes[2]
        return eye

    @property
    def focal(self) -> float:
        """Pixels per unit of slope."""
        return self.height / 2 / self.spread

    @cached_property
    def slopes(self) -> tuple[Singles, Singles]:
        """How far right each column looks, and how far down each row, per metre of depth."""
        right, down = (
            ((np.arange(count) + 0.5 - count / 2) / self.focal).astype(np.float32)
            for count in (self.width, self.height)
        )
        return right, down

    def project(self, points: Floats | Singles) -> Singles:
        """Column, row and depth of (3, n) world points. Pixel (0, 0) spans 0 to 1 in both."""
        seen = multiply(self.axes, points - self.eye[:, None].astype(points.dtype))
        seen[:2] *= self.focal / np.maximum(seen[2], 1e-3)
        seen[0] += self.width / 2
        seen[1] += self.height / 2
        return np.asarray(seen, np.float32)


def direct(
    points: Floats,
    roots: Floats,
    height: int,
    *,
    azimuth: float | None = None,
    aspect: float | None = None,
    smoothing: float = 0.0,
) -> list[Camera]:
    """One camera per frame, all at the same scale.

    `points` (frames, n, 3) must be in view, and `roots` (frames, fighters, 3) give the bearing:
    side-on, with the first fighter on the left, unless `azimuth` is given in degrees. Fighters who
    travel or circle are followed, smoothed over `smoothing` frames.
    """
    if azimuth is None and roots.shape[1] > 1:
        apart = roots[:, 1] - roots[:, 0]
        bearings = np.unwrap(np.arctan2(apart[:, 1], apart[:, 0])) + math.pi / 2
    else:
        bearings = np.full(len(points), SOLO_AZIMUTH if azimuth is None else math.radians(azimuth))
    bearings = _calm(bearings[:, None], STEADY_ANGLE, smoothing)[:, 0]
    middles = (points.min(axis=1) + points.max(axis=1))[:, :2] / 2
    middles = _calm(middles, STEADY_METRES, smoothing)

    low, high = min(points[..., 2].min(), 0.0), points[..., 2].max()
    targets = np.column_stack([middles, np.full(len(points), (low + high) / 2)])
    seen = np.concatenate(
        [
            (frame - target) @ Camera(target, 0, bearing, ELEVATION, SPREAD, 1, 1).axes.T
            for frame, target, bearing in zip(points, targets, bearings, strict=True)
        ]
    )
    right, down, nearer = np.abs(seen[:, 0]), np.abs(seen[:, 1]), -seen[:, 2]
    distance = max((down * MARGIN / SPREAD + nearer).max(), (high - low) / 2 * MARGIN / SPREAD, 2)
    if aspect is None:
        needed = (right * MARGIN / SPREAD / np.maximum(distance - nearer, 1e-3)).max()
        aspect = float(np.clip(needed, *ASPECTS))
    distance = max(distance, (right * MARGIN / SPREAD / aspect + nearer).max())
    width = round(height * aspect)
    return [
        Camera(target, float(distance), float(bearing), ELEVATION, SPREAD, width, height)
        for target, bearing in zip(targets, bearings, strict=True)
    ]


def _calm(track: Floats, tolerance: float, smoothing: float) -> Floats:
    """Hold a (frames, n) track at its middle if it strays little, and otherwise smooth it."""
    middle = (track.min(axis=0) + track.max(axis=0)) / 2
    if np.linalg.norm(track - middle, axis=1).max() <= tolerance:
        return np.broadcast_to(middle, track.shape)
    if not smoothing:
        return track
    frames = np.arange(len(track))
    weights = np.exp(-0.5 * ((frames[:, None] - frames) / smoothing) ** 2)
    smooth: Floats = weights @ track / weights.sum(axis=1, keepdims=True)
    return smooth
