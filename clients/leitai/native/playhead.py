"""Which moment of a bout is shown, and the keys that choose it."""

import math
from enum import IntEnum

from leitai.native.buffer import BoutBuffer
from leitai_combat.records.events import Hit
from leitai_combat.world.scene import TICK

SPEEDS = (0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0)
SEEK = 1.0
RUN_UP = 0.6
"""Seconds shown before a hit that is skipped to."""
LIVE_LAG = 0.08
"""Seconds by which a live view trails the newest pose, which evens out their arrival."""
LINGER = 3.0
"""Seconds for which a verdict is shown before the next bout."""


class Key(IntEnum):
    """GLFW's codes. MuJoCo's window keeps every letter for itself."""

    SPACE = 32
    ENTER = 257
    RIGHT = 262
    LEFT = 263
    DOWN = 264
    UP = 265
    HOME = 268
    END = 269


HELP = {
    "Space": "pause",
    "Left, Right": "seek; step if paused",
    "Down, Up": "slower, faster",
    "Enter": "next hit",
    "Home, End": "start; end or live",
}


class Playhead:
    def __init__(self, buffer: BoutBuffer) -> None:
        self._buffer = buffer
        self.time, self.speed, self.paused = buffer.span[0], 1.0, False
        self.following = buffer.live
        """Whether it keeps up with the newest pose, at whatever pace they come."""
        self._rested = 0.0

    @property
    def done(self) -> bool:
        """Whether the bout has played out, and its end has been on show for long enough."""
        return self._rested >= LINGER

    def advance(self, seconds: float) -> None:
        resting = self.time >= self._buffer.span[1] and not (self.paused or self._buffer.live)
        self._rested = self._rested + seconds if resting else 0.0
        self.following &= self._buffer.live
        if self.following:
            behind = self._buffer.span[1] - self.time
            share = 1 - math.exp(-seconds / LIVE_LAG) if behind < SEEK else 1
            self._go(self.time + share * behind)
        elif not self.paused:
            self._go(self.time + seconds * self.speed)

    def press(self, code: int) -> None:
        if code not in list(Key):
            return
        first, last = self._buffer.span
        self.following = False
        match code:
            case Key.SPACE if self.time >= last and not (self.paused or self._buffer.live):
                self._go(first)
            case Key.SPACE:
                self.paused = not self.paused
            case Key.LEFT | Key.RIGHT:
                step = TICK if self.paused else SEEK
                self._go(self.time + (step if code == Key.RIGHT else -step))
            case Key.DOWN | Key.UP:
                gear = SPEEDS.index(self.speed) + (1 if code == Key.UP else -1)
                self.speed = SPEEDS[min(max(gear, 0), len(SPEEDS) - 1)]
            case Key.ENTER:
                hits = [e for e in self._buffer.events(first, last) if isinstance(e, Hit)]
                starts = [max(hit.time - RUN_UP, first) for hit in hits] or [self.time]
                self._go(next((start for start in starts if start > self.time), starts[0]))
            case Key.HOME:
                self._go(first)
            case Key.END:
                self._go(last)
                if self._buffer.live:
                    self.following, self.paused, self.speed = True, False, 1.0

    def _go(self, time: float) -> None:
        first, last = self._buffer.span
        self.time = min(max(time, first), last)
