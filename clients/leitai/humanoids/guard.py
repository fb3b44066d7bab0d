"""Finding a guard: the boxer's, as nearly as another body's joints allow, with its soles flat."""

import mujoco
import numpy as np
from scipy.optimize import least_squares

from leitai.humanoids.anatomy import SIDES, Anatomy
from leitai_agents.graphs.posing import poser_of
from leitai_combat.arrays import Floats, Ints
from leitai_combat.body.body import ROOT_QPOS, ROOT_QVEL, Body, Stance, solo_model
from leitai_combat.body.kinematics import forward
from leitai_combat.body.limbs import YAW, measure_limbs
from leitai_combat.body.loading import boxer

_ROOT = 4  # a pose to solve for is the root's place and yaw, then the joints
_MARGIN = np.radians(4)  # from each limit
_BALANCE = 20.0  # the weight of standing over the feet, which an arm alone is not asked to see to
_SPREAD = 1.35  # of the boxer's feet: a light body is otherwise toppled by its own punches
_STARTS = 6  # for an arm, which has several ways to point the same way
_CLEARANCE = 0.02  # metres between an arm and the head or the chest, at the boxer's size
_HEAD = np.array([[0.98, 0.0, -0.2], [0.2, 0.0, 0.98]])  # its forward and upward axes


