"""The control step: from a plan and a body's state to joint targets.

Bouts, rollouts and training all run it, so a fighter plans with the very code that moves it. Each
tick it chooses the reference and tracks it; each step it drives the servos. The graph, the footwork
and the planner each write their own shadow, and only the mix joins them. The tracker sees what the
mix makes of them, and adds to it what the servos need to follow it.
"""

from leitai_agents.control.carrying import carry
from leitai_agents.control.splines import follow_spline, hermite
from leitai_agents.control.state import CROUCH, FORWARD, GOAL, LEFT, RESIDUAL, STAGES, Controls
from leitai_agents.footwork.legs import bear_weight
from leitai_agents.footwork.observation import observe
from leitai_agents.footwork.state import COMING, LOOK_AHEAD, SOON, TRACKED, WalkCommand
from leitai_agents.footwork.tracker import decide, write_offsets
from leitai_agents.footwork.walker import walk
from leitai_agents.graphs.player import (
    NONE,
    RECOVERY,
    drives_legs,
    frame_ahead,
    graph_targets,
    move_now,
    next_frame,
    seam_left,
)
from leitai_agents.physics.forces import Timestep
from leitai_agents.physics.vectors import Planar, flatten, norm
from leitai_agents.shadows.coordinator import (
    CONSTANT,
    FOOTWORK,
    GRAPH,
    LEGS_ON_FOOTWORK,
    LEGS_ON_GRAPH,
    PLANNER,
)
from leitai_combat.jit.functions import atan2
from leitai_combat.jit.kernels import inline, kernel
from leitai_combat.jit.lanes import Lanes, Mask, clip, floor, maximum, minimum, where
from leitai_combat.jit.tables import gather
from leitai_combat.world.scene import TICK

DEAD_ZONE = 0.12
"""A plan slower than this, in m/s, stands still; otherwise no sampled plan ever would."""
STILL = 0.15
"""A whole-body move waits until the feet are planted in the body's stance, and the hips are
slower than this."""

_HANDOVER = 2 * TICK  # seconds over which the legs pass between footwork and the graph
_FASTEST = 20.0  # rad/s: a leg's reference that moves faster has jumped
_KNOT_SECONDS = 3 * TICK  # a new residual is reached this soon, or by the end of its stage


@kernel
def begin_tick(controls: Controls, new_plan: bool) -> None:
    """Go on to the next frame of the graph and the gait, and run the tracker."""
    walker, orders = controls.walker, controls.orders[0]
    if new_plan:
        orders.goal, orders.begun = floor(controls.route[GOAL].value + 0.5), NONE
        committed = gather(controls.player.graph.committed, controls.player.cursor[0].frame) > 0
        _take_residual(controls, (orders.goal == NONE) & ~committed)
    halts = play_graph(controls)
    if len(walker.legs):
        walker.gait[0].command = _command(controls, halts)
        walk(walker, controls.body, controls.surface)
        observe_tick(controls)
        decide(controls.tracker, controls.observation)
        write_offsets(controls.tracker, controls.actions, controls.reference)


@kernel
def observe_tick(controls: Controls) -> None:
    """Blend the reference and write the tracker's observation, once the walker has walked."""
    _blend_reference(controls)
    if controls.walker.carries:
        bear_weight(controls.walker, controls.body, controls.reference)
    observe(
        controls.walker,
        controls.body,
        controls.surface,
        controls.reference,
        (controls.targets, controls.actions),
        controls.orders[0].strength,
        controls.observation,
    )


@inline
def _blend_reference(controls: Controls) -> None:
    """Other controllers' shadows are taken to hold still, and so is the bend after this tick."""
    player, walker, shadows = controls.player, controls.walker, controls.shadows
    mix, poses, kept = controls.mix[LEGS_ON_FOOTWORK], player.graph.poses, seam_left(player, TICK)
    soon, coming = frame_ahead(player, SOON), frame_ahead(player, LOOK_AHEAD[COMING])
    kept_soon = seam_left(player, SOON * TICK)
    kept_coming = seam_left(player, LOOK_AHEAD[COMING] * TICK)
    for index, joint in enumerate(player.joints):
        own, share = controls.reference[index], mix[GRAPH][index].value
        played = joint.end + joint.seam * kept
        bending = controls.slopes[index].value * mix[PLANNER][index].value
        own.rate = (played - joint.start - joint.seam) * share * (1 / TICK) + bending
        own.angle = played * share + bending * TICK + mix[CONSTANT][index].value
        own.angle += shadows[PLANNER][index].value * mix[PLANNER][index].value
        own.soon = (gather(poses, soon, 1, index) + joint.seam * kept_soon - played) * share
        own.coming = (gather(poses, coming, 1, index) + joint.seam * kept_coming - played) * share
    for place, index in enumerate(walker.legs):
        own, shadow, share = (
            controls.reference[index],
            shadows[FOOTWORK][index],
            mix[FOOTWORK][index].value,
        )
        angle = walker.angles[TRACKED][place].value
        own.angle += angle * share
        own.rate += clip((angle - shadow.value) * (1 / TICK), -_FASTEST, _FASTEST) * share
        own.coming += (walker.angles[COMING][place].value - angle) * share
        shadow.value = angle


