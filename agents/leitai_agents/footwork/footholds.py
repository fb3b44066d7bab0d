"""Fitting the gait to uneven ground: sensing where each foot stands, and asking the stepper where
it should land and how it should get there. A step is planned afresh at each tick until mid-swing.
"""

import math

from leitai_agents.footwork.gait import (
    LEVEL,
    PERIOD,
    SHIFT_X,
    SHIFT_Y,
    SLOPE_X,
    SLOPE_Y,
    SWING,
    Gait,
    clamp,
    cycle_of,
    rotate,
    turn_rate,
)
from leitai_agents.footwork.limbs import YAW, X, Y
from leitai_agents.footwork.stepper import (
    REACH,
    Place,
    footing,
    judge_hold,
    sense_hold,
    sense_swing,
    shape_swing,
)
from leitai_combat.arrays import Floats, Record
from leitai_combat.jit.kernels import copy, kernel, large_kernel
from leitai_combat.world.heights import Terrain

SHIFTS = tuple(
    (radius * math.cos(turn * math.pi / 4), radius * math.sin(turn * math.pi / 4))
    for radius in (0.06, 0.12)
    for turn in range(8)
)
"""Where else a foot may land than where the level gait puts it, in metres."""
MAX_SLOWING = 1.2

_SPREAD = 0.07  # metres: the deviation of the Gaussian prior on a shift
_NOTICE = 0.3  # periods before lift-off at which a step is first planned
_TOLERANCE = 0.04  # metres by which ground above a sole still counts as under it


@large_kernel
def plan_steps(gait: Gait, terrain: Terrain, state: Record, x: float, y: float, yaw: float) -> None:
    """Update the footholds, the swings and the slowing of `state.gait`, from `state.soles`."""
    walk, turn = state.gait, turn_rate(state.gait)
    for leg in range(2):
        sole, cycle = gait.limbs.soles[leg], cycle_of(walk, leg) if walk.stepping else -1.0
        if cycle < 0:
            _stand(terrain, sole, walk, leg, state.soles[leg], yaw)
        walk.airborne[leg] = cycle >= 0
        if cycle < -_NOTICE:
            continue
        seconds = PERIOD * (SWING - cycle + (1 - SWING) / 2)
        dx, dy = rotate(sole[X], sole[Y], yaw + seconds * turn)
        cos, sin = rotate(1.0, 0.0, yaw + seconds * turn + sole[YAW])
        usual = (x + seconds * walk.velocity[0] + dx, y + seconds * walk.velocity[1] + dy, cos, sin)
        holds, undecided = walk.holds[leg], cycle < SWING / 2
        if undecided:
            _choose_hold(gait.stepper[0], terrain, sole, usual, holds[1], state.scratch)
        place = (usual[0] + holds[1, SHIFT_X], usual[1] + holds[1, SHIFT_Y], cos, sin)
        level, holds[1, SLOPE_X], holds[1, SLOPE_Y] = footing(terrain, sole, place, math.inf)
        holds[1, LEVEL] = clamp(level, holds[0, LEVEL] - REACH, holds[0, LEVEL] + REACH)
        if undecided:
            scratch, swing = state.scratch, walk.swings[leg]
            uneven = sense_swing(
                terrain, sole, walk.origins[leg], place, holds[:, LEVEL], scratch.profile
            )
            if uneven:
                shape_swing(gait.stepper[0], scratch)
            for index in range(len(swing)):
                swing[index] = scratch.swing[index] if uneven else 0.0
    slowing = walk.swings[int(walk.phase >= 0.5), 0] if walk.stepping else 0.0
    walk.slowing = clamp(slowing, 0.0, MAX_SLOWING)


@kernel
def _stand(terrain: Terrain, sole: Floats, walk: Record, leg: int, at: Floats, yaw: float) -> None:
    """A planted foot's foothold is the ground that it really is on."""
    hold, following = walk.holds[leg, 0], walk.holds[leg, 1]
    if walk.airborne[leg]:
        copy(following, hold)
        following[SHIFT_X] = following[SHIFT_Y] = 0.0
    cos, sin = rotate(1.0, 0.0, yaw + sole[YAW])
    level, hold[SLOPE_X], hold[SLOPE_Y] = footing(
        terrain, sole, (at[0], at[1], cos, sin), at[2] + _TOLERANCE
    )
    hold[LEVEL] = following[LEVEL] = max(level, at[2] - 2 * REACH)
    copy(at, walk.origins[leg])


@kernel
def _choose_hold(
    stepper: Record, terrain: Terrain, sole: Floats, usual: Place, hold: Floats, scratch: Record
) -> None:
    """Write the likeliest shift. The prior leans to the last choice, so that it does not dither."""
    lean_x, lean_y = hold[SHIFT_X] / 3, hold[SHIFT_Y] / 3
    hold[SHIFT_X] = hold[SHIFT_Y] = 0.0
    if not sense_hold(terrain, sole, usual, scratch.under):
        return
    best = judge_hold(stepper, scratch) - (lean_x**2 + lean_y**2) / (2 * _SPREAD**2)
    for dx, dy in SHIFTS:
        odds = -((dx - lean_x) ** 2 + (dy - lean_y) ** 2) / (2 * _SPREAD**2)
        place = (usual[0] + dx, usual[1] + dy, usual[2], usual[3])
        if odds > best and sense_hold(terrain, sole, place, scratch.under):
            odds += judge_hold(stepper, scratch)
        if odds > best:
            best, hold[SHIFT_X], hold[SHIFT_Y] = odds, dx, dy
