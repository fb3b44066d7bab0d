"""Writing a strategy out as a commented TOML file, and a first bot."""

import json
import os
import re
import tomllib
from pathlib import Path
from typing import Any

from leitai_agents.strategy.schema import (
    BEHIND_BOTS,
    BUILT_IN,
    DEFAULT,
    FOLDER,
    VERSION,
    Strategy,
    as_table,
)
from leitai_agents.terms import TERMS
from leitai_combat.files.settings import fold

_SETTING = re.compile(r"(\w+) = (\S+)(.*)")
_TREE = "[blend]"


def starting_point(strategy: Strategy, folder: Path) -> str:
    """A file to be edited and saved in `folder`, from which it names any graph file."""
    graph = strategy.graph.source
    named = graph if isinstance(graph, str) else os.path.relpath(graph.name, folder)
    body = (
        strategy.body.name
        if strategy.body.built_in
        else os.path.relpath(strategy.body.path, folder)
    )
    about = {"description": f"Based on {strategy.name}.", "body": body}
    if strategy.policy is not None:
        about["policy"] = os.path.relpath(strategy.policy.path, folder)
    return write_out(strategy, named, about)


def first_bot(behind: str | None, folder: Path) -> str:
    """A script to be edited and saved in `folder`, from which it names any strategy file."""
    text = Path(__file__).with_name("first_bot.py.txt").read_text(encoding="utf-8")
    if behind is None:
        return text
    named = fold(behind) if fold(behind) in BUILT_IN else os.path.relpath(behind.strip(), folder)
    return text.replace(f'# STRATEGY = "{BEHIND_BOTS}"', f"STRATEGY = {_toml(named)}")


def write_out(strategy: Strategy, graph: str, about: dict[str, str]) -> str:
    """The default strategy's file, comments and all, with the values of `strategy`."""
    values, section = as_table(strategy), ""
    values["graph"]["source"] = graph
    lines = [
        "# A Leitai strategy. Delete any line to get the default back.",
        *(_pair(*item) for item in ({"version": VERSION} | about).items()),
        "",
    ]
    settings, tree = (FOLDER / f"{DEFAULT}.toml").read_text(encoding="utf-8").split(_TREE)
    for line in settings.splitlines():
        if line.startswith("["):
            section = line[1 : line.index("]")]
        elif section and (setting := _SETTING.fullmatch(line)):
            key, _, comment = setting.groups()
            text, indent = (
                f"{key} = {_toml(values[section][key])}",
                len(line) - len(comment.lstrip()),
            )
            line = f"{text:<{indent - 1}} {comment.lstrip()}" if comment else text
        if section == "weights" and not line:
            lines += [
                _pair(*item) for item in sorted(values[section].items()) if item[0] not in TERMS
            ]
        if section:
            lines.append(line)
    for name, inherited in tomllib.loads(tree).items():  # what is left out would come from these
        for field in sorted(inherited.keys() - values["blend"][name].keys()):
            values["blend"][name][field] = getattr(strategy.blend[name], field)
    lines += [_TREE, *(_pair(name, node) for name, node in values["blend"].items())]
    return "\n".join(lines) + "\n"


def write_table(table: dict[str, Any]) -> str:
    """Any table, with one line for each of its keys."""
    return "".join(f"{_pair(*item)}\n" for item in table.items())


def _toml(value: Any) -> str:
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_toml, value)) + "]"
    if isinstance(value, dict):
        return "{ " + ", ".join(_pair(*item) for item in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _pair(key: str, value: Any) -> str:
    return f"{key if re.fullmatch(r'[a-z0-9_]+', key) else _toml(key)} = {_toml(value)}"
