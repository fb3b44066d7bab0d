"""Starting, watching and controlling bouts on a real server."""

import math
import re
from contextlib import ExitStack
from io import BytesIO
from urllib.parse import urlsplit

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from leitai_combat.jit.kernels import COMPILING

MARKUP = "<img src=x onerror=alert(1)><b>" + "long" * 8


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def kit_pixels(page):
    """How many pixels in the middle of the picture are strongly red, and how many blue."""
    picture = page.screenshot(clip={"x": 0, "y": 150, "width": 320, "height": 180})
    red, green, blue = np.asarray(Image.open(BytesIO(picture)).convert("RGB"), int).T
    return ((red > 120) & (red > 3 * green)).sum(), ((blue > 120) & (blue > 3 * red)).sum()


def test_both_fighters_move_a_hit_arrives_and_a_reload_in_mid_round_shows_it_all(
    visit, browser, server, start, stop, until
):
    owner = visit(server)
    start(owner, "scripted", "scripted")
    expect(owner.locator("#scoreboard")).to_be_visible()
    button(owner, "Time out").click()
    page = visit(owner.url, browser)
    expect(page.locator("#paused")).to_be_visible()

    def arms():
        return page.evaluate("['0/left_forearm', '1/left_forearm'].map(leitai.locate)")

    first, hits = arms(), page.locator(".marker.hit").count()
    button(owner, "Resume").click()
    until(lambda: min(map(math.dist, arms(), first)) > 0.05)
    expect(page.locator(".marker.hit").nth(hits)).to_be_attached()
    button(owner, "Time out").click()
    expect(page.locator("#paused")).to_be_visible()

    page.reload()
    expect(page.locator(".name")).to_have_text(["scripted", "scripted"])
    expect(page.locator("#clock")).to_have_text(re.compile(r"^[5-9]:\d\d"))
    expect(page.locator(".score").filter(has_not_text=re.compile(r"^0\.0$")).first).to_be_visible()
    expect(page.locator(".marker.hit").first).to_be_attached()
    assert page.evaluate("leitai.playhead.buffer.start") == 0
    until(lambda: min(kit_pixels(page)) > 200)
    stop(owner)


def test_an_owner_pauses_steps_resumes_and_stops_and_the_lobby_follows(
    visit, server, start, stop, until
):
    page, lobby = visit(server), visit(server)
    bout = start(page, "guard")
    row = f"a[href$='{bout}'] .outcome"
    expect(lobby.locator(f"#live-bouts {row}")).to_have_text("live")
    button(page, "Time out").click()
    expect(lobby.locator(row)).to_have_text("paused")

    page.reload()  # so that no pose is still on its way
    expect(page.locator("#paused")).to_be_visible()
    paused_at = page.evaluate("leitai.playhead.buffer.end")
    button(page, "Step").click()
    until(lambda: page.evaluate("leitai.playhead.buffer.end") > paused_at)
    assert page.evaluate("leitai.playhead.buffer.end") == pytest.approx(paused_at + 0.02)

    button(page, "Resume").click()
    expect(lobby.locator(row)).to_have_text("live")
    stop(page)
    expect(lobby.locator(f"#replays {row}")).to_have_text("stopped")
    minutes, seconds = re.match(
        r"(\d+):(\d+)", lobby.locator(f"a[href$='{bout}'] .facts").inner_text()
    ).groups()
    played = page.evaluate("leitai.playhead.buffer.end")
    assert 60 * int(minutes) + int(seconds) == pytest.approx(played, abs=0.6)


def test_a_finished_bout_is_a_replay_whose_built_in_fighters_anyone_may_inspect(
    visit, server, start
):
    page = visit(server)
    bout = start(page, "balanced", seconds=1)
    expect(page.locator("#statistics")).to_be_visible()
    button(page, "Why?").click()
    expect(page.locator("#terms li").first).to_contain_text("attack")

    stranger = visit(server.partition("#")[0])
    stranger.locator(f"#replays a[href$='{bout}']").click()
    button(stranger, "Why?").click()
    expect(stranger.locator("#rollouts li").first).to_contain_text(re.compile(r"\d\.\d\dchosen"))
    stranger.go_back()
    expect(stranger.locator("#lobby")).to_be_visible()


