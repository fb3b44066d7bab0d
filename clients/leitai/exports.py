"""Turning a replay, a reference motion or a graph into a file that other programs can show."""

import io
import os
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from leitai.pictures.animation import animate
from leitai.pictures.diagram import diagram
from leitai.pictures.footage import SLACK, Footage, caption, film_reference, film_replay, marker
from leitai.pictures.story import best_blow, highlight, story_times
from leitai.pictures.strips import MAX_FRAMES, filmstrip
from leitai_agents.graphs.authoring import BUILT_IN, load_graph
from leitai_agents.graphs.graph import ControlGraph
from leitai_agents.mocap.reference import load_reference
from leitai_combat.compiled import Floats
from leitai_combat.errors import InputError, unknown
from leitai_combat.outputs import check_writable, replace_file
from leitai_combat.replay import Replay, load_replay
from leitai_combat.settings import fold

FORMATS = (".png", ".gif")
STORY_FRAMES = 6
RANGE_FRAMES = 12
GIF_SECONDS = 4.0
MARKER_SECONDS = 0.04

_Source = Replay | ControlGraph | str | os.PathLike[str]


def export(
    source: _Source,
    out: str | os.PathLike[str],
    /,
    *,
    times: Sequence[float] | None = None,
    start: float | None = None,
    end: float | None = None,
    frames: int | None = None,
    columns: int | None = None,
    height: int | None = None,
    azimuth: float | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Path:
    """Draw a replay, or a reference motion's `.npz` file, as the extension of `out` says.

    A `.png` is a filmstrip in rows of `columns`: of the given `times`, or of `frames` even steps
    from `start` to `end`, or else of the best blow's wind-up, impact and recovery. A `.gif` plays
    from `start` to `end` in real time, or else four seconds around the best blow; as it is drawn,
    `progress` is called with the frames done and their total.

    A control graph, or the name or file of one, is drawn as a `.png` diagram.

    Times are in seconds, and `height` is each frame's in pixels. `azimuth` is the direction in
    which the camera looks, in degrees from +x towards +y; without it, fighters are seen side-on.
    An existing `out` is replaced only when the new file is complete. Returns its path.
    """
    path = Path(out)
    kind = path.suffix.lower()
    if kind not in FORMATS:
        raise InputError(f"{path}: {unknown('extension', path.suffix, FORMATS)}")
    check_writable(path)
    source = _graph_or_motion(source)
    if isinstance(source, ControlGraph):
        if kind != ".png":
            raise InputError(f"{path}: a graph is drawn as a .png")
        _refuse("a graph", times=times, start=start, end=end, frames=frames, columns=columns)
        _refuse("a graph", height=height, azimuth=azimuth)
        replace_file(path, _png(diagram(source)))
        return path
    footage = _film(source)

    if kind == ".gif":
        _refuse("a GIF", times=times, frames=frames, columns=columns)
        if start is None and end is None:
            start, end = highlight(footage, GIF_SECONDS)
        start, end = _span(footage, start, end, GIF_SECONDS)
        height = 360 if height is None else height
        content = animate(footage, start, end, height=height, azimuth=azimuth, progress=progress)
    else:
        moments = _moments(footage, times, start, end, frames)
        columns, height = 6 if columns is None else columns, 420 if height is None else height
        content = _strip(footage, moments, columns, height, azimuth)
    replace_file(path, content)
    return path


def _graph_or_motion(source: _Source) -> _Source:
    """Load `source` if it names a graph."""
    if isinstance(source, Replay | ControlGraph):
        return source
    path, suffix = Path(source), Path(source).suffix.lower()
    if fold(str(source)) in BUILT_IN and not path.is_file():
        return load_graph(str(source))
    is_graph = suffix == ".toml" or (suffix == ".npz" and _holds_a_graph(path))
    return load_graph(path) if is_graph else source


def _holds_a_graph(path: Path) -> bool:
    """Learned graphs and reference motions are both NPZ files."""
    try:
        with zipfile.ZipFile(path) as archive:
            return "graph.npy" in archive.namelist()
    except (OSError, ValueError, zipfile.BadZipFile):
        return False


def _film(source: Replay | str | os.PathLike[str]) -> Footage:
    if isinstance(source, Replay):
        return film_replay(source)
    path = Path(source)
    loaded = load_reference(path) if path.suffix.lower() == ".npz" else load_replay(path)
    try:
        return (
            film_replay(loaded) if isinstance(loaded, Replay) else film_reference(loaded, path.stem)
        )
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _refuse(reason: str, **options: object) -> None:
    for name, value in options.items():
        if value is not None:
            raise InputError(f"{name}: does not go with {reason}")


def _check_time(footage: Footage, name: str, time: float) -> None:
    first, last = footage.times[[0, -1]]
    if not min(first, 0) - SLACK <= time <= last + SLACK:
        raise InputError(f"{name}: {time:g} s is outside the recording, {first:g} to {last:g} s")


def _span(
    footage: Footage, start: float | None, end: float | None, seconds: float
) -> tuple[float, float]:
    """Check a range. If an end of it is missing, it lasts `seconds` or as long as it can."""
    for name, time in (("start", start), ("end", end)):
        if time is not None:
            _check_time(footage, name, time)
    first, last = footage.times[[0, -1]]
    if start is None:
        start = first if end is None else min(max(first, end - seconds), end)
    if end is None:
        end = min(start + seconds, last)
    if end < start - SLACK:
        raise InputError(f"end: {end:g} s is before the start, {start:g} s")
    return start, end


def _moments(
    footage: Footage,
    times: Sequence[float] | None,
    start: float | None,
    end: float | None,
    frames: int | None,
) -> Floats:
    if times is not None:
        _refuse("times", start=start, end=end, frames=frames)
        if not 1 <= len(times) <= MAX_FRAMES:
            raise InputError(f"times: give from 1 to {MAX_FRAMES}, not {len(times)}")
        for time in times:
            _check_time(footage, "times", time)
        return np.array(times, dtype=np.float64)
    if frames is not None and not 1 <= frames <= MAX_FRAMES:
        raise InputError(f"frames: must be from 1 to {MAX_FRAMES}, not {frames}")
    if start is None and end is None and (blow := best_blow(footage)):
        return story_times(footage, blow, frames or STORY_FRAMES)
    return np.linspace(*_span(footage, start, end, np.inf), frames or RANGE_FRAMES)


def _strip(
    footage: Footage, moments: Floats, columns: int, height: int, azimuth: float | None
) -> bytes:
    blows = [footage.blows_at(time, MARKER_SECONDS) for time in moments]
    sheet = filmstrip(
        footage.model,
        [footage.pose(time) for time in moments],
        [caption(time, shown) for time, shown in zip(moments, blows, strict=True)],
        columns=columns,
        height=height,
        azimuth=azimuth,
        title=footage.title(footage.times[-1]),
        markers=[[marker(blow) for blow in shown] for shown in blows],
    )
    return _png(sheet)


def _png(picture: Image.Image) -> bytes:
    file = io.BytesIO()
    picture.save(file, "PNG")
    return file.getvalue()
