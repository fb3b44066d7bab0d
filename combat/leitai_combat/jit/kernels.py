"""Compiled kernels, and the MuJoCo functions that they may call without the GIL."""

import hashlib
import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite.binding
import mujoco
import numba
from numba.core import event

from leitai_combat.arrays import Floats
from leitai_combat.jit.cache import cached_callback, cached_function

COMPILING = "Compiling for this machine. That happens once, and takes about a minute."

_Function = TypeVar("_Function", bound=Callable[..., Any])
_EXPECTING_DIVERGENCE = ContextVar("expecting_divergence", default=False)
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False}


def _stage(name: str) -> Callable[[int, int], None]:
    """A MuJoCo function of (model, data), for kernels to call with their `_address`."""
    function = numba.types.ExternalFunction(name, numba.void(numba.intp, numba.intp))
    return cast(Callable[[int, int], None], function)


mj_step = _stage("mj_step")
mj_kinematics = _stage("mj_kinematics")
mj_com_pos = _stage("mj_comPos")
mj_com_vel = _stage("mj_comVel")
mj_subtree_vel = _stage("mj_subtreeVel")


def kernel(function: _Function) -> _Function:
    """Compile `function` on first use, to be inlined in the kernels that call it.

    A kernel allocates nothing, so it needs no reference counts, which would otherwise cost more
    than the arithmetic. It releases the GIL.
    """
    return _compile(function, inline=True)


def large_kernel(function: _Function) -> _Function:
    """A kernel that is called instead: inlining it would cost seconds of compiling."""
    return _compile(function, inline=False)


def _compile(function: _Function, *, inline: bool) -> _Function:
    """Machine code is kept until an edit to the kernel's file, or to the kernels and constants
    that the file imports."""
    digest = hashlib.sha256(
        Path(function.__code__.co_filename).read_bytes() + repr(_OPTIONS).encode()
    )
    for name, value in function.__globals__.items():
        if _is_constant(value):
            digest.update(f"{name}={value}".encode())
        elif hasattr(value, "source_key") and value.__module__ != function.__module__:
            digest.update(value.source_key.encode())
    key = digest.hexdigest()[:16]
    compiled = cached_function(function, key, forceinline=inline, **_OPTIONS)
    compiled.source_key = key
    return cast(_Function, compiled)


def _is_constant(value: object) -> bool:
    return all(map(_is_constant, value)) if type(value) is tuple else isinstance(value, int | float)


def specialise(function: _Function, *arguments: object) -> _Function:
    """A kernel's code for arguments of exactly these types, which it then takes unchecked.

    Checking the types of nested tuples takes longer than a control step does.
    """
    return cast(_Function, cast(Any, function).compile(tuple(map(numba.typeof, arguments))))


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


@cache
def link_mujoco() -> None:
    """Let kernels call MuJoCo, send its warnings to `logging` instead of a stray log file."""
    patterns = {"darwin": "libmujoco.*.dylib", "win32": "mujoco.dll"}
    library = next(Path(mujoco.__file__).parent.glob(patterns.get(sys.platform, "libmujoco.so.*")))
    llvmlite.binding.load_library_permanently(str(library))
    if mujoco.get_mju_user_warning() is None:
        mujoco.set_mju_user_warning(_log_warning)


def _log_warning(message: str) -> None:
    level = logging.DEBUG if _EXPECTING_DIVERGENCE.get() else logging.WARNING
    logging.getLogger("leitai.mujoco").log(level, "MuJoCo: %s", message)


@contextmanager
def expect_divergence() -> Iterator[None]:
    """Keep this thread's warnings quiet, while it tries plans of which some are bound to fail."""
    token = _EXPECTING_DIVERGENCE.set(True)
    try:
        yield
    finally:
        _EXPECTING_DIVERGENCE.reset(token)


@cache
def stop_profiler() -> object:
    """MuJoCo spends a twentieth of a rollout reading the clock, so give it one that stands still.

    A script's own clock is left alone. The result must outlive every step, which caching sees to.
    """
    clock = cached_callback(lambda: 0.0, "clock")
    if mujoco.get_mjcb_time() is None:
        mujoco.set_mjcb_time(clock.ctypes)
    return clock


@kernel
def copy(source: Floats, to: Floats) -> None:
    """`to[:] = source`, which would allocate."""
    for index in range(len(to)):
        to[index] = source[index]
