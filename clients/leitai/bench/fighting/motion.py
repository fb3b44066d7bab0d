"""How clean the motion is, beside motion capture: foot sliding, penetration and jerk."""

import tempfile
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import percentile_filter

from leitai.bench.figure import Figure
from leitai.bench.series import Series
from leitai.bouts import fight
from leitai.exports import export
from leitai.exports.contacts import WORLD
from leitai.exports.motion.arrays import Arrays
from leitai.exports.motion.smpl import NAMES, SIDES
from leitai_agents.mocap.performance import study
from leitai_agents.mocap.skeleton import ARM, LEG, JointMap, find_skeleton
from leitai_combat.arrays import Floats
from leitai_combat.errors import InputError

PAIR = ("balanced", "balanced")
RATE = 30
"""Frames a second at which all motion is compared, since jerk grows with the rate."""
LEG_METRES = 0.855
"""The boxer's thigh and shin, to which everyone is scaled."""
PLANTED = 0.01
"""Metres above its usual height on the floor within which a foot is taken to be down."""
FLOOR_SECONDS = 2
"""Over which the usual height is taken, since the floor of a clip may tilt or drift."""
MIN_FRAMES = 4

Points = dict[str, Floats]
"""(frames, 3) in metres with z up, for `left_shoulder` ... `right_ankle`, and any toes."""


class Quality(NamedTuple):
    """Samples, over frames and feet or joints."""

    sliding: Floats
    """The level speed of each foot that is down, at its slowest point."""
    sinking: Floats
    """The depth of each foot below its usual height on the floor."""
    jerk: Floats


def measure_motion(series: Series, folder: Path | None = None) -> Iterator[Figure]:
    """`balanced` against itself, and each BVH clip in `folder`."""
    clips = {path.stem: assess(*clip_points(path)) for path in _clips(folder)} if folder else {}
    takes, depths, megabytes = [], [], []
    with tempfile.TemporaryDirectory() as scratch:
        replay = Path(scratch, "bout.leitai")
        for done, seed in enumerate(series.seeds, 1):
            fight(*PAIR, seed=seed, rules=series.rules, workers=series.workers, replay=replay)
            megabytes.append(export(replay, replay.with_suffix(".glb")).stat().st_size / 1e6)
            with np.load(export(replay, replay.with_suffix(".npz"))) as file:
                arrays = dict(file)
            takes += [assess(*take) for take in _takes(arrays)]
            depths.append(_depths(arrays))
            series.progress(done, len(series.seeds))
    yield Figure("largest .glb", max(megabytes), "MB")
    for name in depths[0]:
        deepest = 1000 * np.concatenate([found[name] for found in depths])
        yield Figure(f"mean depth in {name}", float(deepest.mean()), "mm")
        yield Figure(f"99th percentile of depth in {name}", float(np.quantile(deepest, 0.99)), "mm")
    yield from _figures("bouts", takes)
    for name, quality in clips.items():
        yield from _figures(name, [quality])


def assess(times: Floats, points: Points) -> Quality:
    """A clip has no soles and no floor, so a point's usual height is its lower quartile."""
    even = np.arange(times[0], times[-1] + 1e-9, 1 / RATE)
    points = {name: CubicSpline(times, track)(even) for name, track in points.items()}
    sliding, sinking = [], []
    for side in SIDES:
        foot = np.array([points[n] for n in (f"{side}_ankle", f"{side}_toe") if n in points])
        usual = percentile_filter(foot[..., 2], 25, size=(1, FLOOR_SECONDS * RATE + 1))
        height = (foot[..., 2] - usual).min(axis=0)
        speed = RATE * np.linalg.norm(np.diff(foot[..., :2], axis=1), axis=2).min(axis=0)
        sliding.append(speed[np.maximum(height[:-1], height[1:]) < PLANTED])
        sinking.append(-height.clip(max=0))
    limbs = np.array([points[f"{side}_{part}"] for side in SIDES for part in ARM + LEG])
    jerk = RATE**3 * np.linalg.norm(np.diff(limbs, 3, axis=1), axis=2)
    return Quality(np.concatenate(sliding), np.concatenate(sinking), jerk.ravel())


def clip_points(path: Path) -> tuple[Floats, Points]:
    if find_spec("bs4") is None:
        raise InputError("clips need the mocap extra: in a clone, run pip install '.[mocap]'")
    from leitai_agents.mocap.bvh import read_bvh

    clip = read_bvh(path)
    try:
        performer = study(clip, find_skeleton(clip, JointMap()))
    except InputError as error:
        raise InputError(f"{path}: {str(error).splitlines()[0]}") from None
    frames = range(performer.lead_in, len(clip.values))
    times = clip.frame_time * np.arange(len(frames), dtype=np.float64)
    if times[-1] < MIN_FRAMES / RATE:
        raise InputError(f"{path}: is too short to measure, at {times[-1]:.2g} s")
    return times, {name: LEG_METRES * at for name, at in performer.perform(frames).points.items()}


def _clips(folder: Path) -> list[Path]:
    if not (paths := sorted(p for p in folder.glob("*") if p.suffix.lower() == ".bvh")):
        raise InputError(f"clips: there is no .bvh file in {folder}")
    return paths


def _takes(arrays: Arrays) -> Iterator[tuple[Floats, Points]]:
    """Each fighter's motion from one restart to the next."""
    names = [name.replace("_foot", "_toe") for name in NAMES]
    for frames in np.split(np.arange(len(arrays["time"])), arrays["restart_frame"].tolist()):
        times = arrays["time"][frames]
        if len(times) and np.ptp(times) >= MIN_FRAMES / RATE:
            for tracks in arrays["smpl_positions"][frames].transpose(1, 2, 0, 3):
                yield times, dict(zip(names, tracks, strict=True))


def _depths(arrays: Arrays) -> dict[str, Floats]:
    """In each frame, the deepest overlap of the bodies' own shapes."""
    parts = arrays["contact_parts"]
    kinds = {
        "the floor": np.char.startswith(arrays["part_names"], "floor")[parts].any(axis=1),
        "an opponent": (arrays["part_seats"][parts] != WORLD).all(axis=1),
    }
    depths = {name: np.zeros(len(arrays["time"])) for name in kinds}
    for name, rows in kinds.items():
        frames = arrays["contact_frame"][rows]
        np.maximum.at(depths[name], frames, -arrays["contact_distance"][rows])
    return depths


def _figures(name: str, takes: list[Quality]) -> Iterator[Figure]:
    sliding, sinking, jerk = (np.concatenate(samples) for samples in zip(*takes, strict=True))
    yield Figure(f"{name}: foot sliding", 100 * float(sliding.sum()) / max(len(sliding), 1), "cm/s")
    yield Figure(f"{name}: foot penetration", 1000 * float(sinking.mean()), "mm")
    yield Figure(f"{name}: jerk", float(jerk.mean()), "m/s³")
