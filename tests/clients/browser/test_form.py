"""What the lobby's form asks of the server, given what was dropped, picked and typed."""

from pathlib import Path

import msgpack
import pytest
from playwright.sync_api import expect

from leitai_agents.strategy.schema import BUILT_IN

GRAPH = 'extends = "boxing"\n[moves.{0}]\ntimes = [0.2]\nkeys = [{{}}]'
REQUESTS = "leitai.playhead.buffer.notes.commands(0, 600, 601).map(order => order.arguments[0])"
BVH = Path(__file__).parents[2] / "agents" / "mocap" / "clips" / "arm_back.bvh"


@pytest.fixture
def page(visit, server):
    page = visit(server)
    expect(page.get_by_role("button", name="Fight", exact=True)).to_be_visible()
    return page


def corner(page, colour):
    return page.get_by_label(f"{colour} corner", exact=True)


def own_files(page, colour):
    return [
        name for name in corner(page, colour).locator("option").all_inner_texts() if "." in name
    ]


def asked(page):
    """The request that Fight makes. It is kept from the server."""
    page.evaluate("() => { socket.send = (bytes) => globalThis.sent = [...bytes] }")
    page.get_by_role("button", name="Fight", exact=True).click()
    return msgpack.unpackb(bytes(page.evaluate("sent")))


def test_files_of_one_name_on_two_corners_are_two_fighters(page, drop, start, stop):
    files = [
        {
            "mine.toml": f'name = "{name}"\nextends = "guard"\ngraph.source = "moves.toml"',
            "moves.toml": GRAPH.format(f"{name}_move"),
        }
        for name in ("ann", "bob")
    ]
    for seat, colour in enumerate(("Red", "Blue")):
        drop(page, seat, files[seat])
        expect(corner(page, colour)).to_have_value("mine.toml")
    start(page, blue=None)
    expect(page.locator(".name")).to_have_text(["ann", "bob"])
    stop(page)
    page.get_by_role("button", name="Why?").click()
    for name in ("ann", "bob"):
        page.get_by_role("button", name=name).click()
        expect(page.locator("#graph")).to_contain_text(f"{name} move")


def test_a_file_that_another_extends_completes_it_or_fights_on_its_own_corner(page, drop):
    about, base = page.locator(".pick small").first, {"Base.toml": 'extends = "guard"'}
    drop(page, 0, {"heir.toml": 'extends = "base.toml"'})
    expect(about).to_contain_text("It needs base.toml too")
    drop(page, 1, base)
    expect(corner(page, "Blue")).to_have_value("Base.toml")
    drop(page, 0, base)
    expect(about).to_contain_text("with Base.toml")
    sent = [list(seat["strategy"]["files"]) for seat in asked(page)["seats"]]
    assert sent == [["heir.toml", "Base.toml"], ["Base.toml"]]


def test_graphs_and_role_maps_are_not_offered_as_strategies(page, drop):
    drop(page, 0, {"moves.toml": GRAPH.format("poke"), "doll.toml": 'mjcf = "doll.xml"'})
    expect(page.locator("#refusal")).to_contain_text("moves.toml is kept for this corner")
    assert own_files(page, "Red") == []
    drop(page, 0, {"a.toml": '[graph]\nrules = true\nsource = "b.toml"', "b.toml": "extends='x'"})
    expect(corner(page, "Red")).to_have_value("a.toml")
    assert (own_files(page, "Red"), own_files(page, "Blue")) == (["a.toml"], [])


