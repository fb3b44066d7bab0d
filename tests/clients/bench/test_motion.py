import numpy as np
import pytest

import leitai
from leitai.bench import measure
from leitai.bench.fighting.motion import assess
from leitai.bench.series import Series

TIMES = np.arange(201) / 100
SERIES = Series(range(1), 1, 1, lambda *_: None)


def body(x=0 * TIMES, z=0 * TIMES):
    parts = ("shoulder", "elbow", "wrist", "hip", "knee", "ankle", "toe")
    track = np.column_stack([x, 0 * TIMES, z])
    return {f"{side}_{part}": track for side in ("left", "right") for part in parts}


def test_a_foot_slides_only_while_it_is_down():
    assert assess(TIMES, body(x=0.3 * TIMES)).sliding == pytest.approx(0.3)
    step = body(x=(TIMES - 1.2).clip(0, 0.3), z=0.1 * ((TIMES > 1.1) & (TIMES < 1.6)))
    assert assess(TIMES, step).sliding.max() < 1e-6


def test_penetration_is_the_depth_below_the_usual_height():
    sinking = assess(TIMES, body(z=0.5 - 0.02 * (abs(TIMES - 1) < 0.1))).sinking
    assert (np.median(sinking), sinking.max()) == pytest.approx((0, 0.02), abs=1e-3)


def test_jerk_is_the_third_derivative():
    assert assess(TIMES, body(x=5 * TIMES**3)).jerk == pytest.approx(30)


def test_a_bout_measures_about_the_same_as_a_clip_of_it(tmp_path):
    leitai.fight("balanced", "balanced", seconds=1, replay=tmp_path / "a.leitai")
    for seat in (0, 1):
        leitai.export(tmp_path / "a.leitai", tmp_path / f"{seat}.BVH", seat=seat)
    figures = {figure.name: figure.value for figure in measure("motion", SERIES, tmp_path)}
    clips = np.mean([figures[f"{seat}: jerk"] for seat in (0, 1)])
    assert figures["bouts: jerk"] == pytest.approx(clips, rel=0.25)
    assert 0 < figures["mean depth in the floor"] < 20


def test_a_folder_with_no_clips_is_refused_before_any_bout(tmp_path):
    with pytest.raises(leitai.InputError, match=r"no \.bvh file"):
        measure("motion", SERIES, tmp_path)
