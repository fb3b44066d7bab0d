"""Following strikers and summing their impacts, as the `Judge` does in `refereeing/blows.py`.

The judge itself then rules on each blow that has settled.
"""

from leitai_agents.physics.spatial import at_point
from leitai_agents.physics.surface import height_at
from leitai_agents.physics.vectors import Vector, dot, flatten, norm
from leitai_agents.planner.objective.referee import LaneRules, cleanness
from leitai_agents.training.duels.reactions import take_blow
from leitai_agents.training.duels.state import BETWEEN, DuelPack, LaneFighter, LaneImpact
from leitai_combat.jit.formulas import some
from leitai_combat.jit.kernels import inline, kernel
from leitai_combat.jit.lanes import Lanes, Mask, maximum, select, where
from leitai_combat.refereeing.blows import (
    IMPACT_STEPS,
    KICK_HEIGHT,
    ONWARD,
    SETTLE_STEPS,
    THROW_SPEED,
    THROW_TRAVEL,
)
from leitai_combat.refereeing.clean import DRIVEN, SPOIL_IMPULSE, SPOIL_SECONDS
from leitai_combat.world.scene import STEP, TICK


@kernel
def feel(pack: DuelPack, seat: int) -> None:
    """Add the last step's contacts to the blows of one seat."""
    me, between = pack.fighters[seat], pack.worlds.colliders[BETWEEN]
    for limb in range(len(me.build.limbs)):
        for target, pair in enumerate(me.build.pairs[limb]):
            if pair >= 0 and between.pairs[pair].touching:
                contact = between.contacts[pair]
                point = pack.fighters[0].forces.body.root[0].position + contact.point
                normal = contact.normal * (1.0 - 2 * seat)
                _press(pack, seat, limb, target, point, normal, contact.force)


@inline
def _velocity(fighter: LaneFighter, capsule: int, point: Vector) -> Vector:
    """At the step's start, of a point in the world."""
    body = fighter.forces.body
    motion = fighter.motions[body.model.capsules[capsule].link].motion
    return at_point(motion, point - body.root[0].position)


@inline
def _press(
    pack: DuelPack, seat: int, limb: int, target: int, point: Vector, normal: Vector, force: Lanes
) -> None:
    me, other, least = pack.fighters[seat], pack.fighters[1 - seat], pack.limits.min_speed
    stroke, impact, part = me.strokes[limb], me.impacts[limb, target], me.build.targets[target]
    step = pack.clock[0].steps - 1
    own = dot(_velocity(me, me.build.limbs[limb].capsule, point), normal)
    speed = own - dot(_velocity(other, part.capsule, point), normal)
    meets = (force > 0) & ~impact.met & (step >= stroke.rests_until)
    meets &= (speed >= least) & (own >= speed * 0.5)
    if some(meets):
        impact.met, impact.step = impact.met | meets, where(meets, step, impact.step)
        impact.speed = where(meets, speed, impact.speed)
        _note_delivery(me, pack.limits.lanes, limb, impact, meets, step)
        impact.position = select(meets, point, impact.position)
        stroke.first_step = where(meets & ~stroke.struck, step, stroke.first_step)
        stroke.struck |= meets
    lands = (force > 0) & impact.met & (step < impact.step + IMPACT_STEPS)
    impact.impulse += where(lands, force * STEP, 0.0)
    impact.peak_force = maximum(where(lands, force, 0.0), impact.peak_force)
    if part.gives >= 0 and some(lands):
        victim = other.condition[0]
        spoils = lands & (impact.impulse * impact.clean >= SPOIL_IMPULSE)
        victim.last_hit = where(spoils, impact.step, victim.last_hit)
        take_blow(
            other, pack.limits, part.gives, lands, impact.step, impact.impulse, normal, step + 1
        )


@inline
def _note_delivery(
    me: LaneFighter, rules: LaneRules, limb: int, impact: LaneImpact, meets: Mask, step: Lanes
) -> None:
    body, own = me.forces.body, me.build.limbs[limb]
    drive, alignment, two_handed = Lanes(DRIVEN), Lanes(1.0), Mask(False)
    if not own.is_foot:
        root, centre = body.root[0].position, body.capsules[own.capsule].centre
        drive = norm(flatten(root + body.links[own.shoulder].position) - me.shoulders[limb, 0].spot)
        forearm = centre - body.links[own.elbow].position
        motion = _velocity(me, own.capsule, root + centre)
        alignment = dot(forearm, motion) / maximum(norm(forearm) * norm(motion), 1e-9)
        for index, stroke in enumerate(me.strokes):
            if index != limb and not me.build.limbs[index].is_foot:
                two_handed |= stroke.counted | stroke.struck
    since = step - me.condition[0].last_hit
    impact.drive = where(meets, drive, impact.drive)
    impact.alignment = where(meets, alignment, impact.alignment)
    impact.two_handed |= meets & two_handed
    impact.spoiled |= meets & (since > 0) & (since <= SPOIL_SECONDS / STEP)
    impact.stamina = where(meets, me.account[0].stamina, impact.stamina)
    clean = cleanness(rules, impact.speed, impact.drive, impact.alignment, impact.stamina)
    clean *= where(impact.two_handed, rules.two_handed, 1.0)
    impact.clean = clean * where(impact.spoiled, rules.spoiled, 1.0)


@kernel
def follow_strikers(pack: DuelPack, seat: int) -> Mask:
    """After a tick, count throws. Return where a blow has settled."""
    me, clock, settled = pack.fighters[seat], pack.clock[0], Mask(False)
    body, root = me.forces.body, me.forces.body.root[0]
    for index, limb in enumerate(me.build.limbs):
        stroke, place = me.strokes[index], root.position + body.capsules[limb.capsule].centre
        gain = _gain(me, pack.fighters[1 - seat], stroke.place, place)
        onward = stroke.followed & (gain >= ONWARD * TICK)
        if limb.is_foot:
            ground = height_at(pack.worlds.surface, root.site, flatten(place))
            onward &= place.z - ground >= KICK_HEIGHT
        stroke.travel = where(onward, stroke.travel + gain, 0.0)
        stroke.fast = onward & (stroke.fast | (gain >= THROW_SPEED * TICK))
        in_flight = stroke.fast & (stroke.travel >= THROW_TRAVEL)
        me.thrown[index].value += where(in_flight & ~stroke.counted, 1.0, 0.0)
        stroke.counted = in_flight
        stroke.last_in_flight = where(in_flight, clock.steps, stroke.last_in_flight)

        shoulder = newer = flatten(root.position + body.links[limb.shoulder].position)
        for tick in range(me.shoulders.shape[1] - 1, -1, -1):
            past = me.shoulders[index, tick]
            past.spot, newer = newer, select(stroke.followed, past.spot, shoulder)
        stroke.place, stroke.followed = place, True
        over = (clock.steps >= stroke.first_step + SETTLE_STEPS) | (clock.steps >= clock.bell)
        stroke.settled = stroke.struck & over
        settled |= stroke.settled
    return settled


@inline
def _gain(me: LaneFighter, other: LaneFighter, before: Vector, now: Vector) -> Lanes:
    """The most metres that a striker has gained on any critical part."""
    most, body = Lanes(-1.0), other.forces.body
    for target in me.build.targets:
        if target.gives >= 0:
            way = body.root[0].position + body.capsules[target.capsule].centre - before
            most = maximum(dot(way, now - before) / norm(way), most)
    return most
