"""Where the marks of the site's plots go. The templates draw them as SVG."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from leitai.tournaments.findings import Standing

WIDTH, HEIGHT = 460, 320
"""Of a scatter plot's data area."""
_LETTER, _LINE, _GAP = 6.8, 14, 9


@dataclass(frozen=True)
class Axis:
    """A range between round numbers."""

    ticks: list[float]

    @classmethod
    def over(cls, values: Iterable[float], steps: int = 5) -> "Axis":
        low, high = min(values := list(values)), max(values)
        rough = (high - low or 1) / steps
        unit = 10 ** math.floor(math.log10(rough))
        step = next(unit * size for size in (1, 2, 5, 10) if unit * size >= rough)
        first = math.floor(low / step)
        return cls([step * at for at in range(first, max(math.ceil(high / step), first + 1) + 1)])

    def share(self, value: float) -> float:
        return (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])

    def percent(self, value: float) -> str:
        return f"{100 * self.share(value):.2f}%"


@dataclass(frozen=True)
class Dot:
    standing: Standing
    x: float
    y: float
    label: tuple[float, float] | None
    """Where its name begins, if there is room for it."""


@dataclass(frozen=True)
class Scatter:
    x: Axis
    y: Axis
    dots: list[Dot]
    width: int = WIDTH
    height: int = HEIGHT


def scatter(standings: Sequence[Standing], across: str, up: str) -> Scatter:
    """Two fields of `Punches`. The better ranked have first choice of a place for their names."""
    values = [(one, getattr(one.punches, across), getattr(one.punches, up)) for one in standings]
    values = [value for value in values if None not in value]
    x_axis = Axis.over([0, *(x for _, x, _ in values)])
    y_axis = Axis.over([0, *(y for _, _, y in values)])
    places = [(WIDTH * x_axis.share(x), HEIGHT * (1 - y_axis.share(y))) for _, x, y in values]
    taken = [(x - 5, y - 5, x + 5, y + 5) for x, y in places]
    dots = []
    for (standing, _, _), (x, y) in zip(values, places, strict=True):
        width, label = _LETTER * len(standing.strategy), None
        beside = [(x + _GAP, y - _LINE / 2), (x - _GAP - width, y - _LINE / 2)]
        around = [(x - width * side, top) for side in (0.5, 0, 1) for top in (y - 6 - _LINE, y + 6)]
        for left, top in beside + around:
            box = (left, top, left + width, top + _LINE)
            inside = left >= 0 and box[2] <= WIDTH + 20 and box[3] <= HEIGHT + _LINE / 2
            if inside and not any(_overlap(box, other) for other in taken):
                taken.append(box)
                label = (round(left, 1), round(top + _LINE - 3, 1))
                break
        dots.append(Dot(standing=standing, x=round(x, 1), y=round(y, 1), label=label))
    return Scatter(x_axis, y_axis, dots)


def _overlap(a: tuple[float, ...], b: tuple[float, ...]) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
