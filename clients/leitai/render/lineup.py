"""Who is on whose side, what they wear, and who has left the fight."""

import re
from collections.abc import Iterable, Sequence

import mujoco

from leitai_combat.records.events import Event, Fall, Out, Restart
from leitai_combat.records.replay import Entrant
from leitai_combat.world.scene import KIT_COLOURS

COLOUR_NAMES = ("red", "blue", "green", "gold")


class Lineup:
    """With no teams, each seat is one."""

    def __init__(self, seats: Sequence[Entrant]) -> None:
        self._seats = seats
        self.sides = [seat.team for seat in seats]
        """Each seat's team."""
        self.teams: dict[int, list[int]] = {}
        """Each team's seats."""
        for seat, team in enumerate(self.sides):
            self.teams.setdefault(team, []).append(seat)

    def mates(self, seat: int) -> list[int]:
        """The seats of its team, itself among them."""
        return self.teams[self.sides[seat]]

    def kit(self, seat: int) -> tuple[float, ...]:
        """Red, green and blue from 0 to 1, even for a seat that a damaged replay made up."""
        known = 0 <= seat < len(self._seats)
        if known and re.fullmatch(r"#[0-9a-fA-F]{6}", colour := self._seats[seat].colour):
            return tuple(part / 255 for part in bytes.fromhex(colour[1:]))
        return KIT_COLOURS[(self.sides[seat] if known else seat) % len(KIT_COLOURS)]

    def hue(self, seat: int) -> str:
        return COLOUR_NAMES[self.sides[seat] % len(COLOUR_NAMES)]

    def corner(self, seat: int) -> str:
        """As in "red", or "red 2" for the second of a team."""
        mates = self.mates(seat)
        return f"{self.hue(seat)} {mates.index(seat) + 1}" if len(mates) > 1 else self.hue(seat)

    def title(self) -> str:
        """As in "ann & bob v cy"."""
        teams = self.teams.values()
        return " v ".join(" & ".join(self._seats[s].strategy for s in team) for team in teams)

    def apply_kits(self, model: mujoco.MjModel) -> None:
        """A body with no kit of its own wears its seat's colour on its chest and its strikers."""
        geoms = {model.geom(geom).name: geom for geom in range(model.ngeom)}
        materials = {model.material(material).name for material in range(model.nmat)}
        for seat, entrant in enumerate(self._seats):
            if f"{seat}/kit" not in materials:
                parts = {f"{seat}/{part}" for part in (entrant.chest, *entrant.strikers)}
                for part in parts & geoms.keys():
                    model.geom_rgba[geoms[part]] = (*self.kit(seat), 1)


def out_seats(events: Iterable[Event]) -> frozenset[int]:
    """Who is out after `events`: stopped for good, or off the platform for this round."""
    stopped, off = set[int](), set[int]()
    for event in events:
        match event:
            case Out(seat=seat):
                stopped.add(seat)
            case Fall(seat=seat, off=True):
                off.add(seat)
            case Restart(cause="round"):
                off.clear()
    return frozenset(stopped | off)


def absent_seats(events: Sequence[Event]) -> frozenset[int]:
    """Who was out at the last restart of `events`, and so lies away from the fight."""
    restarts = [index for index, event in enumerate(events) if isinstance(event, Restart)]
    return out_seats(events[: max(restarts, default=-1) + 1])
