"""The reference motion file: one body's poses through time, as an NPZ file of plain arrays."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leitai_combat.arrays import Floats
from leitai_combat.body.body import ROOT_QPOS, Body
from leitai_combat.errors import InputError
from leitai_combat.files.archives import DAMAGE, archive_bytes, open_archive, read_array
from leitai_combat.files.outputs import replace_file

VERSION = 1
MAX_BYTES = 256 * 1024 * 1024
"""The limit on a file's arrays, unpacked."""

_ARRAYS = {
    "body": ("U", 0),
    "joints": ("U", 1),
    "mjcf": ("U", 0),
    "time": ("f", 1),
    "qpos": ("f", 2),
}
"""Each array's kind of element and number of dimensions."""


@dataclass(frozen=True, eq=False)
class ReferenceMotion:
    """A motion for a controller to follow. It is kinematic: nothing says that physics allows it."""

    body: str
    joints: tuple[str, ...]
    mjcf: str
    """The body alone on a floor."""
    time: Floats
    """(frames,) in seconds, rising."""
    qpos: Floats
    """(frames, 7 + joints): the root's position and quaternion, then joint angles in radians."""


def save_reference(path: Path, motion: ReferenceMotion) -> None:
    """Write `motion`, replacing any older file in a single move."""
    replace_file(path, archive_bytes(VERSION, **{key: getattr(motion, key) for key in _ARRAYS}))


def load_reference(path: Path, body: Body | None = None) -> ReferenceMotion:
    """Read a reference motion. If `body` is given, the motion must have been made for it."""
    try:
        with path.open("rb") as file, open_archive(file, MAX_BYTES) as archive:
            version = int(read_array(archive, "version", "i", 0))
            if version <= VERSION:
                motion = _check({key: read_array(archive, key, *_ARRAYS[key]) for key in _ARRAYS})
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror or error}") from None
    except DAMAGE as error:
        raise InputError(f"{path}: not a reference motion: {error}") from None
    if version > VERSION:
        raise InputError(
            f"{path}: reference motion format {version} needs a newer Leitai; "
            f"this one reads up to {VERSION}"
        )
    if body is not None and (motion.body, motion.joints) != (body.name, body.joints):
        raise InputError(f"{path}: made for the body {motion.body!r}, not for this {body.name!r}")
    return motion


def _check(arrays: dict[str, NDArray[Any]]) -> ReferenceMotion:
    time, qpos = arrays["time"].astype(np.float64), arrays["qpos"].astype(np.float64)
    shape = (len(time), ROOT_QPOS + len(arrays["joints"]))
    if qpos.shape != shape or not len(time):
        raise ValueError(f"'qpos' is {qpos.shape}, where its times and joints call for {shape}")
    if not (np.isfinite(time).all() and np.isfinite(qpos).all()):
        raise ValueError("it holds a number that is not finite")
    if (time[1:] <= time[:-1]).any():
        raise ValueError("'time' does not rise from frame to frame")
    joints = tuple(map(str, arrays["joints"]))
    return ReferenceMotion(
        body=str(arrays["body"]), joints=joints, mjcf=str(arrays["mjcf"]), time=time, qpos=qpos
    )
