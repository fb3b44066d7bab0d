"""A body: an MJCF file, and a role map that says what its parts are for."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Annotated

import msgspec
import mujoco
import numpy as np
from msgspec import Meta

from leitai_combat.arrays import Floats, Ints
from leitai_combat.errors import InputError, unknown
from leitai_combat.files.settings import Key, Settings

VERSION = 1
CRITICAL = ("head", "neck", "thorax", "abdomen")
"""The parts that score, by the names that rules and results use for any body."""

ROOT_QPOS = 7
"""A fighter's `qpos` is its root's position and quaternion, then one angle for each joint."""
ROOT_QVEL = 6
"""Its `qvel` is its root's linear (world) and angular (local) velocity, then the joints'."""

MAX_JOINTS = 75

_Keys = Annotated[tuple[Key, ...], Meta(max_length=MAX_JOINTS)]


class Leg(Settings, frozen=True):
    foot: Key
    shin: Key
    joints: _Keys


class Stance(Settings, frozen=True):
    """The ready pose: root height in metres, root yaw and joint angles in degrees."""

    height: Annotated[float, Meta(ge=0, le=3)]
    yaw: Annotated[float, Meta(ge=-360, le=360)] = 0.0
    joints: Annotated[dict[str, float], Meta(max_length=MAX_JOINTS)] = msgspec.field(
        default_factory=dict
    )


class Roles(Settings, frozen=True, kw_only=True):
    """A role map. `bodies/boxer.toml` explains each value."""

    version: Annotated[int, Meta(ge=1, le=VERSION)] = VERSION
    name: str
    mjcf: str
    footwork: str = ""
    """The file of its trained footwork; by default the role map's own name with ".npz"."""
    strikers: _Keys
    blockers: _Keys
    chest: Key
    head: Key
    neck: _Keys = ()
    """The joints that turn the head to the left, and nod it down, if it has them."""
    critical: Annotated[dict[str, Key], Meta(max_length=MAX_JOINTS)]
    legs: tuple[Leg, Leg]
    stance: Stance


@dataclass(frozen=True, eq=False)
class Body:
    """A free root and hinges, each with a position actuator. Get one from `load_body`."""

    roles: Roles
    mjcf: str
    joints: tuple[str, ...]
    limits: Floats
    """(joints, 2) in radians."""
    mass: float
    built_in: bool = False
    footwork: bytes | None = None
    """The contents of a user's footwork file, which only agents understand."""
    path: str = ""
    """Of its role map."""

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
    def trunk(self) -> Ints:
        """Indices of the joints between the root and the chest."""
        return self.moving(self.roles.chest)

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

    def links(self, part: str) -> list[int]:
        """The bodies of `solo_model` from the root out to the one that carries a part."""
        model = solo_model(self)
        chain = [int(model.geom(part).bodyid[0])]
        while parent := int(model.body_parentid[chain[0]]):
            chain.insert(0, parent)
        return chain

    def moving(self, part: str) -> Ints:
        """Indices of the joints between the root and a part."""
        return np.flatnonzero(np.isin(solo_model(self).jnt_bodyid[1:], self.links(part)))

    def standing(self, x: float = 0.0, y: float = 0.0, facing: float = 0.0) -> Floats:
        """The `qpos` of the ready pose at (x, y), facing the given world yaw in radians."""
        half = (facing + np.radians(self.roles.stance.yaw)) / 2
        root = [x, y, self.roles.stance.height, np.cos(half), 0.0, 0.0, np.sin(half)]
        return np.concatenate([root, self.guard])


@lru_cache(maxsize=32)
def solo_model(body: Body) -> mujoco.MjModel:
    """The body by itself, with no floor and no prefix on its names: for kinematics."""
    return mujoco.MjModel.from_xml_string(body.mjcf)


@lru_cache(maxsize=32)
def kicking(body: Body) -> Body:
    """The same body with its feet as strikers and its shins as blockers too."""
    roles = body.roles
    strikers = (*body.hands, *(leg.foot for leg in roles.legs))
    blockers = tuple(dict.fromkeys([*roles.blockers, *(leg.shin for leg in roles.legs)]))
    return replace(body, roles=msgspec.structs.replace(roles, strikers=strikers, blockers=blockers))
