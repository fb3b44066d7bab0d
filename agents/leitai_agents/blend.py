"""The blend tree: the only place where controllers' shadows become joint targets.

Each controller writes a private pose, its shadow, and knows nothing of the others. A tree of
layers says who drives which joints. It is linear, so it flattens to one weight for each shadow and
joint, which is the form that the compiled control step uses.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import TypeAlias

import numpy as np

from leitai_combat.body import Body
from leitai_combat.compiled import Floats, Ints, kernel


class Shadow(IntEnum):
    STANCE = 0
    FOOTWORK = 1
    PLANNER = 2


@dataclass(frozen=True)
class Layer:
    """`over` takes the share `weight` of `joints` from `base`, which keeps all the rest."""

    base: "Tree"
    over: "Tree"
    joints: Ints
    weight: float = 1.0


Tree: TypeAlias = Shadow | Layer


def fighter_tree(body: Body) -> Tree:
    """Footwork has the legs and the planner has the rest, both over the plain stance."""
    return Layer(Layer(Shadow.STANCE, Shadow.FOOTWORK, body.legs), Shadow.PLANNER, body.upper)


def flatten(tree: Tree, joints: int) -> Floats:
    """(shadows, joints) weights; each joint's add up to one."""
    if isinstance(tree, Shadow):
        return np.outer(np.arange(len(Shadow)) == tree, np.ones(joints))
    share = np.zeros(joints)
    share[tree.joints] = tree.weight
    return (1 - share) * flatten(tree.base, joints) + share * flatten(tree.over, joints)


@kernel
def blend(weights: Floats, shadows: Floats, targets: Floats) -> None:
    for joint in range(len(targets)):
        targets[joint] = 0.0
        for shadow in range(len(weights)):
            targets[joint] += weights[shadow, joint] * shadows[shadow, joint]
