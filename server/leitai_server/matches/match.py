"""A served bout, from its wait for clients and a worker to its outcome."""

import asyncio
import logging
import os
from collections.abc import Callable
from pathlib import Path

from leitai_combat.world.scene import TICK
from leitai_server.limits import Limits
from leitai_server.matches.broadcast import Broadcast
from leitai_server.matches.pacing import Pacer
from leitai_server.matches.seat import MatchSeat, Occupant
from leitai_server.protocol.common import RequestError
from leitai_server.protocol.messages import Phase
from leitai_server.result import Result
from leitai_server.workers import pipe
from leitai_server.workers.plans import BoutPlan, MatchOutcome
from leitai_server.workers.pool import Worker, WorkerPool
from leitai_server.workers.strategies import CheckedStrategy

LEAD_TICKS = 50
"""How far a worker may run ahead while no client can give orders. This evens out replanning."""
HEAD_START = 0.5
"""Seconds for which the first tick is held, if the worker has yet to gain that lead."""
WIND_DOWN_SECONDS = 3.0
"""For a worker to put a stopped bout away. One that takes longer is killed."""
CPU_POLL_SECONDS = 0.25
USUAL_STEPS = 32_000
"""Rules that let a fighter simulate more in a second raise `Limits.cpu_rate` in proportion."""

_log = logging.getLogger("leitai.server")


