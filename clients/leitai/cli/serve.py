"""`leitai serve` and `leitai watch`: bouts in a browser."""

import os
import sys
import threading
import webbrowser
from urllib.parse import urlsplit

from leitai_combat.errors import InputError

LOOPBACK = "127.0.0.1"


def serve(*, host: str = LOOPBACK, port: int = 8642, demo: bool = False) -> None:
    """Serve bouts to browsers until Ctrl-C.

    Parameters
    ----------
    host
        The address to listen on. Off loopback, anyone who can reach it may watch, and nobody
        may start a bout.
    port
        The port to listen on, or 0 for any free one.
    demo
        Play one bout after another between built-in strategies, and open a browser.
    """
    from leitai_server.serving.launch import run_server

    run_server(host, port, lambda url: _announce(url, browse=demo), demo=demo)


def watch(replay_or_url: str, /) -> None:
    """Watch a replay, or a server's live bouts, in a browser.

    Parameters
    ----------
    replay_or_url
        A replay file, or the URL that `leitai serve` printed.
    """
    if "://" in replay_or_url:
        url = _viewer_url(replay_or_url)
        print(f"Watch at {url}", flush=True)
        _open_browser(url)
        return

    from leitai_combat.replay import load_replay
    from leitai_combat.staging import compile_replay_scene
    from leitai_server.serving.launch import run_server

    replay = load_replay(replay_or_url)
    try:
        model = compile_replay_scene(replay)
    except InputError as error:
        raise InputError(f"{replay_or_url}: {error}") from None
    run_server(LOOPBACK, 0, lambda url: _announce(url, browse=True), recording=(replay, model))


def _viewer_url(url: str) -> str:
    """The page of the server that `url` names, which may be by its websocket."""
    try:
        parts = urlsplit(url)
    except ValueError as error:
        raise InputError(f"{url}: not a URL: {error}") from None
    if parts.scheme not in ("http", "https", "ws", "wss") or not parts.hostname:
        raise InputError(f"{url}: a server's URL is http://, https://, ws:// or wss:// and a host")
    path = parts.path.removesuffix("ws") if parts.path.endswith("/ws") else parts.path
    return parts._replace(scheme=parts.scheme.replace("ws", "http"), path=path).geturl()


def _announce(url: str, browse: bool) -> None:
    print(f"Watch at {url} (Ctrl-C stops the server)", flush=True)
    if browse:
        # Opening can block for as long as the browser runs.
        threading.Thread(target=_open_browser, args=(url,), daemon=True).start()


def _open_browser(url: str) -> None:
    """Without a display, `webbrowser` would start a text browser in this terminal."""
    settings = ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")
    if sys.platform != "linux" or any(os.environ.get(name) for name in settings):
        webbrowser.open(url)
