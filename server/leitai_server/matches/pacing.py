"""When a bout's next tick is due: by the clock, by its clients, and by pause and step."""

import asyncio
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress

from leitai_combat.world.scene import TICK

CATCH_UP = 0.1
"""Seconds of delay that are made up. A slower worker slows the bout instead."""


class TickTimer:
    """Keeps ticks to the wall clock.

    All bouts tick at the same instants. Waking once for all of them costs a sixth less processor
    time than waking for each.
    """

    def __init__(self) -> None:
        self._ticks = 0

    def start(self, delay: float = 0.0) -> None:
        self._ticks = int((asyncio.get_running_loop().time() + delay) / TICK)

    async def wait(self) -> None:
        now = asyncio.get_running_loop().time()
        self._ticks = max(self._ticks + 1, int((now - CATCH_UP) / TICK))
        await asyncio.sleep(self._ticks * TICK - now)


class Pacer:
    """In lockstep, each tick waits up to `deadline` seconds for the seats in `reserves`.

    A seat that takes longer spends its reserve of seconds, and with none left it is late. The bout
    then keeps to the clock, and does not wait for that seat until it is heard from.
    """

    def __init__(
        self,
        lockstep: bool,
        reserves: Mapping[int, float],
        deadline: float,
        on_hold: Callable[[], None],
    ) -> None:
        self.held = False
        """Whether the bout stands still because it was paused."""
        self.timer = TickTimer()
        self._lockstep, self._deadline, self._on_hold = lockstep, deadline, on_hold
        self._answered = dict.fromkeys(reserves if lockstep else (), -1)
        self._reserves = dict(reserves)
        self._late: set[int] = set()
        self.timeouts: Counter[int] = Counter()
        """By seat, the ticks for which it was late."""
        self._steps: int | None = None
        """Ticks left before a pause."""
        self._changed = asyncio.Event()

    def pause(self, after_ticks: int = 0) -> None:
        self._steps = (self._steps or 0) + after_ticks if after_ticks else 0
        self._changed.set()

    def resume(self) -> None:
        self._steps = None
        self._changed.set()

    def hear(self, seat: int, tick: int = -1) -> None:
        """A seat's client is there, and has given its orders for the ticks up to `tick`."""
        if seat in self._answered:
            self._answered[seat] = max(self._answered[seat], tick)
            self._late.discard(seat)
            self._changed.set()

    def excuse(self, seat: int) -> None:
        """Wait no more for a seat, whose fighter is out."""
        self._answered.pop(seat, None)
        self._late.discard(seat)

    async def turn(self, tick: int) -> tuple[int, ...]:
        """Wait until the tick after `tick` is due. Return the seats that just became late."""
        missed = await self._gather(tick)
        if missed:
            self._late.update(missed)
            self.timer.start()
        self.timeouts.update(self._late)
        if self._steps is not None:
            self._steps -= 1
        if self._lockstep and not self._late:
            await asyncio.sleep(0)
            self.timer.start()
        else:
            await self.timer.wait()
        return missed

    async def _gather(self, tick: int) -> tuple[int, ...]:
        clock = asyncio.get_running_loop().time
        deadline = clock() + self._deadline
        while True:
            self._changed.clear()
            self._hold(self._steps == 0 or (self.held and self._steps is not None))
            silent = [
                s for s, last in self._answered.items() if last < tick and s not in self._late
            ]
            spare = min((self._reserves[seat] for seat in silent), default=0.0)
            if self._steps == 0:
                await self._changed.wait()
                self.timer.start()
                deadline = clock() + self._deadline
            elif silent and (spare or clock() < deadline):
                with suppress(TimeoutError):
                    async with asyncio.timeout_at(deadline + spare):
                        await self._changed.wait()
                overrun = max(0.0, clock() - deadline)
                deadline += overrun
                for seat in silent:
                    self._reserves[seat] = max(0.0, self._reserves[seat] - overrun)
            else:
                return tuple(seat for seat in silent if not self._reserves[seat])

    def _hold(self, held: bool) -> None:
        if held != self.held:
            self.held = held
            self._on_hold()
