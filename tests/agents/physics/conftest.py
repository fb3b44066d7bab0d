from functools import cache
from pathlib import Path

import mujoco
import numpy as np
import pytest

from leitai_agents.physics.fighters import body_model
from leitai_agents.physics.forces import new_forces
from leitai_agents.physics.surface import make_surface
from leitai_agents.physics.worlds import make_worlds, step_worlds
from leitai_combat.body.body import Body, Leg, Roles, Stance
from leitai_combat.body.loading import load_body
from leitai_combat.body.mjcf import read_mjcf
from leitai_combat.jit.lanes import WIDTH
from leitai_combat.world.scene import RING, STEP, compile_coarse, compose, find_seats

STICK = Path(__file__).parents[3] / "examples" / "own_body" / "stick.toml"
SHAPES = ("capsule", "sphere", "box", "ellipsoid", "cylinder")


def body_of(links, actuators=""):
    """A body whose root holds `links`. Its geom "trunk" plays every role."""
    mjcf, model = read_mjcf(
        f"<mujoco><worldbody>{links}</worldbody><actuator>{actuators}</actuator></mujoco>"
    )
    leg = Leg(foot="trunk", shin="trunk", joints=())
    roles = Roles(
        name="test",
        mjcf="",
        strikers=(),
        blockers=(),
        chest="trunk",
        head="trunk",
        critical={"thorax": "trunk"},
        legs=(leg, leg),
        stance=Stance(height=1.0),
    )
    joints = tuple(model.joint(index).name for index in range(1, model.njnt))
    mass = model.body_mass.sum()
    return Body(roles=roles, mjcf=mjcf, joints=joints, limits=model.jnt_range[1:], mass=mass)


def random_body(seed, shapes=SHAPES):
    """A tree with every turn, offset and setting that a user's body may have, but dry friction."""
    random, servos = np.random.default_rng(seed), []

    def draw(low, high, count=1):
        return " ".join(f"{value:.4f}" for value in random.uniform(low, high, count))

    def place(reach):
        return f'pos="{draw(-reach, reach, 3)}" quat="{draw(-1, 1, 4)}"'

    def geom(name=""):
        shape = f'type="{random.choice(shapes)}" size="{draw(0.04, 0.11, 3)}" mass="{draw(1, 5)}"'
        return f'<geom {name} {shape} {place(0.08)} condim="1" margin="{draw(0, 0.005)}"/>'

    def hinge():
        name, ref, most = f"hinge{len(servos)}", random.uniform(-30, 30), draw(20, 80)
        servos.append(
            f'<position joint="{name}" kp="{draw(30, 300)}" kv="{draw(0, 5)}" '
            f'forcerange="-{most} {most}" ctrlrange="{draw(-1, -0.6)} {draw(0.6, 1)}"/>'
        )
        return (
            f'<joint name="{name}" pos="{draw(-0.1, 0.1, 3)}" axis="{draw(-1, 1, 3)}" '
            f'ref="{ref}" range="{ref - 70} {ref + 70}" springref="{draw(-40, 40)}" '
            f'stiffness="{draw(0, 30)}" damping="{draw(1, 5)}" armature="{draw(0.01, 0.05)}"/>'
        )

    def link(hinges, depth):
        own = "".join(hinge() for _ in range(hinges)) + geom()
        below = "".join(link(n, depth - 1) for n in random.integers(0, 4, 2 * (depth > 0)))
        return f"<frame {place(0.1)}><body {place(0.15)}>{own}{below}</body></frame>"

    trunk, limbs = geom('name="trunk"'), link(2, 1) + link(0, 1) + link(1, 2)
    return body_of(f"<body {place(1)}><freejoint/>{trunk}{limbs}</body>", "".join(servos))


@cache
def named_body(name):
    kind, _, seed = name.partition(" ")
    if seed:
        return random_body(int(seed), {"random": SHAPES, "rounded": SHAPES[:2]}[kind])
    return load_body(STICK if name == "stick" else name)


