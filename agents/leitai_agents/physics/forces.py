"""What a step works out on the way to the accelerations."""

from collections.abc import Sequence

import numpy as np

from leitai_agents.physics.model import BodyModel
from leitai_agents.physics.spatial import Inertia, RigidInertia, Spatial
from leitai_agents.physics.state import BodyState, new_state
from leitai_agents.physics.vectors import Symmetric, Vector
from leitai_combat.arrays import Bools
from leitai_combat.jit.lanes import Lanes
from leitai_combat.jit.structs import Struct
from leitai_combat.jit.tables import Row, Shared, Table
from leitai_combat.world.scene import STEP


class Timestep(Struct):
    """One step stands for a whole number of the bout's, and takes its forces at their mean time.

    At the bout's own step, that is MuJoCo's discrete integrator exactly.
    """

    seconds: float
    lead: float
    """Seconds from its start to the mean of their ends, at which forces are taken."""
    lag: float
    """To the mean of their starts, at which a limit or a contact is judged to be reached."""


def timestep(seconds: float) -> Timestep:
    return Timestep(seconds=seconds, lead=(seconds + STEP) / 2, lag=(seconds - STEP) / 2)


class LinkForce(Row):
    inertia: RigidInertia
    force: Spatial
    """All that is known before the solve: gravity, the velocities' own effects, and blows."""
    acceleration: Spatial
    coupling: Spatial
    """How much a unit of its parent's acceleration takes from its hinge's."""
    crowding: Lanes
    """How many other capsules touch it."""


class Branch(Row):
    """What a link's other children pass up to it."""

    inertia: Inertia
    force: Spatial


class JointForce(Row):
    torque: Lanes
    inertia: Lanes
    acceleration: Lanes
    mobility: Lanes
    """The inverse of all the inertia that it turns."""


class ArenaContact(Row):
    """A probe's. The arena pushes with `stiffening @ (goal - acceleration)`."""

    point: Vector
    normal: Vector
    goal: Vector
    mass: Lanes
    """Zero where there is no touch."""
    shortfall: Vector
    """Of the last solve's acceleration from the goal."""
    stiffening: Symmetric
    force: Vector


class Push(Row):
    """A force from outside on a point of a link."""

    force: Vector
    link: int
    point: Shared[Vector]


class Forces(Struct):
    body: BodyState
    links: Table[LinkForce]
    branches: Table[Branch]
    whole: Table[Branch]
    """One row: all that reached the root."""
    joints: Table[JointForce]
    contacts: Table[ArenaContact]
    touching: Bools
    """For each probe, whether it touches in any lane. If not, its contact is out of date."""
    pushes: Table[Push]


def new_forces(model: BodyModel, pushed: Sequence[int] = ()) -> Forces:
    """With a push for each of the capsules `pushed`, on the centre of mass of its link."""
    links = model.capsules["link"][list(pushed)]
    return Forces(
        body=new_state(model),
        links=LinkForce.table(len(model.links)),
        branches=Branch.table(len(model.links)),
        whole=Branch.table(1),
        joints=JointForce.table(len(model.hinges)),
        contacts=ArenaContact.table(len(model.probes)),
        touching=np.zeros(len(model.probes), np.bool_),
        pushes=Push.rows([{"link": at, "point": model.links["centre"][at]} for at in links]),
    )
