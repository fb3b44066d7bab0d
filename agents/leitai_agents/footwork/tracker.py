"""The tracker: a small network that adds offsets to the reference gait's leg angles."""

from typing import NamedTuple

import numpy as np

from leitai_agents.footwork.gait import (
    GAIT_STATE,
    Gait,
    heading,
    reference_frame,
    rotate,
    turn_rate,
)
from leitai_combat.body import ROOT_QPOS, Body
from leitai_combat.compiled import Floats, Ints, Record, Singles, kernel, large_kernel
from leitai_combat.scene import TICK
from leitai_combat.terrain import Terrain, ground_height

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


class Senses(NamedTuple):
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
    return root + gait + frames + len(HEIGHT_SAMPLES) + 3 * len(body.joints) + 1


def footwork_state(body: Body) -> np.dtype[np.void]:
    """The record that one fighter's footwork carries from tick to tick."""
    legs = len(body.legs)
    return np.dtype(
        [
            ("gait", GAIT_STATE),
            ("reference", "f8", legs),
            ("lifts", "f8", 2),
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


@large_kernel
def observe(
    senses: Senses, state: Record, qpos: Floats, qvel: Floats, targets: Floats, strength: float
) -> None:
    """Fill `state.observation`. `targets` tells what the upper body is about to do."""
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
    at = _put(out, at, rotate(gait.drift[0], gait.drift[1], -yaw))
    at = _put(out, at, rotate(gait.velocity[0], gait.velocity[1], -yaw))
    at = _put(out, at, (turn_rate(gait), gait.bearing, gait.crouch, strength))
    for ahead in LOOK_AHEAD:
        reference_frame(senses.gait, gait, yaw, ahead, state.reference, state.lifts)
        at = _put(out, at, state.reference)
        at = _put(out, at, state.lifts)
        at = _put(out, at, (1.0 * (state.lifts[0] == 0), 1.0 * (state.lifts[1] == 0)))
    for forward, left in HEIGHT_SAMPLES:
        dx, dy = rotate(forward, left, yaw)
        out[at] = qpos[2] - ground_height(senses.terrain, qpos[0] + dx, qpos[1] + dy)
        at += 1


@large_kernel
def _dense(inputs: Singles, weights: Singles, bias: Singles, out: Singles) -> None:
    """Four rows at a time, so that `out` is loaded and stored a quarter as often."""
    for column in range(len(bias)):
        out[column] = bias[column]
    fours = len(inputs) - len(inputs) % 4
    for row in range(0, fours, 4):
        a, b, c, d = inputs[row], inputs[row + 1], inputs[row + 2], inputs[row + 3]
        wa, wb, wc, wd = weights[row], weights[row + 1], weights[row + 2], weights[row + 3]
        for at in range(len(bias)):
            out[at] += (a * wa[at] + b * wb[at]) + (c * wc[at] + d * wd[at])
    for row in range(fours, len(inputs)):
        value, rest = inputs[row], weights[row]
        for at in range(len(bias)):
            out[at] += value * rest[at]


@kernel
def _elu(values: Singles) -> None:
    """exp(x) is taken as the 32nd power of a short series: unlike `math.exp`, that vectorises."""
    one = np.float32(1)
    for index in range(len(values)):
        value = values[index]
        x = max(min(value, np.float32(0)), np.float32(-16)) * np.float32(1 / 32)
        power = one + x * (
            one + x * (np.float32(1 / 2) + x * (np.float32(1 / 6) + x * np.float32(1 / 24)))
        )
        for _ in range(5):
            power *= power
        values[index] = max(value, np.float32(0)) + (power - one)


@kernel
def decide(network: Network, state: Record) -> None:
    """Turn `state.observation`, which is used up, into `state.action`."""
    seen = state.observation
    for index in range(len(seen)):
        value = (seen[index] - network.mean[index]) * network.scale[index]
        seen[index] = min(max(value, -OBSERVATION_LIMIT), OBSERVATION_LIMIT)
    _dense(seen, network.weights0, network.bias0, state.hidden0)
    _elu(state.hidden0)
    _dense(state.hidden0, network.weights1, network.bias1, state.hidden1)
    _elu(state.hidden1)
    _dense(state.hidden1, network.weights2, network.bias2, state.action)


@kernel
def write_legs(senses: Senses, state: Record, targets: Floats) -> None:
    """Set the leg joints of `targets` to the reference plus `state.action`."""
    for index, joint in enumerate(senses.legs):
        state.action[index] = min(max(state.action[index], -ACTION_LIMIT), ACTION_LIMIT)
        targets[joint] = state.reference[index] + ACTION_SCALE * state.action[index]