def test_the_next_bout_takes_over_unless_someone_is_looking_into_this_one(
    visit, server, start, stop
):
    owner = visit(server)
    first = start(owner, "guard")
    expect(owner.locator("#scoreboard")).to_be_visible()
    idle, curious = visit(f"{server}&live"), visit(f"{server}&live")
    expect(idle.locator(".name")).to_have_text(["guard", "guard"])
    button(curious, "Why?").click()
    expect(curious.locator("#privacy")).to_contain_text("only the seat's holder")
    stop(owner)
    expect(curious.locator("#tree")).to_contain_text("footwork")

    owner.get_by_role("link", name="Leitai").click()
    start(owner, "scripted")
    expect(idle.locator(".name")).to_have_text(["scripted", "guard"])
    expect(curious).to_have_url(f"{server.partition('#')[0]}#bout={first}")
    expect(curious.locator(".name")).to_have_text(["guard", "guard"])
    button(curious, "Watch live").click()
    expect(curious.locator(".name")).to_have_text(["scripted", "guard"])
    stop(owner)


def test_dropped_files_fight_however_they_were_saved_and_their_names_stay_text(
    visit, server, drop, start, stop, check_fit
):
    page = visit(server)
    heir = f'\ufeffName = "{MARKUP}"\r\nExtends = " parts/B\u00e4se.TOML "\r\n'.encode()
    parent = 'extends = "guard"\n'.encode("utf-16")
    expect(button(page, "Fight")).to_be_visible()
    drop(page, 1, {"ba\u0308se.toml": parent, "<b>.toml": heir, "plain.toml": b"extends = 'guard'"})
    expect(page.get_by_label("Blue corner", exact=True)).to_have_value("<b>.toml")
    bout = start(page, blue=None)
    expect(page.locator(".name")).to_have_text(["plain", MARKUP])
    stop(page)

    page.get_by_role("link", name="Leitai").click()
    expect(page.locator(f"#replays a[href$='{bout}'] bdi")).to_have_text(["plain", MARKUP])
    assert page.locator("img, #lobby b").count() == 0
    check_fit(page, "#lobby :is(.card, .bout-row, .outcome, select, input, button)")


def test_a_bad_file_is_refused_by_name_and_the_form_keeps_what_it_had(visit, server, drop):
    page = visit(server)
    chooser, refusal = page.locator("input[type=file]").first, page.locator("#refusal")
    page.get_by_label("Seconds").fill("7")
    for name, content, complaint in (
        ("notes.txt", b"", "notes.txt: a strategy is a .toml file"),
        ("vast.toml", bytes(2**21 + 1), "vast.toml: larger than the limit of 2048 KB"),
    ):
        chooser.set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})
        expect(refusal).to_contain_text(complaint)

    drop(page, 0, {"typo.toml": b"[weights]\natack = 2"})
    expect(page.get_by_label("Red corner", exact=True)).to_have_value("typo.toml")
    button(page, "Fight").click()
    expect(refusal).to_contain_text(re.compile("typo.*atack.*attack"))
    expect(page.get_by_label("Seconds")).to_have_value("7")


def test_tokens_decide_who_may_start_and_control_a_bout(visit, serving, start, stop, tmp_path):
    ada, bob, operator = (f"{name}+0123456789abcdef" for name in ("ada", "bob", "operator"))
    tokens = tmp_path / "tokens.toml"
    tokens.write_text(f'operator = "{operator}"\n[players]\nada = "{ada}"\nbob = "{bob}"\n')
    with serving("serve", "--port", 0, "--tokens", tokens, "--replays", tmp_path) as url:
        page = visit(url)
        page.get_by_label("Token").fill("not-the-token-of-anyone")
        assert not button(page, "Fight").is_visible()
        button(page, "Sign in").click()
        expect(page.locator("#sign-in-refusal")).to_contain_text("not the token")
        page.get_by_label("Token").fill(f" {ada} ")
        button(page, "Sign in").click()
        expect(page.locator("#who")).to_have_text("ada")
        page.reload()
        bout = start(page, "guard", roles=["coach"])
        expect(button(page, "Time out")).to_be_visible()

        other = visit(f"{url}#token={bob}&bout={bout}")
        expect(other.locator("#scoreboard")).to_be_visible()
        assert other.url == f"{url}#bout={bout}"
        assert other.locator("#tools button:visible:not(#sound)").all_inner_texts() == [
            "WHY?",
            "SHARE",
        ]
        stop(visit(f"{url}#token={operator}&bout={bout}"))
        button(other, "Why?").click()
        expect(other.locator("#privacy")).to_contain_text("private to its owner")

        page.get_by_role("link", name="Leitai").click()
        button(page, "Sign out").click()
        expect(page.get_by_label("Token")).to_be_visible()


