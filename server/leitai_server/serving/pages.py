"""The server's plain HTTP replies: the viewer's files and the health check."""

from http import HTTPStatus
from pathlib import Path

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


class Pages:
    """A fixed table held in memory, so that no request can name a file."""

    def __init__(self) -> None:
        self._pages = {"/healthz": (b"ok\n", _TEXT)}
        for path, (name, kind) in _FILES.items():
            try:
                self._pages[path] = ((VIEWER / name).read_bytes(), kind)
            except OSError as error:
                raise InputError(
                    f"{VIEWER / name}: {error.strerror}; install Leitai again to build the viewer"
                ) from None

    def get(self, path: str) -> Response:
        if path not in self._pages:
            return refusal(HTTPStatus.NOT_FOUND, "There is no such page.")
        return _response(HTTPStatus.OK, *self._pages[path])


def refusal(status: HTTPStatus, why: str) -> Response:
    return _response(status, f"{why}\n".encode(), _TEXT)


def _response(status: HTTPStatus, body: bytes, kind: str) -> Response:
    headers = {
        "Cache-Control": "no-cache",
        "Connection": "close",
        "Content-Length": str(len(body)),
        "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'self'",
        "Content-Type": f"{kind}; charset=utf-8",
        "X-Content-Type-Options": "nosniff",
    }
    return Response(status.value, status.phrase, Headers(headers), body)
