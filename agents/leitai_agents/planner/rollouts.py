"""Rollouts: a state and candidate plans in, the paths of named body parts out.

They run on their own coarse model, one step to a tick, entirely in compiled code.
"""

from collections.abc import Sequence
from typing import NamedTuple

import mujoco
import numpy as np

from leitai_agents.graphs.feedback import Scratch
from leitai_agents.graphs.player import Score
from leitai_agents.motor import Rig, build_rig, control, new_motor
from leitai_combat.arena import weaken
from leitai_combat.body import Body
from leitai_combat.compiled import Bools, Floats, Ints, Record, copy, kernel, mj_kinematics, mj_step
from leitai_combat.scene import TICK, Seat, compile_coarse, compose, find_seats


class Start(NamedTuple):
    """One fighter at the moment of planning."""

    qpos: Floats
    qvel: Floats
    motors: Record
    """The control state: one for all rollouts, or one for each."""


class Parts(NamedTuple):
    """The capsules that rollouts trace: critical parts, blockers, then any other strikers."""

    radius: Floats
    half_length: Floats
    critical: int
    """How many of the parts are critical."""
    solid: int
    """How many are critical or blockers."""
    strikers: Ints
    forearms: Ints
    """For each striker, the next part up its limb."""
    arm_of: Ints
    """For each part, the striker whose limb it is on."""


class Paths(NamedTuple):
    """One fighter in each rollout: axes are (rollout, time), with a time more than steps."""

    centres: Floats
    """(..., part, 3) in metres."""
    axes: Floats
    """(..., part, 3): unit vectors along the capsules."""
    qpos: Floats
    ctrl: Floats
    valid: Bools
    """(rollout,): false where the simulation diverged."""


class _Puppet(NamedTuple):
    """One fighter's share of the planning model's arrays."""

    rig: Rig
    motor: Record
    geoms: Ints
    qpos: Floats
    qvel: Floats
    ctrl: Floats


class _Stage(NamedTuple):
    model: int
    data: int
    geom_xpos: Floats
    geom_xmat: Floats
    warmstart: Floats
    warnings: np.ndarray[tuple[int], np.dtype[np.int32]]


def part_names(body: Body) -> list[str]:
    roles = body.roles
    return list(dict.fromkeys([*roles.critical.values(), *roles.blockers, *roles.strikers]))


def _find_parts(seat: Seat) -> Parts:
    model, roles, names = seat.model, seat.body.roles, part_names(seat.body)
    geoms = seat.geoms(names)
    bodies = model.geom_bodyid[geoms]
    strikers = np.array([names.index(name) for name in roles.strikers])
    forearms, arm_of = strikers.copy(), np.zeros(len(names), dtype=np.int64)
    for arm, striker in enumerate(strikers):
        limb, link = [], bodies[striker]
        while link:
            limb += [part for part in np.flatnonzero(bodies == link) if part != striker]
            link = model.body_parentid[link]
        forearms[arm], arm_of[[striker, *limb]] = limb[0] if limb else striker, arm
    radius, half_length = model.geom_size[geoms, :2].T.copy()
    boxes = model.geom_type[geoms] == mujoco.mjtGeom.mjGEOM_BOX  # a foot is taken for a ball
    radius[boxes], half_length[boxes] = model.geom_size[geoms[boxes]].mean(axis=1), 0
    counts = (len(roles.critical), len(roles.critical) + len(roles.blockers))
    return Parts(radius, half_length, *counts, strikers, forearms, arm_of)


