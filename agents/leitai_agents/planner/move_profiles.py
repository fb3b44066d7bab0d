"""Each move, simulated once from the guard: the yardstick for aiming moves and for reading them."""

from copy import copy
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import mujoco
import numpy as np

from leitai_agents.control.move_plans import MovePlans, free_joints, freedom
from leitai_agents.control.state import CROUCH, FORWARD, GOAL
from leitai_agents.graphs.graph import ControlGraph
from leitai_agents.graphs.player import NONE
from leitai_agents.physics.fighters import arena_surface, named_parts
from leitai_agents.planner.paths import find_parts
from leitai_agents.planner.rollouts import Rollouts, Start
from leitai_combat.arrays import Floats, Ints
from leitai_combat.body.body import ROOT_QPOS, ROOT_QVEL, Body, solo_model
from leitai_combat.jit.lanes import WIDTH
from leitai_combat.world.scene import RING, STEP, TICK

TICKS = 40
"""How much of each move is simulated."""

_DAMPING = 0.02  # m^2; keeps the aim calm where a straight arm can reach no further
_FAR_AHEAD = 10.0


class MoveProfiles(NamedTuple):
    """Most arrays start with the move. Points are from the floor below the root, x ahead."""

    plans: Floats
    """Each move as a plan, with no residual."""
    homes: Ints
    """The guard that each is thrown from: the first still move in the stance nearest its own."""
    ticks: Ints
    """How much of each move can be read; none of one that is not allowed."""
    angles: Floats
    """(moves, time, joints), and likewise `rates`."""
    rates: Floats
    tilts: Floats
    """The most that a move means to tilt the hips, as `tilt` has it."""
    strikes: Ints
    """The moves that strike, if the rules allow it and no such move must come first."""
    defences: Ints
    """The first move, and the others that change the upper body's pose without striking."""
    aims: Ints
    """The critical part that each move is shaped for, or NONE."""
    impact_times: Floats
    impact_points: Floats
    impact_ways: Floats
    """The direction in which the striker then moves."""
    steering: Floats
    """(moves, free joints, 3): the residual that shifts the point of impact by a metre."""
    shields: Floats
    """(hands, 3): the middle of glove and forearm, in the guard."""
    shield_steering: Floats


@lru_cache(maxsize=32)
def profile_moves(body: Body, graph: ControlGraph) -> MoveProfiles:
    kind = MovePlans(body, graph)
    moves, names, homes = kind.graph.moves, named_parts(body), _homes(body, kind.graph)
    plans = np.tile(kind.rest, (len(moves), 1))
    plans[:, GOAL], plans[:, FORWARD : CROUCH + 1] = range(len(moves)), [m.step for m in moves]
    qpos, centres = _perform(kind, plans, homes)
    angles, tilts = qpos[:, :, ROOT_QPOS:], 4 * np.square(qpos[:, :, 4:6]).sum(axis=2).max(axis=1)
    tilts[[move.is_still for move in moves]] = 0.0

    aims, times = np.full(len(moves), NONE), np.zeros(len(moves))
    points, steering = np.zeros((len(moves), 3)), np.zeros((len(moves), len(freedom(body)), 3))
    ways, ease = np.zeros_like(points), freedom(body) / freedom(body).max()
    for index, move in enumerate(moves):
        at_hand = not move.whole_body or move.name in moves[0].next
        if at_hand and move.striker in body.roles.strikers and move.target is not None:
            path, launch = (
                centres[index, :, names.index(move.striker)],
                min(move.action[0], TICKS - 1),
            )
            steps = np.diff(path[launch : max(move.action[1], launch + 1) + 1], axis=0)
            speeds = np.linalg.norm(steps, axis=1)
            tick = launch + 1 + int(speeds.argmax())
            ways[index] = steps[speeds.argmax()] / max(speeds.max(), 1e-9)
            aims[index] = list(body.roles.critical).index(move.target)
            times[index], points[index] = tick * TICK, path[tick]
            striker = _jacobian(body, qpos[index, tick], move.striker, path[tick])
            steering[index] = _inverse(striker, ease)

    strikes = np.flatnonzero(aims != NONE)
    others = (not (move.whole_body or move.striker or move.is_still) for move in moves)
    defences = [0] + [index for index, defends in enumerate(others) if index and defends]
    ticks = np.zeros(len(moves), dtype=np.int64)
    for index in map(int, (*strikes, *defences)):
        ticks[index] = min(moves[index].ticks, TICKS)
    parts, guard, hands = find_parts(body), centres[0, 0], range(len(body.hands))
    shields = (guard[parts.strikers[hands]] + guard[parts.forearms[hands]]) / 2
    reaches = [
        _inverse(_jacobian(body, qpos[0, 0], *pair), ease)
        for pair in zip(body.hands, shields, strict=True)
    ]
    return MoveProfiles(
        plans=plans,
        homes=homes,
        ticks=ticks,
        angles=angles,
        rates=np.diff(angles, axis=1, prepend=angles[:, :1]) / TICK,
        tilts=tilts,
        strikes=strikes,
        defences=np.array(defences),
        aims=aims,
        impact_times=times,
        impact_points=points,
        impact_ways=ways,
        steering=steering,
        shields=shields,
        shield_steering=np.array(reaches),
    )


