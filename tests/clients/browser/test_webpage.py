"""Replays as web pages, opened from the disk."""

import base64
import dataclasses
import re
import zlib
from io import BytesIO

import mujoco
import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image
from playwright.sync_api import expect

from leitai.webpage import linked_page, standalone_page, viewer_files
from leitai_agents.strategy.schema import load_strategy
from leitai_combat.errors import InputError
from leitai_combat.records.events import Hit
from leitai_combat.records.replay import ReplayWriter, load_replay

NAME = "</title></script><!--<img src=x>{0}"
SECRET = "a description that only its author should see"


@pytest.fixture(scope="module")
def replay(new_bout, play, tmp_path_factory):
    red = load_strategy("balanced").changed(name=NAME, description=SECRET)
    bout = new_bout(red, "scripted", round_seconds=1.0)
    path = tmp_path_factory.mktemp("webpage") / "bout.leitai"
    with ReplayWriter(path) as writer:
        writer.write([bout.scene, bout.pose()])
        bout.corners()[0].request("pull_back")
        writer.write(play(bout))
    return load_replay(path)


def saved(folder, page):
    (folder / "bout.html").write_bytes(page)
    return (folder / "bout.html").as_uri()


def cargo(page):
    return zlib.decompress(base64.b64decode(re.search(rb'id="replay"[^>]*>([^<]*)', page)[1]))


def test_one_file_plays_a_real_bout_with_its_plans(visit, browser, replay, tmp_path):
    note = next(note for note in replay.inspector if note.time > 0.5 and "terms" in note.notes)
    page = visit(f"{saved(tmp_path, standalone_page(replay))}#t={note.time:.2f}&why=0", browser)
    expect(page.locator(".name")).to_have_text([NAME, "scripted"])
    expect(page).to_have_title(f"{NAME} v scripted · Leitai")
    expect(page.locator("#move")).to_have_text(note.notes["move"].replace("_", " "))

    shown = page.locator("#terms output").all_text_contents()
    terms = [float(text.replace("\u2212", "-")) for text in shown]
    np.testing.assert_allclose(terms, list(note.notes["terms"].values()), atol=0.0051)
    assert page.locator("#tree output").count() == len(note.notes["blend"])
    end = np.frombuffer(note.notes["paths"]["left_hand"], "<i2")[-3:] / 1000
    np.testing.assert_allclose(page.evaluate("leitai.locate('chosen/left_hand')"), end)

    model = mujoco.MjModel.from_xml_string(replay.scene.mjcf)
    data = mujoco.MjData(model)
    data.qpos[:] = replay.qpos[np.abs(replay.times - note.time).argmin()]
    mujoco.mj_kinematics(model, data)
    names = [model.body(index).name for index in range(model.nbody)]
    drawn = page.evaluate("links => links.map(leitai.locate)", names)
    np.testing.assert_allclose(drawn, data.xpos, atol=2e-3)


def test_a_mesh_is_drawn_from_both_sides_where_its_geom_is(visit, browser, replay, until, tmp_path):
    """Two open squares, which face opposite ways, hang one above the other over the ring."""
    square = 'vertex="-.4 0 -.2  .4 0 -.2  .4 0 .2  -.4 .01 .2" face="0 1 2  0 2 3"'
    geoms = "".join(
        f'<geom mesh="square" pos="0 0 {height}" quat="{turn}" rgba="{colour} 1"/>'
        '<geom size=".01" rgba="0 1 0 1"/>'
        for height, turn, colour in ((2.2, "1 0 0 0", "0 1 0"), (1.8, "0 0 0 1", "1 0 1"))
    )
    mjcf = replay.scene.mjcf.replace("<asset>", f'<asset><mesh name="square" {square}/>', 1)
    scene = replace(replay.scene, mjcf=mjcf.replace("<worldbody>", f"<worldbody>{geoms}", 1))
    html = standalone_page(dataclasses.replace(replay, scene=scene))
    page = visit(f"{saved(tmp_path, html)}#t=0.1", browser)
    until(lambda: page.evaluate("globalThis.leitai?.playhead && leitai.settled"))
    picture = Image.open(BytesIO(page.screenshot())).convert("RGB")
    red, green, blue = np.asarray(picture, int).transpose(2, 0, 1)
    upper, _ = np.nonzero(green > 1.5 * np.maximum(red, blue) + 15)
    lower, _ = np.nonzero(np.minimum(red, blue) > 1.5 * green + 30)
    assert min(len(upper), len(lower)) > 1000
    assert np.median(upper) < np.median(lower)


def test_a_linked_page_is_small_and_plays_with_the_shared_files(visit, replay, tmp_path):
    (shared := tmp_path / "the #1 viewer").mkdir()
    for name, content in viewer_files().items():
        (shared / name).write_bytes(content)
    html = linked_page(replay, shared.name)
    assert len(html) < 15_000
    page = visit(saved(tmp_path, html))
    expect(page.locator("#banner-title")).to_have_text(re.compile("Draw|wins"))
    expect(page.locator("#clock")).to_have_text("0:00")
    expect(page.locator("#scoreboard")).to_have_css("position", "absolute")
    expect(page.get_by_role("button", name="Why?")).to_be_hidden()


def test_without_plans_a_page_holds_nothing_of_a_strategy(replay):
    private = (SECRET.encode(), b"pull_back", b"rejected", b"rollouts_per_second")
    assert all(word in cargo(linked_page(replay, ".", plans=True)) for word in private)
    for page in (linked_page(replay, "."), standalone_page(replay, plans=False)):
        assert not any(word in cargo(page) for word in private)


def test_without_plans_a_page_names_only_the_punches_of_built_in_graphs(replay):
    blow = (0.5, 0, 1, "left_hand", "head", 5, 9, 900, (0, 0, 1.5), 2)
    hits = tuple(Hit(*blow, move=move) for move in ("left_hook", "my_trick"))
    shown = dataclasses.replace(replay, events=hits, inspector=())
    for plans in (False, True):
        content = cargo(linked_page(shown, ".", plans=plans))
        assert (b"left_hook" in content, b"my_trick" in content) == (True, plans)


def test_a_damaged_page_says_so(visit, replay, tmp_path):
    damaged = re.sub(rb'(id="replay"[^>]*>[^<]{400})[^<]*', rb"\1", standalone_page(replay))
    expect(visit(saved(tmp_path, damaged)).locator("#notice")).to_contain_text("cannot be played")


def test_poses_that_do_not_fit_the_scene_are_refused(replay):
    scene = type(replay.scene)("<mujoco/>", replay.scene.seats, {}, 0, "test")
    with pytest.raises(InputError, match="poses do not fit"):
        standalone_page(dataclasses.replace(replay, scene=scene))
