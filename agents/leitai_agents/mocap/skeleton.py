"""Finding the limbs and the head among a clip's joints: by their names, or by a map."""

import functools
import json
import math
import re
import textwrap
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from leitai_agents.mocap.clip import Clip
from leitai_agents.mocap.geometry import angles
from leitai_combat.errors import InputError, unknown
from leitai_combat.files.names import printable
from leitai_combat.files.settings import Settings, convert, read_table

SIDES = ("left", "right")
ARM = ("shoulder", "elbow", "wrist")
LEG = ("hip", "knee", "ankle")

NAMES = {
    "shoulder": "upperarm uparm armupper humerus shldr arm shoulder",
    "elbow": "forearm lowerarm lowarm loarm armlower elbow radius ulna",
    "wrist": "wrist hand",
    "hip": "thigh upleg upperleg legupper femur leg hip",
    "knee": "shin calf lowerleg lowleg loleg leglower foreleg knee tibia shank leg",
    "ankle": "ankle foot",
    "toe": "toebase toes toe ball forefoot foot",
}
"""What each joint is called, surest first. `shoulder`, `leg`, `hip` and `foot` each mean different
joints in different skeletons, which the order along the limb settles."""
MAX_CANDIDATES = 16
"""For each role, only this many joints with the surest names are compared."""
SURVEY_FRAMES = 50
"""About this many frames, spread over the clip, show where the candidates are."""
STRAIGHT = math.radians(15)
"""A bone made of several joints bends by no more than this."""

_ANY_NAME = "|".join(sorted({name for names in NAMES.values() for name in names.split()}))
_SIDED = re.compile(rf"(?P<before>left|right|l|r)?(?P<part>{_ANY_NAME})(?P<after>left|right|l|r)?")
_FILLER = {"bend", "bind", "bone", "def", "j", "jnt", "joint"}


class JointMap(Settings, frozen=True):
    """What a user says of a skeleton. Anything left out is found by name."""

    up: Literal["auto", "x", "y", "z", "minus_x", "minus_y", "minus_z"] = "auto"
    head: str | None = None
    left_shoulder: str | None = None
    left_elbow: str | None = None
    left_wrist: str | None = None
    left_hip: str | None = None
    left_knee: str | None = None
    left_ankle: str | None = None
    left_toe: str | None = None
    right_shoulder: str | None = None
    right_elbow: str | None = None
    right_wrist: str | None = None
    right_hip: str | None = None
    right_knee: str | None = None
    right_ankle: str | None = None
    right_toe: str | None = None


class Skeleton(NamedTuple):
    joints: dict[str, int]
    """The clip's joint for each role: `pelvis`, `chest`, `left_elbow` ... Only `head` and the toes
    may be missing."""
    up: str | None


def load_map(path: Path) -> JointMap:
    table = read_table(path)
    if isinstance(up := table.get("up"), str):
        table["up"] = up.replace("-", "minus_").replace("+", "")
    return convert(table, JointMap, path)


def find_skeleton(clip: Clip, given: JointMap) -> Skeleton:
    found = _mapped(clip, given)
    chooser = _Chooser(clip, found)
    for side in SIDES:
        for limb in (ARM, (*LEG, "toe")):
            upper, middle, *ends = limb
            for part in (middle, upper, *ends):
                chooser.choose(side, limb, part)
        for end, parent in (("wrist", "elbow"), ("toe", "ankle")):
            if f"{side}_{parent}" in found:
                children = clip.children(found[f"{side}_{parent}"])
                if len(children) == 1:
                    found.setdefault(f"{side}_{end}", children[0])
    chooser.choose_head()

    needed = [f"{side}_{part}" for limb in (ARM, LEG) for side in SIDES for part in limb]
    if missing := [role for role in needed if role not in found]:
        raise InputError(_ask_for_map(clip, found, missing))
    _check_limbs(clip, found)
    for role, part in (("pelvis", "hip"), ("chest", "shoulder")):
        fork = clip.fork(*(found[f"{side}_{part}"] for side in SIDES))
        if fork is None:
            raise InputError(f"left_{part} and right_{part} belong to different skeletons")
        found[role] = fork
    return Skeleton(found, None if given.up == "auto" else given.up)


def _mapped(clip: Clip, given: JointMap) -> dict[str, int]:
    names = [joint.name for joint in clip.joints]
    folded = [_fold(name) for name in names]
    found: dict[str, int] = {}
    for role in given.__struct_fields__:
        if role != "up" and (name := " ".join((getattr(given, role) or "").split())):
            if _fold(name) not in folded:
                choices = (printable(each[:80]) for each in names if each)
                raise InputError(f"the map's {role}: {unknown('joint', name, choices)}")
            joint = names.index(name) if name in names else folded.index(_fold(name))
            for other in (other for other in found if found[other] == joint):
                raise InputError(f"the map's {other} and {role} are both {name!r}")
            found[role] = joint
    return found


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name.casefold())


