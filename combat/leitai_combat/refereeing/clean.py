"""Clean punching: the share of a hit's impulse that counts, for points and for damage."""

import math

import msgspec

from leitai_combat.records.events import Flaw
from leitai_combat.rules import Hits

SLAP, KNUCKLES = 0.15, 0.6
"""Cosines between a glove's motion and its forearm, from a pure slap to a true punch."""
DRIVE_TICKS = 8
STILL, DRIVEN = 0.1, 0.2
"""Metres that the shoulder moves over the floor in those ticks before contact, from an arm punch to
a blow with the body's weight behind it."""
SPOIL_SECONDS, SPOIL_IMPULSE = 0.2, 1.5
"""A hit is spoiled if its thrower took one this shortly before, of this many clean N·s or more."""
_FLAWED = 0.5  # the share below which a flaw is named


class Delivery(msgspec.Struct, frozen=True):
    """How a blow arrived. A kick is always fully driven and aligned."""

    speed: float
    drive: float
    """The metres that the shoulder had just moved."""
    alignment: float
    """The cosine between the striker's motion and its forearm."""
    stamina: float
    two_handed: bool
    spoiled: bool


def ramp(value: float, low: float, high: float) -> float:
    return 1.0 if value >= high else max(0.0, value - low) / max(high - low, 1e-9)


def cleanness(blow: Delivery, rules: Hits) -> tuple[float, Flaw | None]:
    """From 0 to 1, and the worst flaw if that alone halves it."""
    shares: dict[Flaw, float] = {
        "two_handed": rules.two_handed if blow.two_handed else 1.0,
        "spoiled": rules.spoiled if blow.spoiled else 1.0,
        "slap": rules.slap + (1 - rules.slap) * ramp(blow.alignment, SLAP, KNUCKLES),
        "soft": ramp(blow.speed, 0, rules.full_speed) ** 2,
        "tired": ramp(blow.stamina, 0, rules.full_stamina),
        "arm_punch": rules.arm_punch + (1 - rules.arm_punch) * ramp(blow.drive, STILL, DRIVEN),
    }
    worst = min(shares, key=shares.__getitem__)
    return math.prod(shares.values()), worst if shares[worst] < _FLAWED else None
