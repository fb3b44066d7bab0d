"""How a picture looks: its size, its camera, its colours and what is drawn over it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import NamedTuple, TypeAlias

from leitai_combat.errors import InputError, check_range

Colour: TypeAlias = tuple[int, int, int]

WIDTHS = (64, 2560)
HEIGHTS = (64, 1440)
ELEVATIONS = (-90, 0)
ZOOMS = (0.25, 4)
TRAILS = (0, 2)


class Theme(NamedTuple):
    paper: Colour
    ink: Colour
    faint: Colour
    hit: Colour
    block: Colour
    background: tuple[float, float, float]
    """Behind a scene, in linear light."""
    floor: float
    """How far the floor stands out from the background, from 0 to 1."""
    tint: int
    """How much a fighter's colour is lightened to be read on the paper."""

    def text_colour(self, kit: Sequence[float]) -> Colour:
        red, green, blue = (min(round(self.tint + 200 * part), 255) for part in kit)
        return red, green, blue


DARK = Theme(
    paper=(12, 14, 19),
    ink=(232, 234, 240),
    faint=(150, 156, 170),
    hit=(255, 200, 60),
    block=(110, 215, 255),
    background=(0.006, 0.008, 0.014),
    floor=1.0,
    tint=80,
)
LIGHT = Theme(
    paper=(255, 255, 255),
    ink=(20, 22, 28),
    faint=(92, 98, 110),
    hit=(222, 126, 0),
    block=(0, 150, 170),
    background=(1.0, 1.0, 1.0),
    floor=0.55,
    tint=15,
)
THEMES = {"dark": DARK, "light": LIGHT}


@dataclass(frozen=True)
class PictureStyle:
    """Sizes are one frame's, in pixels. Angles are of the line of sight, in degrees."""

    height: int
    width: int | None = None
    """By default, as wide as the motion needs."""
    azimuth: float | None = None
    """From +x towards +y. By default, fighters are seen side-on."""
    elevation: float | None = None
    """By default a little downward, and more over a crowd or over ground that would hide feet."""
    zoom: float = 1.0
    trails: float = 0.0
    """Seconds of each striker's path to draw behind it."""
    theme: Theme = DARK
    labels: bool = True
    marks: bool = True

    def __post_init__(self) -> None:
        check_count("height", self.height, HEIGHTS)
        if self.width is not None:
            check_count("width", self.width, WIDTHS)
        if self.azimuth is not None and not math.isfinite(self.azimuth):
            raise InputError(f"azimuth: must be a finite number of degrees, not {self.azimuth}")
        if self.elevation is not None:
            check_range("elevation", self.elevation, *ELEVATIONS)
        check_range("zoom", self.zoom, *ZOOMS)
        check_range("trails", self.trails, *TRAILS)


def check_count(name: str, value: float, limits: tuple[int, int]) -> None:
    if not isinstance(value, Integral):
        raise InputError(f"{name}: must be a whole number, not {value!r}")
    check_range(name, value, *limits)
