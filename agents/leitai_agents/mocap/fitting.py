"""Inverse kinematics: the poses of a rig that come nearest to its targets, frame after frame.

Each frame starts from the one before, and joints are limited in range and in speed, so a limb
cannot flip to another solution. One that has wedged itself against its limits, where a performer's
could go on, is found by solving afresh, and is moved over at that same speed. A fresh solve starts
from a guess at the targets' own pose: from any fixed pose, some limbs wedge on the way.
"""

import math
from collections.abc import Callable

import mink
import mujoco
import numpy as np

from leitai_agents.mocap.clip import JointMotion
from leitai_agents.mocap.filters import limit_rate
from leitai_agents.mocap.guessing import PoseGuesser
from leitai_agents.mocap.rig import Frame, RetargetBody
from leitai_combat.arrays import Floats
from leitai_combat.body.body import ROOT_QPOS
from leitai_combat.body.kinematics import QUAT

COSTS = {
    "pelvis": (6.0, 1.0),
    "chest": (0.0, 0.6),
    "head": (0.0, 0.4),
    "shoulder": (4.0, 0.15),
    "elbow": (3.0, 0.15),
    "wrist": (6.0, 0.0),
    "hip": (0.0, 0.4),
    "knee": (2.0, 0.4),
    "ankle": (25.0, 1.5),
}
"""What a metre, and a radian, of each part's error costs."""
OVERLAP_COST = 20.0
COMFORT_COST = 0.06
"""Per radian from the middle of a joint's range. It decides what the targets leave open."""
DAMPING = 0.05
MAX_JOINT_SPEED = 25.0
"""In rad/s."""
ITERATION_SECONDS = 0.008
MAX_STRIDE = 0.3
"""Radians in one iteration."""
STUCK_COST = 1.2
SEARCH_SECONDS = 0.15
SEARCH_ITERATIONS = 25
BETTER = 0.75
"""While the cost is above `STUCK_COST`, a frame is solved afresh every `SEARCH_SECONDS`, and the
result is taken if it costs less than this share."""
MAX_OVERLAPS = 12


class _Overlap(mink.Task):
    """Eases the rig's parts out of each other, and out of the floor."""

    def __init__(self) -> None:
        super().__init__(cost=np.full(MAX_OVERLAPS, OVERLAP_COST), gain=1.0, lm_damping=0.0)

    def compute_error(self, configuration: mink.Configuration) -> Floats:
        depths = configuration.data.contact.dist[:MAX_OVERLAPS]
        error = np.zeros(MAX_OVERLAPS)
        error[: len(depths)] = depths
        return error

    def compute_jacobian(self, configuration: mink.Configuration) -> Floats:
        model, data = configuration.model, configuration.data
        rows, point = np.zeros((MAX_OVERLAPS, model.nv)), np.zeros((3, model.nv))
        for row, contact in zip(rows, data.contact, strict=False):
            for sign, geom in zip((-1, 1), contact.geom, strict=True):
                mujoco.mj_jac(model, data, point, None, contact.pos, model.geom_bodyid[geom])
                row += sign * contact.frame[:3] @ point
        return rows


class _Solver:
    """One iteration is one unit of mink's time, so a velocity is a step."""

    def __init__(self, rig: RetargetBody) -> None:
        self._model = model = rig.model
        self._reaches = {
            role: mink.FrameTask(frame.id, frame.kind, *COSTS[role.rpartition("_")[2]])
            for role, frame in rig.frames.items()
        }
        comfort = mink.PostureTask(model, COMFORT_COST)
        comfort.set_target(np.concatenate([model.qpos0[:ROOT_QPOS], rig.body.limits.mean(1)]))
        self._tasks = [*self._reaches.values(), comfort, _Overlap()]
        self._hinges = [model.joint(index).name for index in range(1, model.njnt)]
        self._configuration = mink.Configuration(model)

    def aim(self, poses: dict[str, Floats], frame: int) -> None:
        for role, task in self._reaches.items():
            task.set_target(mink.SE3(poses[role][frame]))

    def limits(self, stride: float) -> list[mink.Limit]:
        """The joints' ranges, and at most `stride` radians in an iteration."""
        speeds = dict.fromkeys(self._hinges, stride)
        return [mink.ConfigurationLimit(self._model), mink.VelocityLimit(self._model, speeds)]

    def solve(
        self, qpos: Floats, iterations: int, limits: list[mink.Limit]
    ) -> tuple[Floats, float]:
        """The pose reached from `qpos`, and the cost of its parts' errors."""
        configuration = self._configuration
        configuration.update(qpos)
        for _ in range(iterations):
            mujoco.mj_collision(self._model, configuration.data)
            step = mink.solve_ik(configuration, self._tasks, 1.0, "daqp", DAMPING, limits=limits)
            configuration.integrate_inplace(step, 1.0)
        errors = [task.cost * task.compute_error(configuration) for task in self._reaches.values()]
        return configuration.q, float(np.linalg.norm(errors))


def fit(
    rig: RetargetBody,
    targets: dict[str, JointMotion],
    frame_time: float,
    progress: Callable[[int, int], None] | None = None,
) -> Floats:
    """(frames, nq). `progress` is told how many frames are fitted, and of how many."""
    solver = _Solver(rig)
    guesser = PoseGuesser(rig)
    poses = {role: _poses(targets[role], frame) for role, frame in rig.frames.items()}
    roots = np.roll(poses["pelvis"], 3, axis=1)
    iterations = min(max(math.ceil(frame_time / ITERATION_SECONDS), 2), 12)
    following = solver.limits(min(MAX_JOINT_SPEED * frame_time / iterations, MAX_STRIDE))
    searching = solver.limits(MAX_STRIDE)

    qpos = np.zeros((len(roots), rig.model.nq))
    cost, searched = math.inf, -math.inf
    for frame, root in enumerate(roots):
        solver.aim(poses, frame)
        if frame:
            carried = qpos[frame - 1].copy()
            carried[:3] += root[:3] - roots[frame - 1, :3]
            qpos[frame], cost = solver.solve(carried, iterations, following)
        if cost > STUCK_COST and (frame - searched) * frame_time > SEARCH_SECONDS:
            searched = frame
            guess = np.concatenate([root, guesser.guess(targets, frame)])
            fresh, fresh_cost = solver.solve(guess, SEARCH_ITERATIONS, searching)
            if fresh_cost < BETTER * cost:
                fresh[QUAT] *= np.copysign(1, fresh[QUAT] @ qpos[frame, QUAT])
                qpos[frame] = fresh
        if progress:
            progress(frame + 1, len(roots))
    qpos[:, ROOT_QPOS:] = limit_rate(qpos[:, ROOT_QPOS:], MAX_JOINT_SPEED * frame_time)
    return qpos


def _poses(track: JointMotion, frame: Frame) -> Floats:
    """(frames, 7) in mink's order: quaternion, then position."""
    quaternions = np.zeros((len(track.rotation), 4))
    for quaternion, rotation in zip(quaternions, track.rotation @ frame.home_rotation, strict=True):
        mujoco.mju_mat2Quat(quaternion, rotation.ravel())
    return np.hstack([quaternions, track.position])
