"""The state that a fragment's linear feedback acts on: 18 numbers about balance.

In a frame that turns with the root: the root's up vector (2) and height (1), the centre of mass
from the root (3) and its velocity (3), each foot from the centre of mass (6), and the angular
momentum per kilogram (3).
"""

from leitai_agents.physics.kinematics import centre_of_mass, momentum
from leitai_agents.physics.state import BodyState
from leitai_agents.physics.surface import Surface, height_at
from leitai_agents.physics.vectors import (
    Vector,
    cross,
    direction,
    flatten,
    rotate,
    seen_from,
    yaw_of,
)
from leitai_combat.jit.kernels import kernel
from leitai_combat.jit.tables import Cell, Table, store

FEATURES = 18


@kernel
def measure(body: BodyState, surface: Surface, out: Table[Cell]) -> None:
    root, centre, per_kg = (
        body.root[0],
        centre_of_mass(body),
        momentum(body) * (1 / body.model.mass),
    )
    facing, up = (
        direction(yaw_of(root.orientation)),
        rotate(root.orientation, Vector(0.0, 0.0, 1.0)),
    )
    height = root.position.z - height_at(surface, root.site, flatten(root.position))
    at = store(out, 0, seen_from(facing, Vector(up.x, up.y, height)))
    at = store(out, at, seen_from(facing, centre))
    at = store(out, at, seen_from(facing, per_kg.linear))
    for foot in range(2):
        at = store(out, at, seen_from(facing, body.capsules[foot].centre - centre))
    store(out, at, seen_from(facing, per_kg.angular - cross(centre, per_kg.linear)))
