"""The Python client of a Leitai server: `connect_async`, and `connect` for code that blocks."""

from leitai.client.asynchronous import AsyncClient, connect_async
from leitai.client.blocking import Client, Seat, Stream, connect
from leitai.client.seat import AsyncSeat
from leitai.client.stream import AsyncStream

__all__ = [
    "AsyncClient",
    "AsyncSeat",
    "AsyncStream",
    "Client",
    "Seat",
    "Stream",
    "connect",
    "connect_async",
]
