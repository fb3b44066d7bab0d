"""Reading a bot's Python file without running it."""

import ast
import re
import warnings
from contextlib import suppress
from types import CodeType

import msgspec

from leitai_combat.errors import InputError
from leitai_combat.files.settings import decode_text

SUFFIX = ".py"
STRATEGY = "STRATEGY"
"""The variable in which a bot may name the strategy that it sits behind."""

_ACT = re.compile(r"^(def\s+act\s*\(|act\s*=)", re.MULTILINE)


class Script(msgspec.Struct, frozen=True):
    file: str
    """What tracebacks call it."""
    source: str

    def compile(self) -> CodeType:
        return compile(self.source, self.file, "exec", dont_inherit=True)


def is_bot(content: bytes) -> bool:
    """Whether a Python file is meant as a bot, even if it has mistakes."""
    with suppress(InputError):
        return bool(_ACT.search(_text(content, "")))
    return bool(_ACT.search(content.decode("latin-1")))


def read_script(content: bytes, file: str) -> tuple[Script, str | None]:
    """With the strategy that it names, if any. It may come from anyone."""
    script = Script(file=file, source=_text(content, file))
    try:
        with warnings.catch_warnings(action="ignore"):  # they are given when it runs
            script.compile()
            statements = ast.parse(script.source).body
    except SyntaxError as error:
        line = f"line {error.lineno}: " if error.lineno else ""
        raise InputError(f"{file}: {line}{error.msg:.300}") from None
    except (MemoryError, RecursionError, ValueError) as error:
        raise InputError(f"{file}: Python cannot read it: {error or 'too complex'}") from None
    if not _ACT.search(script.source):
        raise InputError(f"{file}: has no `def act(corner):` at the start of a line, as a bot must")
    return script, _named_strategy(statements, file)


def _text(content: bytes, file: str) -> str:
    return re.sub(r"\r\n?", "\n", decode_text(content, file))


def _named_strategy(statements: list[ast.stmt], file: str) -> str | None:
    name = None
    for statement in statements:
        match statement:
            case (
                ast.Assign(targets=[ast.Name(id=variable)], value=value)
                | ast.AnnAssign(target=ast.Name(id=variable), value=value)
            ) if variable == STRATEGY:
                if not (isinstance(value, ast.Constant) and isinstance(value.value, str)):
                    raise InputError(
                        f"{file}: line {statement.lineno}: {STRATEGY} must be the name of a "
                        "strategy or a file, in quotes"
                    )
                name = value.value
    return name
