"""Where a striker's path meets an opponent's: what it touches first, how soon and how fast.

Touches are found by sweeping the striker along its path past the opponent's capsules. That misses
no fast glove between ticks, tells a near miss from a wide one, and lets one rollout be tried
against several forecasts of the opponent.
"""

from dataclasses import replace

from leitai_agents.physics.vectors import Vector, dot, flatten, norm
from leitai_agents.planner.paths import Parts, Paths
from leitai_combat.jit.formulas import formula, some
from leitai_combat.jit.kernels import inline, kernel
from leitai_combat.jit.lanes import Composite, Lanes, Mask, clip, maximum, minimum, select, where
from leitai_combat.refereeing.clean import DRIVE_TICKS
from leitai_combat.world.scene import TICK

FAR = 0.2
"""Clearances are measured up to this many metres."""
SKIN = 0.005
"""Surfaces this close are touching."""
_SUBSTEPS = 3


@formula
class Touch(Composite):
    gap: Lanes
    """The least clearance to a critical part; negative for a hit."""
    part: Lanes
    """Which of the critical parts."""
    time: Lanes
    """Of first touching it, or of passing nearest."""
    speed: Lanes
    """The closing speed then, or the striker's own speed for a miss."""
    alignment: Lanes
    """The cosine between the striker's motion and its forearm, then."""
    drive: Lanes
    """The metres that its shoulder had just moved."""
    cover: Lanes
    """The least clearance to a blocker up to then; negative for a block."""
    blocker: Lanes
    """Which of the blockers."""


@formula
def _with_gap(touch: Touch, gap: Lanes) -> Touch:
    return replace(touch, gap=gap)


@formula
def _approach(
    before: Vector, after: Vector, half: Vector, reach: Lanes | float
) -> tuple[Lanes, Lanes]:
    """The least clearance as a glove goes from one place to another, both from a capsule's centre;
    and its closing speed when first within `reach` of the axis."""

    def distance(point: Vector) -> Lanes:
        return norm(point - half * clip(dot(point, half) / (dot(half, half) + 1e-9), -1.0, 1.0))

    least, closing, nearing = distance(before), Lanes(0.0), Mask(True)
    for substep in range(1, _SUBSTEPS + 1):
        now = distance(before + (after - before) * (substep / _SUBSTEPS))
        nearing &= now < least
        arriving = nearing & ((least > reach) | (closing == 0))
        closing = where(arriving, (least - now) * (_SUBSTEPS / TICK), closing)
        least = where(nearing, now, least)
    return where(closing > 0, least - reach, FAR), closing


@inline
def _pass_by(
    start: Vector,
    end: Vector,
    radius: float,
    paths: Paths,
    parts: Parts,
    tick: int,
    part: int,
    live: Mask,
) -> tuple[Lanes, Lanes]:
    """`_approach` during one tick, for the `live` lanes in which the part is near."""
    before, pose = start - paths.parts[tick, part].centre, paths.parts[tick + 1, part]
    near = live & (dot(before, before) < (radius + parts.reach[part] + SKIN + FAR) ** 2)
    if not some(near):
        return Lanes(FAR), Lanes(0.0)
    gap, closing = _approach(
        before, end - pose.centre, pose.half, radius + parts.radius[part] + SKIN
    )
    return where(near, minimum(gap, FAR), FAR), closing


@inline
def _drive(own: Paths, limb: int, time: int) -> Lanes:
    """Before the rollout began, the shoulder is taken to have moved as it has since."""
    since = max(time - DRIVE_TICKS, 0)
    moved = norm(flatten(own.shoulders[time, limb].place - own.shoulders[since, limb].place))
    return moved * (DRIVE_TICKS / (time - since))


@kernel
def sweep(
    own: Paths,
    mine: Parts,
    limb: int,
    other: Paths,
    parts: Parts,
    min_speed: float,
    solid: bool,
) -> Touch:
    """Only motion at `min_speed` or more counts, until the glove is through its first hit.

    A `solid` opponent stops a glove within a tick, so there the last tick's speed counts too.
    """
    striker, forearm, last_speed = mine.strikers[limb], mine.forearms[limb], Lanes(0.0)
    radius = mine.radius[striker]
    touch, through = Touch(FAR, 0.0, 0.0, 0.0, 0.0, 0.0, FAR, 0.0), Mask(False)
    cover, blocker = Lanes(FAR), Lanes(0.0)
    for tick in range(len(own.moments) - 1):
        start, end = own.parts[tick, striker].centre, own.parts[tick + 1, striker].centre
        mean_speed = maximum(norm(end - start) * (1 / TICK), 1e-6)
        speed, last_speed = maximum(mean_speed, where(solid, last_speed, 0.0)), mean_speed
        gap_before = least = touch.gap
        live = ~through & (speed >= min_speed)
        if some(live):
            along = start - own.parts[tick, forearm].centre
            alignment = dot(along, end - start) / maximum(norm(along) * mean_speed * TICK, 1e-9)
            drive = _drive(own, limb, tick + 1)
            for index, part in enumerate(parts.blockers):
                gap, _ = _pass_by(start, end, radius, other, parts, tick, part, live)
                cover, blocker = minimum(gap, cover), where(gap < cover, index, blocker)
            for index, part in enumerate(parts.critical):
                gap, closing = _pass_by(start, end, radius, other, parts, tick, part, live)
                closing = speed * where(gap < 0, closing / mean_speed, 1.0)
                found = Touch(
                    gap, index, (tick + 1) * TICK, closing, alignment, drive, cover, blocker
                )
                touch = select((gap < least) & (gap_before > 0), found, touch)
                least = minimum(gap, least)
            touch = _with_gap(touch, least)
        through |= (gap_before < 0) & (least == gap_before)
    return select(touch.gap < FAR, touch, Touch(FAR, 0.0, 0.0, 0.0, 0.0, 0.0, cover, blocker))
