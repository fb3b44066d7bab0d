"""A made-up replay: every joint swings, and the fighters jump a metre at the restart."""

import shutil
from io import BytesIO

import mujoco
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from leitai_combat.body.loading import boxer
from leitai_combat.records.events import Block, Fall, Foul, Hit, Restart, Rise, Verdict
from leitai_combat.records.replay import (
    Command,
    Entrant,
    Events,
    Inspector,
    Pose,
    ReplayWriter,
    Scene,
)
from leitai_combat.world.scene import TICK, compose

MARKUP = "<img src=x onerror=alert(1)><b>" + "long" * 20
HIT_AT, FALL_AT, BLOCK_AT, RESTART_AT, FOUL_AT, TAP_AT, END = 1.5, 2.0, 3.0, 3.5, 4.0, 4.5, 5.0


def paths(*end):
    line = np.array([(0, 0, 1200), end], "<i2").tobytes()
    return {"left_hand": line, "right_hand": line}


TREE = {
    "graph": {"input": "stance"},
    "top": {"input": " Graph", "branch": "arm"},
    "arm": {"input": "stance", "controller": "reach", "joints": {"left_*": 1.0}},
}
OPENING = {
    "move": "guard",
    "moves": ["guard", "jab", "duck"],
    "blend": {"graph": 1.0, "top": 0.5, "arm": 0.25},
    "strategy": {"weights": {"attack": 2.0}, "blend": TREE},
}
REPLAN = {
    "modes": {"left_hand": "attack", "right_hand": "defence", "left_foot": "defence"},
    "terms": {"attack": 1.0, MARKUP: -0.25},
    "goal": "jab",
    "total": 0.75,
    "paths": paths(400, -100, 1500),
    "rejected": [{"goal": "duck", "total": -0.5, "paths": paths(-300, 200, 1000)}],
}
NONSENSE = {"move": 1, "terms": {"a": "b"}, "modes": 3, "paths": {"x": b"1"}, "rejected": "no"}
NOTES = (
    Inspector(0.0, 0, OPENING),
    Inspector(1.0, 0, REPLAN),
    Command(1.9, 0, "request", ("jab",)),
    Inspector(2.0, 0, {"move": "jab"}),
    Inspector(3.0, 0, NONSENSE),
)


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def locate(page, link):
    return page.evaluate("link => leitai.locate(link)", link)


def next_frames(page):
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


def playhead(page, field):
    return page.evaluate(f"leitai.playhead.{field}")


def pause_at(page, time):
    page.evaluate("time => { leitai.playhead.playing = false; leitai.playhead.seek(time) }", time)
    next_frames(page)


def pixels(page, **clip):
    return np.asarray(Image.open(BytesIO(page.screenshot(clip=clip or None))).convert("RGB"), int)


