"""Fitting a graph's moves to another body, which needs no joint of the same name.

Each pose is solved so that the new body's upper arms and forearms point as the old one's did, and
its chest and head turn as far from their guard. Joints that this leaves free stay in the guard.
Feet and hips move as before, in proportion to the body's height.
"""

from dataclasses import replace
from functools import lru_cache, partial

import mujoco
import numpy as np

from leitai_agents.graphs.carriage import HIPS, can_pivot
from leitai_agents.graphs.graph import ControlGraph, Move
from leitai_agents.graphs.posing import poser_of
from leitai_combat.arrays import Floats
from leitai_combat.body.body import ROOT_QPOS, ROOT_QVEL, Body, solo_model
from leitai_combat.body.kinematics import QUAT, forward, solve_ik
from leitai_combat.errors import InputError

_solve = partial(solve_ik, homing=0.01, iterations=20, tolerance=2e-3, max_step=0.4)
_ARM_JOINTS = 4  # that an arm needs to point both of its bones any way
_FIST = 2.5  # the weight of where a fist is, for an arm with fewer, or no help from the hips
_UP = np.array([0.0, 0.0, 1.0])
_NEAR_GUARD = 0.8  # radians from the old guard over which the new one's own habits fade


class _UpperBody:
    """A body whose hips and upper joints can be set and measured."""

    def __init__(self, body: Body, fist: float) -> None:
        self.body, self._fist = body, fist
        self._model = model = solo_model(body)
        self._data = mujoco.MjData(model)
        self._data.qpos = body.standing()
        mujoco.mj_kinematics(model, self._data)
        self._turning = [body.links(part)[-1] for part in (body.roles.chest, body.roles.head)]
        self._at_rest = self._data.xmat[self._turning].reshape(2, 3, 3).transpose(0, 2, 1).copy()
        self._arms = [poser_of(body).arm(hand) for hand in body.hands]

    def turn_hips(self, quaternion: Floats) -> None:
        self._data.qpos[QUAT] = quaternion

    def directions(self, angles: Floats) -> Floats:
        """(12, 3): along the arms' bones, the axes that chest and head had in the guard, and to
        each fist from over the hips, level with its shoulder."""
        self._data.qpos[ROOT_QPOS:] = angles
        forward(self.body, self._data)
        return self._measure()[0]

    def _measure(self) -> tuple[Floats, Floats]:
        """The present directions, and their Jacobian (36, nv)."""
        model, data = self._model, self._data
        points, moves = np.empty((2, 3, 3)), np.empty((2, 3, 3, model.nv))
        for arm, (shoulder, elbow, hand) in enumerate(self._arms):
            points[arm] = data.xpos[shoulder], data.xpos[elbow], data.geom_xpos[hand]
            mujoco.mj_jacBody(model, data, moves[arm, 0], None, shoulder)
            mujoco.mj_jacBody(model, data, moves[arm, 1], None, elbow)
            mujoco.mj_jacGeom(model, data, moves[arm, 2], None, hand)
        bones = np.diff(points, axis=1).reshape(4, 3)
        lengths = np.linalg.norm(bones, axis=1)[:, None]
        turns = np.empty((2, 3, model.nv))
        for turn, link in zip(turns, self._turning, strict=True):
            mujoco.mj_jacBody(model, data, None, turn, link)
        axes = (data.xmat[self._turning].reshape(2, 3, 3) @ self._at_rest).transpose(0, 2, 1)
        swings = np.cross(turns[:, None], axes[..., None], axis=2).reshape(6, 3, -1)
        pointing = np.diff(moves, axis=1).reshape(4, 3, -1) / lengths[..., None]
        weights = self._fist / lengths.reshape(2, 2).sum(axis=1, keepdims=True)
        fists = points[:, 2] - points[:, 0] * _UP - data.qpos[:3] * (1 - _UP)
        reaching = moves[:, 2] - moves[:, 0] * _UP[:, None]
        jacobian = np.concatenate([pointing, swings, weights[..., None] * reaching]).reshape(36, -1)
        return np.concatenate([bones / lengths, axes.reshape(6, 3), weights * fists]), jacobian

    def solve(self, wanted: Floats, start: Floats) -> Floats:
        """The joint angles near `start` that have the directions `wanted`."""

        def task() -> tuple[Floats, Floats]:
            found, jacobian = self._measure()
            error, hinges = (wanted - found).ravel(), jacobian[:, ROOT_QVEL:]
            low, high = (self._data.qpos[ROOT_QPOS:] - self.body.limits.T) * [[1], [-1]] < 1e-6
            hinges[:, np.where(error @ hinges > 0, high, low)] = 0  # the rest must make up for them
            return error, jacobian

        self._data.qpos[ROOT_QPOS:] = start
        damping = 0.02 + self._fist  # a fist that is wanted out of reach makes the steps swing
        _solve(self.body, self._data, self.body.upper, task, damping=damping)
        return np.array(self._data.qpos[ROOT_QPOS:])


