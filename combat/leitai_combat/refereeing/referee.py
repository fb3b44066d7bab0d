"""The referee: points, damage, falls, rounds and the verdict."""

import math
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import msgspec

from leitai_combat.records.events import (
    Block,
    Event,
    Fall,
    Hit,
    Out,
    Reason,
    Restart,
    Rise,
    Verdict,
)
from leitai_combat.refereeing.blows import Judge, Striker
from leitai_combat.refereeing.cards import Card, Count, Tally
from leitai_combat.refereeing.fouls import call_fouls
from leitai_combat.refereeing.pairing import first_opponent, pair_off
from leitai_combat.refereeing.postures import Postures
from leitai_combat.refereeing.reactions import Flinch, Reactor
from leitai_combat.refereeing.stamina import PowerMeter, tire, vigour
from leitai_combat.rules import Rules
from leitai_combat.world.arena import Arena
from leitai_combat.world.observation import Fighter, Observation
from leitai_combat.world.scene import STEP, TICK

LIMP_TICKS = 20
"""A fighter that may rise first lies limp for 0.4 s."""
UPRIGHT_TICKS = 20
"""It is up once it has stood for 0.4 s."""


class _Saved(msgspec.Struct):
    standing: Tally
    strikers: list[Striker]
    flinches: list[dict[str, Flinch]]


