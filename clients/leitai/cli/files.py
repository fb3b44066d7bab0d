"""`leitai new` and `leitai check`: starting and validating the files that people write."""

import os
from pathlib import Path

from leitai_combat.errors import InputError
from leitai_combat.files.names import check_name, default_name, printable


def new(name: str, /, *, from_: str | None = None) -> None:
    """Write a commented strategy or bot to start from.

    Parameters
    ----------
    name
        The new file's name or path. One that ends in ".py" is a bot. Otherwise ".toml" is added
        if it is missing.
    from_
        The built-in strategy or the file whose values it starts with: balanced by default. A bot
        sits behind it, or by default behind guard.
    """
    from leitai_agents.strategy.schema import DEFAULT, Bot, load_strategy
    from leitai_agents.strategy.template import first_bot, starting_point
    from leitai_combat.files.outputs import replace_file

    if not Path(name.strip()).name:
        raise InputError("name: must not be empty")
    path = Path(name.strip())
    if path.suffix.lower() not in (".toml", ".py"):
        path = path.with_name(f"{path.name}.toml")
    check_name(default_name(path.stem), "name")
    if isinstance(strategy := load_strategy(DEFAULT if from_ is None else from_), Bot):
        raise InputError(f"--from: {from_} is a bot; give a strategy, or copy the file")
    is_bot = path.suffix.lower() == ".py"
    text = first_bot(from_, path.parent) if is_bot else starting_point(strategy, path.parent)
    if os.path.lexists(path):
        raise InputError(f"{path}: exists already, and was left as it is")
    replace_file(path, text.encode())
    print(printable(f"Wrote {path}. Try it: leitai fight {path} balanced"))


def check(file: str, /, *, rules: str | None = None) -> None:
    """Validate a strategy, bot, policy, graph, body, rules or tournament file, or an entry.

    It runs no bot's code.

    Parameters
    ----------
    file
        The file, or the name of a built-in strategy, graph or body.
    rules
        The rules under which to work out a strategy's planning budget.
    """
    from leitai.checks import describe
    from leitai_combat.rules import load_rules

    print(printable(f"{file}: {describe(file, load_rules(rules))}"))
