"""Rollouts: a state and candidate plans in, the paths of named body parts out.

They run on their own coarse model, one step to a tick, entirely in compiled code.
"""

from collections.abc import Sequence
from typing import NamedTuple

import mujoco
import numpy as np

from leitai_agents.control.step import ControlModel, build_control_model, control, new_control_state
from leitai_agents.graphs.feedback import Scratch
from leitai_agents.graphs.player import NONE, CompiledGraph
from leitai_agents.planner.glide import ON_A_LEG, Glider, Torso, load, steer, unload
from leitai_agents.planner.servos import ease, leashes, restrain
from leitai_combat.arrays import Bools, Floats, Ints, Record
from leitai_combat.body.body import Body
from leitai_combat.jit.kernels import (
    copy,
    expect_divergence,
    kernel,
    large_kernel,
    mj_com_pos,
    mj_kinematics,
    mj_step,
    stop_profiler,
)
from leitai_combat.world.arena import weaken
from leitai_combat.world.ground import Ground
from leitai_combat.world.heights import ground_height
from leitai_combat.world.scene import RING, TICK, SceneSeat, compile_coarse, compose, find_seats

_TOLERANCE = 1e-2  # of the solver; a coarse step is less exact than this anyway
# These sort bodies and geoms into groups, which costs more than it saves on level ground.
_SORTING = mujoco.mjtDisableBit.mjDSBL_ISLAND | mujoco.mjtDisableBit.mjDSBL_MIDPHASE
_LEVEL = ("ring", "platform")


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
    support: Floats
    """(..., 3, 3): the centre of mass, and each foot."""
    qpos: Floats
    ctrl: Floats
    valid: Bools
    """(rollout,): false where the simulation diverged."""


class _Puppet(NamedTuple):
    """One fighter's share of the planning model's arrays."""

    rig: ControlModel
    motor: Record
    geoms: Ints
    feet: Ints
    centre: Floats
    leash: Floats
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


def find_parts(seat: SceneSeat) -> Parts:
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

    One alone on level ground glides after `near` ticks, unless its move needs its legs.
    The paths that `run` returns are overwritten by its next call.
    """

    def __init__(
        self,
        bodies: Sequence[Body],
        scores: Sequence[CompiledGraph | None],
        ring: float | None,
        steps: int,
        most: int,
        ground: Ground = RING,
        near: int | None = None,
    ) -> None:
        stop_profiler()
        self.steps = steps
        self.model = model = compile_coarse(compose(bodies, ring, ground), TICK)
        model.opt.tolerance = _TOLERANCE
        if ground.name in _LEVEL:
            model.opt.disableflags |= _SORTING
        self._glider = Glider(bodies[0], part_names(bodies[0]))
        self._near = steps if near is None or ground.name not in _LEVEL else near
        self._data = data = mujoco.MjData(model)
        arrays = (data.geom_xpos, data.geom_xmat, data.qacc_warmstart, data.warning.number)
        self._stage = _Stage(model._address, data._address, *arrays)
        self.parts: list[Parts] = []
        self._puppets: list[_Puppet] = []
        self._paths: list[Paths] = []
        self._scratch = [Scratch(body, ground) for body in bodies]
        for seat, score, scratch in zip(
            find_seats(model, bodies), scores, self._scratch, strict=True
        ):
            body, geoms = seat.body, seat.geoms(part_names(seat.body))
            ease(model, seat.ctrl.start + body.upper)
            self.parts.append(find_parts(seat))
            state = (data.qpos[seat.qpos], data.qvel[seat.qvel], data.ctrl[seat.ctrl])
            feet = seat.geoms([leg.foot for leg in body.roles.legs])
            centre = data.subtree_com[model.body_rootid[model.geom_bodyid[feet[0]]]]
            rig = build_control_model(body, score, scratch)
            puppet = _Puppet(
                rig, new_control_state(body), geoms, feet, centre, leashes(body), *state
            )
            self._puppets.append(puppet)
            shapes = ((len(geoms), 3), (len(geoms), 3), (3, 3), state[0].shape, state[2].shape)
            traces = (np.zeros((most, steps + 1, *shape)) for shape in shapes)
            self._paths.append(Paths._make([*traces, np.zeros(most, dtype=np.bool_)]))

    def run(self, starts: Sequence[Start], plans: Sequence[Floats]) -> list[Paths]:
        """Rollout i gives each fighter row i of its own `plans`."""
        count = len(plans[0])
        if count > len(self._paths[0].valid):
            raise ValueError(f"{count} plans are more than these rollouts have room for")
        stages = (self._stage, self._glider.torso, self._near)
        with expect_divergence():
            _roll(*stages, tuple(self._puppets), tuple(starts), tuple(plans), tuple(self._paths))
        return [Paths._make(array[:count] for array in paths) for paths in self._paths]


@kernel
def _reset(puppet: _Puppet, start: Start, rollout: int) -> None:
    copy(start.qpos, puppet.qpos)
    copy(start.qvel, puppet.qvel)
    puppet.motor[0] = start.motors[rollout % len(start.motors)]


@large_kernel
def _drive(puppet: _Puppet, plans: Floats, paths: Paths, rollout: int, step: int) -> None:
    motor, qpos = puppet.motor, puppet.qpos
    control(puppet.rig, motor, plans[rollout], step * TICK, TICK, qpos, puppet.qvel)
    weaken(qpos, motor[0].targets, motor[0].strength, puppet.ctrl)
    restrain(puppet.leash, qpos, puppet.qvel, puppet.ctrl)
    copy(qpos, paths.qpos[rollout, step])
    copy(puppet.ctrl, paths.ctrl[rollout, step])


@kernel
def _trace(stage: _Stage, puppet: _Puppet, paths: Paths, rollout: int, step: int) -> None:
    for part, geom in enumerate(puppet.geoms):
        for axis in range(3):
            paths.centres[rollout, step, part, axis] = stage.geom_xpos[geom, axis]
            paths.axes[rollout, step, part, axis] = stage.geom_xmat[geom, 3 * axis + 2]
    copy(puppet.centre, paths.support[rollout, step, 0])
    for leg, foot in enumerate(puppet.feet):
        copy(stage.geom_xpos[foot], paths.support[rollout, step, 1 + leg])


@kernel
def _glide(
    torso: Torso, puppet: _Puppet, plans: Floats, paths: Paths, rollout: int, first: int
) -> None:
    """The steps from `first` on. The legs' parts and the centre of mass go along with the hips."""
    steps, qpos, senses = paths.qpos.shape[1] - 1, puppet.qpos, puppet.rig.senses
    centres, axes, support = paths.centres[rollout], paths.axes[rollout], paths.support[rollout]
    floor = ground_height(senses.terrain, qpos[0], qpos[1])
    puppet.motor[0].gliding = 1
    load(torso, qpos, puppet.qvel)
    for step in range(first, steps + 1):
        if step < steps:
            _drive(puppet, plans, paths, rollout, step)
            steer(torso, senses.gait, puppet.motor[0].command, floor, puppet.ctrl)
            mj_step(torso.model, torso.data)
        else:
            mj_kinematics(torso.model, torso.data)
        for axis in range(3):
            moved = (qpos[axis] - paths.qpos[rollout, step - 1, axis]) * (axis < 2)
            for point in range(support.shape[1]):
                support[step, point, axis] = support[step - 1, point, axis] + moved
            support[step, 0, 2] = (
                support[step - 1, 0, 2] + qpos[2] - paths.qpos[rollout, step - 1, 2]
            )
            for part, geom in enumerate(torso.geoms):
                if geom == ON_A_LEG:
                    centres[step, part, axis] = centres[step - 1, part, axis] + moved
                    axes[step, part, axis] = axes[step - 1, part, axis]
                else:
                    centres[step, part, axis] = torso.geom_xpos[geom, axis]
                    axes[step, part, axis] = torso.geom_xmat[geom, 3 * axis + 2]
        unload(torso, qpos, puppet.qvel)


