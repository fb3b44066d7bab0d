"""The names of the objective's terms, and what a user's own term is given."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from leitai_agents.extensions import Register
from leitai_combat.arrays import Floats
from leitai_combat.body.body import Body
from leitai_combat.errors import InputError, unknown
from leitai_combat.world.scene import TICK

TERMS = (
    *("attack", "defence", "impact", "guard", "range"),
    *("balance", "effort", "ropes", "circling", "crowd", "stamina"),
)


@dataclass(frozen=True)
class Motion:
    """One fighter through a batch of rollouts. Arrays are read-only, and start (rollout, time)."""

    body: Body
    parts: list[str]
    centres: Floats
    """(rollout, time, part, 3), in the world."""
    hips: Floats
    """(rollout, time, 3): the root; and likewise the `centre_of_mass`."""
    centre_of_mass: Floats
    angles: Floats
    """(rollout, time, joint) in radians, in the order of `body.joints`."""

    @property
    def feet(self) -> Floats:
        """(rollout, time, 2, 3), in the order of the role map's legs."""
        return self.centres[:, :, :2]

    def angle(self, joint: str) -> Floats:
        return self.angles[..., self.body.index(joint)]

    def place(self, part: str) -> Floats:
        """(rollout, time, 3): a striker, blocker or critical part, in the world."""
        part = self.body.roles.critical.get(part, part)
        if part not in self.parts:
            raise InputError(unknown("part", part, self.parts))
        return self.centres[:, :, self.parts.index(part)]

    def velocity(self, part: str) -> Floats:
        """(rollout, time, 3) in m/s."""
        velocity: Floats = np.gradient(self.place(part), TICK, axis=1)
        return velocity

    def speed(self, part: str) -> Floats:
        speed: Floats = np.linalg.norm(self.velocity(part), axis=2)
        return speed


@dataclass(frozen=True)
class Features:
    """A batch of rollouts, as a term sees them."""

    times: Floats
    """(time,): seconds from now, from zero to the horizon."""
    me: Motion
    opponent: Motion
    """Its likeliest forecast; in the joint mode, its own sample in each rollout."""
    landed: Floats
    """(rollout,): the expected number of our strikers that land, the later the less."""
    taken: Floats
    """(rollout,): the same for the opponent's, over all forecasts."""
    terms: Mapping[str, Floats]
    """(rollout,) for each built-in term, weighted."""

    @property
    def total(self) -> Floats:
        """(rollout,): the sum of `terms`, which is what the strategy makes of each."""
        total: Floats = np.sum(list(self.terms.values()), axis=0)
        return total


Term: TypeAlias = Callable[[Features], ArrayLike]
OWN_TERMS = Register[Term]("term", TERMS)


def register_term(name: str, term: Term) -> None:
    """Let strategies weigh `term` under `name`. It gives each rollout a number; more is better."""
    OWN_TERMS.add(name, term)


def evaluate_term(name: str, features: Features) -> Floats:
    """NaN rules a rollout out, as minus infinity does."""
    values = np.asarray(OWN_TERMS[name](features))
    if values.shape != features.landed.shape or values.dtype.kind not in "biuf":
        raise InputError(
            f"the term {name!r} must return a number for each rollout, shape "
            f"{features.landed.shape}, not {values.dtype} of shape {values.shape}"
        )
    return np.where(np.isfinite(values), values, -np.inf)
