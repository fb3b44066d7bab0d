"""The blend tree, as data: named nodes, each of which lays a source over its input."""

from fnmatch import fnmatchcase
from typing import Annotated

import numpy as np
from msgspec import Meta, field

from leitai_agents.shadows.controller import COMPILED, REGISTER, register_controller
from leitai_agents.shadows.gaze import Gaze
from leitai_agents.shadows.pose import Pose
from leitai_agents.shadows.reach import Reach
from leitai_agents.shadows.reaction import HitReaction
from leitai_agents.shadows.targets import JointTargets
from leitai_combat.arrays import Floats
from leitai_combat.body.body import Body
from leitai_combat.errors import InputError, unknown
from leitai_combat.files.names import check_name
from leitai_combat.files.settings import Key, Settings, fold

STANCE = "stance"
"""The leaf of every tree: the body's ready pose."""
MAX_NODES = 32
MAX_PATTERNS = 128

register_controller("gaze", Gaze)
register_controller("reach", Reach)
register_controller("targets", JointTargets)
register_controller("tracked_pose", Pose)
register_controller("hit_reaction", HitReaction)

_Share = Annotated[float, Meta(ge=0, le=1)]


class Node(Settings, frozen=True, omit_defaults=True):
    input: Key
    """The node that this one is laid over, or "stance"."""
    controller: Key | None = None
    """The source; by default, the controller that has the node's name."""
    branch: Key | None = None
    """Another node, as the source in place of a controller."""
    weight: _Share = 1.0
    joints: Annotated[dict[str, _Share], Meta(max_length=MAX_PATTERNS)] = field(
        default_factory=dict
    )
    """A weight for "legs", "upper", "trunk", "neck", a joint or a pattern like "left_*"; later
    ones win, and joints that none names get zero. If it is empty, every joint gets one."""
    fade: Annotated[float, Meta(ge=0, le=60)] = 0.5
    """Seconds that the weight takes to cross from zero to one."""


def joint_weights(node: Node, body: Body) -> Floats:
    weights = np.zeros(len(body.joints)) if node.joints else np.ones(len(body.joints))
    neck = body.indices(body.roles.neck)
    groups = {"legs": body.legs, "upper": body.upper, "trunk": body.trunk, "neck": neck}
    for pattern, weight in node.joints.items():
        matches = [at for at, joint in enumerate(body.joints) if fnmatchcase(fold(joint), pattern)]
        if pattern not in groups and not matches:
            raise InputError(unknown("joint", pattern, [*groups, *body.joints]))
        weights[groups.get(pattern, matches)] = weight
    return weights


def source_of(name: str, node: Node) -> str | None:
    """The controller that a node runs, unless it blends a branch."""
    return None if node.branch else fold(node.controller or name)


def feeds_of(node: Node) -> list[str]:
    return [fold(feed) for feed in (node.input, node.branch) if feed is not None]


def order(nodes: dict[str, Node], body: Body) -> list[str]:
    """The nodes' names, each after those that it takes from, ending with the root."""
    if not 1 <= len(nodes) <= MAX_NODES or STANCE in nodes:
        raise InputError(f"blend: needs from 1 to {MAX_NODES} nodes, and none named {STANCE!r}")
    for name, node in nodes.items():
        check_name(name, f"blend: the node {name!r:.40}")
        try:
            _check(name, node, nodes, body)
        except InputError as error:
            raise InputError(f"blend.{name}: {error}") from None
    roots = sorted(nodes.keys() - {feed for node in nodes.values() for feed in feeds_of(node)})
    if len(roots) > 1:
        raise InputError(f"blend: {' and '.join(roots)} lead nowhere; only one node, the root, may")
    done = [STANCE]
    while ready := [n for n in nodes if n not in done and set(feeds_of(nodes[n])) <= set(done)]:
        done += ready
    if stuck := [name for name in nodes if name not in done]:
        raise InputError(f"blend: the inputs of {', '.join(stuck)} go in a circle")
    return done[1:]


def _check(name: str, node: Node, nodes: dict[str, Node], body: Body) -> None:
    if node.branch and node.controller:
        raise InputError("takes a controller or a branch, not both")
    source = source_of(name, node)
    if source is not None and source not in (*COMPILED, *REGISTER):
        raise InputError(unknown("controller", source, [*COMPILED, *REGISTER]))
    for feed in feeds_of(node):
        if feed != STANCE and feed not in nodes:
            raise InputError(unknown("node", feed, [STANCE, *nodes]))
    joint_weights(node, body)
