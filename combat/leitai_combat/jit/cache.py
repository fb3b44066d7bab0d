"""Where machine code is kept between runs.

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
from copy import copy
from importlib import import_module
from pathlib import Path
from typing import Any

import llvmlite.binding
import numba
import platformdirs
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from leitai_combat.errors import InputError

_CHECKSUM_BYTES = hashlib.sha256().digest_size
_CALLEES: dict[str, tuple[str, str, tuple[Any, ...]]] = {}
"""The module, the name and the argument types of each kernel that is loaded, by its symbol."""

if numba.config.DISABLE_JIT:
    raise InputError("NUMBA_DISABLE_JIT is set, but Leitai's kernels only run compiled: unset it")


def _record_symbol(record: Any) -> tuple[str, tuple[str]]:
    return "Record", (hashlib.sha256(record.name.encode()).hexdigest()[:16],)


# Numba names a record type in machine code by a number that each process counts out for itself.
# Kernels that two processes cached for different bodies could then share a name, and a third
# process would run one in place of the other.
numba.types.Record.mangling_args = property(_record_symbol)


class CachedKernel(CPUDispatcher):  # type: ignore[misc]
    """What `numba.njit` makes, but kept in the user's cache for as long as `source_key` holds.

    Numba copies a callee into its caller, and compiles it there all over again. These kernels call
    one another by a symbol instead, so each is compiled once.
    """

    def __init__(self, function: Callable[..., Any], source_key: str, **options: object) -> None:
        super().__init__(function, targetoptions={"nopython": True, **options})
        self._cache = _Cache(function, source_key)

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """One version serves for every constant that a caller may pass."""
        return super().get_call_template(tuple(map(numba.types.unliteral, arguments)), keywords)

    def add_overload(self, compiled: Any) -> None:
        super().add_overload(compiled)
        arguments, description = compiled.signature.args, copy(compiled.fndesc)
        address = compiled.library.get_pointer_to_function(description.mangled_name)
        description.mangled_name = symbol = self._cache.symbol(arguments, compiled.codegen)
        llvmlite.binding.add_symbol(symbol, address)
        _CALLEES[symbol] = (self.py_func.__module__, self.py_func.__name__, arguments)
        self.targetctx.remove_user_function(compiled.entry_point)
        self.targetctx.insert_user_function(compiled.entry_point, description)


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
            checksum, content = entry[:_CHECKSUM_BYTES], entry[_CHECKSUM_BYTES:]
            if checksum == hashlib.sha256(content).digest():
                callees, code = pickle.loads(content)
                for module, name, arguments in callees.values():
                    getattr(import_module(module), name).compile(arguments)
                if callees.keys() <= _CALLEES.keys():
                    return CompileResult._rebuild(context, *code)
        context.refresh()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # addresses, which hold in this process only
            return
        symbols = (function.name for function in compiled.library._final_module.functions)
        callees = {symbol: _CALLEES[symbol] for symbol in symbols if symbol in _CALLEES}
        path, content = (
            self._path(signature, compiled.codegen),
            dumps((callees, compiled._reduce())),
        )
        draft = path.with_suffix(f".{uuid.uuid4().hex}")
        with suppress(OSError):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            try:
                draft.write_bytes(hashlib.sha256(content).digest() + content)
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)

    def symbol(self, signature: Any, codegen: Any) -> str:
        """A name after all that the code is made of."""
        tools = (sys.implementation.cache_tag, numba.__version__, llvmlite.__version__)
        kinds = [_spell(kind) for kind in signature]
        made_of = repr((self._identity, tools, codegen.magic_tuple(), kinds))
        return f"{self._name}_{hashlib.sha256(made_of.encode()).hexdigest()[:32]}"

    def _path(self, signature: Any, codegen: Any) -> Path:
        folder = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_path("leitai")
        return Path(folder, "kernels", f"{self.symbol(signature, codegen)}.bin")


def _spell(kind: Any) -> object:
    """A Numba type, with the names of a named tuple's fields, which its own name leaves out."""
    if isinstance(kind, numba.types.BaseTuple):
        return kind.name.partition("(")[0], getattr(kind, "fields", ()), [*map(_spell, kind)]
    return kind.name
