"""Where machine code is kept between runs. This is the one place that reaches into Numba."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core.caching import FunctionCache
from numba.core.ccallback import CFunc
from numba.core.runtime import rtsys


def _record_symbol(record: Any) -> tuple[str, tuple[str]]:
    return "Record", (hashlib.sha256(record.name.encode()).hexdigest()[:16],)


# Numba names a record type in machine code by a number that each process counts out for itself.
# Kernels that two processes cached for different bodies could then share a name, and a third
# process would run one in place of the other.
numba.types.Record.mangling_args = property(_record_symbol)


class _Cache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any], folder: str) -> None:
        chosen = numba.config.CACHE_DIR
        numba.config.CACHE_DIR = str(
            Path(chosen or platformdirs.user_cache_path("leitai")) / folder
        )
        try:
            super().__init__(function)
        finally:
            numba.config.CACHE_DIR = chosen

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba's own first imports all that it could compile, SciPy included, which is a quarter
        of the wait for a bout. Code that is compiled already needs only the runtime."""
        rtsys.initialize(context)
        return self._load_overload(signature, context)


def cached_function(function: Callable[..., Any], folder: str, **options: object) -> Any:
    """`numba.njit`, with its code in this `folder` of the user's cache."""
    compiled = numba.njit(function, **options)
    compiled._cache = _Cache(function, folder)
    return compiled


def cached_callback(function: Callable[[], float], folder: str) -> Any:
    """The same for `numba.cfunc`."""
    compiled: Any = CFunc(function, ((), numba.float64), locals={}, options={})
    compiled._cache = _Cache(function, folder)
    compiled.compile()
    return compiled
