"""A record of every step, from which anyone can audit a bout in plain MuJoCo."""

import tempfile
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

VERSION = 1
_FIELDS = ("qpos", "qvel", "qacc_warmstart", "ctrl")


class Trace:
    """Row i holds the state before step i and the `ctrl` applied from it.

    Rows wait on disk, so that a long bout needs no more memory than a short one.
    """

    def __init__(self, mjcf: str, data: mujoco.MjData) -> None:
        self.restarts: list[int] = []
        """Rows whose state the referee set, rather than the step before."""
        self._mjcf = mjcf
        fields = [(name, "f8", getattr(data, name).shape) for name in _FIELDS]
        self._row = np.dtype([("time", "f8"), *fields])
        self._rows = tempfile.TemporaryFile()  # noqa: SIM115 (closed by `save`)

    def record(self, time: float, data: mujoco.MjData) -> None:
        self._rows.write(np.concatenate([[time], *(getattr(data, name) for name in _FIELDS)]).data)

    def save(self, path: Path) -> None:
        with self._rows, path.open("wb") as file:
            self._rows.flush()
            empty = self._rows.tell() == 0
            rows = np.empty(0, self._row) if empty else np.memmap(self._rows, self._row, "r")
            columns: dict[str, Any] = {name: rows[name] for name in ("time", *_FIELDS)}
            restarts = np.array(self.restarts, dtype=np.int64)
            np.savez(file, version=VERSION, mjcf=self._mjcf, restarts=restarts, **columns)
