"""Names for the kinds of NumPy array, and named tuples of arrays."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Singles: TypeAlias = NDArray[np.float32]
Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]
Record: TypeAlias = Any
"""A NumPy record, or an array of them. Kernels read and write its fields by name."""

_Fields = TypeVar("_Fields", bound=NamedTuple)


def fieldwise(function: Callable[..., Any], *records: _Fields) -> _Fields:
    """The record whose every field is `function` of that field of each of `records`."""
    return records[0]._make(map(function, *records))