def _meaning(name: str) -> tuple[str, str]:
    """The side (`l`, `r` or none) and the part that a name ends with, whatever comes before."""
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", re.split(r"[:|]", name[-120:])[-1])
    words = [word.lower() for word in words if word.lower() not in _FILLER]
    for first in range(len(words)):
        tail = "".join(words[first:])
        if tail in ("head", "neck"):
            return "", tail
        match = _SIDED.fullmatch(tail)
        if match and (side := match["before"] or match["after"]):
            return side[0], match["part"]
    return "", ""


class _Chooser:
    """Gives roles to joints by name, where markers and helper joints may bear the same names."""

    def __init__(self, clip: Clip, found: dict[str, int]) -> None:
        self._clip, self._found = clip, found
        self._meanings = [_meaning(joint.name) for joint in clip.joints]
        self._above = [set(clip.ancestors(joint)) for joint in range(len(clip.joints))]
        survey = clip.values[:: 1 + len(clip.values) // SURVEY_FRAMES]
        self._places = functools.cache(lambda joint: clip.track(joint, survey).position)

    def choose(self, side: str, limb: Sequence[str], part: str) -> None:
        """Take the free joint that fits between those found along `limb`, and has the surest name.

        One that carries the rest of the limb comes before a marker, and a true joint before a
        spacer.
        """
        found, at = self._found, limb.index(part)
        if f"{side}_{part}" in found:
            return
        upper, lower = (
            [found[role] for each in parts if (role := f"{side}_{each}") in found]
            for parts in (limb[:at], limb[at + 1 :])
        )
        free = [
            joint
            for joint in self._named(side, part)
            if joint not in found.values()
            and all(self._hangs(joint, each) for each in upper[-1:])
            and all(self._hangs(each, joint) for each in lower[:1])
        ][:MAX_CANDIDATES]
        onward = lower[:1] or [j for each in limb[at + 1 : at + 2] for j in self._named(side, each)]

        def doubts(joint: int) -> tuple[bool, bool, bool]:
            tip = next((each for each in onward if self._hangs(each, joint)), None)
            return tip is None, self._is_midline(joint), self._is_spacer(joint, free, tip)

        if free:
            found[f"{side}_{part}"] = min(free, key=doubts)

    def choose_head(self) -> None:
        """Take the first head that ever turns, which a spacer does not, or else a neck."""
        for part in ("head", "neck"):
            if named := [j for j, meaning in enumerate(self._meanings) if meaning == ("", part)]:
                own = [
                    joint for joint in named if joint == named[0] or self._hangs(joint, named[0])
                ]
                self._found.setdefault("head", max(own, key=self._clip.turns))

    def _named(self, side: str, part: str) -> list[int]:
        """Surest first."""
        return [
            joint
            for name in NAMES[part].split()
            for joint, meaning in enumerate(self._meanings)
            if meaning == (side[0], name)
        ]

    def _hangs(self, joint: int, parent: int) -> bool:
        return parent in self._above[joint]

    def _is_midline(self, joint: int) -> bool:
        """Whether the other side has the same joint at the same place."""
        side, name = self._meanings[joint]
        mirror = ("r" if side == "l" else "l", name)
        twins = [each for each, meaning in enumerate(self._meanings) if meaning == mirror]
        return any(
            np.allclose(self._places(joint), self._places(twin)) for twin in twins[:MAX_CANDIDATES]
        )

    def _is_spacer(self, joint: int, rivals: list[int], tip: int | None) -> bool:
        """Whether the bone to `tip` starts at a namesake further down.

        A namesake that stays on the straight line to `tip` only spreads the bone's twist.
        """
        for rival in rivals:
            if self._meanings[rival] == self._meanings[joint] and self._hangs(rival, joint):
                if tip is None:
                    return True
                if self._hangs(tip, rival):
                    start, middle, end = map(self._places, (joint, rival, tip))
                    if angles(middle - start, end - middle).max() > STRAIGHT:
                        return True
        return False


def _check_limbs(clip: Clip, found: dict[str, int]) -> None:
    for side in SIDES:
        for upper, lower in (ARM[:2], ARM[1:], LEG[:2], LEG[1:], ("ankle", "toe")):
            above, below = found[f"{side}_{upper}"], found.get(f"{side}_{lower}")
            if below is not None and above not in clip.ancestors(below):
                raise InputError(
                    f"{side}_{lower} ({clip.joints[below].name!r}) does not hang from "
                    f"{side}_{upper} ({clip.joints[above].name!r}); correct the map"
                )


def _ask_for_map(clip: Clip, found: dict[str, int], missing: list[str]) -> str:
    spare = [
        printable(json.dumps(joint.name[:80], ensure_ascii=False))
        for index, joint in enumerate(clip.joints)
        if joint.name and index not in found.values()
    ]
    listing = textwrap.fill(f"Unmatched joints in the clip: {', '.join(spare) or 'none'}.", 100)
    blanks = "\n".join(f'    {role} = ""' for role in ("head", *missing) if role not in found)
    return (
        f"unknown skeleton: no joint was recognised as {', '.join(missing)}.\n{listing}\n"
        f"Fill in their names in a file like this one, and pass it with --map FILE.toml:\n{blanks}"
    )
