"""Names for the kinds of NumPy array."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Singles: TypeAlias = NDArray[np.float32]
Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]
Record: TypeAlias = Any
"""A NumPy record, or an array of them. Kernels read and write its fields by name."""
