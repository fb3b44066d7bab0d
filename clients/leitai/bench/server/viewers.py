"""One default bout, streamed to one viewer and then to a crowd."""

import socket
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from typing import Any

import msgpack
from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.uri import parse_uri

from leitai.bench.figure import Figure
from leitai.client import Client, connect
from leitai.client.address import Address

CROWD = 200
POLL_SECONDS = 0.1
"""Real viewers have cores of their own. These share the server's, so they read in gulps."""


class Viewer:
    """A websocket that notes what it is sent."""

    def __init__(self, url: str, bout: str, decoded: dict[bytes, dict[str, Any]]) -> None:
        uri = parse_uri(Address.parse(url).socket)
        self.socket = socket.create_connection((uri.host, uri.port))
        self.bytes = self.frames = self.poses = self.hits = 0
        self.ready = False
        self.ended: dict[str, Any] | None = None
        self._bout, self._decoded = bout, decoded
        self._protocol = ClientProtocol(uri)
        self._protocol.send_request(self._protocol.connect())
        self._flush()

    def poll(self) -> None:
        with suppress(BlockingIOError):
            if not (data := self.socket.recv(2**18, socket.MSG_DONTWAIT)):
                raise RuntimeError("the server dropped a viewer")
            self.bytes += len(data)
            self._protocol.receive_data(data)
        for event in self._protocol.events_received():
            if isinstance(event, Frame) and event.opcode == Opcode.BINARY:
                self._note(bytes(event.data))
        self._flush()

    def _note(self, data: bytes) -> None:
        if (message := self._decoded.get(data)) is None:
            message = self._decoded[data] = msgpack.unpackb(data)
        match message["type"]:
            case "hello":
                self._protocol.send_binary(msgpack.packb({"type": "watch", "bout": self._bout}))
            case "poses":
                self.frames, self.ready = self.frames + 1, True
                self.poses += len(message["poses"])
            case "events":
                self.hits += sum(event["kind"] == "hit" for event in message["events"])
            case "ended":
                self.ended = message

    def _flush(self) -> None:
        for data in self._protocol.data_to_send():
            self.socket.sendall(data)


def measure_crowd(url: str, seconds: float, seed: int) -> Iterator[Figure]:
    with connect(url) as server:
        _stream(server, url, 1, 1.0, seed)  # so that no bout below waits for the compiler
        alone, _, _ = _stream(server, url, 1, seconds, seed)
        pace, wall, viewers = _stream(server, url, CROWD, seconds, seed)
    lost = sum(len(_result(viewer)["hits"]) - viewer.hits for viewer in viewers)
    frames, size = min(v.frames for v in viewers), max(v.bytes for v in viewers)
    yield Figure("pace of a default bout with one viewer", alone, "x real time")
    yield Figure(f"pace with {CROWD} viewers", 100 * pace / alone, "% of that", goal=(">=", 90))
    yield Figure("frames to the worst-served viewer", frames / wall, "a second", goal=(">=", 30))
    yield Figure("poses in those frames", min(v.poses for v in viewers) / wall, "a second")
    yield Figure("traffic to each, set-up included", size / wall / 1000, "KB/s", goal=("<", 40))
    yield Figure("hits sent to each", len(_result(viewers[0])["hits"]))
    yield Figure("hits lost, over all viewers", lost, goal=("<=", 0))


def _stream(
    server: Client, url: str, count: int, seconds: float, seed: int
) -> tuple[float, float, list[Viewer]]:
    """Return the bout's pace, the seconds that it took, and its viewers."""
    bout = server.create("balanced", "balanced", seconds=seconds, seed=seed, paused=True).bout
    decoded: dict[bytes, dict[str, Any]] = {}
    viewers = [Viewer(url, bout, decoded) for _ in range(count)]
    with ExitStack() as stack:
        for viewer in viewers:
            stack.enter_context(viewer.socket)
        while not all(viewer.ready or viewer.ended for viewer in viewers):
            _poll(viewers)
        time.sleep(2)  # the worker gains its lead, however long the crowd took to gather
        server.resume(bout)
        began = time.perf_counter()
        while not all(viewer.ended for viewer in viewers):
            _poll(viewers)
        wall = time.perf_counter() - began
    return _result(viewers[0])["seconds"] / wall, wall, viewers


def _poll(viewers: list[Viewer]) -> None:
    time.sleep(POLL_SECONDS)
    for viewer in viewers:
        viewer.poll()


def _result(viewer: Viewer) -> dict[str, Any]:
    if viewer.ended is None or viewer.ended["result"] is None:
        raise RuntimeError(f"the bout did not finish: {viewer.ended}")
    result: dict[str, Any] = viewer.ended["result"]
    return result
