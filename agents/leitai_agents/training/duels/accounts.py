"""What the referee keeps up at every tick: stamina, daze, fouls that build up, and who is down."""

from leitai_agents.physics.model import EDGE
from leitai_agents.physics.surface import Surface, height_at
from leitai_agents.physics.vectors import dot, flatten, norm
from leitai_agents.planner.objective.referee import tire, vigour
from leitai_agents.training.duels.state import ABOVE, SHIN, DuelPack, LaneFighter, Limits
from leitai_combat.jit.functions import flush
from leitai_combat.jit.kernels import inline, kernel
from leitai_combat.jit.lanes import Lanes, Mask, maximum, where
from leitai_combat.refereeing.fouls import CLOSING, PRESSURE_MEMORY, RUNNING, SHOVED
from leitai_combat.world.scene import STEPS_PER_TICK, TICK

_LANDING = 0.3  # seconds for which the hips go on after a fall, since no count is played out


@inline
def strength(me: LaneFighter, limits: Limits) -> Lanes:
    card = me.account[0]
    sound = (card.health * (1 - limits.weakest) + limits.weakest) * maximum(1 - card.daze, 0.0)
    return where(card.health > 0, sound * vigour(limits.lanes, card.stamina), 0.0)


@kernel
def keep_account(pack: DuelPack, seat: int) -> Mask:
    """Add a tick. Return where the fighter is down, or may have fouled."""
    me, limits = pack.fighters[seat], pack.limits
    card, condition = me.account[0], me.condition[0]
    power = condition.work * (1 / (STEPS_PER_TICK * me.build.mass))
    card.stamina, condition.work = tire(limits.lanes, card.stamina, power), 0.0
    card.daze = flush(card.daze * limits.daze)
    _find_ground(me, pack.worlds.surface, limits.platform)
    _build_up_fouls(me, pack.fighters[1 - seat], limits)
    fouls = (card.hugging >= limits.hug_seconds) | (card.fleeing >= limits.flee_seconds)
    return condition.grounded | fouls | (card.flailing >= limits.flail_throws)


@inline
def _build_up_fouls(me: LaneFighter, other: LaneFighter, limits: Limits) -> None:
    card, own, theirs = me.account[0], me.forces.body, other.forces.body
    way, velocity = theirs.root[0].position - own.root[0].position, flatten(own.root[0].velocity)
    apart = maximum(norm(flatten(way)), 1e-6)
    advance = dot(velocity, flatten(way)) / apart
    card.pressure += (advance - card.pressure * (1 / PRESSURE_MEMORY)) * TICK
    must_close = (apart > limits.flee_distance) | (norm(velocity) > limits.flee_speed)
    avoiding = (apart > SHOVED) & (advance < where(must_close, CLOSING, RUNNING))
    card.fleeing = maximum(card.fleeing + where(avoiding, TICK, -TICK), 0.0)
    throws = Lanes(0.0)
    for limb in me.thrown:
        throws += limb.value
    excess = throws - card.throws - TICK * limits.flail_rate
    card.flailing, card.throws = maximum(card.flailing + excess, 0.0), throws
    chests = way + theirs.capsules[other.build.chest].centre - own.capsules[me.build.chest].centre
    close = norm(flatten(chests)) < limits.hug_distance
    card.hugging = maximum(card.hugging + where(close, TICK, -TICK), 0.0)


@inline
def _find_ground(me: LaneFighter, surface: Surface, platform: bool) -> None:
    """As `Postures` does: feet may touch all but the floor below a platform, and shins a step."""
    forces, root = me.forces, me.forces.body.root[0]
    under = height_at(surface, root.site, flatten(root.position))
    landing = height_at(surface, root.site, flatten(root.position + root.velocity * _LANDING))
    grounded, off = root.position.z - under < me.build.down_height, (under == 0) | (landing == 0)
    for index, place in enumerate(me.build.probes):
        if forces.touching[index] and forces.body.model.probes[index].kind <= EDGE:
            contact = forces.contacts[index]
            ground = height_at(surface, root.site, flatten(root.position + contact.point))
            on_floor = (contact.mass > 0) & (ground == 0)
            if place == ABOVE or (place == SHIN and platform):
                grounded |= contact.mass > 0
            elif place == SHIN or platform:
                grounded |= on_floor
            off |= on_floor
    me.condition[0].grounded, me.condition[0].off = grounded, off & platform
