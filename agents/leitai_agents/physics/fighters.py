"""Fighters' bodies and arenas for the lane engine."""

from collections.abc import Iterable
from functools import lru_cache

import mujoco
import numpy as np

from leitai_agents.physics.model import BodyModel, describe_body
from leitai_agents.physics.surface import Surface, make_surface
from leitai_combat.arrays import Ints
from leitai_combat.body.body import Body
from leitai_combat.world.ground import Ground
from leitai_combat.world.scene import STEP, compile_coarse, compose


def named_parts(body: Body) -> list[str]:
    """The geoms that have a role, in the order of their capsules. Those of the feet are 0 and 1."""
    roles, feet = body.roles, (leg.foot for leg in body.roles.legs)
    others = [*roles.critical.values(), *roles.blockers, *roles.strikers, roles.chest, roles.head]
    return list(dict.fromkeys([*feet, *others]))


def capsules_of(body: Body, parts: Iterable[str]) -> Ints:
    return np.array([*map(named_parts(body).index, parts)], np.int64)


@lru_cache(maxsize=32)
def compiled_model(body: Body) -> mujoco.MjModel:
    """The body alone on a floor, as a bout compiles it. Its names start with "0/"."""
    return compile_coarse(compose([body], None), STEP)


@lru_cache(maxsize=32)
def body_model(body: Body) -> BodyModel:
    model = compiled_model(body)
    geoms = {name: model.geom(f"0/{name}").id for name in named_parts(body)}
    roped = [geoms[name] for name in body.roles.critical.values()]
    return describe_body(model, list(geoms.values()), roped)


@lru_cache(maxsize=4)
def arena_surface(ground: Ground, ring_size: float | None) -> Surface:
    return make_surface([ground], ring_size)
