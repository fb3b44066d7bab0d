"""The tracker: a small network that adds offsets to the reference gait's leg angles."""

import math
from typing import NamedTuple

import numpy as np

from leitai_agents.footwork.footholds import plan_steps
from leitai_agents.footwork.gait import (
    GAIT_STATE,
    Gait,
    clamp,
    heading,
    reference_frame,
    rotate,
    turn_rate,
)
from leitai_agents.footwork.layers import dense, elu
from leitai_agents.footwork.limbs import YAW, locate_soles
from leitai_agents.footwork.stepper import REACH, SCRATCH
from leitai_combat.arrays import Floats, Ints, Record, Singles
from leitai_combat.body.body import ROOT_QPOS, Body
from leitai_combat.jit.kernels import kernel, large_kernel
from leitai_combat.world.heights import Terrain, ground_height
from leitai_combat.world.scene import TICK

HIDDEN = (128, 64)
ACTION_SCALE = 0.25
"""Radians per unit of the network's output."""
ACTION_LIMIT = 4.0
OBSERVATION_LIMIT = 5.0
"""Standard deviations at which observations are clipped."""
LOOK_AHEAD = (0.14, TICK)
"""Seconds to the observed reference frames. The last one is the frame to track."""
HEIGHT_SAMPLES = tuple((x, y) for x in (-0.35, 0.0, 0.35) for y in (-0.3, 0.0, 0.3))
"""Where the ground is sensed, in metres ahead and to the left of the root."""
FOOT_SAMPLES = (
    *((x, 0.0) for x in (-0.24, -0.11, 0.11, 0.24)),
    *((x, y) for x in (-0.16, 0.0, 0.16) for y in (-0.13, 0.13)),
)
"""And from the middle of each sole."""
TERRAIN_INPUTS = 2 * (3 + len(FOOT_SAMPLES)) + len(LOOK_AHEAD) + 3
"""The observation's last entries, which format 1 lacks. Each has a spread of about one."""

_PER_METRE = 15.0


class TrackerModel(NamedTuple):
    """All that is needed to observe, and to turn an action into targets."""

    gait: Gait
    terrain: Terrain
    legs: Ints
    upper: Ints


class Network(NamedTuple):
    """Standardisation and three dense layers, with ELU between. Weights are (inputs, outputs)."""

    mean: Singles
    scale: Singles
    weights0: Singles
    bias0: Singles
    weights1: Singles
    bias1: Singles
    weights2: Singles
    bias2: Singles


def observation_size(body: Body) -> int:
    root, gait = 3 + 6, 2 + 2 + 3
    frames = len(LOOK_AHEAD) * (len(body.legs) + 4)
    return root + gait + frames + len(HEIGHT_SAMPLES) + 3 * len(body.joints) + 1 + TERRAIN_INPUTS


def frame_type(body: Body) -> np.dtype[np.void]:
    """A reference frame, from the gait or from a clip."""
    return np.dtype(
        [
            ("angles", "f8", len(body.legs)),
            ("lifts", "f8", 2),  # each sole's height over its footing; 0 is the contact label
            ("soles", "f8", (2, 3)),  # in the world
            ("height", "f8"),  # of the root
        ]
    )


def footwork_state(body: Body) -> np.dtype[np.void]:
    """The record that one fighter's footwork carries from tick to tick."""
    legs = len(body.legs)
    return np.dtype(
        [
            ("gait", GAIT_STATE),
            ("coming", frame_type(body)),
            ("tracked", frame_type(body)),
            ("stray", "f8", 2),  # from the root to a clip's root; the gait has none of its own
            ("soles", "f8", (2, 3)),
            ("scratch", SCRATCH),
            ("action", "f4", legs),
            ("observation", "f4", observation_size(body)),
            ("hidden0", "f4", HIDDEN[0]),
            ("hidden1", "f4", HIDDEN[1]),
        ],
        align=True,
    )


@large_kernel
def _put(out: Singles, at: int, values: tuple[float, ...] | Floats | Singles) -> int:
    for value in values:
        out[at] = value
        at += 1
    return at


@kernel
def observe(
    senses: TrackerModel,
    state: Record,
    qpos: Floats,
    qvel: Floats,
    targets: Floats,
    strength: float,
) -> None:
    """Take the reference from the gait, and fill `state.observation`.

    `targets` tells what the upper body is about to do.
    """
    gait, yaw = senses.gait, heading(senses.gait, qpos)
    locate_soles(gait.limbs, qpos, state.soles)
    if len(gait.stepper):
        plan_steps(gait, senses.terrain, state, qpos[0], qpos[1], yaw)
    reference_frame(gait, state.gait, qpos[0], qpos[1], yaw, LOOK_AHEAD[0], state.coming)
    reference_frame(gait, state.gait, qpos[0], qpos[1], yaw, LOOK_AHEAD[1], state.tracked)
    describe(senses, state, qpos, qvel, targets, strength)


