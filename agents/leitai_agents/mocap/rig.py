"""A body as retargeting sees it: a trunk, a head, and four limbs of two bones each."""

import itertools
from typing import NamedTuple

import mujoco
import numpy as np

from leitai_agents.mocap.clip import JointMotion
from leitai_agents.mocap.geometry import length
from leitai_agents.mocap.skeleton import ARM, LEG, SIDES
from leitai_combat.arrays import Floats
from leitai_combat.body.body import Body
from leitai_combat.errors import InputError
from leitai_combat.world.scene import TICK, compile_coarse, compose, find_seats


class Frame(NamedTuple):
    """A MuJoCo body or geom, and where it is when every joint is at zero."""

    kind: str
    id: int
    home: Floats
    home_rotation: Floats


class RetargetBody:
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

        def carrier(geom: int) -> Frame:
            return frame("body", int(model.geom_bodyid[geom]))

        def long_bones(end: Frame, other: Frame) -> list[Frame]:
            """Where the two longest bones start, in the limb that has `end` but not `other`."""
            own = sorted(self._lineage(end) - self._lineage(other))
            chain = [frame("body", index) for index in own] + [end] * (end.kind == "geom")
            if len(chain) < 3:
                raise InputError(f"body {body.name}: motion capture needs elbows, knees and ankles")
            lengths = length(np.diff([link.home for link in chain], axis=0))
            return [chain[index] for index in sorted(np.argsort(lengths)[-2:])]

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
        wrists = [frame("geom", hand) for hand in left_first(hands)]
        ankles = [carrier(foot) for foot in left_first(feet)]
        for at, (side, foot) in enumerate(zip(SIDES, left_first(feet), strict=True)):
            for limb, ends in ((ARM, wrists), (LEG, ankles)):
                joints = [*long_bones(ends[at], ends[1 - at]), ends[at]]
                self.frames |= {f"{side}_{part}": joints[i] for i, part in enumerate(limb)}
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

    def tracks(self, qpos: Floats) -> dict[str, JointMotion]:
        """Where each frame is in (frames, nq) poses, and how it has turned from home."""
        positions = np.zeros((len(self.frames), len(qpos), 3))
        rotations = np.zeros((len(self.frames), len(qpos), 3, 3))
        for row, pose in enumerate(qpos):
            self._data.qpos[:] = pose
            mujoco.mj_kinematics(self.model, self._data)
            for part, frame in enumerate(self.frames.values()):
                positions[part, row], rotations[part, row] = self._locate(frame.kind, frame.id)
        return {
            role: JointMotion(positions[part], rotations[part] @ frame.home_rotation.T)
            for part, (role, frame) in enumerate(self.frames.items())
        }

    def hinges_between(self, parent: str, child: str) -> list[int]:
        """The columns of `qpos` that turn one body's frame against another above it."""
        bodies = self._lineage(self.frames[child]) - self._lineage(self.frames[parent])
        return [int(at) for at in self.model.jnt_qposadr[np.isin(self.model.jnt_bodyid, [*bodies])]]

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

    def _lineage(self, frame: Frame) -> set[int]:
        """The frame's body and every body above it."""
        index = frame.id if frame.kind == "body" else int(self.model.geom_bodyid[frame.id])
        bodies = {index}
        while index := int(self.model.body_parentid[index]):
            bodies.add(index)
        return bodies

    def _locate(self, kind: str, index: int) -> tuple[Floats, Floats]:
        data = self._data
        places, turns = (
            (data.xpos, data.xmat) if kind == "body" else (data.geom_xpos, data.geom_xmat)
        )
        return places[index].copy(), turns[index].reshape(3, 3).copy()
