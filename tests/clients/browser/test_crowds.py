"""Teams, a second body and the platform: in a made-up replay, and from the lobby."""

import re
from io import BytesIO
from pathlib import Path

import mujoco
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from leitai.webpage import standalone_page
from leitai_agents.footwork import weights
from leitai_combat.body.loading import FOLDER, boxer, load_body
from leitai_combat.records.events import Fall, Hit, Out, Restart, Verdict
from leitai_combat.records.replay import Entrant, Inspector, Pose, Replay, Scene
from leitai_combat.world.ground import PLATFORM_HEIGHT, make_ground
from leitai_combat.world.scene import compose

MARKUP = "<img src=x onerror=alert(1)>" + "long" * 10
NAMES, TEAMS = ("ann", MARKUP, "cy", "di"), (0, 0, 1, 1)
COLOURS = ("#cc1a1f", "#db5e62", "#1a4dd1", "#00ff00")
EVENTS = (
    Hit(0.5, 1, 2, "left_hand", "head", 5.0, 20.0, 900.0, (0, 0, 2), 4.0),
    Hit(0.6, 2, 0, "left_hand", "head", 5.0, 20.0, 900.0, (0, 0, 2), 1.0),
    Fall(2.0, 2, 1, off=True),
    Restart(3.0, "round", 2),
    Out(5.0, 0, "knockout"),
    Restart(5.0, "out", 2),
    Verdict(7.0, 1, "points", (0, 1)),
)
WHOLE_BODY = {
    "move": "stance",
    "moves": ["stance"],
    "strategy": {"weights": {"mine": 2.0}, "sampler": {"kind": "mine"}},
    "terms": {"mine": 0.5, "upright": -1.0},
    "total": -0.5,
}


@pytest.fixture(scope="module")
def replay():
    """The giant is in the first seat, and the last one's body has no kit. They stand in a row."""
    bodies = [load_body("giant"), boxer(), boxer(), boxer()]
    spec = compose(bodies, 4.8, make_ground("platform", 0, 4.8), TEAMS)
    seats = tuple(
        Entrant(strategy=name, body=body.name, strikers=body.hands, team=team, colour=colour)
        for name, body, team, colour in zip(NAMES, bodies, TEAMS, COLOURS, strict=True)
    )
    stances = [body.standing(0, seat - 1.5) for seat, body in enumerate(bodies)]
    for stance in stances:
        stance[2] += PLATFORM_HEIGHT
    qpos = np.concatenate(stances).astype("<f4").tobytes()
    scores, health = (1.0, 4.0, 1.5, 0.5), (1.0,) * 4
    poses = tuple(Pose(tick / 10, qpos, 1, 0.0, scores, health) for tick in range(71))
    scene = Scene(spec.to_xml().replace("3/kit", "3/cloth"), seats, {}, 0, "test")
    return Replay(scene, poses, EVENTS, (Inspector(0.0, 3, WHOLE_BODY),))


@pytest.fixture(scope="module")
def url(replay, tmp_path_factory):
    path = tmp_path_factory.mktemp("crowd") / "bout.html"
    path.write_bytes(standalone_page(replay))
    return path.as_uri()


def test_the_scoreboard_sums_teams_and_the_calls_name_their_members(visit, url, check_fit):
    page = visit(f"{url}#t=2.1")
    expect(page).to_have_title(f"ann & {MARKUP} v cy & di · Leitai")
    expect(page.locator(".team")).to_have_text(["Red team5.0", "Blue team2.0"])
    expect(page.locator("#left-corners .name")).to_have_text(NAMES[:2])
    expect(page.locator(".name").nth(1)).to_have_css("border-left-color", "rgb(219, 94, 98)")
    expect(page.locator("#banner-detail")).to_have_text("Blue corner 1 is off the platform")
    expect(page.locator(".corner.out .name")).to_have_text(["cy"])
    expect(page.locator(".marker.below")).to_have_attribute("data-seat", "2")

    page.get_by_label("Time").fill("5.1")
    expect(page.locator("#banner")).to_have_text(re.compile(r"ann is out\s+Red corner 1 · by kn"))
    expect(page.locator(".corner.out .name")).to_have_text(["ann"])
    expect(page.locator(".marker.out")).to_have_count(1)

    page.get_by_label("Time").fill("7")
    expect(page.locator("#banner-title")).to_have_text("Red team wins")
    expect(page.locator("#banner-detail")).to_have_text(f"ann & {MARKUP} · on points")
    expect(page.locator("#statistics li").first.locator("b")).to_have_text([*"0110"])
    assert page.locator("img").count() == 0
    check_fit(page, ".corner, .team, .total, .score, #timer, #banner > *, #statistics b")


