"""A fingerprint of all that decides a bout, other than its strategies, rules and seed."""

import hashlib
from functools import cache
from importlib.metadata import version
from itertools import chain
from pathlib import Path

import leitai_agents
import leitai_combat
import leitai_server

_LIBRARIES = ("mujoco", "numba", "numpy", "onnxruntime", "scipy")
_SUFFIXES = (".py", ".toml", ".xml", ".npz")
_UNUSED = {"strategies", "training", "mocap"}
"""Folders that no bout reads. An entry's own hash covers the strategies that it extends."""
_SERVER_SOURCES = (
    "*",
    "isolation/*",
    "protocol/observation.py",
    "tournaments/engine.py",
    "tournaments/outcome.py",
    "tournaments/entries/own_code.py",
    "tournaments/execution/jobs.py",
    "workers/strategies.py",  # these two play the bouts with a remote seat
    "workers/runner.py",
)


def engine_files() -> dict[str, Path]:
    """The source and data that a bout may use, by their paths from the root of the packages."""
    sources = {leitai_combat: ["**/*"], leitai_agents: ["**/*"], leitai_server: _SERVER_SOURCES}
    files = {}
    for package, patterns in sources.items():
        folder = Path(package.__path__[0])
        for path in chain.from_iterable(map(folder.glob, patterns)):
            name = path.relative_to(folder.parent)
            if path.suffix in _SUFFIXES and not _UNUSED.intersection(name.parts):
                files[name.as_posix()] = path
    return files


@cache
def engine_digest() -> str:
    digest = hashlib.sha256(" ".join(map(version, _LIBRARIES)).encode())
    for name, path in sorted(engine_files().items()):
        digest.update(name.encode() + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:32]
