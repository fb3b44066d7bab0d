import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit

import pytest

import leitai

TOKENS = {name: f"the-token-of-{name}" for name in ("operator", "ann")}


class Relay:
    """Stands between a client and the server, so that a test can cut the line."""

    def __init__(self, url):
        self._server = ("127.0.0.1", urlsplit(url).port)
        self._listener, self._lines = socket.create_server(("127.0.0.1", 0)), []
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}/"
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        lines, self._lines = self._lines, []
        for line in lines:
            with line, suppress(OSError):
                line.shutdown(socket.SHUT_RDWR)

    def close(self):
        self._lines.append(self._listener)
        self.cut()

    def _accept(self):
        with suppress(OSError):
            while True:
                ends = self._listener.accept()[0], socket.create_connection(self._server)
                self._lines += ends
                for pair in (ends, ends[::-1]):
                    pair[1].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._carry, args=pair, daemon=True).start()

    def _carry(self, source, sink):
        with suppress(OSError):
            while data := source.recv(2**16):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)


@pytest.fixture(scope="session")
def tokens():
    return TOKENS


@pytest.fixture(scope="session")
def url(serving, tmp_path_factory):
    """Of a `leitai serve` that has an operator, and a player called ann."""
    path = tmp_path_factory.mktemp("client") / "tokens.toml"
    path.write_text('operator = "{operator}"\nplayers.ann = "{ann}"'.format(**TOKENS))
    with serving(
        "serve", "--port", 0, "--tokens", path, "--replays", path.parent / "replays"
    ) as url:
        yield url


@pytest.fixture
def server(url):
    with leitai.connect(url, TOKENS["operator"]) as client:
        yield client


@pytest.fixture
def relay(url):
    relay = Relay(url)
    yield relay
    relay.close()
