"""Fitting the gait to uneven ground: sensing where each foot stands, and asking the stepper where
it should land and how it should get there. A step is planned afresh at each tick until mid-swing.
"""

import math

from leitai_agents.footwork.gait import HIPS, PERIOD, SWING, cycle_of, in_second_half, turn_rate
from leitai_agents.footwork.network import LaneNetwork, evaluate
from leitai_agents.footwork.state import Foothold, FootState, LegShape, Swing, Walker
from leitai_agents.footwork.stepper import REACH, Footprint, footing, sense_hold, sense_swing
from leitai_agents.physics.state import Root
from leitai_agents.physics.surface import Surface
from leitai_agents.physics.vectors import Planar, Vector, direction, dot, flatten, turn, yaw_of
from leitai_combat.jit.formulas import formula, some
from leitai_combat.jit.kernels import inline, kernel
from leitai_combat.jit.lanes import Lanes, Mask, clip, maximum, minimum, select, where

SHIFTS = (
    (0.0, 0.0),
    *(
        (radius * math.cos(eighth * math.pi / 4), radius * math.sin(eighth * math.pi / 4))
        for radius in (0.06, 0.12)
        for eighth in range(8)
    ),
)
"""Where a foot may land, in metres from where the level gait puts it."""
MAX_SLOWING = 1.2

_SPREAD = 0.07  # metres: the deviation of the Gaussian prior on a shift
_NOTICE = 0.3  # periods before lift-off at which a step is first planned
_TOLERANCE = 0.04  # metres by which ground above a sole still counts as under it
_ENDLESS = 1e9


@kernel
def plan_steps(walker: Walker, root: Root, surface: Surface) -> None:
    """Update the footholds, the swings and the slowing, from where the soles are."""
    gait, yaw, spin = walker.gait[0], walker.gait[0].heading, turn_rate(walker.gait[0])
    for leg, foot in enumerate(walker.feet):
        shape, cycle = walker.shapes[leg], where(gait.stepping, cycle_of(gait.phase, leg), -1.0)
        own = walker.carried[leg].tracked
        home = flatten(own.position - walker.carried[HIPS].tracked.position)
        toes = yaw_of(own.orientation)
        planted = Footprint(flatten(foot.sole), direction(yaw + toes), root.site)
        _stand(surface, shape, foot, planted, cycle < 0)
        foot.airborne, due = cycle >= 0, cycle >= -_NOTICE
        if some(due):
            seconds = (SWING + (1 - SWING) / 2 - cycle) * PERIOD
            then = yaw + seconds * spin
            middle = flatten(root.position) + gait.velocity * seconds + turn(home, direction(then))
            usual = Footprint(middle, direction(then + toes), root.site)
            _plan_step(walker, surface, leg, usual, due, due & (cycle < SWING / 2))
    first, second = walker.feet[0].swing.slowing, walker.feet[1].swing.slowing
    slowing = clip(where(in_second_half(gait.phase), second, first), 0.0, MAX_SLOWING)
    gait.slowing = where(gait.stepping, slowing, 0.0)


@inline
def _stand(
    surface: Surface, shape: LegShape, foot: FootState, sole: Footprint, planted: Mask
) -> None:
    """A planted foot's foothold is the ground that it really is on."""
    found, following = footing(surface, shape, sole, foot.sole.z + _TOLERANCE), foot.next_hold
    level, lands = maximum(found.level, foot.sole.z - 2 * REACH), planted & foot.airborne
    shift = select(lands, following.shift, foot.hold.shift)
    foot.hold = select(planted, Foothold(shift, level, found.slope), foot.hold)
    shift = select(lands, Planar(0.0, 0.0), following.shift)
    foot.next_hold = Foothold(shift, where(planted, level, following.level), following.slope)
    foot.origin = select(planted, sole.middle, foot.origin)


@formula
def _shifted(sole: Footprint, shift: Planar) -> Footprint:
    return Footprint(sole.middle + shift, sole.facing, sole.site)


@inline
def _plan_step(
    walker: Walker, surface: Surface, leg: int, usual: Footprint, due: Mask, undecided: Mask
) -> None:
    foot, shape, shaper = walker.feet[leg], walker.shapes[leg], walker.swing_shaper
    chosen = _choose_shift(
        walker.hold_judge, surface, shape, usual, foot.next_hold.shift, undecided
    )
    shift, last = select(undecided, chosen, foot.next_hold.shift), foot.hold.level
    found = footing(surface, shape, _shifted(usual, shift), Lanes(_ENDLESS))
    level = clip(found.level, last - REACH, last + REACH)
    foot.next_hold = select(due, Foothold(shift, level, found.slope), foot.next_hold)
    uneven = sense_swing(
        surface, shape, foot.origin, _shifted(usual, shift), (last, level), shaper.inputs
    )
    evaluate(shaper)
    out = shaper.outputs
    lifts, ways = (
        Vector(out[1].value, out[2].value, out[3].value),
        Vector(out[4].value, out[5].value, out[6].value),
    )
    swing = Swing(out[0].value, lifts, ways) * where(uneven, 1.0, 0.0)
    foot.swing = select(undecided, swing, foot.swing)


@inline
def _choose_shift(
    judge: LaneNetwork,
    surface: Surface,
    shape: LegShape,
    usual: Footprint,
    last: Planar,
    wanted: Mask,
) -> Planar:
    """The likeliest. The prior leans to the `last` choice, so that it does not dither. No foothold
    is better than level ground, and a foot whose usual place is level keeps it."""
    best, chosen = Lanes(-_ENDLESS), Planar(0.0, 0.0)
    for index, (x, y) in enumerate(SHIFTS):
        shift = Planar(x, y)
        stray = shift - last * (1 / 3)
        odds = dot(stray, stray) * (-0.5 / _SPREAD**2)
        if some(wanted & (odds > best)):
            uneven = sense_hold(surface, shape, _shifted(usual, shift), judge.inputs)
            evaluate(judge)
            odds += where(uneven, minimum(judge.outputs[0].value, 0.0), 0.0)
            better = wanted & (odds > best)
            best, chosen = where(better, odds, best), select(better, shift, chosen)
            wanted &= uneven | (index > 0)
    return chosen
