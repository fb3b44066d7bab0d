"""Where any body's shoulder and elbow are, going by the lengths between its hinges."""

import math
from typing import NamedTuple

import mujoco

from leitai_combat.body.body import Body, solo_model

_FOREARM, _UPPER_ARM = 0.17, 0.12  # metres at least; nearer hinges are wrists and twists


class Arm(NamedTuple):
    """Indices of joints. For a kick, they are the hip and the knee."""

    shoulder: int
    elbow: int


def find_arm(body: Body, striker: str) -> Arm:
    model = solo_model(body)
    data, hinges = mujoco.MjData(model), body.moving(striker).tolist()[::-1] or [0]
    mujoco.mj_kinematics(model, data)
    places = {hinge: data.xanchor[1 + hinge] for hinge in hinges}

    def beyond(start: int, place: list[float], metres: float) -> int:
        far = (one for one in hinges[start:] if math.dist(places[one], place) > metres)
        return int(next(far, hinges[-1]))

    elbow = beyond(0, data.geom(striker).xpos.tolist(), _FOREARM)
    return Arm(beyond(hinges.index(elbow), places[elbow].tolist(), _UPPER_ARM), elbow)
