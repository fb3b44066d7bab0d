"""The objective: named terms, each a function of the paths in a rollout. Higher is better."""

import numpy as np
from msgspec.structs import asdict

from leitai_agents.control.move_plans import free_joints
from leitai_agents.control.state import CROUCH, FORWARD, GOAL, LEFT
from leitai_agents.control.step import DEAD_ZONE
from leitai_agents.physics.surface import Surface, height_at
from leitai_agents.physics.vectors import Planar, Quaternion, dot, flatten, norm
from leitai_agents.planner.objective.drift import Preferences
from leitai_agents.planner.objective.principles import Principle, closeness, discount, outcome
from leitai_agents.planner.objective.referee import LaneRules, cleanness, lane_rules, tire
from leitai_agents.planner.objective.sweeps import Touch, sweep
from leitai_agents.planner.paths import FEET, Parts, Paths, find_parts
from leitai_agents.strategy.schema import Strategy
from leitai_agents.terms import TERMS
from leitai_combat.arrays import Floats, Ints, Singles
from leitai_combat.body.body import Body
from leitai_combat.jit.formulas import formula
from leitai_combat.jit.functions import hypot, square
from leitai_combat.jit.kernels import inline, kernel
from leitai_combat.jit.lanes import Composite, Lanes, Mask, clip, maximum, select, where
from leitai_combat.jit.structs import Struct
from leitai_combat.jit.tables import Cell, Row, Table, gather
from leitai_combat.rules import Rules
from leitai_combat.world.scene import MAX_SEATS, TICK

ATTACK, DEFENCE, IMPACT, GUARD, RANGE, BALANCE, EFFORT, ROPES, CIRCLING, CROWD, STAMINA = range(11)

HEAD_PARTS = ("head", "neck")
FULL_SPEED = 4.5
"""The closing speed, in m/s, at which a clean hit on the best part has an `impact` of one."""
HEAD_MASS, TRUNK_MASS = 1.5, 2.8
"""The N·s that a hit gives for each m/s of closing speed."""
GRAZE = 0.4
"""The share of its own speed at which a near miss would close, if it did touch."""
UNSEEN, SEEN = 0.1, 0.26
"""Seconds until a touch, from one that is too quick to answer to one that leaves time."""
UNLIKELY = 0.02
"""Odds below which a forecast is ignored."""
STEPPING = 0.25
"""The effort of stepping at all."""
STARTING = 1.5
"""The effort of leaving the guard, or a fighter would duck and slip for no reason."""
NEAR_ENOUGH = 0.07
"""Metres off the preferred range that cost nothing, or a fighter would march to mend every inch."""
CRAMPED = 1.5
"""How much more a metre costs within a leg's length of the opponent, where feet tangle."""

ELBOW_ROOM = 1.1
"""Metres to keep from the hips of a fighter who is not the opponent."""
FAR_AWAY = 1e6

_CAPTURE = 0.3  # seconds of its velocity that carry the centre of mass to its capture point
_LEAN = 0.07  # a tilt that any move may have, or one that leans would be chosen for its allowance
_BASE = 0.25  # metres from between the feet within which a step catches that point


class Hand(Row):
    """One striker's fitness under each principle, and the fight mode that they set."""

    attack: Lanes
    defence: Lanes
    impact: Lanes
    landed: Lanes
    """The chance that it lands."""
    taken: Lanes
    """The hits that came nearest to being stopped by its limb."""
    attacking: Mask


@formula
class Landing(Composite):
    """A fighter's likeliest hit in a rollout."""

    chance: Lanes
    time: Lanes


class Encounter(Struct):
    """A pack of our rollouts, and the ways that the opponent may go, the best reading first."""

    route: Table[Cell]
    own: Paths
    others: tuple[Paths, ...]
    odds: Floats
    together: bool
    """Whether the first of `others` was simulated in contact with `own`."""
    cover: Paths
    """The opponent's defence, and the `wariness` or odds that it answers a slow strike with it."""
    wariness: float


