import base64
import re
import zlib

import pytest
from playwright.sync_api import expect

import leitai

SECRET = "a description that only its author should see"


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
            page.go_back()
        page.locator(".standings").get_by_text("ann").click()
        expect(page.locator(".bouts tbody tr")).to_have_count(4)
        expect(page.get_by_role("link", name="Watch")).to_have_count(2)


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