@kernel
def _needs_legs(puppet: _Puppet) -> bool:
    """Whether it is in a whole-body move, or making for one."""
    motor, score = puppet.motor[0], puppet.rig.score
    needed = puppet.rig.sampled or motor.whole_body > 0
    for goal in (motor.goal, motor.request):
        needed |= goal != NONE and score.whole_body[goal]
    return bool(needed)


@kernel
def _clear(values: Floats | np.ndarray[tuple[int], np.dtype[np.int32]]) -> int:
    """Zero them, and return how many were not."""
    count = 0
    for index in range(len(values)):
        count, values[index] = count + (values[index] != 0), 0
    return count


@kernel
def _roll(
    stage: _Stage,
    torso: Torso,
    near: int,
    puppets: tuple[_Puppet, ...],
    starts: tuple[Start, ...],
    plans: tuple[Floats, ...],
    paths: tuple[Paths, ...],
) -> None:
    """Two bodies make tuples of two types, over which Numba cannot loop."""
    steps, both = paths[0].qpos.shape[1] - 1, len(puppets) > 1
    for rollout in range(len(plans[0])):
        # A warm start left by the last rollout would make this one depend on it.
        _clear(stage.warmstart)
        _clear(torso.warmstart)
        _reset(puppets[0], starts[0], rollout)
        _reset(puppets[-1], starts[-1], rollout)

        for step in range(steps + 1):
            if near == step < steps and not both and not _needs_legs(puppets[0]):
                _glide(torso, puppets[0], plans[0], paths[0], rollout, step)
                break
            if step < steps:
                _drive(puppets[0], plans[0], paths[0], rollout, step)
                if both:
                    _drive(puppets[-1], plans[-1], paths[-1], rollout, step)
                mj_step(stage.model, stage.data)  # leaves the geoms where they were before it
            else:
                mj_kinematics(stage.model, stage.data)
                mj_com_pos(stage.model, stage.data)
            _trace(stage, puppets[0], paths[0], rollout, step)
            if both:
                _trace(stage, puppets[-1], paths[-1], rollout, step)

        copy(puppets[0].qpos, paths[0].qpos[rollout, steps])
        copy(puppets[-1].qpos, paths[-1].qpos[rollout, steps])
        warnings = _clear(stage.warnings) + _clear(torso.warnings)
        paths[0].valid[rollout] = paths[-1].valid[rollout] = warnings == 0