class Objective(Struct):
    """What a fighter wants. Only `weights`, `stamina`, `novelty` and `bystanders` change."""

    weights: Floats
    attack: Principle
    defence: Principle
    own: Parts
    other: Parts
    worth: Singles
    """Of a hit with each striker on each of the opponent's critical parts."""
    stakes: Singles
    """Of a hit on each of our own."""
    respect: float
    """The weight of an opponent's impact within the defence principle."""
    rules: LaneRules
    stamina: Floats
    """Ours, and the opponent's."""
    novelty: Singles
    """What a hit with each move is worth, for how lately it was thrown; the last is for no move."""
    tiring: float
    mass: float
    free: Ints
    guard: Floats
    height: float
    tilts: Singles
    """How far each move may tilt the hips; the last is for no move."""
    half_ring: float
    surface: Surface
    bystanders: Floats
    """(x, y) of each other fighter, or FAR_AWAY."""
    hands: Table[Hand]
    """What `score` found; and likewise the `terms`, unweighted."""
    terms: Table[Cell]


def build_objective(
    strategy: Strategy,
    rules: Rules,
    surface: Surface,
    bodies: tuple[Body, Body],
    guard: Floats,
    tilts: Floats,
) -> Objective:
    (body, other), style, points = bodies, strategy.style, rules.hits.points
    points = {
        part: value * (HEAD_MASS if part in HEAD_PARTS else TRUNK_MASS)
        for part, value in points.items()
    }
    points = {part: value / (max(points.values()) or 1) for part, value in points.items()}
    worth = [
        points[part] * (style.head if part in HEAD_PARTS else style.body)
        for part in other.roles.critical
    ]
    liking = [1 if one in body.hands else style.kicks for one in body.roles.strikers]
    return Objective(
        weights=np.zeros(len(TERMS)),
        attack=Principle(**asdict(strategy.attack)),
        defence=Principle(**asdict(strategy.defence)),
        own=find_parts(body),
        other=find_parts(other),
        worth=np.outer(liking, worth).astype(np.float32),
        stakes=np.array([points[part] for part in body.roles.critical], np.float32),
        respect=style.respect,
        rules=lane_rules(rules),
        stamina=np.ones(2),
        novelty=np.ones(len(tilts) + 1, np.float32),
        tiring=style.tiring,
        mass=body.mass,
        free=free_joints(body),
        guard=guard.copy(),
        height=float(body.roles.stance.height),
        tilts=np.maximum(np.append(tilts, 0), _LEAN).astype(np.float32),
        half_ring=rules.ring_size / 2,
        surface=surface,
        bystanders=np.full((MAX_SEATS - 2, 2), FAR_AWAY),
        hands=Hand.table(len(body.roles.strikers)),
        terms=Cell.table(len(TERMS)),
    )


@inline
def impact_of(rules: LaneRules, touch: Touch, is_foot: bool, stamina: float) -> Lanes:
    """The clean closing speed that a touch promises."""
    speed = where(touch.gap < 0, 1.0, GRAZE) * touch.speed
    drive, alignment = where(is_foot, 1.0, touch.drive), where(is_foot, 1.0, touch.alignment)
    return speed * cleanness(rules, speed, drive, alignment, Lanes(stamina)) * (1 / FULL_SPEED)


@formula
def _likelier(one: Landing, other: Landing) -> Landing:
    return select(other.chance > one.chance, other, one)


@inline
def _unspoiled(rules: LaneRules, time: Lanes, theirs: Landing) -> Lanes:
    """The share that is left of a blow at `time`, if the other fighter's may land first."""
    return 1.0 - where(theirs.time < time, theirs.chance, 0.0) * (1 - rules.spoiled)


@inline
def _draw_near(objective: Objective, own: Paths, likely: Paths) -> None:
    """Begin each hand's fitness with the principles' exponentials."""
    mine, theirs = objective.own, objective.other
    for arm, hand in enumerate(objective.hands):
        hand.attack = hand.defence = hand.impact = hand.landed = hand.taken = 0.0
        for index, part in enumerate(theirs.critical):
            if objective.worth[arm, index] > 0:
                near = closeness(objective.attack, own, mine.strikers[arm], likely, part)
                hand.attack = maximum(hand.attack, near)
        for striker in theirs.strikers:
            near = closeness(objective.defence, own, mine.forearms[arm], likely, striker)
            hand.defence = maximum(hand.defence, near)