def shared_link(page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Share").click()
    page.get_by_role("button", name="Copy link").click()
    expect(page.locator("#toast")).to_have_text("Link copied")
    return page.evaluate("navigator.clipboard.readText()")


def overhead(time):
    """A place above the fighters, with only the dark stands behind it."""
    return (0.1 * time, float(time > RESTART_AT), 2.1)


def qpos(time):
    poses = []
    for seat in (0, 1):
        x = seat - 0.5 + 0.1 * time
        pose = boxer().standing(x, float(time > RESTART_AT), seat * np.pi + 0.2 * time)
        pose[7:] += 0.1 * (time - 2) * np.cos(np.arange(len(pose) - 7))
        poses.append(pose)
    return np.concatenate(poses)


@pytest.fixture(scope="module")
def mjcf():
    return compose([boxer(), boxer()], 4.8).to_xml()


@pytest.fixture(scope="module")
def url(serving, mjcf, tmp_path_factory):
    path = tmp_path_factory.mktemp("replay") / "made-up.leitai"
    seats = tuple(
        Entrant(strategy=name, body="boxer", strikers=boxer().roles.strikers, team=team, colour=kit)
        for team, (name, kit) in enumerate([(MARKUP, "#cc1a1f"), ("bob", "#1a4cd1")])
    )
    events = (
        Hit(HIT_AT, 0, 1, "left_hand", "head", 5.0, 20.0, 900.0, overhead(HIT_AT), 4.0),
        Fall(FALL_AT, 1, 0),
        Rise(2.8, 1),
        Block(BLOCK_AT, 0, 1, "left_hand", "left_forearm", 5.0, 20.0, 900.0, overhead(BLOCK_AT)),
        Restart(RESTART_AT, "fall", 1),
        Foul(FOUL_AT, 1, "flailing"),
        Hit(TAP_AT, 1, 0, "left_hand", "head", 2.0, 0.5, 90.0, overhead(TAP_AT), 0.1),
        Verdict(END, 0, "forfeit", (0,)),
    )
    with ReplayWriter(path) as writer:
        writer.write([Scene(mjcf, seats, {}, 1, "test"), Events(events), *NOTES])
        for time in (np.arange(round(END / TICK) + 1) * TICK).tolist():
            scores = (4.0 * (time >= HIT_AT), 0.0)
            packed = qpos(time).astype("<f4").tobytes()
            writer.write([Pose(time, packed, 1, END - time, scores, (1.0, 0.5))])
    with serving("watch", path) as url:
        yield url


@pytest.fixture(scope="module")
def drawn(browser, visiting, url):
    """A page with WebGL, which is costly, so tests share it."""
    with visiting(browser, f"{url}&t=0.5") as page:
        expect(page.locator("#elapsed")).to_have_text("0:00.5")
        yield page


@pytest.fixture
def page(visit, url):
    page = visit(f"{url}&t=0")
    expect(page.get_by_role("button", name="Highlights")).to_be_visible()
    return page


@pytest.mark.parametrize("time", [0.5, 3.01])
def test_links_are_where_mujoco_puts_them_at_and_between_poses(drawn, mjcf, time):
    model = mujoco.MjModel.from_xml_string(mjcf)
    data = mujoco.MjData(model)
    data.qpos[:] = qpos(time)
    mujoco.mj_kinematics(model, data)
    pause_at(drawn, time)
    names = [model.body(index).name for index in range(model.nbody)]
    places = drawn.evaluate("links => links.map(leitai.locate)", names)
    np.testing.assert_allclose(places, data.xpos, atol=1e-4)


def test_nobody_slides_across_a_restart(drawn):
    pause_at(drawn, RESTART_AT + TICK / 2)
    assert locate(drawn, "0/pelvis")[1] in (0, 1)


def test_scrubbing_moves_the_score_the_clock_and_the_banner(page):
    page.get_by_label("Time").fill("2.5")
    expect(page.locator("#banner")).to_contain_text("Knockdown")
    expect(page.locator(".score")).to_have_text(["4.0", "0.0"])
    page.get_by_label("Time").fill("2.9")
    expect(page.locator("#banner-detail")).to_have_text("Blue corner is up at 1")
    page.get_by_label("Time").fill("4.2")
    expect(page.locator("#banner-detail")).to_have_text("Blue corner · flailing")
    page.get_by_label("Time").fill("1")
    expect(page.locator("#clock")).to_have_text("0:04")
    expect(page.locator(".score")).to_have_text(["0.0", "0.0"])


def test_keys_find_hits_step_slow_down_and_play(page):
    pause_at(page, 0)
    for key in ("n", ".", "ArrowDown", "ArrowDown"):
        page.keyboard.press(key)
    assert playhead(page, "time") == pytest.approx(HIT_AT - 0.5 + TICK)
    assert playhead(page, "speed") == 0.25
    page.keyboard.press("Space")
    expect(page.locator(".score").first).to_have_text("4.0")
    pause_at(page, HIT_AT)
    expect(page.locator(".blow").first).to_contain_text("+4.0 left hand · head")


def test_a_name_stays_text_and_the_page_fits_a_phone(page, check_fit):
    pause_at(page, END)
    expect(page.locator("#banner-title")).to_have_text(f"{MARKUP} wins")
    expect(page.locator("#banner-detail")).to_have_text("Red corner · by forfeit")
    assert page.locator(".name").first.text_content() == MARKUP
    assert page.locator("img").count() == 0
    check_fit(page, ".corner, #timer, #banner > *, #statistics li, footer button")
    assert page.locator("#statistics b").all_text_contents() == [*"110110", "5.0", "2.0"]


def test_the_inspector_shows_what_was_noted_for_that_moment(page, check_fit):
    pause_at(page, 1.1)
    page.keyboard.press("y")
    expect(page.locator("#reason")).to_have_text("Its best plan is jab, 1.25 ahead of duck.")
    assert texts(page, "#modes li") == ["left hand attack", "right hand defence"]
    assert texts(page, "#rollouts li:visible") == ["jab+0.75chosen", "duck\u22120.50rejected"]
    assert texts(page, "#terms li") == ["attack+1.00\u00d72", f"{MARKUP}\u22120.25"]
    assert texts(page, "#graph [aria-current], #graph .goal") == ["guard", "jab"]
    layers = ["top0.50", "arm0.25reach, left", "stance", "graph1.00", "stance"]
    assert texts(page, "#tree li") == layers
    check_fit(page, "#inspector :is(button, li, output)")

    pause_at(page, 2.1)
    assert texts(page, "#move, #reason") == ["jab", "Its corner asked for this move."]
    assert texts(page, "#rollouts li:visible") == []
    assert texts(page, "#tree li") == layers

    pause_at(page, 3.1)
    assert texts(page, "#move, #modes li, #rollouts li:visible") == ["jab", "carry on0.00chosen"]
    assert page.locator("img").count() == 0
    page.get_by_role("button", name="bob").click()
    expect(page.locator("#privacy")).to_contain_text("no notes")
    page.get_by_label("Close the inspector").click()
    expect(page.locator("#inspector")).to_be_hidden()


def test_the_ring_shows_the_paths_of_every_rollout_or_of_the_one_pointed_at(drawn, until):
    pause_at(drawn, 1.1)
    drawn.keyboard.press("y")
    until(lambda: locate(drawn, "chosen/left_hand"))
    np.testing.assert_allclose(locate(drawn, "chosen/left_hand"), (0.4, -0.1, 1.5))
    np.testing.assert_allclose(locate(drawn, "rejected/0/right_hand"), (-0.3, 0.2, 1.0))
    drawn.locator("#rollouts li").nth(1).focus()
    until(lambda: locate(drawn, "chosen/left_hand") is None)
    assert locate(drawn, "rejected/0/right_hand")
    drawn.keyboard.press("y")
    until(lambda: locate(drawn, "rejected/0/right_hand") is None)


def test_a_hit_flashes_gold_by_its_impulse_and_a_block_blue(drawn, until):
    def flash(time):
        """The light above the fighters' heads, by colour, once that instant has been drawn."""
        pause_at(drawn, time)
        until(lambda: drawn.evaluate("leitai.settled"))
        return pixels(drawn, x=110, y=85, width=100, height=60).sum((0, 1))

    dark = flash(HIT_AT - TICK)
    hit, block, tap = (flash(time + TICK) - dark for time in (HIT_AT, BLOCK_AT, TAP_AT))
    assert hit[0] > 3 * tap[0] > 0
    assert hit[0] > hit[2]
    assert block[2] > block[0] > 0


def test_dragging_orbits_the_camera(drawn, until):
    pause_at(drawn, 0.5)
    until(lambda: drawn.evaluate("leitai.settled"))
    before = pixels(drawn)
    drawn.mouse.move(100, 200)
    drawn.mouse.down()
    drawn.mouse.move(220, 200)
    drawn.mouse.up()
    until(lambda: (abs(pixels(drawn) - before) > 30).mean() > 0.1)
    drawn.keyboard.press("c")
    until(lambda: (abs(pixels(drawn) - before) > 30).mean() < 0.01)


def test_highlights_slow_down_for_each_hit_and_have_a_link(page, visit):
    script = """() => {
        const { playhead } = leitai, times = [];
        playhead.toggleHighlights();
        for (; playhead.highlights; playhead.advance(0.01)) times.push(playhead.time);
        return times;
    }"""
    times = np.array(page.evaluate(script))
    steps = np.diff(times)
    assert times[0] < HIT_AT < FALL_AT < times[steps.argmax()] < RESTART_AT < TAP_AT < times[-1]
    assert steps.max() > 1
    for time in (HIT_AT, TAP_AT):
        assert 0 < steps[times.searchsorted(time)] < 0.002
    assert playhead(page, "atEnd")

    page.evaluate("leitai.playhead.speed = 0")
    page.keyboard.press("h")
    expect(page.locator("#highlights")).to_have_text("Highlight 1/2")
    other = visit(shared_link(page))
    assert "play=highlights" in other.url
    expect(other.locator("#statistics")).to_be_visible()
    assert playhead(other, "steered")


def test_a_shared_link_opens_on_the_same_moment(page, visit):
    pause_at(page, 2.5)
    other = visit(shared_link(page))
    expect(other.locator("#elapsed")).to_have_text("0:02.5")
    expect(other.locator("#no-graphics")).to_contain_text("WebGL 2")
    assert not playhead(other, "playing")


def test_a_saved_page_plays_the_same_bout_from_the_disk_without_plans(page, visit, tmp_path):
    page.get_by_role("button", name="Share").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Save as a web page").click()
    download.value.save_as(path := tmp_path / "bout.html")
    other = visit(f"{path.as_uri()}#t={END}")
    expect(other.locator("#banner-title")).to_have_text(f"{MARKUP} wins")
    expect(other).to_have_title(f"{MARKUP} v bob · Leitai")
    expect(other.locator("#scoreboard")).to_have_css("position", "absolute")
    assert other.locator("img").count() == 0
    assert playhead(other, "buffer.events") == playhead(page, "buffer.events")
    assert playhead(other, "buffer.notes.stateAt(0, 1)") is None
    kept = playhead(other, "buffer.at(3).from.qpos.values().toArray()")
    np.testing.assert_allclose(kept, qpos(3), atol=3e-4)


def test_links_to_a_watched_replay_work_when_it_is_watched_again(visit, serving, samples, tmp_path):
    path = shutil.copy(samples / "replay-1.leitai", tmp_path)
    with serving("watch", path) as first:
        page = visit(f"{first}&t=0.5&why=0")
        expect(page.locator("#elapsed")).to_have_text("0:00.5")
        link = shared_link(page)
    with serving("watch", path) as second:
        for url in (second, f"{first}&t=0.5&why=0", link):
            page.goto("about:blank")
            page.goto(url)
            expect(page.locator("#scoreboard")).to_be_visible()
        expect(page.locator("#elapsed")).to_have_text("0:00.5")
        expect(page.locator("#move")).not_to_be_empty()