def test_the_inspector_has_a_tab_for_each_seat_and_shows_a_fighter_with_no_graph(
    visit, url, check_fit
):
    page = visit(f"{url}#t=0.1&why=3")
    expect(page.locator("#tabs button")).to_have_text(NAMES)
    expect(page.locator("#terms li")).to_have_text(["mine+0.50\u00d72", "upright\u22121.00"])
    expect(page.locator("#repertoire")).to_be_hidden()
    expect(page.locator("#layers")).to_be_hidden()
    check_fit(page, "#inspector :is(button, li)")


def test_all_four_are_in_the_picture_on_the_platform(visit, browser, url, replay, until):
    page = visit(f"{url}#t=1.5", browser)
    expect(page.locator("#elapsed")).to_have_text("0:01.5")
    until(lambda: page.evaluate("leitai.settled"))
    model = mujoco.MjModel.from_xml_string(replay.scene.mjcf)
    data = mujoco.MjData(model)
    data.qpos[:] = replay.qpos[0]
    mujoco.mj_kinematics(model, data)
    names = [model.body(index).name for index in range(model.nbody)]
    np.testing.assert_allclose(
        page.evaluate("l => l.map(leitai.locate)", names), data.xpos, atol=2e-3
    )

    places = np.array(page.evaluate("l => l.map(leitai.project)", names[1:]))
    assert np.abs(places).max() < 0.9
    hips = np.sort([places[names.index(f"{seat}/pelvis") - 1, 0] for seat in range(4)])
    assert np.diff(hips).min() > 0.2
    picture = page.screenshot(clip={"x": 0, "y": 120, "width": 320, "height": 240})
    red, green, blue = np.asarray(Image.open(BytesIO(picture)).convert("RGB"), int).T
    assert (green > 1.3 * np.maximum(red, blue) + 20).sum() > 10


def test_the_lobby_books_teams_and_an_arena_and_a_seat_among_them(visit, server, stop, check_fit):
    page = visit(server)
    expect(page.get_by_label("Teams")).to_be_disabled()
    add = page.get_by_role("button", name="Add a fighter")
    add.click()
    add.click()
    expect(add).to_be_hidden()
    check_fit(page, "#bout-form :is(button, select, h3)")
    page.get_by_label("Gold corner", exact=True).select_option("scripted")
    page.get_by_label("Remove the blue corner").click()
    expect(page.get_by_label("Green corner", exact=True)).to_have_value("scripted")
    page.get_by_label("Teams").select_option("2v1")
    expect(page.locator(".pick h3")).to_have_text(["Red corner 1", "Red corner 2", "Blue corner"])
    page.get_by_label("Red corner 1", exact=True).select_option("guard")
    page.get_by_label("Who sits in the red corner 2").select_option("box")
    page.get_by_label("Arena").select_option("platform")
    page.get_by_label("Seconds").fill("600")
    page.get_by_role("button", name="Fight", exact=True).click()

    expect(page.locator("#left-corners .name")).to_have_text(["guard", "red 2 player"])
    expect(page.locator("#right-corners .name")).to_have_text(["scripted"])
    expect(page.locator(".mine")).to_have_attribute("data-seat", "1")
    page.get_by_role("button", name="Leave seat").click()
    expect(page.locator("#take button")).to_have_text(["Take red 1", "Take red 2", "Take blue"])
    stop(page)
    bout = re.search(r"bout=([^&]+)", page.url)[1]
    page.locator("#brand").click()
    expect(page.locator(f"a[href$='{bout}'] .facts")).to_contain_text("platform")


def test_a_strategy_chosen_with_its_bodys_files_fights_in_that_body(visit, server, start, tmp_path):
    (mine := tmp_path / "mine.toml").write_text('extends = "guard"\nbody = "giant.toml"')
    footwork = Path(weights.__file__).with_name("giant.npz")
    page = visit(server)
    chooser = page.locator(".pick input[type=file]").first
    chooser.set_input_files([FOLDER / "giant.toml", FOLDER / "giant.xml", footwork, mine])
    expect(page.get_by_label("Red corner", exact=True)).to_have_value("mine.toml")
    start(page, seconds=1)
    expect(page.locator("#statistics")).to_be_visible()
    bodies = page.evaluate("leitai.playhead.buffer.setup.scene.seats.map(seat => seat.body)")
    assert bodies == ["giant", "boxer"]
