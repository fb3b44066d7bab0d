"""The example notebook, run by a real kernel, and its outputs in Chromium."""

from pathlib import Path

import nbformat
import pytest
from msgspec.structs import replace
from nbclient import NotebookClient
from playwright.sync_api import expect

import leitai
from leitai.tournaments.report import Report

EXAMPLE = Path(__file__).parents[3] / "examples" / "notebook.ipynb"
NAME = "\"><img src=x>'&amp;"


@pytest.fixture(scope="module")
def shown(tmp_path_factory):
    """What the result, the replay and the report gave Jupyter."""
    notebook, folder = nbformat.read(EXAMPLE, as_version=4), tmp_path_factory.mktemp("notebook")
    NotebookClient(notebook, startup_timeout=600).execute(cwd=folder)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert not [output.text for output in outputs if output.get("name") == "stderr"]
    return [output.data for output in outputs if output.output_type == "execute_result"]


@pytest.fixture
def display(visit, tmp_path):
    def open_page(*outputs):
        (tmp_path / "cells.html").write_text(f'<meta charset="utf-8">{"".join(outputs)}', "utf-8")
        return visit((tmp_path / "cells.html").as_uri())

    return open_page


def test_each_has_a_repr_of_one_short_line(shown):
    for data, start in zip(shown, ("<Result: ", "<Replay of balanced v ", "<Report "), strict=True):
        assert data["text/plain"].startswith(start)
        assert len(data["text/plain"]) < 120


def test_the_outputs_are_a_scorecard_the_viewer_and_standings(shown, display):
    page = display(*(data["text/html"] for data in shown))
    scorecard, standings = page.locator("table").all()
    expect(scorecard.locator("thead th")).to_have_text(["", "balanced", "brawler"])
    assert sorted(standings.locator("tbody th").all_text_contents()) == ["guard", "scripted"]
    viewer = page.frame_locator("iframe")
    expect(viewer.locator(".name")).to_have_text(["balanced", "brawler"])
    viewer.locator("body").press("End")
    expect(viewer.locator("#clock")).to_have_text("0:00")
    viewer.get_by_role("button", name="Why?").click()
    expect(viewer.locator("#terms output").first).to_be_visible()


def test_names_stay_text(display, tmp_path):
    odd = leitai.load_strategy("guard").changed(name=NAME)
    result = leitai.fight(odd, "guard", seconds=0.1, replay=tmp_path / "a.leitai")
    empty = dict.fromkeys(("standings", "payoff", "cycles", "left_out", "remarks", "bouts"), ())
    report = Report(name=NAME, format="round_robin", winner=None, verdict=NAME, **empty)
    things = replace(result, winner=0, winners=(0,)), leitai.load_replay(tmp_path / "a.leitai")
    page = display(*(thing._repr_html_() for thing in (*things, report)))
    expect(page.get_by_text(NAME)).to_have_count(4)
    expect(page.frame_locator("iframe").locator(".name").first).to_have_text(NAME)
    assert page.locator("img").count() == 0
