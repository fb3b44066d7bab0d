"""Retake the manual's pictures of the viewer, the lobby and the results site, from new bouts."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from io import BytesIO
from pathlib import Path

import cyclopts
from PIL import Image
from playwright.sync_api import Page, expect

import leitai
from leitai.bench.chromium import open_chromium

IMAGES = Path(__file__).parents[2] / "docs" / "images"
SEED = 1
PATIENCE_MS = 600_000
"""Enough for a cold cache of machine code."""


def viewer(page: Page, folder: Path) -> bytes:
    return _best_hit(page, folder, "balanced", "brawler", seconds=20)


def viewer_teams(page: Page, folder: Path) -> bytes:
    rules = leitai.load_rules().changed(teams="2v2", arena="steps")
    return _best_hit(
        page, folder, "balanced", "counter", "brawler", "balanced", seconds=8, rules=rules
    )


def lobby(page: Page, folder: Path) -> bytes:
    command = [sys.executable, "-m", "leitai", "serve", "--port", "0", "--replays", str(folder)]
    settings = os.environ | {"LEITAI_TOKEN": ""}
    with subprocess.Popen(command, env=settings, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = next(
                word for line in server.stdout or () for word in line.split() if "://" in word
            )
            with leitai.connect(url) as client:
                for seats in (("counter", "brawler"), ("southpaw", "kickboxer")):
                    client.create(*seats, seconds=6, seed=SEED)
                page.set_viewport_size({"width": 1280, "height": 900})
                page.goto(url)
                expect(page.locator("#replays .finished")).to_have_count(2, timeout=PATIENCE_MS)
                return _settled(page)
        finally:
            server.terminate()


def results(page: Page, folder: Path) -> bytes:
    entries = ["balanced", "brawler", "counter", "scripted"]
    leitai.tournament(entries, folder, name="House league", bouts=2, seconds=10, seed=SEED)
    page.set_viewport_size({"width": 1280, "height": 885})
    page.goto((folder / "site" / "index.html").as_uri())
    return page.screenshot()


def _best_hit(page: Page, folder: Path, *fighters: str, **options: object) -> bytes:
    replay, html = folder / "bout.leitai", folder / "bout.html"
    result = leitai.fight(*fighters, seed=SEED, replay=replay, **options)
    leitai.export(replay, html)
    alone = [
        hit
        for hit in result.hits
        if 2 < hit.time < result.seconds - 1
        and all(one is hit or abs(one.time - hit.time) > 0.3 for one in result.hits)
    ]
    page.goto(f"{html.as_uri()}#t={max(alone, key=lambda hit: hit.points).time + 0.01:.3f}")
    expect(page.locator("#scoreboard")).to_be_visible(timeout=PATIENCE_MS)
    return _settled(page)


def _settled(page: Page) -> bytes:
    while not page.evaluate("leitai.settled"):
        time.sleep(0.5)
    time.sleep(2)  # a still picture is drawn once more, at full resolution
    return page.screenshot()


def retake(*names: str, out: Path = IMAGES) -> None:
    """Take the pictures `viewer`, `viewer-teams`, `lobby` and `results`, or those named."""
    scenes: dict[str, Callable[[Page, Path], bytes]] = {
        scene.__name__.replace("_", "-"): scene for scene in (viewer, viewer_teams, lobby, results)
    }
    with open_chromium("--enable-unsafe-swiftshader") as browser:
        for name in names or scenes:
            with tempfile.TemporaryDirectory() as folder, browser.new_page() as page:
                page.set_default_timeout(PATIENCE_MS)
                picture = Image.open(BytesIO(scenes[name](page, Path(folder)))).convert("RGB")
            picture.save(out / f"{name}.png", optimize=True)
            print(out / f"{name}.png")


if __name__ == "__main__":
    cyclopts.run(retake)
