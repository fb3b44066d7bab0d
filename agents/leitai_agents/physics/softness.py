"""MuJoCo's soft constraints, which limits and contacts all are.

A constraint that is violated pushes with `mass * (goal - acceleration)`, if that is positive. The
goal is the acceleration of a damped spring. So an active constraint is only some added inertia and
a known force, which the articulated-body algorithm takes in its stride.
"""

import numpy as np

from leitai_combat.arrays import Floats
from leitai_combat.jit.formulas import formula
from leitai_combat.jit.lanes import Composite, Lanes, clip, where
from leitai_combat.world.scene import STEP

_MAX_IMPEDANCE = 0.99  # any harder, and 32-bit floats would lose the link's own inertia


@formula
class Softness(Composite):
    mass: Lanes
    """That which the constraint acts on."""
    stiffness: Lanes
    damping: Lanes
    shallow: Lanes
    """The impedance at first touch, which becomes `deep` at a depth of 1 / `per_metre`."""
    deep: Lanes
    per_metre: Lanes


@formula
class Response(Composite):
    """The goal is `-stiffness * gap - damping * velocity`, both as at the start of the step."""

    mass: Lanes
    stiffness: Lanes
    damping: Lanes


def softness_of(solref: Floats, solimp: Floats, mass: float | Floats) -> Floats:
    """The leaves of a `Softness`, from MuJoCo's parameters; or a row of them for each row."""
    (seconds, ratio), (shallow, deep) = solref.T, solimp.T[:2].clip(1e-4, _MAX_IMPEDANCE)
    seconds = np.maximum(seconds, STEP / (ratio * np.sqrt(deep)))  # MuJoCo's `refsafe`
    spring = [(deep * seconds * ratio) ** -2, 2 / (deep * seconds)]
    return np.array([mass, *spring, shallow, deep, 1 / np.maximum(solimp.T[2], 1e-6)]).T


@formula
def respond(softness: Softness, gap: Lanes, lead: Lanes | float) -> Response:
    """With the spring and the damper taken `lead` seconds on, as an implicit step takes them."""
    depth = clip(-gap * softness.per_metre, 0.0, 1.0)
    eased = where(depth < 0.5, 2 * depth * depth, 1 - 2 * (1 - depth) * (1 - depth))
    impedance = softness.shallow + eased * (softness.deep - softness.shallow)
    stiffness = softness.stiffness * impedance
    damping = softness.damping + lead * stiffness
    implicit = 1 + lead * damping
    mass = softness.mass * implicit * impedance / (1 - impedance)
    return Response(mass, stiffness / implicit, damping / implicit)
