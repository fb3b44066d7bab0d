import asyncio
import contextlib
import socket
import threading
import time
from urllib.parse import urlsplit

import msgpack
import pytest
from websockets.sync.client import connect

from leitai_combat.events import Hit
from leitai_combat.replay import Entrant, Pose, Scene
from leitai_server.serving.limits import Limits
from leitai_server.serving.lobby import Lobby
from leitai_server.serving.server import Server, listen

PATIENCE = 300  # seconds; a worker may have to compile first


class Client:
    """Speaks the protocol with nothing but `websockets` and `msgpack`."""

    def __init__(self, url, stalls=False, **options):
        address = urlsplit(url)
        if stalls:
            line = socket.socket()
            line.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            line.connect((address.hostname, address.port))
            options |= {"sock": line, "max_queue": 1, "ping_interval": None}
        options.setdefault("max_queue", None)
        self.opening = connect(f"ws://{address.netloc}/ws", proxy=None, close_timeout=0, **options)
        self.received_bytes = 0

    def __enter__(self):
        self.socket = self.opening.__enter__()
        self.hello = self.receive()
        return self

    def __exit__(self, *details):
        self.opening.__exit__(*details)

    def send(self, **request):
        self.socket.send(msgpack.packb(request))

    def receive(self):
        data = self.socket.recv(PATIENCE)
        self.received_bytes += len(data)
        return msgpack.unpackb(data) | {"arrived": time.monotonic()}

    def until(self, done):
        """Every message up to and including the first that is `done`."""
        messages = [self.receive()]
        while not done(messages[-1]):
            messages.append(self.receive())
        return messages

    def next(self, *kinds):
        return self.until(lambda message: message["type"] in kinds)[-1]

    def until_state(self, bout, *states):
        return self.until(
            lambda message: any(
                listing["bout"] == bout and listing["state"] in states
                for listing in message.get("bouts", ())
            )
        )

    def create(self, *names, **settings):
        self.send(type="create", seats=[{"strategy": name} for name in names], **settings)
        return self.next("created", "error")


class Site:
    """A server on loopback, with its event loop in a thread."""

    def __init__(self, port=0, read_only=False, **limits):
        self.lobby = Lobby(Limits(**limits))
        self._server = Server(listen("127.0.0.1", port), self.lobby, read_only=read_only)
        self.url = self._server.url
        self._ready = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve()))
        self._thread.start()
        assert self._ready.wait(PATIENCE)

    async def _serve(self):
        self._loop, self._stop = asyncio.get_running_loop(), asyncio.Event()
        async with self._server.running():
            self._ready.set()
            await self._stop.wait()

    def call(self, function, *arguments):
        async def on_loop():
            return function(*arguments)

        return asyncio.run_coroutine_threadsafe(on_loop(), self._loop).result(PATIENCE)

    def stage_bout(self):
        """A running bout with no worker: the test publishes its ticks with `tick`."""
        broadcast = self.call(self.lobby.add, ["ann", "bob"])
        seats = tuple(Entrant(name, "boxer", ()) for name in ("ann", "bob"))
        self.call(broadcast.open, Scene("<mujoco/>", seats, {}, 1, "test"), ())
        self.call(broadcast.enter, "running")
        return broadcast

    def tick(self, broadcast, number, hit=False):
        now = number * 0.02
        pose = Pose(now, bytes(256), 1, 30 - now, (float(number), 0.0), (1.0, 0.5))
        hits = [Hit(now, 0, 1, "left_hand", "head", 5.0, 10.0, 900.0, (0, 0, 1.5), 2.0)] * hit
        self.call(broadcast.publish, pose, hits)

    def close(self):
        if self._thread.is_alive():
            self._loop.call_soon_threadsafe(self._stop.set)
            self._thread.join()


@pytest.fixture
def cleanup():
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture
def open_site(cleanup):
    return lambda **settings: cleanup.enter_context(contextlib.closing(Site(**settings)))


@pytest.fixture
def site(open_site):
    return open_site()


@pytest.fixture
def join(cleanup):
    return lambda url, **options: cleanup.enter_context(Client(url, **options))
