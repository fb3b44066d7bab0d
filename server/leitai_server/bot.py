"""Running a bot's script in this process. Every bot is run by this, wherever its bout is."""

import builtins
import importlib.util
import linecache
import sys
import traceback
from collections.abc import Callable, Generator
from types import ModuleType
from typing import Any, TypeAlias

from leitai_agents.strategy.scripts import Script
from leitai_combat.errors import InputError
from leitai_server.corner import Corner

Act: TypeAlias = Callable[[Corner], None]

_MODULE = "__bot__"


class BotError(InputError):
    """A bot crashed or broke a limit."""


class ScriptRunner:
    """An `Act` for one bout. The script is run afresh at the first call."""

    def __init__(self, script: Script) -> None:
        self._script = script
        self._module: ModuleType | None = None

    def __call__(self, corner: Corner) -> None:
        if corner.observation.me.out:
            return
        try:
            self._module = self._module or self._load(seed=int(corner.random.integers(2**63)))
            if isinstance(returned := self._module.act(corner), str | list | tuple | Generator):
                raise TypeError(
                    f'act gave back {returned!r:.40}; give orders, as in corner.request("jab")'
                )
        except (Exception, SystemExit) as error:
            when = f"{self._script.file} failed at {corner.observation.time:g} s"
            raise BotError(f"{when}:\n{self._traceback(error)}") from error

    def _load(self, seed: int) -> ModuleType:
        """`import random` gives it a seeded copy of that module, which nothing else draws from."""
        random = _fresh_import("random")
        random.seed(seed)

        def import_(name: str, *arguments: Any, **options: Any) -> Any:
            return random if name == "random" else builtins.__import__(name, *arguments, **options)

        script = self._script
        sys.modules[_MODULE] = module = ModuleType(_MODULE)  # where dataclasses look for it
        vars(module).update(__builtins__=vars(builtins) | {"__import__": import_})
        exec(script.compile(), vars(module))
        return module

    def _traceback(self, error: BaseException) -> str:
        """Without Leitai's own frames."""
        self.show_source()
        account = traceback.TracebackException.from_exception(error)
        own = [at for at, frame in enumerate(account.stack) if frame.filename == self._script.file]
        last = own[-1] + 1 if own and isinstance(error, InputError) else None
        account.stack[:] = account.stack[own[0] : last] if own else []
        return "".join(account.format()).rstrip()

    def show_source(self) -> None:
        """Let tracebacks quote the script, whose file may be elsewhere or may have changed."""
        file, source = self._script.file, self._script.source
        linecache.cache[file] = (len(source), None, [f"{x}\n" for x in source.split("\n")], file)


def _fresh_import(name: str) -> ModuleType:
    spec = importlib.util.find_spec(name)
    assert spec is not None
    assert spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
