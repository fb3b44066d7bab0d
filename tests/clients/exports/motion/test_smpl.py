"""SMPL's joints, on bodies that are built in different ways."""

from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from leitai.exports.motion.skeleton import Skeleton
from leitai.exports.motion.smpl import NAMES, PARENTS, smpl_motion
from leitai_combat.body.loading import load_body
from leitai_combat.records.replay import Entrant
from leitai_combat.world.scene import compose

STICK = str(Path(__file__).parents[4] / "examples" / "own_body" / "stick.toml")
T_POSE = {"shoulder": (1, 0, 0), "elbow": (1, 0, 0), "hip": (0, -1, 0), "knee": (0, -1, 0)}
"""The way of the bone that starts at each joint on the left, with y up and facing +z."""


def robot(spec):
    """Arms that rest bent, with a twist half-way down, and a wrist."""
    for side in ("left", "right"):
        spec.joint(f"0/{side}_shoulder_twist").pos = (0, 0, -0.16)
        forearm = spec.body(f"0/{side}_forearm")
        forearm.quat = (0.5**0.5, 0, -(0.5**0.5), 0)
        forearm.add_joint(pos=(0, 0, -0.22), axis=(1, 0, 0))


def fitted(name, edit=None, frames=20):
    """The joints in the rest pose and then in random ones, and MuJoCo's data at rest."""
    body = load_body(name)
    spec, roles = compose([body], None), body.roles
    if edit:
        edit(spec)
    model, feet = spec.compile(), tuple(leg.foot for leg in roles.legs)
    parts = {"strikers": body.hands, "head": roles.head, "chest": roles.chest, "feet": feet}
    entrant = Entrant(strategy="", body="", team=0, colour="", **parts)
    qpos = np.vstack([model.qpos0, np.random.default_rng(0).uniform(-1, 1, (frames, model.nq))])
    skeleton = Skeleton(model, 1)
    return smpl_motion(skeleton, skeleton.move(qpos), 0, entrant), skeleton.rest


def test_the_order_and_the_tree_are_smpls(arrays):
    assert " ".join(arrays["smpl_names"]) == (
        "pelvis left_hip right_hip spine1 left_knee right_knee spine2 left_ankle right_ankle "
        "spine3 left_foot right_foot neck left_collar right_collar head left_shoulder "
        "right_shoulder left_elbow right_elbow left_wrist right_wrist"
    )
    tree = [-1, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9, 9, 12, 13, 14, 16, 17, 18, 19]
    assert arrays["smpl_parents"].tolist() == tree
    assert arrays["smpl_positions"].shape == arrays["smpl_rotations"].shape == (251, 2, 22, 3)


def test_a_guard_folds_elbows_and_knees_as_smpl_does(arrays):
    pose = dict(zip(NAMES, np.degrees(arrays["smpl_rotations"][0, 1]), strict=True))
    guard = load_body("boxer").roles.stance.joints
    np.testing.assert_allclose(pose["left_elbow"], (0, -guard["left_elbow"], 0), atol=0.01)
    np.testing.assert_allclose(pose["right_elbow"], (0, guard["right_elbow"], 0), atol=0.01)
    np.testing.assert_allclose(pose["left_knee"], (guard["left_knee"], 0, 0), atol=0.01)
    pelvis = Rotation.from_rotvec(pose["pelvis"], degrees=True)
    np.testing.assert_allclose(pelvis.apply((0, 1, 0)), (0, 0, 1), atol=1e-5)
    assert pelvis.apply((0, 0, 1))[0] < -0.5  # the blue fighter faces -x


@pytest.mark.parametrize(
    ("name", "edit"), [("boxer", None), ("giant", None), (STICK, None), ("boxer", robot)]
)
def test_rotations_carry_a_t_pose_onto_the_positions(name, edit):
    (positions, rotations), _ = fitted(name, edit)
    rest = dict(zip(NAMES, positions[0], strict=True))
    heights = [rest[n][2] for n in ("left_foot", "left_ankle", "left_knee", "left_hip", "pelvis")]
    heights += [rest[n][2] for n in ("spine1", "spine2", "spine3", "left_collar", "neck", "head")]
    assert (np.diff(heights) > 0.01).all()
    for joint, parent in list(enumerate(PARENTS))[1:]:
        turns = Rotation.from_quat(rotations.as_quat()[:, parent])
        bones = turns.inv().apply(positions[:, joint] - positions[:, parent])
        np.testing.assert_allclose(bones - bones[0], 0, atol=1e-6, err_msg=NAMES[joint])
        side, _, part = NAMES[parent].partition("_")
        if part in T_POSE:
            way = bones[0] / np.linalg.norm(bones[0]) * (1 if side == "left" else -1, 1, 1)
            np.testing.assert_allclose(way, T_POSE[part], atol=1e-6, err_msg=NAMES[joint])


def test_a_twisting_joint_is_not_taken_for_an_elbow():
    (positions, _), rest = fitted("boxer", robot, frames=0)
    shoulder, elbow, wrist = positions[0, [16, 18, 20]]
    np.testing.assert_allclose(shoulder, rest.body("0/left_upper_arm").xpos)
    np.testing.assert_allclose(elbow, rest.body("0/left_forearm").xpos)
    np.testing.assert_allclose(wrist - elbow, (0.22, 0, 0), atol=1e-6)