class Match:
    def __init__(
        self, plan: BoutPlan, seats: list[MatchSeat], broadcast: Broadcast, replay: Path | None
    ) -> None:
        self.plan, self.seats, self.broadcast, self.replay = plan, seats, broadcast, replay
        self.bout = broadcast.listing.bout
        remote = {number: seat.reserve or 0.0 for number, seat in enumerate(seats) if seat.remote}
        self.pacer = Pacer(plan.mode == "lockstep", remote, plan.deadline, self._relist)
        if plan.paused:
            self.pacer.pause()
        self.tick = -1
        """The latest that viewers have seen."""
        self._ordered = 0
        """The ticks that the worker has been told to play."""
        self.worker: Worker | None = None
        self.began = False
        self.bodies = b""
        """The message, from before the first observation."""
        self._phase: Phase = "waiting" if remote else "queued"
        self._arrived = asyncio.Event()
        self._forfeits: tuple[int, ...] = ()
        self._outcome: MatchOutcome | None = None
        self._done = asyncio.Event()
        self._relist()

    @property
    def over(self) -> bool:
        return self._outcome is not None

    @property
    def order_time(self) -> float | None:
        """When an order given now takes effect, unless the worker is running ahead."""
        return round(self._ordered * TICK, 6) if self._ordered <= self.tick + 1 else None

    async def outcome(self) -> MatchOutcome:
        """Wait for the bout to end, however it does. Its replay is complete by then."""
        await self._done.wait()
        assert self._outcome is not None
        return self._outcome

    def launch(
        self,
        pool: WorkerPool,
        limits: Limits,
        on_begin: Callable[["Match"], None],
        on_end: Callable[["Match", MatchOutcome], None],
    ) -> None:
        self._task = asyncio.create_task(self._run(pool, limits, on_begin))
        self._task.add_done_callback(lambda _: self._conclude(on_end))

    def stop(self, reason: str) -> None:
        self._halt(MatchOutcome("stopped", reason=reason))

    def check_seating(self, brings_strategy: bool) -> None:
        if self.over:
            raise RequestError("wrong_state", "the bout is over")
        if brings_strategy and self._phase != "waiting":
            raise RequestError("wrong_state", "a strategy can be given only while the bout waits")

    def sit(
        self, number: int, occupant: Occupant, strategy: CheckedStrategy | None, player: str | None
    ) -> str | None:
        """Return the receipt for `strategy`, if the client, who may be a `player`, brings one."""
        self.check_seating(strategy is not None)
        seat = self.seats[number]
        if seat.occupant is not None and seat.occupant is not occupant:
            seat.occupant.unseat()
        receipt = None if strategy is None else seat.bring(strategy, player)
        seat.occupant, seat.ever_taken = occupant, True
        self.pacer.hear(number)
        if self._phase == "waiting" and not self._absent():
            self._queue()
        self._relist()
        return receipt

    def vacate(self, number: int) -> None:
        self.seats[number].occupant = None
        self._relist()

    def ask(self, question: pipe.Obey | pipe.WhatIf | pipe.Export) -> asyncio.Future[pipe.Answer]:
        if self.over or self.worker is None:
            why = "is over" if self.over else "has not begun"
            raise RequestError("wrong_state", f"the bout {why}")
        return self.worker.ask(question)

    async def _run(
        self, pool: WorkerPool, limits: Limits, on_begin: Callable[["Match"], None]
    ) -> None:
        loop, seconds = asyncio.get_running_loop(), limits.wall_seconds
        if self._phase == "waiting":
            timer = loop.call_later(self.plan.wait, self._give_up)
            try:
                await self._arrived.wait()
            finally:
                timer.cancel()
        async with pool.lend(self.plan.owner) as worker:
            _log.debug("Bout %s is fought by process %d", self.bout, worker.pid)
            self.worker, self.began, worker.listener = worker, True, self._hear
            timer = loop.call_later(seconds, self.stop, f"it went on for over {seconds:g} s")
            meter = asyncio.create_task(self._limit_cpu(worker, limits))
            try:
                self._enter("starting")
                on_begin(self)
                result = await self._fight(worker)
                timeouts = tuple(self.pacer.timeouts[seat] for seat in range(len(self.seats)))
                self._outcome = MatchOutcome(
                    state="finished", result=result, absent=self._forfeits, timeouts=timeouts
                )
            finally:
                timer.cancel()
                meter.cancel()
                self.worker = None
                await self._wind_down(worker)

    async def _limit_cpu(self, worker: Worker, limits: Limits) -> None:
        """The worker is measured from outside, since it may be stuck within one physics step."""
        scale = max(1.0, self.plan.rules.planning.steps_per_second / USUAL_STEPS)
        rate = limits.cpu_rate * len(self.seats) * scale
        spent, last = 0.0, worker.cpu_seconds()
        while spent <= limits.cpu_seconds + rate * self._ordered * TICK:
            await asyncio.sleep(CPU_POLL_SECONDS)
            before, last = last, worker.cpu_seconds()
            spent += 0.0 if self._phase == "compiling" else last - before
        self.stop("it took more processor time than this server allows")

    async def _fight(self, worker: Worker) -> Result:
        plan, sources = self.plan, tuple((seat.name, seat.strategy.source) for seat in self.seats)
        replay = None if self.replay is None else os.fsencode(self.replay.absolute())
        self._forfeits = tuple(seat for seat in self._forfeits if seat in self._absent())
        worker.tell(
            pipe.Begin(
                bout=self.bout,
                strategies=sources,
                rules=plan.rules,
                seed=plan.seed,
                replay=replay,
                observed=self._observed(),
                forfeits=self._forfeits,
            )
        )
        while True:
            report = await worker.stream.get()
            if isinstance(report, pipe.SceneReady):
                self.bodies = report.bodies
                self.broadcast.open(report.scene, report.scene_tree)
                for seat, entrant in zip(self.seats, report.scene.seats, strict=True):
                    seat.enter(entrant)
                continue
            self._publish(report)
            if report.result is not None:
                return report.result
            lead = 0 if self._observed() else LEAD_TICKS
            if report.number <= 1:  # the worker loads its kernels between these two
                behind = report.number and worker.stream.qsize() < lead // 2
                self.pacer.timer.start(HEAD_START if behind else 0.0)
            while self._ordered < self.tick + lead:
                self._advance(worker, pipe.Advance(()))
            timeouts = await self.pacer.turn(report.number)
            if self._ordered == self.tick:
                out = tuple(seat for seat in timeouts if self.seats[seat].reserve is not None)
                self._advance(worker, pipe.Advance(self._observed(), timeouts, out))

    def _advance(self, worker: Worker, job: pipe.Advance) -> None:
        self._ordered += 1
        worker.tell(job)

    async def _wind_down(self, worker: Worker) -> None:
        taken = tuple(number for number, seat in enumerate(self.seats) if seat.ever_taken)
        last = worker.ask(pipe.Export(taken, last=True))
        await asyncio.wait([last], timeout=WIND_DOWN_SECONDS)
        if last.done() and isinstance(answer := last.result(), pipe.Exported):
            for number, strategy in answer.strategies.items():
                self.seats[number].last_strategy = strategy
        else:
            worker.kill()

    def _publish(self, tick: pipe.Tick) -> None:
        self.tick = tick.number
        self.broadcast.publish(tick.items)
        for number in tick.outs:
            self.seats[number].out = True
            self.pacer.excuse(number)
        for number, seat in enumerate(self.seats):
            seat.observation = tick.observations.get(number)
            if seat.occupant is not None and seat.observation is not None:
                seat.occupant.observe(seat.observation)
        if self._phase != "running":
            self._enter("running")

    def _hear(self, report: pipe.Compiling | pipe.Failed) -> None:
        if isinstance(report, pipe.Failed):
            self._halt(MatchOutcome("failed", reason=report.reason))
        else:
            self._enter("compiling")

    def _observed(self) -> tuple[int, ...]:
        seats = enumerate(self.seats)
        return tuple(n for n, seat in seats if seat.occupant or (seat.remote and not seat.out))

    def _absent(self) -> tuple[int, ...]:
        return tuple(n for n, seat in enumerate(self.seats) if seat.remote and not seat.occupant)

    def _queue(self) -> None:
        self._enter("queued")
        self._arrived.set()

    def _give_up(self) -> None:
        """Empty seats forfeit, if that leaves two sides to fight."""
        absent = self._absent()
        if len({seat.team for n, seat in enumerate(self.seats) if n not in absent}) > 1:
            self._forfeits = absent
            self._queue()
        else:
            seats = " or ".join(map(str, absent))
            why = f"nobody took seat {seats} within {self.plan.wait:g} s"
            self._halt(MatchOutcome("stopped", reason=why, absent=absent))

    def _halt(self, outcome: MatchOutcome) -> None:
        if not self.over:
            self._outcome = outcome
            self._task.cancel()

    def _conclude(self, on_end: Callable[["Match", MatchOutcome], None]) -> None:
        if not self._task.cancelled() and (error := self._task.exception()):
            _log.error("Serving bout %s raised an error", self.bout, exc_info=error)
            why = f"the server raised {type(error).__name__}; its log has more"
            self._outcome = self._outcome or MatchOutcome("failed", reason=why)
        self._outcome = self._outcome or MatchOutcome("stopped", reason="the server closed")
        if self._outcome.state == "failed":
            _log.warning("Bout %s failed: %s", self.bout, self._outcome.reason)
        else:
            _log.debug("Bout %s %s", self.bout, self._outcome.state)
        self._done.set()
        on_end(self, self._outcome)

    def _enter(self, phase: Phase) -> None:
        self._phase = phase
        self._relist()

    def _relist(self) -> None:
        if not self._done.is_set():
            state = "paused" if self.pacer.held else self._phase
            self.broadcast.relist(state=state, seats=tuple(seat.listing for seat in self.seats))
