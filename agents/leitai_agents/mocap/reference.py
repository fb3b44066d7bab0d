"""Reference motions on disk, as NPZ files of plain arrays."""

from pathlib import Path

from leitai_agents.graphs.clips.reference import ARRAYS, VERSION, ReferenceMotion, read_reference
from leitai_combat.body.body import Body
from leitai_combat.errors import InputError
from leitai_combat.files.archives import archive_bytes
from leitai_combat.files.outputs import replace_file

__all__ = ["ReferenceMotion", "load_reference", "save_reference"]

MAX_BYTES = 256 * 1024 * 1024
"""The limit on a file's arrays, unpacked."""


def save_reference(path: Path, motion: ReferenceMotion) -> None:
    """Write `motion`, replacing any older file in a single move."""
    replace_file(path, archive_bytes(VERSION, **{key: getattr(motion, key) for key in ARRAYS}))


def load_reference(path: Path, body: Body | None = None) -> ReferenceMotion:
    """Read a reference motion. If `body` is given, the motion must have been made for it."""
    try:
        with path.open("rb") as file:
            motion = read_reference(file, path, MAX_BYTES)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror or error}") from None
    if body is not None and not motion.fits(body):
        raise InputError(f"{path}: made for the body {motion.body!r}, not for this {body.name!r}")
    return motion
