"""Reading Biovision Hierarchy (BVH) files, as loosely as their many writers require."""

import io
import re
from pathlib import Path

import numpy as np
from bs4.dammit import UnicodeDammit

from leitai_agents.mocap.clip import AXES, Clip, ClipJoint
from leitai_combat.arrays import Floats
from leitai_combat.errors import InputError, unknown

MAX_BYTES = 64 * 1024 * 1024
MAX_HEADER_BYTES = 1024 * 1024
MAX_JOINTS = 1024
MAX_DEPTH = 64
MAX_FRAMES = 200_000
MAX_VALUE = 1e9
FRAME_TIMES = (0.0005, 1.0)
ENCODINGS = ("utf-8", "windows-1252")

_CHANNELS = [f"{axis}{kind}" for kind in ("position", "rotation", "scale") for axis in AXES]
_SPACE = re.compile(r"(?:\s|#[^\n]*)*+")
_WORD = re.compile(r"[{}]|[^\s{}:]+")
_NAME = re.compile(r"[^{}\n]*")
_COLON = re.compile(r":?")


class _Header:
    """A cursor over the text that comes before the frames."""

    def __init__(self, text: str) -> None:
        self._text = text[:MAX_HEADER_BYTES]
        self._cut = len(text) > MAX_HEADER_BYTES
        self.at = 0

    def problem(self, message: str) -> ValueError:
        if self._cut and self.at == len(self._text):
            return ValueError(f"the hierarchy is past the limit of {MAX_HEADER_BYTES // 2**20} MB")
        line = self._text.count("\n", 0, self.at) + 1
        return ValueError(f"line {line}: {message}")

    def take(self, pattern: re.Pattern[str]) -> str:
        """Skip spaces and comments, then pass and return what matches, if anything does."""
        for each in (_SPACE, pattern):
            match = each.match(self._text, self.at)
            self.at = match.end() if match else self.at
        return match[0] if match else ""

    def keyword(self, *choices: str) -> str:
        """The next word, which must be one of `choices` in any case."""
        word = self.take(_WORD)
        if word.upper() not in choices:
            raise self.problem(f"expected {' or '.join(choices)}, but found {_quote(word)}")
        return word.upper()

    def number(self) -> float:
        self.take(_COLON)
        word = self.take(_WORD)
        if (number := _number(word)) is None:
            raise self.problem(f"expected a number, but found {_quote(word)}")
        return number


def read_bvh(path: Path, content: bytes | None = None) -> Clip:
    """Read a clip, or its `content`. An error names the file, and the line where there is one."""
    try:
        with path.open("rb") if content is None else io.BytesIO(content) as file:
            raw = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    if len(raw) > MAX_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_BYTES // 2**20} MB")
    try:
        return _parse(_decode(raw))
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None


def _decode(raw: bytes) -> str:
    """As a byte-order mark says, or else in the first of `ENCODINGS` that fits."""
    text = UnicodeDammit(raw, user_encodings=ENCODINGS).unicode_markup or ""
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\0\x1a \t\n")


def _parse(text: str) -> Clip:
    header = _Header(text)
    if (word := header.take(_WORD)).upper() != "HIERARCHY":
        raise ValueError(f"not a BVH file: expected HIERARCHY first, but found {_quote(word)}")
    joints: list[ClipJoint] = []
    header.keyword("ROOT")
    _parse_joint(header, joints, None, 1)
    while header.keyword("MOTION", "ROOT") == "ROOT":
        _parse_joint(header, joints, None, 1)

    header.keyword("FRAMES")
    declared = header.number()
    if declared > MAX_FRAMES:
        raise header.problem(f"{declared:.0f} frames are past the limit of {MAX_FRAMES}")
    if header.keyword("FRAME", "FRAMETIME") == "FRAME":
        header.keyword("TIME")
    frame_time = header.number()
    if not FRAME_TIMES[0] <= frame_time <= FRAME_TIMES[1]:
        raise header.problem(
            f"Frame Time is in seconds, from {FRAME_TIMES[0]} to {FRAME_TIMES[1]:g}, "
            f"not {frame_time:g}"
        )
    width = sum(len(joint.channels) for joint in joints)
    first_line = text.count("\n", 0, header.at) + 1
    values, notes = _parse_frames(text[header.at :], first_line, width, round(declared))
    return Clip(joints=tuple(joints), values=values, frame_time=frame_time, notes=tuple(notes))


