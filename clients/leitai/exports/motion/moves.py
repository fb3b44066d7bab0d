"""The move that each fighter is making in each frame: by its graph, or by its motion alone."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from leitai.exports.motion.rates import Rates
from leitai.exports.motion.smpl import NAMES, SIDES
from leitai.render.footage import SLACK, Footage
from leitai_combat.arrays import Bools, Floats, Ints
from leitai_combat.records.replay import Replay

SEEN_MOVES = (
    *("guard", "down", "jab", "cross"),
    *(f"{side}_{kind}" for kind in ("hook", "uppercut", "kick") for side in SIDES),
)

MOVING, FAST = 0.5, 2.0
"""In m/s towards an opponent: a strike lasts while it is past the first, and reaches the second."""
TRAVEL = 0.15
"""Metres that a strike gains."""
REACH = 0.72
"""The share of its length to which a punch stretches the arm."""
RECOVERY = 0.2
"""Seconds after its reach for which a strike keeps its label."""
KICK_HEIGHT = 0.45
"""Metres above the other foot."""
SIDEWAYS, UPWARD = 0.45, 0.55
"""The shares of a fist's greatest velocity that make a hook and an uppercut."""
DOWN = 0.55
"""The share of its stretched height, from feet to head, below which a fighter is down."""


class _Strike(NamedTuple):
    start: int
    stop: int
    """The frame after its farthest reach."""
    name: str
    landed: bool
    """Whether the referee called it a hit or a block."""


def seen_moves(replay: Replay, footage: Footage, rates: Rates, positions: Floats) -> Ints:
    """(frames, seats) indices into `SEEN_MOVES`, from (frames, seats, 22, 3) SMPL positions."""
    times, labels = footage.times, np.zeros(positions.shape[:2], np.int64)
    for seat, own in enumerate(labels.T):
        fighter = _Fighter(replay, footage, rates, positions, seat)
        strikes = sorted(fighter.strikes())
        for strike in strikes:
            recovered = np.searchsorted(times, times[strike.stop - 1] + RECOVERY + SLACK)
            restart = np.searchsorted(rates.takes, rates.takes[strike.start], "right")
            own[strike.start : min(recovered, restart)] = SEEN_MOVES.index(strike.name)
        for strike in (strike for strike in strikes if strike.landed):
            own[strike.start : strike.stop] = SEEN_MOVES.index(strike.name)
        own[fighter.is_down()] = SEEN_MOVES.index("down")
    return labels


def graph_moves(replay: Replay, seat: int) -> list[str] | None:
    """Each frame's move, unless the graph never changed move or joint targets overrode it."""
    entries = [entry for entry in replay.inspector if entry.seat == seat and "move" in entry.notes]
    names = [str(entry.notes["move"]) for entry in sorted(entries, key=lambda entry: entry.time)]
    sent = (one.arguments[:1] for one in replay.commands if (one.seat, one.order) == (seat, "send"))
    if len(set(names)) < 2 or ("targets",) in sent:
        return None
    # An entry bears the time at which its tick began, so it first shows in the pose after.
    latest = np.searchsorted(sorted(entry.time for entry in entries), replay.times - SLACK) - 1
    return [names[index] for index in latest.clip(0)]