@large_kernel
def describe(
    senses: TrackerModel,
    state: Record,
    qpos: Floats,
    qvel: Floats,
    targets: Floats,
    strength: float,
) -> None:
    """Fill `state.observation`, once the reference frames and the soles are in `state`."""
    out, gait, yaw = state.observation, state.gait, heading(senses.gait, qpos)
    w, x, y, z = qpos[3], qpos[4], qpos[5], qpos[6]
    at = _put(out, 0, (2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)))
    at = _put(out, at, rotate(qvel[0], qvel[1], -yaw))
    at = _put(out, at, qvel[2:])
    at = _put(out, at, qpos[ROOT_QPOS:])
    at = _put(out, at, state.action)
    for joint in senses.upper:
        out[at] = targets[joint] - qpos[ROOT_QPOS + joint]
        at += 1
    tempo = 1 / (1 + gait.slowing)
    at = _put(out, at, rotate(gait.drift[0], gait.drift[1], -yaw))
    at = _put(out, at, rotate(tempo * gait.velocity[0], tempo * gait.velocity[1], -yaw))
    at = _put(out, at, (turn_rate(gait), gait.bearing, gait.crouch, strength))
    for frame in (state.coming, state.tracked):
        at = _put(out, at, frame.angles)
        at = _put(out, at, frame.lifts)
        at = _put(out, at, (1.0 * (frame.lifts[0] == 0), 1.0 * (frame.lifts[1] == 0)))
    at = _sense_ground(senses, state, qpos, yaw, at)
    for frame in (state.coming, state.tracked):
        out[at] = _PER_METRE * (frame.height - qpos[2])
        at += 1
    at = _put(out, at, rotate(_PER_METRE * state.stray[0], _PER_METRE * state.stray[1], -yaw))
    out[at] = 3 * gait.slowing


@kernel
def _sense_ground(senses: TrackerModel, state: Record, qpos: Floats, yaw: float, at: int) -> int:
    """Heights about the root and each foot, and each foot's way to its reference.

    A drop or a wall is seen as no more than a foot can reach.
    """
    out, terrain, soles = state.observation, senses.terrain, state.soles
    under = ground_height(terrain, qpos[0], qpos[1])
    under = max(under, min(soles[0, 2], soles[1, 2]) - REACH) if len(terrain.heights) > 1 else under
    cos, sin = math.cos(yaw), math.sin(yaw)
    for forward, left in HEIGHT_SAMPLES:
        x, y = qpos[0] + cos * forward - sin * left, qpos[1] + sin * forward + cos * left
        out[at] = qpos[2] - clamp(ground_height(terrain, x, y), under - REACH, under + REACH)
        at += 1
    for leg in range(2):
        sole, goal = soles[leg], state.tracked.soles[leg]
        x, y = goal[0] - sole[0], goal[1] - sole[1]
        out[at] = _PER_METRE * (cos * x + sin * y)
        out[at + 1] = _PER_METRE * (cos * y - sin * x)
        out[at + 2] = 2 * _PER_METRE * (goal[2] - sole[2])
        at += 3
        along, across = rotate(1.0, 0.0, yaw + senses.gait.limbs.soles[leg, YAW])
        for forward, left in FOOT_SAMPLES:
            x = sole[0] + along * forward - across * left
            y = sole[1] + across * forward + along * left
            out[at] = _PER_METRE * clamp(ground_height(terrain, x, y) - sole[2], -REACH, REACH)
            at += 1
    return at


@kernel
def decide(network: Network, state: Record) -> None:
    """Turn `state.observation`, which is used up, into `state.action`."""
    seen = state.observation
    for index in range(len(seen)):
        value = (seen[index] - network.mean[index]) * network.scale[index]
        seen[index] = min(max(value, -OBSERVATION_LIMIT), OBSERVATION_LIMIT)
    dense(seen, network.weights0, network.bias0, state.hidden0)
    elu(state.hidden0)
    dense(state.hidden0, network.weights1, network.bias1, state.hidden1)
    elu(state.hidden1)
    dense(state.hidden1, network.weights2, network.bias2, state.action)


@kernel
def write_legs(senses: TrackerModel, state: Record, targets: Floats) -> None:
    """Set the leg joints of `targets` to the reference plus `state.action`."""
    for index, joint in enumerate(senses.legs):
        state.action[index] = min(max(state.action[index], -ACTION_LIMIT), ACTION_LIMIT)
        targets[joint] = state.tracked.angles[index] + ACTION_SCALE * state.action[index]
