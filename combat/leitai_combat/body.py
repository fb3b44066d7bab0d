"""A body: an MJCF file, and a role map that says what its parts are for."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import msgspec
import mujoco
import numpy as np

from leitai_combat.compiled import Floats, Ints
from leitai_combat.errors import InputError, unknown
from leitai_combat.settings import Settings, convert, read_table

ROOT_QPOS = 7
"""A fighter's `qpos` is its root's position and quaternion, then one angle for each joint."""
ROOT_QVEL = 6
"""Its `qvel` is its root's linear (world) and angular (local) velocity, then the joints'."""


class Leg(Settings, frozen=True):
    foot: str
    shin: str
    joints: tuple[str, ...]


class Stance(Settings, frozen=True):
    """The ready pose: root height in metres, root yaw and joint angles in degrees."""

    height: float
    yaw: float
    joints: dict[str, float]


class Roles(Settings, frozen=True):
    name: str
    mjcf: str
    strikers: tuple[str, ...]
    blockers: tuple[str, ...]
    chest: str
    head: str
    neck: tuple[str, str]
    """The joints that turn the head to the left, and nod it down."""
    critical: dict[str, str]
    legs: tuple[Leg, Leg]
    stance: Stance


@dataclass(frozen=True, eq=False)
class Body:
    """A free root and hinges, each with a position actuator, in the same order."""

    roles: Roles
    mjcf: str
    joints: tuple[str, ...]
    limits: Floats
    """(joints, 2) in radians."""
    mass: float

    @property
    def name(self) -> str:
        return self.roles.name

    @property
    def legs(self) -> Ints:
        """Indices of the joints that footwork drives, leg by leg."""
        return self.indices([joint for leg in self.roles.legs for joint in leg.joints])

    @property
    def upper(self) -> Ints:
        """Indices of all other joints."""
        return np.setdiff1d(np.arange(len(self.joints)), self.legs)

    @property
    def guard(self) -> Floats:
        """Joint angles of the ready pose, in radians."""
        return np.radians([self.roles.stance.joints.get(joint, 0.0) for joint in self.joints])

    @property
    def hands(self) -> tuple[str, ...]:
        feet = [leg.foot for leg in self.roles.legs]
        return tuple(striker for striker in self.roles.strikers if striker not in feet)

    def index(self, joint: str) -> int:
        if joint not in self.joints:
            raise InputError(unknown("joint", joint, self.joints))
        return self.joints.index(joint)

    def indices(self, joints: Iterable[str]) -> Ints:
        return np.array([self.index(joint) for joint in joints], dtype=np.int64)

    def standing(self, x: float = 0.0, y: float = 0.0, facing: float = 0.0) -> Floats:
        """The `qpos` of the ready pose at (x, y), facing the given world yaw in radians."""
        half = (facing + np.radians(self.roles.stance.yaw)) / 2
        root = [x, y, self.roles.stance.height, np.cos(half), 0.0, 0.0, np.sin(half)]
        return np.concatenate([root, self.guard])


def load_body(path: Path) -> Body:
    """Read a role map and the MJCF file that it names."""
    roles = convert(read_table(path), Roles, path)
    mjcf = (path.parent / roles.mjcf).read_text(encoding="utf-8")
    model = mujoco.MjModel.from_xml_string(mjcf)
    joints = tuple(model.joint(index).name for index in range(1, model.njnt))
    return Body(roles, mjcf, joints, model.jnt_range[1:].copy(), float(model.body_mass.sum()))


@cache
def solo_model(body: Body) -> mujoco.MjModel:
    """The body by itself, with no floor and no prefix on its names: for kinematics."""
    return mujoco.MjModel.from_xml_string(body.mjcf)


@cache
def kicking(body: Body) -> Body:
    """The same body with its feet as strikers and its shins as blockers too."""
    roles = body.roles
    strikers = (*body.hands, *(leg.foot for leg in roles.legs))
    blockers = tuple(dict.fromkeys([*roles.blockers, *(leg.shin for leg in roles.legs)]))
    return replace(body, roles=msgspec.structs.replace(roles, strikers=strikers, blockers=blockers))


@cache
def boxer() -> Body:
    """The body that Leitai ships."""
    return load_body(Path(__file__).parent / "bodies" / "boxer.toml")