@inline
def _take_residual(controls: Controls, taken: Mask) -> None:
    joints = len(controls.bent)
    for stage in range(STAGES):
        for index in range(joints):
            held, planned = (
                controls.residual[stage, index],
                controls.route[RESIDUAL + stage * joints + index],
            )
            held.value = where(taken, planned.value, held.value)


@kernel
def play_graph(controls: Controls) -> Mask:
    """Go on to the graph's next frame. Return where the footwork should halt."""
    player, orders, gait = controls.player, controls.orders[0], controls.walker.gait[0]
    goal, move = where(orders.request == NONE, orders.goal, orders.request), move_now(player)
    halts = (goal != NONE) & drives_legs(player, gather(player.graph.routes, move, goal))
    speed = maximum(norm(gait.drift), norm(flatten(controls.body.root[0].velocity)))
    waits = halts & (gait.stepping | ~gait.square | (speed > STILL)) & ~drives_legs(player, move)
    before = player.cursor[0].frame
    begun = next_frame(player, where(waits, NONE, goal), controls.body, controls.surface)

    orders.request = where(begun == orders.request, NONE, orders.request)
    reached = (begun != NONE) & (begun == orders.goal)
    orders.goal, orders.begun = (
        where(reached, NONE, orders.goal),
        where(reached, begun, orders.begun),
    )
    for stage in range(RECOVERY):  # a move that the plan did not ask for keeps the last bend
        for index in range(len(controls.bent)):
            held = controls.residual[stage, index]
            held.value = where(begun != NONE, controls.residual[RECOVERY, index].value, held.value)
    _take_residual(controls, reached)
    move = move_now(player)
    if len(controls.walker.legs):
        carry(controls, before, halts & (move == 0) | drives_legs(player, move))
    return halts | drives_legs(player, move)


@inline
def _command(controls: Controls, halts: Mask) -> WalkCommand:
    velocity = Planar(controls.route[FORWARD].value, controls.route[LEFT].value)
    going = where(~halts & (norm(velocity) > DEAD_ZONE), 1.0, 0.0)
    way = controls.orders[0].focus - flatten(controls.body.root[0].position)
    crouch = where(halts, 0.0, controls.route[CROUCH].value)
    return WalkCommand(velocity * going, atan2(way.y, way.x), crouch)


@kernel
def drive(controls: Controls, step: Timestep, into_tick: float, into_plan: float) -> None:
    """Set the targets for the step that starts so many seconds into the tick and the plan.

    The body's servos get them as weakness leaves them, by the rule of `arena.weaken`.
    """
    player, orders, shadows, mix = (
        controls.player,
        controls.orders[0],
        controls.shadows,
        controls.mix,
    )
    graph_targets(player, into_tick + step.lead, shadows[GRAPH])
    leg_move = drives_legs(player, move_now(player))
    _bend(controls, leg_move, into_tick, step.seconds)
    if len(controls.spline):
        follow_spline(controls.spline, into_plan, step.seconds, shadows[PLANNER], controls.slopes)
    change = where(leg_move, 1.0, -1.0) * (step.seconds / _HANDOVER)
    orders.handover = handover = clip(orders.handover + change, 0.0, 1.0)
    for index, joint in enumerate(controls.body.joints):
        target = Lanes(0.0)
        for row in range(len(shadows)):
            shadow = shadows[row][index].value
            if row == PLANNER:  # it has been moved on to the step's end
                shadow -= controls.slopes[index].value * (step.seconds - step.lead)
            walking, playing = (
                mix[LEGS_ON_FOOTWORK][row][index].value,
                mix[LEGS_ON_GRAPH][row][index].value,
            )
            target += (walking + (playing - walking) * handover) * shadow
        tracked = mix[LEGS_ON_FOOTWORK][controls.leaders[index]][index].value * (1.0 - handover)
        controls.targets[index].value = target = target + controls.reference[index].offset * tracked
        angle = joint.angle + joint.rate * step.lag
        lead = clip(target - angle, -controls.slack[index], controls.slack[index])
        joint.target = angle + lead * orders.strength


@inline
def _bend(controls: Controls, leg_move: Mask, into_tick: float, seconds: float) -> None:
    """Move the planner's shadow towards the residual. A move that drives the legs is too delicate
    to bend."""
    graph, frame = controls.player.graph, controls.player.cursor[0].frame
    stage, left = gather(graph.stage, frame), gather(graph.stage_ticks, frame) * TICK
    span = maximum(minimum(left, _KNOT_SECONDS) - into_tick, seconds)
    for index, joint in enumerate(controls.bent):
        knot = Lanes(0.0)
        for each in range(STAGES):
            knot = where((stage == each) & ~leg_move, controls.residual[each, index].value, knot)
        shadow, slope = controls.shadows[PLANNER][joint], controls.slopes[joint]
        shadow.value, slope.value = hermite(shadow.value, slope.value, knot, 0.0, span, seconds)
