"""The coordinator: runs the controllers, carries their messages, and flattens the blend tree.

The tree is linear, so each tick it comes down to a mix: for every joint, a weight on each compiled
shadow and a constant, which holds all that the Python controllers wrote. The compiled control step
applies the mix until the next tick, and rollouts hold it. There are two mixes: the second is for
moves that drive the legs, of which footwork then lets go.
"""

import math
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from leitai_agents.shadows.controller import COMPILED, REGISTER, Controller, Shadow
from leitai_agents.shadows.messages import is_within
from leitai_agents.shadows.tree import STANCE, Node, feeds_of, joint_weights, order, source_of
from leitai_combat.arrays import Floats
from leitai_combat.body.body import Body
from leitai_combat.errors import InputError, unknown
from leitai_combat.files.names import MAX_KEY
from leitai_combat.files.settings import fold
from leitai_combat.jit.kernels import kernel
from leitai_combat.records.events import Hit
from leitai_combat.world.observation import Observation
from leitai_combat.world.scene import TICK

GRAPH, FOOTWORK, PLANNER, CONSTANT = range(len(COMPILED) + 1)
"""The rows of a mix, and of the shadows that it weighs; the last shadow is all ones."""
LEGS_ON_FOOTWORK, LEGS_ON_GRAPH = range(2)


def _only(body: Body, row: int, values: Floats | float = 1.0) -> Floats:
    mix = np.zeros((2, CONSTANT + 1, len(body.joints)))
    mix[:, row] = values
    return mix


def plain_mix(body: Body) -> Floats:
    """Graph and planner everywhere, and footwork on the legs: what to assume of an opponent."""
    mix = _only(body, GRAPH) + _only(body, PLANNER)
    mix[LEGS_ON_FOOTWORK][:, body.legs] = _only(body, FOOTWORK)[LEGS_ON_FOOTWORK][:, body.legs]
    return mix


@dataclass
class _Stage:
    """A node at work. `slider` is its weight now, on the way to `goal`."""

    feeds: list[str]
    source: str | None
    controller: Controller | None
    joints: Floats
    fade: float
    goal: float
    slider: float
    mix: Floats
    """Room for its output."""


@kernel
def _weigh(mix: Floats, shadows: Floats, angles: Floats) -> None:
    for joint in range(len(angles)):
        angles[joint] = 0.0
        for row in range(CONSTANT + 1):
            angles[joint] += mix[row, joint] * shadows[row, joint]


@kernel
def _lay_over(
    mix: Floats, over: Floats, slider: float, joints: Floats, added: bool, legs: bool, laid: Floats
) -> None:
    """A residual is `added` to its input. What drives the `legs` lets go when a move does."""
    for mode, row, joint in np.ndindex(mix.shape):
        share = 0.0 if legs and mode == LEGS_ON_GRAPH else slider * joints[joint]
        under = mix[mode, row, joint]
        laid[mode, row, joint] = under + share * (over[mode, row, joint] - under * (not added))


@kernel
def _lay_shadow(
    mix: Floats,
    angles: Floats,
    written: Floats,
    given: Floats,
    modifies: bool,
    slider: float,
    joints: Floats,
    laid: Floats,
) -> None:
    for mode, row, joint in np.ndindex(mix.shape):
        share = slider * joints[joint] * written[joint]
        laid[mode, row, joint] = mix[mode, row, joint] * (1.0 if modifies else 1 - share)
        if row == CONSTANT:
            laid[mode, row, joint] += share * (angles[joint] - given[joint] * modifies)


def _ease(weight: float, wanted: float, share: float) -> float:
    """Go `share` of a full crossing on. It is slow near 0 and 1, where the tracker would jump."""
    now, end = (math.acos(1 - 2 * value) for value in (weight, wanted))
    if abs(end - now) <= math.pi * share + 1e-9:
        return wanted
    return (1 - math.cos(now + math.copysign(math.pi * share, end - now))) / 2