class Rollouts:
    """Simulates one fighter alone, or two together, for `steps` ticks under each plan.

    The paths that `run` returns are overwritten by its next call.
    """

    def __init__(
        self,
        bodies: Sequence[Body],
        scores: Sequence[Score],
        ring: float | None,
        steps: int,
        most: int,
    ) -> None:
        self.steps = steps
        self.model = model = compile_coarse(compose(bodies, ring), TICK)
        self._data = data = mujoco.MjData(model)
        arrays = (data.geom_xpos, data.geom_xmat, data.qacc_warmstart, data.warning.number)
        self._stage = _Stage(model._address, data._address, *arrays)
        self.parts: list[Parts] = []
        self._puppets: list[_Puppet] = []
        self._paths: list[Paths] = []
        self._scratch = [Scratch(body) for body in bodies]
        for seat, score, scratch in zip(
            find_seats(model, bodies), scores, self._scratch, strict=True
        ):
            body, geoms = seat.body, seat.geoms(part_names(seat.body))
            self.parts.append(_find_parts(seat))
            state = (data.qpos[seat.qpos], data.qvel[seat.qvel], data.ctrl[seat.ctrl])
            self._puppets.append(
                _Puppet(build_rig(body, score, scratch), new_motor(body), geoms, *state)
            )
            shapes = ((len(geoms), 3), (len(geoms), 3), state[0].shape, state[2].shape)
            traces = (np.zeros((most, steps + 1, *shape)) for shape in shapes)
            self._paths.append(Paths._make([*traces, np.zeros(most, dtype=np.bool_)]))

    def run(self, starts: Sequence[Start], plans: Sequence[Floats]) -> list[Paths]:
        """Rollout i gives each fighter row i of its own `plans`."""
        count = len(plans[0])
        if count > len(self._paths[0].valid):
            raise ValueError(f"{count} plans are more than these rollouts have room for")
        _roll(self._stage, tuple(self._puppets), tuple(starts), tuple(plans), tuple(self._paths))
        return [Paths._make(array[:count] for array in paths) for paths in self._paths]


@kernel
def _trace(stage: _Stage, geoms: Ints, centres: Floats, axes: Floats) -> None:
    for part, geom in enumerate(geoms):
        for axis in range(3):
            centres[part, axis] = stage.geom_xpos[geom, axis]
            axes[part, axis] = stage.geom_xmat[geom, 3 * axis + 2]


@kernel
def _roll(
    stage: _Stage,
    puppets: tuple[_Puppet, ...],
    starts: tuple[Start, ...],
    plans: tuple[Floats, ...],
    paths: tuple[Paths, ...],
) -> None:
    steps = paths[0].qpos.shape[1] - 1
    for rollout in range(len(plans[0])):
        # A warm start left by the last rollout would make this one depend on it.
        for index in range(len(stage.warmstart)):
            stage.warmstart[index] = 0.0
        for index in range(len(stage.warnings)):
            stage.warnings[index] = 0
        for who in range(len(puppets)):
            copy(starts[who].qpos, puppets[who].qpos)
            copy(starts[who].qvel, puppets[who].qvel)
            puppets[who].motor[0] = starts[who].motors[rollout % len(starts[who].motors)]

        for step in range(steps):
            for who in range(len(puppets)):
                rig, motor, _, qpos, qvel, ctrl = puppets[who]
                control(rig, motor, plans[who][rollout], step * TICK, TICK, qpos, qvel)
                weaken(qpos, motor[0].targets, motor[0].strength, ctrl)
                copy(qpos, paths[who].qpos[rollout, step])
                copy(ctrl, paths[who].ctrl[rollout, step])
            mj_step(stage.model, stage.data)  # leaves the geoms where they were before the step
            for who in range(len(puppets)):
                path = paths[who]
                _trace(
                    stage, puppets[who].geoms, path.centres[rollout, step], path.axes[rollout, step]
                )

        mj_kinematics(stage.model, stage.data)
        warnings = 0
        for number in stage.warnings:
            warnings += int(number)
        for who in range(len(puppets)):
            path = paths[who]
            _trace(
                stage, puppets[who].geoms, path.centres[rollout, steps], path.axes[rollout, steps]
            )
            copy(puppets[who].qpos, path.qpos[rollout, steps])
            path.valid[rollout] = warnings == 0
