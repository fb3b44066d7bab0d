"""Counts, punches' names, stamina and sound, in a made-up replay's web page."""

import numpy as np
import pytest
from playwright.sync_api import expect

from leitai.webpage import standalone_page
from leitai_combat.body.loading import boxer
from leitai_combat.records.events import Block, Fall, Hit, Restart, Rise, Verdict
from leitai_combat.records.replay import Entrant, Pose, Replay, Scene, load_replay
from leitai_combat.world.scene import compose

SECONDS = 20
ODD_MOVE = "<i>my_hook"
EVENTS = (
    Block(1.0, 0, 1, "left_hand", "right_hand", 5, 9, 900, (0, 0, 1.5), move="jab"),
    Hit(2.0, 1, 0, "right_hand", "head", 6, 20, 900, (0, 0, 1.5), 4, move=ODD_MOVE),
    Fall(3.0, 0, 1),
    Rise(6.5, 0),
    Hit(9.0, 0, 1, "left_hand", "thorax", 3, 1, 90, (0, 0, 1.5), 0.1, clean=0.2, flaw="arm_punch"),
    Fall(10.0, 1, None),
    Restart(18.0, "fall", 1),
    Verdict(SECONDS, 1, "points", (1,)),
)
LISTEN = """async ([from, to, playing]) => {
    // Sound goes to a recording, in place of the speakers.
    let tape;
    globalThis.AudioContext = function () {
        return tape = Object.assign(new OfflineAudioContext(1, 48000, 16000), { close() {} });
    };
    const { playhead } = leitai;
    const show = async (time) => {
        playhead.seek(time);
        for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
    };
    [playhead.speed, playhead.playing] = [0, false];
    await show(from);
    document.querySelector("#sound").click();
    playhead.playing = playing;
    await show(to);
    const samples = [...(await tape.startRendering()).getChannelData(0)];
    document.querySelector("#sound").click();
    return samples.join(" ");
}"""


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    body = boxer()
    seats = tuple(
        Entrant(strategy=name, body="boxer", strikers=body.hands, team=team, colour="#cc1a1f")
        for team, name in enumerate(("ann", "bob"))
    )
    qpos = b"".join(body.standing(x).astype("<f4").tobytes() for x in (-1, 1))
    times = (np.arange(10 * SECONDS + 1) / 10).tolist()
    poses = tuple(
        Pose(t, qpos, 1, SECONDS - t, (0.0, 0.0), (1.0, 1.0), (1 - t / 40, 1.0)) for t in times
    )
    rules = {"falls": {"rise_seconds": 8.0}}
    scene = Scene(compose([body, body], 4.8).to_xml(), seats, rules, 1, "test")
    path = tmp_path_factory.mktemp("broadcast") / "bout.html"
    path.write_bytes(standalone_page(Replay(scene, poses, EVENTS, ())))
    return path.as_uri()


def stop_at(page, time):
    page.evaluate("time => leitai.playhead.stopAt(time)", time)
    expect(page.locator("#elapsed")).to_have_text(f"0:{time:04.1f}")


def test_the_referee_counts_until_the_fighter_is_up_or_the_count_runs_out(visit, url, check_fit):
    page = visit(f"{url}#t=0")
    expect(page.locator("#timeline")).to_be_visible()
    for time, count in ((2.9, []), (3.0, ["1"]), (6.4, ["4"]), (6.5, []), (17.9, ["8"])):
        stop_at(page, time)
        assert page.locator(".count b").all_text_contents() == count
    expect(page.locator(".count")).to_have_attribute("data-seat", "1")
    check_fit(page, ".count")
    stop_at(page, 6.6)
    expect(page.locator("#banner > *")).to_have_text(["Beats the count", "Red corner is up at 4"])
    stop_at(page, 18.0)
    expect(page.locator("#banner-title")).to_have_text("Box on")
    expect(page.locator(".count")).to_have_count(0)
    whole = page.locator("#spans").bounding_box()["width"]
    spans = [span.bounding_box()["width"] for span in page.locator(".down").all()]
    assert [SECONDS * span / whole for span in spans] == pytest.approx([3.5, 8], abs=0.05)


