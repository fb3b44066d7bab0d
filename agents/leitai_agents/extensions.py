"""The registers in which strategies find, by name, code that a Python user supplied."""

from collections.abc import Collection, Iterable
from typing import Any, TypeVar

from leitai_combat.errors import InputError
from leitai_combat.files.names import check_name
from leitai_combat.files.settings import fold

_Code = TypeVar("_Code")


class Register(dict[str, _Code]):
    """Classes or functions of one `kind`. Names that are `reserved` belong to compiled code."""

    def __init__(self, kind: str, reserved: Collection[str] = ()) -> None:
        super().__init__()
        self.kind, self._reserved = kind, reserved
        REGISTERS[kind] = self

    def add(self, name: str, code: _Code) -> None:
        """A name keeps what took it first, though a notebook may define that afresh."""
        if not (isinstance(name, str) and f"_{fold(name)}".isidentifier()):
            raise InputError(f"a {self.kind}'s name is letters, digits and _, not {name!r:.80}")
        check_name(name, f"a {self.kind}'s name")
        if not callable(code):
            raise InputError(f"the {self.kind} {name!r} must be callable, not {code!r:.80}")
        if fold(name) in self._reserved or _origin(self.get(fold(name), code)) != _origin(code):
            raise InputError(f"the {self.kind} name {name!r} is taken")
        self[fold(name)] = code

    def own(self, names: Iterable[str | None]) -> dict[tuple[str, str], _Code]:
        """Those of `names` that a user registered, by kind and name."""
        return {
            (self.kind, name): self[name]
            for name in filter(None, names)
            if name in self and not _origin(self[name])[0].startswith("leitai_agents.")
        }


REGISTERS: dict[str, Register[Any]] = {}


def _origin(code: object) -> tuple[str, str]:
    named = code if hasattr(code, "__name__") else type(code)
    return str(named.__module__), str(getattr(named, "__name__", ""))