class GuardSolver:
    """For a body whose links all have the root's axes at rest, and whose parts are the boxer's."""

    def __init__(self, anatomy: Anatomy, body: Body, scale: float) -> None:
        self._body, self._scale, self._model = body, scale, solo_model(body)
        model, self._data = self._model, mujoco.MjData(self._model)
        self._rest = np.clip(model.qpos0[ROOT_QPOS:], *body.limits.T)
        margin = np.minimum(_MARGIN, np.ptp(body.limits, axis=1) / 8)
        self._bounds = np.c_[np.outer([-1, 1], np.full(_ROOT, 9.0)), body.limits.T]
        self._bounds[:, _ROOT:] += np.outer([1, -1], margin)
        self._habits = np.full(len(body.joints), 0.5)  # how firmly each joint keeps to its rest
        for limb in (*anatomy.arms, *anatomy.legs):
            free = limb.joints[: limb.joints.index(limb.middle) + 1]
            habit = 0.05 if limb in anatomy.arms else 0.3
            self._habits[body.indices(joint.name for joint in free)] = habit
        self._loads, self._torques = np.zeros(model.nv), np.full(len(body.joints), np.inf)
        for joint in (joint for segment in anatomy.spine[0].tree() for joint in segment.joints):
            if joint.torque and body.index(joint.name) in body.upper:
                self._torques[body.index(joint.name)] = joint.torque

        def ids(part: str) -> list[int]:
            return [model.geom(f"{side}_{part}").id for side in SIDES]

        self._feet, self._hands = ids("foot"), ids("hand")
        self._bones = {part: ids(part) for part in ("thigh", "shin", "upper_arm")}
        self._reach = anatomy.arms[0].length
        self._half_arms = np.linalg.norm(anatomy.arms[0].middle.anchor - anatomy.arms[0].top) / 2
        self._knees = body.indices(leg.middle.name for leg in anatomy.legs)
        self._bending = np.sign([leg.middle.axis[1] for leg in anatomy.legs])
        self._turning = [body.links(part)[-1] for part in (body.roles.chest, body.roles.head)]
        trunk = [model.geom(part).id for part in ("head", "thorax")]
        self._apart = [(a, b) for a in (*self._hands, *ids("forearm")) for b in trunk]
        self._apart.append((self._hands[0], self._hands[1]))
        self._chest, self._upper_arms, self._fists = _boxers_guard()
        self._soles = measure_limbs(boxer()).soles

    def solve(self, knees: float) -> Stance:
        """With the knees bent by so many radians."""
        body, random = self._body, np.random.default_rng(0)
        pose = np.r_[0, 0, boxer().roles.stance.height * self._scale, -0.5, self._rest]
        pose[_ROOT + self._knees] += knees * self._bending
        pose = pose.clip(*self._bounds)
        for hand in body.hands:
            arm = _ROOT + np.setdiff1d(body.moving(hand), body.trunk)
            starts = np.tile(pose, (_STARTS, 1))
            starts[1:, arm] += random.uniform(-1.5, 1.5, (_STARTS - 1, len(arm)))
            tries = [self._improve(start.clip(*self._bounds), arm, knees, 0.0) for start in starts]
            pose = min(tries, key=lambda pose: np.linalg.norm(self._faults(pose, knees, 0.0)))
        pose = self._improve(pose, np.arange(len(pose)), knees, _BALANCE)
        angles = dict(zip(body.joints, np.degrees(pose[_ROOT:]).round(1).tolist(), strict=True))
        height, yaw = round(float(pose[2]), 3), round(float(np.degrees(pose[3])), 1)
        return Stance(height=height, yaw=yaw, joints=angles)

    def _improve(self, pose: Floats, free: Ints, knees: float, balance: float) -> Floats:
        def faults(values: Floats) -> Floats:
            pose[free] = values
            return self._faults(pose, knees, balance)

        pose, bounds = pose.copy(), tuple(self._bounds[:, free])
        pose[free] = least_squares(faults, pose[free], bounds=bounds, ftol=1e-4, max_nfev=60).x
        return pose

    def _faults(self, pose: Floats, knees: float, balance: float) -> Floats:
        """All that is amiss, each times its weight. Lengths are at the boxer's size."""
        model, data, scale = self._model, self._data, self._scale
        data.qpos = np.r_[pose[:3], np.cos(pose[3] / 2), 0, 0, np.sin(pose[3] / 2), pose[_ROOT:]]
        forward(self._body, data)
        mujoco.mj_rne(model, data, 0, self._loads)
        axes = data.geom_xmat.reshape(-1, 3, 3)
        feet, soles = axes[self._feet], data.geom_xpos[self._feet] / scale
        lowest = soles[:, 2] - model.geom_size[self._feet, 2] / scale
        thighs, shins, upper_arms = (axes[bones, :, 2] for bones in self._bones.values())
        bends = np.einsum("li,li->l", np.cross(thighs, shins), feet[:, :, 1])
        chest, head = data.xmat[self._turning].reshape(2, 3, 3)
        shoulders = data.geom_xpos[self._bones["upper_arm"]] - self._half_arms * upper_arms
        fists = (data.geom_xpos[self._hands] - shoulders) / self._reach
        room = (pose - self._bounds.mean(axis=0)) / np.ptp(self._bounds, axis=0)
        near = _CLEARANCE * scale
        gaps = [mujoco.mj_geomDistance(model, data, *pair, near, None) for pair in self._apart]
        weighted = (
            (40.0, lowest),
            (15.0, feet[:, 2, :2]),
            (balance, data.subtree_com[1, :2] / scale - soles[:, :2].mean(axis=0)),
            (4.0, soles[:, :2] - _SPREAD * self._soles[:, :2]),
            (0.7, np.arctan2(feet[:, 1, 0], feet[:, 0, 0]) - self._soles[:, YAW]),
            (1.5, np.arctan2(bends, np.einsum("li,li->l", thighs, shins)) - knees),
            (1.0, pose[3] - np.radians(boxer().roles.stance.yaw)),
            (2.0, chest - self._chest),
            (0.7, head[:, ::2].T - _HEAD),
            (1.0, upper_arms @ chest - self._upper_arms),
            (2.5, fists @ chest - self._fists),
            (0.4, (2 * room) ** 4),
            (2.0, (self._loads[ROOT_QVEL:] / self._torques) ** 2),
            (20.0, (np.array(gaps) - near) / scale),
            (self._habits, pose[_ROOT:] - self._rest),
        )
        return np.concatenate([np.ravel(weight * fault) for weight, fault in weighted])


def _boxers_guard() -> tuple[Floats, Floats, Floats]:
    """The axes of its chest, and along those the way of each upper arm and the place of each fist,
    in arms' lengths from the shoulder."""
    body, data = boxer(), mujoco.MjData(solo_model(boxer()))
    data.qpos = body.standing()
    forward(body, data)
    chest = data.xmat[body.links(body.roles.chest)[-1]].reshape(3, 3)
    arms = map(poser_of(body).arm, body.hands)
    points = [(data.xpos[top], data.xpos[elbow], data.geom_xpos[hand]) for top, elbow, hand in arms]
    bones = np.diff(points, axis=1) @ chest
    lengths = np.linalg.norm(bones, axis=2, keepdims=True)
    return chest, bones[:, 0] / lengths[:, 0], bones.sum(axis=1) / lengths.sum(axis=1)
