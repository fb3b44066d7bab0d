"""Each move, simulated once from the guard: the yardstick for aiming moves and for reading them."""

from functools import cache
from typing import NamedTuple

import mujoco
import numpy as np

from leitai_agents.motor import new_motor
from leitai_agents.planner.moves import READY, repertoire
from leitai_agents.planner.plan import CROUCH, FORWARD, LEFT, MOVE, ready
from leitai_agents.planner.rollouts import Rollouts, Start, part_names
from leitai_combat.body import ROOT_QPOS, ROOT_QVEL, Body
from leitai_combat.compiled import Floats, Ints
from leitai_combat.scene import TICK, find_seats

_EXTENSION = 0.75  # the share of its travel at which a strike should meet the target
_DAMPING = 0.02  # m^2; keeps the aim calm where a straight arm can reach no further


class Rehearsal(NamedTuple):
    """Arrays start with the move; points are from the floor below the root, x ahead."""

    plans: Floats
    """Each move as a plan, with no residual."""
    angles: Floats
    """(moves, time, free joints), and likewise the next two."""
    rates: Floats
    targets: Floats
    hands: Ints
    """Which striker a move throws, or -1."""
    aims: Ints
    """The critical part that a strike is shaped for."""
    impact_times: Floats
    impact_points: Floats
    steering: Floats
    """(moves, free joints, 3): the residual that shifts the point of impact by a metre."""
    shields: Floats
    """(strikers, 3): the middle of glove and forearm, in the guard."""
    shield_steering: Floats


@cache
def rehearse(body: Body) -> Rehearsal:
    moves, names = repertoire(body), part_names(body)
    count, free = len(moves.names), moves.keys.free
    plans = np.tile(ready(moves), (count, 1))
    plans[:, MOVE] = np.arange(count)
    plans[:, [FORWARD, LEFT, CROUCH]] = [(m.forward, m.left, m.crouch) for m in moves.moves]

    rollouts = Rollouts([body], None, round(moves.keys.times.max() / TICK), count)
    motor = new_motor(body)
    motor["focus"] = (10.0, 0.0)
    start = Start(body.standing(), np.zeros(ROOT_QVEL + len(body.joints)), motor)
    (paths,) = rollouts.run([start], [plans])
    angles = paths.qpos[:, :, ROOT_QPOS + free]
    rates = np.diff(angles, axis=1, prepend=angles[:, :1]) / TICK
    targets = np.roll(paths.ctrl[:, :, free], 1, axis=1)
    targets[:, 0] = body.guard[free]

    model, parts = rollouts.model, rollouts.parts[0]
    geoms, data = find_seats(model, [body])[0].geoms(names), mujoco.MjData(model)

    def steer(qpos: Floats, part: int, point: Floats, joints: Ints) -> Floats:
        """The damped pseudo-inverse of a point's Jacobian, using only some free joints."""
        data.qpos, jacobian = qpos, np.empty((3, model.nv))
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        mujoco.mj_jac(model, data, jacobian, None, point, model.geom_bodyid[geoms[part]])
        jacobian = jacobian[:, ROOT_QVEL + free] * np.isin(np.arange(len(free)), joints)
        ease = moves.freedom / moves.freedom.max()
        eased = ease**2 * jacobian
        inverse: Floats = eased.T @ np.linalg.inv(eased @ jacobian.T + _DAMPING * np.eye(3))
        return inverse

    hands, aims = np.full(count, -1), np.zeros(count, dtype=np.int64)
    times, points, steering = np.zeros(count), np.zeros((count, 3)), np.zeros((count, len(free), 3))
    for index, move in enumerate(moves.moves):
        if move.striker is None or move.target is None:
            continue
        hands[index], aims[index] = (
            body.roles.strikers.index(move.striker),
            names.index(move.target),
        )
        path = paths.centres[index, :, names.index(move.striker)]
        launch = round(move.times[0] / TICK)
        ahead = path[launch:, 0] - path[launch, 0]
        step = launch + int(np.argmax(ahead >= _EXTENSION * ahead.max()))
        times[index], points[index] = step * TICK, path[step]
        every = np.arange(len(free))
        steering[index] = steer(
            paths.qpos[index, step], names.index(move.striker), path[step], every
        )

    guard = paths.centres[READY, 0]
    shields = (guard[parts.strikers] + guard[parts.forearms]) / 2
    reaches = [
        steer(body.standing(), part, point, np.arange(len(free)))
        for part, point in zip(parts.strikers, shields, strict=True)
    ]
    return Rehearsal(
        plans,
        angles,
        rates,
        targets,
        hands,
        aims,
        times,
        points,
        steering,
        shields,
        np.array(reaches),
    )
