"""The objective: named terms, each a function of the paths in a rollout. Higher is better."""

import math
from typing import NamedTuple

import numpy as np
from msgspec.structs import asdict

from leitai_agents.control.move_plans import CROUCH, FORWARD, LEFT, free_joints, goal_of
from leitai_agents.planner.move_profiles import tilt
from leitai_agents.planner.objective.drift import new_preferences
from leitai_agents.planner.objective.principles import Principle, blocked, closeness, landed
from leitai_agents.planner.objective.sweeps import sweep
from leitai_agents.planner.rollouts import Parts, Paths
from leitai_agents.strategy.schema import Strategy
from leitai_agents.terms import TERMS
from leitai_combat.arrays import Floats, Ints, Record
from leitai_combat.body.body import ROOT_QPOS, Body
from leitai_combat.jit.kernels import kernel
from leitai_combat.rules import Rules
from leitai_combat.world.ground import Ground
from leitai_combat.world.heights import Terrain, ground_height
from leitai_combat.world.scene import MAX_SEATS, TICK

ATTACK, DEFENCE, IMPACT, GUARD, RANGE, BALANCE, EFFORT, ROPES, CIRCLING, CROWD = range(len(TERMS))

HEAD_PARTS = ("head", "neck")
FULL_SPEED = 5.0
"""The closing speed, in m/s, at which `impact` is one."""
GRAZE = 0.4
"""The share of its own speed at which a near miss would close, if it did touch."""

ELBOW_ROOM = 1.1
"""Metres to keep from the hips of a fighter who is not the opponent."""
FAR_AWAY = 1e6

_AMOUNTS = ("attack", "defence", "impact", "landed", "taken")
HAND = np.dtype([*((name, "f8") for name in _AMOUNTS), ("attacking", "?")], align=True)
"""One hand's fitness under each principle, and the fight mode that they set; the chance that it
lands; and the hits that came nearest to being stopped by its arm."""


class Objective(NamedTuple):
    """What a fighter wants. Only `mood` and `bystanders` change during a bout."""

    weights: Floats
    attack: Principle
    defence: Principle
    own: Parts
    other: Parts
    worth: Floats
    """Of a hit with each striker on each of the opponent's critical parts."""
    stakes: Floats
    """Of a hit on each of our own."""
    respect: float
    """The weight of an opponent's impact within the defence principle."""
    free: Ints
    their_free: Ints
    guard: Floats
    height: float
    tilts: Floats
    half_ring: float
    terrain: Terrain
    mood: Record
    bystanders: Floats
    """(x, y) of each other fighter, or FAR_AWAY."""


def build_objective(
    strategy: Strategy,
    rules: Rules,
    ground: Ground,
    bodies: tuple[Body, Body],
    parts: tuple[Parts, Parts],
    tilts: Floats,
) -> Objective:
    (body, other), style, points = bodies, strategy.style, rules.hits.points
    points = {part: value / (max(points.values()) or 1) for part, value in points.items()}
    worth = [
        points[part] * (style.head if part in HEAD_PARTS else style.body)
        for part in other.roles.critical
    ]
    return Objective(
        np.array([strategy.weights[name] for name in TERMS]),
        Principle(**asdict(strategy.attack)),
        Principle(**asdict(strategy.defence)),
        *parts,
        np.outer([1 if one in body.hands else style.kicks for one in body.roles.strikers], worth),
        np.array([points[part] for part in body.roles.critical]),
        style.respect,
        free_joints(body),
        free_joints(other),
        body.guard,
        body.roles.stance.height,
        tilts,
        rules.ring_size / 2,
        ground.terrain,
        new_preferences(style),
        np.full((MAX_SEATS - 2, 2), FAR_AWAY),
    )


@kernel
def _impact(touch: Record) -> float:
    squared: float = ((1.0 if touch.gap < 0 else GRAZE) * touch.speed / FULL_SPEED) ** 2
    return squared


@kernel
def _principles(
    objective: Objective,
    own: Paths,
    rollout: int,
    other: Paths,
    first: int,
    odds: Floats,
    touch: Record,
    hands: Record,
    terms: Floats,
) -> None:
    """Each hand serves the fitter principle, and one hand at most attacks.

    Touches are averaged over the forecasts from `first` on. Being hit is charged outside that
    choice, or a fighter could escape the charge by calling both hands attackers.
    """
    attack, defence, mine, theirs = (
        objective.attack,
        objective.defence,
        objective.own,
        objective.other,
    )
    centres, axes, likely = own.centres[rollout], own.axes[rollout], other.centres[first]
    for arm, hand in enumerate(hands):
        hand.attack = hand.defence = hand.impact = hand.landed = hand.taken = 0.0
        for part in range(theirs.critical):
            near = closeness(attack, centres[:, mine.strikers[arm]], likely[:, part])
            hand.attack = max(hand.attack, near * (objective.worth[arm, part] > 0))
        for striker in theirs.strikers:
            near = closeness(defence, centres[:, mine.forearms[arm]], likely[:, striker])
            hand.defence = max(hand.defence, near)

    hurt = 0.0
    for index, chance in enumerate(odds):
        if chance < 0.02 or not other.valid[first + index]:
            continue
        their_centres, their_axes = other.centres[first + index], other.axes[first + index]
        for arm, striker in enumerate(mine.strikers):
            glove, radius = centres[:, striker], mine.radius[striker]
            sweep(glove, radius, theirs, their_centres, their_axes, attack.min_speed, touch)
            worth = objective.worth[arm, touch.part]
            hit = chance * landed(attack, touch) * (worth > 0)
            hands[arm].attack += attack.bonus * hit - attack.penalty * chance * blocked(
                attack, touch
            )
            hands[arm].landed += hit
            hands[arm].impact += hit * worth * _impact(touch)
        for striker in theirs.strikers:
            glove, radius = their_centres[:, striker], theirs.radius[striker]
            sweep(glove, radius, mine, centres, axes, defence.min_speed, touch)
            harm = objective.stakes[touch.part] * _impact(touch)
            hit = chance * landed(defence, touch)
            hurt += (defence.penalty + objective.respect * harm) * hit
            hands[mine.arm_of[touch.blocker]].taken += hit
            stopped = defence.bonus * chance * blocked(defence, touch)
            hands[mine.arm_of[touch.blocker]].defence += stopped

    attacker, lead = -1, 0.0
    for arm, hand in enumerate(hands):
        margin = objective.weights[ATTACK] * hand.attack - objective.weights[DEFENCE] * hand.defence
        if margin > lead:
            attacker, lead = arm, margin
    terms[ATTACK], terms[DEFENCE], terms[IMPACT] = 0.0, -hurt, 0.0
    for arm, hand in enumerate(hands):
        hand.attacking = arm == attacker
        if hand.attacking:
            terms[ATTACK], terms[IMPACT] = hand.attack, hand.impact
        else:
            terms[DEFENCE] += hand.defence


