"""One moment of some footage, with the marks and the words that go with it."""

from collections.abc import Sequence
from typing import NamedTuple

from leitai.render.footage import Footage
from leitai.render.lettering import Line
from leitai.render.marks import Burst, Trail
from leitai.render.style import Colour, PictureStyle, Theme
from leitai_combat.arrays import Floats
from leitai_combat.records.events import Blow, Hit


class Shot(NamedTuple):
    qpos: Floats
    bursts: Sequence[Burst] = ()
    trails: Sequence[Trail] = ()
    absent: frozenset[int] = frozenset()
    """The seats that the camera need not keep in view."""


def shot_at(footage: Footage, time: float, style: PictureStyle, lasting: float) -> Shot:
    """The pose at `time`, with a burst for each blow of the `lasting` seconds before it."""
    theme = style.theme
    blows = footage.blows_at(time, lasting) if style.marks else []
    paths = footage.paths(time, style.trails) if style.trails else []
    return Shot(
        qpos=footage.pose(time),
        bursts=[burst(blow, theme) for blow in blows],
        trails=[Trail(points, seat_colour(footage, seat, theme)) for seat, points in paths],
        absent=footage.absent(time),
    )


def burst(blow: Blow, theme: Theme) -> Burst:
    return Burst(blow.position, _outcome_colour(blow, theme))


def seat_colour(footage: Footage, seat: int, theme: Theme) -> Colour:
    return theme.text_colour(footage.lineup.kit(seat))


def title(footage: Footage, time: float, theme: Theme) -> Line:
    """The names, in the fighters' colours, with each side's score at `time`."""
    if footage.replay is None:
        return [(name, theme.ink) for name in footage.names]
    line = []
    scores = footage.replay.poses[footage.frame_from(time)].scores
    for seats in footage.lineup.teams.values():
        for seat in seats:
            line += [("   v   " if seat == seats[0] else " & ", theme.faint)]
            line += [(footage.names[seat][:40], seat_colour(footage, seat, theme))]
        total = sum(score for seat, score in enumerate(scores) if seat in seats)
        line += [(f"  {total:.1f}", theme.ink)]
    return line[1:]


def caption(footage: Footage, time: float, theme: Theme, lasting: float) -> Line:
    """The time, and in words the best blow of the `lasting` seconds before it."""
    line = [(f"{time:.2f} s", theme.faint)]
    for blow in footage.blows_at(time, lasting)[:1]:
        outcome = f"to {blow.part}" if isinstance(blow, Hit) else "blocked"
        line += [
            (
                f"   {blow.move or blow.striker} ".replace("_", " "),
                seat_colour(footage, blow.by, theme),
            ),
            (f"{outcome}, {blow.speed:.1f} m/s", _outcome_colour(blow, theme)),
        ]
    return line


def _outcome_colour(blow: Blow, theme: Theme) -> Colour:
    return theme.hit if isinstance(blow, Hit) else theme.block
