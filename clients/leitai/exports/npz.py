"""A replay as plain arrays. Those that share a prefix, such as `hit_`, are a table's columns."""

import io
import itertools
from collections.abc import Sequence
from typing import Any, Literal

import msgspec
import mujoco
import numpy as np
from numpy.typing import NDArray

from leitai.exports.contacts import contact_arrays
from leitai.exports.job import ExportJob
from leitai.exports.motion.arrays import Arrays, motion_arrays
from leitai.render.footage import Footage
from leitai_combat.errors import InputError
from leitai_combat.records.events import Block, Fall, Foul, Hit, Out, Restart, Rise, Verdict
from leitai_combat.records.replay import Replay

VERSION = 1
NOBODY = -1
MAX_NAME = 200
MAX_COLUMNS = 64
"""The limit on seats, on objective terms and on strikers."""

_BLOW = {"by": "i4", "on": "i4", "striker": "U", "part": "U"} | {
    "speed": "f8",
    "impulse": "f8",
    "peak_force": "f8",
    "position": "3f8",
}
_EVENTS: dict[type, dict[str, str]] = {
    Hit: _BLOW | {"points": "f8", "clean": "f8"},
    Block: _BLOW,
    Fall: {"seat": "i4", "by": "i4", "off": "?"},
    Rise: {"seat": "i4"},
    Foul: {"seat": "i4", "offence": "U"},
    Out: {"seat": "i4", "reason": "U"},
    Restart: {"cause": "U", "round": "i4"},
}
"""Each kind's fields, and their types in NumPy."""


class _Replan(msgspec.Struct):
    """An inspector entry that has `terms`."""

    time: float
    seat: int
    terms: dict[str, float]
    move: str
    modes: dict[str, Literal["attack", "defence"]] = {}
    goal: str | None = None


def write(job: ExportJob) -> bytes:
    replay, footage, plans = job.replay, job.footage, job.options.get("plans", True)
    try:
        arrays = _bout(replay) | contact_arrays(footage) | _events(replay, footage)
        arrays |= _seats(footage.model)
        arrays |= _labels(arrays) | _replans(replay, footage, plans)
        arrays |= motion_arrays(replay, footage, plans)
    except (ValueError, OverflowError, mujoco.FatalError) as error:
        raise InputError(f"{job.source}: cannot be made into arrays: {error}") from None
    file = io.BytesIO()
    np.savez_compressed(file, allow_pickle=False, version=VERSION, **arrays)
    return file.getvalue()


def _bout(replay: Replay) -> Arrays:
    scene, poses = replay.scene, replay.poses
    if len(scene.seats) > MAX_COLUMNS:
        raise ValueError(f"it has more than the limit of {MAX_COLUMNS} seats")
    if any(len(row) != len(scene.seats) for pose in poses for row in (pose.scores, pose.health)):
        raise ValueError("a pose does not have one score and one health for each seat")
    fresh = (1.0,) * len(scene.seats)
    if any(len(pose.stamina or fresh) != len(fresh) for pose in poses):
        raise ValueError("a pose does not have one stamina for each seat")
    verdict = next((event for event in replay.events if isinstance(event, Verdict)), None)
    winner = NOBODY if not verdict or verdict.winner is None else verdict.winner
    teams = _column([seat.team for seat in scene.seats], "i4")
    return {
        "mjcf": np.array(scene.mjcf),
        "engine": np.array(scene.engine),
        "seed": np.array(scene.seed, "i8"),
        "strategies": _column([seat.strategy for seat in scene.seats], "U"),
        "bodies": _column([seat.body for seat in scene.seats], "U"),
        "teams": teams,
        "winner": np.array(winner, "i4"),
        "won": np.isin(teams, teams[np.arange(len(teams)) == winner]),
        "reason": np.array(verdict.reason if verdict else ""),
        "time": replay.times,
        "qpos": replay.qpos,
        "round": _column([pose.round for pose in poses], "i4"),
        "scores": np.array([pose.scores for pose in poses], "f8"),
        "health": np.array([pose.health for pose in poses], "f8"),
        "stamina": np.array([pose.stamina or fresh for pose in poses], "f8"),
    }


