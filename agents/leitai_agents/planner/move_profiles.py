"""Each move, simulated once from the guard: the yardstick for aiming moves and for reading them."""

from functools import lru_cache
from typing import NamedTuple

import mujoco
import numpy as np

from leitai_agents.control.move_plans import CROUCH, FORWARD, GOAL, carry_on, free_joints, freedom
from leitai_agents.control.step import new_control_state
from leitai_agents.footwork.gait import Gait
from leitai_agents.footwork.weights import footwork_of
from leitai_agents.graphs.graph import ControlGraph
from leitai_agents.graphs.player import NONE, compile_graph
from leitai_agents.planner.rollouts import Paths, Rollouts, Start, part_names
from leitai_combat.arrays import Floats, Ints
from leitai_combat.body.body import ROOT_QPOS, ROOT_QVEL, Body, solo_model
from leitai_combat.jit.kernels import kernel
from leitai_combat.world.scene import TICK

TICKS = 40
"""How much of each move is rehearsed."""

_EXTENSION = 0.7  # the share of its travel at which a strike should meet the target
_DAMPING = 0.02  # m^2; keeps the aim calm where a straight arm can reach no further
_KEEP_AIM = 0.5  # how much a swerve minds moving the striker, against its care for the head


class MoveProfiles(NamedTuple):
    """Most arrays start with the move. Points are from the floor below the root, x ahead."""

    plans: Floats
    """Each move as a plan, with no residual."""
    ticks: Ints
    """How much of each move can be read; none of one that is not allowed."""
    angles: Floats
    """(moves, time, joints), and likewise `rates`. Legs under footwork are left in the stance."""
    rates: Floats
    tilts: Floats
    """The most that each whole-body move means to tilt the hips, as `tilt` measures it."""
    strikes: Ints
    """The moves that strike, if the rules allow it and no whole-body move must come first."""
    defences: Ints
    """The first move, and the others that change the upper body's pose without striking."""
    aims: Ints
    """The critical part that each move is shaped for, or NONE."""
    impact_times: Floats
    impact_points: Floats
    steering: Floats
    """(moves, free joints, 3): the residual that shifts the point of impact by a metre."""
    swerving: Floats
    """Likewise, that which shifts the head by a metre and leaves the point of impact be."""
    shields: Floats
    """(hands, 3): the middle of glove and forearm, in the guard."""
    shield_steering: Floats
    gait: Gait


@lru_cache(maxsize=32)
def profile_moves(body: Body, graph: ControlGraph) -> MoveProfiles:
    moves, names = graph.moves, part_names(body)
    plans = np.tile(carry_on(body), (len(moves), 1))
    plans[:, GOAL], plans[:, FORWARD : CROUCH + 1] = range(len(moves)), [m.step for m in moves]
    rollouts, paths = _perform(body, graph, plans)
    angles = paths.qpos[:, :, ROOT_QPOS:].copy()
    on_foot = np.flatnonzero([not move.whole_body for move in moves])
    angles[np.ix_(on_foot, np.arange(TICKS + 1), body.legs)] = body.guard[body.legs]
    rates = np.diff(angles, axis=1, prepend=angles[:, :1]) / TICK

    tilts = np.array([max(map(tilt, path)) for path in paths.qpos])
    tilts[on_foot] = 0.0

    aims, times = np.full(len(moves), NONE), np.zeros(len(moves))
    points, steering = np.zeros((len(moves), 3)), np.zeros((len(moves), len(freedom(body)), 3))
    swerving, ease = np.zeros_like(steering), freedom(body) / freedom(body).max()
    for index, move in enumerate(moves):
        at_hand = not move.whole_body or move.name in moves[0].next
        if at_hand and move.striker in body.roles.strikers and move.target is not None:
            path, launch = (
                paths.centres[index, :, names.index(move.striker)],
                min(move.action[0], TICKS),
            )
            ahead = path[launch : move.ticks + 1, 0] - path[launch, 0]
            step = launch + int(np.argmax(ahead >= _EXTENSION * ahead.max()))
            aims[index] = list(body.roles.critical).index(move.target)
            times[index], points[index] = step * TICK, path[step]
            striker = _jacobian(body, paths.qpos[index, step], move.striker, path[step])
            head = _jacobian(body, paths.qpos[index, step], body.roles.head)
            steering[index] = _inverse(striker, ease)
            swerving[index] = _inverse(np.vstack([head, _KEEP_AIM * striker]))[:, :3]

    strikes = np.flatnonzero(aims != NONE)
    defences = [0] + [
        i for i in on_foot if i and not moves[i].striker and np.ptp(moves[i].poses, 0).any()
    ]
    ticks = np.zeros(len(moves), dtype=np.int64)
    for index in map(int, (*strikes, *defences)):
        ticks[index] = min(moves[index].ticks, TICKS)
    parts, guard, hands = rollouts.parts[0], paths.centres[0, 0], range(len(body.hands))
    shields = (guard[parts.strikers[hands]] + guard[parts.forearms[hands]]) / 2
    reaches = [
        _inverse(_jacobian(body, body.standing(), *pair), ease)
        for pair in zip(body.hands, shields, strict=True)
    ]
    gait = footwork_of(body).gait
    aiming = (aims, times, points, steering, swerving, shields, np.array(reaches))
    return MoveProfiles(
        plans, ticks, angles, rates, tilts, strikes, np.array(defences), *aiming, gait
    )


@kernel
def tilt(qpos: Floats) -> float:
    """About the squared radians by which the hips are out of level."""
    squared: float = 4 * (qpos[4] ** 2 + qpos[5] ** 2)
    return squared


def _perform(body: Body, graph: ControlGraph, plans: Floats) -> tuple[Rollouts, Paths]:
    """Go from the stance straight into every move, whether or not the graph has that edge."""
    score, count = compile_graph(graph), len(graph.moves)
    score = score._replace(frames=score.frames.copy(), routes=np.tile(np.arange(count), (count, 1)))
    score.frames["exit"][0] = True
    rollouts = Rollouts([body], [score], None, TICKS, count)
    motor = new_control_state(body)
    motor["focus"] = (10.0, 0.0)
    start = Start(body.standing(), np.zeros(ROOT_QVEL + len(body.joints)), motor)
    return rollouts, rollouts.run([start], [plans])[0]


def _jacobian(body: Body, qpos: Floats, part: str, point: Floats | None = None) -> Floats:
    """(3, free joints), of a point on a part, or of its centre."""
    model = solo_model(body)
    data, jacobian = mujoco.MjData(model), np.empty((3, model.nv))
    data.qpos = qpos
    mujoco.mj_kinematics(model, data)
    mujoco.mj_comPos(model, data)
    point = data.geom(part).xpos if point is None else point
    mujoco.mj_jac(model, data, jacobian, None, point, model.geom(part).bodyid[0])
    return jacobian[:, ROOT_QVEL + free_joints(body)]


def _inverse(jacobian: Floats, ease: Floats | float = 1.0) -> Floats:
    """The damped pseudo-inverse. Joints with more `ease` do more."""
    eased = ease**2 * jacobian
    inverse: Floats = eased.T @ np.linalg.inv(eased @ jacobian.T + _DAMPING * np.eye(len(jacobian)))
    return inverse
