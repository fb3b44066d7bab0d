import json

import numpy as np
import pytest

from leitai.bench import measure
from leitai.bench.fighting.form import form_of, summarise
from leitai.bench.series import Series
from leitai.cli import main
from leitai_agents.mocap.reference import ReferenceMotion, save_reference
from leitai_combat.body.body import ROOT_QPOS
from leitai_combat.body.loading import boxer
from leitai_combat.errors import InputError

BODY = boxer()


def cross(fps=50, facing=0.0):
    """Four seconds in guard, with a right in which the hips turn 40° and the spine 20° more."""
    time = np.arange(4 * fps + 1) / fps
    thrown = np.interp(time, [1.8, 2.0, 2.4, 3.0], [0, 1, 1, 0])
    qpos = np.array([BODY.standing(facing=facing + np.radians(40) * part) for part in thrown])
    qpos[:, ROOT_QPOS + BODY.index("spine_twist")] += np.radians(20) * thrown
    extended = np.interp(time, [1.9, 2.0, 2.1, 2.25], [0, 1, 1, 0])
    qpos[:, ROOT_QPOS + BODY.index("right_elbow")] -= np.radians(115) * extended
    return time, qpos


def figures(time, qpos):
    return {name: value for name, value, _ in summarise([form_of(BODY, time, qpos)])}


def save(path, time, qpos):
    motion = ReferenceMotion(body=BODY.name, joints=BODY.joints, mjcf="", time=time, qpos=qpos)
    save_reference(path, motion)


@pytest.mark.parametrize(("fps", "facing"), [(30, 0.0), (50, 3.5), (120, -2.0)])
def test_a_punch_and_its_return_count_once_at_any_frame_rate_and_facing(fps, facing):
    found = figures(*cross(fps, facing))
    assert found["rights thrown"] == 1
    assert found["hips' turn in a right"] == pytest.approx(40, abs=2)
    assert found["chest's turn in a right"] == pytest.approx(60, abs=5)
    assert 75 < found["time with both hands at rest"] < 95


def test_a_gliding_guard_has_its_hands_at_rest_and_its_feet_where_the_arena_has_them(new_bout):
    me = new_bout().observations[0].me
    stride, gaze = (me.place("left_foot") - me.place("right_foot"))[:2], me.frame("head")[:2, 0]
    time, qpos = np.linspace(0, 1, 51), np.tile(me.qpos, (51, 1))
    qpos[:, 1] += 2 * time
    assert figures(time, qpos) == pytest.approx(
        {
            "feet apart": np.linalg.norm(stride),
            "lead foot ahead": stride @ gaze / np.linalg.norm(gaze),
            "lefts thrown": 0,
            "rights thrown": 0,
            "time with both hands at rest": 100,
        }
    )


def test_the_command_gives_the_same_figures_for_bouts_and_for_clips(tmp_path, capsys):
    save(tmp_path / "Cross.NPZ", *cross())
    main(f"bench form --bouts 1 --seconds 1 --workers 1 --json --clips {tmp_path}".split())
    found = {row["name"]: row["value"] for row in json.loads(capsys.readouterr().out)["figures"]}
    assert 0.2 < found["feet apart"] < 1
    assert {"median closing speed", "falls that no hit caused, both fighters"} < found.keys()
    assert {name: found[f"Cross.NPZ: {name}"] for name in figures(*cross())} == figures(*cross())


@pytest.mark.parametrize(
    ("times", "message"),
    [(None, "not a folder with"), ([0.0], "must last from"), ([0, 1e9], "must last from")],
)
def test_bad_clips_are_refused_before_any_bout(tmp_path, times, message):
    if times:
        save(tmp_path / "clip.npz", np.array(times, float), cross()[1][: len(times)])
    with pytest.raises(InputError, match=message):
        measure("form", Series(range(1000), 3600, 1, print), tmp_path)