def test_signing_out_leaves_the_next_person_no_token_key_or_file(visit, server, drop, start, stop):
    page = visit(server)
    other = page.context.new_page()
    other.goto(server)
    for tab in (page, other):
        expect(button(tab, "Fight")).to_be_visible()
        drop(tab, 0, {"mine.toml": b"extends = 'guard'"})
        expect(tab.get_by_label("Red corner", exact=True)).to_have_value("mine.toml")
    bout = start(page)
    expect(button(page, "Take red")).to_be_visible()
    page.get_by_role("link", name="Leitai").click()
    button(page, "Sign out").click()

    for tab in (page, other):
        expect(tab.get_by_label("Token")).to_be_visible()
    stored = page.evaluate("JSON.stringify(localStorage)")
    assert bout not in stored
    assert server.partition("#token=")[2] not in stored
    for tab in (page, other):
        tab.goto(server)
        expect(tab.get_by_label("Red corner", exact=True)).to_have_value("balanced")
        assert "mine.toml" not in tab.content()
    page.goto(f"{server}&bout={bout}")
    expect(button(page, "Time out")).to_be_visible()
    assert not button(page, "Take red").is_visible()
    stop(page)


def test_a_link_to_no_bout_says_so(visit, server):
    page = visit(f"{server}&bout=<b>gone")
    expect(page.locator("#notice")).to_contain_text("cannot be shown")
    page.get_by_role("link", name="Leitai").click()
    expect(button(page, "Fight")).to_be_visible()


def test_a_demo_shows_a_recording_while_it_compiles_and_the_page_finds_a_restarted_server(
    visit, serving, tmp_path, check_fit
):
    serve = ("serve", "--replays", tmp_path / "replays", "--port")
    with ExitStack() as first:
        url = first.enter_context(serving(*serve, 0, "--demo", NUMBA_CACHE_DIR=str(tmp_path)))
        page = visit(url)
        expect(page.locator("#recording")).to_contain_text(COMPILING)
        expect(page.locator("#elapsed")).not_to_have_text(re.compile(r"^(0:00\.0)?$"))
        expect(page.locator("#notice")).to_be_hidden()
        expect(page.locator("#live")).to_be_hidden()
        expect(button(page, "Time out")).to_be_hidden()
        check_fit(page, "#recording")
        page.get_by_role("link", name="Leitai").click()
        expect(page.locator("#live-bouts")).to_contain_text("recording")
        page.locator(".bout-row.compiling").click()
        expect(page.locator("#notice")).to_contain_text(COMPILING)
    expect(page.locator("#notice")).to_contain_text("Reconnecting")
    page.evaluate("location.hash = ''")
    with serving(*serve, urlsplit(url).port) as url:
        expect(page.get_by_label("Token")).to_be_visible()
        expect(page.locator("#notice")).to_be_hidden()
        page.goto(url)
        expect(button(page, "Fight")).to_be_visible()


def test_a_page_saved_of_a_live_or_a_stopped_bout_says_so(visit, server, start, stop, tmp_path):
    def saved(name):
        button(page, "Share").click()
        with page.expect_download() as download:
            button(page, "Save as a web page").click()
        download.value.save_as(tmp_path / name)
        return visit((tmp_path / name).as_uri())

    page = visit(server)
    start(page, "guard")
    expect(saved("live.html").locator("#recording")).to_contain_text("before the bout ended")
    stop(page)
    copy = saved("stopped.html")
    expect(copy.locator("#recording")).to_contain_text(re.compile("Unfinished.*stopped it", re.S))
    copy.keyboard.press("End")
    expect(copy.locator("#banner-title")).to_have_text("Stopped")

    copy.keyboard.press("?")
    expect(copy.locator("#help")).to_contain_text("Play or pause", use_inner_text=True)
    assert not {"Y", "L"} & set(copy.locator("#help kbd:visible").all_inner_texts())
    assert not button(copy, "Share").is_visible()
