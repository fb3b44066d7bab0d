"""Where machine code is kept between runs. This is the one place that reaches into Numba.

An entry is one file, named after all that made its code, and headed by its own checksum. There is
no index for two processes to disagree about, a damaged entry is a miss, and a cache that cannot be
written is done without.
"""

import hashlib
import os
import pickle
import sys
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba
import platformdirs
from numba.core.caching import NullCache
from numba.core.ccallback import CFunc
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from leitai_combat.errors import InputError

_CHECKSUM_BYTES = hashlib.sha256().digest_size

if numba.config.DISABLE_JIT:
    raise InputError("NUMBA_DISABLE_JIT is set, but Leitai's kernels only run compiled: unset it")


def _record_symbol(record: Any) -> tuple[str, tuple[str]]:
    return "Record", (hashlib.sha256(record.name.encode()).hexdigest()[:16],)


# Numba names a record type in machine code by a number that each process counts out for itself.
# Kernels that two processes cached for different bodies could then share a name, and a third
# process would run one in place of the other.
numba.types.Record.mangling_args = property(_record_symbol)


class _Cache(NullCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any], source_key: str) -> None:
        self._name = function.__name__
        self._identity = (function.__module__, function.__qualname__, source_key)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Code that is compiled already needs only Numba's runtime. Importing all that it could
        compile, SciPy included, would be a quarter of the wait for a bout."""
        rtsys.initialize(context)
        with suppress(OSError, AttributeError, ImportError):  # unreadable, or its types have moved
            entry = self._path(signature, context.codegen()).read_bytes()
            checksum, code = entry[:_CHECKSUM_BYTES], entry[_CHECKSUM_BYTES:]
            if checksum == hashlib.sha256(code).digest():
                return CompileResult._rebuild(context, *pickle.loads(code))
        context.refresh()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # addresses, which hold in this process only
            return
        path, code = self._path(signature, compiled.codegen), dumps(compiled._reduce())
        draft = path.with_suffix(f".{uuid.uuid4().hex}")
        with suppress(OSError):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            try:
                draft.write_bytes(hashlib.sha256(code).digest() + code)
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)

    def _path(self, signature: Any, codegen: Any) -> Path:
        tools = (sys.implementation.cache_tag, numba.__version__, llvmlite.__version__)
        kinds = [_spell(kind) for kind in getattr(signature, "args", signature)]
        made_of = repr((self._identity, tools, codegen.magic_tuple(), kinds))
        folder = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_path("leitai")
        digest = hashlib.sha256(made_of.encode()).hexdigest()[:32]
        return Path(folder, "kernels", f"{self._name}-{digest}.bin")


def _spell(kind: Any) -> object:
    """A Numba type, with the names of a named tuple's fields, which its own name leaves out."""
    if isinstance(kind, numba.types.BaseTuple):
        return kind.name.partition("(")[0], getattr(kind, "fields", ()), [*map(_spell, kind)]
    return kind.name


def cached_function(function: Callable[..., Any], source_key: str, **options: object) -> Any:
    """`numba.njit`, with its code kept in the user's cache for as long as `source_key` holds."""
    compiled = numba.njit(function, **options)
    compiled._cache = _Cache(function, source_key)
    return compiled


def cached_callback(function: Callable[[], float], source_key: str) -> Any:
    """The same for `numba.cfunc`."""
    compiled: Any = CFunc(function, ((), numba.float64), locals={}, options={})
    compiled._cache = _Cache(function, source_key)
    compiled.compile()
    return compiled
