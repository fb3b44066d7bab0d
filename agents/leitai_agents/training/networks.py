"""Networks to start training from: a new one, or another's carried over by its names."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from leitai_agents.footwork.observation import input_names
from leitai_agents.footwork.rising import rising_input_names
from leitai_agents.footwork.tracker import Network
from leitai_agents.physics.fighters import body_model
from leitai_combat.body.body import Body

TRACKER_UNITS, RISER_UNITS = (192, 96), (192, 128)

_MAX_GAIN = 0.4  # radians for each unit of output, unless the servo's torque runs out sooner
_TRACKER_SCALES = {
    "up": 3.0,
    "velocity": 1.5,
    "spin": 0.5,
    "angle": 1.5,
    "rate": 0.25,
    "error": 4.0,
    "reference_rate": 0.25,
    "soon": 4.0,
    "coming": 2.0,
    "drift": 2.0,
    "pace": 2.5,
    "stray": 0.6,
    "turn_rate": 1.0,
    "bearing": 3.0,
    "strength": 4.0,
    "slowing": 1.0,
    "sway": 2.5,
    "turn": 4.0,
    "height": 1.0,
    "lift": 8.0,
    "planted": 1.0,
    "way": 0.5,
    "foot": 4.0,
    "rise": 0.7,
}
"""The kinds of input that a tracker takes, each with the inverse of its usual spread."""
_RISER_SCALES = {
    "up": 1.5,
    "own_velocity": 1.5,
    "spin": 0.5,
    "up_error": 3.0,
    "up_coming": 2.0,
    "hips": 3.0,
    "hips_error": 10.0,
    "hips_coming": 8.0,
    "progress": 3.0,
    "strength": 4.0,
    "angle": 1.2,
    "rate": 0.3,
    "error": 2.5,
    "coming": 2.0,
    "part": 2.5,
    "clearance": 5.0,
}


def new_tracker(body: Body, random: np.random.Generator) -> Network:
    """It looks ahead for the limbs that move fast, and for those that balance the body."""
    neck, legs = body.roles.neck, [body.joints[at] for at in body.legs]
    unused = {f"{kind}/{joint}" for joint in neck for kind in ("soon", "coming")}
    unused |= {f"soon/{joint}" for joint in legs}
    names = [name for name in input_names(body) if name not in unused]
    return _new(body, names, _TRACKER_SCALES, TRACKER_UNITS, random)


def new_riser(body: Body, random: np.random.Generator) -> Network:
    return _new(body, rising_input_names(body), _RISER_SCALES, RISER_UNITS, random)


def _new(
    body: Body,
    names: Iterable[str],
    scales: dict[str, float],
    units: tuple[int, int],
    random: np.random.Generator,
) -> Network:
    inputs = tuple(name for name in names if name.partition("/")[0] in scales)
    usual = {f"angle/{joint}": angle for joint, angle in zip(body.joints, body.guard, strict=True)}
    usual |= {"up/z": 0.9, "strength/": 0.9, "hips/": 0.5, "progress/": 0.5}
    hinges, layers = body_model(body).hinges, []
    for before, after in pairwise((len(inputs), *units, len(body.joints))):
        layers += [random.normal(0, 0.6 * before**-0.5, (before, after)), np.zeros(after)]
    layers[-2] *= 0.05
    gain = np.maximum(hinges["gain"], 1e-3)
    return Network(
        inputs=inputs,
        mean=np.array([usual.get(name, 0.0) for name in inputs], np.float32),
        scale=np.array([scales[name.partition("/")[0]] for name in inputs], np.float32),
        joints=body.joints,
        gains=np.minimum(hinges["max_torque"] / gain, _MAX_GAIN),
        leads=(hinges["damping"] + hinges["servo_damping"]) / gain,
        layers=tuple(layer.astype(np.float32) for layer in layers),
    )


def transfer(old: Network, new: Network) -> Network:
    """`new`, but acting as `old` does on the inputs and the joints that they both name."""
    first, bias, *middle, last, offset = old.layers
    weights = np.zeros((len(new.inputs), first.shape[1]), np.float32)
    outputs, offsets = np.zeros((len(last), len(new.joints)), np.float32), 0 * new.gains
    mean, scale = new.mean.copy(), new.scale.copy()
    for at, name in enumerate(new.inputs):
        if name in old.inputs:
            known = old.inputs.index(name)
            weights[at], mean[at], scale[at] = first[known], old.mean[known], old.scale[known]
    for at, name in enumerate(new.joints):
        if name in old.joints:
            known = old.joints.index(name)
            ratio = old.gains[known] / max(new.gains[at], 1e-6)
            outputs[:, at], offsets[at] = ratio * last[:, known], ratio * offset[known]
    return new._replace(mean=mean, scale=scale, layers=(weights, bias, *middle, outputs, offsets))


def shares_legs(one: Body, other: Body) -> bool:
    """Whether their legs' joints have the same names, without which little carries over."""
    return {one.joints[at] for at in one.legs} == {other.joints[at] for at in other.legs}
