"""Values in lanes: one 32-bit float for each of 16 worlds, all worked on by the same instruction.

These objects exist only while a kernel is compiled, when each operation on them emits LLVM code.
LLVM spreads the 16 floats over whatever registers the processor has. There is no `if` on a lane:
compute both sides, and choose with `where`.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias, TypeVar, dataclass_transform

from llvmlite import ir

WIDTH = 16
FLOATS, INTEGERS, BITS = (
    ir.VectorType(kind, WIDTH) for kind in (ir.FloatType(), ir.IntType(32), ir.IntType(1))
)

_FUSED = ("contract",)
_builders: list[Any] = []


@contextmanager
def emitting(builder: Any) -> Iterator[None]:
    """Send all operations on lanes to this LLVM builder."""
    _builders.append(builder)
    try:
        yield
    finally:
        _builders.pop()


def call_llvm(name: str, result: Any, *arguments: Any) -> Any:
    builder = _builders[-1]
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    function = builder.module.globals.get(name) or ir.Function(builder.module, kind, name)
    return builder.call(function, arguments)


class Mask:
    """A truth value for each lane."""

    def __init__(self, value: "bool | Mask | Any") -> None:
        if isinstance(value, bool):
            value = ir.Constant(BITS, [value] * WIDTH)
        self.code: Any = value.code if isinstance(value, Mask) else value

    if TYPE_CHECKING:  # a field of this type may be given a scalar

        def __get__(self, *_: object) -> "Mask": ...
        def __set__(self, _: object, value: "Mask | bool") -> None: ...

    def __and__(self, other: "Mask | bool") -> "Mask":
        return Mask(_builders[-1].and_(self.code, Mask(other).code))

    def __or__(self, other: "Mask | bool") -> "Mask":
        return Mask(_builders[-1].or_(self.code, Mask(other).code))

    def __xor__(self, other: "Mask | bool") -> "Mask":
        return Mask(_builders[-1].xor(self.code, Mask(other).code))

    def __invert__(self) -> "Mask":
        return self ^ True

    def __bool__(self) -> bool:
        raise TypeError("lanes cannot branch: use `where`, or `some` in a kernel")


class Lanes:
    """A float for each lane. Constants of 0 and 1 cost nothing, so a general formula is as quick
    on a sparse matrix as one written for it."""

    size = 1

    def __init__(self, value: "float | Lanes | Any") -> None:
        self.code: Any = value
        self._constant: float | None = None
        if isinstance(value, Lanes):
            self.code, self._constant = value.code, value._constant
        elif isinstance(value, int | float):
            self.code, self._constant = ir.Constant(FLOATS, [float(value)] * WIDTH), value

    if TYPE_CHECKING:  # a field of this type may be given a scalar

        def __get__(self, *_: object) -> "Lanes": ...
        def __set__(self, _: object, value: "Number") -> None: ...

    def __add__(self, other: "Number") -> "Lanes":
        other = Lanes(other)
        if 0 in (self._constant, other._constant):
            return other if self._constant == 0 else self
        return Lanes(_builders[-1].fadd(self.code, other.code, flags=_FUSED))

    def __sub__(self, other: "Number") -> "Lanes":
        return self + -Lanes(other)

    def __mul__(self, other: "Number") -> "Lanes":
        other = Lanes(other)
        if self._constant == 0 or other._constant == 1:
            return self
        if other._constant == 0 or self._constant == 1:
            return other
        return Lanes(_builders[-1].fmul(self.code, other.code, flags=_FUSED))

    def __truediv__(self, other: "Number") -> "Lanes":
        return Lanes(_builders[-1].fdiv(self.code, Lanes(other).code, flags=("arcp",)))

    def __neg__(self) -> "Lanes":
        known = self._constant
        return Lanes(_builders[-1].fneg(self.code, flags=_FUSED) if known is None else -known)

    def __abs__(self) -> "Lanes":
        return _builtin("fabs", self)

    __radd__, __rmul__ = __add__, __mul__

    def __rsub__(self, other: float) -> "Lanes":
        return Lanes(other) - self

    def __rtruediv__(self, other: float) -> "Lanes":
        return Lanes(other) / self

    def __lt__(self, other: "Number") -> Mask:
        return self._compare("<", other)

    def __le__(self, other: "Number") -> Mask:
        return self._compare("<=", other)

    def __gt__(self, other: "Number") -> Mask:
        return self._compare(">", other)

    def __ge__(self, other: "Number") -> Mask:
        return self._compare(">=", other)

    def __eq__(self, other: "Number") -> Mask:  # type: ignore[override]
        return self._compare("==", other)

    def __ne__(self, other: "Number") -> Mask:  # type: ignore[override]
        return ~(self == other)

    def _compare(self, relation: str, other: "Number") -> Mask:
        return Mask(_builders[-1].fcmp_ordered(relation, self.code, Lanes(other).code))

    def leaves(self) -> list["Lanes"]:
        return [self]

    @classmethod
    def assemble(cls, leaves: Iterator["Lanes"]) -> "Lanes":
        return next(leaves)


Number: TypeAlias = Lanes | float


@dataclass_transform(frozen_default=True)
class Composite:
    """Named lanes that go together, such as a vector. They add, subtract and scale leaf by leaf."""

    parts: ClassVar[dict[str, Any]]
    size: ClassVar[int]

    def __init_subclass__(cls) -> None:
        cls.parts = cls.__annotations__
        cls.size = sum(kind.size for kind in cls.parts.values())
        dataclass(frozen=True, eq=False, repr=False)(cls)

    def __post_init__(self) -> None:
        for name, kind in self.parts.items():
            if kind is Lanes:
                object.__setattr__(self, name, Lanes(getattr(self, name)))

    def __add__(self, other: Self) -> Self:
        return each(Lanes.__add__, self, other)

    def __sub__(self, other: Self) -> Self:
        return each(Lanes.__sub__, self, other)

    def __mul__(self, factor: Number) -> Self:
        return each(lambda leaf: leaf * factor, self)

    def __neg__(self) -> Self:
        return each(Lanes.__neg__, self)

    def leaves(self) -> list[Lanes]:
        return [leaf for name in self.parts for leaf in getattr(self, name).leaves()]

    @classmethod
    def assemble(cls, leaves: Iterator[Lanes]) -> Self:
        return cls(*(kind.assemble(leaves) for kind in cls.parts.values()))

    @classmethod
    def zero(cls) -> Self:
        return cls.assemble(iter([Lanes(0.0)] * cls.size))


Value = TypeVar("Value", bound=Lanes | Composite)


def each(function: Callable[..., Lanes], *values: Value) -> Value:
    """Apply `function` to the matching leaves of some values of one kind."""
    leaves = map(function, *(value.leaves() for value in values))
    result: Any = values[0].assemble(leaves)
    return result  # type: ignore[no-any-return]


def _builtin(name: str, value: Number) -> Lanes:
    return Lanes(call_llvm(f"llvm.{name}.v{WIDTH}f32", FLOATS, Lanes(value).code))


def where(mask: Mask | bool, yes: Number, no: Number) -> Lanes:
    return Lanes(_builders[-1].select(Mask(mask).code, Lanes(yes).code, Lanes(no).code))


def select(mask: Mask, yes: Value, no: Value) -> Value:
    """`where`, for composites."""
    return each(lambda one, other: where(mask, one, other), yes, no)


def minimum(a: Number, b: Number) -> Lanes:
    """`b`, where either is NaN; and likewise `maximum`."""
    return where(Lanes(a) < b, a, b)


def maximum(a: Number, b: Number) -> Lanes:
    return where(Lanes(a) > b, a, b)


def clip(value: Number, low: Number, high: Number) -> Lanes:
    """NaN becomes `low`."""
    return minimum(maximum(value, low), high)


def sqrt(value: Number) -> Lanes:
    return _builtin("sqrt", value)


def floor(value: Number) -> Lanes:
    return _builtin("floor", value)


PRIMITIVES = (Lanes, Mask, abs, where, select, minimum, maximum, clip, sqrt, floor)