@inline
def _strike(
    objective: Objective,
    own: Paths,
    other: Paths,
    odds: tuple[Lanes, Lanes],
    solid: bool,
    theirs: Landing,
) -> Landing:
    """`odds` are those of this forecast, for a quick touch and for a slow one."""
    attack, rules, ours = objective.attack, objective.rules, Landing(0.0, 0.0)
    for arm, hand in enumerate(objective.hands):
        touch = sweep(own, objective.own, arm, other, objective.other, attack.min_speed, solid)
        slowness = clip((touch.time - UNSEEN) * (1 / (SEEN - UNSEEN)), 0.0, 1.0)
        chance = odds[0] + (odds[1] - odds[0]) * slowness
        blocked, landed = outcome(attack, touch, solid, True)
        worth = gather(objective.worth, arm, touch.part)
        hit = where(worth > 0, chance * landed * discount(attack, touch), 0.0)
        hit *= _unspoiled(rules, touch.time, theirs)
        hand.attack += hit * attack.bonus - chance * blocked * attack.penalty
        hand.landed += hit
        hand.impact += (
            hit
            * worth
            * impact_of(rules, touch, objective.own.strikers[arm] < FEET, objective.stamina[0])
        )
        ours = _likelier(ours, Landing(landed, touch.time))
    return ours


@inline
def _withstand(
    objective: Objective, own: Paths, other: Paths, odds: Lanes, solid: bool
) -> tuple[Lanes, Landing]:
    """Credit each block to its limb, and return the charge for being hit."""
    defence, hurt, theirs = objective.defence, Lanes(0.0), Landing(0.0, 0.0)
    for index, striker in enumerate(objective.other.strikers):
        touch = sweep(other, objective.other, index, own, objective.own, defence.min_speed, solid)
        blocked, chance = outcome(defence, touch, solid, False)
        landed = chance * discount(defence, touch)
        harm = gather(objective.stakes, touch.part) * impact_of(
            objective.rules, touch, striker < FEET, objective.stamina[1]
        )
        hurt += (harm * objective.respect + defence.penalty) * odds * landed
        theirs = _likelier(theirs, Landing(chance, touch.time))
        limb = (
            gather(objective.own.limb_of, touch.blocker)
            if len(objective.own.blockers)
            else Lanes(0.0)
        )
        for arm, hand in enumerate(objective.hands):
            hand.taken += where(limb == arm, odds * landed, 0.0)
            hand.defence += where(limb == arm, odds * blocked * defence.bonus, 0.0)
    return hurt, theirs


@inline
def _principles(objective: Objective, encounter: Encounter) -> None:
    """Each hand serves the fitter principle, and one hand at most attacks.

    Touches are averaged over the forecasts. Being hit is charged outside that choice, or a fighter
    could escape the charge by calling both hands attackers.
    """
    own, weights, hurt = encounter.own, objective.weights, Lanes(0.0)
    _draw_near(objective, own, encounter.others[0])
    for index, other in enumerate(encounter.others):
        if encounter.odds[index] >= UNLIKELY:
            odds = where(other.moments[-1].diverged, 0.0, encounter.odds[index])
            solid = encounter.together and index == 0
            charge, theirs = _withstand(objective, own, other, odds, solid)
            unanswered = (odds, odds * (1 - encounter.wariness))
            ours = _strike(objective, own, other, unanswered, solid, theirs)
            hurt += charge * _unspoiled(objective.rules, theirs.time, ours)
    if encounter.wariness >= UNLIKELY:
        answered = (Lanes(0.0), Lanes(encounter.wariness))
        _strike(objective, own, encounter.cover, answered, False, Landing(0.0, 0.0))

    attacker, lead = Lanes(-1.0), Lanes(0.0)
    for arm, hand in enumerate(objective.hands):
        margin = hand.attack * weights[ATTACK] - hand.defence * weights[DEFENCE]
        attacker, lead = where(margin > lead, arm, attacker), maximum(margin, lead)
    attack, defence, impact = Lanes(0.0), -hurt, Lanes(0.0)
    for arm, hand in enumerate(objective.hands):
        hand.attacking = attacking = attacker == arm
        attack, impact = (
            where(attacking, hand.attack, attack),
            where(attacking, hand.impact, impact),
        )
        defence += where(attacking, 0.0, hand.defence)
    goal = encounter.route[GOAL].value
    impact *= gather(objective.novelty, where(goal < -0.5, len(objective.novelty) - 1, goal + 0.5))
    terms = objective.terms
    terms[ATTACK].value, terms[DEFENCE].value, terms[IMPACT].value = attack, defence, impact


@inline
def _guard(objective: Objective, own: Paths) -> Lanes:
    """Minus the squared radians by which trunk and arms stray from the guard, above all late."""
    total, weights, times = Lanes(0.0), 0.0, len(own.moments)
    for time in range(1, times):
        weight = 0.25 + (time / times) ** 3
        weights += weight
        for joint in objective.free:
            total += square(own.angles[time, joint].value - objective.guard[joint]) * weight
    return total * (-1 / weights)


