"""Real Chromium, and the real commands for it to visit."""

import re
import time
from contextlib import ExitStack, contextmanager

import pytest
from playwright.sync_api import expect

PHONE = {"width": 320, "height": 480}
KEEP_SOCKETS = """
    globalThis.WebSocket = class extends WebSocket {
        constructor(url) { super(url); globalThis.socket = this; }
    };
"""
DROP = """(target, files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, bytes] of files) {
        dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    }
    target.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""
TEN_FRAMES_A_SECOND = """
    const onFrame = requestAnimationFrame;
    globalThis.requestAnimationFrame = (draw) => setTimeout(() => onFrame(draw), 90);
"""


@pytest.fixture(scope="module")
def browser(chromium):
    return chromium("--enable-unsafe-swiftshader")


@pytest.fixture(scope="session")
def visiting(patience_ms):
    @contextmanager
    def visit(browser, url, **options):
        """A stranger's page, which must throw no error and ask no other site for anything."""
        site = url.partition("#")[0].rpartition("/")[0]
        with browser.new_context(viewport=PHONE, **options) as context:
            faults = []
            context.set_default_timeout(patience_ms)
            context.add_init_script(KEEP_SOCKETS + TEN_FRAMES_A_SECOND)
            context.on("weberror", lambda fault: faults.append(fault.error))
            context.on("request", lambda sent: site in sent.url or faults.append(sent.url))
            context.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
            page = context.new_page()
            page.goto(url)
            yield page
            assert faults == []

    return visit


@pytest.fixture
def visit(visiting, blind_browser):
    """Open a page without WebGL, or in another browser, until the test ends."""
    with ExitStack() as pages:
        yield lambda url, browser=blind_browser, **options: pages.enter_context(
            visiting(browser, url, **options)
        )


@pytest.fixture(scope="session")
def until(patience_ms):
    def wait(claim):
        """For what `expect` cannot see. The page's policy forbids `wait_for_function`."""
        deadline = time.monotonic() + patience_ms / 1000
        while not claim():
            assert time.monotonic() < deadline
            time.sleep(0.1)

    return wait


@pytest.fixture(scope="session")
def replays(tmp_path_factory):
    return tmp_path_factory.mktemp("replays")


@pytest.fixture(scope="session")
def server(serving, replays):
    """The operator's URL of a server, whose bouts are saved in `replays`."""
    with serving("serve", "--port", 0, "--replays", replays, "--bodies", "any") as url:
        yield url


@pytest.fixture(scope="session")
def drop():
    def on_corner(page, seat, files):
        """Each is text or bytes."""
        listed = [[n, list(c.encode() if isinstance(c, str) else c)] for n, c in files.items()]
        page.locator(".drop").nth(seat).evaluate(DROP, listed)

    return on_corner


@pytest.fixture(scope="session")
def start(until):
    def fill_in(page, red=None, blue="guard", roles=(), seconds=600):
        """Start a bout from the lobby. By default it outlasts any test, which must `stop` it."""
        for corner, role in zip(("red", "blue"), roles, strict=False):
            page.get_by_label(f"Who sits in the {corner}").select_option(role)
        for corner, strategy in (("Red corner", red), ("Blue corner", blue)):
            if strategy:
                page.get_by_label(corner, exact=True).select_option(strategy)
        page.get_by_label("Seconds", exact=True).fill(str(seconds))
        page.get_by_label("Seed", exact=True).fill("1")
        page.get_by_role("button", name="Fight", exact=True).click()
        refusal = page.locator("#refusal")
        until(lambda: refusal.text_content() or "#bout=" in page.url)
        assert not refusal.text_content()
        return re.search(r"bout=([^&]+)", page.url)[1]

    return fill_in


@pytest.fixture(scope="session")
def stop():
    def confirm(page):
        page.get_by_role("button", name="Stop", exact=True).click()
        page.get_by_role("button", name="Stop it").click()
        expect(page.locator("#banner-title")).to_have_text("Stopped")

    return confirm


@pytest.fixture(scope="session")
def check_fit():
    def check(page, selector):
        """Something matches, and nothing that shows is cut off at the side of a small phone."""
        boxes = [part.bounding_box() for part in page.locator(selector).filter(visible=True).all()]
        assert boxes
        for box in boxes:
            assert 0 <= box["x"] <= box["x"] + box["width"] <= PHONE["width"] + 0.01

    return check
