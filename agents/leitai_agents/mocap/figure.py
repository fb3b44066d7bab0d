"""A body as retargeting sees it: a trunk, a head, and four limbs of two bones each."""

import itertools
from typing import NamedTuple

import mujoco
import numpy as np

from leitai_agents.mocap.clip import Track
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
    home_rotation: Floats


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

        def frame(kind: str, index: int) -> Frame:
            position, rotation = self._locate(kind, index)
            return Frame(kind=kind, id=index, home=position, home_rotation=rotation)

        def carrier(geom: int, above: int = 0) -> Frame:
            index = int(model.geom_bodyid[geom])
            for _ in range(above):
                index = int(model.body_parentid[index])
            return frame("body", index)

        def left_first(names: list[str]) -> list[int]:
            return sorted(map(int, seat.geoms(names)), key=lambda geom: -data.geom_xpos[geom, 1])

        roles = body.roles
        feet = [leg.foot for leg in roles.legs]
        hands = [name for name in roles.strikers if name not in feet]
        if len(hands) != len(SIDES) or "head" not in roles.critical:
            raise InputError(f"body {body.name}: motion capture needs a head and two hands")
        chest, head = seat.geoms([roles.chest, roles.critical["head"]])
        self.frames = {"pelvis": frame("body", int(model.jnt_bodyid[0]))}
        self.frames |= {"chest": carrier(chest), "head": carrier(head)}
        self.soles: dict[str, Floats] = {}
        """(8, 3) corners of each foot, from its ankle."""
        corners = np.array(list(itertools.product((-1, 1), repeat=3)))
        for side, hand, foot in zip(SIDES, left_first(hands), left_first(feet), strict=True):
            self.frames |= {
                f"{side}_shoulder": carrier(hand, 1),
                f"{side}_elbow": carrier(hand),
                f"{side}_wrist": frame("geom", hand),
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

    def tracks(self, qpos: Floats) -> dict[str, Track]:
        """Where each frame is in (frames, nq) poses, and how it has turned from home."""
        positions = np.zeros((len(self.frames), len(qpos), 3))
        rotations = np.zeros((len(self.frames), len(qpos), 3, 3))
        for row, pose in enumerate(qpos):
            self._data.qpos[:] = pose
            mujoco.mj_kinematics(self.model, self._data)
            for part, frame in enumerate(self.frames.values()):
                positions[part, row], rotations[part, row] = self._locate(frame.kind, frame.id)
        return {
            role: Track(positions[part], rotations[part] @ frame.home_rotation.T)
            for part, (role, frame) in enumerate(self.frames.items())
        }

    def hinges_between(self, parent: str, child: str) -> list[int]:
        """The columns of `qpos` that turn one body's frame against another above it."""
        model, columns = self.model, []
        index = self.frames[child].id
        while index not in (self.frames[parent].id, self.frames["pelvis"].id):
            columns += model.jnt_qposadr[model.jnt_bodyid == index].tolist()
            index = int(model.body_parentid[index])
        return columns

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

    def _locate(self, kind: str, index: int) -> tuple[Floats, Floats]:
        data = self._data
        places, turns = (
            (data.xpos, data.xmat) if kind == "body" else (data.geom_xpos, data.geom_xmat)
        )
        return places[index].copy(), turns[index].reshape(3, 3).copy()
