"""Tables: rows of named fields, which may be in lanes.

A table is a NumPy record array. In Python, `links["position"]` is (links, 3, 16); in a kernel,
`links[index].position` is a vector in lanes.
"""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from typing import (
    Annotated,
    Any,
    ClassVar,
    Protocol,
    Self,
    TypeAlias,
    TypeVar,
    get_args,
    overload,
)

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.core.typing.typeof import typeof_impl
from numba.extending import (
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
)
from numba.np.numpy_support import map_layout
from numpy.typing import NDArray

from leitai_combat.jit.formulas import LaneType, broadcast, pack, unpack
from leitai_combat.jit.lanes import (
    BITS,
    FLOATS,
    INTEGERS,
    WIDTH,
    Composite,
    Lanes,
    Mask,
    call_llvm,
    clip,
    emitting,
)

_Row = TypeVar("_Row", covariant=True)
_Kind = TypeVar("_Kind")

Shared: TypeAlias = Annotated[_Kind, "shared"]
"""A row's composite that is stored once, and is the same in every lane."""

_CACHE_LINE = 64
_SCALARS = {float: "f4", int: "i8", bool: "?"}
_BYTES = ir.IntType(8).as_pointer()


class Table(Protocol[_Row]):
    """What kernels and Python each see of a table."""

    shape: tuple[int, ...]

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[_Row]: ...
    @overload
    def __getitem__(self, index: int | tuple[int, ...]) -> _Row: ...
    @overload
    def __getitem__(self, index: str | slice) -> Any: ...
    def __setitem__(self, index: Any, value: Any) -> None: ...


class _RowType(types.Record):  # type: ignore[misc]
    def __init__(self, name: str, dtype: np.dtype[np.void], kinds: dict[str, Any]) -> None:
        self._dtype = dtype
        offsets = {field: place[1] for field, place in (dtype.fields or {}).items()}
        members = [(field, {"type": kinds[field], "offset": at}) for field, at in offsets.items()]
        super().__init__(members, dtype.itemsize, aligned=False)
        self.name: str = name + hashlib.sha256(f"{self.name}{dtype}".encode()).hexdigest()[:12]

    @property
    def dtype(self) -> np.dtype[np.void]:
        return self._dtype

    def is_shared(self, field: str) -> bool:
        return self.typeof(field).kind is not Lanes and self._dtype[field].ndim == 1


register_model(_RowType)(models.RecordModel)
_ROW_TYPES: dict[np.dtype[Any], _RowType] = {}


