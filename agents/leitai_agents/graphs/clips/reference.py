"""A reference motion: one body's poses through time, and how it is read from its NPZ file."""

from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from leitai_combat.arrays import Floats
from leitai_combat.body.body import ROOT_QPOS, Body
from leitai_combat.body.kinematics import QUAT
from leitai_combat.errors import InputError
from leitai_combat.files.archives import DAMAGE, open_archive, read_array
from leitai_combat.world.scene import TICK

VERSION = 1
ARRAYS = {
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

    @property
    def seconds(self) -> float:
        return float(self.time[-1]) - float(self.time[0])

    def fits(self, body: Body) -> bool:
        return (self.body, self.joints) == (body.name, body.joints)

    def frame_at(self, tick: int) -> int:
        return int(np.abs(self.time - self.time[0] - tick * TICK).argmin())

    def by_tick(self, name: object) -> Floats:
        """A pose at every tick."""
        qpos = self.qpos.copy()
        turns = qpos[:, QUAT]
        if not np.allclose(np.linalg.norm(turns, axis=1), 1, atol=0.01):
            raise InputError(f"{name}: the root's quaternions are not of unit length")
        turns[1:] *= np.cumprod(np.where(np.sum(turns[1:] * turns[:-1], 1) < 0, -1, 1))[:, None]
        times = self.time[0] + TICK * np.arange(round(self.seconds / TICK) + 1)
        frames = np.column_stack([np.interp(times, self.time, column) for column in qpos.T])
        frames[:, QUAT] /= np.linalg.norm(frames[:, QUAT], axis=1, keepdims=True)
        return frames


def read_reference(file: BinaryIO, name: object, limit: int) -> ReferenceMotion:
    """Check a file, which may come from anyone. Its arrays may unpack to `limit` bytes."""
    try:
        with open_archive(file, limit) as archive:
            if (version := int(read_array(archive, "version", "i", 0))) <= VERSION:
                return _check({key: read_array(archive, key, *ARRAYS[key]) for key in ARRAYS})
    except DAMAGE as error:
        raise InputError(f"{name}: not a reference motion: {error}") from None
    raise InputError(
        f"{name}: reference motion format {version} needs a newer Leitai; "
        f"this one reads up to {VERSION}"
    )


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
