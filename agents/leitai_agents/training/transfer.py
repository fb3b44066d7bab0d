"""Carrying a trained tracker over to another body, joint by name, as a start for training."""

import numpy as np

from leitai_agents.footwork.tracker import HEIGHT_SAMPLES, LOOK_AHEAD, TERRAIN_INPUTS, Network
from leitai_combat.body.body import Body

_NEW_SCALE = 2.0  # the inverse spread assumed of an input that the old body lacked


def shares_legs(one: Body, other: Body) -> bool:
    """Whether their legs' joints have the same names, without which little carries over."""
    return {one.joints[at] for at in one.legs} == {other.joints[at] for at in other.legs}


def transfer(network: Network, old: Body, new: Body) -> Network:
    """A network that treats `new` as it treated `old`, and ignores joints that `old` lacks."""
    known, wanted = _inputs(old), _inputs(new)
    places = {name: at for at, name in enumerate(known)}
    mean = np.array(list(wanted.values()), np.float32)
    scale = np.full(len(wanted), _NEW_SCALE, np.float32)
    weights = np.zeros((len(wanted), network.weights0.shape[1]), np.float32)
    for at, name in enumerate(wanted):
        if name in known:
            mean[at] += network.mean[places[name]] - known[name]
            scale[at], weights[at] = network.scale[places[name]], network.weights0[places[name]]
    legs = [old.legs.tolist().index(old.index(new.joints[at])) for at in new.legs]
    last = {"weights2": network.weights2[:, legs].copy(), "bias2": network.bias2[legs]}
    return network._replace(mean=mean, scale=scale, weights0=weights, **last)


def _inputs(body: Body) -> dict[tuple[object, ...], float]:
    """The observation's entries in the order of `tracker.observe`, with their values at rest."""
    guard = dict(zip(body.joints, body.guard.tolist(), strict=True))
    legs, upper = ([body.joints[at] for at in group] for group in (body.legs, body.upper))
    inputs: dict[tuple[object, ...], float] = {("root", at): 0.0 for at in range(9)}
    inputs |= {("rate", joint): 0.0 for joint in body.joints}
    inputs |= {("angle", joint): guard[joint] for joint in body.joints}
    inputs |= {("action", joint): 0.0 for joint in legs}
    inputs |= {("intent", joint): 0.0 for joint in upper}
    inputs |= {("gait", at): 0.0 for at in range(8)}
    for frame in range(len(LOOK_AHEAD)):
        inputs |= {("reference", frame, joint): guard[joint] for joint in legs}
        inputs |= {("feet", frame, at): 0.0 for at in range(4)}
    inputs |= {("height", *sample): body.roles.stance.height for sample in HEIGHT_SAMPLES}
    return inputs | {("terrain", at): 0.0 for at in range(TERRAIN_INPUTS)}
