"""Rollouts: a state and up to 16 plans in, the paths of named body parts out.

They run the control step and the lane engine by turns, entirely in compiled code.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from leitai_agents.control.plans import PlanKind
from leitai_agents.control.state import Controls, make_controls
from leitai_agents.control.step import begin_tick, drive
from leitai_agents.physics.fighters import body_model
from leitai_agents.physics.forces import new_forces
from leitai_agents.physics.power import joint_power
from leitai_agents.physics.surface import Surface
from leitai_agents.physics.worlds import Worlds, make_worlds, step_worlds
from leitai_agents.planner.paths import Paths, new_paths, trace
from leitai_combat.arrays import Floats, Singles
from leitai_combat.jit.kernels import kernel
from leitai_combat.jit.lanes import WIDTH
from leitai_combat.jit.structs import Struct
from leitai_combat.world.scene import TICK


class Start(NamedTuple):
    """One fighter at the moment of planning."""

    qpos: Floats
    qvel: Floats
    control: Singles
    """A snapshot of its control state, or a column of one for each lane."""


class _Pack(Struct):
    worlds: Worlds
    controls: tuple[Controls, ...]
    paths: tuple[Paths, ...]


class Rollouts:
    """Simulates one fighter alone, or several together, for `ticks` in steps of `step` seconds."""

    def __init__(
        self, kinds: Sequence[PlanKind], surface: Surface, ticks: int, step: float
    ) -> None:
        bodies = [new_forces(body_model(kind.spec.body)) for kind in kinds]
        pairs = list(zip(kinds, bodies, strict=True))
        self.controls = tuple(make_controls(kind.spec, one.body, surface) for kind, one in pairs)
        self.paths = tuple(new_paths(kind.spec.body, ticks) for kind in kinds)
        """Of the last `run`."""
        self.worlds = make_worlds(bodies, surface, step)
        self._plans = [kind.table(one) for kind, one in zip(kinds, self.controls, strict=True)]
        self._pack = _Pack(worlds=self.worlds, controls=self.controls, paths=self.paths)

    def run(self, starts: Sequence[Start], plans: Sequence[Floats]) -> None:
        """Lane i gives each fighter row i of its own `plans`. Spare lanes repeat the last row."""
        for index, (start, own) in enumerate(zip(starts, plans, strict=True)):
            self.worlds.load(index, start.qpos, start.qvel)
            self.controls[index].memory[:] = start.control.reshape(len(start.control), -1)
            self._plans[index][:] = own.take(np.arange(WIDTH), axis=0, mode="clip").T
        _roll(self._pack)


@kernel
def _roll(pack: _Pack) -> None:
    ticks, step = len(pack.paths[0].moments) - 1, pack.worlds.step
    for tick in range(ticks + 1):
        for index, controls in enumerate(pack.controls):
            trace(controls.body, pack.paths[index], tick)
        if tick == ticks:
            break
        for index, controls in enumerate(pack.controls):
            begin_tick(controls, tick == 0)
            pack.paths[index].moments[tick + 1].power = 0.0
        for count in range(int(TICK / step.seconds + 0.5)):
            for controls in pack.controls:
                drive(controls, step, count * step.seconds, tick * TICK + count * step.seconds)
            step_worlds(pack.worlds)
            for index, controls in enumerate(pack.controls):
                power = joint_power(controls.body) * (step.seconds / TICK)
                pack.paths[index].moments[tick + 1].power += power
