"""The share of planning time that is spent inside MuJoCo.

Kernels find MuJoCo's functions by name when they are loaded. In a new process, before any has
been, those names are pointed at wrappers that read the clock on either side of the real call.
"""

import ctypes
import time
from typing import Any

import llvmlite.binding
import numba
import numpy as np

from leitai_agents.agent import Agent
from leitai_agents.strategy import load_strategy
from leitai_combat.compiled import Ints, link_mujoco
from leitai_combat.rules import Rules
from leitai_server.bout import Bout

_SECONDS, _NANOSECONDS, _TOTAL = range(3)


def share_inside_mujoco(rules: Rules, seed: int) -> float:
    """In per cent, over one bout of `balanced` against itself. Run it in a process of its own."""
    link_mujoco()
    watch = np.zeros(3, dtype=np.int64)
    wrappers = {name: _timed(name, watch) for name in ("mj_step", "mj_kinematics")}
    for name, wrapper in wrappers.items():
        llvmlite.binding.add_symbol(name, wrapper.address)
    bout, thinking, think = Bout([load_strategy("balanced")] * 2, rules, seed), 0, Agent.think

    def timed_think(*arguments: Any) -> dict[str, Any]:
        nonlocal thinking
        began = time.perf_counter_ns()
        notes = think(*arguments)
        thinking += time.perf_counter_ns() - began
        return notes

    bout.tick()
    watch[_TOTAL], Agent.think = 0, timed_think  # type: ignore[method-assign, assignment]
    while not bout.over:
        bout.tick()
    return 100 * int(watch[_TOTAL]) / thinking


def _timed(name: str, watch: Ints) -> Any:
    """A C function that calls MuJoCo's, and adds the nanoseconds that took to `watch`."""
    pair = (ctypes.c_ssize_t, ctypes.c_ssize_t)
    real = ctypes.CFUNCTYPE(None, *pair)(llvmlite.binding.address_of_symbol(name))
    read_clock = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int, ctypes.c_ssize_t)(
        ("clock_gettime", ctypes.CDLL(None))
    )
    identity = ctypes.CFUNCTYPE(ctypes.POINTER(ctypes.c_int64), *pair, ctypes.c_size_t)(
        ("memmove", ctypes.CDLL(None))  # returns its first argument: an address, as a pointer
    )
    clock, address = time.CLOCK_MONOTONIC, watch.ctypes.data

    def wrapper(model: int, data: int) -> None:
        cells = identity(address, address, 0)
        read_clock(clock, address)
        began = cells[_SECONDS] * 10**9 + cells[_NANOSECONDS]
        real(model, data)
        read_clock(clock, address)
        cells[_TOTAL] += cells[_SECONDS] * 10**9 + cells[_NANOSECONDS] - began

    return numba.cfunc(numba.void(numba.intp, numba.intp))(wrapper)