def _seats(model: mujoco.MjModel) -> Arrays:
    """Bodies differ in their joints, so each seat has a span of `qpos` of its own length."""
    starts = model.jnt_qposadr[model.jnt_type == int(mujoco.mjtJoint.mjJNT_FREE)].tolist()
    spans = list(itertools.pairwise([*starts, model.nq]))
    return {"qpos_spans": _column(spans, "2i4")}


def _events(replay: Replay, footage: Footage) -> Arrays:
    arrays: Arrays = {}
    for kind, fields in _EVENTS.items():
        events = sorted((e for e in replay.events if type(e) is kind), key=lambda e: e.time)
        arrays |= _table(kind.__name__.lower(), events, fields, footage)
    return arrays


def _labels(arrays: Arrays) -> Arrays:
    """For each frame and seat, whether a blow was landed, taken or blocked in it."""
    frames, seats = arrays["scores"].shape
    labels = {}
    for label, kind, who in (
        ("landed", "hit", "by"),
        ("taken", "hit", "on"),
        ("blocked", "block", "on"),
    ):
        seat = arrays[f"{kind}_{who}"]
        if ((seat < 0) | (seat >= seats)).any():
            raise ValueError(f"a {kind} names a seat that the bout does not have")
        labels[label] = np.zeros((frames, seats), bool)
        labels[label][arrays[f"{kind}_frame"], seat] = True
    return labels


def _replans(replay: Replay, footage: Footage, wanted: bool) -> Arrays:
    entries = [entry for entry in replay.inspector if wanted and "terms" in entry.notes]
    notes = [entry.notes | {"time": entry.time, "seat": entry.seat} for entry in entries]
    try:
        replans = msgspec.convert(notes, list[_Replan])
    except msgspec.ValidationError as error:
        raise ValueError(f"a replan's notes are damaged: {error}") from None
    terms = list(dict.fromkeys(term for replan in replans for term in replan.terms))
    strikers = list(dict.fromkeys(striker for replan in replans for striker in replan.modes))
    if max(len(terms), len(strikers)) > MAX_COLUMNS:
        raise ValueError(f"its replans have more than the limit of {MAX_COLUMNS} terms or strikers")
    values = [[replan.terms.get(term, np.nan) for term in terms] for replan in replans]
    modes = [[replan.modes.get(striker, "") for striker in strikers] for replan in replans]
    return _table("replan", replans, {"seat": "i4", "move": "U", "goal": "U"}, footage) | {
        "term_names": _column(terms, "U"),
        "striker_names": _column(strikers, "U"),
        "replan_terms": np.array(values, "f8").reshape(len(replans), len(terms)),
        "replan_modes": np.array(modes, "U").reshape(len(replans), len(strikers)),
    }


def _table(prefix: str, rows: Sequence[Any], fields: dict[str, str], footage: Footage) -> Arrays:
    table = {
        f"{prefix}_{field}": _column([getattr(row, field) for row in rows], kind)
        for field, kind in ({"time": "f8"} | fields).items()
    }
    return table | {f"{prefix}_frame": _column([footage.frame_from(r.time) for r in rows], "i4")}


def _column(values: list[Any], kind: str) -> NDArray[Any]:
    """An array of `values`, with `NOBODY` or an empty text for `None`."""
    dtype = np.dtype(kind)
    if kind == "U" and any(len(text or "") > MAX_NAME for text in values):
        raise ValueError(f"a name is longer than the limit of {MAX_NAME} characters")
    blank = "" if kind == "U" else NOBODY
    filled = [blank if value is None else value for value in values]
    return np.array(filled, dtype.base).reshape(len(values), *dtype.shape)
