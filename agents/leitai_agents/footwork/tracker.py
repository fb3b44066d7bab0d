"""A tracker: a small network that adds to a reference what the servos need to follow it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from leitai_agents.footwork.network import LaneNetwork, evaluate, make_network
from leitai_agents.footwork.state import JointReference
from leitai_combat.arrays import Ints, Singles
from leitai_combat.jit.kernels import inline
from leitai_combat.jit.lanes import clip
from leitai_combat.jit.structs import Struct
from leitai_combat.jit.tables import Cell, Table

ACTION_LIMIT = 4.0
OBSERVATION_LIMIT = 5.0
"""At which standardised inputs are clipped."""


class Network(NamedTuple):
    """Three dense layers with ELU between, from named inputs to named joints."""

    inputs: tuple[str, ...]
    mean: Singles
    scale: Singles
    joints: tuple[str, ...]
    gains: Singles
    """Radians for each unit of output."""
    leads: Singles
    """Seconds by which each joint's target leads its reference, to pay for its damping."""
    layers: tuple[Singles, ...]
    """Each one's weights, (inputs, outputs), and bias in turn."""

    @property
    def tracks_carriage(self) -> bool:
        """Whether it sees how the hips should turn."""
        return any(name.startswith("turn/") for name in self.inputs)


class Tracker(Struct):
    """A `Network` made ready to run, on one thread."""

    picks: Ints
    mean: Singles
    scale: Singles
    driven: Ints
    gains: Singles
    leads: Singles
    layers: LaneNetwork


def make_tracker(network: Network | None, seen: Sequence[str], joints: Sequence[str]) -> Tracker:
    """For an observation whose entries have the names `seen`. With no network, it does nothing."""
    none = np.zeros(0, np.float32)
    network = network or Network((), none, none, (), none, none, ())
    places = {name: at for at, name in enumerate(seen)}
    return Tracker(
        picks=np.array([places[name] for name in network.inputs], np.int64),
        mean=network.mean,
        scale=network.scale,
        driven=np.array([joints.index(name) for name in network.joints], np.int64),
        gains=network.gains,
        leads=network.leads,
        layers=make_network(network.layers),
    )


@inline
def standardise(tracker: Tracker, observation: Table[Cell]) -> None:
    for index, pick in enumerate(tracker.picks):
        standard = (observation[pick].value - tracker.mean[index]) * tracker.scale[index]
        tracker.layers.inputs[index].value = clip(standard, -OBSERVATION_LIMIT, OBSERVATION_LIMIT)


@inline
def decide(tracker: Tracker, observation: Table[Cell]) -> None:
    standardise(tracker, observation)
    evaluate(tracker.layers)


@inline
def write_offsets(tracker: Tracker, actions: Table[Cell], reference: Table[JointReference]) -> None:
    """From the network's outputs, which `actions` keeps for each joint."""
    for index, joint in enumerate(tracker.driven):
        action, own = (
            clip(tracker.layers.outputs[index].value, -ACTION_LIMIT, ACTION_LIMIT),
            reference[joint],
        )
        actions[joint].value = action
        own.offset = own.support + own.rate * tracker.leads[index] + action * tracker.gains[index]
