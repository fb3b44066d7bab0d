import base64
import dataclasses
import re
import zlib

import pytest
from playwright.sync_api import expect

import leitai
from leitai.tournaments.pages import site_pages
from leitai_server.tournaments.entries.roster import LeftOut
from leitai_server.tournaments.plan import load_plan

SECRET = "a description that only its author should see"
_FAULTY = "parts => parts.filter(p => {}).map(p => p.textContent)"
CUT = _FAULTY.format("p.scrollWidth > p.clientWidth + 1")
CUT_OR_OUTSIDE = _FAULTY.format(
    "p.scrollWidth > p.clientWidth + 1 || p.getBoundingClientRect().right > innerWidth - 16"
)


@pytest.fixture(scope="module")
def hold(tmp_path_factory):
    """Hold the same real tournament again, and give its report and its site."""
    out = tmp_path_factory.mktemp("out")
    secretive = leitai.load_strategy("scripted").changed(description=SECRET)

    def run(name="ann", **options):
        entries = [secretive.changed(name=name), "guard"]
        return leitai.tournament(entries, out, seconds=1, workers=1, **options), out / "site"

    return run


def published(site):
    """Every file but the viewer, with the replays in its pages unpacked."""
    files = b"".join(path.read_bytes() for path in site.rglob("*.*") if path.suffix != ".js")
    replays = re.findall(rb'id="replay"[^>]*>([\w+/=]+)<', files)
    assert len(replays) == 2
    return files + b"".join(zlib.decompress(base64.b64decode(replay)) for replay in replays)


def test_a_replay_plays_behind_every_cell(hold, browsing):
    report, site = hold()
    names = [one.strategy for one in report.standings]
    with browsing((site / "index.html").as_uri()) as page:
        for cell, corners in enumerate((names, names[::-1])):
            page.locator(".payoff td a").nth(cell).click()
            expect(page.locator("#scoreboard .name")).to_have_text(corners)
            expect(page.locator("#banner-title")).to_contain_text(re.compile("wins|draw", re.I))
            page.get_by_role("link", name="Results").click()
        page.locator(".standings").get_by_text("ann").click()
        expect(page.locator(".bouts tbody tr")).to_have_count(4)
        expect(page.get_by_role("link", name="Watch")).to_have_count(2)


def test_a_phone_shows_whole_names_results_and_links(hold, browsing):
    report, site = hold(name=f"cs229-{'team-' * 6}01")
    with browsing((site / "index.html").as_uri()) as page:
        page.set_viewport_size({"width": 390, "height": 800})
        assert page.locator(".name, .name *, .payoff bdi").evaluate_all(CUT) == []
        assert page.locator(".standings :is(th, td)").evaluate_all(CUT_OR_OUTSIDE) == []
        page.locator(".standings").get_by_text("guard").click()
        expect(page.get_by_role("link", name="Watch")).to_have_count(2)
        assert page.locator(".bouts :is(th, td, a)").evaluate_all(CUT_OR_OUTSIDE) == []
        scores = sorted(f"{card.score:.2f}" for card in report.bouts[0].fighters)
        expect(page.locator(".bouts")).to_contain_text(re.compile("|".join(scores)))


def test_the_site_gives_reasons_and_offers_no_replay_that_it_lacks(imagine, browsing, tmp_path):
    report = dataclasses.replace(imagine({"ann": 0, "bob": 0}), left_out=(LeftOut("cy", "<b>no"),))
    plan = load_plan(["guard", "scripted"], {})
    (tmp_path / "index.html").write_bytes(dict(site_pages(report, plan, {}, False))["index.html"])
    with browsing((tmp_path / "index.html").as_uri()) as page:
        expect(page.get_by_text("Left out cy: <b>no")).to_be_visible()
        assert "Choose a cell" not in page.content()
        assert page.locator(".payoff td a[href]").count() == 0


def test_the_site_holds_no_path_and_nothing_of_a_bots_crash(tmp_path):
    files = {
        "guard.toml": 'extends = "guard"',
        "crash.py": f"def act(corner):\n    print({SECRET!r})\n    raise KeyError({SECRET!r})",
        "syntax.py": "def act(corner):\n    (",
        "orphan.toml": 'extends = "gone.toml"',
        "odd\N{LEFT-TO-RIGHT ISOLATE}.toml": "=",
        "damaged.zip": "PK",
    }
    (entries := tmp_path / "entries").mkdir()
    for name, text in files.items():
        (entries / name).write_text(text, "utf-8")
    out = tmp_path / "out"
    report = leitai.tournament(entries, out, seconds=0.2, workers=1, code="trusted", plans=True)
    assert len(report.left_out) == 4
    assert SECRET in (out / "bot-logs" / "crash.txt").read_text()
    content = published(out / "site").decode(errors="replace")
    assert "never closed" in content
    for private in (tmp_path.name, leitai.__path__[0], "Traceback", "KeyError", SECRET):
        assert private not in content


def test_strategies_and_plans_are_published_only_for_as_long_as_they_are_asked_for(hold):
    for plans in (False, True, False):
        content = published(hold(plans=plans)[1])
        assert (b"rollouts_per_second" in content) == plans
    assert SECRET.encode() not in content


def test_a_renamed_entry_keeps_its_replays_under_its_new_name(hold):
    hold()
    report, site = hold(name="annabel")
    assert report.played == 0
    titles = [re.search("<title>(.*) ·", path.read_text())[1] for path in site.glob("bouts/*")]
    assert sorted(titles) == ["annabel v guard", "guard v annabel"]


def test_a_folder_with_someone_elses_site_is_left_alone(tmp_path):
    (tmp_path / "site").mkdir()
    with pytest.raises(leitai.InputError, match="site: exists, and is no tournament's"):
        leitai.tournament(["guard", "scripted"], tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["site"]


def test_an_install_without_the_viewer_still_holds_a_tournament(tmp_path, monkeypatch):
    monkeypatch.setattr("leitai_server.network.pages.VIEWER", tmp_path)
    report = leitai.tournament(["guard", "scripted"], out=tmp_path / "out", seconds=0.1, workers=1)
    assert len(report.standings) == 2
    assert (tmp_path / "out" / "site" / "index.html").exists()
    assert not list((tmp_path / "out" / "site" / "bouts").iterdir())