@formula
def off_range(apart: Planar, distance: Lanes | float) -> Lanes:
    """Minus the metres between a distance and the preferred one, rounded near zero."""
    return 0.08 - hypot(norm(apart) - distance, 0.08)


@formula
def tilt(orientation: Quaternion) -> Lanes:
    """About the squared radians by which the hips are out of level."""
    return 4 * (square(orientation.axis.x) + square(orientation.axis.y))


@inline
def _balance(objective: Objective, own: Paths, goal: Lanes) -> Lanes:
    """Minus the final tilt of the hips and their sinking, beyond what a move or a crouch needs; and
    how far the body is toppling past its feet."""
    end, last = own.moments[-1], len(own.moments) - 1
    meant = where(goal < -0.5, _LEAN, gather(objective.tilts, goal + 0.5))
    height = end.hips.z - height_at(objective.surface, Lanes(0.0), flatten(end.hips))
    sunk = maximum(0.8 * objective.height - height, 0.0)
    travel = end.centre_of_mass - own.moments[-2].centre_of_mass
    feet = (own.parts[last, 0].centre + own.parts[last, 1].centre) * 0.5
    toppling = maximum(
        norm(flatten(end.centre_of_mass + travel * (_CAPTURE / TICK) - feet)) - _BASE, 0.0
    )
    return (
        -maximum(tilt(end.orientation) - meant, 0.0) - square(sunk) * 25.0 - square(toppling) * 8.0
    )


@inline
def _effort(objective: Objective, own: Paths, route: Table[Cell]) -> Lanes:
    """Minus the mean squared joint rates, in tens of rad/s, and the cost of the footwork."""
    total, ticks = Lanes(0.0), len(own.moments) - 1
    for tick in range(ticks):
        for joint in objective.free:
            total += square(own.angles[tick + 1, joint].value - own.angles[tick, joint].value)
    velocity = Planar(route[FORWARD].value, route[LEFT].value)
    walking = dot(velocity, velocity) * 0.3 + route[CROUCH].value * 2.0
    walking += where(norm(velocity) > DEAD_ZONE, STEPPING, 0.0)
    starting = where(route[GOAL].value > 0.5, STARTING, 0.0)
    return total * (-1 / ticks / (10 * TICK) ** 2) - walking - starting


@inline
def _stamina(objective: Objective, own: Paths) -> Lanes:
    """The stamina gained or lost, at a price that rises as it runs out."""
    now: float = objective.stamina[0]
    then = Lanes(now)
    for time in range(1, len(own.moments)):
        then = tire(objective.rules, then, own.moments[time].power * (1 / objective.mass))
    return (then - now) * (1 + objective.tiring * (1 - now))


@inline
def _ropes(objective: Objective, end: Planar) -> Lanes:
    """Minus the squared metres by which the fighter ends within 1.2 m of each rope."""
    inside = objective.half_ring - 1.2
    return -square(maximum(abs(end.x) - inside, 0.0)) - square(maximum(abs(end.y) - inside, 0.0))


@inline
def _crowd(objective: Objective, end: Planar) -> Lanes:
    """Minus the squared metres by which it ends too near each bystander."""
    total = Lanes(0.0)
    for index in range(len(objective.bystanders)):
        other = Planar(objective.bystanders[index, 0], objective.bystanders[index, 1])
        total -= square(maximum(ELBOW_ROOM - norm(end - other), 0.0))
    return total


@kernel
def score(objective: Objective, encounter: Encounter, wanted: Preferences) -> None:
    """Fill the objective's `hands` and `terms`."""
    own, route, terms = encounter.own, encounter.route, objective.terms
    end, their_end = flatten(own.moments[-1].hips), flatten(encounter.others[0].moments[-1].hips)
    _principles(objective, encounter)
    terms[GUARD].value = _guard(objective, own)
    near = clip(norm(end - their_end), wanted.distance - NEAR_ENOUGH, wanted.distance + NEAR_ENOUGH)
    cramped = maximum(min(objective.height, wanted.distance) - norm(end - their_end), 0.0)
    terms[RANGE].value = off_range(end - their_end, near) - cramped * CRAMPED
    terms[BALANCE].value = _balance(objective, own, route[GOAL].value)
    terms[EFFORT].value = _effort(objective, own, route)
    terms[STAMINA].value = _stamina(objective, own)
    terms[ROPES].value = _ropes(objective, end)
    terms[CIRCLING].value = -square(route[LEFT].value - wanted.circling)
    terms[CROWD].value = _crowd(objective, end)
