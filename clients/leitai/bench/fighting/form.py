"""How much fighters look like boxers: stance, turn and rest, measured from poses alone."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import mujoco
import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from leitai.bench.fighting.boxing import share
from leitai.bench.figure import Figure, Goal
from leitai.bench.series import Series
from leitai_agents.mocap.reference import load_reference
from leitai_agents.mocap.retargeting import retarget
from leitai_agents.strategy.schema import load_strategy
from leitai_combat.arrays import Bools, Floats
from leitai_combat.body.body import Body, solo_model
from leitai_combat.body.kinematics import yaw
from leitai_combat.body.loading import boxer
from leitai_combat.errors import InputError
from leitai_combat.records.events import Event, Fall, Hit, Restart
from leitai_combat.rules import Rules
from leitai_combat.world.scene import TICK
from leitai_server.bout import Bout

PUNCH_SPEED = 3.5
"""A punch is a peak of a hand's speed above this many m/s."""
BEFORE, AFTER = 0.3, 0.13
"""Seconds around that peak in which the turn is taken."""
RETURN = 0.4
"""A lower peak within this many seconds is the same punch coming back."""
REST_SPEED = 1.0
"""In m/s, from the hips."""
GAZE_SMOOTHING = 1.2
"""Seconds. "Ahead" is where the head has faced over about this long."""
MIN_SECONDS, MAX_SECONDS = 0.1, 3600
"""Of a motion."""

_GOALS: dict[str, Goal] = {
    "feet apart": (">=", 0.55),
    "lead foot ahead": (">=", 0.3),
    "hips' turn in a right": (">=", 50),
    "chest's turn in a right": (">=", 70),
    "time with both hands at rest": (">=", 35),
}


class Form(NamedTuple):
    """Of one unbroken motion."""

    feet_apart: Floats
    """(ticks,) in metres along the floor."""
    lead_ahead: Floats
    """(ticks,) in metres. The lead foot is the one that is mostly ahead."""
    resting: Bools
    """(ticks,)"""
    turns: dict[str, Floats]
    """For "left" and "right", (punches, 2): the range of the hips' and chest's yaw in degrees."""


def measure_form(series: Series, folder: Path | None = None) -> Iterator[Figure]:
    """`balanced` against itself while they box, and then each clip in `folder`."""
    clips = {} if folder is None else _measure_clips(folder, series)
    bouts = series.for_each_seed(_play)
    forms = [form for own, _ in bouts for form in own]
    for name, value, unit in summarise(forms):
        yield Figure(name, value, unit, _GOALS.get(name))
    events = [event for _, own in bouts for event in own]
    speed = float(np.median([hit.speed for hit in events if isinstance(hit, Hit)] or [0]))
    yield Figure("median closing speed", speed, "m/s", (">=", 6))
    slips = sum(isinstance(event, Fall) and event.by is None for event in events)
    minutes = sum(len(form.resting) for form in forms) / 2 * TICK / 60
    yield Figure("falls that no hit caused, both fighters", slips / minutes, "a minute", ("<", 0.3))
    for clip, form in clips.items():
        for name, value, unit in summarise([form]):
            yield Figure(f"{clip}: {name}", value, unit)


