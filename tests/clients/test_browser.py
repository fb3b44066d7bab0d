"""The viewer in real Chromium, against the real commands."""

import math
import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from urllib.parse import urlsplit

import mujoco
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from leitai_combat.body import boxer
from leitai_combat.events import Fall, Hit, Restart, Verdict
from leitai_combat.replay import Entrant, Events, Pose, ReplayWriter, Scene
from leitai_combat.scene import TICK, compose

PATIENCE_MS = 300_000  # a worker may have to compile, and Chromium draws without a GPU
PHONE = {"width": 320, "height": 480}
MARKUP = "<img src=x onerror=alert(1)><b>" + "long" * 20
HIT_AT, FALL_AT, RESTART_AT, END = 1.5, 2.0, 3.5, 5.0


@pytest.fixture(scope="module")
def browser():
    names = (os.environ.get("LEITAI_CHROMIUM"), "chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, filter(None, names))), None)
    if path is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("no Chromium: put it on PATH, or name it in LEITAI_CHROMIUM")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--enable-unsafe-swiftshader"])


@contextmanager
def leitai(*arguments, **settings):
    """Run the command, and give the URL that it prints."""
    command = [sys.executable, "-c", "from leitai.cli import main; main()", *map(str, arguments)]
    settings = os.environ | {"BROWSER": "true"} | settings
    with subprocess.Popen(command, env=settings, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.terminate()


@contextmanager
def visit(browser, url):
    """A page that must throw no error, and ask no other server for anything."""
    with browser.new_page(viewport=PHONE) as page:
        faults = []
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda sent: sent.url.startswith(url) or faults.append(sent.url))
        page.goto(url)
        yield page
        assert faults == []


def locate(page, link):
    return page.evaluate("link => leitai.locate(link)", link)


def next_frames(page):
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


def playhead(page, field):
    return page.evaluate(f"leitai.playhead.{field}")


def pause_at(page, time):
    page.evaluate("time => { leitai.playhead.playing = false; leitai.playhead.seek(time) }", time)
    next_frames(page)


def kit_pixels(page, tmp_path):
    """How many pixels in the middle of the picture are strongly red, and how many blue."""
    page.screenshot(
        path=tmp_path / "page.png", clip={"x": 0, "y": 150, "width": 320, "height": 180}
    )
    red, green, blue = np.asarray(Image.open(tmp_path / "page.png").convert("RGB"), int).T
    return ((red > 120) & (red > 3 * green)).sum(), ((blue > 120) & (blue > 3 * red)).sum()


def test_both_fighters_move_and_a_hit_arrives_from_a_real_bout(browser, tmp_path):
    with leitai("serve", "--port", 0) as url, visit(browser, url) as page:
        page.get_by_label("Red corner").select_option("balanced")
        page.get_by_label("Blue corner").select_option("brawler")
        page.get_by_label("Seconds").fill("120")
        page.get_by_label("Seed").fill("1")
        page.get_by_role("button", name="Fight").click()

        expect(page.locator("#scoreboard")).to_be_visible()
        gloves = {link: locate(page, link) for link in ("0/left_forearm", "1/left_forearm")}
        for link, start in gloves.items():
            while math.dist(locate(page, link), start) < 0.05:
                assert not playhead(page, "atEnd"), f"{link} never moved"
                next_frames(page)
        expect(page.locator(".marker.hit").first).to_be_attached()
        expect(
            page.locator(".score").filter(has_not_text=re.compile(r"^0\.0$")).first
        ).to_be_visible()
        assert min(kit_pixels(page, tmp_path)) > 200

        page.reload()
        expect(page.locator(".name")).to_have_text(["balanced", "brawler"])
        expect(page.locator("#clock")).to_have_text(re.compile(r"[01]:\d\d"))
        assert page.locator(".score").all_text_contents() != ["0.0", "0.0"]
        assert page.locator(".marker.hit").count() > 0


def test_the_page_says_when_it_is_compiling_and_finds_a_restarted_server(browser, tmp_path):
    with ExitStack() as first:
        cold = leitai("serve", "--demo", "--port", 0, NUMBA_CACHE_DIR=str(tmp_path))
        url = first.enter_context(cold)
        with visit(browser, url) as page:
            expect(page.locator("#notice")).to_contain_text("Compiling")
            first.close()
            expect(page.locator("#notice")).to_contain_text("Reconnecting")
            with leitai("serve", "--port", urlsplit(url).port):
                expect(page.get_by_role("button", name="Fight")).to_be_visible()
                expect(page.locator("#notice")).to_be_hidden()


class TestReplay:
    """A made-up bout: every joint swings, and the fighters jump a metre at the restart."""

    @staticmethod
    def qpos(time):
        poses = []
        for seat in (0, 1):
            x = seat - 0.5 + 0.1 * time
            pose = boxer().standing(x, float(time > RESTART_AT), seat * np.pi + 0.2 * time)
            pose[7:] += 0.1 * (time - 2) * np.cos(np.arange(len(pose) - 7))
            poses.append(pose)
        return np.concatenate(poses)

    @pytest.fixture(scope="class")
    @classmethod
    def mjcf(cls):
        return compose([boxer(), boxer()], 4.8).to_xml()

    @pytest.fixture(scope="class")
    @classmethod
    def page(cls, browser, mjcf, tmp_path_factory):
        path = tmp_path_factory.mktemp("replay") / "made-up.leitai"
        seats = tuple(Entrant(name, "boxer", boxer().roles.strikers) for name in (MARKUP, "bob"))
        events = (
            Hit(HIT_AT, 0, 1, "left_hand", "head", 5.0, 20.0, 900.0, (0.0, 0.0, 1.5), 4.0),
            Fall(FALL_AT, 1, 0),
            Restart(RESTART_AT, "fall", 1),
            Verdict(END, 0, "points"),
        )
        with ReplayWriter(path) as writer:
            writer.write([Scene(mjcf, seats, {}, 1, "test"), Events(events)])
            for time in (np.arange(round(END / TICK) + 1) * TICK).tolist():
                scores = (4.0 * (time >= HIT_AT), 0.0)
                qpos = cls.qpos(time).astype("<f4").tobytes()
                writer.write([Pose(time, qpos, 1, END - time, scores, (1.0, 0.5))])
        with leitai("watch", path) as url, visit(browser, url) as page:
            expect(page.locator("#timeline")).to_be_visible()
            yield page

    @pytest.mark.parametrize("time", [0.5, 3.01])
    def test_links_are_where_mujoco_puts_them_at_and_between_poses(self, page, mjcf, time):
        model = mujoco.MjModel.from_xml_string(mjcf)
        data = mujoco.MjData(model)
        data.qpos[:] = self.qpos(time)
        mujoco.mj_kinematics(model, data)
        pause_at(page, time)
        names = [model.body(index).name for index in range(model.nbody)]
        drawn = page.evaluate("links => links.map(leitai.locate)", names)
        np.testing.assert_allclose(drawn, data.xpos, atol=1e-4)

    def test_nobody_slides_across_a_restart(self, page):
        pause_at(page, RESTART_AT + TICK / 2)
        assert locate(page, "0/pelvis")[1] in (0, 1)

    def test_scrubbing_moves_the_score_the_clock_and_the_banner(self, page):
        page.get_by_label("Time").fill("2.5")
        expect(page.locator("#banner")).to_contain_text("Knockdown")
        expect(page.locator(".score")).to_have_text(["4.0", "0.0"])
        page.get_by_label("Time").fill("1")
        expect(page.locator("#clock")).to_have_text("0:04")
        expect(page.locator(".score")).to_have_text(["0.0", "0.0"])

    def test_keys_find_hits_step_slow_down_and_play(self, page):
        pause_at(page, 0)
        for key in ("n", ".", "ArrowDown", "ArrowDown"):
            page.keyboard.press(key)
        assert playhead(page, "time") == pytest.approx(HIT_AT - 0.5 + TICK)
        assert playhead(page, "speed") == 0.25
        page.keyboard.press("Space")
        expect(page.locator(".blow").first).to_contain_text("+4.0 left hand · head")

    def test_a_name_stays_text_and_the_page_fits_a_phone(self, page):
        pause_at(page, END)
        expect(page.locator("#banner-title")).to_have_text(f"{MARKUP} wins")
        assert page.locator(".name").first.text_content() == MARKUP
        assert page.locator("img").count() == 0
        for part in page.locator(".corner, #timer, #banner > *, footer button:visible").all():
            box = part.bounding_box()
            assert 0 <= box["x"] <= box["x"] + box["width"] <= PHONE["width"]
