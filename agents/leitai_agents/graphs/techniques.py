"""From key poses to a technique: a pose and a carriage at every tick, for the tracker to follow."""

from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from leitai_agents.graphs.carriage import HIPS, carriage_of, stance_carriage
from leitai_agents.graphs.keyframes import ROOT, SHIFTS, interpolate, joint_angles, root_offsets
from leitai_agents.graphs.posing import poser_of
from leitai_combat.arrays import Floats
from leitai_combat.body.body import ROOT_QPOS, Body
from leitai_combat.body.kinematics import QUAT, turned
from leitai_combat.body.limbs import LENGTH, measure_limbs
from leitai_combat.body.quaternions import apply, from_vector, multiply, to_vector
from leitai_combat.errors import InputError, check_range, unknown
from leitai_combat.files.settings import fold

KeyPose: TypeAlias = dict[str, float | tuple[float, float, float]]
_FrozenKey: TypeAlias = frozenset[tuple[str, float | tuple[float, float, float]]]

_LIMB_ANGLES = {"flare": (-45, 135), "turn": (-120, 120), "heel": (0, 70)}


class Knot(NamedTuple):
    """A pose in the numbers that are interpolated."""

    angles: Floats
    pivots: Floats
    """(3, 3): the toe of each sole, which stays put as its heel rises or swings; and the hips."""
    turns: Floats
    """(3, 3): the rotation vector of each."""


def angles_only(key: KeyPose) -> dict[str, float]:
    numbers = {name: value for name, value in key.items() if not isinstance(value, tuple)}
    for name in key.keys() - numbers.keys():
        raise InputError(
            f"{name}: must be a number; only a tracked move's hands and feet take points"
        )
    return numbers


class Techniques:
    """Those of one body in one stance, which is a key laid over the body's own."""

    def __init__(self, body: Body, stance: KeyPose) -> None:
        self.body = body
        self._toes = np.outer([*measure_limbs(body).soles[:, LENGTH], 0], [1, 0, 0])
        self._limbs = [fold(name) for name in (*body.hands, *(leg.foot for leg in body.roles.legs))]
        self._angles = [f"{hand}_flare" for hand in self._limbs[:2]]
        self._angles += [f"{foot}_{way}" for foot in self._limbs[2:] for way in ("turn", "heel")]
        self.stance = self.knot_at(body.guard, stance_carriage(body))
        self.stance = self.solve(stance)

    def sample(self, ticks: list[int], keys: list[KeyPose]) -> tuple[Floats, Floats | None]:
        """The poses, and the carriage if it ever leaves the body's stance."""
        poses, carriage = self._through(ticks, list(map(self.knot, keys)))
        return poses, None if np.allclose(carriage, stance_carriage(self.body)) else carriage

    def _through(self, ticks: list[int], knots: list[Knot]) -> tuple[Floats, Floats]:
        poses, pivots, turns = (
            interpolate(np.array(ticks), np.reshape(part, (len(ticks), -1)))
            for part in zip(*knots, strict=True)
        )
        shape = (len(poses), HIPS + 1, 3)
        return poses, self.carriage_at(pivots.reshape(shape), from_vector(turns.reshape(shape)))

    def carriage_at(self, pivots: Floats, quaternions: Floats) -> Floats:
        """(frames, 3, 7), from as many knots' pivots and turns."""
        return np.concatenate([pivots - apply(quaternions, self._toes), quaternions], axis=-1)

    def knot(self, key: KeyPose) -> Knot:
        return _known_knot(self, frozenset(key.items()))

    def solve(self, key: KeyPose) -> Knot:
        if not key:
            return self.stance
        body, (points, numbers) = self.body, self._sorted(key)
        joints = {name: value for name, value in numbers.items() if name in body.joints}
        angles = np.where(
            np.isin(body.joints, [*joints]), joint_angles(joints, body), self.stance.angles
        )
        shift, turn = np.split(root_offsets(numbers), [len(SHIFTS)])
        position = self.stance.pivots[HIPS] + shift
        facing = turned(from_vector(self.stance.turns[HIPS]), *turn)
        qpos = np.r_[position, facing, angles]
        for hand, name in zip(body.hands, self._limbs, strict=False):
            if name in points:
                flare = np.radians(numbers.get(f"{name}_flare", 0.0))
                poser_of(body).reach(qpos, hand, points[name], flare)
        posed = self.knot_at(qpos[ROOT_QPOS:], carriage_of(body, qpos[None])[0])
        for leg, (roles, name) in enumerate(zip(body.roles.legs, self._limbs[2:], strict=True)):
            if not joints.keys() & roles.joints:
                posed.pivots[leg], posed.turns[leg] = self._foot(leg, name, points, numbers)
        posed.angles[body.legs] = body.guard[body.legs]
        return posed

    def _foot(
        self, leg: int, name: str, points: dict[str, Floats], numbers: dict[str, float]
    ) -> tuple[Floats, Floats]:
        """A point is where the middle of the sole would lie, before its heel rises or swings."""
        turn, heel = np.radians([numbers.get(f"{name}_{way}", 0.0) for way in ("turn", "heel")])
        before = from_vector(self.stance.turns[leg])
        toe = (
            points[name] + apply(before, self._toes[leg])
            if name in points
            else self.stance.pivots[leg]
        )
        after = multiply(from_vector([0, 0, turn]), multiply(before, from_vector([0, heel, 0])))
        return toe, to_vector(after)

    def knot_at(self, angles: Floats, carriage: Floats) -> Knot:
        """Of one frame, or of many at once."""
        pivots = carriage[..., :3] + apply(carriage[..., QUAT], self._toes)
        return Knot(angles=angles, pivots=pivots, turns=to_vector(carriage[..., QUAT]))

    def _sorted(self, key: KeyPose) -> tuple[dict[str, Floats], dict[str, float]]:
        """A key's points and its numbers, once their names are checked."""
        known = (*self.body.joints, *ROOT, *self._limbs, *self._angles)
        for name in key.keys() - set(known):
            raise InputError(unknown("joint", name, known))
        points = {name: np.array(key[name]) for name in key.keys() & set(self._limbs)}
        numbers = angles_only({name: key[name] for name in key if name not in points})
        for name in (name for name, point in points.items() if not point.ndim):
            raise InputError(f"{name}: must be a point, [ahead, left, up] in metres")
        for name in numbers.keys() & set(self._angles):
            limb, _, way = name.rpartition("_")
            check_range(name, numbers[name], *_LIMB_ANGLES[way])
            if way == "flare" and limb not in points:
                raise InputError(f"{name}: needs a point for {limb} in the same key")
        return points, numbers


@lru_cache(maxsize=16)
def techniques_of(body: Body, stance: _FrozenKey) -> Techniques:
    """Graphs that extend one another share most of their keys, and so the work of solving them."""
    return Techniques(body, dict(stance))


@lru_cache(maxsize=512)
def _known_knot(techniques: Techniques, key: _FrozenKey) -> Knot:
    return techniques.solve(dict(key))
