"""A hash of a user's registered code, with every value that it can reach.

Python keeps no such hash, and pickles differ from run to run. So this walks what pickle would,
through functions, classes and the user's own modules, and stops at libraries. Code that may read
anything else, such as a file or the clock, has no fingerprint.
"""

import dis
import hashlib
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

_OURS = frozenset({"leitai", "leitai_agents", "leitai_combat", "leitai_server"})
_COMPUTING = _OURS | {
    *("abc", "bisect", "builtins", "cmath", "collections", "contextlib", "copy", "copyreg"),
    *("dataclasses", "enum", "functools", "heapq", "itertools", "math", "operator", "random"),
    *("statistics", "types", "typing", "_abc", "_collections", "_functools", "_operator"),
    *("msgspec", "mujoco", "numpy", "scipy"),
}
"""Libraries that only compute, but for the names below. The engine's hash has their versions."""
_READING = re.compile(
    r"(load|read)(_\w+|txt|mat)?|from(file|regex|_\w+_path)|genfromtxt|(open_)?memmap"
    r"|open|input|eval|exec|globals|__import__|__globals__"
)
_PLAIN = (type(None), type(...), bool, int, float, complex, str)
_BOOKKEEPING = frozenset(
    {
        *("__builtins__", "__cached__", "__file__", "__loader__", "__path__", "__spec__"),
        *("__annotations__", "__dict__", "__doc__", "__firstlineno__", "__module__"),
        *("__slotnames__", "__warningregistry__", "__weakref__", "_abc_impl"),
    }
)
"""What Python itself keeps in modules and classes."""


class OpaqueCodeError(Exception):
    """Code has no fingerprint. The message says what it uses."""


@dataclass(frozen=True)
class Fingerprint:
    digest: str
    modules: frozenset[str]
    """The user's own, whose present values it covers. A fresh import might give others."""


def fingerprint(code: object) -> Fingerprint:
    walk = _Walk()
    try:
        return Fingerprint(digest=walk.hash(code).hex(), modules=frozenset(walk.modules))
    except OpaqueCodeError:
        raise
    except Exception as error:  # an object may refuse to be taken apart in any way
        raise OpaqueCodeError(f"a value that cannot be compared ({error})") from None


class _Walk:
    def __init__(self) -> None:
        self.modules: set[str] = set()
        self._seen: dict[int, tuple[int, object]] = {}
        """By id, each object's turn, and the object, so that its id is not given to another."""

    def hash(self, value: object) -> bytes:
        if type(value) in _PLAIN:
            return hashlib.sha256(ascii(value).encode()).digest()
        if type(value) is bytes:
            return hashlib.sha256(b"\0" + value).digest()
        if type(value) is tuple:
            return hashlib.sha256(b"\1" + b"".join(map(self.hash, value))).digest()
        if id(value) in self._seen:
            return self.hash(("again", self._seen[id(value)][0]))
        self._seen[id(value)] = len(self._seen), value
        return self.hash((type(value).__name__, *self._parts(value)))

    def _parts(self, value: Any) -> tuple[object, ...]:
        if type(value) is list:
            return tuple(value)
        if type(value) in (dict, MappingProxyType):
            return tuple(value.items())
        if type(value) in (set, frozenset):
            return tuple(sorted(map(self.hash, value)))
        match value:
            case ModuleType():
                return _members(value) if self._is_users(value.__name__) else (value.__name__,)
            case type() if self._is_users(value.__module__):
                return value.__qualname__, type(value), value.__bases__, _members(value)
            case type():
                return self._name(value.__module__, value.__qualname__)
            case FunctionType():
                return self._function(value)
            case CodeType():
                return _instructions(value)
            case staticmethod() | classmethod():
                return (value.__func__,)
            case property():
                return value.fget, value.fset, value.fdel
        reduced = value.__reduce_ex__(4)
        if isinstance(reduced, str):
            return self._name(getattr(value, "__module__", type(value).__module__), reduced)
        return tuple(tuple(part) if isinstance(part, Iterator) else part for part in reduced)

    def _function(self, function: FunctionType) -> tuple[object, ...]:
        code, scope = function.__code__, function.__globals__
        cells = tuple(cell.cell_contents for cell in function.__closure__ or ())
        values = (function.__defaults__, function.__kwdefaults__, cells)
        if not self._is_users(module := scope.get("__name__") or "__main__"):
            return *self._name(module, function.__qualname__), *(values if cells else ())
        used = {}
        for step in _steps(code):
            if step.opname == "IMPORT_NAME" and step.argval.partition(".")[0] not in _COMPUTING:
                raise OpaqueCodeError(f"an import of {step.argval or '.'} within a function")
            if step.opcode in dis.hasname and _READING.fullmatch(step.argval):
                raise OpaqueCodeError(step.argval)
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval in scope:
                used[step.argval] = scope[step.argval]
        return code, *values, used, vars(function)

    def _name(self, module: str, name: str) -> tuple[str, str]:
        """Of something in a library that only computes."""
        if self._is_users(module) or _READING.fullmatch(name.rpartition(".")[2]):
            raise OpaqueCodeError(f"{module}.{name}")
        return module, name

    def _is_users(self, module: str) -> bool:
        """False for a library that only computes, and an error for any other library."""
        if (package := module.partition(".")[0]) in _COMPUTING:
            return False
        file = Path(getattr(sys.modules.get(module), "__file__", None) or "a prompt.py")
        installed = not {"site-packages", "dist-packages"}.isdisjoint(file.parts)
        is_library = installed or package in sys.stdlib_module_names or file.suffix != ".py"
        if is_library and module != "__main__":
            raise OpaqueCodeError(module)
        self.modules.add(module)
        return True


def _members(holder: object) -> tuple[object, ...]:
    return tuple(item for item in vars(holder).items() if item[0] not in _BOOKKEEPING)


def _instructions(code: CodeType) -> tuple[object, ...]:
    """All but its file and line numbers."""
    counts = (code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_flags)
    names = (code.co_names, code.co_varnames, code.co_freevars, code.co_cellvars)
    return sys.version, code.co_code, code.co_consts, code.co_exceptiontable, counts, names


def _steps(code: CodeType) -> Iterator[dis.Instruction]:
    """With those of the functions and comprehensions within it."""
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _steps(constant)