def _homes(body: Body, graph: ControlGraph) -> Ints:
    guards = np.array([at for at, move in enumerate(graph.moves) if move.is_still or not at])
    stances = np.array([move.carried(body)[0].ravel() for move in graph.moves])
    homes: Ints = guards[np.linalg.norm(stances[:, None] - stances[guards], axis=2).argmin(axis=1)]
    return homes


def _perform(kind: MovePlans, plans: Floats, homes: Ints) -> tuple[Floats, Floats]:
    """Go from its guard straight into every move, whether or not the graph has that edge.

    Return each one's `qpos` and the centres of its parts, through time.
    """
    body, graph, count = kind.spec.body, kind.spec.graph, len(plans)
    direct, routes = copy(kind), np.tile(np.arange(count, dtype=np.float32), (count, 1))
    exits = graph.exit.copy()
    exits[graph.entries[homes].astype(int)] = True
    direct.spec = kind.spec._replace(graph=replace(graph, exit=exits, routes=routes))
    rollouts = Rollouts([direct], arena_surface(RING, None), TICKS, STEP)
    (controls,), (paths,) = rollouts.controls, rollouts.paths
    controls.orders["focus"][0, 0] = _FAR_AHEAD
    stances = {home: kind.graph.moves[home].pose_at(body, 0) for home in set(homes.tolist())}
    squares = np.array([move.whole_body for move in kind.graph.moves])
    starts = np.where(squares[:, None], body.standing(), [stances[home] for home in homes.tolist()])
    at_rest, poses, centres = controls.memory.copy(), [], []
    for first in range(0, count, WIDTH):
        rows, controls.memory[:] = np.minimum(first + np.arange(WIDTH), count - 1), at_rest
        controls.player.cursor["frame"] = graph.entries[homes[rows]]
        controls.walker.gait["square"] = squares[rows]
        start = Start(starts[rows], np.zeros(ROOT_QVEL + len(body.joints)), controls.memory.copy())
        rollouts.run([start], [plans[rows]])
        pose = (paths.moments["hips"], paths.moments["orientation"], paths.angles["value"])
        poses.append(np.concatenate(pose, axis=1, dtype=float))
        centres.append(paths.parts["centre"].astype(float))
    qpos, places = (np.moveaxis(np.concatenate(packs, -1), -1, 0) for packs in (poses, centres))
    return np.nan_to_num(qpos[:count]), np.nan_to_num(places[:count])


def _jacobian(body: Body, qpos: Floats, part: str, point: Floats) -> Floats:
    """(3, free joints), of a point on a part."""
    model = solo_model(body)
    data, jacobian = mujoco.MjData(model), np.empty((3, model.nv))
    data.qpos = qpos
    mujoco.mj_kinematics(model, data)
    mujoco.mj_comPos(model, data)
    mujoco.mj_jac(model, data, jacobian, None, point, model.geom(part).bodyid[0])
    return jacobian[:, ROOT_QVEL + free_joints(body)]


def _inverse(jacobian: Floats, ease: Floats) -> Floats:
    """The damped pseudo-inverse. Joints with more `ease` do more."""
    eased = ease**2 * jacobian
    inverse: Floats = eased.T @ np.linalg.inv(eased @ jacobian.T + _DAMPING * np.eye(len(jacobian)))
    return inverse
