"""Rotations against SciPy's, and inverse kinematics against forward kinematics."""

import numpy as np
from scipy.spatial.transform import Rotation

from leitai_combat.body.kinematics import QUAT, carried, rotate, seen_from, wrap, yaw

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
