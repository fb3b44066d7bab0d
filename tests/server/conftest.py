import asyncio
import contextlib
import itertools
import socket
import threading
import time
from urllib.parse import urlsplit

import msgpack
import pytest
from msgspec.structs import replace
from websockets.sync.client import connect

from leitai_combat.records.events import Hit
from leitai_combat.records.replay import Entrant, Events, Pose, Scene
from leitai_server.network.server import open_server
from leitai_server.protocol.messages import SeatListing
from leitai_server.protocol.tokens import Tokens
from leitai_server.replays.tracks import items_of

PATIENCE = 300  # seconds; a worker may have to compile first
TOKENS = {name: f"the-token-of-{name}" for name in ("operator", "ann", "bob")}


def entrant(name, team):
    parts = {"strikers": (), "head": "head", "chest": "thorax", "feet": ()}
    return Entrant(strategy=name, body="boxer", team=team, colour="#808080", **parts)


class Client:
    """Speaks the protocol with nothing but `websockets` and `msgpack`."""

    def __init__(self, url, stalls=False, **options):
        """One that `stalls` reads, and answers pings, only while the test asks it for messages."""
        address = urlsplit(url)
        if stalls:
            sock = socket.socket()
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            sock.connect((address.hostname, address.port))
            options |= {"sock": sock, "max_queue": (0, 0), "ping_interval": None}
        options.setdefault("max_queue", None)
        self._opening = connect(f"ws://{address.netloc}/ws", proxy=None, close_timeout=0, **options)
        self._ids, self._unread = itertools.count(), []
        self._token = address.fragment.removeprefix("token=")
        self.heard = []

    def __enter__(self):
        self.socket = self._opening.__enter__()
        self.hello = self.receive()
        if self._token:
            assert self.ask("login", token=self._token)["type"] == "welcome"
        return self

    def __exit__(self, *details):
        self._opening.__exit__(*details)

    def send(self, type, **fields):
        self.socket.send(msgpack.packb({"type": type, **fields}))

    def ask(self, type, **fields):
        """Return the reply. Whatever arrives before it is left to be received."""
        self.send(type, id=(number := next(self._ids)), **fields)
        while (message := self._read()).get("id") != number:
            self._unread.append(message)
        if message.get("code") == "too_fast":
            time.sleep(0.1)
            return self.ask(type, **fields)
        return message

    def receive(self):
        return self._unread.pop(0) if self._unread else self._read()

    def until(self, done):
        """The first message that is `done`."""
        while not done(message := self.receive()):
            pass
        return message

    def next(self, kind):
        return self.until(lambda message: message["type"] == kind)

    def listed(self, bout, **fields):
        """Wait until a bout's listing has these values."""
        while True:
            for listing in self.next("bouts")["bouts"]:
                if listing["bout"] == bout and listing == listing | fields:
                    return listing

    def all(self, kind):
        """The poses, events, notes or commands that have been heard."""
        return [one for message in self.heard if message["type"] == kind for one in message[kind]]

    def create(self, red="guard", blue="guard", remote=(), **settings):
        seats = [red, blue]
        for number, seat in enumerate(seats):
            if isinstance(seat, str) or "name" in seat:
                seats[number] = {"strategy": seat, "remote": number in remote}
        usual = {"seconds": 0.2, "seed": 1, "mode": "lockstep", "deadline": 600}
        return self.ask("create", seats=seats, **usual | settings)

    def sit(self, ticket, seat=0, **fields):
        own = {"bout": ticket["bout"], "seat": seat, "token": ticket["tokens"][seat]}
        return self.ask("sit", **own | fields)

    def see(self, ticket, **fields):
        """Watch a bout to its end, and return how it ended."""
        self.ask("watch", bout=ticket["bout"], **fields)
        return self.next("ended")

    def play(self, each=lambda observation: None, stop=None):
        """Answer observations, and return `ended` or the observation of the tick `stop`."""
        while True:
            message = self.until(lambda got: got["type"] in ("observation", "ended"))
            if message["type"] == "ended" or message["tick"] == stop:
                return message
            each(message)
            self.ask("ready", tick=message["tick"])

    def _read(self):
        self.heard.append(msgpack.unpackb(self.socket.recv(PATIENCE)))
        return self.heard[-1]


