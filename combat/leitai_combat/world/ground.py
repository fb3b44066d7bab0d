"""The arenas: seeded ground made of boxes, which give crisp edges and cheap contacts."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product
from typing import NamedTuple

import mujoco
import numpy as np

from leitai_combat.errors import InputError, check_range, unknown
from leitai_combat.world.heights import Terrain, flat

ARENAS = ("ring", "slope", "steps", "rough", "platform")
MAX_STEP = 0.15
MAX_SLOPE = math.radians(15)
PLATFORM_HEIGHT = 0.6
APRON = 0.6
"""Metres by which the ground reaches past the ropes, where a foot may stray."""
CELL = 0.025
"""The side of a cell of the height grid. Every edge lies between two cells."""
SIZES = (1, 100)
FLOOR_SOLREF = np.array([0.01, 1.0])
"""How softly the ground pushes back, as MuJoCo's `solref`."""

_TOP = 0.45  # no ground inside ropes is higher
_BOTTOM = 0.01  # nor lower, so that it never ties with the floor
_BURIED = 0.05  # how far a box reaches below the floor
_TILE = 0.6
_MAX_TILES = 16  # along a side; a larger ring gets larger tiles
_LOW_COLOUR, _HIGH_COLOUR = np.array([0.4, 0.5, 0.58]), np.array([0.86, 0.8, 0.66])


class Slab(NamedTuple):
    """A box, by its top face: a rectangle whose height runs from `z0` at `x0` to `z1` at `x1`."""

    x0: float
    x1: float
    y0: float
    y1: float
    z0: float
    z1: float


@dataclass(frozen=True)
class Ground:
    """What lies on the floor of an arena. The ring has no slabs."""

    name: str
    slabs: tuple[Slab, ...] = ()

    @cached_property
    def terrain(self) -> Terrain:
        if not self.slabs:
            return flat()
        reach = max(max(-slab.x0, slab.x1, -slab.y0, slab.y1) for slab in self.slabs)
        half = round(reach / CELL) + 1  # the outermost cells are bare floor
        heights = np.zeros((2 * half, 2 * half))
        for slab in self.slabs:
            x0, x1, y0, y1 = (round(edge / CELL) + half for edge in slab[:4])
            along = (np.arange(x1 - x0) + 0.5) / (x1 - x0)
            heights[x0:x1, y0:y1] = (slab.z0 + along * (slab.z1 - slab.z0))[:, None]
        return Terrain(heights, CELL)

    def add_to(self, spec: mujoco.MjSpec) -> None:
        """Add a static box for each slab, named `floor_0`, `floor_1` ..., paler where higher."""
        top = max((max(slab.z0, slab.z1) for slab in self.slabs), default=1.0)
        for index, (x0, x1, y0, y1, z0, z1) in enumerate(self.slabs):
            rise = math.atan2(z1 - z0, x1 - x0)
            depth = (max(z0, z1) + _BURIED) / math.cos(rise) / 2
            face = np.array([x0 + x1, y0 + y1, z0 + z1]) / 2
            spec.worldbody.add_geom(
                name=f"floor_{index}",
                type=mujoco.mjtGeom.mjGEOM_BOX,
                size=(math.hypot(x1 - x0, z1 - z0) / 2, (y1 - y0) / 2, depth),
                pos=face - depth * np.array([-math.sin(rise), 0, math.cos(rise)]),
                quat=(math.cos(rise / 2), 0, -math.sin(rise / 2), 0),
                solref=FLOOR_SOLREF,
                rgba=(*(_LOW_COLOUR + face[2] / top * (_HIGH_COLOUR - _LOW_COLOUR)), 1),
            )


def make_ground(name: str, seed: int, size: float, severity: float = 1.0) -> Ground:
    """The ground of an arena whose ring is `size` metres a side.

    `severity`, from 0 to 1, scales the heights of slopes, steps and rough ground.
    """
    if name not in ARENAS:
        raise InputError(unknown("arena", name, ARENAS))
    if seed < 0:
        raise InputError(f"seed: must be 0 or more, not {seed}")
    check_range("size", size, *SIZES)
    check_range("severity", severity, 0, 1)
    if name == "ring":
        return Ground(name)
    if name == "platform":
        half = _snap(size / 2)
        return Ground(name, (Slab(-half, half, -half, half, PLATFORM_HEIGHT, PLATFORM_HEIGHT),))
    random = np.random.default_rng([seed, ARENAS.index(name)])
    slabs = (
        slab._replace(z0=_BOTTOM + severity * slab.z0, z1=_BOTTOM + severity * slab.z1)
        for slab in _LAYOUTS[name](_snap(size / 2 + APRON), random)
    )
    return Ground(name, tuple(slabs))


def _snap(length: float) -> float:
    return CELL * round(length / CELL)


def _bands(
    half: float, narrowest: float, widest: float, random: np.random.Generator
) -> Iterator[tuple[float, float]]:
    """Cut the span from `-half` to `half` at random."""
    edges = [-half]
    while (edge := _snap(edges[-1] + random.uniform(narrowest, widest))) < half - narrowest / 2:
        edges.append(edge)
    return pairwise([*edges, half])


def _wander(height: float, change: float, random: np.random.Generator) -> float:
    """Go up or down by `change`, whichever stays in bounds; if neither does, as far as can be."""
    ways = [to for to in (height + change, height - change) if 0 <= to <= _TOP]
    return float(random.choice(ways)) if ways else _TOP * (height < _TOP / 2)


def _slope(half: float, random: np.random.Generator) -> Iterator[Slab]:
    """Ridges and valleys, with sides of 7 to 15 degrees."""
    height = random.uniform(0, _TOP)
    for x0, x1 in _bands(half, 0.9, 1.6, random):
        change = (x1 - x0) * math.tan(random.uniform(math.radians(7), MAX_SLOPE))
        before, height = height, _wander(height, change, random)
        yield Slab(x0, x1, -half, half, before, height)


def _steps(half: float, random: np.random.Generator) -> Iterator[Slab]:
    """Terraces that go up and down by 5 to 15 cm."""
    height = random.uniform(0, _TOP)
    for x0, x1 in _bands(half, 0.5, 1.1, random):
        height = _wander(height, random.uniform(0.05, MAX_STEP), random)
        yield Slab(x0, x1, -half, half, height, height)


def _rough(half: float, random: np.random.Generator) -> Iterator[Slab]:
    """Paving whose tiles differ by up to 10 cm."""
    count = min(round(2 * half / _TILE), _MAX_TILES)
    spans = list(pairwise(_snap(edge) for edge in np.linspace(-half, half, count + 1)))
    for along, across in product(spans, spans):
        height = random.uniform(0, 0.1)
        yield Slab(*along, *across, height, height)


_LAYOUTS: dict[str, Callable[[float, np.random.Generator], Iterator[Slab]]] = {
    "slope": _slope,
    "steps": _steps,
    "rough": _rough,
}
