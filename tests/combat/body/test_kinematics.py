"""Rotations against SciPy's, and inverse kinematics against forward kinematics."""

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from leitai_combat.body.body import ROOT_QPOS, solo_model
from leitai_combat.body.kinematics import QUAT, carried, forward, rotate, seen_from, wrap, yaw
from leitai_combat.body.loading import boxer
from leitai_combat.world.footing import place_foot

ROTATIONS = Rotation.random(12, 0)
QUATERNIONS = ROTATIONS.as_quat(scalar_first=True)
POSES = np.c_[np.random.default_rng(0).normal(size=(12, 3)), QUATERNIONS]


def test_yaw_is_the_first_euler_angle_whatever_the_shape():
    expected = ROTATIONS.as_euler("ZYX")[:, 0]
    assert np.allclose(yaw(QUATERNIONS.reshape(3, 4, 4)), expected.reshape(3, 4))
    assert np.isclose(yaw(QUATERNIONS[0]), expected[0])


def test_rotate_turns_about_the_vertical_and_wrap_keeps_the_direction():
    angles, vector = np.linspace(-10, 10, 12), POSES[0, :3]
    expected = Rotation.from_rotvec(angles[:, None] * [0, 0, 1]).apply(vector)
    assert np.allclose(rotate(vector, angles), expected)
    assert np.allclose(rotate(vector[:2], wrap(angles)), expected[:, :2])
    assert np.abs(wrap(angles)).max() <= np.pi


def test_a_carried_motion_looks_the_same_from_its_new_start():
    moved = carried(POSES, POSES[0], POSES[1])
    assert np.allclose(moved[0, :2], POSES[1, :2])
    assert np.isclose(yaw(moved[0, QUAT]), yaw(POSES[1, QUAT]))
    before, after = (seen_from(m[:1], m[None, :, :3] - m[0, :3]) for m in (POSES, moved))
    assert np.allclose(before, after)


def test_inverse_kinematics_finds_a_pose_in_reach_and_keeps_to_the_limits_for_one_beyond():
    body, leg = boxer(), boxer().roles.legs[0]
    data, joints = mujoco.MjData(solo_model(body)), body.indices(leg.joints)
    foot, (low, high) = data.body(body.links(leg.foot)[-1]), body.limits.T
    data.qpos = body.standing()
    data.qpos[ROOT_QPOS + joints] += 0.15
    forward(body, data)
    wanted, position, quat = data.qpos.copy(), foot.xpos.copy(), foot.xquat.copy()
    data.qpos = body.standing()
    place_foot(body, data, leg, position, quat)
    assert np.allclose(data.qpos, wanted, atol=1e-4)
    place_foot(body, data, leg, position + 2, quat)
    assert ((low <= data.qpos[ROOT_QPOS:]) & (data.qpos[ROOT_QPOS:] <= high)).all()
