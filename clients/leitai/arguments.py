"""The arguments of Python calls as plain values, or an error that names the mistake."""

import operator
import os
from numbers import Real
from pathlib import Path
from typing import Any

from leitai_agents.strategy.schema import Strategy, load_strategy
from leitai_combat.errors import InputError
from leitai_combat.rules import Rules, load_rules


def as_int(name: str, value: Any) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise InputError(f"{name}: must be a whole number, not {value!r:.60}") from None


def as_float(name: str, value: object) -> float:
    if not isinstance(value, Real):
        raise InputError(f"{name}: must be a number, not {value!r:.60}")
    return float(value)


def as_path(name: str, value: object) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise InputError(f"{name}: must be the path of a file, not {value!r:.60}")
    return Path(value)


def as_strategy(fighter: object) -> Strategy:
    if isinstance(fighter, Strategy):
        return fighter
    if isinstance(fighter, str | os.PathLike):
        return load_strategy(fighter)
    mistake = f"a fighter is a strategy, its name or its file, not {fighter!r:.60}"
    if callable(fighter):
        mistake += "; to steer one from a function, use `coach=` or `leitai.gym_env`"
    raise InputError(mistake)


def as_rules(rules: object, seconds: float | None) -> Rules:
    if not (rules is None or isinstance(rules, Rules | str | os.PathLike)):
        raise InputError(f"rules: must be `Rules`, their name or their file, not {rules!r:.60}")
    loaded = rules if isinstance(rules, Rules) else load_rules(rules)
    return loaded.lasting(None if seconds is None else as_float("seconds", seconds))


def check_callback(name: str, value: object) -> None:
    if not (value is None or callable(value)):
        raise InputError(f"{name}: must be a function, not {value!r:.60}")
