"""The server's plain HTTP replies: the viewer's files and the health check."""

import logging
from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple, TypeAlias

from websockets.datastructures import Headers
from websockets.http11 import Response

from leitai_combat.errors import InputError

VIEWER = Path(__file__).parents[1] / "viewer"
"""Where the build puts the bundled viewer."""

_TEXT = "text/plain"
_FILES = {
    "/": ("index.html", "text/html"),
    "/viewer.js": ("viewer.js", "text/javascript"),
    "/viewer.css": ("viewer.css", "text/css"),
    "/icon.svg": ("icon.svg", "image/svg+xml"),
    "/licences.txt": ("licences.txt", _TEXT),
}


def read_viewer() -> dict[str, bytes]:
    """The viewer's files by name, or an error that says why the install has none."""
    if (cause := VIEWER / "missing.txt").is_file():
        raise InputError(cause.read_text(encoding="utf-8"))
    try:
        return {name: (VIEWER / name).read_bytes() for name, _ in _FILES.values()}
    except OSError as error:
        raise InputError(
            f"{error.filename}: {error.strerror}; install Leitai again to build the viewer"
        ) from None


class Page(NamedTuple):
    body: bytes
    kind: str = "text/html"
    policy: str = "default-src 'self'; base-uri 'none'; frame-ancestors 'self'"
    """Its Content-Security-Policy. The default allows no inline script or style."""


MorePages: TypeAlias = Callable[[str], Page | None]
"""Gives the page at a path such as "/standings", if it has one. It must not block."""


class Pages:
    """A fixed table held in memory, so that no request can name a file. `more` is asked first."""

    def __init__(self, more: MorePages | None = None) -> None:
        self._more = more
        self._pages = {"/healthz": Page(b"ok\n", _TEXT)}
        try:
            files = read_viewer()
            self._pages |= {path: Page(files[name], kind) for path, (name, kind) in _FILES.items()}
        except InputError as error:  # programs can still connect
            logging.getLogger("leitai").warning("%s", error)

    def get(self, path: str) -> Response:
        page = (self._more and self._more(path)) or self._pages.get(path)
        if page is None and path in _FILES:
            why = "This Leitai was installed without its viewer. The server's log says why."
            return refusal(HTTPStatus.SERVICE_UNAVAILABLE, why)
        if page is None:
            return refusal(HTTPStatus.NOT_FOUND, "There is no such page.")
        return _response(HTTPStatus.OK, page)


def refusal(status: HTTPStatus, why: str) -> Response:
    return _response(status, Page(f"{why}\n".encode(), _TEXT))


def _response(status: HTTPStatus, page: Page) -> Response:
    headers = {
        "Cache-Control": "no-cache",
        "Connection": "close",
        "Content-Length": str(len(page.body)),
        "Content-Security-Policy": page.policy,
        "Content-Type": f"{page.kind}; charset=utf-8",
        "X-Content-Type-Options": "nosniff",
    }
    return Response(status.value, status.phrase, Headers(headers), page.body)
