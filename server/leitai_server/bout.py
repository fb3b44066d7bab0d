"""The bout loop, which joins agents to the arena. It knows no socket and no clock."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from typing import Self

import msgspec

from leitai_agents.agent import Agent
from leitai_agents.strategy import Strategy
from leitai_combat.arena import Arena
from leitai_combat.body import boxer
from leitai_combat.errors import InputError
from leitai_combat.events import Block, Event, Fall, Hit, Restart
from leitai_combat.observation import Observation
from leitai_combat.referee import Referee
from leitai_combat.replay import Entrant, Entry, Events, Inspector, Pose, Scene
from leitai_combat.rules import Rules
from leitai_combat.scene import STEPS_PER_TICK
from leitai_server.result import Result, Scorecard

SEATS = 2
MAX_SEED = 2**63 - 1


class _Checkpoint(msgspec.Struct):
    arena: tuple[int, bytes, bytes]
    referee: bytes
    agents: list[tuple[int, int, list[bytes]]]
    events: list[Event]


class Bout:
    """Call `tick` until `over`. The outcome depends on the strategies, rules and seed alone.

    `workers` counts planning threads; each fighter can use one.
    """

    def __init__(
        self, strategies: Sequence[Strategy], rules: Rules, seed: int = 0, workers: int = 1
    ) -> None:
        if len(strategies) != SEATS:
            raise InputError(f"a bout takes {SEATS} fighters, not {len(strategies)}")
        if not 0 <= seed <= MAX_SEED:
            raise InputError(f"seed: must be from 0 to {MAX_SEED}, not {seed}")
        if workers < 1:
            raise InputError(f"workers: must be 1 or more, not {workers}")
        bodies = [boxer() for _ in strategies]
        self.rules = rules
        self.arena = Arena(bodies, rules.ring_size)
        self.referee = Referee(self.arena, rules)
        self.agents = [
            Agent(strategy, rules, bodies, seat, seed) for seat, strategy in enumerate(strategies)
        ]
        self.events: list[Event] = []
        entrants = tuple(
            Entrant(strategy.name, body.name, body.roles.strikers)
            for strategy, body in zip(strategies, bodies, strict=True)
        )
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

    def tick(self) -> list[Entry]:
        """Play 20 ms, and return what a replay or a viewer should be told of them."""
        arena, observation = self.arena, self.referee.observe()
        notes = self._think(observation)
        strengths = [fighter.strength for fighter in observation.fighters]
        for _ in range(STEPS_PER_TICK):
            targets = [a.act(arena.qpos[a.seat], arena.qvel[a.seat]) for a in self.agents]
            arena.step(targets, strengths)
            self.referee.judge.feel()
        events = self.referee.review()
        self.events += events
        if any(isinstance(event, Restart) for event in events):
            for agent in self.agents:
                agent.restart()
        return [*notes, self.pose(), *([Events(tuple(events))] if events else [])]

    def pose(self) -> Pose:
        standing = self.referee.standing
        return Pose(
            self.arena.time,
            self.arena.data.qpos.astype("<f4").tobytes(),
            standing.round,
            self.referee.clock,
            tuple(round(card.score, 2) for card in standing.cards),
            tuple(round(card.health, 3) for card in standing.cards),
        )

    def result(self, wall_seconds: float) -> Result:
        verdict, events = self.referee.standing.verdict, self.events
        if verdict is None:
            raise RuntimeError("the bout is not over")
        hits = tuple(sorted((e for e in events if isinstance(e, Hit)), key=lambda hit: hit.time))
        fighters = tuple(
            Scorecard(
                strategy=agent.strategy.name,
                score=round(card.score, 2),
                thrown=sum(hand.thrown for hand in self.referee.judge.hands if hand.seat == seat),
                landed=sum(hit.by == seat for hit in hits),
                blocks=sum(isinstance(e, Block) and e.on == seat for e in events),
                falls=card.falls,
                slips=sum(isinstance(e, Fall) and e.seat == seat and e.by is None for e in events),
                fouls=card.fouls,
                health=round(card.health, 3),
                rollouts=agent.rollouts,
            )
            for seat, (agent, card) in enumerate(
                zip(self.agents, self.referee.standing.cards, strict=True)
            )
        )
        ending = (verdict.winner, verdict.reason, self.arena.digest.hex())
        return Result(self.scene.seed, verdict.time, wall_seconds, *ending, fighters, hits)

    def checkpoint(self) -> bytes:
        """Everything that changes in a bout. It suits only the same set-up and engine version."""
        agents = [agent.save() for agent in self.agents]
        saved = _Checkpoint(self.arena.save(), self.referee.save(), agents, self.events)
        return msgspec.msgpack.encode(saved)

    def restore(self, checkpoint: bytes) -> None:
        saved = msgspec.msgpack.decode(checkpoint, type=_Checkpoint)
        self.arena.restore(saved.arena)
        self.referee.restore(saved.referee)
        for agent, state in zip(self.agents, saved.agents, strict=True):
            agent.restore(state)
        self.events = saved.events

    def _think(self, observation: Observation) -> list[Inspector]:
        due = [agent for agent in self.agents if agent.prepare(observation)]
        joint = self.rules.planning.joint
        intents = {
            agent.seat: self.agents[observation.nearest(agent.seat)].intent() if joint else None
            for agent in due
        }

        def think(agent: Agent) -> Inspector:
            notes = agent.think(observation, intents[agent.seat])
            return Inspector(observation.time, agent.seat, notes)

        if self._helpers is None:
            return [think(agent) for agent in due]
        others = self._helpers.map(think, due[1:])
        return [*map(think, due[:1]), *others]
