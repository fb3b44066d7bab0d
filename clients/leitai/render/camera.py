"""A pinhole camera, and where to put it so that a motion is seen whole."""

import math
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from leitai.render.bearings import clearest, side_on
from leitai.render.raster.ground import GroundHeights
from leitai.render.raster.lens import Lens
from leitai.render.style import PictureStyle
from leitai_combat.arrays import Floats

SPREAD = 0.2
"""Tangent of half the vertical field of view. A long lens keeps both fighters the same size."""
MARGIN = 1.13
SOLO_AZIMUTH = math.radians(110)
"""A lone figure who faces +x is seen from his right, and a little from the front."""
TILT, TERRAIN_TILT, CROWD_TILT = math.radians(9), math.radians(14), math.radians(18)
"""How far the camera looks down: on a level floor, on uneven ground, and on three or four."""
STEADY_METRES = 0.45
STEADY_ANGLE = math.radians(30)
STEADY_SCALE = 1.15
"""The camera stays put while the fighters' middle, bearing and spread stray less than these."""
ASPECTS = (0.62, 1.6)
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
        return _axes(self.azimuth, self.elevation)

    @cached_property
    def eye(self) -> Floats:
        eye: Floats = self.target - self.distance * self.axes[2]
        return eye

    @property
    def focal(self) -> float:
        """Pixels per unit of slope."""
        return self.height / 2 / self.spread

    @cached_property
    def lens(self) -> Lens:
        eye, right, down, forward = (tuple(each.tolist()) for each in (self.eye, *self.axes))
        return Lens(
            eye=eye,
            right=right,
            down=down,
            forward=forward,
            pitch=1 / self.focal,
            middle=(self.height / 2, self.width / 2),
        )

    def project(self, points: Floats) -> Floats:
        """Column, row and depth of (..., 3) world points. Pixel (0, 0) spans 0 to 1 in both."""
        seen: Floats = np.einsum("ij,...j->...i", self.axes, points - self.eye)
        seen[..., :2] *= self.focal / np.maximum(seen[..., 2:], 1e-3)
        seen[..., :2] += (self.width / 2, self.height / 2)
        return seen


def place_cameras(
    points: Floats,
    roots: Floats,
    style: PictureStyle,
    *,
    ground: GroundHeights | None = None,
    smoothing: float = 0.0,
    inset: int = 0,
) -> list[Camera]:
    """One camera per frame, for a view that is `inset` pixels lower than the style's frame.

    `points` (frames, n, 3) must be in view unless the style zooms in, which keeps their top.
    `roots` (frames, fighters, 3) give the bearing: side-on to two, with the first on the left, and
    whichever way shows more of them apart. The root of a fighter who has left the fight is NaN.
    Fighters who travel or circle are followed. With `smoothing`, in frames, the camera glides
    after them and backs off when they part; without, every frame has the same scale.
    """
    roots = roots[:, ~np.isnan(roots).all(axis=(0, 2))]
    bearings, height = _bearings(roots, style.azimuth, smoothing), style.height - inset
    roots = np.where(np.isnan(roots), points.mean(axis=1, keepdims=True), roots)
    elevation = _elevation(roots, bearings, style.elevation, ground)
    middles = (points.min(axis=1) + points.max(axis=1))[:, :2] / 2
    middles = _steady(middles, STEADY_METRES / max(style.zoom, 1) ** 2, smoothing)

    floors = np.zeros(len(points))
    if ground is not None and roots.size:
        lowest = ground.under(roots).min(axis=1, keepdims=True)
        floors = _steady(lowest, STEADY_METRES, smoothing)[:, 0]
    heights = points[..., 2] - floors[:, None]
    low, high = min(heights.min(), 0.0), heights.max()
    half = (high - low) / 2
    targets = np.column_stack([middles, floors + high - half])
    axes = np.array([_axes(bearing, elevation) for bearing in bearings])
    seen = (points - targets[:, None]) @ axes.mT
    right, down = np.abs(seen[..., :2].transpose(2, 0, 1)) * MARGIN / SPREAD
    nearer = -seen[..., 2]
    upright = max((down + nearer).max(), half * MARGIN / SPREAD, 2)
    needed = (right / np.maximum(upright - nearer, 1e-3)).max() * max(style.zoom, 1)
    width = style.width or round(height * float(np.clip(needed, *ASPECTS)))
    distances = _back_off(np.maximum(upright, (right * height / width + nearer).max(1)), smoothing)
    targets[:, 2] = floors + high - half / max(style.zoom, 1)
    camera = partial(Camera, elevation=elevation, spread=SPREAD / style.zoom)
    return [
        camera(target=target, distance=float(far), azimuth=float(way), width=width, height=height)
        for target, far, way in zip(targets, distances, bearings, strict=True)
    ]


def _axes(azimuth: float, elevation: float) -> Floats:
    along, across, level = math.cos(azimuth), math.sin(azimuth), math.cos(elevation)
    forward = np.array([along * level, across * level, math.sin(elevation)])
    right = np.array([across, -along, 0.0])
    return np.array([right, np.cross(forward, right), forward])


def _bearings(roots: Floats, azimuth: float | None, smoothing: float) -> Floats:
    if azimuth is not None or roots.shape[1] < 2:
        return np.full(len(roots), SOLO_AZIMUTH if azimuth is None else math.radians(azimuth))
    if roots.shape[1] == 2 and not np.isnan(roots).any():
        return _steady(side_on(roots[:, 0], roots[:, 1])[:, None], STEADY_ANGLE, smoothing)[:, 0]
    course = clearest(roots, patience=max(6 * smoothing, 2))
    return _smooth(course, smoothing) if smoothing else course


def _elevation(
    roots: Floats, bearings: Floats, asked: float | None, ground: GroundHeights | None
) -> float:
    if asked is not None:
        return math.radians(asked)
    tilt = CROWD_TILT if roots.shape[1] > 2 else TILT
    if ground is None or ground.level:
        return -tilt
    return -max(tilt, TERRAIN_TILT, ground.horizon(roots, bearings))


def _steady(track: Floats, tolerance: float, smoothing: float) -> Floats:
    """Hold a (frames, n) track at its middle if it strays little, and otherwise smooth it."""
    middle = (track.min(axis=0) + track.max(axis=0)) / 2
    if np.linalg.norm(track - middle, axis=1).max() <= tolerance:
        return np.broadcast_to(middle, track.shape)
    return _smooth(track, smoothing) if smoothing else track


def _back_off(needed: Floats, smoothing: float) -> Floats:
    """A distance for each frame that is never less than `needed`, and changes gently if at all."""
    if not smoothing or needed.max() <= STEADY_SCALE * needed.min():
        return np.full(len(needed), needed.max())
    return _smooth(_windows(needed, smoothing).max(axis=-1), smoothing)


def _smooth(track: Floats, smoothing: float) -> Floats:
    windows = _windows(track, smoothing)
    weights = np.exp(-0.5 * np.linspace(-3, 3, windows.shape[-1]) ** 2)
    smooth: Floats = np.einsum("...i,i->...", windows, weights / weights.sum())
    return smooth


def _windows(track: Floats, smoothing: float) -> Floats:
    """Along a new last axis, the frames within three times `smoothing` of each."""
    reach = math.ceil(3 * smoothing)
    padded = track[np.arange(-reach, len(track) + reach).clip(0, len(track) - 1)]
    return np.lib.stride_tricks.sliding_window_view(padded, 2 * reach + 1, axis=0)
