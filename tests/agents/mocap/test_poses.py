"""Retargeting gives the clip's pose or an error, never a contorted body."""

from pathlib import Path

import mujoco
import numpy as np
import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from leitai_agents.mocap.retargeting import retarget
from leitai_combat.body.body import ROOT_QPOS
from leitai_combat.body.loading import boxer, load_body
from leitai_combat.errors import InputError

CLIPS = Path(__file__).parent / "clips"
MODEL = mujoco.MjModel.from_xml_string(boxer().mjcf)
LIMBS = [
    f"{side}_{part}"
    for side in ("left", "right")
    for part in ("upper_arm", "forearm", "thigh", "shin")
]


def pose(**degrees):
    """Upright, and unless told otherwise with the gloves in front, clear of the legs."""
    degrees = {"left_elbow": 90, "right_elbow": 90} | degrees
    qpos = MODEL.qpos0.copy()
    qpos[ROOT_QPOS + boxer().indices(list(degrees))] = np.radians(list(degrees.values()))
    return qpos


def placed(qpos):
    data = mujoco.MjData(MODEL)
    data.qpos[:] = qpos
    mujoco.mj_kinematics(MODEL, data)
    mujoco.mj_collision(MODEL, data)
    return data


def bone_directions(qpos):
    """Of the trunk and each limb's bones, seen from one who faces the way that the pelvis does."""
    data = placed(qpos)
    forward = data.body("pelvis").xmat[[0, 3]]
    x, y = forward / np.linalg.norm(forward)
    ups = np.array([data.body(name).xmat[2::3] for name in ("pelvis", "thorax", *LIMBS)])
    return ups @ np.array([[x, -y, 0], [y, x, 0], [0, 0, 1]])


def worst_bone(qpos, truth):
    cosines = (bone_directions(qpos) * bone_directions(truth)).sum(axis=1)
    return np.degrees(np.arccos(cosines.clip(-1, 1))).max()


@st.composite
def standing_poses(draw):
    """One foot is flat under the body. Every other joint is anywhere in its range."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    side = draw(st.sampled_from(["left", "right"]))
    low, high = np.degrees(boxer().limits.T)
    for _ in range(100):
        shares = random.uniform(-0.15, 1.15, len(low)).clip(0, 1)  # often right at a limit
        angles = dict(zip(boxer().joints, low + shares * (high - low), strict=True))
        knee, lean, out, twist = random.uniform((0, -10, -5, -30), (60, 10, 15, 30))
        leg = {"hip_flex": knee / 2 + lean, "hip_out": out, "hip_twist": twist, "knee": knee}
        leg |= {"ankle_flex": knee / 2 - lean, "ankle_roll": -out}
        qpos = pose(**angles | {f"{side}_{joint}": angle for joint, angle in leg.items()})
        data = placed(qpos)
        if not data.ncon and data.body(f"{side}_foot").xpos[2] == data.xpos[1:, 2].min():
            return qpos
    return assume(False)


@settings(
    max_examples=40,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(standing_poses(), st.sampled_from(["hanging", "t"]), st.integers(-180, 180))
def test_any_standing_pose_comes_back_within_15_degrees_a_bone(dialect, save, truth, rest, heading):
    clip = save(dialect(rest=rest, heading=heading).text([truth]))
    assert worst_bone(retarget(clip, boxer()).motion.qpos[0], truth) < 15


@pytest.mark.parametrize("name", ["boxer", "giant"])  # the giant has wrists too
def test_an_arm_that_hangs_back_leaves_the_shoulder_free_and_the_spine_straight(name):
    body = load_body(name)
    arm = {"right_shoulder_flex": -10, "right_shoulder_out": 9, "right_shoulder_twist": 0}
    right = arm | {"right_elbow": 10, "spine_bend": 0, "spine_side": 0, "spine_twist": 0}
    for qpos in retarget(CLIPS / "arm_back.bvh", body).motion.qpos:
        angles = np.degrees(qpos[ROOT_QPOS + body.indices(list(right))])
        assert dict(zip(right, angles, strict=True)) == pytest.approx(right, abs=3)


@pytest.mark.parametrize("name", ["leaf_tibia", "spacer_hips"])
def test_markers_and_spacers_change_nothing(name):
    ours, plain = (retarget(CLIPS / f"{each}.bvh", boxer()).motion for each in (name, "plain"))
    np.testing.assert_allclose(ours.qpos, plain.qpos, atol=1e-3)


def test_a_raised_foot_that_is_turned_far_does_not_wrench_its_leg(dialect, save):
    truth = pose(left_hip_out=40, left_knee=100, left_ankle_flex=-50, left_ankle_roll=35)
    assert worst_bone(retarget(save(dialect().text([truth])), boxer()).motion.qpos[0], truth) < 5


@pytest.mark.parametrize(
    ("beyond", "part"),
    [
        ({"left_shoulder_flex": -125}, "left (upper arm|forearm)"),
        ({"right_hip_flex": -120}, "pelvis|line of the hips"),
        ({"left_hip_out": 150}, "pelvis|line of the hips"),
    ],
)
def test_a_pose_that_the_body_cannot_take_is_an_error(dialect, save, beyond, part):
    with pytest.raises(
        InputError, match=rf"cannot follow frames 0:2, where its ({part}) stays \d+°"
    ):
        retarget(save(dialect().text([pose(**beyond)] * 3)), boxer())


def test_frames_before_a_pose_that_the_body_cannot_take_can_still_be_had(dialect, save):
    swing = np.interp(np.arange(60), (20, 30), (0, -120))
    clip = save(dialect().text([pose(right_hip_flex=angle) for angle in swing]))
    with pytest.raises(InputError, match=r"cannot follow frames 2\d:59"):
        retarget(clip, boxer())
    assert worst_bone(retarget(clip, boxer(), last=18).motion.qpos[-1], pose()) < 5
