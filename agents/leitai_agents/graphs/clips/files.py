"""A move from the file that a graph names: a reference motion, or a BVH clip."""

import hashlib
import io
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TypeAlias

import numpy as np

from leitai_agents.graphs.clips import retargeter
from leitai_agents.graphs.clips.moves import tracked_move
from leitai_agents.graphs.clips.reference import ReferenceMotion, read_reference
from leitai_agents.graphs.clips.strikes import Attack, Survey, best_attack
from leitai_agents.graphs.graph import Move
from leitai_agents.graphs.store import MAX_BYTES, MAX_NUMBER
from leitai_combat.body.body import Body, kicking
from leitai_combat.body.loading import BUILT_IN, load_body
from leitai_combat.errors import InputError
from leitai_combat.files.sources import Source
from leitai_combat.world.scene import TICK

MIN_SECONDS, MAX_SECONDS = 0.1, 10
"""Of a move."""
WHOLE_SECONDS = 2
"""A longer clip that has strikes gives only the best, unless frames are chosen."""
MAX_SEARCH_SECONDS = 300
MAX_BVH_BYTES = 64 * 2**20

Frames: TypeAlias = tuple[int, int] | None
"""The first and the last, counted from 0."""

_LISTED = 8


def clip_move(file: Source, frames: Frames, body: Body, limb: int | None = None) -> Move:
    """`limb` is the striker's place among those of the kicking body, if it is not to be found."""
    motion = open_clip(file, frames)
    survey = survey_of(motion, body, str(file))
    strikes = [strike for strike in survey.strikes() if limb in (None, strike.limb)]
    attacks = [attack for attack in survey.attacks() if limb in (None, *attack.limbs)]
    if frames is None and attacks and motion.seconds > WHOLE_SECONDS:
        attack = best_attack(attacks)
    elif motion.seconds > MAX_SECONDS:
        found = list_attacks(motion, survey, frames[0] if frames else 0)
        raise InputError(
            f"{file}: {motion.seconds:.1f} s are past a move's limit of {MAX_SECONDS} s; choose "
            f"some `frames`. Strikes found: {found or 'none'}"
        )
    else:
        meant = tuple(survey.strikes()) if strikes or limb is None else (survey.furthest(limb),)
        attack = Attack(first=0, last=len(survey.motion) - 1, strikes=meant)
    wanted_first = sorted(attack.strikes, key=lambda strike: limb not in (None, strike.limb))
    try:
        return tracked_move(survey, attack._replace(strikes=tuple(wanted_first)), body)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None


def list_attacks(motion: ReferenceMotion, survey: Survey, first_frame: int) -> str:
    """The first few, each with the `frames` that would take it."""
    attacks, strikers = survey.attacks(), kicking(survey.body).roles.strikers
    listed = [
        " + ".join(strikers[limb] for limb in attack.limbs)
        + f" {[first_frame + motion.frame_at(tick) for tick in (attack.first, attack.last)]}"
        for attack in attacks[:_LISTED]
    ]
    return ", ".join(listed) + (f" and {len(attacks) - _LISTED} more" * (len(attacks) > _LISTED))


def open_clip(file: Source, frames: Frames = None) -> ReferenceMotion:
    if frames and frames[0] >= frames[1]:
        raise InputError(f"frames: the first must come before the last, not {list(frames)}")
    if (kind := file.path.suffix.lower()) == ".npz":
        return _cut(_read(file.read(MAX_BYTES), str(file)), frames)
    if kind != ".bvh":
        raise InputError(f"{file}: a clip is a .bvh file, or a .npz file from `leitai retarget`")
    if retargeter.supplied is None or not (file.files is None or retargeter.takes_uploads):
        raise InputError(
            f"{file}: a tournament takes no motion capture; run `leitai retarget "
            f"{file} {file.path.stem}.npz`, and name that file, with the same frames"
        )
    if file.files is not None:
        return retargeter.supplied(file.path, file.read(MAX_BVH_BYTES), *(frames or (None, None)))
    digest = hashlib.sha256(file.read(MAX_BVH_BYTES)).digest()
    return _retargeted(retargeter.supplied, file.on_disk(), digest, frames)


@lru_cache(maxsize=8)
def survey_of(motion: ReferenceMotion, body: Body, name: str) -> Survey:
    """On the body that the motion was made for, which is `body` or a built-in one."""
    if not motion.fits(body) and not (
        motion.body in BUILT_IN and motion.fits(body := load_body(motion.body))
    ):
        raise InputError(f"{name}: made for the body {motion.body!r:.80}, which is not at hand")
    if not MIN_SECONDS - TICK / 2 <= motion.seconds <= MAX_SEARCH_SECONDS:
        raise InputError(
            f"{name}: what is taken must last from {MIN_SECONDS:g} to {MAX_SEARCH_SECONDS} s, not "
            f"{motion.seconds:.3g}; choose other `frames`"
        )
    if np.abs(motion.qpos).max() > MAX_NUMBER / 4:
        raise InputError(f"{name}: holds a number past the limit of {MAX_NUMBER / 4:g}")
    return Survey(body, motion.by_tick(name))


@lru_cache(maxsize=4)
def _read(data: bytes, name: str) -> ReferenceMotion:
    if len(data) > MAX_BYTES:
        raise InputError(f"{name}: larger than the limit of {MAX_BYTES // 2**20} MB")
    return read_reference(io.BytesIO(data), name, MAX_BYTES)


def _cut(motion: ReferenceMotion, frames: Frames) -> ReferenceMotion:
    if frames is None:
        return motion
    (first, last), count = frames, len(motion.time)
    if last > count:  # one past the end passes, as it does in `leitai retarget`
        raise InputError(f"frames: {first}:{last} is not a range within 0:{count - 1}")
    return replace(motion, time=motion.time[first : last + 1], qpos=motion.qpos[first : last + 1])


@lru_cache(maxsize=32)
def _retargeted(
    retarget: "retargeter.Retargeter", path: Path, _digest: bytes, frames: Frames
) -> ReferenceMotion:
    """The digest tells a file from what it was before an edit."""
    return retarget(path, None, *(frames or (None, None)))
