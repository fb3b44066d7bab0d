"""Legs that put the feet where they are wanted, for many poses at once.

It is `solve_ik`'s damped least squares in lanes, since learning needs thousands of starts.
"""

import numpy as np

from leitai_agents.physics.fighters import body_model
from leitai_agents.physics.kinematics import place_links
from leitai_agents.physics.spatial import Inertia, Spatial, at_point, dyad, power, solve
from leitai_agents.physics.state import BodyState, new_state
from leitai_agents.physics.vectors import Matrix, Quaternion, Symmetric, Vector, about, compose
from leitai_combat.arrays import Floats, Ints
from leitai_combat.body.body import ROOT_QPOS, Body
from leitai_combat.jit.formulas import formula
from leitai_combat.jit.kernels import inline, kernel
from leitai_combat.jit.lanes import WIDTH, Lanes, clip, where
from leitai_combat.jit.tables import Row, Table

_DAMPING, _ITERATIONS = 0.002, 30


class _Shift(Row):
    """Of a foot: along the floor, and about the vertical."""

    x: Lanes
    y: Lanes
    turn: Lanes


class Planter:
    def __init__(self, body: Body) -> None:
        self._state, self._wanted = new_state(body_model(body)), new_state(body_model(body))
        self._legs = [body.indices(leg.joints) for leg in body.roles.legs]
        self._shifts = _Shift.table(len(self._legs))

    def planted(self, poses: Floats, reference: Floats, shifts: Floats) -> Floats:
        """`poses` (count, nq), with each foot where `reference` has it, but for its `shifts`.

        Those are (count, 2, 3): metres along x and y, and radians about the vertical.
        """
        state, table = self._state, self._shifts
        result, rest = poses.copy(), np.zeros(len(reference) - 1)
        self._wanted.write(reference, rest)
        place_links(self._wanted)
        for first in range(0, len(poses), WIDTH):
            rows = np.minimum(first + np.arange(WIDTH), len(poses) - 1)
            state.write(poses[rows], rest)
            table["x"], table["y"], table["turn"] = shifts[rows].T
            for foot, joints in enumerate(self._legs):
                _plant(state, self._wanted, table, foot, joints)
                result[rows[:, None], ROOT_QPOS + joints] = state.joints["angle"][joints].T
        return result


@kernel
def _plant(
    body: BodyState, wanted: BodyState, shifts: Table[_Shift], foot: int, joints: Ints
) -> None:
    link, shift = body.model.capsules[foot].link, shifts[foot]
    place = wanted.root[0].position + wanted.capsules[foot].centre + Vector(shift.x, shift.y, 0.0)
    facing = compose(about(Vector(0.0, 0.0, 1.0), shift.turn), wanted.links[link].orientation)
    for _ in range(_ITERATIONS):
        place_links(body)
        turn = _turn_between(body.links[link].orientation, facing)
        error = Spatial(turn, place - body.root[0].position - body.capsules[foot].centre)
        gram = _diagonal(Lanes(_DAMPING))
        for index in joints:
            gram += dyad(_effect(body, index, foot), _effect(body, index, foot))
        pull = solve(gram, error)
        for index in joints:
            joint, hinge = body.joints[index], body.model.hinges[index]
            step = power(_effect(body, index, foot), pull)
            joint.angle = clip(joint.angle + step, hinge.low, hinge.high)


@inline
def _effect(body: BodyState, joint: int, foot: int) -> Spatial:
    """How a unit turn of a joint turns and moves a foot."""
    axis = body.links[joint + 1].axis
    return Spatial(axis.angular, at_point(axis, body.capsules[foot].centre))


@formula
def _turn_between(start: Quaternion, end: Quaternion) -> Vector:
    """In the world's axes, and to first order."""
    turn = compose(end, Quaternion(start.w, -start.axis))
    return turn.axis * where(turn.w < 0, -2.0, 2.0)


@formula
def _diagonal(value: Lanes) -> Inertia:
    block = Symmetric(value, 0, 0, value, 0, value)
    return Inertia(block, Matrix.zero(), block)
