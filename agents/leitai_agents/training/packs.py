"""Many packs of 16 worlds at once: their tables as NumPy arrays, and kernels run over them."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from leitai_combat.jit.kernels import kernel
from leitai_combat.jit.lanes import WIDTH
from leitai_combat.jit.structs import Struct
from leitai_combat.jit.tables import Cell, Table, cells


class _Copy(Struct):
    own: Table[Cell]
    shared: Table[Cell]
    """(cells, packs)."""


class Mirror(Struct):
    """Ties some tables of one pack to its rows of arrays that all packs share."""

    copies: tuple[_Copy, ...]
    pack: int


def make_mirrors(
    count: int, packs: Sequence[Mapping[str, Table[Any]]]
) -> tuple[list[Mirror], dict[str, Any]]:
    """A mirror for each pack's tables, and by name the arrays, whose rows are `count` worlds.

    A table of cells has one array, and any other a dict with one for each field.
    """
    shared, arrays = {}, {}
    for name, table in packs[0].items():
        shared[name] = Cell.table(len(cells(table)), len(packs))
        values = shared[name]["value"]
        values[:] = np.stack([cells(pack[name])["value"] for pack in packs], axis=1)
        rows = np.moveaxis(values.reshape(*table.shape, -1, len(packs) * WIDTH), -1, 0)[:count]
        fields = _fields(np.asarray(table).dtype, rows)
        arrays[name] = fields.get("value", fields)
    mirrors = [
        Mirror(copies=tuple(_Copy(own=cells(pack[k]), shared=shared[k]) for k in shared), pack=at)
        for at, pack in enumerate(packs)
    ]
    return mirrors, arrays


def _fields(row: np.dtype[Any], values: Any) -> dict[str, Any]:
    fields = {}
    for name, (form, offset, *_) in (row.fields or {}).items():
        first = offset // Cell.dtype.itemsize
        fields[name] = values[..., slice(first, first + form.shape[0]) if form.ndim > 1 else first]
    return fields


@kernel
def read_arrays(mirror: Mirror) -> None:
    for copy in mirror.copies:
        for index, cell in enumerate(copy.own):
            cell.value = copy.shared[index, mirror.pack].value


@kernel
def write_arrays(mirror: Mirror) -> None:
    for copy in mirror.copies:
        for index, cell in enumerate(copy.own):
            copy.shared[index, mirror.pack].value = cell.value


class Share(Struct):
    """The packs of one thread."""

    packs: tuple[Any, ...]


class Workers:
    """Runs kernels over packs. No pack sees another, so no result depends on `threads`."""

    def __init__(self, packs: Sequence[Struct], threads: int) -> None:
        size = -(-len(packs) // threads)
        starts = range(0, len(packs), size)
        self._shares = [Share(packs=tuple(packs[at : at + size])) for at in starts]
        self._pool = ThreadPoolExecutor(threads)

    def run(self, function: Callable[..., None], *arguments: Any) -> None:
        """Call `function(share, *arguments)` for every share, and wait for all."""
        others = [self._pool.submit(function, share, *arguments) for share in self._shares[1:]]
        function(self._shares[0], *arguments)
        for other in others:
            other.result()
