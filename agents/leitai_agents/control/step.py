"""The control step: from a plan and a body's state to joint targets.

Bouts and rollouts both call `control`, so a fighter plans with the very code that moves it. It
runs the three compiled controllers, each into its own shadow, and mixes them by the blend tree.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from leitai_agents.control.move_plans import (
    CROUCH,
    FORWARD,
    LEFT,
    STAGES,
    free_joints,
    goal_of,
    hermite,
    residual,
)
from leitai_agents.control.spline_plans import follow
from leitai_agents.footwork.gait import COMMAND, advance, clamp
from leitai_agents.footwork.tracker import (
    Network,
    TrackerModel,
    decide,
    footwork_state,
    observe,
    write_legs,
)
from leitai_agents.footwork.weights import footwork_of
from leitai_agents.graphs.authoring import stance_graph
from leitai_agents.graphs.feedback import Probe, Scratch
from leitai_agents.graphs.player import (
    NONE,
    RECOVERY,
    CompiledGraph,
    compile_graph,
    move_now,
    next_frame,
    player_state,
    pose,
)
from leitai_agents.shadows.coordinator import (
    CONSTANT,
    FOOTWORK,
    GRAPH,
    LEGS_ON_FOOTWORK,
    LEGS_ON_GRAPH,
    PLANNER,
    plain_mix,
)
from leitai_combat.arrays import Floats, Ints, Record
from leitai_combat.body.body import Body
from leitai_combat.body.loading import boxer
from leitai_combat.jit.kernels import copy, kernel
from leitai_combat.world.scene import STEP, TICK

DEAD_ZONE = 0.12
"""A plan slower than this, in m/s, stands still; otherwise no sampled plan ever would."""
STILL = 0.15
"""A whole-body move waits until the feet are planted and the hips slower than this, in m/s."""
COARSE_LAG = 0.6
"""A coarse step moves a joint towards its target too soon, so the target is taken from earlier, by
this share of what the step exceeds a fine one."""

_HANDOVER = 2 * TICK  # seconds over which the legs pass between footwork and the graph
_KNOT_SECONDS = 3 * TICK  # a new residual is reached this soon, or by the end of its stage


class ControlModel(NamedTuple):
    """The unchanging part of a fighter's control."""

    senses: TrackerModel
    network: Network
    score: CompiledGraph
    probe: Probe
    free: Ints
    sampled: bool
    """Whether plans are splines for every joint, in place of the graph and the footwork."""


def build_control_model(body: Body, score: CompiledGraph | None, scratch: Scratch) -> ControlModel:
    """With no `score`, for whole-body plans. It points into `scratch`, which the caller keeps."""
    # A whole-body rig never runs its footwork, but one type of rig saves compiling twice.
    gait, network = footwork_of(boxer() if score is None else body)
    senses = TrackerModel(gait, scratch.probe.terrain, body.legs, body.upper)
    moves = compile_graph(stance_graph(body)) if score is None else score
    return ControlModel(senses, network, moves, scratch.probe, free_joints(body), score is None)


@lru_cache(maxsize=32)
def _at_rest(body: Body) -> Record:
    joints, free = len(body.joints), len(free_joints(body))
    fields = [
        ("footwork", footwork_state(body)),
        ("command", COMMAND),
        ("focus", "f8", 2),  # the point on the floor to face
        ("strength", "f8"),
        ("gliding", "i8"),  # set in the far part of a rollout, which has no legs
        ("player", player_state(body)),
        ("request", "i8"),  # the move that the client or a rule asks for; it overrules the plan
        ("goal", "i8"),  # the plan's, until it is reached
        ("begun", "i8"),  # the plan's goal, once it is
        ("residual", "f8", (STAGES, free)),  # of the present move
        ("slope", "f8", joints),  # of the planner's shadow
        ("whole_body", "f8"),
        ("shadows", "f8", (CONSTANT + 1, joints)),
        ("mix", "f8", (2, CONSTANT + 1, joints)),
        ("targets", "f8", joints),
    ]
    motor = np.zeros(1, np.dtype(fields, align=True))
    motor["shadows"][0, [GRAPH, FOOTWORK]] = motor["targets"] = body.guard
    motor["shadows"][0, CONSTANT] = motor["strength"] = 1.0
    motor["request"] = motor["goal"] = motor["begun"] = NONE
    motor["mix"] = plain_mix(body)
    return motor


def new_control_state(body: Body) -> Record:
    """The changing part of a fighter's control, at rest in the guard: an array of one record."""
    return _at_rest(body).copy()


@kernel
def _take_residual(motor: Record, plan: Floats) -> None:
    for stage in range(STAGES):
        copy(plan[residual(plan, stage)], motor.residual[stage])


