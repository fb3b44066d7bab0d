import re

import numpy as np
import pytest

from leitai_agents.footwork.weights import flat_ring_footwork
from leitai_agents.training.refitting import footwork_to_start_from
from leitai_combat.body.loading import FOLDER, boxer, load_body


def offsets(network, seen):
    """What it adds to each joint's target, in radians."""
    values = (np.array([seen[name] for name in network.inputs]) - network.mean) * network.scale
    for layer, (weights, bias) in enumerate(
        zip(network.layers[::2], network.layers[1::2], strict=True)
    ):
        values = values @ weights + bias
        values = values if layer == 2 else np.where(values > 0, values, np.expm1(values))
    return dict(zip(network.joints, values * network.gains, strict=True))


def test_a_tracker_acts_alike_on_joints_that_are_renamed_and_reversed(tmp_path):
    xml, roles = ((FOLDER / f"boxer.{end}").read_text() for end in ("xml", "toml"))
    xml = xml.replace('axis="0 1 0" range="0 145"', 'axis="0 -1 0" range="-145 0"')
    roles = roles.replace("_knee = ", "_knee = -")
    for name, text in (("boxer.xml", xml), ("boxer.toml", roles)):
        (tmp_path / name).write_text(re.sub("_knee", "_genu", text))
    old = flat_ring_footwork(boxer()).network
    new = footwork_to_start_from(boxer(), load_body(tmp_path / "boxer.toml")).network

    values = old.mean + np.random.default_rng(0).normal(0, 0.5, len(old.mean)) / old.scale
    seen = dict(zip(old.inputs, values, strict=True))
    reversed_ = {name.replace("_knee", "_genu"): -seen[name] for name in seen if "_knee" in name}
    expected = {
        joint.replace("_knee", "_genu"): -offset if "_knee" in joint else offset
        for joint, offset in offsets(old, seen).items()
    }
    assert offsets(new, seen | reversed_) == pytest.approx(expected, abs=1e-3)