def check_fit(graph: ControlGraph, body: Body) -> None:
    """Raise `InputError` unless `fit_graph` can do it."""
    for move in () if _is_made_for(graph, body) else graph.moves:
        if move.whole_body or move.feedback is not None:
            raise InputError(
                f"{graph.name}: moves.{move.name}: keeps its own balance, so it fits only the "
                f"body {graph.body.name!r}, not {body.name!r}"
            )


def _is_made_for(graph: ControlGraph, body: Body) -> bool:
    made = graph.body
    return (made.name, made.joints, made.hands) == (body.name, body.joints, body.hands)


@lru_cache(maxsize=32)
def fit_graph(graph: ControlGraph, body: Body, carried: bool = True) -> ControlGraph:
    """`graph` itself, if it was made for `body`.

    Unless moves may be `carried` by the legs, and the legs have the joints for it, feet and hips
    stay in the stance, and the trunk and the arms do what they can without them.
    """
    own = _is_made_for(graph, body)
    carried &= own or can_pivot(body)
    if own and (carried or all(move.carriage is None for move in graph.moves)):
        return graph
    check_fit(graph, body)
    arm = np.setdiff1d(body.moving(body.hands[0]), body.trunk)
    fist = _FIST * (len(arm) < _ARM_JOINTS or not carried)
    old, new, guard = _UpperBody(graph.body, fist), _UpperBody(body, fist), graph.body.guard
    home = new.solve(old.directions(guard), body.guard)
    limbs = [(*one.hands, *(leg.foot for leg in one.roles.legs)) for one in (graph.body, body)]
    strikers = dict(zip(*limbs, strict=True))
    scale = np.r_[[body.roles.stance.height / graph.body.roles.stance.height] * 3, np.ones(4)]

    def fit(move: Move) -> Move:
        if own and move.carriage is None:
            return move
        carriage = scale * move.carriage if carried and move.carriage is not None else None
        fitted = replace(move, carriage=carriage, striker=move.striker and strikers[move.striker])
        hips = (move.carried(graph.body)[:, HIPS, QUAT], fitted.carried(body)[:, HIPS, QUAT])
        poses, angles = [], home
        for pose, before, after in zip(move.poses, *hips, strict=True):
            old.turn_hips(before)
            new.turn_hips(after)
            away = float(np.linalg.norm(pose - guard))
            angles = new.solve(old.directions(pose), angles) if away else home
            poses.append(angles + np.exp(-((away / _NEAR_GUARD) ** 2)) * (body.guard - home))
        return replace(fitted, poses=np.clip(poses, *body.limits.T))

    return replace(graph, body=body, moves=tuple(map(fit, graph.moves)))


def tracked_moves(graph: ControlGraph, body: Body) -> ControlGraph:
    """Those of a graph's moves that a tracker follows, fitted to a body, and freely joined."""
    moves = [move for move in graph.moves if not move.whole_body]
    if not moves:
        raise InputError(f"{graph.name}: all its moves keep their own balance, with no tracker")
    names = tuple(move.name for move in moves)
    joined = replace(graph, moves=tuple(replace(move, next=names) for move in moves), rules=())
    return fit_graph(joined, body)
