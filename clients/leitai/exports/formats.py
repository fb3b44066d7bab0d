"""The formats, the options that each takes, and `export`, which chooses among them."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, Unpack

from leitai.arguments import as_path, check_callback
from leitai.exports import bvh, gif, mp4, npz, png
from leitai.exports.gltf import scene as gltf
from leitai.exports.job import STYLE_OPTIONS, ExportJob, ExportOptions, Progress, chosen_theme
from leitai.exports.sources import Source, load_source
from leitai.render.diagram import diagram
from leitai.webpage import standalone_page
from leitai_agents.graphs.graph import ControlGraph
from leitai_combat.errors import InputError, unknown
from leitai_combat.files.kinds import FileKind
from leitai_combat.files.outputs import check_writable, replace_file


class Format(NamedTuple):
    name: str
    kind: FileKind
    write: Callable[[ExportJob], bytes]
    options: tuple[str, ...]


def _web_page(job: ExportJob) -> bytes:
    return standalone_page(job.replay, plans=job.options.get("plans", True))


_STILLS = ("times", "start", "end", "frames", "columns", *STYLE_OPTIONS)
_MOVING = ("start", "end", "fps", "speed", *STYLE_OPTIONS)
_PLANS = ("plans",)
_BVH = ("start", "end", "fps", "seat")
_GLB = ("start", "end", "fps", "marks")
FORMATS = {
    ".png": Format(name="a filmstrip", kind=FileKind.PNG, write=png.write, options=_STILLS),
    ".gif": Format(name="a GIF", kind=FileKind.GIF, write=gif.write, options=_MOVING),
    ".mp4": Format(name="an MP4", kind=FileKind.MP4, write=mp4.write, options=_MOVING),
    ".html": Format(name="a web page", kind=FileKind.REPLAY_PAGE, write=_web_page, options=_PLANS),
    ".npz": Format(name="an NPZ", kind=FileKind.ARRAYS, write=npz.write, options=_PLANS),
    ".bvh": Format(name="a BVH", kind=FileKind.BVH, write=bvh.write, options=_BVH),
    ".glb": Format(name="a GLB", kind=FileKind.GLB, write=gltf.write, options=_GLB),
}


def export(
    source: Source,
    out: str | os.PathLike[str],
    /,
    *,
    progress: Progress | None = None,
    **options: Unpack[ExportOptions],
) -> Path:
    """Write a replay, a reference motion or a graph in the format that `out`'s extension names.

    - `.png`: a filmstrip of `times`, or of `frames` steps from `start` to `end`, or else of the
      best blow, in rows of `columns`. Of a control graph, or the name or file of one, a diagram.
    - `.gif`, `.mp4`: from `start` to `end`, at `fps` frames a second and `speed` times real time.
    - `.html`: the browser viewer with the replay in it. `plans=False` leaves strategies out.
    - `.npz`: poses, skeletons, moves, contacts, hits and, unless `plans=False`, replans.
    - `.bvh`: the motion of one `seat`, from `start` to `end`, at `fps` frames a second.
    - `.glb`: the same of every fighter, as skinned meshes in the arena, with blows as `marks`.

    Pictures take each frame's `width` and `height` in pixels, the camera's `azimuth`, `elevation`
    and `zoom`, the seconds of hand `trails`, a `theme` of "dark" or "light", and `labels=False`
    or `marks=False` to leave out the words or the bursts. Times are in seconds.

    While an animation is drawn, `progress` is called with the frames done and their total. An
    existing `out` is replaced only by a complete file of its own kind. Returns its path.
    """
    path = as_path("out", out)
    check_callback("progress", progress)
    form = FORMATS.get(path.suffix.lower())
    if form is None:
        raise InputError(f"{path}: {unknown('extension', path.suffix, FORMATS)}")
    files = [Path(source)] if isinstance(source, str | os.PathLike) else []
    check_writable(path, form.kind, keep=files)
    loaded = load_source(source)
    if isinstance(loaded, ControlGraph):
        if form is not FORMATS[".png"]:
            raise InputError(f"{path}: a graph is drawn as a .png")
        _check_options(options, "a graph", ("theme",))
        content = png.encode(diagram(loaded, chosen_theme(options)))
    else:
        _check_options(options, form.name, form.options)
        name = str(files[0]) if files else "the replay"
        progress = progress or (lambda done, total: None)
        job = ExportJob(source=name, footage=loaded, options=options, progress=progress)
        content = form.write(job)
    replace_file(path, content)
    return path


def _check_options(options: ExportOptions, taker: str, taken: Sequence[str]) -> None:
    for name in options:
        if name not in ExportOptions.__annotations__:
            raise InputError(unknown("option", name, taken))
        if name not in taken:
            raise InputError(f"{name}: does not go with {taker}, which takes: {', '.join(taken)}")
