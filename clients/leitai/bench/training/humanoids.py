"""Published humanoids, from their own files to bouts: at once, and after training."""

import time
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from leitai.bench.figure import Figure
from leitai.bench.series import Series
from leitai.humanoids.conversion import ROLE_MAP, TRAINED, UNTRAINED, convert_humanoid
from leitai_agents.strategy.schema import load_strategy
from leitai_agents.training.refitting import footwork_to_start_from
from leitai_combat.body.loading import boxer, load_body
from leitai_combat.errors import InputError
from leitai_combat.rules import load_rules

PUBLISHED = {"gymnasium": "envs/mujoco/assets/humanoid.xml", "dm_control": "suite/humanoid.xml"}
SAMPLING_SECONDS = 10.0


def measure_humanoids(series: Series) -> Iterator[Figure]:
    """Those of two packages, or the file that is the series' `body`. The last is trained."""
    if find_spec("torch") is None:
        raise InputError("this benchmark trains, so it needs torch: pip install 'leitai[train]'")
    files = _published() if series.body == "boxer" else {"humanoid": Path(series.body)}
    with TemporaryDirectory() as temporary:
        for name, file in files.items():
            (folder := Path(temporary, name)).mkdir()
            began = time.process_time()
            for own, text in convert_humanoid(file, name).files.items():
                (folder / own).write_text(text, "utf-8")
            yield Figure(f"converting {name}'s", time.process_time() - began, "s")
            yield from _sampling(name, folder, series)
        yield from _trained(name, folder, series)


def _published() -> dict[str, Path]:
    files = {}
    for package, file in PUBLISHED.items():
        if (found := find_spec(package)) is None or found.origin is None:
            raise InputError(f"this benchmark reads {package}'s humanoid: pip install {package}")
        files[package] = Path(found.origin).parent / file
    return files


def _sampling(name: str, folder: Path, series: Series) -> Iterator[Figure]:
    fighter, rules = load_strategy(folder / UNTRAINED), load_rules("unlimited")
    for label, other in (("itself", fighter), ("guard", load_strategy("guard"))):
        results = series.results([fighter, other], rules.lasting(SAMPLING_SECONDS))
        cards, count = [result.fighters[0] for result in results], len(results)
        good = sum(card.landed > 0 and not card.slips for card in cards)
        title, goal = f"{name}, untrained, against {label}", 0.8 * count
        yield Figure(f"{title}: a hit and no unaided fall", good, f"of {count}", (">=", goal))
        yield Figure(f"{title}: hits", sum(card.landed for card in cards) / count, "a bout")
        yield Figure(f"{title}: unaided falls", sum(card.slips for card in cards) / count, "a bout")


def _trained(name: str, folder: Path, series: Series) -> Iterator[Figure]:
    from leitai_agents.training.runs import train_footwork, usual_updates

    body, began = load_body(folder / ROLE_MAP), time.process_time()
    weights, start = (folder / ROLE_MAP).with_suffix(".npz"), footwork_to_start_from(boxer(), body)
    updates = usual_updates(body, boxer())
    for update in train_footwork(body, weights, updates, series.seeds[0], 1, start=start):
        series.progress(update.done, updates)
    yield Figure(
        f"training {name}'s", (time.process_time() - began) / 60, "core-minutes", ("<=", 30)
    )
    logs = series.play(load_strategy(folder / TRAINED), load_strategy("guard"))
    minutes, title = sum(log.result.seconds for log in logs) / 60, f"{name}, trained, against guard"
    landed, slips = sum(log.ours.landed for log in logs), sum(log.ours.slips for log in logs)
    yield Figure(f"{title}: hits", landed / minutes, "a minute", (">=", 10))
    yield Figure(f"{title}: unaided falls", slips / minutes, "a minute")
