"""The referee: points, damage, falls, fouls, rounds and the verdict."""

import math
from collections.abc import Collection, Iterator

import msgspec
import numpy as np

from leitai_combat.arena import Arena
from leitai_combat.blows import Judge, Striker
from leitai_combat.events import Block, Event, Fall, Foul, Hit, Offence, Reason, Restart, Verdict
from leitai_combat.observation import Fighter, Observation
from leitai_combat.rules import Rules
from leitai_combat.scene import STEP, TICK

_DOWN_HEIGHT = 0.5  # of the stance's root height
_CLOSING, _RUNNING = 0.1, -0.3  # m/s towards the opponent
_SHOVED = 0.8  # metres between hips, within which giving ground is not fleeing
_PRESSURE_MEMORY = 3.0  # seconds
_PRESSURE_MARGIN = 0.1  # metres by which a hugger has advanced more than the hugged


class Card(msgspec.Struct):
    """One fighter's account with the referee."""

    score: float = 0.0
    health: float = 1.0
    daze: float = 0.0
    falls: int = 0
    round_falls: int = 0
    fouls: int = 0
    down: bool = False
    struck: tuple[float, int] | None = None
    """When, and by whom, this fighter was last hit or made to block."""
    pressure: float = 0.0
    """Metres lately advanced on the opponent."""
    hugging: float = 0.0
    fleeing: float = 0.0
    flailing: float = 0.0
    """Throws lately made beyond the allowed rate."""
    throws: int = 0


class Standing(msgspec.Struct):
    """All that the referee remembers."""

    cards: list[Card]
    round: int = 1
    count_ends: float | None = None
    verdict: Verdict | None = None


