"""Taking a punch, as in `refereeing/reactions.py`."""

from leitai_agents.physics.spatial import at_point
from leitai_agents.physics.vectors import Vector, dot, rotate
from leitai_agents.training.duels.state import NECK, TRUNK, LaneFighter, LaneFlinch, Limits
from leitai_combat.jit.formulas import some
from leitai_combat.jit.functions import cos_sin, square
from leitai_combat.jit.kernels import inline, kernel
from leitai_combat.jit.lanes import Lanes, Mask, clip, maximum, minimum, where
from leitai_combat.refereeing.reactions import FULL_DAZE, LEAST_DAZE
from leitai_combat.world.scene import STEP


@inline
def _left(flinch: LaneFlinch, limits: Limits, steps: Lanes) -> Lanes:
    over = (steps - flinch.began) * (STEP / limits.seconds)
    return flinch.size * maximum(1 - square(over), 0.0)


@kernel
def stagger(me: LaneFighter, limits: Limits, steps: Lanes) -> None:
    daze = me.account[0].daze
    width = where(daze < LEAST_DAZE, 0.0, minimum(daze * (1 / FULL_DAZE), 1.0) * limits.stagger)
    for index, joint in enumerate(me.build.joints):
        me.reactions[index].wobble = width * cos_sin(steps * (joint.wobble_rate * STEP))[1]


@kernel
def react(me: LaneFighter, limits: Limits, steps: Lanes) -> None:
    """Set the servos' targets again, from what `drive` wanted."""
    neck = _left(me.flinches[NECK], limits, steps)
    trunk = _left(me.flinches[TRUNK], limits, steps)
    cover = minimum(maximum(neck, trunk) * limits.cover, 1.0)
    for index, joint in enumerate(me.forces.body.joints):
        reaction, spec = me.reactions[index], me.build.joints[index]
        target = me.controls.targets[index].value + reaction.wobble
        if spec.gives >= 0:
            target += (neck if spec.gives == NECK else trunk) * (reaction.gives_to - target)
        elif spec.covers:
            target += cover * (spec.guard - target)
        lead = clip(target - joint.angle, -me.controls.slack[index], me.controls.slack[index])
        joint.target = joint.angle + lead * me.condition[0].strength


@kernel
def take_blow(
    me: LaneFighter,
    limits: Limits,
    place: int,
    lands: Mask,
    began: Lanes,
    impulse: Lanes,
    direction: Vector,
    steps: Lanes,
) -> None:
    flinch, radians = me.flinches[place], limits.snap if place == NECK else -limits.fold
    size = minimum(impulse * (1 / limits.full_impulse), 1.0)
    grows = lands & (flinch.size > 0) & (flinch.began == began)
    begins = lands & ~grows & (size > _left(flinch, limits, steps)) & (radians != 0)
    flinch.size = where(begins, size, where(grows, maximum(size, flinch.size), flinch.size))
    flinch.began = where(begins, began, flinch.began)
    if some(begins):
        _give_way(me, place, begins, direction, radians)


@inline
def _give_way(me: LaneFighter, place: int, begins: Mask, direction: Vector, radians: float) -> None:
    body, build = me.forces.body, me.build
    head = body.links[body.model.capsules[build.head].link].orientation
    face, total = body.capsules[build.head].centre + rotate(head, build.face[0].nose), Lanes(0.0)
    for index, joint in enumerate(build.joints):
        if joint.gives == place:
            total += abs(dot(direction, at_point(body.links[index + 1].axis, face)))
    for index, joint in enumerate(build.joints):
        if joint.gives == place:
            lever = dot(direction, at_point(body.links[index + 1].axis, face))
            angle = body.joints[index].angle + lever * radians / maximum(total, 1e-9)
            own = me.reactions[index]
            own.gives_to = where(begins, clip(angle, joint.low, joint.high), own.gives_to)
