"""What a rollout leaves behind: the paths of a fighter's named parts, for 16 plans at once."""

import numpy as np

from leitai_agents.physics.fighters import body_model, capsules_of, named_parts
from leitai_agents.physics.kinematics import centre_of_mass
from leitai_agents.physics.state import BodyState
from leitai_agents.physics.vectors import Quaternion, Vector
from leitai_combat.arrays import Ints, Singles
from leitai_combat.body.body import Body
from leitai_combat.jit.formulas import lane
from leitai_combat.jit.kernels import kernel
from leitai_combat.jit.lanes import Lanes, Mask
from leitai_combat.jit.structs import Struct
from leitai_combat.jit.tables import Cell, Row, Table, TableBlock
from leitai_combat.refereeing.arms import find_arm

FEET = 2
"""The parts that come first in every fighter's paths."""


class Parts(Struct):
    """A fighter's parts by role, as indices into its paths."""

    radius: Singles
    reach: Singles
    """From a part's centre to its furthest point."""
    critical: Ints
    blockers: Ints
    strikers: Ints
    forearms: Ints
    """For each striker, the next part up its limb."""
    limb_of: Singles
    """For each blocker, the striker whose limb it is on."""


class PartPose(Row):
    centre: Vector
    half: Vector


class Point(Row):
    place: Vector


class Moment(Row):
    hips: Vector
    orientation: Quaternion
    centre_of_mass: Vector
    diverged: Mask
    power: Lanes
    """Of the joints, in watts, over the tick that ends here."""


class Paths(Struct):
    """In the world, at the start and after each tick. The parts are the body's `named_parts`."""

    memory: Table[Cell]
    """All the rest."""
    moments: Table[Moment]
    parts: Table[PartPose]
    """(time, part)."""
    angles: Table[Cell]
    """(time, joint)."""
    shoulders: Table[Point]
    """(time, striker)."""
    shoulder_links: Ints


def find_parts(body: Body) -> Parts:
    model, roles = body_model(body), body.roles
    critical, blockers, strikers = (
        capsules_of(body, names)
        for names in (roles.critical.values(), roles.blockers, roles.strikers)
    )
    capsules, parents = model.capsules, model.links["parent"]
    forearms, limb_of = strikers.copy(), np.zeros(len(capsules), np.float32)
    for limb, striker in enumerate(strikers):
        above, link = [], capsules["link"][striker]
        while link >= 0:
            above += [part for part in (*critical, *blockers) if capsules["link"][part] == link]
            link = parents[link]
        forearms[limb] = next((part for part in above if part != striker), striker)
        limb_of[above] = limb
    return Parts(
        radius=capsules["radius"].copy(),
        reach=capsules["reach"].copy(),
        critical=critical,
        blockers=blockers,
        strikers=strikers,
        forearms=forearms,
        limb_of=limb_of[blockers],
    )


def new_paths(body: Body, ticks: int) -> Paths:
    block = TableBlock(
        moments=(Moment, ticks + 1),
        parts=(PartPose, ticks + 1, len(named_parts(body))),
        angles=(Cell, ticks + 1, len(body.joints)),
        shoulders=(Point, ticks + 1, len(body.roles.strikers)),
    )
    return Paths(
        memory=block.cells,
        moments=block["moments"],
        parts=block["parts"],
        angles=block["angles"],
        shoulders=block["shoulders"],
        shoulder_links=np.array(
            [1 + find_arm(body, one).shoulder for one in body.roles.strikers], np.int64
        ),
    )


@kernel
def trace(body: BodyState, paths: Paths, time: int) -> None:
    root, moment = body.root[0], paths.moments[time]
    moment.hips, moment.orientation, moment.diverged = (
        root.position,
        root.orientation,
        root.diverged,
    )
    moment.centre_of_mass = root.position + centre_of_mass(body)
    for index in range(paths.parts.shape[1]):
        part, capsule = paths.parts[time, index], body.capsules[index]
        part.centre, part.half = root.position + capsule.centre, capsule.half
    for index, joint in enumerate(body.joints):
        paths.angles[time, index].value = joint.angle
    for index, link in enumerate(paths.shoulder_links):
        paths.shoulders[time, index].place = root.position + body.links[link].position


@kernel
def spread_lane(source: Paths, index: int, to: Paths) -> None:
    """Copy one rollout to every lane, so that each of 16 others can meet it."""
    for at, cell in enumerate(source.memory):
        to.memory[at].value = lane(cell.value, index)
