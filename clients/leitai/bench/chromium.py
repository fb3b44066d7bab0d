"""A headless Chromium, in which to measure or photograph the viewer."""

import importlib.util
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from leitai_combat.errors import InputError

if TYPE_CHECKING:
    from playwright.sync_api import Browser


@contextmanager
def open_chromium(*flags: str) -> Iterator["Browser"]:
    if not importlib.util.find_spec("playwright"):
        raise InputError("this needs Playwright; in a clone of Leitai, run: pip install '.[test]'")
    from playwright.sync_api import sync_playwright

    names = (os.environ.get("LEITAI_CHROMIUM"), "chromium", "chromium-browser", "google-chrome")
    if (path := next(filter(None, map(shutil.which, filter(None, names))), None)) is None:
        raise InputError("this needs Chromium: put it on PATH, or name it in LEITAI_CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=flags)