class Referee:
    """Call `judge.feel` after each step of the arena, and `review` after each tick."""

    def __init__(self, arena: Arena, rules: Rules) -> None:
        self._arena, self._rules = arena, rules
        self.judge = Judge(arena, rules.hits)
        self.standing = Standing([Card() for _ in arena.seats])
        self._round_steps = round(rules.round_seconds / TICK) * round(TICK / STEP)
        self._chests = [seat.geoms([seat.body.roles.chest])[0] for seat in arena.seats]
        self._floor = arena.model.geom("floor").id
        self._off_limits = np.full(arena.model.ngeom, -1)  # whose fall a geom on the floor is
        roots = arena.model.body_rootid[arena.model.geom_bodyid]
        for seat, chest in zip(arena.seats, self._chests, strict=True):
            self._off_limits[roots == roots[chest]] = seat.index
            self._off_limits[seat.geoms([leg.foot for leg in seat.body.roles.legs])] = -1
        arena.place()

    @property
    def clock(self) -> float:
        """Seconds left in the round."""
        return round((self.standing.round * self._round_steps - self._arena.steps) * STEP, 3)

    def strength(self, seat: int) -> float:
        """From 1 when fresh down to 0, at which the fighter collapses."""
        card, weakest = self.standing.cards[seat], self._rules.damage.weakest
        if card.health <= 0 or card.down:
            return 0.0
        return (weakest + (1 - weakest) * card.health) * max(0.0, 1 - card.daze)

    def observe(self) -> list[Observation]:
        """One for each seat."""
        arena, boxing = self._arena, self.standing.count_ends is None
        fighters = tuple(
            Fighter(
                arena.seats[seat].body,
                arena.qpos[seat].copy(),
                arena.qvel[seat].copy(),
                card.health,
                self.strength(seat),
                arena.layout(seat),
            )
            for seat, card in enumerate(self.standing.cards)
        )
        return [Observation(arena.time, fighters, boxing, seat) for seat in range(len(fighters))]

    def review(self) -> list[Event]:
        """Rule on the tick that has just been simulated."""
        if self._arena.diverged:
            return [self._end(None, "no_contest")]
        self._arena.refresh()
        boxing, events = self.standing.count_ends is None, []
        for card in self.standing.cards:
            card.daze *= math.exp(-TICK / self._rules.damage.recovery_seconds)
        if boxing:
            events += [self._score(blow) for blow in self.judge.decide(bell=self.clock <= 0)]
        return [*events, *self._falls(), *(self._fouls() if boxing else ()), *self._calls()]

    def rule_out(self, seats: Collection[int], reason: Reason) -> Verdict:
        """End the bout against `seats`, for a reason from outside the ring."""
        left = [seat not in seats for seat in range(len(self.standing.cards))]
        return self._on_points(left, reason) if any(left) else self._end(None, reason)

    def save(self) -> bytes:
        return msgspec.msgpack.encode((self.standing, self.judge.strikers))

    def restore(self, saved: bytes) -> None:
        kind = tuple[Standing, list[Striker]]
        self.standing, self.judge.strikers = msgspec.msgpack.decode(saved, type=kind)

    def _score(self, blow: Hit | Block) -> Hit | Block:
        victim = self.standing.cards[blow.on]
        victim.struck = (blow.time, blow.by)
        if isinstance(blow, Hit):
            hits = self._rules.hits
            damage = hits.damage[blow.part] * min(blow.impulse, hits.max_impulse)
            self.standing.cards[blow.by].score += blow.points
            victim.health = max(0.0, victim.health - damage)
            victim.daze += self._rules.damage.daze * damage
        return blow

    def _falls(self) -> Iterator[Fall]:
        """A fighter is down when anything but a foot meets the floor, or the hips sink low."""
        arena, rules, cards = self._arena, self._rules.falls, self.standing.cards
        pairs = arena.data.contact.geom.tolist()
        floored = [self._off_limits[geom] for first, geom in pairs if first == self._floor]
        for seat, qpos, card in zip(arena.seats, arena.qpos, cards, strict=True):
            low = qpos[2] < _DOWN_HEIGHT * seat.body.roles.stance.height
            if card.down or not (low or seat.index in floored):
                continue
            card.down, card.falls, card.round_falls = True, card.falls + 1, card.round_falls + 1
            by = None
            if card.struck and (
                arena.time - card.struck[0] <= rules.hit_seconds or not card.health
            ):
                by = card.struck[1]
                cards[by].score += rules.knockdown_points
            else:
                card.score -= rules.slip_points
            if self.standing.count_ends is None:
                self.standing.count_ends = arena.time + rules.count_seconds
            yield Fall(arena.time, seat.index, by)

    def _fouls(self) -> Iterator[Event]:
        arena, rules, cards = self._arena, self._rules.fouls, self.standing.cards
        chests = [arena.data.geom_xpos[chest, :2].tolist() for chest in self._chests]
        nearest = []
        for seat, card in enumerate(cards):
            distances = [math.dist(chest, chests[seat]) for chest in chests]
            distances[seat] = math.inf
            nearest.append(other := distances.index(min(distances)))
            x, y = (arena.qpos[other][:2] - arena.qpos[seat][:2]).tolist()
            apart, (u, v) = max(math.hypot(x, y), 1e-6), arena.qvel[seat][:2].tolist()
            advance = (u * x + v * y) / apart
            card.pressure += TICK * (advance - card.pressure / _PRESSURE_MEMORY)
            must_close = apart > rules.flee_distance or math.hypot(u, v) > rules.flee_speed
            avoiding = apart > _SHOVED and advance < (_CLOSING if must_close else _RUNNING)
            card.fleeing = max(0.0, card.fleeing + (TICK if avoiding else -TICK))
            throws = sum(limb.thrown for limb in self.judge.strikers if limb.seat == seat)
            card.flailing = max(0.0, card.flailing + throws - card.throws - TICK * rules.flail_rate)
            card.throws = throws
            close = distances[other] < rules.hug_distance
            card.hugging = max(0.0, card.hugging + (TICK if close else -TICK))

        for seat, (card, other) in enumerate(zip(cards, nearest, strict=True)):
            pressing = card.pressure > cards[other].pressure + _PRESSURE_MARGIN
            offence: Offence
            if card.hugging >= rules.hug_seconds and pressing:
                offence = "hugging"
            elif card.fleeing >= rules.flee_seconds:
                offence = "fleeing"
            elif card.flailing >= rules.flail_throws:
                offence = "flailing"
            else:
                continue
            card.score, card.fouls = card.score - rules.points, card.fouls + 1
            card.fleeing = card.flailing = 0.0
            yield Foul(arena.time, seat, offence)

    def _calls(self) -> Iterator[Restart | Verdict]:
        standing, rules, cards = self.standing, self._rules, self.standing.cards
        bell = self.clock <= 0
        counted = standing.count_ends is not None and (
            bell or self._arena.time >= standing.count_ends
        )
        stoppages: dict[Reason, list[bool]] = {
            "knockout": [(counted or bell) and card.health <= 0 for card in cards],
            "technical_knockout": [counted and c.round_falls >= rules.falls.limit for c in cards],
            "disqualification": [card.fouls >= rules.fouls.limit for card in cards],
        }
        for reason, stopped in stoppages.items():
            if any(stopped):
                yield self._on_points([not out for out in stopped], reason)
                return
        if bell and standing.round == rules.rounds:
            yield self._on_points([True] * len(cards), "points")
        elif bell:
            standing.round += 1
            for card in cards:
                card.round_falls = 0
            yield self._restart(Restart(self._arena.time, "round", standing.round))
        elif counted:
            yield self._restart(Restart(self._arena.time, "fall", standing.round))
        elif standing.count_ends is None and any(
            card.hugging >= rules.fouls.hug_seconds for card in cards
        ):
            yield self._restart(Restart(self._arena.time, "break", standing.round))

    def _on_points(self, eligible: list[bool], reason: Reason) -> Verdict:
        cards = self.standing.cards
        scores = {seat: round(card.score, 2) for seat, card in enumerate(cards) if eligible[seat]}
        leaders = [seat for seat, score in scores.items() if score == max(scores.values())]
        return self._end(leaders[0], reason) if len(leaders) == 1 else self._end(None, "draw")

    def _end(self, winner: int | None, reason: Reason) -> Verdict:
        self.standing.verdict = Verdict(self._arena.time, winner, reason)
        return self.standing.verdict

    def _restart(self, restart: Restart) -> Restart:
        self._arena.place()
        self.judge.forget()
        self.standing.count_ends = None
        for card in self.standing.cards:
            card.down, card.struck = False, None
            card.daze = card.pressure = card.hugging = 0.0
        return restart
