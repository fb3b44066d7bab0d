"""One export: what is exported, and the options that the user gave."""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypedDict

import mujoco
import numpy as np

from leitai.exports.motion.skeleton import Skeleton
from leitai.render.footage import SLACK, Footage, root_bodies
from leitai.render.style import THEMES, PictureStyle, Theme
from leitai_combat.arrays import Floats
from leitai_combat.errors import InputError, check_range, unknown
from leitai_combat.records.replay import Replay
from leitai_combat.world.scene import TICK

Progress: TypeAlias = Callable[[int, int], None]

RATES = (1, 240)
SPEEDS = (0.01, 16)


class ExportOptions(TypedDict, total=False):
    """Times are in seconds, sizes in pixels and angles in degrees."""

    times: Sequence[float]
    start: float
    end: float
    frames: int
    columns: int
    fps: float
    speed: float
    width: int
    height: int
    azimuth: float
    elevation: float
    zoom: float
    trails: float
    theme: Literal["dark", "light"]
    labels: bool
    marks: bool
    seat: int
    plans: bool


STYLE_OPTIONS = tuple(field.name for field in dataclasses.fields(PictureStyle))


@dataclass(frozen=True)
class ExportJob:
    source: str
    """What errors call the footage."""
    footage: Footage
    options: ExportOptions
    progress: Progress

    @property
    def replay(self) -> Replay:
        if self.footage.replay is None:
            raise InputError(f"{self.source}: is a reference motion; this format needs a replay")
        return self.footage.replay

    @property
    def has_span(self) -> bool:
        return "start" in self.options or "end" in self.options

    @property
    def own_rate(self) -> float:
        """Frames a second of the recording."""
        steps = np.diff(self.footage.times)
        return float(np.clip(1 / np.median(steps[steps > 0]) if steps.any() else 1 / TICK, *RATES))

    def roots(self) -> list[int]:
        """Each fighter's free body, of which there is at least one."""
        if not (roots := root_bodies(self.footage.model)):
            raise InputError(f"{self.source}: the scene has no fighter")
        return roots

    def skeleton(self, root: int, holder: str) -> Skeleton:
        """Of a fighter whose bones only turn, since `holder` animates nothing else."""
        model, kinds = self.footage.model, mujoco.mjtJoint
        hinged = model.jnt_type == int(kinds.mjJNT_HINGE)
        lone = model.body_jntnum[model.jnt_bodyid] == 1
        turning = hinged | (lone & (model.jnt_type == int(kinds.mjJNT_BALL)))
        own = (model.body_rootid[model.jnt_bodyid] == root) & (model.jnt_bodyid != root)
        for joint in np.flatnonzero(own & ~turning):
            raise InputError(
                f"{self.source}: {holder} cannot hold the joint {model.joint(joint).name[:80]!r}, "
                "which is neither a hinge nor its body's only ball"
            )
        return Skeleton(model, root)

    def style(self, height: int, aspect: float | None = None) -> PictureStyle:
        """The style that was asked for. With an `aspect`, one side gives the other, made even."""
        given: dict[str, Any] = {k: v for k, v in self.options.items() if k in STYLE_OPTIONS}
        style = PictureStyle(**{"height": height, **given, "theme": chosen_theme(self.options)})
        if aspect is None or {"width", "height"} <= given.keys():
            return style
        if style.width is None:
            return dataclasses.replace(style, width=2 * round(style.height * aspect / 2))
        return dataclasses.replace(style, height=2 * round(style.width / aspect / 2))

    def span(self, seconds: float = np.inf) -> tuple[float, float]:
        """The range that was asked for. With an end missing, it lasts `seconds` if it can."""
        start, end = self.options.get("start"), self.options.get("end")
        for name, time in (("start", start), ("end", end)):
            if time is not None:
                self.check_time(name, time)
        first, last = self.footage.times[[0, -1]].tolist()
        if start is None:
            start = first if end is None else min(max(first, end - seconds), end)
        if end is None:
            end = min(start + seconds, last)
        if end < start - SLACK:
            raise InputError(f"end: {end:g} s is before the start, {start:g} s")
        return float(start), float(end)

    def check_time(self, name: str, time: float) -> None:
        first, last = self.footage.times[[0, -1]]
        if not min(first, 0) - SLACK <= time <= last + SLACK:
            raise InputError(
                f"{name}: {time:g} s is outside the recording, {first:g} to {last:g} s"
            )

    def rate(self, default: float) -> float:
        """Frames a second of the output."""
        fps = self.options.get("fps", default)
        check_range("fps", fps, *RATES)
        return float(fps)

    def speed(self) -> float:
        """Seconds of the recording to a second of the output."""
        speed = self.options.get("speed", 1.0)
        check_range("speed", speed, *SPEEDS)
        return float(speed)


def chosen_theme(options: ExportOptions) -> Theme:
    name = options.get("theme", "dark")
    if name not in THEMES:
        raise InputError(f"theme: {unknown('theme', name, THEMES)}")
    return THEMES[name]


def frame_times(start: float, end: float, step: float, most: int, holder: str) -> Floats:
    """Times `step` apart from `start` up to `end`, of which `holder` can take `most`."""
    count = (end - start + SLACK) / step
    if not count < most:
        raise InputError(
            f"end: {holder} holds at most {most:,} frames, which is {most * step:.4g} s of the "
            f"recording, not {end - start:g} s"
        )
    return start + step * np.arange(max(int(count), 0) + 1, dtype=np.float64)
