"""A fingerprint of all that decides a bout, other than its strategies, rules and seed."""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

import leitai_agents
import leitai_combat
import leitai_server

_LIBRARIES = ("mujoco", "numba", "numpy", "scipy")
_SUFFIXES = (".py", ".toml", ".xml", ".npz")
_UNUSED = {"strategies", "training", "mocap"}
"""Folders that no bout reads. An entry's own hash covers the strategies that it extends."""


@cache
def engine_digest() -> str:
    combat, agents, server = (
        Path(package.__path__[0]) for package in (leitai_combat, leitai_agents, leitai_server)
    )
    digest = hashlib.sha256(" ".join(map(version, _LIBRARIES)).encode())
    sources = (
        (combat, "**/*"),
        (agents, "**/*"),
        (server, "*"),
        (server, "tournaments/execution/jobs.py"),
    )
    for folder, pattern in sources:
        for path in sorted(folder.glob(pattern)):
            name = path.relative_to(folder)
            if path.suffix in _SUFFIXES and not _UNUSED.intersection(name.parts):
                digest.update(name.as_posix().encode() + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:32]