class Twins:
    """The same 16 worlds in the lane engine and in MuJoCo. Arrays have a row for each world."""

    def __init__(
        self, *bodies, ground=RING, ring_size=None, seconds=STEP, collide=True, pushed=(), seed=0
    ):
        self.model = compile_coarse(compose(bodies, ring_size, ground), STEP)
        self.seats = find_seats(self.model, bodies)
        self.datas = [mujoco.MjData(self.model) for _ in range(WIDTH)]
        forces = [new_forces(body_model(body), pushed) for body in bodies]
        self.worlds = make_worlds(forces, make_surface([ground], ring_size), seconds)
        self.states = [one.body for one in forces]
        self.random = np.random.default_rng(seed)
        if not collide:  # the bodies still meet the arena
            self.model.geom_contype[self.model.geom_bodyid > 0] = 0
            for collider in self.worlds.colliders:
                collider.pairs["reach"] = 0

    def scatter(self, height=5.0, spread=0.5, speed=2.0):
        """`qpos`, `qvel` and `ctrl` of a tumble, within a `spread` of the joints' ranges."""
        limits, normal = self.seats[0].body.limits, self.random.normal
        shares = spread * self.random.uniform(-0.5, 0.5, (2, WIDTH, len(limits)))
        angles, targets = limits.mean(axis=1) + shares * np.ptp(limits, axis=1)
        turns = normal(size=(WIDTH, 4))
        turns /= np.linalg.norm(turns, axis=1, keepdims=True)
        qpos = np.c_[normal(size=(WIDTH, 2)), np.full(WIDTH, height), turns, angles]
        return qpos, normal(0, speed, (WIDTH, 6 + len(limits))), targets

    def load(self, qpos, qvel=0.0, ctrl=0.0):
        sizes = (self.model.nq, self.model.nv, self.model.nu)
        given = zip((qpos, qvel, ctrl), sizes, strict=True)
        qpos, qvel, ctrl = (np.broadcast_to(one, (WIDTH, size)) for one, size in given)
        for seat, state in zip(self.seats, self.states, strict=True):
            self.worlds.load(seat.index, qpos[:, seat.qpos], qvel[:, seat.qvel])
            state.joints["target"] = ctrl[:, seat.ctrl].T
        for lane, data in enumerate(self.datas):
            mujoco.mj_resetData(self.model, data)
            data.qpos, data.qvel, data.ctrl = qpos[lane], qvel[lane], ctrl[lane]
            mujoco.mj_forward(self.model, data)
        return self

    def run(self, seconds=STEP):
        for _ in range(round(seconds / self.worlds.step.seconds)):
            step_worlds(self.worlds)
        for data in self.datas:
            mujoco.mj_step(self.model, data, round(seconds / STEP))
        return self

    def ours(self, name):
        return np.hstack([getattr(state, name) for state in self.states])

    def theirs(self, name):
        return np.array([getattr(data, name) for data in self.datas])

    def error(self, name, columns=slice(None)):
        """The greatest in each world, of `qpos` or `qvel`."""
        return np.abs(self.ours(name) - self.theirs(name))[:, columns].max(axis=1)


@pytest.fixture(scope="session")
def twins():
    """The class. Bodies may be given by name: "stick", "random 3" or "rounded 3", say."""

    def make(*bodies, **options):
        return Twins(*(named_body(one) if type(one) is str else one for one in bodies), **options)

    return make


@pytest.fixture(params=["boxer", "giant", "stick", *(f"random {seed}" for seed in range(5))])
def body(request):
    return named_body(request.param)


@pytest.fixture(scope="session")
def custom():
    """`custom(links, actuators)` is a body, with a geom named "trunk"."""
    return body_of


@pytest.fixture(scope="session")
def block():
    """A body of one geom, by its attributes. Without any, it is like a foot."""

    def make(**attributes):
        attributes = {"type": "box", "size": ".125 .05 .025", "mass": 5} | attributes
        written = " ".join(f'{name}="{value}"' for name, value in attributes.items())
        return body_of(f'<body><freejoint/><geom name="trunk" {written}/></body>')

    return make
