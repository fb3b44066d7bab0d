"""The folder of one run of the loop: its settings, its files, and the log of its progress."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import msgspec

from leitai_combat.errors import InputError
from leitai_combat.files.outputs import replace_file

VERSION = 1
UNCORRECTED, PLAIN = "uncorrected", "plain"
"""In the names of the comparisons' files, where an iteration would be."""

_Count = Annotated[int, msgspec.Meta(ge=1, le=100_000)]


class Recipe(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """How much of everything a run does."""

    body: str = "boxer"
    seed: Annotated[int, msgspec.Meta(ge=0)] = 0
    iterations: Annotated[int, msgspec.Meta(ge=1, le=100)] = 4
    recordings: _Count = 150
    """Crossings of mild ground by the flat-ring footwork, which are the first motions."""
    width: _Count = 96
    layers: _Count = 3
    generator_steps: _Count = 1600
    courses: _Count = 128
    """Motions generated in each iteration."""
    seconds: float = 14.0
    """The longest of them."""
    distil_steps: _Count = 1500
    fighters: Annotated[int, msgspec.Meta(ge=8, le=100_000)] = 2000
    updates: _Count = 350
    """Of PPO, in each iteration."""
    plain_updates: _Count = 400
    """Of plain PPO: as much computing as one whole iteration."""


TINY = Recipe(
    iterations=2,
    recordings=2,
    width=16,
    layers=1,
    generator_steps=20,
    courses=2,
    seconds=1.0,
    distil_steps=10,
    fighters=8,
    updates=2,
    plain_updates=2,
)
"""Enough to pass through every stage, and to learn nothing."""


class StageLog(msgspec.Struct):
    """What one stage measured as it went, on the run's own training ground."""

    curve: list[float] = []
    """The generator's loss, or the tracker's reward, averaged over stretches of the stage."""
    metrics: dict[str, float] = msgspec.field(default={}, name="figures")


class RunLog(msgspec.Struct):
    version: int
    recipe: Recipe
    stages: dict[str, StageLog] = msgspec.field(name="laps")
    """The finished stages, by name."""


class _Stamp(msgspec.Struct):
    version: int


@dataclass(frozen=True)
class RunFolder:
    """Iterations count from 1. The motions of iteration 0 are the first recordings."""

    folder: Path

    @property
    def log_file(self) -> Path:
        return self.folder / "run.json"

    def motions(self, iteration: int) -> Path:
        return self.folder / f"motions-{iteration}.npz"

    def proposals(self, iteration: int) -> Path:
        return self.folder / f"proposals-{iteration}.npz"

    def generator(self, iteration: int | str) -> Path:
        return self.folder / f"generator-{iteration}.npz"

    def footwork(self, iteration: int | str) -> Path:
        return self.folder / f"footwork-{iteration}.npz"

    def checkpoint(self, name: str) -> Path:
        return self.folder / f"{name}.checkpoint"

    def read(self) -> RunLog:
        try:
            text = self.log_file.read_bytes()
            if (version := msgspec.json.decode(text, type=_Stamp).version) > VERSION:
                raise InputError(f"{self.log_file}: format {version} needs a newer Leitai")
            return msgspec.json.decode(text, type=RunLog)
        except (OSError, msgspec.DecodeError) as error:
            raise InputError(
                f"{self.folder}: not a run of `leitai train terrain`: {error}"
            ) from None

    def iterations(self) -> list[int]:
        """Those whose tracker is trained."""
        log = self.read()
        return [at for at in range(1, log.recipe.iterations + 1) if f"track {at}" in log.stages]

    def write(self, log: RunLog) -> None:
        replace_file(self.log_file, msgspec.json.format(msgspec.json.encode(log)) + b"\n")

    def begin(self, recipe: Recipe) -> RunLog:
        """Start in a new or empty folder, or take up the run of the same recipe that is there."""
        try:
            msgspec.convert(msgspec.to_builtins(recipe), Recipe)
            self.folder.mkdir(parents=True, exist_ok=True)
            occupied = any(self.folder.iterdir())
        except msgspec.ValidationError as error:
            problem, _, field = str(error).partition(" - at `$.")
            raise InputError(f"{field.rstrip('`')}: {problem}") from None
        except OSError as error:
            raise InputError(f"{self.folder}: cannot be written: {error.strerror}") from None
        if not occupied:
            self.write(RunLog(VERSION, recipe, {}))
        log = self.read()
        for field in recipe.__struct_fields__:
            if (old := getattr(log.recipe, field)) != (new := getattr(recipe, field)):
                raise InputError(
                    f"{self.folder}: holds a run whose {field} is {old}, not {new}; "
                    "give the same, or choose another folder"
                )
        return log


class _ShippedRun(RunFolder):
    """The run that made the boxer's footwork, which is its last tracker."""

    def footwork(self, iteration: int | str) -> Path:
        if iteration == self.iterations()[-1]:
            return Path(__file__).parents[2] / "footwork" / "boxer.npz"
        return super().footwork(iteration)


SHIPPED: RunFolder = _ShippedRun(Path(__file__).parent / "shipped")
