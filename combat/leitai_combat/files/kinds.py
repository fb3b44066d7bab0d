"""Telling what a file is from its content, whatever it is called."""

import re
import zipfile
from enum import Enum
from pathlib import Path, PurePosixPath

REPLAY_SIGNATURE = b"LEITAI\r\n"
_HEAD_BYTES = 256 * 1024


class FileKind(Enum):
    """What Leitai writes. Each value names its kind in messages."""

    REPLAY = "a replay"
    TRACE = "a trace"
    ARRAYS = "a replay's exported arrays"
    GRAPH = "a learned graph"
    REFERENCE = "a reference motion"
    FOOTWORK = "footwork weights"
    GENERATOR = "a terrain generator"
    MOTIONS = "terrain motions"
    LEARNING = "a checkpoint of `leitai learn`"
    TRAINING = "a PyTorch checkpoint"
    ONNX = "an ONNX model"
    PNG = "a PNG picture"
    GIF = "a GIF"
    MP4 = "an MP4"
    SVG = "an SVG picture"
    BVH = "a BVH clip"
    GLB = "a glTF scene"
    REPLAY_PAGE = "a replay's web page"
    PAGE = "a web page"
    JSON = "a JSON file"
    ARCHIVE = "an archive of other data"
    OTHER = "a file of another kind"


_OPENINGS = {
    FileKind.REPLAY: re.escape(REPLAY_SIGNATURE),
    FileKind.PNG: rb"\x89PNG\r\n",
    FileKind.GIF: rb"GIF8[79]a",
    FileKind.MP4: rb"\x00...ftyp",
    FileKind.SVG: rb"<svg ",
    FileKind.BVH: rb"HIERARCHY\s",
    FileKind.GLB: rb"glTF\x02\x00\x00\x00",
    FileKind.REPLAY_PAGE: rb'<!DOCTYPE html>.*<script id="replay"',
    FileKind.PAGE: rb"(?i)<!DOCTYPE html>",
    FileKind.ONNX: rb"\x08[\x03-\x20][\x12\x1a\x22\x28\x32\x3a]",  # its version, and a field
    FileKind.JSON: rb"\{",
    FileKind.ARCHIVE: rb"PK(\x03\x04|\x05\x06)",
}
"""The first pattern that matches the start of a file decides."""

_MEMBERS = {
    FileKind.TRACE: {"version", "mjcf", "restarts", "qacc_warmstart"},
    FileKind.ARRAYS: {"version", "mjcf", "engine", "part_positions"},
    FileKind.GRAPH: {"version", "graph"},
    FileKind.REFERENCE: {"version", "body", "joints", "mjcf", "time", "qpos"},
    FileKind.FOOTWORK: {"version", "body", "joints", "mean", "weights0"},
    FileKind.GENERATOR: {"version", "body", "width", "layers"},
    FileKind.MOTIONS: {"version", "body", "severities", "frames"},
    FileKind.LEARNING: {f"arr_{index}" for index in range(9)},
    FileKind.TRAINING: {"data", "byteorder", "version"},
}
"""The members, without folder or extension, that every archive of a kind has."""


def file_kind(path: Path) -> FileKind:
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    matches = (kind for kind, opening in _OPENINGS.items() if re.match(opening, head, re.DOTALL))
    kind = next(matches, FileKind.OTHER)
    return _archive_kind(path) if kind is FileKind.ARCHIVE else kind


def _archive_kind(path: Path) -> FileKind:
    try:
        with zipfile.ZipFile(path) as archive:
            members = {PurePosixPath(name).stem for name in archive.namelist()}
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return FileKind.ARCHIVE
    return next((kind for kind, marks in _MEMBERS.items() if marks <= members), FileKind.ARCHIVE)
