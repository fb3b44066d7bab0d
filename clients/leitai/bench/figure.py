"""One measured number."""

import operator
from typing import Literal, TypeAlias

import msgspec

_HOLDS = {"<": operator.lt, "<=": operator.le, ">=": operator.ge, ">": operator.gt}


Goal: TypeAlias = tuple[Literal["<", "<=", ">=", ">"], float] | None


class Figure(msgspec.Struct, frozen=True):
    """A measurement, and the bound that it is meant to keep, if it has one."""

    name: str
    value: float
    unit: str = ""
    goal: Goal = None

    @property
    def met(self) -> bool | None:
        return None if self.goal is None else bool(_HOLDS[self.goal[0]](self.value, self.goal[1]))
