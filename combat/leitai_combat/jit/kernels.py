"""Kernels: Python functions that Numba compiles on first use.

A kernel allocates nothing, so it needs no reference counts, which would otherwise cost more than
the arithmetic. It releases the GIL.
"""

import hashlib
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from numba.core import event
from numba.extending import register_jitable

from leitai_combat.jit.cache import CachedKernel

COMPILING = "Compiling for this machine. That happens once, and takes about half a minute."

_Function = TypeVar("_Function", bound=Callable[..., Any])
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: _Function) -> _Function:
    """For Python and other kernels to call. Its machine code is cached."""
    key = _package_key() + _source_key(function.__module__)
    compiled = CachedKernel(function, key, nogil=True, **_OPTIONS)
    compiled.in_kernels = True
    return cast(_Function, compiled)


def inline(function: _Function) -> _Function:
    """Compiled into the kernels that call it. To Python it stays the plain function."""
    register_jitable(forceinline=True, **_OPTIONS)(function)
    function.in_kernels = True  # type: ignore[attr-defined]
    return function


@cache
def _package_key() -> str:
    sources = (path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    return hashlib.sha256(b"".join(sources)).hexdigest()


@cache
def _source_key(module: str) -> str:
    """Changes with an edit to a module, or to the constants and the code that it imports."""
    names = vars(sys.modules[module])
    digest = hashlib.sha256(Path(names["__file__"]).read_bytes())
    for name, value in list(names.items()):
        if _is_constant(value):
            digest.update(f"{name}={value}".encode())
        elif getattr(value, "in_kernels", False) and value.__module__ != module:
            digest.update(_source_key(value.__module__).encode())
    return digest.hexdigest()


def _is_constant(value: object) -> bool:
    return all(map(_is_constant, value)) if type(value) is tuple else isinstance(value, int | float)


@contextmanager
def on_compile(notify: Callable[[], None]) -> Iterator[None]:
    """Call `notify` whenever a kernel is about to be compiled, rather than read from the cache."""

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            notify()

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
