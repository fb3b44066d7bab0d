"""Elementary functions in lanes, good to about six digits."""

import math

from leitai_combat.jit.formulas import formula
from leitai_combat.jit.lanes import Lanes, Number, clip, floor, maximum, minimum, sqrt, where

_SINE = [(-1) ** n / math.factorial(2 * n + 1) for n in range(6)]
_COSINE = [(-1) ** n / math.factorial(2 * n) for n in range(6)]
_ARCTANGENT = [(-1) ** n / (2 * n + 1) for n in range(7)]
_EXPONENTIAL = [1 / math.factorial(n) for n in range(1, 7)]
_SQUARINGS = 5


def _polynomial(coefficients: list[float], x: Lanes) -> Lanes:
    total = Lanes(0.0)
    for coefficient in reversed(coefficients):
        total = total * x + coefficient
    return total


@formula
def cos_sin(angle: Number) -> tuple[Lanes, Lanes]:
    half_turns = floor(Lanes(angle) * (1 / math.pi) + 0.5)
    rest, sign = angle - half_turns * math.pi, 1 - 2 * (half_turns - 2 * floor(0.5 * half_turns))
    return sign * _polynomial(_COSINE, rest * rest), sign * rest * _polynomial(_SINE, rest * rest)


@formula
def atan2(y: Lanes, x: Lanes) -> Lanes:
    slope = minimum(abs(x), abs(y)) / maximum(maximum(abs(x), abs(y)), 1e-20)
    halved = slope / (1 + sqrt(1 + slope * slope))
    angle = 2 * halved * _polynomial(_ARCTANGENT, halved * halved)
    angle = where(abs(y) > abs(x), math.pi / 2 - angle, angle)
    angle = where(x < 0, math.pi - angle, angle)
    return where(y < 0, -angle, angle)


@formula
def expm1(x: Lanes) -> Lanes:
    """exp(x) - 1, for x within 16 of zero: a short series of a small part of x, then squared."""
    part = clip(x, -16.0, 16.0) * 2**-_SQUARINGS
    result: Lanes = part * _polynomial(_EXPONENTIAL, part)
    for _ in range(_SQUARINGS):
        result = result * (result + 2)
    return result


@formula
def exp(x: Lanes) -> Lanes:
    """Below zero, it is good to six decimal places rather than six digits."""
    return expm1(x) + 1


@formula
def hypot(x: Lanes, y: Number) -> Lanes:
    return sqrt(x * x + y * y)


@formula
def square(x: Lanes) -> Lanes:
    return x * x


@formula
def fraction(x: Lanes) -> Lanes:
    """x modulo 1."""
    return x - floor(x)


@formula
def wrap(angle: Lanes) -> Lanes:
    """The same angle, from -pi to pi."""
    return angle - math.tau * floor(angle * (1 / math.tau) + 0.5)


@formula
def flush(x: Lanes) -> Lanes:
    """Zero for a value that has all but faded, before it turns subnormal and slows every lane."""
    return where(abs(x) < 1e-12, 0.0, x)
