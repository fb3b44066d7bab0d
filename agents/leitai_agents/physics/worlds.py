"""A pack of 16 worlds, each with the same bodies in it, and the step that moves them on."""

from collections.abc import Sequence
from itertools import combinations_with_replacement

from numpy.typing import ArrayLike

from leitai_agents.physics.arena_contacts import find_arena_contacts, revise_arena_contacts
from leitai_agents.physics.body_contacts import (
    Collider,
    add_impulses,
    find_body_contacts,
    make_collider,
    revise_body_contacts,
)
from leitai_agents.physics.dynamics import accelerate, begin_forces, integrate
from leitai_agents.physics.forces import Forces, Timestep, timestep
from leitai_agents.physics.joints import drive_joints
from leitai_agents.physics.kinematics import place_links
from leitai_agents.physics.surface import Surface
from leitai_combat.jit.kernels import kernel
from leitai_combat.jit.structs import Struct

PASSES = 2
"""Solves in a step. Between them, it is decided afresh which limits and contacts push."""


class Worlds(Struct):
    """No world's result depends on the others."""

    bodies: tuple[Forces, ...]
    colliders: tuple[Collider, ...]
    surface: Surface
    step: Timestep

    def load(self, index: int, qpos: ArrayLike, qvel: ArrayLike) -> None:
        """Put a body in a state, as `BodyState.write` takes it. Contacts and impulses restart."""
        forces = self.bodies[index]
        forces.body.write(qpos, qvel)
        _begin(self, forces)


def make_worlds(bodies: Sequence[Forces], surface: Surface, seconds: float) -> Worlds:
    colliders = tuple(make_collider(*pair) for pair in combinations_with_replacement(bodies, 2))
    return Worlds(bodies=(*bodies,), colliders=colliders, surface=surface, step=timestep(seconds))


@kernel
def _begin(worlds: Worlds, forces: Forces) -> None:
    for probe in range(len(forces.touching)):
        forces.touching[probe] = False
    for collider in worlds.colliders:
        for index, pair in enumerate(collider.pairs):
            pair.touching, collider.contacts[index].impulse = False, 0.0
    place_links(forces.body)


@kernel
def step_worlds(worlds: Worlds) -> None:
    """Move on by a step, under the joints' targets. The links' poses stay up to date."""
    for forces in worlds.bodies:
        begin_forces(forces)
        find_arena_contacts(forces, worlds.surface, worlds.step)
    for collider in worlds.colliders:
        find_body_contacts(collider, worlds.step)
    for attempt in range(PASSES):
        for forces in worlds.bodies:
            drive_joints(forces, worlds.step, attempt == 0)
            accelerate(forces)
            revise_arena_contacts(forces)
        for collider in worlds.colliders:
            if attempt + 1 < PASSES:
                revise_body_contacts(collider)
            else:
                add_impulses(collider, worlds.step)
    for forces in worlds.bodies:
        integrate(forces, worlds.step)
        place_links(forces.body)
