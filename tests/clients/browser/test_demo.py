"""The way from a demo's recording to its live bout."""

import asyncio
import threading
from concurrent.futures import Future, ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from leitai_server.network.demo import show_recording_while_compiling
from leitai_server.network.server import open_server
from leitai_server.workers.plans import BoutPlan, SeatPlan


@pytest.fixture
def compiling_demo():
    """A server's URL, and an event until which its bout is held and listed as compiling."""
    url, compiled, over = Future(), threading.Event(), threading.Event()

    async def serve():
        async with open_server("127.0.0.1", 0, featured=True) as server:
            match = server.lobby.start(BoutPlan([SeatPlan("guard")] * 2, paused=True))
            while match.tick < 0 and not match.over:
                await asyncio.sleep(0.05)
            match.broadcast.relist(state="compiling")
            showing = asyncio.create_task(show_recording_while_compiling(server.lobby, match))
            url.set_result(server.url)
            await asyncio.to_thread(compiled.wait)
            match.pacer.resume()
            await showing
            await asyncio.to_thread(over.wait)

    with ThreadPoolExecutor(1) as thread:
        serving = thread.submit(asyncio.run, serve())
        yield url.result(300), compiled
        compiled.set()
        over.set()
        serving.result()


def test_a_page_goes_from_the_recording_to_the_live_bout_by_itself(visit, compiling_demo):
    url, compiled = compiling_demo
    page = visit(url)
    expect(page.locator("#recording")).to_contain_text("The live bout is next")
    expect(page).to_have_title("balanced v brawler · Leitai")
    compiled.set()
    expect(page).to_have_title("guard v guard · Leitai")
    expect(page.locator("#recording")).to_be_hidden()
    expect(page.locator("#live")).to_be_visible()
