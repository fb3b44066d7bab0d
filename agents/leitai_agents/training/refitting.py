"""Carrying a tracker over to a body whose joints have other names, axes and numbers.

Joints are grouped by the bones that they lie between: a hip, a knee, the spine. Within a group,
the two bodies' angles correspond when they turn the next bone alike, in their stances.
"""

from itertools import pairwise

import mujoco
import numpy as np

from leitai_agents.footwork.observation import FRAMES, OF_JOINT
from leitai_agents.footwork.tracker import Network
from leitai_agents.footwork.weights import Footwork, flat_ring_footwork, footwork_of
from leitai_agents.graphs.posing import poser_of
from leitai_agents.training.networks import new_tracker, shares_legs
from leitai_combat.arrays import Floats, Ints
from leitai_combat.body.body import Body, solo_model
from leitai_combat.body.kinematics import forward

_LEAST_EFFECT = 0.15  # of a group's greatest, below which it cannot turn the bone that way


def footwork_to_start_from(source: Body, body: Body) -> Footwork:
    """A body of another build has enough to learn on a level floor, so it gets no stepper."""
    if shares_legs(source, body):
        return footwork_of(source)
    return Footwork(refit_tracker(flat_ring_footwork(source).network, source, body))


def refit_tracker(old: Network, source: Body, body: Body) -> Network:
    """A tracker for `body` that sees and moves it as `old` does `source`. It needs training."""
    new = new_tracker(body, np.random.default_rng(0))
    seen, driven = _joint_map(body, source), _joint_map(source, body)
    old_gains = np.zeros(len(source.joints))
    old_gains[source.indices(old.joints)] = old.gains
    # Each old input is its `usual` value, plus `mixing` times the new ones less their means.
    mixing = np.equal.outer(old.inputs, new.inputs).astype(float)
    usual = mixing @ new.mean
    for kind in (*OF_JOINT, *(f"legs/{frame}" for frame in FRAMES)):
        (rows, theirs), (columns, ours) = _inputs(old, source, kind), _inputs(new, body, kind)
        own = seen * new.gains / old_gains.clip(1e-6)[:, None] if kind == "action" else seen
        mixing[np.ix_(rows, columns)] = own[np.ix_(theirs, ours)]
        usual[rows] = source.guard[theirs] * (kind == "angle" or kind.startswith("legs/"))
    first, bias, *middle, last, offset = old.layers
    first = old.scale[:, None] * first
    outputs = (driven * old_gains / new.gains.clip(1e-6)[:, None])[:, source.indices(old.joints)]
    layers = (
        mixing.T @ first / new.scale[:, None],
        bias + (usual - old.mean) @ first,
        *middle,
        last @ outputs.T,
        outputs @ offset,
    )
    return new._replace(layers=tuple(np.ascontiguousarray(one, np.float32) for one in layers))


def _inputs(network: Network, body: Body, kind: str) -> tuple[Ints, Ints]:
    """The places of a network's inputs of one kind, and the indices of their joints."""
    joints = {f"{kind}/{joint}": index for index, joint in enumerate(body.joints)}
    pairs = [(at, joints[name]) for at, name in enumerate(network.inputs) if name in joints]
    places, indices = np.array(pairs, np.int64).reshape(-1, 2).T
    return places, indices


def _joint_map(one: Body, other: Body) -> Floats:
    """(the other's joints, one's joints): how the other follows a small change of one's angles."""
    result = np.zeros((len(other.joints), len(one.joints)))
    for (ours, axes), (theirs, others) in zip(_groups(one), _groups(other), strict=True):
        result[np.ix_(theirs, ours)] = np.linalg.pinv(others.T, _LEAST_EFFECT) @ axes.T
    return result


def _groups(body: Body) -> list[tuple[Ints, Floats]]:
    """The joints of each, with their axes in the stance. A wrist is in none."""
    model, roles = solo_model(body), body.roles
    data = mujoco.MjData(model)
    data.qpos = body.standing()
    forward(body, data)

    def moving(part: str, up_to: int) -> Ints:
        """Of a limb's joints, those on links that come before the link `up_to`."""
        joints = body.moving(part)
        return np.compress(model.jnt_bodyid[1 + joints] < up_to, joints)

    chains = [[body.trunk[:0], body.trunk, body.moving(roles.head)]]
    for leg in roles.legs:
        knee = body.links(leg.shin)[-1]
        ends = (0, knee, knee + 1, model.nbody)
        chains.append([moving(leg.foot, end) for end in ends])
    for hand in body.hands:
        elbow = poser_of(body).arm(hand)[1]
        chains.append([body.trunk, moving(hand, elbow), moving(hand, elbow + 1)])
    groups = [np.setdiff1d(outer, inner) for chain in chains for inner, outer in pairwise(chain)]
    return [(group, data.xaxis[1 + group]) for group in groups]
