"""How a server hands its operator's token to the Python clients of the same account."""

import hashlib
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

_log = logging.getLogger("leitai.server")


@contextmanager
def share_token(host: str, port: int, instance: str, token: str) -> Iterator[None]:
    """Keep `token` in a file that only this user can read, for the length of the block."""
    path = _path(host, port, instance)
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(token.encode())
    except OSError as error:
        _log.warning("Python clients will need the URL with its token: %s", error)
    try:
        yield
    finally:
        with suppress(OSError):
            path.unlink()


def find_token(host: str, port: int, instance: str) -> str | None:
    """The token of this user's server, if it is the one that greeted a client as `instance`.

    `host` and `port` are those of the socket's peer. Anyone can learn a server's `instance` and
    repeat it, but not from that server's own address.
    """
    try:
        return _path(host, port, instance).read_text(encoding="utf-8")
    except OSError:
        return None


def _path(host: str, port: int, instance: str) -> Path:
    name = hashlib.sha256(f"{host} {port} {instance}".encode()).hexdigest()[:32]
    return platformdirs.user_state_path("leitai") / "tokens" / name
