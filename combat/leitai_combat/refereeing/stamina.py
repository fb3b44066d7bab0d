"""Stamina: a reserve that hard work drains and rest refills.

Work is measured at the joints, so it is the same for a planner, a graph, a bot and a policy.
"""

import numpy as np

from leitai_combat.arrays import Floats, Ints
from leitai_combat.jit.kernels import kernel
from leitai_combat.rules import Stamina
from leitai_combat.world.arena import Arena
from leitai_combat.world.scene import STEPS_PER_TICK, TICK


def tire(stamina: float, power: float, rules: Stamina) -> float:
    """After a tick at `power` watts for each kilogram."""
    if power > rules.steady_power:
        return max(0.0, stamina - (power - rules.steady_power) * TICK / rules.reserve)
    return stamina + (1 - stamina) * TICK / rules.recovery_seconds


def vigour(stamina: float, rules: Stamina) -> float:
    """The share of its strength that a fighter has left. The last of the reserve counts most."""
    return 1 - (1 - rules.weakest) * (1 - stamina) ** 2


@kernel
def _add_power(torques: Floats, rates: Floats, damping: Floats, seats: Ints, sums: Floats) -> None:
    for joint, seat in enumerate(seats):
        sums[seat] += max(0.0, (torques[joint] - damping[joint] * rates[joint]) * rates[joint])


class PowerMeter:
    """The positive power of each seat's servos, beyond what the joints' own damping takes.

    Call `feel` after each step, and `read` after each tick.
    """

    def __init__(self, arena: Arena) -> None:
        seats = np.zeros(arena.model.nv, np.int64)
        for seat in arena.seats:
            seats[seat.qvel] = seat.index
        self._sums = np.zeros(len(arena.seats))
        self._masses = [seat.body.mass for seat in arena.seats]
        data = arena.data
        self._arrays = (data.qfrc_actuator, data.qvel, arena.model.dof_damping, seats, self._sums)

    def feel(self) -> None:
        _add_power(*self._arrays)

    def read(self) -> list[float]:
        """In watts for each kilogram, since the last reading."""
        sums = self._sums.tolist()
        self._sums.fill(0)
        return [one / STEPS_PER_TICK / mass for one, mass in zip(sums, self._masses, strict=True)]
