"""The state that a fragment's linear feedback acts on: 18 numbers about balance.

In a frame that turns with the root: the root's up vector (2) and height (1), the centre of mass
from the root (3) and its velocity (3), each foot from the centre of mass (6), and the angular
momentum per kilogram (3).
"""

import math
from typing import NamedTuple

import mujoco

from leitai_agents.footwork.gait import rotate
from leitai_combat.arrays import Floats, Ints
from leitai_combat.body.body import Body
from leitai_combat.jit.kernels import (
    copy,
    kernel,
    mj_com_pos,
    mj_com_vel,
    mj_kinematics,
    mj_subtree_vel,
)
from leitai_combat.world.ground import Ground
from leitai_combat.world.heights import Terrain, ground_height
from leitai_combat.world.scene import RING, STEP, compile_coarse, compose, find_seats

FEATURES = 18


class Probe(NamedTuple):
    """Views of a scratch simulation in which a state is measured. It serves one thread."""

    model: int
    data: int
    mass: float
    terrain: Terrain
    feet: Ints
    qpos: Floats
    qvel: Floats
    geom_xpos: Floats
    centre: Floats
    velocity: Floats
    momentum: Floats


class Scratch:
    """Owns the simulation that its `probe` points into: keep it for as long as the probe."""

    def __init__(self, body: Body, ground: Ground = RING) -> None:
        self._model = model = compile_coarse(compose([body], None), STEP)
        self._data = data = mujoco.MjData(model)
        feet = find_seats(model, [body])[0].geoms([leg.foot for leg in body.roles.legs])
        whole = (data.subtree_com[1], data.subtree_linvel[1], data.subtree_angmom[1])
        state = (data.qpos, data.qvel, data.geom_xpos)
        addresses = (model._address, data._address)
        self.probe = Probe(*addresses, body.mass, ground.terrain, feet, *state, *whole)


@kernel
def _turned(x: float, y: float, z: float, yaw: float, out: Floats, at: int) -> None:
    out[at], out[at + 1] = rotate(x, y, -yaw)
    out[at + 2] = z


@kernel
def measure(probe: Probe, qpos: Floats, qvel: Floats, out: Floats) -> None:
    copy(qpos, probe.qpos)
    copy(qvel, probe.qvel)
    mj_kinematics(probe.model, probe.data)
    mj_com_pos(probe.model, probe.data)
    mj_com_vel(probe.model, probe.data)
    mj_subtree_vel(probe.model, probe.data)

    w, x, y, z = qpos[3], qpos[4], qpos[5], qpos[6]
    yaw = math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))
    height = qpos[2] - ground_height(probe.terrain, qpos[0], qpos[1])
    centre, velocity, spin, mass = probe.centre, probe.velocity, probe.momentum, probe.mass
    _turned(2 * (x * z + w * y), 2 * (y * z - w * x), height, yaw, out, 0)
    _turned(centre[0] - qpos[0], centre[1] - qpos[1], centre[2] - qpos[2], yaw, out, 3)
    _turned(velocity[0], velocity[1], velocity[2], yaw, out, 6)
    for leg, geom in enumerate(probe.feet):
        foot = probe.geom_xpos[geom]
        _turned(
            foot[0] - centre[0], foot[1] - centre[1], foot[2] - centre[2], yaw, out, 9 + 3 * leg
        )
    _turned(spin[0] / mass, spin[1] / mass, spin[2] / mass, yaw, out, 15)
