"""Any number of duels between the same two bodies, a tick at a time."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from leitai_agents.control.plans import PlanKind
from leitai_agents.graphs.player import NONE
from leitai_agents.physics.surface import make_surface
from leitai_agents.shadows.reaction import FULL_IMPULSE
from leitai_agents.training.duels.building import make_packs
from leitai_agents.training.duels.referee import DuelReferee
from leitai_agents.training.duels.sights import Sights
from leitai_agents.training.duels.state import Account, LaneImpact
from leitai_agents.training.duels.tick import play_tick, refresh
from leitai_agents.training.packs import Workers
from leitai_combat.arrays import Bools, Floats, Ints, Singles
from leitai_combat.body.body import ROOT_QPOS
from leitai_combat.jit.lanes import WIDTH
from leitai_combat.records.events import Event, Fall, Hit, Restart, Verdict
from leitai_combat.refereeing.blows import REST_STEPS, Impact
from leitai_combat.refereeing.clean import Delivery, cleanness
from leitai_combat.rules import Hits, Rules
from leitai_combat.world.arena import Arena

_CARD = Account.dtype.names or ()
_KEPT_IN_LANES = ("stamina", "daze", "pressure", "hugging", "fleeing", "flailing", "throws")
_CLEARED = ("condition", "flinches", "reactions", "strokes", "shoulders", "impacts")
_IMPACT = LaneImpact.dtype.names or ()


def floats(table: Any) -> Singles:
    """A view of rows that are all in lanes, as (..., floats in a row, 16)."""
    values: Singles = table.view(np.float32).reshape(*table.shape, -1, WIDTH)
    return values


class Duels:
    """`begin` each duel and `refresh`; then give orders through `tables`, `tick` and `refresh`.

    Each is fought on the ground of one of `arenas`, its site. Duel n is in lane n % 16 of pack
    n // 16, and there are whole packs, so there may be more than were asked for.
    """

    def __init__(
        self,
        arenas: Sequence[Arena],
        kinds: Sequence[PlanKind],
        rules: Rules,
        count: int,
        threads: int,
        end_on_fall: bool,
    ) -> None:
        self.kinds, self._rules, self._end_on_fall = kinds, rules, end_on_fall
        surface = make_surface([arena.ground for arena in arenas], rules.ring_size)
        self._packs, self.clocks, self.tables = make_packs(
            kinds, surface, rules, -(-count // WIDTH)
        )
        self._workers, self.count = Workers(self._packs, threads), len(self._packs) * WIDTH
        self.referees = [DuelReferee(arena, rules) for arena in arenas]
        self.sights = [
            Sights(self.clocks, self.tables[seat], self.tables[1 - seat], kinds[seat].graph.names)
            for seat in range(2)
        ]
        self.sites: Ints = np.zeros(self.count, np.int64)
        self.over: Bools = np.zeros(self.count, np.bool_)
        """The lanes of such a duel go on moving, and mean nothing."""
        self.tallies = [self.referees[0].new_tally() for _ in range(self.count)]
        self.events: list[list[Event]] = [[] for _ in range(self.count)]
        self._at_rest = [one.controls.memory[:, 0].copy() for one in self._packs[0].fighters]
        self._floats = [{name: floats(table) for name, table in own.items()} for own in self.tables]
        for duel in range(self.count):
            self.begin(duel, 0, self.referees[0].marks)
        self.over[:] = True

    def begin(self, duel: int, site: int, poses: Sequence[Floats]) -> None:
        pack, lane = divmod(duel, WIDTH)
        self.sites[duel], self.over[duel], self.events[duel] = site, False, []
        self.tallies[duel] = self.referees[site].new_tally()
        self.clocks["diverged"][pack, 0, lane] = False
        for tables in self.tables:
            tables["thrown"]["value"][pack, :, lane] = 0
        self._write_tally(duel, 0)
        self._place(duel, poses)

    def tick(self) -> list[tuple[int, list[Event]]]:
        """Play 20 ms, and return the duels in which the referee called anything."""
        self._workers.run(play_tick)
        due = np.flatnonzero((self.clocks["due"].ravel() > 0) & ~self.over).tolist()
        return [(duel, events) for duel in due if (events := self._review(duel))]

    def refresh(self) -> None:
        self._workers.run(refresh)

    def referee(self, duel: int) -> DuelReferee:
        """That of its site, who now has its tally and its time."""
        referee, (pack, lane) = self.referees[int(self.sites[duel])], divmod(duel, WIDTH)
        referee.standing = self.tallies[duel]
        referee.arena.steps = int(self.clocks["steps"][pack, 0, lane])
        for card, own in zip(referee.standing.cards, self._floats, strict=True):
            numbers = dict(zip(_CARD, own["account"][pack, 0, :, lane].tolist(), strict=True))
            for name in _KEPT_IN_LANES:
                setattr(card, name, numbers[name])
        return referee

    def show(self, duel: int) -> DuelReferee:
        """The same, with the fighters posed in that referee's arena, and their throws counted."""
        referee, (pack, lane) = self.referee(duel), divmod(duel, WIDTH)
        arena, fighters = referee.arena, self._packs[pack].fighters
        for qpos, qvel, fighter in zip(arena.qpos, arena.qvel, fighters, strict=True):
            qpos[:], qvel[:] = fighter.forces.body.qpos[lane], fighter.forces.body.qvel[lane]
        arena.refresh()
        thrown = (count for fighter in fighters for count in fighter.thrown["value"][:, lane])
        for limb, count in zip(referee.judge.strikers, thrown, strict=True):
            limb.thrown = int(count)
        return referee

    def _review(self, duel: int) -> list[Event]:
        referee, (pack, lane) = self.referee(duel), divmod(duel, WIDTH)
        if self.clocks["diverged"][pack, 0, lane]:
            events = [*referee.no_contest()]
        else:
            events = [*self._blows(referee, pack, lane, 0), *self._blows(referee, pack, lane, 1)]
            grounded, off = (
                [bool(tables["condition"][name][pack, 0, lane]) for tables in self.tables]
                for name in ("grounded", "off")
            )
            events += referee.rule_on_tick(grounded, off, counts=not self._end_on_fall)
        self._write_tally(duel, referee.arena.steps)
        for event in events:
            if isinstance(event, Hit):
                victim = self.tables[event.on]["condition"]
                victim["limp"][pack, 0, lane] = min(1.0, event.impulse / FULL_IMPULSE)
                victim["since_hit"][pack, 0, lane] = 0
            elif isinstance(event, Verdict) or (isinstance(event, Fall) and self._end_on_fall):
                self.over[duel] = True
            elif isinstance(event, Restart) and not self.over[duel]:
                self._place(duel, referee.marks)
        self.events[duel] += events
        return events

    def _blows(self, referee: DuelReferee, pack: int, lane: int, seat: int) -> list[Event]:
        """The rulings on those of one seat that have settled."""
        strokes, blows = self.tables[seat]["strokes"], list[Event]()
        for index in strokes["settled"][pack, :, lane].nonzero()[0].tolist():
            measured = self._floats[seat]["impacts"][pack, index, ..., lane]
            limb = replace(
                [one for one in referee.judge.strikers if one.seat == seat][index],
                impacts=[*_impacts(referee.parts[1 - seat], measured, self._rules.hits)],
                last_in_flight=int(strokes["last_in_flight"][pack, index, lane]),
                thrown=0,
            )
            if blow := referee.rule_on_blow(limb):
                strokes["rests_until"][pack, index, lane] = referee.arena.steps + REST_STEPS
                self.tables[seat]["thrown"]["value"][pack, index, lane] += limb.thrown
                blows.append(blow)
            measured[:] = strokes["struck"][pack, index, lane] = 0
        return blows

    def _write_tally(self, duel: int, steps: int) -> None:
        tally, (pack, lane), clocks = self.tallies[duel], divmod(duel, WIDTH), self.clocks
        for card, own in zip(tally.cards, self._floats, strict=True):
            own["account"][pack, 0, :, lane] = [getattr(card, name) for name in _CARD]
        later = (self._rules.rounds - tally.round) * self._rules.round_seconds
        clocks["steps"][pack, 0, lane], clocks["bell"][pack, 0, lane] = steps, tally.bell
        clocks["later_rounds"][pack, 0, lane] = later

    def _place(self, duel: int, poses: Sequence[Floats]) -> None:
        """At rest, with no orders but their joints' goals."""
        pack, lane = divmod(duel, WIDTH)
        self.clocks["placed"][pack, 0, lane] = True
        for collider in self._packs[pack].worlds.colliders:
            collider.contacts["force"][:, lane] = 0
        for seat, (fighter, qpos) in enumerate(zip(self._packs[pack].fighters, poses, strict=True)):
            root, joints = fighter.forces.body.root, fighter.forces.body.joints
            floats(root)[..., lane] = floats(joints)[..., lane] = 0
            root["position"][0, :, lane], root["site"][0, lane] = qpos[:3], self.sites[duel]
            root["orientation"][0, :, lane] = qpos[3:ROOT_QPOS]
            joints["angle"][:, lane], fighter.forces.contacts["mass"][:, lane] = qpos[ROOT_QPOS:], 0
            fighter.controls.memory[:, lane] = self._at_rest[seat]
            fighter.command["request"][0, lane], fighter.command["steered"][0, lane] = NONE, False
            for name in _CLEARED:
                self._floats[seat][name][pack, ..., lane] = 0


def _impacts(geoms: list[int], measured: Singles, rules: Hits) -> Iterator[Impact]:
    """From the floats of a `LaneImpact` for each of `geoms`."""
    for target in measured[:, _IMPACT.index("met")].nonzero()[0].tolist():
        row = measured[target].tolist()
        fields = dict(zip(_IMPACT, row, strict=False))
        clean, flaw = cleanness(
            Delivery(**{name: fields[name] for name in Delivery.__struct_fields__}), rules
        )
        yield Impact(
            geom=geoms[target],
            step=int(fields["step"]),
            speed=fields["speed"],
            position=(round(row[-3], 3), round(row[-2], 3), round(row[-1], 3)),
            clean=round(clean, 3),
            flaw=flaw,
            impulse=fields["impulse"],
            peak_force=fields["peak_force"],
        )
