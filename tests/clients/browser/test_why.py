"""Why? at a hit. In the made-up replay, the graph has always moved on by the time of contact."""

import pytest
from playwright.sync_api import expect

from leitai.webpage import standalone_page
from leitai_combat.body.loading import boxer
from leitai_combat.records.events import Hit, Verdict
from leitai_combat.records.replay import Entrant, Inspector, Pose, Replay, Scene
from leitai_combat.world.scene import compose

PLAN = {"terms": {"attack": 1.0}, "total": 1.0, "rejected": [{"goal": "duck", "total": 0.25}]}
NOTES = (
    *(
        Inspector(0.0, seat, {"move": "guard", "strikers": {"poke": "left_hand"}})
        for seat in (0, 1)
    ),
    Inspector(0.72, 1, PLAN | {"goal": "jab"}),
    Inspector(0.76, 1, {"move": "jab"}),
    Inspector(0.88, 1, PLAN | {"move": "cross", "goal": "cross"}),
    Inspector(1.12, 1, PLAN | {"move": "duck", "goal": "duck"}),
    Inspector(3.0, 0, {"move": "poke"}),
    Inspector(3.1, 0, {"move": "guard"}),
)
HITS = [
    (1.005, 1, "left_hand", "jab"),
    (1.25, 1, "right_hand", "cross"),
    (3.25, 0, "left_hand", None),
]


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    body = boxer()
    seats = tuple(
        Entrant(strategy=name, body="boxer", strikers=body.hands, team=team, colour="#cc1a1f")
        for team, name in enumerate(("ann", "bob"))
    )
    qpos = b"".join(body.standing(x).astype("<f4").tobytes() for x in (-1, 1))
    poses = tuple(Pose(t / 10, qpos, 1, 0.0, (6.51, 6.54), (1.0, 1.0)) for t in range(201))
    hits = [
        Hit(t, by, 1 - by, hand, "head", 5, 9, 900, (0, 0, 1.5), 2, move=move)
        for t, by, hand, move in HITS
    ]
    scene = Scene(compose([body, body], 4.8).to_xml(), seats, {}, 1, "test")
    replay = Replay(scene, poses, (*hits, Verdict(20, 1, "points", (1,))), NOTES)
    path = tmp_path_factory.mktemp("why") / "bout.html"
    path.write_bytes(standalone_page(replay))
    return path.as_uri()


def now(page):
    return page.evaluate("leitai.playhead.time")


def test_why_opens_on_the_blow_on_screen_and_one_tap_reaches_its_decision(visit, url, check_fit):
    page = visit(f"{url}#t=1.1", has_touch=True, is_mobile=True)
    expect(page.locator(".blow").last).to_contain_text("jab")
    page.get_by_role("button", name="Why?").tap()
    expect(page.locator("#tabs [aria-pressed=true]")).to_have_text("bob")
    expect(page.locator("#thrown, #move")).to_have_text(["jab", "cross"])
    check_fit(page, "#latest-hit *")

    page.get_by_role("button", name="See the decision").tap()
    expect(page.locator("#reason")).to_have_text("Its best plan is jab, 0.75 ahead of duck.")
    expect(page.locator("#thrown")).to_have_text("jab")
    assert now(page) == 0.72
    page.get_by_role("button", name="See it land").tap()
    expect(page.locator("#landing")).to_contain_text("Landed on the head")
    assert now(page) == 1.005

    page.get_by_label("Stop on its next hit").tap()
    expect(page.locator("#thrown, #move")).to_have_text(["cross", "duck"])
    assert (now(page), page.evaluate("leitai.playhead.playing")) == (1.25, False)
    expect(page.get_by_label("Stop on its next hit")).to_be_disabled()


def test_a_move_that_a_hit_does_not_name_is_found_in_the_notes(visit, url):
    page = visit(f"{url}#t=3.4&why=0")
    expect(page.locator("#thrown, #move")).to_have_text(["poke", "guard"])
    expect(page.locator(".blow").first).to_contain_text("poke")


def test_p_walks_back_while_it_plays_and_space_plays_after_a_click_on_the_speed(visit, url):
    page = visit(f"{url}#t=4")
    expect(page.locator("#elapsed")).to_have_text("0:04.0")
    press = """() => {
        const { playhead } = leitai;
        playhead.playing = true;
        const times = [1, 2, 3].map(() => {
            playhead.advance(0.2);
            dispatchEvent(new KeyboardEvent("keydown", { key: "p" }));
            return playhead.time;
        });
        playhead.playing = false;
        return times;
    }"""
    assert page.evaluate(press) == pytest.approx([time - 0.5 for time, *_ in HITS[::-1]])
    page.locator("#speed").click()
    page.keyboard.press("Space")
    assert page.evaluate("[leitai.playhead.speed, leitai.playhead.playing]") == [0.5, True]


def test_close_scores_end_with_enough_digits(visit, url):
    expect(visit(f"{url}#t=20").locator(".score")).to_have_text(["6.51", "6.54"])
