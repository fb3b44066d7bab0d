"""Opening a server's page in the user's browser."""

import asyncio
import html
import os
import sys
import tempfile
import threading
import webbrowser
from contextlib import ExitStack, suppress
from pathlib import Path

START_SECONDS = 60
"""For a browser to start, and read the file that leads it to the page."""


def open_browser(url: str) -> None:
    if _has_browser():
        webbrowser.open(url)


async def open_privately(url: str) -> None:
    """Open a URL whose token must stay off the browser's command line, which any account can read.

    The browser is led there by a private file. That is in the home folder itself, since a sandboxed
    browser reads neither hidden nor temporary folders. With no such file, it goes as a viewer.
    """
    if not _has_browser():
        return
    target, _, secret = url.partition("#")
    with ExitStack() as stack:
        if secret:
            with suppress(OSError):
                folder = tempfile.TemporaryDirectory(prefix="leitai-", dir=Path.home())
                page = Path(stack.enter_context(folder), "open.html")
                redirect = f'<meta http-equiv="refresh" content="0;url={html.escape(url)}">'
                page.write_text(redirect, encoding="utf-8")
                target = page.as_uri()
        # Opening can block for as long as the browser runs.
        threading.Thread(target=webbrowser.open, args=(target,), daemon=True).start()
        await asyncio.sleep(START_SECONDS)


def _has_browser() -> bool:
    """Without a display, `webbrowser` would start a text browser in this terminal."""
    settings = ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")
    return sys.platform != "linux" or any(os.environ.get(name) for name in settings)
