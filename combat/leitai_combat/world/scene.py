"""Composing bodies and a ring into one MuJoCo scene, and finding each seat in it."""

from collections.abc import Sequence
from dataclasses import dataclass

import mujoco
import numpy as np

from leitai_combat.arrays import Ints
from leitai_combat.body.body import ROOT_QPOS, ROOT_QVEL, Body
from leitai_combat.mujoco_log import log_mujoco_warnings
from leitai_combat.world.ground import FLOOR_SOLREF as FLOOR_SOLREF
from leitai_combat.world.ground import Ground

STEP = 0.005
"""Seconds per step of a bout."""
TICK = 0.02
"""Seconds between the control step's decisions."""
STEPS_PER_TICK = round(TICK / STEP)

MIN_SEATS, MAX_SEATS = 2, 4
KIT_COLOURS = ((0.8, 0.1, 0.12), (0.1, 0.3, 0.82), (0.1, 0.58, 0.28), (0.9, 0.68, 0.1))
SKIN_COLOURS = ((0.84, 0.62, 0.48), (0.52, 0.34, 0.23), (0.72, 0.52, 0.36), (0.9, 0.72, 0.6))
ROPE_HEIGHTS = (0.45, 0.85, 1.25)
ROPE_SOLREF = np.array([0.08, 1.0])
RING = Ground("ring")

_ROPES = 2  # the collision bit shared by the ropes and the parts that they hold back

_WORLD = f"""
<mujoco model="leitai">
  <option timestep="{STEP}" integrator="discrete"><flag speculative="enable"/></option>
  <size memory="8M"/>
  <worldbody>
    <geom name="floor" type="plane" size="0 0 1" rgba=".72 .75 .8 1"/>
  </worldbody>
</mujoco>
"""


@dataclass(frozen=True)
class SceneSeat:
    """Where one fighter lies in the arrays of a scene."""

    model: mujoco.MjModel
    body: Body
    index: int
    qpos: slice
    qvel: slice
    ctrl: slice

    def geoms(self, names: Sequence[str]) -> Ints:
        return np.array([self.model.geom(f"{self.index}/{name}").id for name in names])


def kit_colours(teams: Sequence[int]) -> list[tuple[float, ...]]:
    """Each seat's. Team-mates wear their team's colour, a second paler and a third darker."""
    shades = ((1.0, 0.0), (0.7, 0.3), (0.55, 0.0))
    return [
        tuple(round(gain * value + white, 3) for value in KIT_COLOURS[team])
        for seat, team in enumerate(teams)
        for gain, white in [shades[teams[:seat].count(team)]]
    ]


def compose(
    bodies: Sequence[Body],
    ring_size: float | None,
    ground: Ground = RING,
    teams: Sequence[int] = range(MAX_SEATS),
) -> mujoco.MjSpec:
    """A floor, one fighter per seat with names prefixed `0/`, `1/` ..., and a ring if sized."""
    log_mujoco_warnings()
    spec = mujoco.MjSpec.from_string(_WORLD)
    spec.geom("floor").solref = FLOOR_SOLREF
    ground.add_to(spec)
    if ring_size is not None and ground.name != "platform":
        _add_ring(spec, ring_size / 2, float(ground.terrain.heights.mean()))
    for index, body in enumerate(bodies):
        fighter = mujoco.MjSpec.from_string(body.mjcf)
        for name, colours in (("kit", kit_colours(teams)), ("skin", SKIN_COLOURS)):
            if material := fighter.material(name):
                material.rgba[:3] = colours[index]
        for name in body.roles.critical.values():
            fighter.geom(name).conaffinity |= _ROPES
        fighter.option = spec.option
        fighter.memory = spec.memory
        spec.attach(fighter, prefix=f"{index}/", frame=spec.worldbody.add_frame())
    return spec


def compile_coarse(spec: mujoco.MjSpec, timestep: float) -> mujoco.MjModel:
    """Compile `spec` for mass simulation: at `timestep`, and with no geom that is only seen."""
    spec.option.timestep = timestep
    spec.compiler.discardvisual = True
    return spec.compile()


def find_seats(model: mujoco.MjModel, bodies: Sequence[Body]) -> list[SceneSeat]:
    seats = []
    qpos = qvel = ctrl = slice(0, 0)
    for index, body in enumerate(bodies):
        count = len(body.joints)
        qpos = slice(qpos.stop, qpos.stop + ROOT_QPOS + count)
        qvel = slice(qvel.stop, qvel.stop + ROOT_QVEL + count)
        ctrl = slice(ctrl.stop, ctrl.stop + count)
        seats.append(SceneSeat(model, body, index, qpos, qvel, ctrl))
    return seats


def _add_ring(spec: mujoco.MjSpec, half: float, level: float) -> None:
    """Ropes are soft unseen walls against trunk and head: real ones would tangle the limbs."""
    add, shape = spec.worldbody.add_geom, mujoco.mjtGeom
    seen = {"contype": 0, "conaffinity": 0}
    edge = half + 0.03
    corners = [(-edge, -edge), (edge, -edge), (edge, edge), (-edge, edge)]
    white = (0.9, 0.9, 0.88)
    for side, (start, end) in enumerate(zip(corners, corners[1:] + corners[:1], strict=True)):
        outward = np.sign(np.add(start, end))
        add(
            name=f"ropes_{side}",
            type=shape.mjGEOM_PLANE,
            size=(half, half, 1),
            pos=(*(outward * half), 0),
            zaxis=(*-outward, 0),
            contype=_ROPES,
            conaffinity=0,
            condim=1,
            priority=1,
            solref=ROPE_SOLREF,
            group=3,
        )
        for tier, height in enumerate(ROPE_HEIGHTS):
            add(
                name=f"rope_{side}_{tier}",
                type=shape.mjGEOM_CAPSULE,
                size=(0.02, 0, 0),
                fromto=(*start, level + height, *end, level + height),
                rgba=(*white, 1),
                **seen,
            )
        add(
            name=f"post_{side}",
            type=shape.mjGEOM_CYLINDER,
            size=(0.09, 0, 0),
            fromto=(*start, 0, *start, level + ROPE_HEIGHTS[-1] + 0.15),
            rgba=(*(white if side % 2 else KIT_COLOURS[side // 2]), 1),
            **seen,
        )
