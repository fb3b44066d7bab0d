"""A plan is one move plus a continuous residual, held in a flat vector for the sampler.

    move | clock | forward, left, crouch | residual (3 stages, free joints)

The clock says how far into the move the plan is now. The three stages bend the move's first key
pose, its middle ones and its last. Everything is timed by the move's own clock, so shifting a plan
in time loses nothing.
"""

import numpy as np

from leitai_agents.footwork.gait import MAX_CROUCH, clamp
from leitai_agents.planner.moves import READY, KeyPoses, Repertoire
from leitai_combat.compiled import Bools, Floats, kernel

MOVE, CLOCK, FORWARD, LEFT, CROUCH, RESIDUAL = range(6)
WIND_UP, ACTION, RECOVERY = range(3)
STAGES = 3
TOP_SPEED = 0.8

_INSTANT = 1e-6


def bounds(moves: Repertoire) -> tuple[Floats, Floats, Bools]:
    """The box of all plans, and the coordinates that a mutated plan inherits unchanged."""
    residual = np.tile(moves.freedom, STAGES)
    low = np.concatenate([[0, 0, -TOP_SPEED, -TOP_SPEED, 0], -residual])
    ends = [len(moves.names), moves.keys.times.max()]
    high = np.concatenate([ends, [TOP_SPEED, TOP_SPEED, MAX_CROUCH], residual])
    return low, high, np.arange(len(low)) <= CLOCK


def ready(moves: Repertoire) -> Floats:
    """Stand still in the guard."""
    return np.zeros(RESIDUAL + STAGES * len(moves.freedom))


@kernel
def move_of(plan: Floats) -> int:
    return int(plan[MOVE] + 0.5)


@kernel
def residual(keys: KeyPoses, stage: int) -> slice:
    """Where one stage of the residual lies in a plan."""
    return slice(RESIDUAL + stage * len(keys.free), RESIDUAL + (stage + 1) * len(keys.free))


@kernel
def shift(keys: KeyPoses, plans: Floats, seconds: float) -> None:
    """Move plans on in time. One whose move is over holds its last pose, as the ready move."""
    for plan in plans:
        move = move_of(plan)
        plan[CLOCK] += seconds
        if plan[CLOCK] > keys.times[move, keys.counts[move] - 1] - _INSTANT:
            plan[MOVE], plan[CLOCK] = READY, 0.0
            for stage in range(RECOVERY):
                for index, value in enumerate(plan[residual(keys, RECOVERY)]):
                    plan[residual(keys, stage)][index] = value


@kernel
def _knot(keys: KeyPoses, plan: Floats, key: int, out: Floats) -> None:
    move = move_of(plan)
    stage = WIND_UP if key == 0 else RECOVERY if key == keys.counts[move] - 1 else ACTION
    for joint in range(len(out)):
        out[joint] = keys.poses[move, key, joint]
    for index, bend in enumerate(plan[residual(keys, stage)]):
        joint = keys.free[index]
        out[joint] = clamp(out[joint] + bend, keys.limits[joint, 0], keys.limits[joint, 1])


@kernel
def follow(
    keys: KeyPoses, plan: Floats, now: float, dt: float, pose: Floats, slope: Floats, knots: Floats
) -> None:
    """Advance the spline (`pose`, `slope`) by `dt`, at `now` seconds after the plan was made.

    Each joint follows the cubic Hermite from its present value and slope to the next knot, so
    targets stay smooth when the plan changes. The slope at a knot is the harmonic mean of the
    chords on either side, and zero where they disagree. `knots` is (2, joints) of working space.
    """
    move, clock = move_of(plan), plan[CLOCK] + now
    times, last, key = keys.times[move], keys.counts[move] - 1, 0
    while key < last and times[key] < clock + dt - _INSTANT:
        key += 1
    span = max(times[key] - clock, dt)
    _knot(keys, plan, key, knots[0])
    _knot(keys, plan, min(key + 1, last), knots[1])
    onward = 1 / (times[key + 1] - times[key]) if key < last else 0.0
    u = dt / span
    for joint in range(len(pose)):
        chord, start = (knots[0, joint] - pose[joint]) / span, slope[joint]
        after = (knots[1, joint] - knots[0, joint]) * onward
        end = 2 * chord * after / (chord + after) if chord * after > 0 else 0.0
        square, cube = 3 * chord - 2 * start - end, start + end - 2 * chord
        pose[joint] += dt * (start + u * (square + u * cube))
        slope[joint] = start + u * (2 * square + 3 * u * cube)