class _Fighter:
    def __init__(
        self, replay: Replay, footage: Footage, rates: Rates, positions: Floats, seat: int
    ) -> None:
        self._times, self._rates = footage.times, rates
        self._joints = dict(zip(NAMES, positions[:, seat].swapaxes(0, 1), strict=True))
        foes = [s for s in range(positions.shape[1]) if s not in footage.lineup.mates(seat)]
        self._foes = positions[:, foes]
        entrant = replay.scene.seats[seat]
        hands = (name for name in entrant.strikers if name not in entrant.feet)
        self._landing = {side: np.zeros(len(self._times), bool) for side in SIDES}
        """For each hand, the frames on either side of its blows."""
        for side, hand in zip(SIDES, hands, strict=True):
            for blow in footage.blows:
                if (blow.by, blow.striker) == (seat, hand):
                    frame = footage.frame_from(blow.time)
                    self._landing[side][max(frame - 1, 0) : frame + 1] = True

    def is_down(self) -> Bools:
        joints = self._joints
        height = self._length("left_ankle", "left_knee", "left_hip", "neck", "head")
        lowest = np.minimum(joints["left_ankle"][:, 2], joints["right_ankle"][:, 2])
        is_down: Bools = joints["head"][:, 2] - lowest < DOWN * height
        return is_down

    def strikes(self) -> Iterator[_Strike]:
        if not self._foes.size:
            return
        for side, other in (SIDES, SIDES[::-1]):
            shoulder, elbow, wrist = (f"{side}_{part}" for part in ("shoulder", "elbow", "wrist"))
            stretched = self._length(shoulder, wrist) > REACH * self._length(shoulder, elbow, wrist)
            velocity, landing = self._rates.linear(self._joints[wrist]), self._landing[side]
            for run, is_thrown in self._thrusts(wrist, landing):
                if (landed := bool(landing[run].any())) or (is_thrown and stretched[run].any()):
                    peak = run.start + int(np.linalg.norm(velocity[run], axis=1).argmax())
                    name = self._punch(side, other, peak, velocity[peak])
                    yield _Strike(start=run.start, stop=run.stop, name=name, landed=landed)
            lift = (self._joints[f"{side}_foot"] - self._joints[f"{other}_foot"])[:, 2]
            for run, is_thrown in self._thrusts(f"{side}_foot", np.zeros_like(landing)):
                if is_thrown and lift[run].max() > KICK_HEIGHT:
                    yield _Strike(start=run.start, stop=run.stop, name=f"{side}_kick", landed=False)

    def _thrusts(self, joint: str, landing: Bools) -> Iterator[tuple[slice, bool]]:
        """Each run of frames in which a joint gains on an opponent, and whether fast and far."""
        place = self._joints[joint]
        aims = self._foes[:, :, [NAMES.index("head"), NAMES.index("spine2")]]
        nearest = np.linalg.norm(aims - place[:, None, None], axis=3).min(axis=2).argmin(axis=1)
        ways = aims[np.arange(len(aims)), nearest] - place[:, None]
        ways /= np.linalg.norm(ways, axis=2, keepdims=True).clip(1e-9)
        gains = (ways @ self._rates.linear(place)[..., None]).max(axis=(1, 2))
        moving = ((gains > MOVING) | landing) & (np.diff(self._rates.takes, prepend=0) == 0)
        steps = gains * np.diff(self._times, prepend=self._times[0])
        for (run,) in ndimage.find_objects(ndimage.label(moving)[0]):
            yield run, gains[run].max() >= FAST and steps[run].sum() >= TRAVEL

    def _punch(self, side: str, other: str, frame: int, velocity: Floats) -> str:
        """A hook swings out and then in. Of straight punches, the lead foot's side jabs."""
        joints, speed = self._joints, np.linalg.norm(velocity)
        chest, chests = joints["spine3"][frame], self._foes[frame, :, NAMES.index("spine3")]
        ahead = min(chests - chest, key=np.linalg.norm) * (1, 1, 0)
        if abs(np.cross(ahead, velocity)[2]) > SIDEWAYS * speed * np.linalg.norm(ahead):
            return f"{side}_hook"
        if velocity[2] > UPWARD * speed:
            return f"{side}_uppercut"
        lead = joints[f"{side}_ankle"][frame] - joints[f"{other}_ankle"][frame]
        return "jab" if lead @ ahead > 0 else "cross"

    def _length(self, *joints: str) -> Floats:
        """In each frame, of the line through these joints."""
        spans = np.diff([self._joints[joint] for joint in joints], axis=0)
        length: Floats = np.linalg.norm(spans, axis=2).sum(axis=0)
        return length
