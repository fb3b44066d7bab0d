"""The files of one bout. Workers make them, so that the cost is shared."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from leitai.datasets.strikes import Repertoire, Strike, find_strikes
from leitai.exports.formats import FORMATS, export
from leitai.exports.job import ExportOptions
from leitai.tournaments.sheets import encode_csv
from leitai_combat.files.outputs import replace_file, writing
from leitai_combat.records.replay import Replay

STRIKES_HEADER = encode_csv([("bout", "split", *Strike._fields)])


@dataclass(frozen=True, slots=True)
class BoutFiles:
    """Paths are from the data set's folder."""

    name: str
    split: str
    formats: Sequence[str]
    repertoires: Sequence[Repertoire]
    """By seat."""

    @property
    def strikes(self) -> str:
        return f"{self.split}/{self.name}.csv"

    @property
    def exports(self) -> dict[str, ExportOptions]:
        """A format that holds one fighter has a file for each seat."""
        files: dict[str, ExportOptions] = {}
        for extension in self.formats:
            if "seat" in FORMATS[f".{extension}"].options:
                seats = range(len(self.repertoires))
                files |= {f"{self.name}-{seat}.{extension}": {"seat": seat} for seat in seats}
            else:
                files[f"{self.name}.{extension}"] = {}
        return {f"{self.split}/{name}": options for name, options in files.items()}

    @property
    def paths(self) -> list[str]:
        """The table of strikes comes last."""
        return [*self.exports, self.strikes]

    def pack(self, replay: Replay, wanted: Sequence[str] | None = None) -> bytes:
        """For `unpack`: all the files, or those that are `wanted`."""
        files = {}
        with tempfile.TemporaryDirectory(prefix="leitai-") as scratch:
            for path in wanted or self.paths:
                if path == self.strikes:
                    strikes = find_strikes(replay, self.repertoires)
                    rows = ((self.name, self.split, *strike) for strike in strikes)
                    files[path] = STRIKES_HEADER + encode_csv(rows, continued=True)
                else:
                    out = Path(scratch, Path(path).name)
                    files[path] = export(replay, out, **self.exports[path]).read_bytes()
        return msgspec.msgpack.encode(files)


def unpack(packed: bytes, folder: Path) -> None:
    for name, content in msgspec.msgpack.decode(packed, type=dict[str, bytes]).items():
        with writing(path := folder / name):
            path.parent.mkdir(exist_ok=True)
        replace_file(path, content)
