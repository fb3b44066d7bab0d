"""A body as retargeting sees it: a trunk, a head, and four limbs of two bones each."""

import itertools
from typing import NamedTuple

import mujoco
import numpy as np

from leitai_agents.mocap.skeleton import SIDES
from leitai_combat.body import Body
from leitai_combat.compiled import Floats
from leitai_combat.errors import InputError
from leitai_combat.scene import TICK, compile_coarse, compose, find_seats


class Frame(NamedTuple):
    """A MuJoCo body or geom, and where it is when every joint is at zero."""

    kind: str
    id: int
    home: Floats


class Figure:
    """The body alone on a floor. With every joint at zero it must stand with its limbs hanging.

    `frames` has the roles of a skeleton: `pelvis`, `chest`, `head`, `left_elbow` ... A `wrist` is
    the middle of the glove.
    """

    def __init__(self, body: Body) -> None:
        self.body = body
        self.mjcf: str = compose([body], None).to_xml()
        self.model = model = compile_coarse(compose([body], None), TICK)
        self._data = data = mujoco.MjData(model)
        mujoco.mj_kinematics(model, data)
        (seat,) = find_seats(model, [body])

        def carrier(geom: int, above: int = 0) -> Frame:
            index = int(model.geom_bodyid[geom])
            for _ in range(above):
                index = int(model.body_parentid[index])
            return Frame("body", index, data.xpos[index].copy())

        def left_first(names: list[str]) -> list[int]:
            return sorted(map(int, seat.geoms(names)), key=lambda geom: -data.geom_xpos[geom, 1])

        roles = body.roles
        feet = [leg.foot for leg in roles.legs]
        hands = [name for name in roles.strikers if name not in feet]
        if len(hands) != len(SIDES) or "head" not in roles.critical:
            raise InputError(f"body {body.name}: motion capture needs a head and two hands")
        chest, head = seat.geoms([roles.chest, roles.critical["head"]])
        root = int(model.jnt_bodyid[0])
        self.frames = {"pelvis": Frame("body", root, data.xpos[root].copy())}
        self.frames |= {"chest": carrier(chest), "head": carrier(head)}
        self.soles: dict[str, Floats] = {}
        """(8, 3) corners of each foot, from its ankle."""
        corners = np.array(list(itertools.product((-1, 1), repeat=3)))
        for side, hand, foot in zip(SIDES, left_first(hands), left_first(feet), strict=True):
            self.frames |= {
                f"{side}_shoulder": carrier(hand, 1),
                f"{side}_elbow": carrier(hand),
                f"{side}_wrist": Frame("geom", hand, data.geom_xpos[hand].copy()),
                f"{side}_hip": carrier(foot, 2),
                f"{side}_knee": carrier(foot, 1),
                f"{side}_ankle": carrier(foot),
            }
            box = (corners * model.geom_aabb[foot, 3:]) @ data.geom_xmat[foot].reshape(3, 3).T
            self.soles[side] = box + data.geom_xpos[foot] - carrier(foot).home

    def span(self, start: str, end: str) -> float:
        """Metres between two frames at home."""
        return float(np.linalg.norm(self.frames[end].home - self.frames[start].home))

    def girth(self, role: str) -> float:
        """How near to the floor a frame can come: the radius of its body's thickest geom."""
        frame = self.frames[role]
        geoms = [frame.id] if frame.kind == "geom" else self.model.geom_bodyid == frame.id
        return float(self.model.geom_aabb[geoms, 3:].min(axis=1).max(initial=0))

    def lowest(self, qpos: Floats) -> Floats:
        """The height of the body's lowest point in each of (frames, nq) poses."""
        model, data = self.model, self._data
        floor, geoms = model.geom("floor").id, np.flatnonzero(model.geom_bodyid).tolist()
        heights = []
        for pose in qpos:
            data.qpos[:] = pose
            mujoco.mj_kinematics(model, data)
            heights.append(
                min(mujoco.mj_geomDistance(model, data, floor, g, 1e6, None) for g in geoms)
            )
        return np.array(heights)
