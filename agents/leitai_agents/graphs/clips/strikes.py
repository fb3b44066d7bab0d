"""Finding the punches and kicks in a motion, from its poses alone.

A strike is a fast swing of a hand or a lifted foot that carries it out to well ahead of the hips.
"Ahead" is where the head faces. Lengths and speeds are written for the boxer, and scaled.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import mujoco
import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from leitai_combat.arrays import Bools, Floats
from leitai_combat.body.body import Body, kicking, solo_model
from leitai_combat.body.loading import boxer
from leitai_combat.world.scene import TICK

HANDS = 2
"""The limbs are the two hands and then the two feet."""
SPEED = 3.5
"""The least of a strike, in m/s."""

_REACH, _THRUST = 0.4, 0.15  # metres: how far ahead of the hips it gets, and gains on the chest
_LOWEST = 0.8, 0.3  # metres over the floor: a punch, a kick
_LIFTED = 0.12  # metres: a foot that is higher is not merely stepping
_SLOW = 0.35  # the share of its top speed at which a swing begins and ends
_RIPPLE = 1.0  # m/s: a smaller rise in speed is no new swing
_FEINT = 0.65  # the share of a neighbour's speed below which a swing only goes with it
_QUIET = 1.5  # m/s, below which a limb is neither winding up nor still reaching out
_STRIDING = 0.7  # m/s of the hips, at which no move should begin
_GAZE = 0.2  # seconds over which the head's direction is smoothed
# In ticks:
_SWING = 15  # the most on either side of the top speed
_LOAD, _RECOVERY = (5, 12), 18  # kept before a swing, at least and at most; and after it
_SETTLE = 10  # kept around a kicking foot's time in the air
_LINKED, _MOST_LINKED = 20, 3  # between two strikes of a combination; and their number


class Strike(NamedTuple):
    """Times are in ticks."""

    limb: int
    target: str
    launch: int
    peak: int
    """At its top speed."""
    end: int
    speed: float
    place: Floats
    """(2,): where over the floor it is furthest ahead."""
    bearing: float
    """The direction from the hips to that place, in radians."""


class Attack(NamedTuple):
    """A strike or a quick combination, and the ticks that play it from guard to guard."""

    first: int
    last: int
    strikes: tuple[Strike, ...]

    @property
    def limbs(self) -> tuple[int, ...]:
        return tuple(strike.limb for strike in self.strikes)


class Survey:
    """Of a motion (ticks + 1, nq)."""

    def __init__(self, body: Body, motion: Floats) -> None:
        self.body, self.motion = body, motion
        self.scale = body.roles.stance.height / boxer().roles.stance.height
        model, roles = solo_model(body), body.roles
        trunk = (roles.critical[part] for part in ("head", "thorax", "abdomen"))
        geoms = [model.geom(part).id for part in (*kicking(body).roles.strikers, *trunk)]
        data, head, places, frames = mujoco.MjData(model), body.links(roles.head)[-1], [], []
        for data.qpos[:] in (body.standing(), *motion):
            mujoco.mj_kinematics(model, data)
            places.append(data.geom_xpos[geoms])
            frames.append(data.xmat[head].reshape(3, 3).copy())
        self._marks = places[0][2 * HANDS :, 2]
        self._limbs, (_, chest, _) = np.split(np.swapaxes(places[1:], 0, 1), [2 * HANDS])
        # The head's axis to the left stays level however far the head nods.
        left = gaussian_filter1d(np.array(frames[1:]) @ frames[0][1], _GAZE / TICK, axis=0)
        self.gaze: Floats = np.arctan2(-left[:, 0], left[:, 1])
        ahead = np.column_stack([np.cos(self.gaze), np.sin(self.gaze)]) / self.scale
        self._reach = ((self._limbs[..., :2] - motion[:, :2]) * ahead).sum(axis=2)
        self._lean = ((chest[:, :2] - motion[:, :2]) * ahead).sum(axis=1)
        self.speeds = np.linalg.norm(np.gradient(self._limbs, TICK, axis=1), axis=2) / self.scale
        feet = self._limbs[HANDS:, :, 2]
        self.on_one_foot: Bools = np.ptp(feet, axis=0) > _LIFTED * self.scale
        self.upright: Bools = motion[:, 2] - feet.min(axis=0) > roles.stance.height / 2

    def strikes(self) -> list[Strike]:
        """In order of time."""
        swings = (swing for limb in range(2 * HANDS) for swing in self._swings(limb))
        found = sorted(filter(self._is_strike, swings), key=lambda strike: strike.peak)
        return [
            strike
            for at, strike in enumerate(found)
            if not any(_outdoes(other, strike) for other in found[max(at - 4, 0) : at + 5])
        ]

    def furthest(self, limb: int) -> Strike:
        """The swing to a limb's longest reach, however little it is like a strike."""
        lands = int(self._reach[limb].argmax())
        early = max(lands - _SWING, 0)
        return self._swing(limb, early + int(self.speeds[limb, early : lands + 1].argmax()))

    def attacks(self) -> list[Attack]:
        groups: list[list[Strike]] = []
        for strike in self.strikes():
            last = groups[-1] if groups else []
            if 0 < len(last) < _MOST_LINKED and strike.peak - last[-1].peak <= _LINKED:
                last.append(strike)
            else:
                groups.append([strike])
        return [self._around(group) for group in groups]

    def on_both_feet(self, tick: int) -> int:
        """The first such tick from `tick` on, or else the last of all."""
        return tick + _run(self.on_one_foot[tick:-1])

    def _swings(self, limb: int) -> Iterator[Strike]:
        for peak in find_peaks(np.r_[self.speeds[limb], 0], height=SPEED, prominence=_RIPPLE)[0]:
            yield self._swing(limb, int(peak))

    def _swing(self, limb: int, peak: int) -> Strike:
        speed, path = self.speeds[limb], self._limbs[limb]
        launch = peak - _slowing(speed[peak::-1][: _SWING + 1])
        end = peak + _slowing(speed[peak:][: _SWING + 1])
        end += _run(np.diff(self._reach[limb, end : peak + _SWING + 1]) > _QUIET * TICK)
        lands = launch + int(self._reach[limb, launch : end + 1].argmax())
        if lands > launch + 1:  # a hook may go out, slow down, and only then sweep across
            launch -= _run(np.diff(self._reach[limb, : launch + 1])[::-1][:_SWING] > _QUIET * TICK)
        height, (head, thorax, abdomen) = path[lands : end + 1, 2].max(), self._marks
        lower = "thorax" if height > (thorax + abdomen) / 2 else "abdomen"
        ahead, left = path[lands, :2] - self.motion[lands, :2]
        return Strike(
            limb=limb,
            target="head" if height > thorax + (head - thorax) / 4 else lower,
            launch=launch,
            peak=peak,
            end=end,
            speed=float(speed[peak]),
            place=path[lands, :2],
            bearing=float(np.arctan2(left, ahead)),
        )

    def _is_strike(self, swing: Strike) -> bool:
        during = slice(swing.launch, swing.end + 1)
        reach, height = self._reach[swing.limb, during], self._limbs[swing.limb, swing.end, 2]
        from_chest = reach - self._lean[during]
        thrust = (from_chest - np.minimum.accumulate(from_chest)).max()
        high = height > _LOWEST[swing.limb >= HANDS] * self.scale and self.upright[swing.peak]
        return bool(high and reach.max() > _REACH and thrust > _THRUST)

    def _around(self, strikes: Sequence[Strike]) -> Attack:
        opening, end = strikes[0], strikes[-1].end
        winding = self.speeds[opening.limb, : opening.launch][::-1] > _QUIET
        first, last = opening.launch - int(np.clip(_run(winding) + 1, *_LOAD)), end + _RECOVERY
        travel = np.linalg.norm(np.diff(self.motion[: max(first, 0) + 1, :2], axis=0), axis=1)
        first -= _run(travel[::-1][: 2 * _SWING] > _STRIDING * self.scale * TICK)
        if opening.limb >= HANDS:
            lifted = _run(self.on_one_foot[opening.peak :: -1][: 2 * _SWING])
            first = min(first, opening.peak - lifted - _SETTLE)
        if self.on_one_foot[end]:
            last = max(last, min(self.on_both_feet(end), last + 3 * _SWING) + _SETTLE)
        last = min(last, len(self.motion) - 1)
        return Attack(first=max(first, 0), last=last, strikes=tuple(strikes))


def best_attack(attacks: Sequence[Attack]) -> Attack:
    """The fastest of the kind that is thrown most, since that is what a clip was taken for."""
    counts = Counter(attack.limbs for attack in attacks)
    return max(attacks, key=lambda attack: (counts[attack.limbs], attack.strikes[0].speed))


def _run(holds: Bools) -> int:
    """How many hold, from the first on."""
    return int(np.r_[holds, False].argmin())


def _slowing(speeds: Floats) -> int:
    """The ticks from a peak until the limb is slow, or at its slowest before another swing."""
    lowest = np.minimum.accumulate(speeds)
    going = (lowest[:-1] > _SLOW * speeds[0]) & (speeds[1:] < lowest[1:] + _RIPPLE)
    return int(speeds[: _run(going) + 1].argmin())


def _outdoes(one: Strike, other: Strike) -> bool:
    """Whether `other` only goes with `one`, as the arms do with a kick or a paw with a cross."""
    if abs(one.peak - other.peak) > _SWING:
        return False
    if (one.limb >= HANDS) != (other.limb >= HANDS):
        return one.limb >= HANDS
    return other.speed < (1 if one.limb == other.limb else _FEINT) * one.speed
