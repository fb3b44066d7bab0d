"""What a tuning run searches: named settings, each over a range that is mapped to 0 to 1."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import reduce
from operator import getitem

from leitai.studies.editing import Editor, Number, is_in_graph, setting_name
from leitai_agents.strategy.schema import load_strategy
from leitai_combat.errors import InputError, unknown

MAX_DIMENSIONS = 200
DEGREES, METRES = 45.0, 0.2
"""How far each way a number in a key pose is searched."""
LONGEST = 3.0
"""In a key pose, a name that is no joint's is taken for a length, unless it has a larger value."""
FACTOR, NARROW_FACTOR = 4.0, 1.5
_NARROW = ("distance", "min_speed", "period", "horizon", "rollouts_per_second")
_BISECTIONS = 6


@dataclass(frozen=True)
class Dimension:
    names: tuple[str, ...]
    """The settings that take its value: more than one where a pose is repeated."""
    start: float
    low: float
    high: float
    is_whole: bool = False
    is_logarithmic: bool = False

    def value(self, share: float) -> float:
        low, high = self._scaled(self.low), self._scaled(self.high)
        scaled = low + share * (high - low)
        value = math.exp(scaled) if self.is_logarithmic else scaled
        value = round(value) if self.is_whole else float(f"{value:.4g}")
        return min(max(value, self.low), self.high)

    def share(self, value: float) -> float:
        low, high = self._scaled(self.low), self._scaled(self.high)
        return (self._scaled(min(max(value, self.low), self.high)) - low) / (high - low)

    def _scaled(self, value: float) -> float:
        return math.log(value) if self.is_logarithmic else value


def values_at(dimensions: Sequence[Dimension], point: Iterable[float]) -> dict[str, float]:
    pairs = zip(dimensions, point, strict=True)
    return {name: one.value(float(share)) for one, share in pairs for name in one.names}


def find_dimensions(editor: Editor, wishes: Sequence[str]) -> list[Dimension]:
    """Each wish is a name or a pattern, with perhaps a range: `style.distance=0.6:1.2`."""
    chosen: dict[str, tuple[Number, tuple[float, float] | None]] = {}
    named = set()
    for wish in wishes:
        pattern, limits = _parse(wish)
        known = editor.graph_settings if is_in_graph(pattern) else editor.settings
        names = [pattern] if pattern in known else [n for n in known if fnmatchcase(n, pattern)]
        if not names:
            raise InputError(f"settings: {unknown('number', pattern, known)}")
        named |= {pattern}
        chosen |= {name: (known[name], limits) for name in names}
    alike: dict[object, list[str]] = {}
    for name, (number, limits) in chosen.items():
        alike.setdefault((_pose_and_channel(editor, number) or name, limits), []).append(name)
    if len(alike) > MAX_DIMENSIONS:
        raise InputError(
            f"settings: {len(alike)} numbers are more than the limit of {MAX_DIMENSIONS}; "
            "name fewer, as in 'moves.jab.keys.*'"
        )
    dimensions = []
    for names in alike.values():
        dimension = _dimension(editor, tuple(names), *chosen[names[0]])
        if dimension.low < dimension.high:
            dimensions.append(dimension)
        elif named.intersection(names):
            raise InputError(f"{names[0]}: takes no value near its own; try `leitai ablate`")
    if not dimensions:
        raise InputError("settings: none of them takes a value near its own")
    return dimensions


def _parse(wish: str) -> tuple[str, tuple[float, float] | None]:
    if not isinstance(wish, str):
        raise InputError(f"settings: each must be text, not {wish!r:.60}")
    name, has_range, text = wish.partition("=")
    if not has_range:
        return setting_name(name), None
    try:
        low, high = map(float, text.split(":"))
    except ValueError:
        low = high = math.nan
    if not -math.inf < low < high < math.inf:
        raise InputError(
            f"{name.strip():.200}: a range is LOW:HIGH, such as 0.5:2, not {text!r:.60}"
        )
    return setting_name(name), (low, high)


def _pose_and_channel(editor: Editor, number: Number) -> object:
    """For a number in a key pose, what is the same wherever that pose is repeated."""
    match number.place:
        case ("moves", _, "keys", _, *channel):
            pose = reduce(getitem, number.place[:4], editor.graph_table or {})
            return repr(sorted(pose.items())), *channel
    return None


def _dimension(
    editor: Editor, names: tuple[str, ...], number: Number, limits: tuple[float, float] | None
) -> Dimension:
    """A range that is given must be valid. A usual one is cut back to what is."""
    in_graph = is_in_graph(names[0])
    is_whole = isinstance(number.value, int) and not in_graph
    if limits is None:
        ends = _graph_range(editor, number) if in_graph else _usual_range(names[0], number)
        low, high = (_furthest(editor, names, number.value, end, is_whole) for end in ends)
    else:
        low, high = (round(end) if is_whole else end for end in limits)
        for end in (low, high):
            try:
                editor.edited(dict.fromkeys(names, end))
            except InputError as error:
                raise InputError(f"{names[0]}: cannot be {end:g}: {error}") from None
    return Dimension(
        names=names,
        start=number.value,
        low=low,
        high=high,
        is_whole=is_whole,
        is_logarithmic=low > 0 and not in_graph,
    )


def _usual_range(name: str, number: Number) -> tuple[float, float]:
    """Around both the value and the default strategy's."""
    values = (number.value, Editor(load_strategy()).settings.get(name, number).value)
    factor = NARROW_FACTOR if number.place[-1] in _NARROW else FACTOR
    return min(values) / factor, max(values) * factor or 1.0


def _graph_range(editor: Editor, number: Number) -> tuple[float, float]:
    reach = max(abs(number.value) / 2, 0.1)
    match number.place:
        case ("moves", _, "keys", _, channel, *_):
            joints = editor.strategy.graph.load().body.joints
            is_angle = channel in map(setting_name, joints) or any(
                abs(value) > LONGEST for value in _values_of(editor, number)
            )
            reach = DEGREES if is_angle else METRES
    return number.value - reach, number.value + reach


def _values_of(editor: Editor, number: Number) -> Iterator[float]:
    """In every key pose, those of the same name."""
    return (
        one.value for one in editor.graph_settings.values() if one.place[4:] == number.place[4:]
    )


def _furthest(
    editor: Editor, names: Sequence[str], start: float, end: float, is_whole: bool
) -> float:
    """The valid value nearest to `end`. Only a strategy's own checks know the limits."""

    def rounded(value: float) -> float:
        return round(value) if is_whole else float(f"{value:.4g}")

    def is_valid(value: float) -> bool:
        with suppress(InputError):
            editor.edited(dict.fromkeys(names, value))
            return True
        return False

    if is_valid(end := rounded(end)):
        return end
    for _ in range(_BISECTIONS):
        middle = rounded((start + end) / 2)
        start, end = (middle, end) if is_valid(middle) else (start, middle)
    return start