def test_a_clip_by_itself_is_a_move_and_so_is_one_that_a_graph_names(
    page, drop, start, stop, until, samples
):
    drop(page, 0, {"My Wave.BVH": BVH.read_bytes()})
    expect(page.locator(".pick small").first).to_contain_text("the move “My Wave” of balanced")
    strategy = 'extends = "guard"\ngraph.source = "moves.toml"'
    graph = 'extends = "boxing"\n[moves.bow]\nclip = "clips/take.npz"'
    drop(page, 1, {"mine.toml": strategy, "moves.toml": graph})
    expect(page.locator(".pick small").last).to_contain_text("It needs take.npz too")
    drop(page, 1, {"take.npz": (samples / "reference-1.npz").read_bytes()})
    expect(page.locator(".pick small").last).to_contain_text("with moves.toml and take.npz")
    assert own_files(page, "Blue") == ["mine.toml"]

    start(page, blue=None, roles=["box"])
    expect(page.locator(".name")).to_have_text(["My Wave", "mine"])
    expect(page.get_by_role("button", name="my wave", exact=True)).to_contain_text("1")
    page.keyboard.press("1")
    until(lambda: "my_wave" in page.evaluate(REQUESTS))
    stop(page)
    page.get_by_role("button", name="Why?").click()
    with page.expect_download(lambda file: file.suggested_filename == "graph.npz"):
        page.get_by_role("button", name="Save strategy").click()


def test_a_clip_that_cannot_be_used_is_refused_by_its_name(page, drop):
    refusal = page.locator("#refusal")
    drop(page, 0, {"bot.py": "def act(corner): pass"})
    expect(refusal).to_contain_text("leitai play")
    drop(page, 0, {"hook.bvh": BVH.read_text().replace("MOTION", "MOTOIN")})
    expect(corner(page, "Red")).to_have_value("hook.bvh")
    page.get_by_role("button", name="Fight", exact=True).click()
    expect(refusal).to_contain_text("hook.bvh: line")
    expect(page.get_by_role("button", name="Fight", exact=True)).to_be_enabled()


def test_a_policy_fights_by_itself_or_as_part_of_a_strategy(page, drop, start, stop, samples):
    policy = {"Net.onnx": (samples / "policy-1.onnx").read_bytes()}
    drop(page, 0, policy)
    expect(page.locator(".pick small").first).to_contain_text("Your policy")
    drop(page, 1, policy | {"mine.toml": 'policy = "net.onnx"'})
    expect(page.locator(".pick small").last).to_contain_text("with Net.onnx")
    assert own_files(page, "Blue") == ["mine.toml"]
    start(page, blue=None)
    expect(page.locator(".name")).to_have_text(["Net", "mine"])
    expect(page.get_by_role("meter", name="Stamina")).to_have_count(2)
    stop(page)


def test_every_built_in_strategy_is_offered(page):
    assert sorted(corner(page, "Red").locator("option").all_inner_texts()) == sorted(BUILT_IN)


def test_a_role_keeps_a_chosen_fighter_and_people_are_not_called_guard(page):
    corner(page, "Blue").select_option("counter")
    page.get_by_role("button", name="Add a fighter").click()
    for colour, role in (("red", "box"), ("blue", "invite"), ("green", "invite")):
        page.get_by_label(f"Who sits in the {colour}").select_option(role)
    request = asked(page)
    assert request["wait"] == 24 * 3600
    seats = [(seat["strategy"], seat.get("name")) for seat in request["seats"]]
    assert seats == [("guard", "red player"), ("counter", None), ("guard", "green guest")]


def test_changed_rules_reach_the_bout(page, start, stop, check_fit):
    page.get_by_text("More rules").click()
    page.get_by_label("rounds", exact=True).fill("3")
    check_fit(page, "#rules label")
    page.get_by_label("kicks").uncheck()
    page.locator("summary", has_text="hits · points").click()
    expect(page.locator("#rules label", has_text="ring size")).to_contain_text("metres between")
    page.get_by_label("hits points head").fill("0.75")
    start(page, "guard")
    expect(page.locator("#round")).to_have_text("Round 1 of 3")
    rules = page.evaluate("leitai.playhead.buffer.setup.scene.rules")
    assert (rules["kicks"], rules["hits"]["points"]["head"]) == (False, 0.75)
    stop(page)


def test_whole_body_is_offered_with_the_planning_that_it_needs(page):
    corner(page, "Red").select_option("whole_body")
    about = page.locator(".pick small").first.text_content()
    steps = asked(page)["rules"]["planning"]["steps_per_second"]
    assert f"--planning-steps {steps} or more" in about
