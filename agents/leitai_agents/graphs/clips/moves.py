"""From a stretch of recorded motion to a move for the tracker."""

from dataclasses import replace

import numpy as np

from leitai_agents.graphs.carriage import HIPS, carriage_of
from leitai_agents.graphs.clips.footing import STEP, grounded
from leitai_agents.graphs.clips.strikes import Attack, Strike, Survey
from leitai_agents.graphs.fitting import fit_graph
from leitai_agents.graphs.graph import ControlGraph, Move
from leitai_agents.graphs.mirroring import mirror_move, twin_joints
from leitai_combat.arrays import Floats
from leitai_combat.body.body import ROOT_QPOS, Body, kicking
from leitai_combat.body.kinematics import QUAT, rotate, turned, yaw
from leitai_combat.body.limbs import LENGTH, measure_limbs
from leitai_combat.body.loading import boxer
from leitai_combat.body.quaternions import apply
from leitai_combat.errors import InputError
from leitai_combat.world.scene import TICK

STEP_IN = 0.4
"""m/s at which a fighter steps in behind a punch, since a shadow boxer's stops short."""

_SWAY = 0.6  # the share of the hips' travel that is kept, over feet that no longer follow them
_HARD_TURN = 0.8  # radians of the hips, for which the steps pause
_LUNGE = 0.3  # metres of the hips' travel, past which a clip has a step of its own


def as_strike(move: Move, body: Body, strike: Strike, first: int) -> Move:
    """`move` begins at the tick `first` of the motion in which `strike` was found."""
    launch, end = np.clip([strike.launch - first, strike.end - first], 0, move.ticks).tolist()
    striker = kicking(body).roles.strikers[strike.limb]
    return replace(move, striker=striker, target=strike.target, action=(launch, end))


def facing_as(move: Move, body: Body, stance: Floats) -> Move:
    """Mirrored if it clearly leads with the other foot than `stance`, whose rows are its feet's.

    No fighter changes its stance in the time that a strike takes.
    """
    leads = [feet[0, 0] - feet[1, 0] for feet in (move.carried(body)[0, :HIPS], stance)]
    opposite = min(leads) < -STEP and max(leads) > STEP
    return mirror_move(body, move) if opposite and twin_joints(body) is not None else move


def in_stance(move: Move, body: Body, stance: Floats) -> Move:
    """A punch with no long step of its own is thrown from the fighter's footing, not the
    performer's. `stance` has that as `Knot.pivots`. The feet still pivot and lift their heels."""
    carriage = move.carried(body).copy()
    feet, hips = carriage[:, :HIPS], carriage[:, HIPS]
    leads = [rows[0, 0] - rows[1, 0] for rows in (feet[0], stance)]
    lunge = _LUNGE * body.roles.stance.height / boxer().roles.stance.height
    if move.striker not in body.hands or np.ptp(hips[:, 0]) >= lunge or leads[0] * leads[1] < 0:
        return move
    toes = np.outer(measure_limbs(body).soles[:, LENGTH], [1, 0, 0])
    feet[..., :3] = stance[:HIPS] * [1, 1, 0] - apply(feet[..., QUAT], toes)
    hips[:, :2] = stance[HIPS, :2] + _SWAY * (hips[:, :2] - hips[:, :2].mean(axis=0))
    stepping = np.ptp(np.unwrap(yaw(hips[:, QUAT]))) < _HARD_TURN
    carried = None if move.carriage is None else carriage
    return replace(move, carriage=carried, step=(STEP_IN * stepping, 0.0, 0.0))


def tracked_move(survey: Survey, attack: Attack, body: Body) -> Move:
    """For `body`, aimed along x by the attack's strikes. With none, it looks along x.

    It is one fragment, which follows itself.
    """
    own, span, strikes = survey.body, slice(attack.first, attack.last + 1), attack.strikes
    for tick in np.flatnonzero(~survey.upright[span]):
        raise InputError(f"is off its feet after {tick * TICK:.2f} s, so it cannot be tracked")
    motion = survey.motion[span].copy()
    bearings = [strike.bearing for strike in strikes] or survey.gaze[span]
    bearing = float(np.angle(np.exp(1j * np.array(bearings)).sum()))
    motion[:, :3] = rotate(motion[:, :3], -bearing)
    motion[:, QUAT] = [turned(quaternion, 0, 0, -bearing) for quaternion in motion[:, QUAT]]
    poses, ticks = motion[:, ROOT_QPOS:].clip(*own.limits.T), len(motion) - 1
    furthest = max(int(np.linalg.norm(poses - poses[0], axis=1).argmax()), 1)
    done = max(strike.end for strike in strikes) if strikes else attack.first + furthest
    poses[:, own.legs] = own.guard[own.legs]
    move = Move(
        name="clip",
        poses=poses,
        carriage=grounded(own, carriage_of(own, motion)),
        cuts=(ticks,),
        next=("clip",),
        leave_from=min(survey.on_both_feet(done) - attack.first, ticks),
        action=(furthest // 2, furthest),
    )
    if strikes:
        move = as_strike(move, own, strikes[0], attack.first)
    graph = ControlGraph(name="clip", body=own, moves=(move,))
    return fit_graph(graph, body).moves[0]
