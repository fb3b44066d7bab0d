"""From a network's outputs to actions, and from actions to a corner's orders."""

import math
from collections.abc import Mapping
from typing import Protocol, TypeAlias

import numpy as np

from leitai_agents.control.move_plans import TOP_SPEED
from leitai_agents.footwork.gait import MAX_CROUCH
from leitai_agents.graphs.graph import ControlGraph
from leitai_agents.policies.manifest import Actions, Layout, Manifest
from leitai_combat.arrays import Bools, Floats
from leitai_combat.body.body import Body
from leitai_combat.errors import InputError, unknown

PACE = 0.5
"""Of a step that is chosen by name, in m/s: under the speed that the referee takes for fleeing."""
CARRY_ON, AUTO = "carry_on", "auto"

_SLANT = PACE / math.sqrt(2)
STEPS = {
    "stand": (0.0, 0.0),
    "forward": (PACE, 0.0),
    "back": (-PACE, 0.0),
    "left": (0.0, PACE),
    "right": (0.0, -PACE),
    "forward_left": (_SLANT, _SLANT),
    "forward_right": (_SLANT, -_SLANT),
    "back_left": (-_SLANT, _SLANT),
    "back_right": (-_SLANT, -_SLANT),
}
_STEERING = ("forward", "left", "crouch")


class Orders(Protocol):
    """What a policy uses of a corner."""

    @property
    def move(self) -> str: ...
    def request(self, *moves: str) -> None: ...
    def steer(self, forward: float, left: float, crouch: float, seconds: float) -> None: ...
    def set_targets(self, angles: Mapping[str, float], seconds: float) -> None: ...


def action_layout(actions: Actions, body: Body, graph: ControlGraph) -> Layout:
    """It leaves out the moves that strike with a part which is none of the body's strikers."""
    if actions == "graph":
        strikers = (None, *body.roles.strikers)
        allowed = (move.name for move in graph.moves if move.striker in strikers)
        return {"move": (CARRY_ON, *allowed), "footwork": (AUTO, *STEPS)}
    if actions == "whole_body":
        return {"joints": body.joints}
    return {"joints": tuple(body.joints[joint] for joint in body.upper), "footwork": _STEERING}


def check_layout(manifest: Manifest, body: Body, graph: ControlGraph) -> None:
    """Its choices may be any of the fighter's, in any order. Its numbers must be the same ones."""
    known, layout = action_layout(manifest.actions, body, graph), manifest.action_layout
    if list(layout) != list(known):
        raise InputError(f"action_layout: must have the parts {' and '.join(known)}, in that order")
    if manifest.actions == "graph":
        known["move"] = (CARRY_ON, *graph.names)
    for part, names in layout.items():
        for name in (name for name in names if name not in known[part]):
            raise InputError(f"action_layout.{part}: {unknown('name', name, known[part])}")
        if not names or (manifest.actions != "graph" and names != known[part]):
            raise InputError(f"action_layout.{part}: must be {', '.join(known[part])}")


def output_sizes(manifest: Manifest) -> tuple[int, int]:
    """Of a network that gives its action, and of one that gives a distribution to draw it from."""
    names = sum(map(len, manifest.action_layout.values()))
    return (2, names) if manifest.actions == "graph" else (names, 2 * names)


def act_on(
    outputs: Floats, manifest: Manifest, random: np.random.Generator, barred: Bools
) -> Floats:
    """Choices are drawn by their logits, and numbers by their means and log deviations."""
    actions = outputs
    if manifest.actions == "graph" and outputs.shape[1] == output_sizes(manifest)[1]:
        moves, steps = np.split(outputs + random.gumbel(size=outputs.shape), [len(barred)], axis=1)
        actions = np.column_stack([np.where(barred, -np.inf, moves).argmax(1), steps.argmax(1)])
    elif outputs.shape[1] == output_sizes(manifest)[1]:
        means, spreads = np.split(outputs.clip(-1e6, 1e6), 2, axis=1)
        actions = means + np.exp(np.minimum(spreads, 20)) * random.standard_normal(means.shape)
    counts = [len(names) for names in manifest.action_layout.values()]
    if np.isnan(outputs).any():
        raise InputError("its network gave NaN")
    if manifest.actions != "graph":
        return actions.clip(-1, 1)
    if not are_choices(actions, counts):
        raise InputError(
            f"its network must give a move under {counts[0]} and footwork under {counts[1]}"
        )
    return actions


def are_choices(actions: Floats, counts: list[int]) -> bool:
    return bool(((actions >= 0) & (actions < counts) & (actions == np.floor(actions))).all())


class Transitions:
    """Two choices: the move to go to, and the way to step."""

    def __init__(self, layout: Layout, body: Body, graph: ControlGraph) -> None:
        self.layout, allowed = layout, action_layout("graph", body, graph)["move"]
        self.barred: Bools = np.array([name not in allowed for name in layout["move"]])
        """The moves that these rules do not allow. To choose one is to carry on."""
        self.crouches = {move.name: min(max(move.step[2], 0.0), MAX_CROUCH) for move in graph.moves}

    def order(self, corner: Orders, action: Floats, seconds: float) -> None:
        move, step = self.layout["move"][int(action[0])], self.layout["footwork"][int(action[1])]
        corner.request(*([] if move == CARRY_ON or self.barred[int(action[0])] else [move]))
        if step != AUTO:
            corner.steer(*STEPS[step], self.crouches[corner.move], seconds)


class Joints:
    """A number for each joint: 0 is the guard, and -1 and 1 are the joint's limits.

    Over footwork, three more steer it: forward, left and crouch.
    """

    def __init__(self, layout: Layout, body: Body) -> None:
        self.layout, self.joints = layout, body.indices(layout["joints"])
        self.barred: Bools = np.zeros(0, np.bool_)
        self._guard, (self._low, self._high) = body.guard[self.joints], body.limits[self.joints].T

    def angles(self, actions: Floats) -> Floats:
        shares = actions[..., : len(self.joints)]
        room = np.where(shares < 0, self._guard - self._low, self._high - self._guard)
        angles: Floats = self._guard + shares * room
        return angles

    def steering(self, actions: Floats) -> Floats:
        """Forward and left in m/s, and the crouch in metres."""
        steering: Floats = np.maximum(actions[..., -3:], [-1, -1, 0])
        return steering * [TOP_SPEED, TOP_SPEED, MAX_CROUCH]

    def order(self, corner: Orders, action: Floats, seconds: float) -> None:
        angles = self.angles(action).tolist()
        corner.set_targets(dict(zip(self.layout["joints"], angles, strict=True)), seconds)
        if "footwork" in self.layout:
            forward, left, crouch = self.steering(action).tolist()
            corner.steer(forward, left, crouch, seconds)


Decoder: TypeAlias = Transitions | Joints


def decoder_for(layout: Layout, body: Body, graph: ControlGraph) -> Decoder:
    return Transitions(layout, body, graph) if "move" in layout else Joints(layout, body)
