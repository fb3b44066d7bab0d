"""From a corner's orders to the control step: `Agent.prepare`, for a fighter with no planner and
the default blend tree."""

from leitai_agents.control.move_plans import BRAKE, GIVE, NEAR, SLACK, TOO_CLOSE, WALK
from leitai_agents.control.state import CROUCH, FORWARD, LEFT
from leitai_agents.graphs.player import drives_legs, move_now
from leitai_agents.physics.vectors import Planar, compose, flatten, norm, rotate_back
from leitai_agents.shadows.coordinator import CONSTANT, LEGS_ON_FOOTWORK, LEGS_ON_GRAPH
from leitai_agents.shadows.gaze import CHIN
from leitai_agents.shadows.reaction import FADE, HOLD
from leitai_agents.training.duels.state import LaneFighter
from leitai_combat.jit.functions import atan2, hypot
from leitai_combat.jit.kernels import inline, kernel
from leitai_combat.jit.lanes import Lanes, clip, maximum, minimum, where
from leitai_combat.jit.tables import gather
from leitai_combat.world.scene import TICK


@kernel
def prepare(me: LaneFighter, other: LaneFighter) -> None:
    orders, command = me.controls.orders[0], me.command[0]
    orders.focus = flatten(other.forces.body.root[0].position)
    orders.strength, orders.request = me.condition[0].strength, command.request
    _steer(me, norm(orders.focus - flatten(me.forces.body.root[0].position)))
    _blend(me, _gaze(me, other))


@inline
def _steer(me: LaneFighter, apart: Lanes) -> None:
    """As `MovePlans.unplanned`, unless it is steered."""
    route, command, steps = me.controls.route, me.command[0], me.build.steps
    move = move_now(me.controls.player)
    allowed = maximum(BRAKE * (apart - minimum(command.distance, NEAR)), -GIVE)
    forward = minimum(gather(steps, move, 0), allowed)
    forward = where(apart > command.distance + SLACK, maximum(forward, WALK), forward)
    crowded = apart < minimum(command.distance, TOO_CLOSE)
    crowded &= gather(me.build.strikes, move) == 0
    forward = where(crowded, minimum(forward, -WALK), forward)
    route[FORWARD].value = where(command.steered, command.steering.x, forward)
    route[LEFT].value = where(command.steered, command.steering.y, gather(steps, move, 1))
    route[CROUCH].value = where(command.steered, command.steering.z, gather(steps, move, 2))


@inline
def _gaze(me: LaneFighter, other: LaneFighter) -> Planar:
    """The neck's turn and nod."""
    own, theirs = me.forces.body, other.forces.body
    way = theirs.root[0].position + theirs.capsules[other.build.head].centre
    way -= own.root[0].position + own.capsules[me.build.head].centre
    chest = own.links[own.model.capsules[me.build.chest].link].orientation
    seen = rotate_back(compose(chest, me.build.face[0].chest_axes), way)
    return Planar(atan2(seen.y, seen.x), CHIN - atan2(seen.z, hypot(seen.x, seen.y)))


@inline
def _blend(me: LaneFighter, gaze: Planar) -> None:
    """The mix that the coordinator would make of gaze, joint targets and the reaction to a hit."""
    controls, build, command, condition = me.controls, me.build, me.command[0], me.condition[0]
    on_graph = drives_legs(controls.player, move_now(controls.player))
    limp = condition.limp * clip(1 - (condition.since_hit - HOLD) * (1 / FADE), 0.0, 1.0)
    condition.since_hit += TICK
    for index, joint in enumerate(build.joints):
        given, angle, order = Lanes(0.0), controls.body.joints[index].angle, me.goals[index]
        for row in range(CONSTANT):
            walking, playing = build.mix[LEGS_ON_FOOTWORK], build.mix[LEGS_ON_GRAPH]
            weight = where(on_graph, playing[row, index], walking[row, index])
            given += weight * controls.shadows[row][index].value
        wanted = given
        for axis, neck in enumerate(build.neck):
            if neck == index:
                wanted = clip(gaze.y if axis else gaze.x, joint.low, joint.high)
        wanted += limp * joint.limpness * (angle - wanted)
        wanted = where(command.reflexes, wanted, given)
        led = angle + clip(order.goal - angle, -joint.lead, joint.lead)
        direct = order.held & ~command.posed
        constant = where(direct, order.goal, where(order.held, led, wanted) - given)
        for mode in range(len(build.mix)):
            for row in range(CONSTANT):
                mixed = controls.mix[mode][row][index]
                mixed.value = where(direct, 0.0, build.mix[mode, row, index])
            controls.mix[mode][CONSTANT][index].value = constant