class Row:
    """Annotate a subclass with lanes, masks, composites, `Shared` composites or plain scalars."""

    dtype: ClassVar[np.dtype[np.void]]

    def __init_subclass__(cls) -> None:
        stored = {name: _storage(kind) for name, kind in cls.__annotations__.items()}
        layout = np.dtype([(name, form) for name, (form, _) in stored.items()], align=True)
        in_lanes = any(np.dtype(form).shape[-1:] == (WIDTH,) for form, _ in stored.values())
        size = -(-layout.itemsize // _CACHE_LINE) * _CACHE_LINE if in_lanes else layout.itemsize
        members = dict(layout.fields or {})
        forms, offsets = zip(*members.values(), strict=True)
        cls.dtype = np.dtype(
            {"names": [*members], "formats": forms, "offsets": offsets, "itemsize": size}
        )
        kinds = {name: kind for name, (_, kind) in stored.items()}
        known = _ROW_TYPES.setdefault(cls.dtype, _RowType(cls.__name__, cls.dtype, kinds))
        if any(known.typeof(name) != kind for name, kind in kinds.items()):
            raise TypeError(
                f"a kernel could not tell {cls.__name__} from another row: rename a field"
            )

    @classmethod
    def table(cls, *shape: int) -> Table[Self]:
        """Zeros, starting on a cache line."""
        size = int(np.prod(shape)) * cls.dtype.itemsize
        raw = np.zeros(size + _CACHE_LINE, np.uint8)
        skip = -raw.ctypes.data % _CACHE_LINE
        rows: Any = raw[skip : skip + size].view(cls.dtype).reshape(shape)
        return rows  # type: ignore[no-any-return]

    @classmethod
    def rows(cls, values: Sequence[Mapping[str, Any]]) -> Table[Self]:
        """A row for each mapping of fields. The fields that it leaves out are zero."""
        table = cls.table(len(values))
        for index, fields in enumerate(values):
            for name, value in fields.items():
                table[name][index] = value
        return table


def _storage(kind: Any) -> tuple[Any, Any]:
    """A field's NumPy format and Numba type. A mask is stored as zeros and ones."""
    if kind in _SCALARS:
        return _SCALARS[kind], numba.from_dtype(np.dtype(_SCALARS[kind]))
    if shared := get_args(kind):
        return ("f4", (shared[0].size,)), LaneType(shared[0])
    return ("f4", (WIDTH,) if kind in (Lanes, Mask) else (kind.size, WIDTH)), LaneType(kind)


_typeof_array = typeof_impl.dispatch(np.ndarray)


@typeof_impl.register(np.ndarray)  # type: ignore[untyped-decorator]
def _typeof_table(array: Any, context: Any) -> Any:
    if (row := _ROW_TYPES.get(array.dtype)) is None:
        return _typeof_array(array, context)
    return types.Array(row, array.ndim, map_layout(array), readonly=not array.flags.writeable)


def _slots(builder: Any, row: Any, offset: int, kind: Any, count: int) -> list[Any]:
    start = builder.gep(builder.bitcast(row, _BYTES), [ir.IntType(64)(offset)], inbounds=True)
    start = builder.bitcast(start, kind.as_pointer())
    return [builder.gep(start, [ir.IntType(64)(at)], inbounds=True) for at in range(count)]


@lower_getattr_generic(_RowType)  # type: ignore[untyped-decorator]
def _load(context: Any, builder: Any, owner: _RowType, row: Any, name: str) -> Any:
    field, offset = owner.typeof(name), owner.offset(name)
    if not isinstance(field, LaneType):
        (slot,) = _slots(builder, row, offset, context.get_data_type(field), 1)
        return context.unpack_value(builder, field, slot)
    if field.kind is Mask:
        (slot,) = _slots(builder, row, offset, FLOATS, 1)
        return builder.fcmp_ordered("!=", builder.load(slot, align=4), FLOATS(None))
    shared = owner.is_shared(name)
    slots = _slots(builder, row, offset, ir.FloatType() if shared else FLOATS, field.kind.size)
    codes = (builder.load(slot, align=4) for slot in slots)
    leaves = (Lanes(broadcast(builder, code) if shared else code) for code in codes)
    return pack(builder, field.kind.assemble(leaves))


@lower_setattr_generic(_RowType)  # type: ignore[untyped-decorator]
def _store(context: Any, builder: Any, signature: Any, codes: Any, name: str) -> None:
    (owner, given), (row, code) = signature.args, codes
    field, offset = owner.typeof(name), owner.offset(name)
    code = context.cast(builder, code, given, field)
    if not isinstance(field, LaneType):
        (slot,) = _slots(builder, row, offset, context.get_data_type(field), 1)
        context.pack_value(builder, field, code, slot)
        return
    if code.type == BITS:
        leaves = [builder.uitofp(code, FLOATS)]
    elif owner.is_shared(name):
        raise TypeError(f"{name} is shared by all lanes, so no kernel may write it")
    else:
        leaves = [leaf.code for leaf in unpack(builder, field, code).leaves()]
    for leaf, slot in zip(leaves, _slots(builder, row, offset, FLOATS, len(leaves)), strict=True):
        builder.store(leaf, slot, align=4)


class Cell(Row):
    """The row of a plain list of values."""

    value: Lanes


def gather(array: NDArray[np.float32], *index: Lanes | int) -> Lanes:
    """`array[index]`, with an index of its own for each lane. It is rounded down and held within
    bounds, so a lane that has diverged to NaN reads nothing that it should not."""
    raise NotImplementedError("only a kernel can gather")


@infer_global(gather)
class _Gather(AbstractTemplate):  # type: ignore[misc]
    def generic(self, given: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        array, *index = given
        if (array.dtype, array.layout, array.ndim) != (types.float32, "C", len(index)):
            return None
        return LaneType(Lanes)(array, *[LaneType(Lanes)] * len(index))


@lower_builtin(gather, types.Array, types.VarArg(LaneType))  # type: ignore[untyped-decorator]
def _gather(context: Any, builder: Any, signature: Any, codes: Any) -> Any:
    array, place = context.make_array(signature.args[0])(context, builder, codes[0]), INTEGERS(None)
    with emitting(builder):
        for axis, code in enumerate(codes[1:]):
            size = builder.trunc(builder.extract_value(array.shape, axis), INTEGERS.element)
            sizes = broadcast(builder, size)
            within = clip(Lanes(code), 0.0, Lanes(builder.sitofp(sizes, FLOATS)) - 1.0)
            place = builder.add(builder.mul(place, sizes), builder.fptosi(within.code, INTEGERS))
        wide = ir.VectorType(ir.IntType(64), WIDTH)
        slots = builder.gep(array.data, [builder.sext(place, wide)], source_etype=FLOATS.element)
        slots.type = ir.VectorType(array.data.type, WIDTH)
        everywhere, aligned = Mask(True).code, INTEGERS.element(4)
        name = f"llvm.masked.gather.v{WIDTH}f32.v{WIDTH}p0"
        return call_llvm(name, FLOATS, slots, aligned, everywhere, FLOATS(None))


def store(table: Table[Cell], start: int, values: tuple[Lanes, ...] | Composite) -> int:
    """Write some values, or a composite's leaves, from `start` on. Return the index after them."""
    raise NotImplementedError("only a kernel can store lanes")


@infer_global(store)
class _Store(AbstractTemplate):  # type: ignore[misc]
    def generic(self, given: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        table, _, values = given
        in_lanes = isinstance(values, LaneType) or values.dtype == LaneType(Lanes)
        fits = table == types.Array(_ROW_TYPES[Cell.dtype], 1, "C") and in_lanes
        return types.intp(table, types.intp, values) if fits else None


@lower_builtin(store, types.Array, types.intp, types.Any)  # type: ignore[untyped-decorator]
def _store_all(context: Any, builder: Any, signature: Any, codes: Any) -> Any:
    table, start, values = codes
    first = builder.gep(
        context.make_array(signature.args[0])(context, builder, table).data, [start]
    )
    for at, slot in enumerate(_slots(builder, first, 0, FLOATS, values.type.count)):
        builder.store(builder.extract_value(values, at), slot, align=4)
    return builder.add(start, start.type(values.type.count))


def cells(table: Table[Any]) -> Table[Cell]:
    """The same memory as one flat list. Every field must be in lanes."""
    rows: Any = table
    return rows.reshape(-1).view(Cell.dtype)  # type: ignore[no-any-return]


class TableBlock:
    """Tables side by side in `values`, (floats, 16), so that one assignment copies them all.

    Each is given as its row and its shape. Every field must be in lanes.
    """

    def __init__(self, **tables: tuple[Any, ...]) -> None:
        layout = np.dtype([(name, row.dtype, (*shape,)) for name, (row, *shape) in tables.items()])
        memory: Any = Cell.table(layout.itemsize // Cell.dtype.itemsize)
        self.values: NDArray[np.float32] = memory["value"]
        self.cells: Table[Cell] = memory
        self._tables = memory.view(layout)

    def __getitem__(self, name: str) -> Any:
        return self._tables[name][0]