def _parse_joint(
    header: _Header, joints: list[ClipJoint], parent: int | None, depth: int, end_site: bool = False
) -> None:
    if depth > MAX_DEPTH:
        raise header.problem(f"joints are nested deeper than the limit of {MAX_DEPTH} levels")
    if len(joints) >= MAX_JOINTS:
        raise header.problem(f"there are more than the limit of {MAX_JOINTS} joints and end sites")
    name = " ".join(header.take(_NAME).split()).strip("\"'")
    header.keyword("{")
    index, column = len(joints), sum(len(joint.channels) for joint in joints)
    joints.append(
        ClipJoint(name="" if end_site else name, parent=parent, offset=(0.0, 0.0, 0.0), channels={})
    )
    while (word := header.keyword("OFFSET", "CHANNELS", "JOINT", "END", "}")) != "}":
        if word == "OFFSET":
            joints[index] = joints[index]._replace(offset=tuple(header.number() for _ in AXES))
        elif word != "CHANNELS":
            _parse_joint(header, joints, index, depth + 1, end_site=word == "END")
        elif joints[index].channels or index < len(joints) - 1:
            raise header.problem("CHANNELS must come once in a joint, before its children")
        else:
            joints[index] = joints[index]._replace(channels=_parse_channels(header, column))


def _parse_channels(header: _Header, column: int) -> dict[str, int]:
    count = header.number()
    if count not in range(len(_CHANNELS) + 1):
        raise header.problem(f"a joint has from 0 to {len(_CHANNELS)} channels, not {count:g}")
    channels: dict[str, int] = {}
    for _ in range(int(count)):
        name = header.take(_WORD).lower()
        if name not in _CHANNELS:
            raise header.problem(unknown("channel", name, _CHANNELS))
        if name in channels:
            raise header.problem(f"the channel {name} is given twice")
        channels[name] = column + len(channels)
    return channels


def _parse_frames(
    text: str, first_line: int, width: int, declared: int
) -> tuple[Floats, list[str]]:
    most_lines = 4 * MAX_FRAMES
    if text.count("\n") > most_lines:
        raise ValueError(f"there are more lines than the limit of {MAX_FRAMES} frames calls for")
    lines = enumerate(text.split("\n"), first_line)
    rows = {number: row for number, line in lines if len(row := _parse_row(line, number))}
    if not rows or not width:
        raise ValueError("there are no frames after Frame Time")

    notes = []
    last = next(reversed(rows))
    # If the numbers add up, it does not matter how the frames were broken into lines.
    if sum(map(len, rows.values())) != declared * width or width in map(len, rows.values()):
        if len(rows) > 1 and len(rows[last]) < width:
            notes.append(f"line {last} is cut short, and was left out")
            del rows[last]
        for number, row in rows.items():
            if len(row) != width:
                raise ValueError(f"line {number}: {len(row)} numbers, for {width} channels")
    values = np.concatenate(list(rows.values())).reshape(-1, width)

    if len(values) > MAX_FRAMES:
        raise ValueError(f"{len(values)} frames are past the limit of {MAX_FRAMES}")
    mismatch = f"the header says {declared} frames, but there are {len(values)}"
    if declared - len(values) > max(5, declared / 20):
        raise ValueError(f"{mismatch}; if the file is whole, correct its Frames line")
    if declared != len(values):
        notes.append(f"{mismatch}; all of them were read")
    return values, notes


def _parse_row(line: str, number: int) -> Floats:
    most = MAX_JOINTS * len(_CHANNELS)
    words = line.partition("#")[0].replace(",", ".").split(maxsplit=most)
    if len(words) > most:
        raise ValueError(f"line {number}: more than the limit of {most} numbers in a line")
    try:
        row = np.array(words, dtype=np.float64)
        if (np.abs(row) <= MAX_VALUE).all():
            return row
    except ValueError:
        pass
    word = next((word for word in line.split() if _number(word) is None), line)
    raise ValueError(f"line {number}: expected a number, but found {_quote(word)}")


def _number(word: str) -> float | None:
    """Spaces separate BVH's numbers, so a comma can only be a decimal mark."""
    try:
        number = float(word.replace(",", "."))
    except ValueError:
        return None
    return number if abs(number) <= MAX_VALUE else None


def _quote(word: str) -> str:
    return repr(word[:40]) if word else "nothing"
