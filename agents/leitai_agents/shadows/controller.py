"""What a controller is, and the register in which blend trees find controllers by name."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from leitai_agents.extensions import Register
from leitai_combat.arrays import Floats
from leitai_combat.body.body import Body
from leitai_combat.errors import InputError
from leitai_combat.world.observation import Observation

COMPILED = ("graph", "footwork", "planner")
"""The controllers inside the compiled control step, in the order of their shadows."""


class Shadow:
    """A controller's private pose: target angles in radians, by joint name.

    It starts each tick as the node's input. Joints that the controller does not set pass through.
    """

    def __init__(self, body: Body, angles: Floats) -> None:
        self._body = body
        self.angles = angles
        self.written = np.zeros(len(angles))

    def __getitem__(self, joint: str) -> float:
        return float(self.angles[self._body.index(joint)])

    def __setitem__(self, joint: str, angle: float) -> None:
        index = self._body.index(joint)
        if not -1e6 < angle < 1e6:
            raise InputError(f"{joint}: a controller set it to {angle}")
        low, high = self._body.limits[index].tolist()
        self.angles[index], self.written[index] = min(max(angle, low), high), 1.0

    def set_all(self, angles: Floats) -> None:
        """Set every joint at once, in the order of `body.joints`."""
        if np.shape(angles) != self.angles.shape or not np.isfinite(angles).all():
            raise InputError(f"a controller must set {len(self.angles)} finite angles")
        low, high = self._body.limits.T
        self.angles[:], self.written[:] = np.minimum(np.maximum(angles, low), high), 1.0


class Controller:
    """Writes its shadow every 20 ms. Subclass it, and give it a name with `register_controller`."""

    modifies: ClassVar[bool] = False
    """If true, its change to the input rides on whatever the input does until the next tick.
    Otherwise the angles that it set replace the input's."""

    def __init__(self, body: Body, send: Callable[[str, Any], None]) -> None:
        self.body = body
        self.send = send
        """`send(node, message)` has the coordinator deliver a message at the next tick."""
        self.active = True
        """While false, the node fades out, and `update` is not called once it has."""
        self.memory: dict[str, Any] = {}
        """Plain data that a checkpoint keeps."""

    def update(self, observation: Observation, shadow: Shadow) -> None:
        raise NotImplementedError

    def receive(self, message: Any) -> None:
        """Take a message: one sent to this node, or a `Hit` that this fighter took."""


REGISTER = Register[type[Controller]]("controller", COMPILED)


def register_controller(name: str, kind: type[Controller]) -> None:
    """Let blend trees use `kind` under `name`. A name keeps the class that took it first."""
    REGISTER.add(name, kind)
