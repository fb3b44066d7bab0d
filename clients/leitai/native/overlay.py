"""What the window shows besides the fighters: the score, the referee's calls, and blows."""

import math

import mujoco
import numpy as np

from leitai.native.buffer import BoutBuffer
from leitai.native.playhead import HELP, Playhead
from leitai.render.footage import SLACK
from leitai.render.lineup import Lineup, out_seats
from leitai.render.style import DARK
from leitai_combat.records.events import (
    Block,
    Blow,
    Event,
    Fall,
    Foul,
    Hit,
    Out,
    Restart,
    Rise,
    Verdict,
)
from leitai_combat.records.replay import Pose
from leitai_combat.records.replay_scene import MAX_METRES

MARK_SECONDS = 0.25
CALL_SECONDS = 1.5
MAX_CHARACTERS = 400
"""MuJoCo's overlay holds 500 to a column."""

Text = tuple[int, int, str, str]
"""A font, a place in the window, and two columns."""


def texts(buffer: BoutBuffer, playhead: Playhead) -> list[Text]:
    time, place = playhead.time, mujoco.mjtGridPos
    pose = buffer.pose(time)
    past = buffer.events(-math.inf, time)
    lineup, out = buffer.lineup, out_seats(past)
    cards = list(enumerate(zip(buffer.names, pose.scores, pose.health, strict=False)))
    names = [f"{name[:40]} ({lineup.corner(seat)})" for seat, (name, _, _) in cards]
    rows = [
        (names[seat], f"{score:.1f} points, {'out' if seat in out else _condition(pose, seat)}")
        for seat, (_, score, _) in cards
    ]
    for seats in lineup.teams.values():
        if len(seats) > 1:
            total = sum(score for seat, (_, score, _) in cards if seat in seats)
            rows.append((f"{lineup.hue(seats[0])} team", f"{total:.1f} points"))
    state = "paused" if playhead.paused else f"speed {playhead.speed:g}"
    if playhead.following:
        state = "live"
    end = buffer.span[1]
    clock = [f"round {pose.round}, {pose.clock:.1f} s left", f"{time:.2f} of {end:.2f} s"]
    calls = [_call(event, names, lineup) for event in buffer.events(time - CALL_SECONDS, time)]
    counts = [
        f"{name} is down: {1 + math.floor(time + SLACK - fell)}"
        for seat, name in enumerate(names)
        if (fell := _down_since(seat, past)) is not None
    ]
    if buffer.ending and time >= end - CALL_SECONDS:
        calls.append(buffer.ending)
    boxes = [
        (place.mjGRID_TOPLEFT, [name for name, _ in rows], [score for _, score in rows]),
        (place.mjGRID_TOPRIGHT, [*clock, state], []),
        (place.mjGRID_BOTTOM, counts, []),
        (place.mjGRID_BOTTOMLEFT, list(HELP), list(HELP.values())),
        (place.mjGRID_BOTTOMRIGHT, [call for call in calls if call][-3:], []),
    ]
    font = mujoco.mjtFont.mjFONT_NORMAL
    return [(font, at, _column(left), _column(right)) for at, left, right in boxes if left]


def mark_blows(scene: mujoco.MjvScene, buffer: BoutBuffer, time: float) -> None:
    """Fill `scene` with a swelling, fading ball for each recent blow: larger for a harder one."""
    scene.ngeom = 0
    for blow in buffer.events(time - MARK_SECONDS, time)[: scene.maxgeom]:
        if isinstance(blow, Blow) and (np.abs([*blow.position, blow.impulse]) < MAX_METRES).all():
            age = (time - blow.time) / MARK_SECONDS
            radius = (0.07 + 0.015 * math.sqrt(min(abs(blow.impulse), 50))) * (1 + 0.6 * age)
            colour = np.array(DARK.hit if isinstance(blow, Hit) else DARK.block) / 255
            rgba = np.array([*colour, 0.45 * (1 - age)], np.float32)
            geom, ball = scene.geoms[scene.ngeom], mujoco.mjtGeom.mjGEOM_SPHERE
            place, turn = np.array(blow.position), np.eye(3).ravel()
            mujoco.mjv_initGeom(geom, ball, np.full(3, radius), place, turn, rgba)
            geom.emission, geom.category = 0.8, mujoco.mjtCatBit.mjCAT_DECOR
            scene.ngeom += 1


def _condition(pose: Pose, seat: int) -> str:
    """An old replay has no stamina."""
    levels = {"health": pose.health, "stamina": pose.stamina}
    return ", ".join(f"{name} {one[seat]:.0%}" for name, one in levels.items() if seat < len(one))


def _down_since(seat: int, events: list[Event]) -> float | None:
    """When the count over `seat` began, if it goes on after `events`."""
    for event in reversed(events):
        if isinstance(event, Restart | Verdict):
            return None
        if isinstance(event, Fall | Rise | Out) and event.seat == seat:
            return event.time if isinstance(event, Fall) and not event.off else None
    return None


def _call(event: Event, names: list[str], lineup: Lineup) -> str | None:
    def who(seat: int) -> str:
        return names[seat] if 0 <= seat < len(names) else "someone"

    match event:
        case Hit():
            punch = _words(event.move or event.striker)
            return f"{who(event.by)}: {punch} to {event.part}, {event.speed:.1f} m/s"
        case Block():
            return f"{who(event.on)} blocks"
        case Fall(off=True):
            return f"{who(event.seat)} is off the platform"
        case Fall():
            return f"{who(event.seat)} {'slips' if event.by is None else 'is down'}"
        case Rise():
            return f"{who(event.seat)} is up"
        case Foul():
            return f"{who(event.seat)}: a foul for {event.offence}"
        case Out():
            return f"{who(event.seat)} is out: {_words(event.reason)}"
        case Verdict(winner=None):
            return _words(event.reason)
        case Verdict(winner=int(seat)) if 0 <= seat < len(names) and len(lineup.mates(seat)) > 1:
            return f"{lineup.hue(seat)} team wins: {_words(event.reason)}"
        case Verdict(winner=int(seat)):
            return f"{who(seat)} wins: {_words(event.reason)}"
    return None


def _words(name: str) -> str:
    return name.replace("_", " ")


def _column(lines: list[str]) -> str:
    """The window's font has only ASCII."""
    plain = ("".join(c if " " <= c <= "~" else "?" for c in line[:130]) for line in lines)
    return "\n".join(plain)[:MAX_CHARACTERS]
