"""A record of every step, from which anyone can audit a bout in plain MuJoCo."""

import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from leitai_combat.files.outputs import draft, writing

VERSION = 1
_FIELDS = ("qpos", "qvel", "qacc_warmstart", "ctrl")


class Trace:
    """Row i holds the state before step i and the `ctrl` applied from it.

    Rows wait on the disk of `path`, so that a long bout needs no more memory than a short one.
    """

    def __init__(self, mjcf: str, data: mujoco.MjData, path: Path) -> None:
        self.restarts: list[int] = []
        """Rows whose state the referee set, rather than the step before."""
        self._mjcf, self._path = mjcf, path
        fields = [(name, "f8", getattr(data, name).shape) for name in _FIELDS]
        self._row = np.dtype([("time", "f8"), *fields])
        with writing(path):
            self._rows = tempfile.TemporaryFile(dir=path.resolve().parent)  # noqa: SIM115

    def record(self, time: float, data: mujoco.MjData) -> None:
        row = np.concatenate([[time], *(getattr(data, name) for name in _FIELDS)])
        with writing(self._path):
            self._rows.write(row.data)

    def close(self) -> None:
        with suppress(OSError):  # rows that did not fit the disk are tried once more
            self._rows.close()

    def save(self, path: Path) -> None:
        with draft(path) as file:
            self._rows.flush()
            count = self._rows.tell() // self._row.itemsize
            rows = np.empty(0, self._row)
            if count:
                rows = np.memmap(self._rows, self._row, "r", shape=count)
            columns: dict[str, Any] = {name: rows[name] for name in ("time", *_FIELDS)}
            restarts = np.array(self.restarts, dtype=np.int64)
            np.savez(file, version=VERSION, mjcf=self._mjcf, restarts=restarts, **columns)
