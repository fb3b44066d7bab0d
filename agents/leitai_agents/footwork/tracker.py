"""The tracker: a small network that adds offsets to the reference gait's leg angles."""

from typing import NamedTuple

from leitai_agents.footwork.gait import heading, turn_rate
from leitai_agents.footwork.network import LaneNetwork, evaluate, make_network
from leitai_agents.footwork.state import TRACKED, Walker
from leitai_agents.footwork.stepper import REACH, Footprint, height_under
from leitai_agents.physics.state import BodyState
from leitai_agents.physics.surface import Surface
from leitai_agents.physics.vectors import Planar, direction, flatten, matrix_of, turn_back
from leitai_combat.arrays import Singles
from leitai_combat.body.body import Body
from leitai_combat.jit.kernels import inline, kernel
from leitai_combat.jit.lanes import Lanes, clip, maximum, minimum, where
from leitai_combat.jit.structs import Struct
from leitai_combat.jit.tables import Cell, Table, store
from leitai_combat.world.scene import TICK

HIDDEN = (128, 64)
ACTION_SCALE = 0.25
"""Radians per unit of the network's output."""
ACTION_LIMIT = 4.0
OBSERVATION_LIMIT = 5.0
"""Standard deviations at which observations are clipped."""
LOOK_AHEAD = (0.14, TICK)
"""Seconds to the reference's COMING and TRACKED frames."""
HEIGHT_SAMPLES = tuple((x, y) for x in (-0.35, 0.0, 0.35) for y in (-0.3, 0.0, 0.3))
"""Where the ground is sensed, in metres ahead and to the left of the root."""
FOOT_SAMPLES = (
    *((x, 0.0) for x in (-0.24, -0.11, 0.11, 0.24)),
    *((x, y) for x in (-0.16, 0.0, 0.16) for y in (-0.13, 0.13)),
)
"""And from the middle of each sole."""
TERRAIN_INPUTS = 2 * (3 + len(FOOT_SAMPLES)) + len(LOOK_AHEAD) + 3
"""The observation's last entries, which format 1 lacks. Each has a spread of about one."""

_PER_METRE = 15.0


class Network(NamedTuple):
    """Standardisation and three dense layers, with ELU between. Weights are (inputs, outputs)."""

    mean: Singles
    scale: Singles
    weights0: Singles
    bias0: Singles
    weights1: Singles
    bias1: Singles
    weights2: Singles
    bias2: Singles


class Tracker(Struct):
    """A `Network` made ready to run, on one thread."""

    mean: Singles
    scale: Singles
    layers: LaneNetwork


def make_tracker(network: Network) -> Tracker:
    return Tracker(mean=network.mean, scale=network.scale, layers=make_network(network[2:]))


def observation_size(body: Body) -> int:
    root, gait = 3 + 6, 2 + 2 + 3
    frames = len(LOOK_AHEAD) * (len(body.legs) + 4)
    return root + gait + frames + len(HEIGHT_SAMPLES) + 3 * len(body.joints) + 1 + TERRAIN_INPUTS


@kernel
def observe(
    walker: Walker,
    body: BodyState,
    surface: Surface,
    targets: Table[Cell],
    strength: Lanes,
    out: Table[Cell],
) -> None:
    """Write the observation, once the reference and the soles are in `walker`.

    `targets` tells what the upper body is about to do.
    """
    root, gait = body.root[0], walker.gait[0]
    facing = direction(heading(walker, root))
    at = store(out, 0, matrix_of(root.orientation).z)
    at = store(out, at, turn_back(flatten(root.velocity), facing))
    at = store(out, at, (root.velocity.z,))
    at = store(out, at, root.spin)
    for joint in body.joints:
        at = store(out, at, (joint.rate,))
    for joint in body.joints:
        at = store(out, at, (joint.angle,))
    for action in walker.actions:
        at = store(out, at, (action.value,))
    for index in walker.upper:
        at = store(out, at, (targets[index].value - body.joints[index].angle,))
    at = store(out, at, turn_back(gait.drift, facing))
    at = store(out, at, turn_back(gait.velocity * (1.0 / (1.0 + gait.slowing)), facing))
    at = store(out, at, (turn_rate(gait), gait.bearing, gait.crouch, strength))
    for frame in range(len(LOOK_AHEAD)):
        for index in range(len(walker.legs)):
            at = store(out, at, (walker.angles[frame, index].value,))
        one, other = walker.soles[frame, 0].lift, walker.soles[frame, 1].lift
        at = store(out, at, (one, other, where(one == 0, 1.0, 0.0), where(other == 0, 1.0, 0.0)))
    at = _sense_ground(walker, body, surface, out, at)
    for height in walker.heights:
        at = store(out, at, ((height.value - root.position.z) * _PER_METRE,))
    at = store(out, at, turn_back(gait.stray * _PER_METRE, facing))
    store(out, at, (gait.slowing * 3.0,))


@inline
def _sense_ground(
    walker: Walker, body: BodyState, surface: Surface, out: Table[Cell], at: int
) -> int:
    """Heights about the root and each foot, and each foot's way to its reference.

    A drop or a wall is seen as no more than a foot can reach.
    """
    root, yaw = body.root[0], heading(walker, body.root[0])
    hips = Footprint(flatten(root.position), direction(yaw), root.site)
    under = height_under(surface, hips, 0.0, 0.0)
    if not surface.level:
        under = maximum(under, minimum(walker.feet[0].sole.z, walker.feet[1].sole.z) - REACH)
    for forward, left in HEIGHT_SAMPLES:
        height = clip(height_under(surface, hips, forward, left), under - REACH, under + REACH)
        at = store(out, at, (root.position.z - height,))
    for leg, foot in enumerate(walker.feet):
        way = (walker.soles[TRACKED, leg].sole - foot.sole) * _PER_METRE
        at = store(out, at, turn_back(Planar(way.x, way.y), hips.facing))
        at = store(out, at, (way.z * 2.0,))
        sole = Footprint(flatten(foot.sole), direction(yaw + walker.shapes[leg].yaw), root.site)
        for forward, left in FOOT_SAMPLES:
            rise = height_under(surface, sole, forward, left) - foot.sole.z
            at = store(out, at, (clip(rise, -REACH, REACH) * _PER_METRE,))
    return at


@inline
def decide(tracker: Tracker, observation: Table[Cell], actions: Table[Cell]) -> None:
    for index, seen in enumerate(observation):
        standard = (seen.value - tracker.mean[index]) * tracker.scale[index]
        tracker.layers.inputs[index].value = clip(standard, -OBSERVATION_LIMIT, OBSERVATION_LIMIT)
    evaluate(tracker.layers)
    for index, action in enumerate(actions):
        action.value = tracker.layers.outputs[index].value


@inline
def write_legs(walker: Walker, shadow: Table[Cell]) -> None:
    """Set the leg joints of `shadow` to the reference plus the actions."""
    for index, action in enumerate(walker.actions):
        action.value = clip(action.value, -ACTION_LIMIT, ACTION_LIMIT)
        reference = walker.angles[TRACKED, index].value
        shadow[walker.legs[index]].value = reference + action.value * ACTION_SCALE
