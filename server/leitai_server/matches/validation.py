"""Turning what a client asks for into a plan, within the server's limits."""

import asyncio
import secrets
from collections.abc import Collection

from leitai_agents.strategy.budget import wanted_steps
from leitai_agents.strategy.schema import BUILT_IN
from leitai_combat.errors import InputError, unknown
from leitai_combat.files.names import check_name
from leitai_combat.files.settings import fold
from leitai_combat.rules import MIN_SECONDS, Rules
from leitai_server.limits import Limits
from leitai_server.protocol.messages import DemandingOffer, Offer
from leitai_server.protocol.requests import MAX_SEED, Create
from leitai_server.workers import pipe
from leitai_server.workers.plans import BoutPlan, SeatPlan
from leitai_server.workers.pool import WorkerPool
from leitai_server.workers.strategies import CheckedStrategy, Source, admit, built_in, holds_capture


class RequestValidator:
    """Uploads are checked in two workers of their own, and each user's one at a time."""

    def __init__(
        self, limits: Limits, players: Collection[str], own_bodies: bool, checker: str
    ) -> None:
        usual = (name for name in BUILT_IN if not built_in(name).planner.whole_body)
        self.offers = tuple(Offer(name, built_in(name).description) for name in usual)
        """The built-in strategies that can fight under the default rules."""
        self.demanding = tuple(
            DemandingOffer(name, one.description, wanted_steps(one))
            for name in BUILT_IN
            if (one := built_in(name)).planner.whole_body
        )
        self._limits, self._players, self._own_bodies = limits, players, own_bodies
        self._checkers = WorkerPool(2, checker)

    async def plan(self, request: Create, owner: str | None) -> BoutPlan:
        rules, seats = self._rules(request), []
        rules.sides(len(request.seats))  # before the uploads, which take long to check
        for seat in request.seats:
            player = None if seat.player is None else self._player(seat.player)
            strategy = await self.check(seat.strategy, rules, self._own_bodies, owner)
            name = None if seat.name is None else check_name(seat.name, "name")
            seats.append(SeatPlan(strategy=strategy, remote=seat.remote, player=player, name=name))
        return BoutPlan(
            seats,
            rules,
            seed=secrets.randbelow(MAX_SEED + 1) if request.seed is None else request.seed,
            mode=request.mode,
            deadline=request.deadline,
            wait=request.wait,
            paused=request.paused,
            owner=owner,
            own_bodies=self._own_bodies,
        )

    async def check(
        self, source: Source, rules: Rules, own_bodies: bool, player: str | None
    ) -> CheckedStrategy:
        """It takes the turn of `player`, or of the operator. Cancelling it ends the work."""
        if isinstance(source, str):
            return await asyncio.to_thread(admit, source, rules)  # it may load a graph
        limit, advice = self._limits.check_seconds, ""
        if holds_capture(source):
            limit, advice = (
                self._limits.capture_seconds,
                "; run `leitai retarget` on its clips first",
            )
        async with self._checkers.lend(player or "") as worker:
            answer = worker.ask(pipe.Check(source, rules))
            try:
                await asyncio.wait([answer], timeout=limit)
            finally:
                if not answer.done():
                    worker.kill()
        if not answer.done():
            raise InputError(
                f"{source.name}: takes longer to check than the limit of {limit:g} s{advice}"
            )
        match answer.result():
            case pipe.Checked(profile) if profile.own_body and not own_bodies:
                raise InputError(
                    f"{profile.name}: body: this server admits only built-in bodies, "
                    "unless its operator starts it with --bodies any"
                )
            case pipe.Checked(profile, finished):
                return CheckedStrategy(finished or source, profile)
            case pipe.Refused(reason):
                raise InputError(reason)
        raise AssertionError("a check has no other answer")

    async def close(self) -> None:
        await self._checkers.close()

    def _player(self, name: str) -> str:
        """A file of tokens folds its names, so a request's are folded too."""
        for spelling in (name, fold(check_name(name, "player"))):
            if spelling in self._players:
                return spelling
        raise InputError(f"player: this server has no player {name[:80]!r}")

    def _rules(self, request: Create) -> Rules:
        limits, fields = self._limits, Rules.__struct_fields__
        for key in request.rules.keys() - set(fields):
            raise InputError(f"rules: {unknown('field', key, fields)}")
        rules = limits.default_rules().changed(**request.rules)
        least, seconds = rules.rounds * MIN_SECONDS, request.seconds
        if seconds is None:
            seconds = rules.rounds * rules.round_seconds
        if not least <= seconds <= limits.bout_seconds:
            most = limits.bout_seconds
            raise InputError(f"seconds: a bout lasts from {least:g} to {most:g}, not {seconds:g}")
        if rules.planning.steps_per_second > limits.planning_steps:
            raise InputError(f"planning.steps_per_second: the limit is {limits.planning_steps}")
        if request.seconds is None:
            return rules
        return rules.changed(round_seconds=max(seconds / rules.rounds, MIN_SECONDS))
