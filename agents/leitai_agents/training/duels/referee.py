"""The referee of a bout, ruling on one duel after another from what the lanes have measured."""

from collections.abc import Iterator, Sequence

from leitai_agents.training.duels.building import target_parts
from leitai_combat.records.events import Block, Event, Fall, Hit, Restart
from leitai_combat.refereeing.blows import Striker
from leitai_combat.refereeing.cards import Card, Tally
from leitai_combat.refereeing.fouls import charge_fouls
from leitai_combat.refereeing.postures import Postures
from leitai_combat.refereeing.referee import Referee
from leitai_combat.refereeing.stamina import tire
from leitai_combat.rules import Rules
from leitai_combat.world.arena import Arena
from leitai_combat.world.scene import STEPS_PER_TICK, TICK


class _ToldPostures(Postures):
    off: Sequence[bool] = ()

    def is_off(self, seat: int) -> bool:
        return self.off[seat]


class DuelReferee(Referee):
    """Its arena is never stepped. Give it a duel's `standing`, and the arena its `steps`."""

    _postures: _ToldPostures

    def __init__(self, arena: Arena, rules: Rules) -> None:
        super().__init__(arena, rules)
        self.arena, self._postures = arena, _ToldPostures(arena)
        self.marks = [qpos.copy() for qpos in arena.qpos]
        self.parts = [seat.geoms(target_parts(seat.body)).tolist() for seat in arena.seats]
        """Each seat's geoms that a blow can meet."""

    def new_tally(self) -> Tally:
        return Tally([Card(opponent=1), Card(opponent=0)], self._round_steps)

    def rule_on_blow(self, limb: Striker) -> Hit | Block | None:
        blow = self.judge.rule_on(limb)
        return blow and self._score(blow)

    def rule_on_tick(self, grounded: list[bool], off: Sequence[bool], counts: bool) -> list[Event]:
        """With `counts`, the count over a fall passes at once."""
        self._postures.off = off
        events: list[Event] = [*self._falls(grounded)]
        events += charge_fouls(self.arena.time, self._rules.fouls, self.standing.cards)
        if counts and any(isinstance(event, Fall) for event in events):
            self._pass_count()
        return [*events, *self._calls()]

    def no_contest(self) -> Iterator[Event]:
        yield self._end((), "no_contest")

    def _pass_count(self) -> None:
        ticks = round(self._rules.falls.count_seconds / TICK)
        ticks = min(ticks, (self.standing.bell - self.arena.steps) // STEPS_PER_TICK)
        self.arena.steps += ticks * STEPS_PER_TICK
        for card in self.standing.cards:
            for _ in range(ticks):
                card.stamina = tire(card.stamina, 0.0, self._rules.stamina)
            if card.count is not None:
                card.count.ends = self.arena.time

    def _restart(self, restart: Restart) -> Restart:
        """Whoever sees the event places the fighters."""
        for card in self.standing.cards:
            card.count = card.struck = None
            card.daze = card.pressure = card.hugging = 0.0
        return restart
