"""Structs: fixed bundles of arrays, scalars and structs, which a kernel gets as one pointer.

A named tuple would be taken apart at every call, which is slow to compile and slow to run.
"""

import hashlib
from dataclasses import dataclass
from functools import cache
from typing import Any, dataclass_transform

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import NativeValue, lower_getattr_generic, models, register_model, unbox

_SLOT = ir.IntType(64)


class _StructType(types.Type):  # type: ignore[misc]
    """Each field has a 64-bit slot, and an array has one more for each of its dimensions."""

    def __init__(self, name: str, kinds: tuple[tuple[str, Any], ...]) -> None:
        self.kinds, self.slots, slot = dict(kinds), {}, 0
        for field, kind in kinds:
            self.slots[field], slot = slot, slot + 1 + getattr(kind, "ndim", 0)
        super().__init__(name + hashlib.sha256(repr(kinds).encode()).hexdigest()[:12])


_struct_type = cache(_StructType)


@dataclass_transform(frozen_default=True, kw_only_default=True, eq_default=False)
class Struct:
    """A frozen dataclass. Its arrays must be C-contiguous, and kernels may write to them."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True, eq=False, repr=False)(cls)

    def __post_init__(self) -> None:
        values = {name: _stored(value) for name, value in self.__getstate__().items()}
        kinds = tuple((name, kind) for name, (kind, _) in values.items())
        slots = np.array([slot for _, value in values.values() for slot in _slots(value)], np.int64)
        own = {"_kept": (values, slots), "_address": slots.ctypes.data}
        vars(self).update(own, _numba_type_=_struct_type(type(self).__name__, kinds))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def __setstate__(self, fields: dict[str, Any]) -> None:
        """A copy has arrays at other addresses."""
        vars(self).update(fields)
        self.__post_init__()


def _stored(value: Any) -> tuple[Any, Any]:
    """A field's type and value. A tuple of structs becomes an array of their addresses."""
    if type(value) is not tuple:
        return numba.typeof(value), value
    (kind,) = {numba.typeof(struct) for struct in value}
    return types.Array(kind, 1, "C"), np.concatenate([_slots(struct) for struct in value])


def _slots(value: Any) -> list[int]:
    if isinstance(value, Struct):
        return [vars(value)["_address"]]
    if isinstance(value, np.ndarray):
        if not value.flags.c_contiguous:
            raise ValueError("a struct's arrays must be C-contiguous")
        return [value.ctypes.data, *value.shape]
    if isinstance(value, float):
        return [int(np.float64(value).view(np.int64))]
    if isinstance(value, int):
        return [int(value)]
    raise TypeError(f"a struct cannot hold {type(value).__name__}")


@register_model(_StructType)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, struct_type: _StructType) -> None:
        super().__init__(manager, struct_type, _SLOT.as_pointer())


@unbox(_StructType)  # type: ignore[untyped-decorator]
def _unbox(struct_type: _StructType, struct: Any, call: Any) -> Any:
    boxed = call.pyapi.object_getattr_string(struct, "_address")
    address = call.pyapi.long_as_voidptr(boxed)
    call.pyapi.decref(boxed)
    return NativeValue(call.builder.bitcast(address, _SLOT.as_pointer()))


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = _StructType

    def generic_resolve(self, owner: _StructType, name: str) -> Any:
        return owner.kinds.get(name)


@lower_getattr_generic(_StructType)  # type: ignore[untyped-decorator]
def _field(context: Any, builder: Any, owner: _StructType, struct: Any, name: str) -> Any:
    def slot(after: int = 0) -> Any:
        value = builder.load(builder.gep(struct, [_SLOT(owner.slots[name] + after)], inbounds=True))
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
        return value

    kind = owner.kinds[name]
    if isinstance(kind, _StructType):
        return builder.inttoptr(slot(), _SLOT.as_pointer())
    if isinstance(kind, types.Float):
        return builder.bitcast(slot(), ir.DoubleType())
    if not isinstance(kind, types.Array):
        return context.cast(builder, slot(), types.int64, kind)
    array, shape = context.make_array(kind)(context, builder), [*map(slot, range(1, kind.ndim + 1))]
    strides = [_SLOT(context.get_abi_sizeof(context.get_data_type(kind.dtype)))]
    for size in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], size))
    data = builder.inttoptr(slot(), array.data.type)
    layout = {"shape": shape, "strides": strides, "itemsize": strides[-1]}
    context.populate_array(array, data=data, meminfo=None, **layout)
    return array._getvalue()
