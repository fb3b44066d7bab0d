"""`leitai export`: a replay as a picture, a video, a web page or data."""

from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Group, Parameter

from leitai.cli.progress import progress_bar

_WHEN = Parameter(group=Group.create_ordered("What to show"))
_LOOK = Parameter(group=Group.create_ordered("How pictures and video look"))
_DATA = Parameter(group=Group.create_ordered("Web pages and data"))


def export(
    replay: Path,
    out: Path,
    /,
    *,
    times: Annotated[list[float] | None, _WHEN, Parameter(consume_multiple=True)] = None,
    start: Annotated[float | None, _WHEN] = None,
    end: Annotated[float | None, _WHEN] = None,
    frames: Annotated[int | None, _WHEN] = None,
    fps: Annotated[float | None, _WHEN] = None,
    speed: Annotated[float | None, _WHEN] = None,
    width: Annotated[int | None, _LOOK] = None,
    height: Annotated[int | None, _LOOK] = None,
    columns: Annotated[int | None, _LOOK] = None,
    azimuth: Annotated[float | None, _LOOK] = None,
    elevation: Annotated[float | None, _LOOK] = None,
    zoom: Annotated[float | None, _LOOK] = None,
    trails: Annotated[float | None, _LOOK] = None,
    theme: Annotated[Literal["dark", "light"] | None, _LOOK] = None,
    labels: Annotated[bool | None, _LOOK, Parameter(negative="--no-labels")] = None,
    marks: Annotated[bool | None, _LOOK, Parameter(negative="--no-marks")] = None,
    plans: Annotated[bool | None, _DATA, Parameter(negative="--no-plans")] = None,
    seat: Annotated[int | None, _DATA] = None,
) -> None:
    """Write a replay as pictures, a video, a web page, arrays, BVH or glTF. Or draw a graph.

    Parameters
    ----------
    replay
        A replay file, a reference motion's .npz file, or a control graph's name or file.
    out
        The file to write: .png, .gif, .mp4, .html, .npz, .bvh or .glb.
    times
        The seconds that a filmstrip shows, such as --times 1.2 1.3 1.4.
    start
        The first second. With no range, a filmstrip or a GIF shows the best exchange.
    end
        The last second.
    frames
        How many frames a filmstrip has: by default 6 of a blow, or 12 of a range.
    fps
        Frames a second: by default 25, or the recording's own in a BVH or a GLB.
    speed
        How fast a GIF or a video plays: 0.25 is slow motion, and 1 real time.
    width
        Each frame's width in pixels.
    height
        Each frame's height in pixels: by default 420, 360 in a GIF and 720 in a video.
    columns
        Frames in each row of a filmstrip: by default 6.
    azimuth
        The direction in which the camera looks, in degrees from +x towards +y. By default it
        sees two fighters side-on, and more from where they hide each other least.
    elevation
        The camera's tilt in degrees, from 0 (level) to -90 (straight down): by default -9, and
        steeper for three or four fighters or on uneven ground.
    zoom
        How close the camera is: at 1 the fighters fill the frame, and at 2 their upper halves.
    trails
        Seconds of each hand's path to draw behind it, such as 0.3.
    theme
        Dark by default; light is for print.
    labels
        Whether to write names, scores and captions.
    marks
        Whether to draw a burst at each hit and block.
    plans
        Whether a web page or an NPZ holds the fighters' strategies and plans. By default it does.
    seat
        The fighter that a BVH holds: by default 0.
    """
    arguments = dict(locals())
    del arguments["replay"], arguments["out"]
    given: dict[str, Any] = {name: value for name, value in arguments.items() if value is not None}

    from leitai import exports

    with progress_bar("Exporting") as progress:
        exports.export(replay, out, progress=progress, **given)
    print(f"Wrote {out}")
