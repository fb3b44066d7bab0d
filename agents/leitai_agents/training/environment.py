"""Many fighters, each alone on its ground: the world in which a tracker is trained and measured."""

from collections.abc import Sequence

import numpy as np

from leitai_agents.control.move_plans import free_joints
from leitai_agents.control.state import ControlSpec
from leitai_agents.footwork.state import TRACKED
from leitai_agents.footwork.weights import Footwork
from leitai_agents.graphs.authoring import load_graph, stance_graph
from leitai_agents.graphs.fitting import tracked_moves
from leitai_agents.graphs.graph import Move
from leitai_agents.graphs.player import compile_freely
from leitai_agents.training.crowd import Crowd
from leitai_agents.training.simulators import Engine
from leitai_combat.arrays import Bools, Floats, Ints, Singles, fieldwise
from leitai_combat.body.body import Body
from leitai_combat.world.ground import CELL, Ground
from leitai_combat.world.scene import RING

_LOADED = 20.0  # newtons under a foot that count as contact


def boxing_guard(body: Body, footwork: Footwork) -> tuple[Move, ...]:
    """The move in which a fighter of the default graph waits, if the footwork can follow it."""
    return tracked_moves(load_graph("boxing"), body).moves[: footwork.network.tracks_carriage]


class WalkingEnvironment:
    """Set the commands, requests and strength in `crowd`, and the pushes in `physics`; then `look`
    and `move`. Any of `moves` may follow any other; without them, fighters hold the body's stance.

    All fighters begin at the origin of the first ground, so on any but a level floor, `place` them.
    """

    def __init__(
        self,
        body: Body,
        footwork: Footwork,
        count: int,
        engine: Engine,
        threads: int,
        grounds: Sequence[Ground] = (RING,),
        moves: Sequence[Move] = (),
    ) -> None:
        self.body, self.count = body, count
        self.graph = compile_freely(body, moves or stance_graph(body).moves)
        bent = free_joints(body)
        spec = ControlSpec(body=body, graph=self.graph, footwork=footwork, bent=bent, knots=0)
        self.crowd = Crowd(spec, count, threads, grounds)
        self.physics = engine(self.crowd)
        self.qpos, self.qvel = self.physics.qpos, self.physics.qvel
        self.commands = self.crowd.commands
        self.tracked = fieldwise(lambda frames: frames[:, TRACKED], self.crowd.reference)
        self.active = np.ones(count, dtype=bool)

    def place(self, who: Bools, sites: int | Ints, qpos: Floats) -> None:
        """Put fighters at rest, in the given poses, on the grounds with the given indices."""
        self.crowd.restart(who, sites)
        self.qpos[who], self.qvel[who] = qpos, 0

    def walk(self, *, observe: bool = False) -> None:
        """Advance the reference by a tick."""
        self._share_state()
        self.crowd.walk(observe=observe)

    def look(self) -> Singles:
        """Advance the reference by a tick, and return a view of the network's inputs."""
        self.walk(observe=True)
        return self.crowd.inputs

    def errors(self) -> dict[str, Floats]:
        """Each field of `TrackingError`, after a `move`."""
        self._share_state()
        return self.crowd.errors()

    def _share_state(self) -> None:
        if self.qpos is not self.crowd.qpos:
            self.crowd.qpos[:], self.crowd.qvel[:] = self.qpos, self.qvel

    def move(self, actions: Singles) -> None:
        """Simulate one tick of the `active` fighters."""
        self.crowd.actions[:] = actions
        self.physics.tick(self.active)

    def follow(self) -> None:
        """Simulate one tick under the footwork's own tracker."""
        self.look()
        self.move(self.crowd.decide())

    @property
    def touching(self) -> Bools:
        """(fighters, 2): whether each foot bears weight."""
        touching: Bools = np.abs(self.physics.foot_force[..., 2]) > _LOADED
        return touching

    @property
    def uprightness(self) -> Floats:
        """The cosine of each root's tilt."""
        cosine: Floats = 1 - 2 * (self.qpos[:, 4] ** 2 + self.qpos[:, 5] ** 2)
        return cosine

    @property
    def fallen(self) -> Bools:
        """Whether the root has tipped, or is low over the ground under the lower foot."""
        grids = self.crowd.surface.heights
        side, feet = grids.shape[1], self.physics.foot_position[..., :2]
        x, y = (feet / CELL + side / 2).astype(np.int64).clip(0, side - 1).T
        heights = self.qpos[:, 2] - grids[self.crowd.sites, x, y].min(0)
        fallen: Bools = (heights < 0.6 * self.body.roles.stance.height) | (self.uprightness < 0.55)
        return fallen