def form_of(body: Body, time: Floats, qpos: Floats) -> Form:
    """Poses (frames, nq) at any rate are measured at that of a bout."""
    roles, model = body.roles, solo_model(body)
    parts = [model.geom(part).id for part in (*body.hands, *(leg.foot for leg in roles.legs))]
    links = [1, body.links(roles.chest)[-1], body.links(roles.head)[-1]]
    data, places, facings = mujoco.MjData(model), [], []
    for data.qpos[:] in qpos:
        mujoco.mj_kinematics(model, data)
        places.append(data.geom_xpos[parts])
        facings.append(data.xquat[links])
    ticks = np.arange(time[0], time[-1] + TICK / 100, TICK)

    def by_tick(values: Sequence[Floats] | Floats) -> Floats:
        resampled: Floats = CubicSpline(time, values)(ticks)
        return resampled

    hands, feet = np.split(by_tick(places), 2, axis=1)
    trunk, head = np.split(by_tick(np.unwrap(yaw(np.array(facings)), axis=0)), [2], axis=1)
    gaze = gaussian_filter1d(np.hstack([np.cos(head), np.sin(head)]), GAZE_SMOOTHING / TICK, axis=0)
    stride = feet[:, 0, :2] - feet[:, 1, :2]
    ahead = (stride * gaze).sum(axis=1) / np.linalg.norm(gaze, axis=1)
    from_hips = _speed(hands - by_tick(qpos[:, :3])[:, None])
    return Form(
        feet_apart=np.linalg.norm(stride, axis=1),
        lead_ahead=ahead * np.sign(np.median(ahead)),
        resting=from_hips.max(axis=1) < REST_SPEED,
        turns={
            side: _turns(speed, trunk)
            for side, speed in zip(("left", "right"), _speed(hands).T, strict=True)
        },
    )


def summarise(forms: Sequence[Form]) -> Iterator[tuple[str, float, str]]:
    """Names, medians and units. A hand that threw no punch has no turns."""
    yield "feet apart", float(np.median(np.hstack([form.feet_apart for form in forms]))), "m"
    yield "lead foot ahead", float(np.median(np.hstack([form.lead_ahead for form in forms]))), "m"
    for side in ("left", "right"):
        turns = np.vstack([form.turns[side] for form in forms])
        yield f"{side}s thrown", len(turns), ""
        if len(turns):
            hips, chest = np.median(turns, axis=0).tolist()
            yield f"hips' turn in a {side}", hips, "°"
            yield f"chest's turn in a {side}", chest, "°"
    resting = np.hstack([form.resting for form in forms])
    yield "time with both hands at rest", share(int(resting.sum()), len(resting)), "%"


def _speed(places: Floats) -> Floats:
    speed: Floats = np.linalg.norm(np.gradient(places, TICK, axis=0), axis=-1)
    return speed


def _turns(speed: Floats, yaws: Floats) -> Floats:
    peaks, _ = find_peaks(speed, height=PUNCH_SPEED, distance=round(RETURN / TICK))
    before, after = round(BEFORE / TICK), round(AFTER / TICK)
    ranges = [np.ptp(yaws[max(peak - before, 0) : peak + after + 1], axis=0) for peak in peaks]
    return np.degrees(ranges).reshape(-1, 2)


def _measure_clips(folder: Path, series: Series) -> dict[str, Form]:
    paths = sorted(path for path in folder.glob("*") if path.suffix.lower() in (".bvh", ".npz"))
    if not paths:
        raise InputError(f"clips: {folder} is not a folder with .bvh or .npz files in it")
    forms = {}
    for path in paths:
        if path.suffix.lower() == ".bvh":
            motion = retarget(path, boxer(), progress=series.progress).motion
        else:
            motion = load_reference(path, boxer())
        if not MIN_SECONDS <= np.ptp(motion.time) <= MAX_SECONDS:
            raise InputError(f"{path}: must last from {MIN_SECONDS:g} to {MAX_SECONDS:g} seconds")
        forms[path.name] = form_of(boxer(), motion.time - motion.time[0], motion.qpos)
    return forms


def _play(rules: Rules, seed: int) -> tuple[list[Form], list[Event]]:
    """Each fighter's form in each spell of boxing, which a count or a restart ends."""
    bout, moments = Bout([load_strategy("balanced")] * 2, rules, seed), []
    while not bout.over:
        restarts = sum(isinstance(event, Restart) for event in bout.events)
        moments.append((restarts, bout.observations[0]))
        bout.tick()
    forms = []
    for (_, boxing), spell in groupby(moments, lambda moment: (moment[0], moment[1].boxing)):
        seen = [observation for _, observation in spell]
        if boxing and seen[-1].time - seen[0].time >= MIN_SECONDS:
            time = np.array([one.time for one in seen])
            for own in zip(*(one.fighters for one in seen), strict=True):
                forms.append(form_of(own[0].body, time, np.array([one.qpos for one in own])))
    return forms, bout.events
