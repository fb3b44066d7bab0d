import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 300_000  # a worker may have to compile, and Chromium draws without a GPU
# Chromium's own address bar is a web page, which costs more to load than the viewer.
NO_TOOLBAR = "--disable-features=InitialWebUI,WebUIOmniboxPopup,WebUIOmniboxAimPopup"


@pytest.fixture(scope="session")
def patience_ms():
    return PATIENCE_MS


@pytest.fixture(scope="module")
def chromium():
    """Launch it with flags. Playwright holds this thread's event loop until the module ends."""
    names = (os.environ.get("LEITAI_CHROMIUM"), "chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, filter(None, names))), None)
    if path is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("no Chromium: put it on PATH, or name it in LEITAI_CHROMIUM")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield lambda *flags: playwright.chromium.launch(
            executable_path=path, args=[NO_TOOLBAR, *flags]
        )


@pytest.fixture(scope="module")
def blind_browser(chromium):
    """With no WebGL the page does all but draw the ring, at a small part of the cost."""
    return chromium("--disable-3d-apis", "--disable-gpu")