def test_captions_and_the_timeline_name_each_punch_or_else_its_limb(visit, url, check_fit):
    page = visit(f"{url}#t=2")
    label = page.locator("#mark-label")
    expect(page.locator(".blow").last).to_contain_text("+4.0 <i>my hook · head")
    expect(label).to_have_text("<i>my hook · head · +4.0")
    check_fit(page, "#mark-label")
    stop_at(page, 9)
    expect(page.locator(".blow").first).to_have_text("+0.1 left hand · thorax · arm punch")
    stop_at(page, 14)
    expect(label).to_be_hidden()
    marks = page.locator(".marker").all()
    names = ("my hook", "knocked down", "up at 4", "left hand · thorax", "slips")
    for mark, name in zip(marks, names, strict=True):
        box = mark.bounding_box()
        page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        expect(label).to_contain_text(name)


def test_stamina_has_a_bar_unless_the_replay_is_older(visit, url, samples, tmp_path, check_fit):
    page = visit(f"{url}#t=10")
    tired, fresh = (page.get_by_role("meter", name="Stamina").nth(seat) for seat in (0, 1))
    expect(tired).to_have_attribute("aria-valuenow", "75")
    length = "bar => parseFloat(getComputedStyle(bar, '::after').width)"
    lengths = [meter.locator("i").evaluate(length) for meter in (tired, fresh)]
    assert lengths[0] / lengths[1] == pytest.approx(0.75, abs=0.01)
    check_fit(page, ".meter > *")
    (old := tmp_path / "old.html").write_bytes(
        standalone_page(load_replay(samples / "replay-1.leitai"))
    )
    expect(visit(old.as_uri()).get_by_role("meter")).to_have_text(["Health", "Health"])


def test_sound_is_off_until_asked_for(visit, url):
    page = visit(f"{url}#t=1.9")
    expect(page.get_by_role("button", name="Sound")).to_have_attribute("aria-pressed", "false")
    page.evaluate("""() => {
        globalThis.made = [];
        globalThis.AudioContext = class extends AudioContext {
            constructor() { super(); made.push(this); }
        };
    }""")
    page.keyboard.press("Space")
    expect(page.locator(".blow").last).to_contain_text("my hook")
    assert page.evaluate("made.length") == 0
    page.keyboard.press("v")
    expect(page.get_by_role("button", name="Sound")).to_have_attribute("aria-pressed", "true")
    page.get_by_role("button", name="Sound").click()
    assert page.evaluate("made.map(({ state }) => state)") == ["closed"]


def test_hits_thump_by_their_force_blocks_slap_and_the_bell_rings(visit, url):
    page = visit(f"{url}#t=0")
    expect(page.locator("#timeline")).to_be_visible()

    def heard(time, playing=True):
        samples = page.evaluate(LISTEN, [max(time - 0.1, 0), time + 0.1, playing])
        return np.array(samples.split(), float)

    def pitch(sound):
        power = np.abs(np.fft.rfft(sound)) ** 2
        return np.fft.rfftfreq(len(sound), 1 / 16000) @ power / power.sum()

    def seconds(sound):
        return np.flatnonzero(np.abs(sound) > 0.005)[-1] / 16000

    bell, block, hit, tap, knock = map(heard, (0.0, 1.0, 2.0, 9.0, 4.0))
    assert all(0.02 < np.abs(sound).max() <= 1 for sound in (bell, block, hit, tap, knock))
    assert hit.std() > 1.5 * tap.std()
    assert pitch(block) > 2 * pitch(hit)
    assert seconds(hit) < 0.5 < 1 < seconds(bell)
    assert not heard(8.0).any()
    assert not heard(2.0, playing=False).any()
