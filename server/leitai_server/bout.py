"""The bout loop, which joins agents to the arena. It knows no socket and no clock."""

from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from typing import Any, Self

import msgspec
import numpy as np
from msgspec.structs import replace

from leitai_agents.agent import Agent, plan_kind
from leitai_agents.control.plans import PlanKind
from leitai_agents.planner.search import Contender
from leitai_agents.policies.observations import Sight
from leitai_agents.policies.pilot import Pilot
from leitai_agents.strategy.eligibility import check_entrant
from leitai_agents.strategy.schema import Bot, Strategy, load_strategy
from leitai_combat.body.body import Body, kicking
from leitai_combat.errors import InputError
from leitai_combat.records.events import Block, Event, Fall, Hit, Reason, Restart
from leitai_combat.records.replay import (
    Checkpoint,
    Command,
    Entrant,
    Entry,
    Events,
    Inspector,
    Pose,
    Scene,
)
from leitai_combat.refereeing.referee import Referee
from leitai_combat.rules import Rules
from leitai_combat.world.arena import Arena
from leitai_combat.world.ground import make_ground
from leitai_combat.world.observation import Observation
from leitai_combat.world.scene import MAX_SEATS as MAX_SEATS
from leitai_combat.world.scene import MIN_SEATS as MIN_SEATS
from leitai_combat.world.scene import STEPS_PER_TICK, kit_colours
from leitai_server.blame import Blame
from leitai_server.bot import Act, ScriptRunner
from leitai_server.checkpoints import Checkpoints
from leitai_server.corner import Corner, corner_random
from leitai_server.inspection import InspectorLog
from leitai_server.punch_names import PunchNames, Swing
from leitai_server.result import Result, Scorecard

MAX_SEED = 2**63 - 1


class _Snapshot(msgspec.Struct):
    arena: tuple[int, bytes, bytes]
    referee: dict[str, Any]
    agents: list[list[bytes]]
    events: list[Event]
    swings: list[Swing]


