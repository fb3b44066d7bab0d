"""Finding the limbs and the head among a clip's joints: by their names, or by a map."""

import json
import re
import textwrap
from pathlib import Path
from typing import Literal, NamedTuple

from leitai_agents.mocap.clip import Clip
from leitai_combat.errors import InputError, unknown
from leitai_combat.settings import Settings, convert, read_table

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
    meanings = [_meaning(joint.name) for joint in clip.joints]
    for side in SIDES:
        named = {joint: part for joint, (at, part) in enumerate(meanings) if at == side[0]}
        for upper, middle, end in (ARM, LEG):
            _choose(clip, found, named, side, middle)
            _choose(clip, found, named, side, upper, above=middle)
            _choose(clip, found, named, side, end, below=middle)
        _choose(clip, found, named, side, "toe", below="ankle")
        for end, parent in (("wrist", "elbow"), ("toe", "ankle")):
            if f"{side}_{parent}" in found:
                children = clip.children(found[f"{side}_{parent}"])
                if len(children) == 1:
                    found.setdefault(f"{side}_{end}", children[0])
    for part in ("head", "neck"):
        if ("", part) in meanings:
            found.setdefault("head", meanings.index(("", part)))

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
    folded = [name.casefold() for name in names]
    found: dict[str, int] = {}
    for role in given.__struct_fields__:
        if role != "up" and (name := " ".join((getattr(given, role) or "").split())):
            if name.casefold() not in folded:
                choices = (each[:80] for each in names if each)
                raise InputError(f"the map's {role}: {unknown('joint', name, choices)}")
            joint = names.index(name) if name in names else folded.index(name.casefold())
            for other in (other for other in found if found[other] == joint):
                raise InputError(f"the map's {other} and {role} are both {name!r}")
            found[role] = joint
    return found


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


def _choose(
    clip: Clip,
    found: dict[str, int],
    named: dict[int, str],
    side: str,
    part: str,
    above: str | None = None,
    below: str | None = None,
) -> None:
    """Give a role to the free joint with the surest name, in its place along the limb."""
    names = NAMES[part].split()
    free = [joint for joint in named if named[joint] in names and joint not in found.values()]
    if (lower := found.get(f"{side}_{above}")) is not None:
        free = [joint for joint in free if joint in clip.ancestors(lower)]
    if (upper := found.get(f"{side}_{below}")) is not None:
        free = [joint for joint in free if upper in clip.ancestors(joint)]
    if free:
        found.setdefault(f"{side}_{part}", min(free, key=lambda joint: names.index(named[joint])))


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
        json.dumps(joint.name[:80], ensure_ascii=False)
        for index, joint in enumerate(clip.joints)
        if joint.name and index not in found.values()
    ]
    listing = textwrap.fill(f"Unmatched joints in the clip: {', '.join(spare) or 'none'}.", 100)
    blanks = "\n".join(f'    {role} = ""' for role in ("head", *missing) if role not in found)
    return (
        f"unknown skeleton: no joint was recognised as {', '.join(missing)}.\n{listing}\n"
        f"Fill in their names in a file like this one, and pass it with --map FILE.toml:\n{blanks}"
    )
