"""Guesses: plans worth trying before any sampling, such as aimed strikes and placed blocks."""

import math

import numpy as np

from leitai_agents.control.move_plans import TOP_SPEED, residuals
from leitai_agents.control.state import FORWARD
from leitai_agents.graphs.player import ACTION
from leitai_agents.planner.move_profiles import MoveProfiles
from leitai_combat.arrays import Floats, Ints
from leitai_combat.world.observation import Fighter
from leitai_combat.world.scene import TICK

AIM_SCATTER = 0.06
"""Metres by which guesses scatter around their mark, to find the gaps in a guard."""
_DEPTH = 0.15  # metres from a glove's centre to that of the part that it touches
_STEP_REACH = 0.2  # seconds' worth of a step that a strike gains before it lands
_MEETING = 0.36  # metres ahead of the root at which a block meets a punch


def pick(moves: Ints, count: int, random: np.random.Generator) -> Ints:
    """Some of `moves` at random; the graph's first move if there are none."""
    return moves[random.integers(len(moves), size=count)] if len(moves) else np.zeros(count, int)


def from_stance(me: Fighter, other: Fighter, points: Floats) -> Floats:
    """World `points` from the floor under the hips of `me`, with x towards `other`."""
    heading = math.atan2(other.qpos[1] - me.qpos[1], other.qpos[0] - me.qpos[0])
    cos, sin = math.cos(heading), math.sin(heading)
    axes = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
    seen: Floats = (points - (me.qpos[0], me.qpos[1], me.ground)) @ axes
    return seen


def _steered(steering: Floats, ways: Floats) -> Floats:
    bends: Floats = (steering * ways[:, None]).sum(axis=2)
    return bends


def aim_strikes(profiles: MoveProfiles, moves: Ints, marks: Floats) -> Floats:
    """Plans that throw `moves` at their `marks`, stepping in as needed."""
    plans, ways = profiles.plans[moves], marks - profiles.impact_points[moves]
    ways -= _DEPTH * profiles.impact_ways[moves]
    short, usual = ways[:, 0].copy(), plans[:, FORWARD].copy()
    plans[:, FORWARD] = np.minimum(np.maximum(usual + short / _STEP_REACH, -0.3), TOP_SPEED)
    ways[:, 0] = np.maximum(short - (plans[:, FORWARD] - usual) * _STEP_REACH / 2, -0.05)
    residuals(plans)[:, ACTION] = _steered(profiles.steering[moves], ways)
    return plans


def guess_strikes(
    profiles: MoveProfiles, wait: float, marks: Floats, count: int, random: np.random.Generator
) -> Floats:
    """Strikes that begin in `wait` seconds, at about where the opponent's critical parts, `marks`
    (time, part, 3), are going to be."""
    moves = pick(profiles.strikes, count, random)
    ticks = ((profiles.impact_times[moves] + wait) / TICK).astype(int)
    parts = np.maximum(profiles.aims[moves], 0)
    parts = np.where(random.random(count) < 0.25, abs(parts - 1), parts)  # a neighbouring part
    at = marks[np.minimum(ticks, len(marks) - 1), np.minimum(parts, marks.shape[1] - 1)]
    return aim_strikes(profiles, moves, at + random.normal(0, AIM_SCATTER, at.shape))


def guess_defences(
    profiles: MoveProfiles, strikers: Floats, count: int, random: np.random.Generator
) -> Floats:
    """Blocks, slips and ducks as they are; and the guard moved into the path of the nearest of the
    opponent's `strikers` (time, striker, 3)."""
    plans = profiles.plans[pick(profiles.defences, count, random)]
    places = strikers.swapaxes(0, 1).reshape(-1, 3)
    ahead = np.where(places[:, 2] > 0.7, np.maximum(places[:, 0], _MEETING), np.inf)
    if ahead.min() <= _MEETING + 0.15:
        blocks = plans[::2]
        arms = random.integers(len(profiles.shields), size=len(blocks))
        gains = random.uniform(0.8, 1.4, (len(blocks), 1)) * (0, 1, 1) + (0.5, 0, 0)
        ways = gains * (places[ahead.argmin()] - profiles.shields[arms])
        blocks[:] = profiles.plans[0]
        residuals(blocks)[:, : ACTION + 1] = _steered(profiles.shield_steering[arms], ways)[:, None]
    return plans
