"""The referee: points, damage, falls, rounds and the verdict."""

import math
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import msgspec
import numpy as np

from leitai_combat.arrays import Ints
from leitai_combat.records.events import Block, Event, Fall, Hit, Out, Reason, Restart, Verdict
from leitai_combat.refereeing.blows import Judge, Striker
from leitai_combat.refereeing.cards import Card, Tally
from leitai_combat.refereeing.fouls import call_fouls
from leitai_combat.refereeing.pairing import first_opponent, pair_off
from leitai_combat.rules import Rules
from leitai_combat.world.arena import Arena
from leitai_combat.world.observation import Fighter, Observation
from leitai_combat.world.scene import STEP, TICK

_DOWN_HEIGHT = 0.5  # of the stance's root height
_NOBODY = -1


class _Saved(msgspec.Struct):
    standing: Tally
    strikers: list[Striker]


class Referee:
    """Call `judge.feel` after each step of the arena, and `review` after each tick."""

    def __init__(self, arena: Arena, rules: Rules) -> None:
        self._arena, self._rules = arena, rules
        self.judge = Judge(arena, rules.hits)
        self._round_steps = round(rules.round_seconds / TICK) * round(TICK / STEP)
        cards = [Card(first_opponent(arena.teams, seat.index)) for seat in arena.seats]
        self.standing = Tally(cards, self._round_steps)
        self._chests = [int(seat.geoms([seat.body.roles.chest])[0]) for seat in arena.seats]
        self._floor = arena.model.geom("floor").id
        self._fallers = _find_fallers(arena)
        arena.place(rules.start_distance)

    @property
    def clock(self) -> float:
        """Seconds left in the round."""
        return round((self.standing.bell - self._arena.steps) * STEP, 3)

    def strength(self, seat: int) -> float:
        """From 1 when fresh down to 0, at which the fighter collapses."""
        card, weakest = self.standing.cards[seat], self._rules.damage.weakest
        if card.health <= 0 or card.down or card.out:
            return 0.0
        return (weakest + (1 - weakest) * card.health) * max(0.0, 1 - card.daze)

    def observe(self) -> list[Observation]:
        """One for each seat."""
        arena, cards = self._arena, self.standing.cards
        fighters = tuple(
            Fighter(
                body=arena.seats[seat].body,
                qpos=arena.qpos[seat].copy(),
                qvel=arena.qvel[seat].copy(),
                health=card.health,
                strength=self.strength(seat),
                layout=arena.layout(seat),
                team=arena.teams[seat],
                out=card.out,
                ground=arena.footing(seat),
            )
            for seat, card in enumerate(cards)
        )
        boxing = self.standing.count_ends is None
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

    def review(self, failed: Collection[int] = ()) -> list[Event]:
        """Rule on the tick that has just been simulated, in which the seats `failed` broke down.

        They are stopped, as is a seat that made the simulation diverge.
        """
        cards, boxing = self.standing.cards, self.standing.count_ends is None
        diverged = self._arena.diverged
        if culprits := [seat for seat in (*failed, *(diverged or ())) if not cards[seat].stopped]:
            return self.rule_out(culprits, "failure")
        if diverged is not None:
            return [self._end((), "no_contest")]
        self._arena.refresh()
        events: list[Event] = []
        for card in cards:
            card.daze *= math.exp(-TICK / self._rules.damage.recovery_seconds)
        if boxing:
            events += [self._score(blow) for blow in self.judge.decide(bell=self.clock <= 0)]
        events += self._falls()
        if boxing:
            limbs = self.judge.strikers
            throws = [sum(one.thrown for one in limbs if one.seat == s) for s in range(len(cards))]
            events += call_fouls(self._arena, self._rules.fouls, cards, self._chests, throws)
        events += self._calls()
        if len(cards) > 2:
            pair_off(self._arena, cards)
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
        saved: dict[str, Any] = msgspec.to_builtins(_Saved(self.standing, self.judge.strikers))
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
        """A fighter is down when anything but a foot meets the ground, or the hips sink low."""
        arena, rules, cards = self._arena, self._rules.falls, self.standing.cards
        pairs, platform = arena.data.contact.geom, arena.ground.name == "platform"
        fallen = self._fallers[pairs[:, 0], pairs[:, 1]].tolist()
        for seat, qpos, card in zip(arena.seats, arena.qpos, cards, strict=True):
            under = arena.height_at(qpos)
            low = qpos[2] - under < _DOWN_HEIGHT * seat.body.roles.stance.height
            if card.out or not (low or seat.index in fallen):
                continue
            card.off = platform and (under == 0 or self._is_on_floor(seat.index))
            if card.down and not card.off:
                continue
            by = None
            if card.struck and (
                arena.time - card.struck[0] <= rules.hit_seconds or not card.health
            ):
                by = card.struck[1]
            if not card.down:  # one who falls and then rolls off is charged once
                card.down, card.falls, card.round_falls = True, card.falls + 1, card.round_falls + 1
                if by is None:
                    card.score -= rules.slip_points
                else:
                    cards[by].score += rules.knockdown_points
            if self.standing.count_ends is None:
                self.standing.count_ends = arena.time + rules.count_seconds
            yield Fall(time=arena.time, seat=seat.index, by=by, off=card.off)

    def _is_on_floor(self, seat: int) -> bool:
        touched = self._arena.data.contact.geom
        return seat in self._fallers[self._floor, touched[touched[:, 0] == self._floor, 1]]

    def _calls(self) -> Iterator[Event]:
        standing, rules, cards = self.standing, self._rules, self.standing.cards
        bell = self.clock <= 0
        counted = standing.count_ends is not None and (
            bell or self._arena.time >= standing.count_ends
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
        elif standing.count_ends is None and any(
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
        self.standing.count_ends = None
        for card in self.standing.cards:
            card.down, card.struck = False, None
            card.daze = card.pressure = card.hugging = 0.0
        pair_off(self._arena, self.standing.cards)
        return restart


def _find_fallers(arena: Arena) -> Ints:
    """For each pair of geoms, whose fall their contact is.

    Feet may touch the ground, unless it is the floor below a platform; shins may knock on a step.
    """
    model, platform = arena.model, arena.ground.name == "platform"
    fallers = np.full((model.ngeom, model.ngeom), _NOBODY)
    slabs = [model.geom(f"floor_{index}").id for index in range(len(arena.ground.slabs))]
    floor = model.geom("floor").id
    for seat in arena.seats:
        legs = seat.body.roles.legs
        feet = set(model.geom_bodyid[seat.geoms([leg.foot for leg in legs])].tolist())
        for link, parent in enumerate(model.body_parentid.tolist()):
            feet |= {link} if parent in feet else set()
        roots = model.body_rootid[model.geom_bodyid]
        own = roots == model.body_rootid[min(feet)]
        above = own & ~np.isin(model.geom_bodyid, list(feet))
        fallers[floor, own if platform else above] = seat.index
        above[seat.geoms([leg.shin for leg in legs])] = platform
        fallers[np.ix_(slabs, np.flatnonzero(above))] = seat.index
    return np.maximum(fallers, fallers.T)
