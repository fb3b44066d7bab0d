"""Fitting a graph's moves to another body, which needs no joint of the same name.

Each pose is solved so that the new body's upper arms and forearms point as the old one's did, and
its chest and head turn as far from their guard. Joints that this leaves free stay in the guard.
"""

from dataclasses import replace
from functools import lru_cache, partial

import mujoco
import numpy as np

from leitai_agents.graphs.graph import ControlGraph, Move
from leitai_combat.arrays import Floats
from leitai_combat.body.body import ROOT_QPOS, Body, solo_model
from leitai_combat.body.kinematics import forward, solve_ik
from leitai_combat.errors import InputError

_solve = partial(solve_ik, damping=0.02, homing=0.01, iterations=12, tolerance=2e-3, max_step=0.4)
_NEAR_GUARD = 0.8  # radians from the old guard over which the new one's own habits fade


class _UpperBody:
    """A body in its stance, whose upper joints can be set and measured."""

    def __init__(self, body: Body) -> None:
        self.body = body
        self._model = model = solo_model(body)
        self._data = mujoco.MjData(model)
        self._data.qpos = body.standing()
        mujoco.mj_kinematics(model, self._data)
        self._turning = [body.links(part)[-1] for part in (body.roles.chest, body.roles.head)]
        self._at_rest = self._data.xmat[self._turning].reshape(2, 3, 3).transpose(0, 2, 1).copy()
        self._arms = [self._arm(hand) for hand in body.hands]

    def _arm(self, hand: str) -> tuple[int, int, int]:
        """The links at the shoulder and the elbow, and the hand's geom."""
        body, places, geom = self.body, self._data.xpos, self._model.geom(hand).id
        shoulder, *rest = (at for at in body.links(hand) if at not in body.links(body.roles.chest))
        ends = np.array([places[shoulder], self._data.geom_xpos[geom]])
        elbow = max(rest, key=lambda link: np.linalg.norm(places[link] - ends, axis=1).min())
        return shoulder, elbow, geom

    def directions(self, angles: Floats) -> Floats:
        """Unit vectors (10, 3) along the arms and the axes that chest and head had in the guard."""
        self._data.qpos[ROOT_QPOS:] = angles
        forward(self.body, self._data)
        return self._measure()[0]

    def _measure(self) -> tuple[Floats, Floats]:
        """The present directions, and their Jacobian (30, nv)."""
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
        jacobian = np.concatenate([pointing, swings]).reshape(30, -1)
        return np.concatenate([bones / lengths, axes.reshape(6, 3)]), jacobian

    def solve(self, wanted: Floats, start: Floats) -> Floats:
        """The joint angles near `start` that have the directions `wanted`."""

        def task() -> tuple[Floats, Floats]:
            found, jacobian = self._measure()
            return (wanted - found).ravel(), jacobian

        self._data.qpos[ROOT_QPOS:] = start
        _solve(self.body, self._data, self.body.upper, task)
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
def fit_graph(graph: ControlGraph, body: Body) -> ControlGraph:
    """`graph` itself, if it was made for `body`."""
    if _is_made_for(graph, body):
        return graph
    check_fit(graph, body)
    old, new, guard = _UpperBody(graph.body), _UpperBody(body), graph.body.guard
    home = new.solve(old.directions(guard), body.guard)
    limbs = [(*one.hands, *(leg.foot for leg in one.roles.legs)) for one in (graph.body, body)]
    strikers = dict(zip(*limbs, strict=True))

    def fit(move: Move) -> Move:
        poses, angles = [], home
        for pose in move.poses:
            away = float(np.linalg.norm(pose - guard))
            angles = new.solve(old.directions(pose), angles) if away else home
            poses.append(angles + np.exp(-((away / _NEAR_GUARD) ** 2)) * (body.guard - home))
        striker = move.striker and strikers[move.striker]
        return replace(move, poses=np.clip(poses, *body.limits.T), striker=striker)

    return replace(graph, body=body, moves=tuple(map(fit, graph.moves)))
