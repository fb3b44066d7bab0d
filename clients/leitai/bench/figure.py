"""One measured number."""

import operator
from typing import Literal

import msgspec

_HOLDS = {"<": operator.lt, "<=": operator.le, ">=": operator.ge, ">": operator.gt}


class Figure(msgspec.Struct, frozen=True):
    """A measurement, and the bound that it is meant to keep, if it has one."""

    name: str
    value: float
    unit: str = ""
    goal: tuple[Literal["<", "<=", ">=", ">"], float] | None = None

    @property
    def met(self) -> bool | None:
        return None if self.goal is None else bool(_HOLDS[self.goal[0]](self.value, self.goal[1]))
