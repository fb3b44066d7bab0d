"""Fouls: hugging, fleeing and flailing, each of which builds up and fades."""

import math
from collections.abc import Iterator, Sequence

from leitai_combat.records.events import Foul, Offence
from leitai_combat.refereeing.cards import Card
from leitai_combat.rules import Fouls
from leitai_combat.world.arena import Arena
from leitai_combat.world.scene import TICK

CLOSING, RUNNING = 0.1, -0.3  # m/s towards the opponent
SHOVED = 0.8  # metres between hips, within which giving ground is not fleeing
PRESSURE_MEMORY = 3.0  # seconds
_PRESSURE_MARGIN = 0.1  # metres by which a hugger has advanced more than the hugged


def call_fouls(
    arena: Arena, rules: Fouls, cards: list[Card], chests: Sequence[int], throws: Sequence[int]
) -> Iterator[Foul]:
    """Add a tick to each account. `chests` are the seats' geoms, and `throws` their totals."""
    places = [arena.data.geom_xpos[chest, :2].tolist() for chest in chests]
    standing = [(seat, card) for seat, card in enumerate(cards) if not card.out]
    for seat, card in standing:
        x, y = (arena.qpos[card.opponent][:2] - arena.qpos[seat][:2]).tolist()
        apart, (u, v) = max(math.hypot(x, y), 1e-6), arena.qvel[seat][:2].tolist()
        advance = (u * x + v * y) / apart
        card.pressure += TICK * (advance - card.pressure / PRESSURE_MEMORY)
        must_close = apart > rules.flee_distance or math.hypot(u, v) > rules.flee_speed
        avoiding = apart > SHOVED and advance < (CLOSING if must_close else RUNNING)
        card.fleeing = max(0.0, card.fleeing + (TICK if avoiding else -TICK))
        excess = throws[seat] - card.throws - TICK * rules.flail_rate
        card.flailing, card.throws = max(0.0, card.flailing + excess), throws[seat]
        close = math.dist(places[card.opponent], places[seat]) < rules.hug_distance
        card.hugging = max(0.0, card.hugging + (TICK if close else -TICK))
    yield from charge_fouls(arena.time, rules, cards)


def charge_fouls(time: float, rules: Fouls, cards: list[Card]) -> Iterator[Foul]:
    """For each account that has reached its limit."""
    for seat, card in ((seat, card) for seat, card in enumerate(cards) if not card.out):
        pressing = card.pressure > cards[card.opponent].pressure + _PRESSURE_MARGIN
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
        yield Foul(time, seat, offence)
