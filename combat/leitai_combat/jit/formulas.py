"""Teaching Numba about lanes.

A formula is a plain Python function of lanes, with no loop or branch that depends on them. Where a
kernel calls one, it is run on the spot to emit its arithmetic, so it costs no compiling of its own.
Scalars are spread over all lanes on the way in.
"""

import operator
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from llvmlite import ir
from numba import types
from numba.core.typeconv import Conversion
from numba.core.typing.templates import (
    AbstractTemplate,
    AttributeTemplate,
    infer_getattr,
    infer_global,
)
from numba.extending import (
    intrinsic,
    lower_builtin,
    lower_cast,
    lower_getattr_generic,
    models,
    register_model,
)

from leitai_combat.jit.lanes import BITS, FLOATS, INTEGERS, PRIMITIVES, WIDTH, Lanes, Mask, emitting

_Function = TypeVar("_Function", bound=Callable[..., Any])
_SCALARS = (types.Number, types.Boolean)


class LaneType(types.Type):  # type: ignore[misc]
    """Numba's name for `Lanes`, `Mask` or a `Composite`."""

    def __init__(self, kind: Any) -> None:
        self.kind = kind
        super().__init__(f"{kind.__name__}{getattr(kind, 'size', '')}")

    @property
    def key(self) -> Any:
        return self.kind

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, _SCALARS) and spread(other) == self else None

    def llvm(self) -> Any:
        return {Lanes: FLOATS, Mask: BITS}.get(self.kind) or ir.ArrayType(FLOATS, self.kind.size)


@register_model(LaneType)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lane_type: LaneType) -> None:
        super().__init__(manager, lane_type, lane_type.llvm())


def spread(kind: Any) -> Any:
    """The type that a value has in a formula."""
    if isinstance(kind, _SCALARS):
        return LaneType(Mask if isinstance(kind, types.Boolean) else Lanes)
    return kind


def broadcast(builder: Any, scalar: Any) -> Any:
    vector = ir.Constant(ir.VectorType(scalar.type, WIDTH), None)
    first = builder.insert_element(vector, scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, vector, ir.Constant(INTEGERS, None))


@lower_cast(types.Number, LaneType)  # type: ignore[untyped-decorator]
@lower_cast(types.Boolean, LaneType)  # type: ignore[untyped-decorator]
def _cast(context: Any, builder: Any, source: Any, target: LaneType, value: Any) -> Any:
    scalar = types.boolean if target.kind is Mask else types.float32
    return broadcast(builder, context.cast(builder, value, source, scalar))


def unpack(builder: Any, lane_type: LaneType, code: Any) -> Any:
    kind = lane_type.kind
    if kind in (Lanes, Mask):
        return kind(code)
    return kind.assemble(Lanes(builder.extract_value(code, at)) for at in range(kind.size))


def pack(builder: Any, value: Any) -> Any:
    if isinstance(value, Lanes | Mask):
        return value.code
    members = [pack(builder, one) for one in (value if type(value) is tuple else value.leaves())]
    kinds = [member.type for member in members]
    alike = all(kind == kinds[0] for kind in kinds)
    code = (ir.ArrayType(kinds[0], len(kinds)) if alike else ir.LiteralStructType(kinds))(None)
    for at, member in enumerate(members):
        code = builder.insert_value(code, member, at)
    return code


def _run(function: Callable[..., Any], builder: Any, kinds: Any, codes: Any) -> Any:
    with emitting(builder):
        return function(*(unpack(builder, *pair) for pair in zip(kinds, codes, strict=True)))


def _type_of(value: Any) -> Any:
    if type(value) is tuple:
        return types.Tuple([_type_of(member) for member in value])
    return LaneType(type(value))


@cache
def _result_type(function: Callable[..., Any], kinds: tuple[LaneType, ...]) -> Any:
    """Found by a rehearsal, whose code is thrown away."""
    shape = ir.FunctionType(ir.VoidType(), [kind.llvm() for kind in kinds])
    scratch = ir.Function(ir.Module(), shape, "scratch")
    return _type_of(_run(function, ir.IRBuilder(scratch.append_basic_block()), kinds, scratch.args))


def _register(function: Callable[..., Any], *, needs_lanes: bool) -> None:
    class Template(AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, given: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
            kinds = tuple(map(spread, given))
            if keywords or not all(isinstance(kind, LaneType) for kind in kinds):
                return None
            if needs_lanes and all(isinstance(kind, _SCALARS) for kind in given):
                return None
            return _result_type(function, kinds)(*kinds)

    def emit(context: Any, builder: Any, signature: Any, codes: Any) -> Any:
        return pack(builder, _run(function, builder, signature.args, codes))

    infer_global(function, types.Function(Template))
    lower_builtin(function, types.VarArg(LaneType))(emit)


def formula(function: _Function) -> _Function:
    """Let kernels call `function`, or a `Composite` class, with positional arguments."""
    _register(function, needs_lanes=False)
    function.in_kernels = True  # type: ignore[attr-defined]
    return function


_OPERATORS = "add iadd sub isub mul imul truediv neg lt le gt ge eq ne and_ iand or_ ior xor invert"
for _name in _OPERATORS.split():
    _register(getattr(operator, _name), needs_lanes=True)
for _primitive in PRIMITIVES:
    _register(_primitive, needs_lanes=_primitive is abs)


@infer_getattr
class _Parts(AttributeTemplate):  # type: ignore[misc]
    key = LaneType

    def generic_resolve(self, owner: LaneType, name: str) -> Any:
        parts = getattr(owner.kind, "parts", {})
        return LaneType(parts[name]) if name in parts else None


@lower_getattr_generic(LaneType)  # type: ignore[untyped-decorator]
def _part(context: Any, builder: Any, owner: LaneType, code: Any, name: str) -> Any:
    return pack(builder, getattr(unpack(builder, owner, code), name))


def _some(_: Any, mask: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, codes: Any) -> Any:
        bits = ir.IntType(WIDTH)
        return builder.icmp_unsigned("!=", builder.bitcast(codes[0], bits), bits(0))

    return types.boolean(LaneType(Mask)), emit


def _lane(_: Any, lanes: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, codes: Any) -> Any:
        return builder.extract_element(*codes)

    return types.float32(LaneType(Lanes), types.intp), emit


some: Callable[[Mask], bool] = intrinsic(_some)
"""Whether any lane is true. Use it only to skip work that would change no lane, or a world's
result would depend on its neighbours."""
lane: Callable[[Lanes, int], float] = intrinsic(_lane)
"""The value in one lane."""
