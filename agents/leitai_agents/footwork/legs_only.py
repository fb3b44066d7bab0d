"""Formats 1 and 2 of the footwork file, whose networks drive the legs and name nothing."""

from typing import Any

import numpy as np

from leitai_agents.footwork.observation import FOOT_SAMPLES, FRAMES, HEIGHT_SAMPLES, SIDES, named
from leitai_combat.body.body import Body

_GAIN = 0.25


def name_arrays(body: Body, version: int) -> dict[str, Any]:
    """The arrays that format 3 added, as they were understood before."""
    legs, upper = ([body.joints[at] for at in group] for group in (body.legs, body.upper))
    inputs = [*named("up", *"xyz"), *named("velocity", *"xyz"), *named("spin", *"xyz")]
    inputs += [*named("rate", *body.joints), *named("angle", *body.joints)]
    inputs += [*named("action", *legs), *named("intent", *upper)]
    inputs += [*named("drift", *"xy"), *named("pace", *"xy")]
    inputs += ["turn_rate/", "bearing/", "crouch/", "strength/"]
    for frame in FRAMES:
        inputs += named(f"legs/{frame}", *legs)
        inputs += [*named(f"lift/{frame}", *SIDES), *named(f"planted/{frame}", *SIDES)]
    inputs += named("ground", *range(len(HEIGHT_SAMPLES)))
    if version == 2:
        for side in SIDES:
            inputs += named(f"way/tracked/{side}", *"xyz")
            inputs += named(f"rise/{side}", *range(len(FOOT_SAMPLES)))
        inputs += [*named("height", *FRAMES), *named("stray", *"xy"), "slowing/"]
    gains = np.full(len(legs), _GAIN)
    return {
        "inputs": np.array(inputs),
        "driven": np.array(legs),
        "gains": gains,
        "leads": 0 * gains,
    }