class Bout:
    """Call `tick` until `over`. The outcome depends on the strategies, rules and seed alone.

    `workers` counts planning threads; each fighter can use one. `seed` shapes the ground too,
    unless that has its own. In a `contest`, a seat whose own controller, term or sampler raises
    loses by "failure"; otherwise the exception reaches the caller. A `Bot` runs in this process,
    unless `bots` says what acts for each seat.
    """

    def __init__(
        self,
        strategies: Sequence[Strategy],
        rules: Rules,
        seed: int = 0,
        workers: int = 1,
        ground_seed: int | None = None,
        *,
        contest: bool = False,
        bots: Mapping[int, Act] | None = None,
    ) -> None:
        if not MIN_SEATS <= len(strategies) <= MAX_SEATS:
            raise InputError(
                f"a bout takes from {MIN_SEATS} to {MAX_SEATS} fighters, not {len(strategies)}"
            )
        if not 0 <= seed <= MAX_SEED:
            raise InputError(f"seed: must be from 0 to {MAX_SEED}, not {seed}")
        if workers < 1:
            raise InputError(f"workers: must be 1 or more, not {workers}")
        ground_seed = seed if ground_seed is None else ground_seed
        teams = rules.sides(len(strategies))
        ground = make_ground(rules.arena, ground_seed, rules.ring_size)
        kinds = [_admit(strategy, rules) for strategy in strategies]
        bodies = [kind.spec.body for kind in kinds]
        shown = [Contender(one.spec.body, one if rules.planning.joint else None) for one in kinds]
        self.rules = rules
        self.arena = Arena(bodies, rules.ring_size, ground, teams)
        self._blame = Blame(strategies, contest)

        def make_agent(seat: int, strategy: Strategy) -> Agent:
            others = {other: one for other, one in enumerate(shown) if teams[other] != teams[seat]}
            random = np.random.default_rng([seed, seat])
            with self._blame.on(seat):
                return Agent(strategy, rules, ground, kinds[seat], others, random)
            return Agent(_stand_in(strategy), rules, ground, kinds[seat], others, random)

        self.agents = [make_agent(seat, strategy) for seat, strategy in enumerate(strategies)]
        risers = [seat for seat, agent in enumerate(self.agents) if agent.rises]
        self.referee = Referee(self.arena, rules, risers)
        self.observations = self.referee.observe()
        self.events: list[Event] = []
        self._commands: list[Command] = []
        own = {at: ScriptRunner(s.script) for at, s in enumerate(strategies) if isinstance(s, Bot)}
        self._bots = bots = own if bots is None else bots
        self._pilots = {
            seat: Pilot(strategy.policy, bodies[seat], kinds[seat].graph, seed)
            for seat, strategy in enumerate(strategies)
            if strategy.policy is not None
        }
        self._randoms = [corner_random(seed, seat) for seat in range(len(strategies))]
        self._checkpoints = Checkpoints(self.referee, self.arena, self.agents, ground_seed, bots)
        self._punches = PunchNames(self.agents)
        self._logs = [InspectorLog(agent) for agent in self.agents]
        entrants = tuple(map(_announce, strategies, bodies, teams, kit_colours(teams)))
        engine = f"leitai {version('leitai')}, mujoco {version('mujoco')}"
        self.scene = Scene(self.arena.mjcf, entrants, msgspec.to_builtins(rules), seed, engine)
        self._helpers = ThreadPoolExecutor(workers - 1, "planner") if workers > 1 else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._helpers is not None:
            self._helpers.shutdown()

    @property
    def over(self) -> bool:
        return self.referee.standing.verdict is not None

    @property
    def failures(self) -> dict[int, str]:
        """What went wrong, for each seat that failed."""
        return self._blame.failures

    def corners(self) -> list[Corner]:
        """Each seat's corner, for orders before the next tick."""
        seats = zip(self.agents, self.observations, self._randoms, strict=True)
        return [Corner(agent, seen, self._commands, random) for agent, seen, random in seats]

    def sight(self, seat: int) -> Sight:
        """What a policy in this seat may know."""
        agent = self.agents[seat]
        return Sight(
            seen=self.observations[seat],
            rules=self.rules,
            arena=self.arena,
            referee=self.referee,
            move=agent.move.name,
            targets=agent.targets,
        )

    def tick(self) -> list[Entry]:
        """Play 20 ms, and return what a replay should be told of them."""
        arena = self.arena
        for seat in sorted(self._pilots.keys() - self.failures):
            with self._blame.on(seat):
                self._pilots[seat].act(self.sight(seat), self.corners()[seat])
        for seat in sorted(self._bots.keys() - self.failures):
            with self._blame.on(seat):
                self._bots[seat](self.corners()[seat])
        entries: list[Entry] = [*self._commands]
        self._commands.clear()
        entries += self._checkpoints.due(len(self.events))
        replans, began = self._think(), arena.time
        strengths = [seen.me.strength for seen in self.observations]
        failed = self.failures
        acts = [one.hold if seat in failed else one.act for seat, one in enumerate(self.agents)]
        seats = list(zip(acts, arena.qpos, arena.qvel, strict=True))
        for _ in range(STEPS_PER_TICK):
            arena.step([act(qpos, qvel) for act, qpos, qvel in seats], strengths)
            self.referee.feel()
        for seat, log in enumerate(self._logs):
            if notes := log.take(replans.get(seat, {})):
                entries.append(Inspector(began, seat, notes))
        for seat in arena.diverged or ():
            failed.setdefault(seat, "its targets or its body diverged")
        self._punches.watch(began, arena.time)
        events = [self._punches.name(event) for event in self.referee.review(failed)]
        self._hear(events)
        return [*entries, self.pose(), *([Events(tuple(events))] if events else [])]

    def rule_out(self, seats: Collection[int], reason: Reason) -> list[Entry]:
        """Stop `seats`, as for a "forfeit" or a "timeout". The bout ends if one side is left."""
        self._hear(events := self.referee.rule_out(seats, reason))
        return [Events(tuple(events))] if events else []

    def stop(self) -> list[Entry]:
        """End the bout now, on points."""
        self._hear([verdict := self.referee.stop()])
        return [Events((verdict,))]

    def resume(self, checkpoint: Checkpoint, events: Sequence[Event]) -> None:
        """Go on from a replay's checkpoint, after its `events`. Planners begin afresh."""
        self._checkpoints.resume(checkpoint)
        self.events, self.observations = list(events), self.referee.observe()

    def pose(self) -> Pose:
        standing = self.referee.standing
        return Pose(
            self.arena.time,
            self.arena.data.qpos.astype("<f4").tobytes(),
            standing.round,
            self.referee.clock,
            tuple(round(card.score, 2) for card in standing.cards),
            tuple(round(card.health, 3) for card in standing.cards),
            tuple(round(card.stamina, 3) for card in standing.cards),
        )

    def result(self, wall_seconds: float) -> Result:
        verdict, events = self.referee.standing.verdict, self.events
        if verdict is None:
            raise RuntimeError("the bout is not over")
        hits = tuple(sorted((e for e in events if isinstance(e, Hit)), key=lambda hit: hit.time))
        strikers = self.referee.judge.strikers
        fighters = tuple(
            Scorecard(
                strategy=agent.strategy.name,
                score=round(card.score, 2),
                thrown=sum(s.thrown for s in strikers if s.seat == seat and not s.is_foot),
                kicks=sum(s.thrown for s in strikers if s.seat == seat and s.is_foot),
                landed=sum(hit.by == seat for hit in hits),
                blocks=sum(isinstance(e, Block) and e.on == seat for e in events),
                falls=card.falls,
                slips=sum(isinstance(e, Fall) and e.seat == seat and e.by is None for e in events),
                fouls=card.fouls,
                health=round(card.health, 3),
                rollouts=agent.rollouts,
                team=self.arena.teams[seat],
            )
            for seat, (agent, card) in enumerate(
                zip(self.agents, self.referee.standing.cards, strict=True)
            )
        )
        ending = (verdict.winner, verdict.reason, self.arena.digest.hex())
        return Result(
            self.scene.seed, verdict.time, wall_seconds, *ending, fighters, hits, verdict.winners
        )

    def save(self) -> bytes:
        """Everything that changes in a bout. It suits only the same set-up and engine version."""
        agents = [agent.save() for agent in self.agents]
        swings = self._punches.swings
        saved = _Snapshot(self.arena.save(), self.referee.save(), agents, self.events, swings)
        return msgspec.msgpack.encode(saved)

    def restore(self, snapshot: bytes) -> None:
        saved = msgspec.msgpack.decode(snapshot, type=_Snapshot)
        self.arena.restore(saved.arena)
        self.referee.restore(saved.referee)
        for agent, state in zip(self.agents, saved.agents, strict=True):
            agent.restore(state)
        self._punches.swings = saved.swings
        self.events, self.observations = saved.events, self.referee.observe()

    def _hear(self, events: list[Event]) -> None:
        self.events += events
        self.observations = self.referee.observe()
        for event in events:
            if isinstance(event, Hit):
                with self._blame.on(event.on):
                    self.agents[event.on].coordinator.tell(event)
            elif isinstance(event, Restart):
                for agent in self.agents:
                    agent.restart()

    def _think(self) -> dict[int, dict[str, Any]]:
        """Each seat's notes, for those that replan."""
        blame, due, intents = self._blame, [], {}
        for seen in self.observations:
            with blame.on(seen.seat):
                if seen.seat not in blame.failures and self.agents[seen.seat].prepare(seen):
                    due.append(seen)
        if self.rules.planning.joint:
            for seen in due:
                with blame.on(seen.opponent_seat):
                    intents[seen.seat] = self.agents[seen.opponent_seat].intent()
            due = [seen for seen in due if seen.seat in intents]

        def think(seen: Observation) -> tuple[int, dict[str, Any]]:
            with blame.on(seen.seat):
                return seen.seat, self.agents[seen.seat].think(seen, intents.get(seen.seat))
            return seen.seat, {}

        if self._helpers is None:
            return dict(map(think, due))
        others = self._helpers.map(think, due[1:])
        return dict([*map(think, due[:1]), *others])


def _admit(strategy: Strategy, rules: Rules) -> PlanKind:
    try:
        check_entrant(strategy, rules)
    except InputError as error:
        raise InputError(f"{strategy.name}: {error}") from None
    return plan_kind(strategy, kicking(strategy.body) if rules.kicks else strategy.body)


def _stand_in(strategy: Strategy) -> Strategy:
    """For a seat that failed as it was set up. It runs none of the seat's code."""
    planner = replace(strategy.planner, rollouts_per_second=0)
    return replace(strategy, planner=planner, blend=load_strategy("whole_body").blend)


def _announce(strategy: Strategy, body: Body, team: int, colour: tuple[float, ...]) -> Entrant:
    roles = body.roles
    return Entrant(
        strategy=strategy.name,
        body=roles.name,
        strikers=roles.strikers,
        head=roles.head,
        chest=roles.chest,
        feet=tuple(leg.foot for leg in roles.legs),
        team=team,
        colour="#" + bytes(round(255 * value) for value in colour).hex(),
    )
