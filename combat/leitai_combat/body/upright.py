"""Standing a body upright, whichever way up its file has it."""

from dataclasses import replace
from xml.etree import ElementTree

import msgspec
import mujoco
import numpy as np

from leitai_combat.arrays import Floats
from leitai_combat.body.body import ROOT_QPOS, Body, solo_model
from leitai_combat.body.stance import GROUNDED, sole_heights

_TURNS = ("quat", "euler", "axisangle", "xyaxes", "zaxis")
_SLIGHT = 1e-4


def stand_upright(body: Body) -> Body:
    """The same body, with x forward and z up in its root's frame. The roles say which way is up.

    One that lay down in its file has no use for its stance's height, and gets the true one.
    """
    model = solo_model(body)
    data = mujoco.MjData(model)
    data.qpos[ROOT_QPOS:] = body.guard
    mujoco.mj_kinematics(model, data)
    written = data.xmat[1].reshape(3, 3)
    feet = np.mean([data.geom(leg.foot).xpos for leg in body.roles.legs], axis=0)
    up = _nearest_axis(data.geom(body.roles.head).xpos - feet)
    shins = [model.geom(leg.shin).id for leg in body.roles.legs]
    mujoco.mj_resetData(model, data)
    mujoco.mj_kinematics(model, data)
    across = data.geom_xpos[shins[0]] - data.geom_xpos[shins[1]]
    across -= up * (across @ up)
    if not np.linalg.norm(across) > _SLIGHT:
        return body
    left = across / np.linalg.norm(across)
    is_plain = np.allclose(written, np.eye(3), atol=_SLIGHT)
    if is_plain or np.abs(left).max() > np.cos(np.radians(5)):
        left = _nearest_axis(left)
    turn = np.array([np.cross(left, up), left, up]) @ written
    # Left and right alone may be the role map's mistake, so they turn nothing round.
    if np.allclose(turn, np.eye(3), atol=_SLIGHT) or (is_plain and up[2] > 0 and left[1]):
        return body
    body = replace(body, mjcf=_turned(body.mjcf, turn))
    if up[2] > 0 or abs(gap := float(np.mean(sole_heights(body)))) <= GROUNDED:
        return body
    stance = msgspec.structs.replace(
        body.roles.stance, height=round(body.roles.stance.height - gap, 3)
    )
    return replace(body, roles=msgspec.structs.replace(body.roles, stance=stance))


def _nearest_axis(direction: Floats) -> Floats:
    axis = int(np.abs(direction).argmax())
    nearest: Floats = np.eye(3)[axis] * (1 if direction[axis] > 0 else -1)
    return nearest


def _turned(mjcf: str, turn: Floats) -> str:
    """With all that is on the root in a frame that is turned, and the root itself unturned."""
    document, quaternion = ElementTree.fromstring(mjcf), np.empty(4)
    mujoco.mju_mat2Quat(quaternion, turn.ravel())
    (root,) = document.iterfind("worldbody/body")
    frame = ElementTree.Element("frame", quat=" ".join(map(repr, quaternion.tolist())))
    frame.extend(child for child in root if child.tag not in ("joint", "freejoint"))
    root[:] = [*(child for child in root if child not in frame), frame]
    for attribute in _TURNS:
        root.attrib.pop(attribute, None)
    return ElementTree.tostring(document, encoding="unicode")
