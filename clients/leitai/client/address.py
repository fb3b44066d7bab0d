"""Where a server is, from any of the URLs that people have for it."""

from dataclasses import dataclass, field
from typing import Self
from urllib.parse import parse_qs, urlsplit

from leitai_combat.errors import InputError

DEFAULT_URL = "http://127.0.0.1:8642/"


@dataclass(frozen=True)
class Address:
    host: str
    socket: str
    page: str
    """The viewer's URL, with whatever followed `#`."""
    token: str | None = field(repr=False)

    @classmethod
    def parse(cls, url: str, token: str | None = None) -> Self:
        """`url` is the viewer's or the websocket's. It may end in `#token=...`."""
        shown = url.strip().partition("#")[0]
        try:
            parts = urlsplit(url.strip())
            host, _ = parts.hostname, parts.port
        except ValueError as error:
            raise InputError(f"{shown}: not a URL: {error}") from None
        if parts.scheme not in ("http", "https", "ws", "wss") or not host:
            raise InputError(
                f"{shown}: a server's URL is http://, https://, ws:// or wss:// and a host"
            )
        folder = parts.path.removesuffix("/ws").removesuffix("/")
        page = parts._replace(scheme=parts.scheme.replace("ws", "http"), path=f"{folder}/")
        socket = f"{parts.scheme.replace('http', 'ws')}://{parts.netloc}{folder}/ws"
        token = token or parse_qs(parts.fragment).get("token", [""])[0] or None
        return cls(host, socket, page.geturl(), token)
