"""The referee's rules on stamina and clean punching, in lanes.

`refereeing/stamina.py` and `refereeing/clean.py` are the originals, and tests hold these to them.
"""

from leitai_combat.jit.functions import square
from leitai_combat.jit.kernels import inline
from leitai_combat.jit.lanes import Lanes, clip, maximum, minimum, where
from leitai_combat.jit.structs import Struct
from leitai_combat.refereeing.clean import DRIVEN, KNUCKLES, SLAP, STILL
from leitai_combat.rules import Rules
from leitai_combat.world.scene import TICK


class LaneRules(Struct):
    steady_power: float
    reserve: float
    recovery_seconds: float
    weakest: float
    full_speed: float
    full_stamina: float
    arm_punch: float
    slap: float
    two_handed: float
    spoiled: float


def lane_rules(rules: Rules) -> LaneRules:
    stamina, hits = rules.stamina, rules.hits
    return LaneRules(
        steady_power=stamina.steady_power,
        reserve=stamina.reserve,
        recovery_seconds=stamina.recovery_seconds,
        weakest=stamina.weakest,
        full_speed=max(hits.full_speed, 1e-6),
        full_stamina=hits.full_stamina,
        arm_punch=hits.arm_punch,
        slap=hits.slap,
        two_handed=hits.two_handed,
        spoiled=hits.spoiled,
    )


@inline
def tire(rules: LaneRules, stamina: Lanes, power: Lanes) -> Lanes:
    """After a tick at `power` watts for each kilogram."""
    drained = maximum(stamina - (power - rules.steady_power) * (TICK / rules.reserve), 0.0)
    rested = stamina + (1.0 - stamina) * (TICK / rules.recovery_seconds)
    return where(power > rules.steady_power, drained, rested)


@inline
def vigour(rules: LaneRules, stamina: Lanes) -> Lanes:
    return 1.0 - square(1.0 - stamina) * (1 - rules.weakest)


@inline
def cleanness(
    rules: LaneRules, speed: Lanes, drive: Lanes, alignment: Lanes, stamina: Lanes
) -> Lanes:
    """Of a blow that is neither two-handed nor spoiled."""
    knuckles = clip((alignment - SLAP) * (1 / (KNUCKLES - SLAP)), 0.0, 1.0)
    fast = square(minimum(speed * (1 / rules.full_speed), 1.0))
    heavy = clip((drive - STILL) * (1 / (DRIVEN - STILL)), 0.0, 1.0)
    fresh = where(stamina < rules.full_stamina, stamina / max(rules.full_stamina, 1e-6), 1.0)
    weight = heavy * (1 - rules.arm_punch) + rules.arm_punch
    return (knuckles * (1 - rules.slap) + rules.slap) * fast * weight * fresh
