"""What a data set's folder says of itself."""

import os
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from rich.console import Group, RenderableType

from leitai.datasets.recipe import SPLITS
from leitai.studies.printing import VERSION, Printable, line, table
from leitai_combat.errors import InputError
from leitai_combat.records.events import Reason
from leitai_combat.rules import Rules

MANIFEST, STRIKES = "manifest.json", "strikes.csv"
MAX_BYTES = 256 * 2**20


class ListedBout(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    split: str
    fighters: tuple[str, ...]
    arena: str
    start_distance: float
    seed: int
    seconds: float
    scores: tuple[float, ...]
    winner: int | None
    reason: Reason
    strikes: int
    files: tuple[str, ...]
    replay: str | None


@dataclass(frozen=True, kw_only=True)
class Dataset(Printable):
    recipe: str
    """A hash of all that decides its bouts."""
    fighters: tuple[str, ...]
    arenas: tuple[str, ...]
    formats: tuple[str, ...]
    splits: dict[str, float]
    seed: int
    rules: Rules = field(repr=False)
    unplayed: int
    """Bouts that were asked for, and are not among `bouts`."""
    bouts: tuple[ListedBout, ...] = field(default=(), repr=False)
    played: int = field(default=0, metadata={"json": False})

    def __rich__(self) -> RenderableType:
        rows = []
        for split in self.splits:
            own = [bout for bout in self.bouts if bout.split == split]
            minutes, strikes = sum(b.seconds for b in own) / 60, sum(b.strikes for b in own)
            rows.append([split, str(len(own)), f"{minutes:.1f}", str(strikes)])
        parts: list[RenderableType] = [table(["split"], ["bouts", "minutes", "strikes"], rows)]
        if self.unplayed:
            parts.append(line(f"Bouts left out, for a rerun to play: {self.unplayed}.", "yellow"))
        return Group(*parts)


class _Head(msgspec.Struct):
    version: int
    recipe: str


def check_folder(folder: Path, recipe: str) -> None:
    """It must be new, or this data set's: nothing else is overwritten or mixed in."""
    path = folder / MANIFEST
    if not os.path.lexists(path):
        for name in filter(os.path.lexists, (folder / name for name in (STRIKES, *SPLITS))):
            raise InputError(f"{name}: exists, and is no data set's; use another folder")
        return
    try:
        with path.open("rb") as file:
            head = msgspec.json.decode(file.read(MAX_BYTES), type=_Head)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    except (msgspec.DecodeError, RecursionError):
        raise InputError(f"{path}: exists, and is no data set's; use another folder") from None
    if head.version > VERSION:
        raise InputError(f"{path}: manifest format {head.version} needs a newer Leitai")
    if head.recipe != recipe:
        raise InputError(
            f"{folder}: holds a data set of other fighters, arenas, rules, splits or seed, or from "
            "another version of Leitai; use another folder"
        )
