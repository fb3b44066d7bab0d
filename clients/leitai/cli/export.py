"""`leitai export`: a replay or a reference motion as a picture."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter


def export(
    replay: Path,
    out: Path,
    /,
    *,
    times: Annotated[list[float] | None, Parameter(consume_multiple=True, negative=())] = None,
    start: float | None = None,
    end: float | None = None,
    frames: int | None = None,
    columns: int | None = None,
    height: int | None = None,
    azimuth: float | None = None,
) -> None:
    """Draw a replay as a filmstrip or an animation: by default, its best exchange. Or a graph.

    Parameters
    ----------
    replay
        A replay file, a reference motion's .npz file, or a control graph's name or file.
    out
        The file to write: .png for a filmstrip, .gif for an animation in real time.
    times
        The seconds that a filmstrip shows, such as --times 1.2 1.3 1.4.
    start
        The first second to show.
    end
        The last second to show.
    frames
        How many frames a filmstrip has: by default 6 of a blow, or 12 of a range.
    columns
        Frames in each row of a filmstrip: by default 6.
    height
        Each frame's height in pixels: by default 420, or 360 for a GIF.
    azimuth
        The direction in which the camera looks, in degrees from +x towards +y. By default it
        sees the fighters side-on.
    """
    from rich.console import Console
    from rich.progress import Progress

    from leitai import exports

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Drawing", total=None)
        exports.export(
            replay,
            out,
            times=times,
            start=start,
            end=end,
            frames=frames,
            columns=columns,
            height=height,
            azimuth=azimuth,
            progress=lambda done, total: bar.update(task, completed=done, total=total),
        )
    print(f"Wrote {out}")
