"""`leitai new` and `leitai check`: starting and validating the files that people write."""

import os
from pathlib import Path

from leitai_combat.errors import InputError
from leitai_combat.files.names import check_name, default_name, printable


def new(name: str, /, *, from_: str = "balanced") -> None:
    """Write a commented strategy file to start from.

    Parameters
    ----------
    name
        The new strategy's name or path. ".toml" is added if it is missing.
    from_
        The built-in strategy or the file whose values it starts with.
    """
    from leitai_agents.strategy.schema import load_strategy
    from leitai_agents.strategy.template import starting_point
    from leitai_combat.files.outputs import replace_file

    if not Path(name.strip()).name:
        raise InputError("name: must not be empty")
    path = Path(name.strip())
    path = path if path.suffix.lower() == ".toml" else path.with_name(f"{path.name}.toml")
    check_name(default_name(path.stem), "name")
    text = starting_point(load_strategy(from_), path.parent)
    if os.path.lexists(path):
        raise InputError(f"{path}: exists already, and was left as it is")
    replace_file(path, text.encode())
    print(printable(f"Wrote {path}. Try it: leitai fight {path} balanced"))


def check(file: str, /, *, rules: str | None = None) -> None:
    """Validate a strategy, graph, body, rules or tournament file, or an entry's folder or zip.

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