@kernel
def _guard(objective: Objective, qpos: Floats) -> float:
    """Minus the squared radians by which trunk and arms stray from the guard, above all late."""
    total = weights = 0.0
    for step in range(1, len(qpos)):
        weight = 0.25 + (step / len(qpos)) ** 3
        weights += weight
        for joint in objective.free:
            total += weight * (qpos[step, ROOT_QPOS + joint] - objective.guard[joint]) ** 2
    return -total / weights


@kernel
def _range(objective: Objective, end: Floats, other_end: Floats) -> float:
    """Minus the metres between the final distance and the preferred one, rounded near zero."""
    distance = math.hypot(end[0] - other_end[0], end[1] - other_end[1])
    return 0.08 - math.hypot(distance - objective.mood[0].distance, 0.08)


@kernel
def _balance(objective: Objective, end: Floats, goal: int) -> float:
    """Minus the final tilt of the hips and their sinking, beyond what a kick or a crouch needs."""
    meant = objective.tilts[goal] if 0 <= goal < len(objective.tilts) else 0.0
    sunk = max(
        0.0, 0.8 * objective.height - end[2] + ground_height(objective.terrain, end[0], end[1])
    )
    lost: float = max(0.0, tilt(end) - meant) + 25 * sunk**2
    return -lost


@kernel
def _effort(objective: Objective, qpos: Floats, plan: Floats) -> float:
    """Minus the mean squared joint rates, in tens of rad/s, and the cost of the footwork."""
    total = 0.0
    for step in range(1, len(qpos)):
        for joint in objective.free:
            total += (qpos[step, ROOT_QPOS + joint] - qpos[step - 1, ROOT_QPOS + joint]) ** 2
    total *= (1 + objective.mood[0].fatigue) / (len(qpos) - 1) / (10 * TICK) ** 2
    spent: float = total + 0.3 * (plan[FORWARD] ** 2 + plan[LEFT] ** 2) + 2 * plan[CROUCH]
    return -spent


@kernel
def _ropes(objective: Objective, end: Floats) -> float:
    """Minus the squared metres by which the fighter ends within 1.2 m of each rope."""
    inside = objective.half_ring - 1.2
    near: float = max(0.0, abs(end[0]) - inside) ** 2 + max(0.0, abs(end[1]) - inside) ** 2
    return -near


@kernel
def _crowd(objective: Objective, end: Floats) -> float:
    """Minus the squared metres by which it ends too near each bystander."""
    near = 0.0
    for other in objective.bystanders:
        near += max(0.0, ELBOW_ROOM - math.hypot(end[0] - other[0], end[1] - other[1])) ** 2
    return -near


@kernel
def score(
    objective: Objective,
    plans: Floats,
    own: Paths,
    other: Paths,
    odds: Floats,
    paired: bool,
    touch: Record,
    hands: Record,
    terms: Floats,
    totals: Floats,
) -> None:
    """Fill each plan's `hands`, weighted `terms` and total. A diverged rollout scores -inf.

    Each rollout meets all of `other` at its `odds`, or, if `paired`, only the row of its own.
    """
    for rollout, plan in enumerate(plans):
        row, first = terms[rollout], rollout if paired else 0
        qpos = own.qpos[rollout]
        _principles(objective, own, rollout, other, first, odds, touch[0], hands[rollout], row)
        row[GUARD] = _guard(objective, qpos)
        row[RANGE] = _range(objective, qpos[-1], other.qpos[first, -1])
        row[BALANCE] = _balance(objective, qpos[-1], goal_of(plan))
        row[EFFORT] = _effort(objective, qpos, plan)
        row[ROPES] = _ropes(objective, qpos[-1])
        row[CIRCLING] = -((plan[LEFT] - objective.mood[0].circling) ** 2)
        row[CROWD] = _crowd(objective, qpos[-1])
        total = 0.0
        for term in range(len(row)):
            row[term] *= objective.weights[term]
            total += row[term]
        totals[rollout] = total if own.valid[rollout] and math.isfinite(total) else -math.inf