class Site:
    """A server on loopback, with its event loop in a thread."""

    def __init__(self, port=0, **options):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._stack = contextlib.AsyncExitStack()
        opening = open_server("127.0.0.1", port, **options)
        self.server = self.call(self._stack.enter_async_context, opening)
        self.url, self.lobby, self.replays = (
            self.server.url,
            self.server.lobby,
            options.get("replays"),
        )
        self.operator_url = f"{self.url}#token={self.server.tokens.operator}"

    def start(self, function, *arguments):
        async def on_loop():
            answer = function(*arguments)
            return await answer if asyncio.iscoroutine(answer) else answer

        return asyncio.run_coroutine_threadsafe(on_loop(), self._loop)

    def call(self, function, *arguments):
        return self.start(function, *arguments).result(PATIENCE)

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not self.call(condition):
            assert time.monotonic() < deadline
            time.sleep(0.01)

    def fake_bout(self):
        """A running bout with no worker: the test publishes its ticks with `tick`."""
        names = ("ann", "bob")
        listed = [SeatListing(strategy=name, team=team) for team, name in enumerate(names)]
        broadcast = self.call(self.lobby.open, listed, 30)
        seats = tuple(entrant(name, team) for team, name in enumerate(names))
        self.call(
            broadcast.open,
            Scene(mjcf="<mujoco/>", seats=seats, rules={}, seed=1, engine="test"),
            (),
        )
        return broadcast

    def tick(self, broadcast, number, hit=False, size=256):
        now = number * 0.02
        pose = Pose(
            time=now,
            qpos=bytes(size),
            round=1,
            clock=30 - now,
            scores=(float(number), 0.0),
            health=(1.0, 0.5),
        )
        hits = (
            Hit(
                time=now,
                by=0,
                on=1,
                striker="left_hand",
                part="head",
                speed=5.0,
                impulse=10.0,
                peak_force=900.0,
                position=(0, 0, 1.5),
                points=2.0,
            ),
        ) * hit
        self.call(broadcast.publish, items_of([pose, Events(hits)]))

    def close(self):
        if not self._loop.is_closed():
            self.call(self._stack.aclose)
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()


@pytest.fixture
def cleanup():
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture
def open_site(cleanup):
    return lambda **options: cleanup.enter_context(contextlib.closing(Site(**options)))


@pytest.fixture
def site(open_site):
    """A new server as it starts by default. Its first bout would have to wait for a new worker."""
    return open_site()


@pytest.fixture(scope="session")
def shared_site(tmp_path_factory):
    players = {name: TOKENS[name] for name in ("ann", "bob")}
    tokens = Tokens(operator=TOKENS["operator"], players=players)
    site = Site(tokens=tokens, replays=tmp_path_factory.mktemp("replays"), own_bodies=True)
    yield site
    site.close()


@pytest.fixture
def warm_site(shared_site):
    """A server with tokens, whose workers stay warm from one test to the next."""
    yield shared_site
    for match in shared_site.call(lambda: list(shared_site.lobby.matches.values())):
        shared_site.call(match.stop, "the test is over")
        shared_site.call(match.outcome)


@pytest.fixture
def limit(warm_site, monkeypatch):
    """Change the shared site's limits, for the connections and bouts that follow."""

    def change(**limits):
        for holder in (warm_site.lobby, warm_site.server._state):
            monkeypatch.setattr(holder, "limits", replace(holder.limits, **limits))

    return change


@pytest.fixture
def join(cleanup):
    return lambda url, **options: cleanup.enter_context(Client(url, **options))


@pytest.fixture
def enter(warm_site, join):
    """Connect to the shared site as a viewer, or as "operator", "ann" or "bob"."""

    def connect_as(name=None, **options):
        client = join(warm_site.url, **options)
        if name is not None:
            assert client.ask("login", token=TOKENS[name])["type"] == "welcome"
        return client

    return connect_as


@pytest.fixture
def operator(enter):
    return enter("operator")
