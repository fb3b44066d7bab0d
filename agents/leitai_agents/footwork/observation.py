"""All that a tracker may see, each number by name. A network says which of them it takes.

Vectors are along the reference's heading.
"""

from functools import lru_cache

from leitai_agents.footwork.gait import HIPS, pace, turn_rate
from leitai_agents.footwork.state import COMING, TRACKED, JointReference, Walker
from leitai_agents.footwork.stepper import REACH, Footprint, height_under
from leitai_agents.physics.state import BodyState
from leitai_agents.physics.surface import Surface
from leitai_agents.physics.vectors import (
    Planar,
    compose,
    direction,
    flatten,
    matrix_of,
    seen_from,
    turn_back,
    turn_between,
    yaw_of,
    yawed,
)
from leitai_combat.body.body import Body
from leitai_combat.jit.kernels import inline
from leitai_combat.jit.lanes import Lanes, clip, maximum, minimum, where
from leitai_combat.jit.tables import Cell, Table, store

HEIGHT_SAMPLES = tuple((x, y) for x in (-0.35, 0.0, 0.35) for y in (-0.3, 0.0, 0.3))
"""Where the ground is sensed, in metres ahead and to the left of the root."""
FOOT_SAMPLES = (
    *((x, 0.0) for x in (-0.24, -0.11, 0.11, 0.24)),
    *((x, y) for x in (-0.16, 0.0, 0.16) for y in (-0.13, 0.13)),
)
"""And from the middle of each sole."""
FRAMES, SIDES = ("coming", "tracked"), ("left", "right")

_PER_METRE = 15.0
OF_JOINT = ("angle", "rate", "action", "intent", "error", "reference_rate", "soon", "coming")


def named(kind: str, *parts: object) -> list[str]:
    return [f"{kind}/{part}" for part in parts]


@lru_cache(maxsize=32)
def input_names(body: Body) -> tuple[str, ...]:
    """In the order in which `observe` writes them. Each is its kind, a slash, and the rest."""
    names = [*named("up", *"xyz"), *named("velocity", *"xyz"), *named("spin", *"xyz")]
    names += [f"{kind}/{joint}" for joint in body.joints for kind in OF_JOINT]
    names += [*named("drift", *"xy"), *named("pace", *"xy"), *named("stray", *"xy")]
    names += [f"{kind}/" for kind in ("turn_rate", "bearing", "crouch", "strength", "slowing")]
    names += named("sway", *(f"{frame}/{axis}" for frame in FRAMES for axis in "xy"))
    legs = [body.joints[at] for leg in body.roles.legs for at in sorted(body.indices(leg.joints))]
    for frame in FRAMES:
        names += [
            *named(f"legs/{frame}", *legs),
            *named(f"turn/{frame}", *"xyz"),
            f"height/{frame}",
        ]
        for side in SIDES:
            names += [f"lift/{frame}/{side}", f"planted/{frame}/{side}"]
            names += named(f"way/{frame}/{side}", *"xyz")
    names += named("ground", *range(len(HEIGHT_SAMPLES)))
    for side in SIDES:
        names += [*named(f"foot/{side}", *"xy"), *named(f"rise/{side}", *range(len(FOOT_SAMPLES)))]
    return tuple(names)


@inline
def observe(
    walker: Walker,
    body: BodyState,
    surface: Surface,
    reference: Table[JointReference],
    last: tuple[Table[Cell], Table[Cell]],
    strength: Lanes,
    out: Table[Cell],
) -> None:
    """`last` holds the last targets and the last actions."""
    root, gait, (targets, actions) = body.root[0], walker.gait[0], last
    facing = direction(gait.heading)
    at = store(out, 0, matrix_of(root.orientation).z)
    at = store(out, store(out, at, seen_from(facing, root.velocity)), root.spin)
    for index, joint in enumerate(body.joints):
        wanted, intent = reference[index], targets[index].value - joint.angle
        at = store(out, at, (joint.angle, joint.rate, actions[index].value, intent))
        at = store(out, at, (wanted.angle - joint.angle, wanted.rate, wanted.soon, wanted.coming))
    at = store(out, store(out, at, turn_back(gait.drift, facing)), turn_back(pace(gait), facing))
    at = store(out, at, turn_back(gait.stray * _PER_METRE, facing))
    at = store(out, at, (turn_rate(gait), gait.bearing, gait.crouch, strength, gait.slowing * 3.0))
    at = store(out, store(out, at, gait.coming_sway), gait.sway)
    hips, turned = walker.carried[HIPS], compose(yawed(-gait.heading), root.orientation)
    for frame in (COMING, TRACKED):
        for angle in walker.angles[frame]:
            at = store(out, at, (angle.value,))
        goal = hips.tracked if frame == TRACKED else hips.coming
        at = store(out, at, turn_between(turned, goal.orientation))
        at = store(out, at, ((walker.heights[frame].value - root.position.z) * _PER_METRE,))
        for leg, foot in enumerate(walker.feet):
            sole = walker.soles[frame, leg]
            way = seen_from(facing, sole.sole - foot.sole) * _PER_METRE
            at = store(
                out, at, (sole.lift, where(sole.lift == 0, 1.0, 0.0), way.x, way.y, way.z * 2.0)
            )
    _sense_ground(walker, body, surface, facing, out, at)


@inline
def _sense_ground(
    walker: Walker, body: BodyState, surface: Surface, facing: Planar, out: Table[Cell], at: int
) -> None:
    """Heights about the root and each foot. A drop or a wall is no more than a foot can reach."""
    root = body.root[0]
    hips = Footprint(flatten(root.position), facing, root.site)
    under = height_under(surface, hips, 0.0, 0.0)
    if not surface.level:
        under = maximum(under, minimum(walker.feet[0].sole.z, walker.feet[1].sole.z) - REACH)
    for forward, left in HEIGHT_SAMPLES:
        height = clip(height_under(surface, hips, forward, left), under - REACH, under + REACH)
        at = store(out, at, (root.position.z - height,))
    for leg, foot in enumerate(walker.feet):
        at = store(out, at, turn_back(flatten(foot.sole - root.position), facing))
        toes = walker.gait[0].heading + yaw_of(walker.carried[leg].tracked.orientation)
        sole = Footprint(flatten(foot.sole), direction(toes), root.site)
        for forward, left in FOOT_SAMPLES:
            rise = height_under(surface, sole, forward, left) - foot.sole.z
            at = store(out, at, (clip(rise, -REACH, REACH) * _PER_METRE,))
