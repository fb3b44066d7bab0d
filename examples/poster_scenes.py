"""The three scenes of Chiang et al.'s poster, found by the sampler under the published objective.

Nothing is posed: each scene is the first moment, in bouts from seed 0 on, that fits it.
Both fighters' samples are simulated together, as in the poster. Filmstrips go to the folder given.
"""

import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import leitai

Blow = leitai.Hit | leitai.Block

poster = leitai.load_strategy("poster")
attacker = poster.changed(name="attack only", weights={"defence": 0})
defender = poster.changed(name="defence only", weights={"attack": 0}, planner={"strikes": 0})
puncher = poster.changed(weights={"attack": 4}, attack={"min_speed": 2}, graph={"source": "boxing"})
joint = leitai.load_rules().changed(planning={"joint": True})


def only(target: str) -> leitai.Rules:
    """A fighter goes for the nearest part that scores, so let just this one."""
    others = {part: 0 for part in joint.hits.points if part != target}
    return joint.changed(hits={"points": others})


def attack(blows: Sequence[Blow]) -> list[float] | None:
    """A hit on the neck."""
    hits = (b for b in blows if isinstance(b, leitai.Hit) and (b.by, b.part) == (0, "neck"))
    return next(([b.time + dt for dt in (-0.24, -0.12, -0.06, 0, 0.1)] for b in hits), None)


def defence(blows: Sequence[Blow]) -> list[float] | None:
    """A high attack, blocked."""
    stops = (b for b in blows if isinstance(b, leitai.Block) and b.by == 0 and b.position[2] > 1.3)
    return next(([b.time + dt for dt in (-0.24, -0.12, -0.06, 0, 0.1)] for b in stops), None)


def counter(blows: Sequence[Blow]) -> list[float] | None:
    """A block, and then a counter to the abdomen."""
    for stop in (b for b in blows if isinstance(b, leitai.Block)):
        for hit in (b for b in blows if isinstance(b, leitai.Hit) and b.part == "abdomen"):
            if hit.by == stop.on and 0.15 < hit.time - stop.time < 0.7:
                return [stop.time - 0.12, stop.time, hit.time - 0.08, hit.time, hit.time + 0.1]
    return None


def film(scene: Callable, pair: tuple, rules: leitai.Rules, folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "bout.leitai"
        for seed in range(40):
            leitai.fight(*pair, seed=seed, seconds=4, rules=rules, replay=path)
            replay = leitai.load_replay(path)
            if times := scene(
                [e for e in replay.events if isinstance(e, Blow) and 0.3 < e.time < 3.9]
            ):
                out = folder / f"poster-{scene.__name__}.png"
                leitai.export(replay, out, times=times, height=300, theme="light")
                print(f"{out}: seed {seed}. {scene.__doc__}")
                return
    raise SystemExit(f"No bout had this: {scene.__doc__}")


if __name__ == "__main__":
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else ".")
    film(attack, (attacker, "guard"), only("neck"), folder)
    film(defence, (attacker, defender), joint, folder)
    film(counter, (puncher, puncher), only("abdomen"), folder)
