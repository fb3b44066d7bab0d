"""The control step in a bout, where MuJoCo moves the body and all 16 lanes are alike."""

import numpy as np

from leitai_agents.control.plans import PlanKind
from leitai_agents.control.state import Controls, make_controls
from leitai_agents.control.step import begin_tick, drive
from leitai_agents.footwork.rising import Riser, make_riser, see_rise
from leitai_agents.footwork.tracker import decide, write_offsets
from leitai_agents.physics.fighters import body_model
from leitai_agents.physics.forces import Timestep, timestep
from leitai_agents.physics.kinematics import place_links
from leitai_agents.physics.state import new_state
from leitai_agents.physics.surface import Surface
from leitai_agents.physics.vectors import Planar, Quaternion, Vector
from leitai_combat.arrays import Floats, Singles
from leitai_combat.body.body import ROOT_QPOS, ROOT_QVEL
from leitai_combat.jit.formulas import lane
from leitai_combat.jit.kernels import inline, kernel
from leitai_combat.jit.lanes import where
from leitai_combat.jit.structs import Struct
from leitai_combat.jit.tables import cells
from leitai_combat.world.scene import STEP, STEPS_PER_TICK


class _Bridge(Struct):
    controls: Controls
    riser: Riser
    step: Timestep
    shadows: Floats
    targets: Floats


class LiveControl:
    """Each tick, `blend`, and then `act` for every step. `follow` a new plan between ticks."""

    def __init__(self, kind: PlanKind, surface: Surface) -> None:
        self.controls = controls = make_controls(
            kind.spec, new_state(body_model(kind.spec.body)), surface
        )
        self._kind, self._plans, self._at_rest = kind, kind.table(controls), self.snapshot()
        self._orders, self._frame = controls.orders, controls.player.cursor["frame"][0]
        self._request: Singles = controls.orders["request"][0]
        self.shadows: Floats = np.empty(controls.shadows.shape)
        """The compiled controllers' last; and likewise `targets`."""
        self.targets: Floats = np.empty(controls.targets.shape)
        rising = kind.spec.footwork and kind.spec.footwork.rising
        self.can_rise, riser = rising is not None, make_riser(kind.spec.body, rising)
        self.rising = False
        """While it is set, the riser has every joint. `restart` clears it."""
        self.rise_state: Singles = cells(riser.state)["value"]
        self._bridge = _Bridge(
            controls=controls,
            riser=riser,
            step=timestep(STEP),
            shadows=self.shadows,
            targets=self.targets,
        )
        self.restart()

    def restart(self) -> None:
        """In the body's stance, or with the feet wherever they are."""
        self.restore(self._at_rest)
        self.rising, self.rise_state[:] = False, 0
        self.follow(self._kind.rest.copy())

    def snapshot(self) -> Singles:
        return self.controls.memory[:, 0].copy()

    def restore(self, snapshot: Singles) -> None:
        self.controls.memory[:] = snapshot[:, None]
        self.shadows[:] = self.controls.shadows["value"][..., 0]
        self.targets[:] = self.controls.targets["value"][:, 0]

    @property
    def frame(self) -> int:
        return int(self._frame[0])

    @property
    def begun(self) -> int:
        return int(self._orders["begun"][0, 0])

    @property
    def request(self) -> int:
        return int(self._request[0])

    @request.setter
    def request(self, move: int) -> None:
        self._request.fill(move)

    def follow(self, plan: Floats, age: int = 0) -> None:
        """Take up a plan that is `age` steps old."""
        self.plan, self.age = plan, age
        self._plans[:] = plan[:, None]

    def present_plan(self) -> Floats:
        return self._kind.present(self.plan, self.controls, self.age * STEP)

    def blend(self, mix: Floats, focus: Floats, strength: float) -> None:
        _blend(self.controls, mix, focus[0], focus[1], strength)

    def act(self, qpos: Floats, qvel: Floats) -> Floats:
        """The joint targets for the next step."""
        _act(self._bridge, qpos, qvel, self.age, self.rising)
        self.age += 1
        return self.targets


@kernel
def _blend(controls: Controls, mix: Floats, x: float, y: float, strength: float) -> None:
    controls.orders[0].focus, controls.orders[0].strength = Planar(x, y), strength
    for mode in range(mix.shape[0]):
        for row in range(mix.shape[1]):
            for joint in range(mix.shape[2]):
                controls.mix[mode][row][joint].value = mix[mode, row, joint]


@kernel
def _act(bridge: _Bridge, qpos: Floats, qvel: Floats, age: int, rising: bool) -> None:
    controls = bridge.controls
    if rising:
        if age % STEPS_PER_TICK == 0:
            _load(controls, qpos, qvel)
            _rise(bridge.riser, controls, bridge.targets)
        return
    if age % STEPS_PER_TICK == 0:
        _load(controls, qpos, qvel)
        begin_tick(controls, age == 0)
    drive(controls, bridge.step, age % STEPS_PER_TICK * STEP, age * STEP)
    for joint, target in enumerate(controls.targets):
        bridge.targets[joint] = lane(target.value, 0)
        for row in range(len(bridge.shadows)):
            bridge.shadows[row, joint] = lane(controls.shadows[row][joint].value, 0)


@inline
def _rise(riser: Riser, controls: Controls, targets: Floats) -> None:
    """It chooses where to begin only once it has the strength to."""
    strength = controls.orders[0].strength
    riser.state[0].begun &= strength > 0
    see_rise(riser, controls.body, controls.surface, strength)
    decide(riser.tracker, riser.observation)
    write_offsets(riser.tracker, riser.actions, riser.reference)
    for joint, own in enumerate(riser.reference):
        limp = controls.body.joints[joint].angle
        targets[joint] = lane(where(riser.state[0].wasted < 0, limp, own.angle + own.offset), 0)


@inline
def _load(controls: Controls, qpos: Floats, qvel: Floats) -> None:
    root = controls.body.root[0]
    root.position = Vector(qpos[0], qpos[1], qpos[2])
    root.orientation = Quaternion(qpos[3], Vector(qpos[4], qpos[5], qpos[6]))
    root.velocity, root.spin = Vector(qvel[0], qvel[1], qvel[2]), Vector(qvel[3], qvel[4], qvel[5])
    for index, joint in enumerate(controls.body.joints):
        joint.angle, joint.rate = qpos[ROOT_QPOS + index], qvel[ROOT_QVEL + index]
    place_links(controls.body)
