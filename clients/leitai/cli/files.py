"""`leitai new` and `leitai check`: starting and validating the files that people write."""

from pathlib import Path

from leitai_combat.errors import InputError


def new(name: str, /, *, from_: str = "balanced") -> None:
    """Write a commented strategy file to start from.

    Parameters
    ----------
    name
        The new strategy's name or path. ".toml" is added if it is missing.
    from_
        The built-in strategy or the file whose values it starts with.
    """
    from leitai_agents.strategy import load_strategy
    from leitai_agents.template import starting_point

    if not Path(name.strip()).name:
        raise InputError("name: must not be empty")
    path = Path(name.strip())
    path = path if path.suffix.lower() == ".toml" else path.with_name(f"{path.name}.toml")
    text = starting_point(load_strategy(from_), path.parent)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise InputError(f"{path}: exists already, and was left as it is") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
    print(f"Wrote {path}. Try it: leitai fight {path} balanced")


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

    print(f"{file}: {describe(file, load_rules(rules))}")