@kernel
def _play_graph(rig: ControlModel, motor: Record, plan: Floats, qpos: Floats, qvel: Floats) -> bool:
    """Go on to the graph's next frame. Return whether footwork should halt."""
    score, gait = rig.score, motor.footwork.gait
    goal, move = (
        motor.goal if motor.request == NONE else motor.request,
        move_now(score, motor.player),
    )
    halt = goal != NONE and score.whole_body[score.routes[move, goal]]
    speed = max(math.hypot(gait.drift[0], gait.drift[1]), math.hypot(qvel[0], qvel[1]))
    moving = gait.stepping or speed > STILL
    if halt and moving and not score.whole_body[move]:
        goal = NONE
    begun = next_frame(score, rig.probe, motor.player, goal, qpos, qvel)
    if begun != NONE and begun == motor.request:
        motor.request = NONE
    if begun != NONE and begun == motor.goal:
        motor.goal, motor.begun = NONE, begun
        _take_residual(motor, plan)
    elif begun != NONE:
        for stage in range(RECOVERY):
            copy(motor.residual[RECOVERY], motor.residual[stage])
    return bool(halt or score.whole_body[move_now(score, motor.player)])


@kernel
def _command(motor: Record, plan: Floats, halt: bool, qpos: Floats) -> None:
    command = motor.command
    going = not halt and math.hypot(plan[FORWARD], plan[LEFT]) > DEAD_ZONE
    command.forward, command.left = going * plan[FORWARD], going * plan[LEFT]
    command.crouch = 0.0 if halt else plan[CROUCH]
    command.facing = math.atan2(motor.focus[1] - qpos[1], motor.focus[0] - qpos[0])


@kernel
def _step_feet(rig: ControlModel, motor: Record, qpos: Floats, qvel: Floats) -> None:
    command, footwork = motor.command, motor.footwork
    advance(rig.senses.gait, footwork.gait, command, qpos, qvel)
    observe(rig.senses, footwork, qpos, qvel, motor.targets, motor.strength)
    decide(rig.network, footwork)
    write_legs(rig.senses, footwork, motor.shadows[FOOTWORK])


@kernel
def _bend(rig: ControlModel, motor: Record, seconds: float, dt: float) -> None:
    """Move the planner's shadow along its spline. Whole-body moves are too delicate to bend."""
    frame, shadow = rig.score.frames[motor.player.frame], motor.shadows[PLANNER]
    span = max(min(_KNOT_SECONDS, frame.stage_ticks * TICK) - seconds, dt)
    for index, joint in enumerate(rig.free):
        knot = 0.0 if rig.score.whole_body[frame.move] else motor.residual[frame.stage, index]
        shadow[joint], motor.slope[joint] = hermite(
            shadow[joint], motor.slope[joint], knot, 0.0, span, dt
        )


@kernel
def _play(
    rig: ControlModel,
    motor: Record,
    plan: Floats,
    now: float,
    dt: float,
    qpos: Floats,
    qvel: Floats,
) -> None:
    """Transitions and footwork are decided once a tick; poses move at every step."""
    seconds = (now + 1e-9) % TICK
    if now == 0:
        motor.goal, motor.begun = goal_of(plan), NONE
        if motor.goal == NONE:
            _take_residual(motor, plan)
    if seconds < STEP / 2:
        _command(motor, plan, _play_graph(rig, motor, plan, qpos, qvel), qpos)
        if not motor.gliding:
            _step_feet(rig, motor, qpos, qvel)
    pose(rig.score, motor.player, seconds + dt - COARSE_LAG * (dt - STEP), motor.shadows[GRAPH])
    _bend(rig, motor, seconds, dt)

    change = (
        dt / _HANDOVER
        if rig.score.whole_body[move_now(rig.score, motor.player)]
        else -dt / _HANDOVER
    )
    motor.whole_body = clamp(motor.whole_body + change, 0.0, 1.0)


@kernel
def control(
    rig: ControlModel,
    motors: Record,
    plan: Floats,
    now: float,
    dt: float,
    qpos: Floats,
    qvel: Floats,
) -> None:
    """Set `motors[0].targets` for the step of `dt` that starts `now` seconds into the plan."""
    motor, lag = motors[0], COARSE_LAG * (dt - STEP)
    if rig.sampled:
        follow(plan, now, dt, motor.shadows[PLANNER], motor.slope)
    else:
        _play(rig, motor, plan, now, dt, qpos, qvel)
    whole = motor.whole_body
    for joint in range(len(motor.targets)):
        target = -lag * motor.slope[joint] * motor.mix[LEGS_ON_FOOTWORK, PLANNER, joint]
        for row in range(CONSTANT + 1):
            weight = (1 - whole) * motor.mix[LEGS_ON_FOOTWORK, row, joint] + whole * motor.mix[
                LEGS_ON_GRAPH, row, joint
            ]
            target += weight * motor.shadows[row, joint]
        motor.targets[joint] = target