class Referee:
    """Call `feel` after each step of the arena, and `review` after each tick.

    `risers` are the seats that can get up by themselves.
    """

    def __init__(self, arena: Arena, rules: Rules, risers: Collection[int] = ()) -> None:
        self._arena, self._rules = arena, rules
        self._risers = frozenset(risers if rules.falls.rise_seconds else ())
        self.judge = Judge(arena, rules.hits)
        self._round_steps = round(rules.round_seconds / TICK) * round(TICK / STEP)
        cards = [Card(first_opponent(arena.teams, seat.index)) for seat in arena.seats]
        self.standing = Tally(cards, self._round_steps)
        self._chests = [int(seat.geoms([seat.body.roles.chest])[0]) for seat in arena.seats]
        arena.place(rules.start_distance)
        self._postures, self._meter = Postures(arena), PowerMeter(arena)
        self._reactors = [Reactor(arena, seat.index, rules.reactions) for seat in arena.seats]

    @property
    def clock(self) -> float:
        """Seconds left in the round."""
        return round((self.standing.bell - self._arena.steps) * STEP, 3)

    def strength(self, seat: int) -> float:
        """From 1 when fresh down to 0, at which the fighter collapses."""
        card, weakest = self.standing.cards[seat], self._rules.damage.weakest
        if card.health <= 0 or card.out or (card.count is not None and card.count.limp):
            return 0.0
        sound = (weakest + (1 - weakest) * card.health) * max(0.0, 1 - card.daze)
        return sound * vigour(card.stamina, self._rules.stamina)

    def observe(self) -> list[Observation]:
        """One for each seat."""
        arena, cards = self._arena, self.standing.cards
        fighters = tuple(
            Fighter(
                body=arena.seats[seat].body,
                qpos=arena.qpos[seat].copy(),
                qvel=arena.qvel[seat].copy(),
                health=card.health,
                stamina=card.stamina,
                strength=self.strength(seat),
                layout=arena.layout(seat),
                team=arena.teams[seat],
                down=card.count is not None,
                out=card.out,
                ground=arena.footing(seat),
            )
            for seat, card in enumerate(cards)
        )
        boxing = not self.standing.counting
        return [
            Observation(
                time=arena.time,
                fighters=fighters,
                boxing=boxing and not card.out,
                seat=seat,
                opponent_seat=card.opponent,
            )
            for seat, card in enumerate(cards)
        ]

    def feel(self) -> None:
        """Note the last step's contacts. A fighter reacts to a blow before it is judged."""
        self._meter.feel()
        for landing in self.judge.feel(self.standing.cards):
            if not self.standing.counting:
                self._reactors[landing.on].take(landing)
                self._reactors[landing.on].update(self.standing.cards[landing.on].daze)

    def review(self, failed: Collection[int] = ()) -> list[Event]:
        """Rule on the tick that has just been simulated, in which the seats `failed` broke down.

        They are stopped, as is a seat that made the simulation diverge.
        """
        cards, boxing = self.standing.cards, not self.standing.counting
        diverged, powers = self._arena.diverged, self._meter.read()
        if culprits := [seat for seat in (*failed, *(diverged or ())) if not cards[seat].stopped]:
            return self.rule_out(culprits, "failure")
        if diverged is not None:
            return [self._end((), "no_contest")]
        self._arena.refresh()
        events: list[Event] = []
        for card, power in zip(cards, powers, strict=True):
            card.stamina = tire(card.stamina, power * boxing, self._rules.stamina)
            card.daze *= math.exp(-TICK / self._rules.damage.recovery_seconds)
        if boxing:
            events += [self._score(blow) for blow in self.judge.decide(bell=self.clock <= 0)]
        else:
            self.judge.forget()
        grounded = self._postures.grounded()
        events += self._rises(grounded)
        events += self._falls(grounded)
        if boxing:
            limbs = self.judge.strikers
            throws = [sum(one.thrown for one in limbs if one.seat == s) for s in range(len(cards))]
            events += call_fouls(self._arena, self._rules.fouls, cards, self._chests, throws)
        events += self._calls()
        if len(cards) > 2:
            pair_off(self._arena, cards)
        self._update_reactions()
        return events

    def rule_out(self, seats: Collection[int], reason: Reason) -> list[Event]:
        """Stop `seats`, for a reason from outside the ring."""
        cards = self.standing.cards
        if all(card.stopped or seat in seats for seat, card in enumerate(cards)):
            return [self._end((), reason)]
        stopped = {seat: reason for seat in seats if not cards[seat].stopped}
        return list(self._move_on(stopped)) if stopped else []

    def stop(self) -> Verdict:
        """End the bout now, as the last bell would."""
        return self._decide(self._teams([not card.stopped for card in self.standing.cards]))

    def save(self) -> dict[str, Any]:
        flinches = [reactor.flinches for reactor in self._reactors]
        kept = _Saved(standing=self.standing, strikers=self.judge.strikers, flinches=flinches)
        saved: dict[str, Any] = msgspec.to_builtins(kept)
        return saved

    def restore(self, saved: dict[str, Any]) -> None:
        """Take up what `save` gave, which may come from anyone; or raise ValueError."""
        kept, seats = msgspec.convert(saved, _Saved), range(len(self.standing.cards))
        standing, limbs = kept.standing, list(zip(kept.strikers, self.judge.strikers, strict=True))
        named = [(card.opponent, *(card.struck or ())[1:]) for card in standing.cards]
        if not (
            len(named) == len(seats)
            and all(seat in seats for pair in named for seat in pair)
            and all((old.seat, old.name) == (new.seat, new.name) for old, new in limbs)
            and 1 <= standing.round <= self._rules.rounds
            and standing.bell - self._arena.steps <= self._round_steps
        ):
            raise ValueError("the referee's notes do not fit the bout")
        for old, new in limbs:
            old.geom = new.geom
        self.standing, self.judge.strikers = standing, kept.strikers
        self.judge.exclude(self._out())
        for reactor, flinches in zip(self._reactors, kept.flinches, strict=True):
            reactor.restore(flinches)
        self._update_reactions()

    def _update_reactions(self) -> None:
        for reactor, card in zip(self._reactors, self.standing.cards, strict=True):
            reactor.update(card.daze)

    def _score(self, blow: Hit | Block) -> Hit | Block:
        victim = self.standing.cards[blow.on]
        victim.struck = (blow.time, blow.by)
        if isinstance(blow, Hit):
            hits = self._rules.hits
            damage = hits.damage[blow.part] * min(blow.impulse, hits.max_impulse) * blow.clean
            self.standing.cards[blow.by].score += blow.points
            victim.health = max(0.0, victim.health - damage)
            victim.daze += self._rules.damage.daze * damage
        return blow

    def _falls(self, grounded: list[bool]) -> Iterator[Fall]:
        time, rules, cards = self._arena.time, self._rules.falls, self.standing.cards
        for seat, card in enumerate(cards):
            if card.out or not grounded[seat]:
                continue
            card.off = self._postures.is_off(seat)
            if card.count is not None and not card.off:
                continue
            by = None
            if card.struck and (time - card.struck[0] <= rules.hit_seconds or not card.health):
                by = card.struck[1]
            if card.count is not None:  # one who falls and then rolls off is charged once
                card.count = Count(ends=min(card.count.ends, time + rules.count_seconds))
            else:
                card.falls, card.round_falls = card.falls + 1, card.round_falls + 1
                if by is None:
                    card.score -= rules.slip_points
                else:
                    cards[by].score += rules.knockdown_points
                self._begin_count(seat, card)
            yield Fall(time=time, seat=seat, by=by, off=card.off)

    def _begin_count(self, seat: int, card: Card) -> None:
        time, rules = self._arena.time, self._rules.falls
        beaten = card.health <= 0 or card.off or card.round_falls >= rules.limit
        if seat in self._risers and not beaten:
            card.count = Count(ends=round(time + rules.rise_seconds, 3), limp_ticks=LIMP_TICKS)
        else:
            card.count = Count(ends=time + rules.count_seconds)
        card.daze = 0.0

    def _rises(self, grounded: list[bool]) -> Iterator[Rise]:
        cards = self.standing.cards
        for seat, card in enumerate(cards):
            count = card.count
            if count is None or count.limp_ticks is None:
                continue
            standing = not (count.limp or grounded[seat]) and self._postures.is_upright(seat)
            count.limp_ticks = max(0, count.limp_ticks - 1)
            count.upright_ticks = count.upright_ticks + 1 if standing else 0
            if count.upright_ticks >= UPRIGHT_TICKS:
                card.count = card.struck = None
                for one in cards:
                    one.pressure = one.hugging = 0.0
                yield Rise(time=self._arena.time, seat=seat)

    def _calls(self) -> Iterator[Event]:
        standing, rules, cards = self.standing, self._rules, self.standing.cards
        bell = self.clock <= 0
        counted = any(
            card.count and (bell or self._arena.time >= card.count.ends) for card in cards
        )
        stopped: dict[int, Reason] = {}
        for seat, card in enumerate(cards):
            if card.stopped:
                continue
            if (counted or bell) and card.health <= 0:
                stopped[seat] = "knockout"
            elif counted and card.round_falls >= rules.falls.limit:
                stopped[seat] = "technical_knockout"
            elif card.fouls >= rules.fouls.limit:
                stopped[seat] = "disqualification"
        if stopped or bell or counted:
            yield from self._move_on(stopped)
        elif not standing.counting and any(
            card.hugging >= rules.fouls.hug_seconds for card in cards
        ):
            yield self._restart(Restart(self._arena.time, "break", standing.round))

    def _move_on(self, stopped: Mapping[int, Reason]) -> Iterator[Event]:
        """After a stoppage, a count or the bell: end the bout, or the round, or start again."""
        standing, time, cards = self.standing, self._arena.time, self.standing.cards
        for seat in stopped:
            cards[seat].stopped = True
        left = self._teams([not card.stopped for card in cards])
        if len(left) < 2:
            reason = next(iter(stopped.values()))
            yield self._end(left, reason if left else "draw")
            return
        yield from (Out(time, seat, reason) for seat, reason in stopped.items())
        up = self._teams([not card.out for card in cards])
        if self.clock > 0 and len(up) > 1:
            yield self._restart(Restart(time, "out" if stopped else "fall", standing.round))
            return
        for card, team in zip(cards, self._arena.teams, strict=True):
            card.rounds_lost += team not in up
        if standing.round == self._rules.rounds:
            yield self._decide(left)
            return
        standing.round, standing.bell = standing.round + 1, self._arena.steps + self._round_steps
        for card in cards:
            card.round_falls, card.off = 0, False
            card.stamina += (1 - card.stamina) * self._rules.stamina.between_rounds
        yield self._restart(Restart(time, "round", standing.round))

    def _teams(self, chosen: list[bool]) -> set[int]:
        return {team for team, one in zip(self._arena.teams, chosen, strict=True) if one}

    def _decide(self, teams: set[int]) -> Verdict:
        """For the side that left the platform in the fewest rounds, and then on points."""
        seats = list(zip(self._arena.teams, self.standing.cards, strict=True))
        lost = {team: card.rounds_lost for team, card in seats if team in teams}
        scores = {
            team: round(sum(card.score for side, card in seats if side == team), 2)
            for team in teams
            if lost[team] == min(lost.values())
        }
        leaders = [team for team, score in scores.items() if score == max(scores.values())]
        if len(leaders) > 1:
            return self._end((), "draw")
        return self._end(leaders, "points" if len(scores) > 1 else "ring_out")

    def _end(self, winning: Collection[int], reason: Reason) -> Verdict:
        """`winning` holds one team, or none."""
        winners = tuple(seat for seat, team in enumerate(self._arena.teams) if team in winning)
        winner = max(winners, key=lambda seat: self.standing.cards[seat].score, default=None)
        self.standing.verdict = Verdict(
            time=self._arena.time, winner=winner, reason=reason, winners=winners
        )
        return self.standing.verdict

    def _out(self) -> list[int]:
        return [seat for seat, card in enumerate(self.standing.cards) if card.out]

    def _restart(self, restart: Restart) -> Restart:
        self._arena.place(self._rules.start_distance, self._out())
        self.judge.forget()
        self.judge.exclude(self._out())
        for card in self.standing.cards:
            card.count = card.struck = None
            card.daze = card.pressure = card.hugging = 0.0
        for reactor in self._reactors:
            reactor.flinches.clear()
        self._update_reactions()
        pair_off(self._arena, self.standing.cards)
        return restart
