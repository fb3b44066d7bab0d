"""A made-up replay: every joint swings, and the fighters jump a metre at the restart."""

from io import BytesIO

import mujoco
import numpy as np
import pytest
from PIL import Image, ImageChops
from playwright.sync_api import expect

from leitai_combat.body import boxer
from leitai_combat.events import Fall, Hit, Restart, Verdict
from leitai_combat.replay import Command, Entrant, Events, Inspector, Pose, ReplayWriter, Scene
from leitai_combat.scene import TICK, compose

MARKUP = "<img src=x onerror=alert(1)><b>" + "long" * 20
HIT_AT, FALL_AT, RESTART_AT, END = 1.5, 2.0, 3.5, 5.0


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
THOUGHTS = (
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
def page(browser, leitai, visiting, mjcf, tmp_path_factory):
    path = tmp_path_factory.mktemp("replay") / "made-up.leitai"
    seats = tuple(Entrant(name, "boxer", boxer().roles.strikers) for name in (MARKUP, "bob"))
    events = (
        Hit(HIT_AT, 0, 1, "left_hand", "head", 5.0, 20.0, 900.0, (0.0, 0.0, 1.5), 4.0),
        Fall(FALL_AT, 1, 0),
        Restart(RESTART_AT, "fall", 1),
        Verdict(END, 0, "points"),
    )
    with ReplayWriter(path) as writer:
        writer.write([Scene(mjcf, seats, {}, 1, "test"), Events(events), *THOUGHTS])
        for time in (np.arange(round(END / TICK) + 1) * TICK).tolist():
            scores = (4.0 * (time >= HIT_AT), 0.0)
            packed = qpos(time).astype("<f4").tobytes()
            writer.write([Pose(time, packed, 1, END - time, scores, (1.0, 0.5))])
    with leitai("watch", path) as url, visiting(browser, url) as page:
        expect(page.locator("#timeline")).to_be_visible()
        yield page


@pytest.mark.parametrize("time", [0.5, 3.01])
def test_links_are_where_mujoco_puts_them_at_and_between_poses(page, mjcf, time):
    model = mujoco.MjModel.from_xml_string(mjcf)
    data = mujoco.MjData(model)
    data.qpos[:] = qpos(time)
    mujoco.mj_kinematics(model, data)
    pause_at(page, time)
    names = [model.body(index).name for index in range(model.nbody)]
    drawn = page.evaluate("links => links.map(leitai.locate)", names)
    np.testing.assert_allclose(drawn, data.xpos, atol=1e-4)


def test_nobody_slides_across_a_restart(page):
    pause_at(page, RESTART_AT + TICK / 2)
    assert locate(page, "0/pelvis")[1] in (0, 1)


def test_scrubbing_moves_the_score_the_clock_and_the_banner(page):
    page.get_by_label("Time").fill("2.5")
    expect(page.locator("#banner")).to_contain_text("Knockdown")
    expect(page.locator(".score")).to_have_text(["4.0", "0.0"])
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
    expect(page.locator(".blow").first).to_contain_text("+4.0 left hand · head")


def test_a_name_stays_text_and_the_page_fits_a_phone(page, check_fit):
    pause_at(page, END)
    expect(page.locator("#banner-title")).to_have_text(f"{MARKUP} wins")
    assert page.locator(".name").first.text_content() == MARKUP
    assert page.locator("img").count() == 0
    check_fit(page, ".corner, #timer, #banner > *, #statistics li, footer button")
    assert page.locator("#statistics b").all_text_contents() == [*"100010", "5.0", "0.0"]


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
    np.testing.assert_allclose(locate(page, "chosen/left_hand"), (0.4, -0.1, 1.5))
    np.testing.assert_allclose(locate(page, "rejected/0/right_hand"), (-0.3, 0.2, 1.0))
    check_fit(page, "#inspector :is(button, li, output)")

    pause_at(page, 2.1)
    assert texts(page, "#move, #reason") == ["jab", "Its corner asked for this move."]
    assert locate(page, "chosen/left_hand") is None
    assert texts(page, "#tree li") == layers

    pause_at(page, 3.1)
    assert texts(page, "#move, #modes li, #rollouts li:visible") == ["jab", "carry on0.00chosen"]
    assert page.locator("img").count() == 0
    page.get_by_role("button", name="bob").click()
    expect(page.locator("#privacy")).to_contain_text("no notes")
    page.get_by_label("Close the inspector").click()
    expect(page.locator("#inspector")).to_be_hidden()


def test_dragging_orbits_the_camera(page):
    pause_at(page, 0.5)
    page.mouse.move(100, 200)
    page.mouse.down()
    before = page.screenshot()
    page.mouse.move(220, 200)
    page.mouse.up()
    next_frames(page)
    changed = ImageChops.difference(
        *(Image.open(BytesIO(png)) for png in (before, page.screenshot()))
    )
    assert (np.asarray(changed.convert("L")) > 30).mean() > 0.1
    page.keyboard.press("c")


def test_a_shared_link_opens_on_the_same_moment(page, visit):
    pause_at(page, 2.5)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Share").click()
    expect(page.locator("#toast")).to_have_text("Link copied")
    other = visit(page.evaluate("navigator.clipboard.readText()"))
    expect(other.locator("#elapsed")).to_have_text("0:02.5")
    expect(other.locator("#no-graphics")).to_contain_text("WebGL 2")
    assert not playhead(other, "playing")
