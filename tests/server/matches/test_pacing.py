"""On a clock that jumps to the next timer, so that every time is exact."""

import asyncio
import selectors

import pytest

from leitai_server.matches.pacing import CATCH_UP, Pacer


class Jumping(selectors.DefaultSelector):
    now = 0.0

    def select(self, timeout=None):
        assert timeout is not None, "the pacer would wait for ever"
        self.now += timeout and timeout + 1e-9
        return super().select(0)


def run(pacer, ticks, *script, work=lambda tick: 0):
    """Each tick's time and newly late seats. `script` has (time, function, arguments...)."""

    async def play():
        for time, *call in script:
            loop.call_at(time, *call)
        pacer.timer.start()
        for tick in range(ticks):
            await asyncio.sleep(work(tick))
            late.append(await pacer.turn(tick))
            times.append(loop.time())

    clock, times, late = Jumping(), [], []
    loop = asyncio.SelectorEventLoop(clock)
    loop.time = lambda: clock.now
    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        runner.run(play())
    return pytest.approx(times, abs=1e-4), late


def new_pacer(lockstep=True, **reserves):
    seats = {("red", "blue").index(name): seconds for name, seconds in reserves.items()}
    return Pacer(lockstep, seats, 1.0, lambda: None)


def test_real_time_does_not_drift_and_makes_up_a_short_delay():
    times, _ = run(new_pacer(False, red=0), 5, work=lambda tick: 0.05 if tick == 1 else 0.001)
    assert times == [0.02, 0.07, 0.071, 0.08, 0.1]


def test_after_a_long_delay_the_bout_does_not_race():
    times, _ = run(new_pacer(False), 50, work=lambda tick: 5 * (tick == 0))
    assert times.expected[-1] == pytest.approx(5 - CATCH_UP + 49 * 0.02)


def test_lockstep_goes_on_as_soon_as_every_seat_has_answered():
    pacer = new_pacer(red=0, blue=0)
    assert run(pacer, 1, (0.003, pacer.hear, 0, 0), (0.7, pacer.hear, 1, 0)) == ([0.7], [()])


def test_a_silent_seat_is_late_at_the_deadline_and_awaited_again_once_heard():
    pacer = new_pacer(red=0)
    times, late = run(pacer, 4, (1.03, pacer.hear, 0, 1), (1.5, pacer.hear, 0, 3))
    assert (times, late) == ([1.02, 1.04, 1.5, 1.5], [(0,), (), (), ()])


def test_a_pause_does_not_count_against_the_deadline():
    pacer = new_pacer(red=0)
    assert run(pacer, 1, (0.5, pacer.pause), (10, pacer.resume)) == ([11.02], [(0,)])


def test_overruns_come_out_of_a_seats_own_reserve():
    pacer = new_pacer(red=3, blue=3)
    answers = [(0.1, 1, 0), (3, 0, 0), (5.5, 1, 1)]
    script = [(time, pacer.hear, seat, tick) for time, seat, tick in answers]
    assert run(pacer, 2, *script) == ([3, 5.02], [(), (0,)])