class Coordinator:
    def __init__(self, nodes: dict[str, Node], body: Body) -> None:
        self._body = body
        self._stance = _only(body, CONSTANT, body.guard)
        self._compiled = {name: _only(body, row) for row, name in enumerate(COMPILED)}
        self._given = np.zeros(len(body.joints))
        self._post: list[tuple[str, Any]] = []
        self._stages: dict[str, _Stage] = {}
        for name in order(nodes, body):
            node, source = nodes[name], source_of(name, nodes[name])
            kind = REGISTER.get(source or "")
            controller = None if kind is None else kind(body, self._mail)
            slider = node.weight * (controller is None or controller.active)
            feeds, joints, room = feeds_of(node), joint_weights(node, body), self._stance.copy()
            self._stages[name] = _Stage(
                feeds, source, controller, joints, node.fade, node.weight, slider, room
            )

    @property
    def weights(self) -> dict[str, float]:
        return {name: round(stage.slider, 3) for name, stage in self._stages.items()}

    @property
    def goals(self) -> dict[str, dict[str, float]]:
        """Each node's `weight` and `fade`, as they were last set."""
        return {name: {"weight": s.goal, "fade": s.fade} for name, s in self._stages.items()}

    def fade(self, node: str, weight: float, seconds: float | None = None) -> None:
        """Move a node's weight to `weight`; a full crossing takes `seconds`, or the node's own."""
        stage = self._stage(node)
        if not is_within(weight, 0, 1) or not (seconds is None or is_within(seconds, 0, 60)):
            raise InputError(f"{node}: a weight is from 0 to 1, and a fade from 0 to 60 seconds")
        stage.goal, stage.fade = float(weight), stage.fade if seconds is None else float(seconds)

    def send(self, node: str, message: Any) -> None:
        controller = self._stage(node).controller
        if controller is None:
            raise InputError(f"{node}: this node takes no messages")
        controller.receive(message)

    def tell(self, hit: Hit) -> None:
        for stage in self._stages.values():
            if stage.controller is not None:
                stage.controller.receive(hit)

    def update(self, observation: Observation, shadows: Floats, legs_on_graph: bool) -> Floats:
        """Advance sliders and controllers by a tick, given the compiled shadows.

        Return the mix, which the next call overwrites.
        """
        post, self._post = self._post, []
        for node, message in post:
            self.send(node, message)
        mixes = {STANCE: self._stance}
        for name, stage in self._stages.items():
            wanted = stage.goal * (stage.controller is None or stage.controller.active)
            if wanted != stage.slider:
                stage.slider = _ease(stage.slider, wanted, TICK / max(stage.fade, TICK))
            mix = mixes[stage.feeds[0]]
            if stage.slider > 1e-9 and stage.controller is not None:
                mix = self._run(stage, stage.controller, observation, mix, shadows, legs_on_graph)
            elif stage.slider > 1e-9:
                mix = self._lay(stage, mix, mixes[stage.feeds[-1]])
            mixes[name] = mix
        return mix

    def _lay(self, stage: _Stage, mix: Floats, branch: Floats) -> Floats:
        over = branch if stage.source is None else self._compiled[stage.source]
        residual, legs = stage.source == COMPILED[PLANNER], stage.source == COMPILED[FOOTWORK]
        _lay_over(mix, over, stage.slider, stage.joints, residual, legs, stage.mix)
        return stage.mix

    def _run(
        self,
        stage: _Stage,
        controller: Controller,
        seen: Observation,
        mix: Floats,
        shadows: Floats,
        legs_on_graph: bool,
    ) -> Floats:
        _weigh(mix[int(legs_on_graph)], shadows, self._given)
        shadow = Shadow(self._body, self._given.copy())
        controller.update(seen, shadow)
        written = (shadow.angles, shadow.written, self._given, controller.modifies)
        _lay_shadow(mix, *written, stage.slider, stage.joints, stage.mix)
        return stage.mix

    def _mail(self, node: str, message: Any) -> None:
        self._stage(node)
        self._post.append((node, message))

    def _stage(self, node: str) -> _Stage:
        if not isinstance(node, str) or len(node) > MAX_KEY or fold(node) not in self._stages:
            raise InputError(unknown("blend node", node, self._stages))
        return self._stages[fold(node)]

    def save(self) -> bytes:
        stages = [
            (s.fade, s.goal, s.slider, s.controller and (s.controller.active, s.controller.memory))
            for s in self._stages.values()
        ]
        return msgspec.msgpack.encode((stages, self._post))

    def restore(self, saved: bytes) -> None:
        stages, self._post = msgspec.msgpack.decode(saved)
        for stage, (*numbers, controller) in zip(self._stages.values(), stages, strict=True):
            stage.fade, stage.goal, stage.slider = numbers
            if stage.controller is not None:
                stage.controller.active, stage.controller.memory = controller
