"""Motions across courses, recorded or generated, and the file that holds a set of them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from leitai_agents.training.terrain.course import Course, Runs
from leitai_combat.arrays import Floats
from leitai_combat.body.body import ROOT_QPOS, Body
from leitai_combat.errors import InputError
from leitai_combat.files.archives import DAMAGE, archive_bytes, open_archive, read_array
from leitai_combat.files.outputs import replace_file
from leitai_combat.world.scene import TICK

VERSION = 1
TICKS_PER_FRAME = 2
FRAME = TICKS_PER_FRAME * TICK

_MAX_BYTES = 2**31


class CourseMotion(NamedTuple):
    course: Course
    qpos: Floats
    """(frames, qpos), `FRAME` seconds apart."""
    contacts: Floats
    """(frames, 2): 1 for a foot that bears weight, and 0 for one in the air."""

    @property
    def distance_left(self) -> float:
        return float(np.linalg.norm(self.course.goal - self.qpos[-1, :2]))


def recorded(runs: Runs, courses: Sequence[Course]) -> list[CourseMotion]:
    """The motions of the fighters that finished."""
    return [
        CourseMotion(
            courses[at],
            runs.qpos[: runs.ticks[at] : TICKS_PER_FRAME, at].copy(),
            runs.touching[: runs.ticks[at] : TICKS_PER_FRAME, at].astype(np.float64),
        )
        for at in np.flatnonzero(runs.finished).tolist()
    ]


def save_motions(path: Path, body: Body, motions: Sequence[CourseMotion]) -> None:
    rows = [np.hstack([motion.qpos, motion.contacts]) for motion in motions]
    data = archive_bytes(
        VERSION,
        body=body.name,
        seeds=np.array([motion.course.seed for motion in motions], np.uint64),
        severities=np.array([motion.course.severity for motion in motions], np.float64),
        lengths=np.array([len(row) for row in rows], np.int64),
        frames=np.vstack([np.empty((0, _width(body))), *rows]).astype(np.float32),
    )
    replace_file(path, data)


def load_motions(path: Path, body: Body) -> list[CourseMotion]:
    try:
        with path.open("rb") as file, open_archive(file, _MAX_BYTES) as archive:
            if (version := int(read_array(archive, "version", "i", 0))) > VERSION:
                raise ValueError(f"format {version} needs a newer Leitai")
            if (name := str(read_array(archive, "body", "U", 0))) != body.name:
                raise ValueError(f"they are of the body {name!r}, not of {body.name!r}")
            seeds = read_array(archive, "seeds", "u", 1).tolist()
            severities = read_array(archive, "severities", "f", 1).tolist()
            lengths = read_array(archive, "lengths", "i", 1)
            frames = read_array(archive, "frames", "f", 2).astype(np.float64)
        if frames.shape != (lengths.sum(), _width(body)) or np.any(lengths < 1):
            raise ValueError("the frames do not fit the lengths or the body")
        if not np.isfinite(frames).all():
            raise ValueError("a frame is not finite")
        parts = zip(seeds, severities, np.split(frames, np.cumsum(lengths))[:-1], strict=True)
        return [
            CourseMotion(Course(seed, severity), rows[:, :-2].copy(), rows[:, -2:].copy())
            for seed, severity, rows in parts
        ]
    except DAMAGE as error:
        raise InputError(f"{path}: cannot be read as motions: {error}") from None


def _width(body: Body) -> int:
    return ROOT_QPOS + len(body.joints) + 2
