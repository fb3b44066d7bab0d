"""Boxing and coaching from a seat. The saved replay tells what the server was ordered to do."""

import re

from playwright.sync_api import expect

from leitai.client import connect
from leitai_agents.strategy.schema import load_strategy
from leitai_combat.records.replay import load_replay


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def orders(replays, bout, order):
    (path,) = replays.rglob(f"{bout}*.leitai")
    return [given.arguments for given in load_replay(path).commands if given.order == order]


def wait_for_move(page, seat, move):
    """Until the page's notes show that the fighter has played it."""
    played = """([seat, move]) => {
        const { buffer } = leitai.playhead;
        const times = Array.from({ length: buffer.end / 0.02 + 1 }, (_, tick) => 0.02 * tick);
        return times.some((time) => buffer.notes.stateAt(seat, time)?.move === move);
    }"""
    while not page.evaluate(played, [seat, move]):
        assert not page.evaluate("leitai.playhead.atEnd"), f"it never played {move}"
        page.wait_for_timeout(100)


def in_the_ring(page):
    expect(page.locator("#pad")).to_be_visible()
    expect(page.locator("#scoreboard")).to_be_visible()
    expect(page.locator("#notice")).to_be_hidden()


def test_keys_box_and_still_do_after_a_lost_connection_and_a_reload(
    visit, server, replays, start, stop, until
):
    page = visit(server)
    bout = start(page, roles=["box"])
    in_the_ring(page)
    expect(page.locator(".name")).to_have_text(["red player", "guard"])
    for key in (",", ".", "p", "Home", "?"):
        page.keyboard.press(key)
    assert page.evaluate("leitai.playhead.following")
    expect(page.locator("#help")).to_contain_text(re.compile(r"J\s+jab"), use_inner_text=True)
    assert "One pose back" not in page.locator("#help").inner_text()
    page.keyboard.press("Escape")
    page.get_by_label("Play").or_(page.get_by_label("Pause")).click()
    page.keyboard.press("j")
    assert page.evaluate("leitai.playhead.following")
    wait_for_move(page, 0, "jab")

    page.evaluate("globalThis.old = leitai.playhead, socket.close()")
    until(lambda: page.evaluate("leitai.playhead !== old"))
    in_the_ring(page)
    page.keyboard.press("Space")
    wait_for_move(page, 0, "high_block")
    assert page.evaluate("leitai.playhead.following")

    page.reload()
    in_the_ring(page)
    for act, key in (("down", "w"), ("down", "ArrowLeft"), ("up", "w"), ("up", "ArrowLeft")):
        getattr(page.keyboard, act)(key)
    page.keyboard.press("k")
    wait_for_move(page, 0, "cross")
    stop(page)

    assert orders(replays, bout, "request") == [("jab",), ("high_block",), ("cross",)]
    speeds = dict.fromkeys(steer[:2] for steer in orders(replays, bout, "steer"))
    assert list(speeds) == [(0.7, 0), (0.7, 0.5), (0, 0.5), (0, 0)]


def test_a_guest_boxes_by_touch_from_an_invitation(visit, server, replays, start, stop, check_fit):
    host = visit(server)
    bout = start(host, "guard", roles=["alone", "invite"])
    link = host.get_by_label("Link to the Blue corner").input_value()
    check_fit(host, "#notice, #notice :is(input, button)")
    expect(host.locator("#notice")).to_contain_text("holds for a day")
    expect(host.locator("#take button")).to_have_text(["Take red"])

    guest = visit(link, has_touch=True, is_mobile=True)
    in_the_ring(guest)
    assert guest.url == f"{server.partition('#')[0]}#bout={bout}&seat=1"
    check_fit(guest, "#pad button, #tools > *")
    button(guest, "back").tap()
    button(guest, "left hook").tap()
    wait_for_move(guest, 1, "left_hook")

    expect(host.locator("#take button")).to_have_text(["Take red"])
    host.goto(link)
    expect(guest.locator("#toast")).to_contain_text("Your seat was taken")
    expect(guest.locator("#pad")).to_be_hidden()
    button(host, "Leave seat").click()
    expect(host.locator("#pad")).to_be_hidden()
    stop(host)
    assert orders(replays, bout, "request") == [("left_hook",)]
    assert orders(replays, bout, "steer")[0][:2] == (-0.6, 0)


def test_only_the_owner_sees_plans_and_a_saved_strategy_has_the_edits(
    visit, server, replays, start, stop, check_fit, until, tmp_path
):
    page = visit(server)
    bout = start(page, "counter", roles=["coach"])
    expect(page.locator("#modes li")).to_have_count(2)
    usual = load_strategy("counter").weights["defence"]
    expect(page.get_by_label("defence weight")).to_have_value(f"{usual:g}")
    check_fit(page, "#inspector :is(input, button, output)")
    page.get_by_label("impact weight").fill("-1")
    page.keyboard.press("Enter")
    expect(page.locator("#toast")).to_contain_text("must be from 0 to")
    expect(page.get_by_label("impact weight")).not_to_have_value("-1")
    page.get_by_label("defence weight").fill("2.5")
    page.keyboard.press("Enter")
    page.get_by_label("gaze node slider").fill("0.25")
    expect(page.locator("#tree li", has_text="gaze").locator("output")).to_have_text("0.25")
    until(
        lambda: "0.25" in page.evaluate("localStorage['leitai.tuned'] ?? ''").partition("gaze")[2]
    )
    button(page, "Time out").click()

    page.reload()
    expect(page.get_by_label("defence weight")).to_have_value("2.5")
    expect(page.get_by_label("gaze node weight")).to_have_value("0.25")
    button(page, "guard").first.click()
    expect(page.locator("#privacy")).to_contain_text("only the seat's holder")
    button(page, "counter").click()

    stranger = visit(f"{server}&bout={bout}&seat=0&key=a-wrong-key&why=0")
    expect(stranger.locator("#privacy")).to_contain_text("only the seat's holder")
    expect(stranger.locator("#toast")).to_contain_text("token")
    stop(page)

    edits = {"weights": {"defence": 2.5}, "blend": {"gaze": {"weight": 0.25}}}
    for _ in ("from the seat", "after a reload"):
        with page.expect_download() as download:
            button(page, "Save strategy").click()
        download.value.save_as(path := tmp_path / download.value.suggested_filename)
        assert path.name == "counter.toml"
        assert load_strategy(path) == load_strategy("counter").changed(**edits)
        page.reload()
    assert orders(replays, bout, "weigh") == [({"defence": 2.5},)]


def test_a_page_in_a_lockstep_seat_answers_every_tick(visit, server, replays):
    with connect(server) as client:
        made = client.create("guard", "guard", remote=[0], seconds=1, mode="lockstep", deadline=200)
    page = visit(f"{server}&bout={made.bout}&seat=0&key={made.tokens[0]}")
    expect(page.locator("#banner-title")).to_have_text(re.compile("Draw|wins"))
    assert orders(replays, made.bout, "timeout") == []
