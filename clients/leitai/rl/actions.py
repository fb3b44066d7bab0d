"""Turning a policy's actions into orders from a fighter's corner."""

import math
from typing import Any, Protocol

import numpy as np
from gymnasium import spaces
from msgspec.structs import replace

from leitai.rl.options import Actions
from leitai_agents.agent import Agent
from leitai_agents.control.move_plans import TOP_SPEED
from leitai_agents.footwork.gait import MAX_CROUCH
from leitai_agents.strategy.schema import Bot, Strategy, load_strategy
from leitai_combat.body.body import Body
from leitai_combat.errors import InputError
from leitai_server.corner import Corner

PACE = 0.5
"""Of a step that is chosen by name, in m/s: under the speed that the referee takes for fleeing."""

_SLANT = PACE / math.sqrt(2)
_STEPS = {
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
_NODES = {"upper_body": ("footwork", "targets"), "whole_body": ("targets",)}
"""Those of the blend tree that stay on."""


class Controls(Protocol):
    @property
    def space(self) -> spaces.Space[Any]: ...

    @property
    def layout(self) -> dict[str, tuple[str, ...]]:
        """The names of an action's choices or numbers, part by part."""

    def check(self, action: Any) -> Any:
        """The action as an array within the space."""

    def order(self, corner: Corner, action: Any, seconds: float) -> None:
        """Carry out a checked action."""


def passive(strategy: Strategy, actions: Actions) -> Strategy:
    """The strategy with no planner and no rules. Joint targets bypass its blend tree too."""
    if isinstance(strategy, Bot):
        raise InputError(f"{strategy.name}: a policy cannot take over a bot; make it an opponent")
    if strategy.planner.whole_body:
        raise InputError(
            f"{strategy.name}: a policy cannot take over a whole-body planner; "
            'give a strategy with a graph, and actions="whole_body"'
        )
    quiet = strategy.changed(
        name="policy", planner={"rollouts_per_second": 0}, graph={"rules": False}
    )
    if actions == "graph":
        return quiet
    # Workers and forks get a strategy as a file, which can turn a node off but not leave it out.
    nodes = load_strategy().blend.items()
    blend = {name: replace(node, weight=float(name in _NODES[actions])) for name, node in nodes}
    return replace(quiet, blend=blend | {"targets": replace(blend["targets"], fade=0.0)})


def controls_for(actions: Actions, agent: Agent, body: Body) -> Controls:
    return Transitions(agent, body) if actions == "graph" else Joints(body, actions == "upper_body")


class Transitions:
    """Two choices: the move to go to, and the way to step."""

    def __init__(self, agent: Agent, body: Body) -> None:
        moves, strikers = agent.graph.moves, (None, *body.roles.strikers)
        self._crouches = {move.name: min(max(move.step[2], 0.0), MAX_CROUCH) for move in moves}
        allowed = (move.name for move in moves if move.striker in strikers)
        self.layout = {"move": ("carry_on", *allowed), "footwork": ("auto", *_STEPS)}
        self.space = spaces.MultiDiscrete([len(names) for names in self.layout.values()])

    def check(self, action: Any) -> Any:
        choices, counts = _numbers(action, 2), self.space.nvec
        if not ((choices >= 0) & (choices < counts) & (choices % 1 == 0)).all():
            raise InputError(
                f"action: must be a move from 0 to {counts[0] - 1} and footwork from 0 to "
                f"{counts[1] - 1}, not {action!r:.60}"
            )
        return choices.astype(np.int64)

    def order(self, corner: Corner, action: Any, seconds: float) -> None:
        move, step = action.tolist()
        corner.request(*([self.layout["move"][move]] if move else []))
        if step:
            forward, left = _STEPS[self.layout["footwork"][step]]
            corner.steer(forward, left, self._crouches[corner.move], seconds)


class Joints:
    """A number for each joint: 0 is the guard, and -1 and 1 are the joint's limits.

    Over footwork, three more steer it: forward, left and crouch.
    """

    def __init__(self, body: Body, footwork: bool) -> None:
        joints = body.upper if footwork else np.arange(len(body.joints))
        self._guard, (self._low, self._high) = body.guard[joints], body.limits[joints].T
        self.layout = {"joints": tuple(body.joints[joint] for joint in joints)}
        if footwork:
            self.layout["footwork"] = ("forward", "left", "crouch")
        self.space = spaces.Box(-1, 1, (sum(map(len, self.layout.values())),), np.float32)

    def check(self, action: Any) -> Any:
        return _numbers(action, self.space.shape[0]).clip(-1, 1)

    def order(self, corner: Corner, action: Any, seconds: float) -> None:
        shares, steering = np.split(action, [len(self._guard)])
        room = np.where(shares < 0, self._guard - self._low, self._high - self._guard)
        angles = (self._guard + shares * room).tolist()
        corner.set_targets(dict(zip(self.layout["joints"], angles, strict=True)), seconds)
        if len(steering):
            forward, left, crouch = steering.tolist()
            corner.steer(
                TOP_SPEED * forward, TOP_SPEED * left, MAX_CROUCH * max(crouch, 0), seconds
            )


def _numbers(action: Any, count: int) -> Any:
    try:
        numbers = np.array(action, np.float64)
    except (TypeError, ValueError):
        numbers = np.empty(0)
    if numbers.shape != (count,) or not np.isfinite(numbers).all():
        raise InputError(f"action: must be {count} finite numbers, not {action!r:.80}")
    return numbers
