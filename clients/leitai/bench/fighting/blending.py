"""How smoothly controllers come and go, and whether gaze holds meanwhile."""

from collections.abc import Iterator

import numpy as np

from leitai.bench.figure import Figure
from leitai.bench.series import Series
from leitai_agents.strategy.schema import load_strategy
from leitai_combat.arrays import Floats
from leitai_combat.rules import load_rules
from leitai_combat.world.scene import TICK
from leitai_server.bout import Bout

_SETTLE, _WATCH = 1.5, 0.8


def measure_blending(series: Series) -> Iterator[Figure]:
    """A fighter in its guard reaches for a random point; `reach` and `gaze` go off and on."""
    ratios, errors = [], []
    for seed in series.seeds:
        for node in ("reach", "gaze"):
            for weight in (0.0, 1.0):
                hard, _ = toggle(seed, node, weight, 0.0)
                soft, gaze = toggle(seed, node, weight, None)
                ratios.append(soft / hard)
                errors += [gaze] if node != "gaze" else []
        series.progress(seed + 1 - series.seeds[0], len(series.seeds))
    step = 100 * max(ratios)
    yield Figure("largest step of a fade, of a hard switch's", step, "%", goal=("<=", 10))
    yield Figure("largest gaze error meanwhile", max(errors), "degrees", goal=("<=", 10))


def toggle(seed: int, node: str, weight: float, seconds: float | None) -> tuple[float, float]:
    """The most that an upper-body target moves in one tick, and the worst gaze error in degrees.

    A tick is four steps, so this overstates what happens in any one of them.
    """
    guard = load_strategy("guard").changed(style={"distance": 2})
    bout = Bout([guard, guard], load_rules(), seed)
    corner, random = bout.corners()[0], np.random.default_rng(seed)
    me, hands = corner.observation.me, corner.observation.me.body.hands
    hand = hands[seed % len(hands)]
    watched = np.array([0.75, 0.0, 1.5]) + random.choice([-1, 1], 3) * random.uniform(0.4, 0.7, 3)
    corner.send("gaze", watched)
    corner.send(
        "reach", {"hand": hand, "to": me.place(hand) + random.uniform((0, -0.2, -0.4), 0.2)}
    )
    corner.fade(node, 1 - weight)
    for _ in range(round(_SETTLE / TICK)):
        bout.tick()
    corner.fade(node, weight, seconds)
    targets, errors = [bout.agents[0].targets.copy()], []
    for _ in range(round(_WATCH / TICK)):
        bout.tick()
        me, head = bout.observations[0].me, me.body.roles.head
        targets.append(bout.agents[0].targets.copy())
        errors.append(_angle(me.frame(head)[:, 0], watched - me.place(head)))
    return float(np.abs(np.diff(targets, axis=0))[:, me.body.upper].max()), max(errors)


def _angle(unit: Floats, other: Floats) -> float:
    return float(np.degrees(np.arccos(np.minimum(1.0, unit @ other / np.linalg.norm(other)))))
