"""Writing a strategy out as a commented TOML file."""

import json
import re

import msgspec

from leitai_agents.strategy import DEFAULT, FOLDER, VERSION, Strategy

_SETTING = re.compile(r"(\w+) = (\S+)(.*)")


def write_out(strategy: Strategy) -> str:
    """The default strategy's file, comments and all, with the values of `strategy`."""
    values, section = msgspec.to_builtins(strategy), ""
    lines = [
        "# A Leitai strategy, named after this file. Delete any line to get the default back.",
        f"version = {VERSION}",
        f"description = {json.dumps(f'Based on {strategy.name}.', ensure_ascii=False)}",
        "",
    ]
    for line in (FOLDER / f"{DEFAULT}.toml").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            section = line[1 : line.index("]")]
        elif section and (setting := _SETTING.fullmatch(line)):
            key, _, comment = setting.groups()
            text = f"{key} = {json.dumps(values[section][key])}"
            indent = len(line) - len(comment.lstrip())
            line = f"{text:<{indent - 1}} {comment.lstrip()}" if comment else text
        if section:
            lines.append(line)
    return "\n".join(lines) + "\n"
