import dataclasses
import json

import pytest
from msgspec.structs import replace

import leitai
from leitai.cli import main

SECRET = "[b]<i>my_trick"


@pytest.fixture(scope="module")
def held(tmp_path_factory):
    """`hold(**options)` gives a tournament's report, and `hold.out` is its folder."""
    graph = leitai.make_graph("own", moves={SECRET: {"times": [1], "keys": [{}]}})
    shy = leitai.load_strategy("guard").changed(
        name="Shy", graph={"source": graph}, style={"distance": 5}
    )

    def hold(**options):
        rules = {"start_distance": 3.5, "fouls": {"flee_seconds": 1}}
        options |= {"seconds": 2, "workers": 1, "rules": rules}
        return leitai.tournament([shy, "scripted"], hold.out, **options)

    hold.out = tmp_path_factory.mktemp("results")
    return hold


def test_an_entrys_report_covers_the_bouts_whose_replays_were_not_kept(held):
    bouts = held().bouts
    assert [bool(bout.replay) for bout in bouts] == [True, True, False, False]
    (account,) = leitai.report(held.out, " shy ").fighters
    scores = [bout.fighters[bout.names.index("Shy")].score for bout in bouts]
    assert (account.strategy, account.bouts) == ("Shy", 4)
    assert account.score == pytest.approx(sum(scores))
    assert {(one.against, one.seed, one.seat) for one in account.penalties} == {
        ("scripted", seed, seat) for seed in (0, 1) for seat in (0, 1)
    }


def test_a_replays_report_agrees_with_the_tournaments_and_prints_names_as_text(held, capsys):
    bout = held().bouts[0]
    main(["report", str(held.out / bout.replay), "--json"])
    printed = json.loads(capsys.readouterr().out)
    assert [one["score"] for one in printed["fighters"]] == [card.score for card in bout.fighters]
    report = leitai.report(leitai.load_replay(held.out / bout.replay))
    assert report.to_dict() == printed
    assert [one.moves for one in report.fighters] == [one.moves for one in bout.breakdowns]
    assert [one.stamina for one in report.fighters] == [one.stamina for one in bout.breakdowns]
    assert "Stamina:    █" in str(report)
    assert f"during {SECRET}: spent 1 s backing away" in str(report)


def test_the_site_shows_it_and_names_an_entrants_own_moves_only_with_plans(held):
    for plans in (True, False):
        held(plans=plans)
        pages = "".join(page.read_text() for page in held.out.glob("site/entries/*.html"))
        assert "<bdi>guard</bdi>" in pages
        assert "spent 1 s backing away" in pages
        assert '<svg class="stamina"' in pages
        assert ("[b]&lt;i&gt;my trick" in pages, "own move 1" in pages) == (plans, not plans)


def test_what_cannot_be_explained_is_refused_by_its_cause(held, tmp_path):
    replay = leitai.load_replay(held.out / held().bouts[0].replay)
    damaged = dataclasses.replace(replay, scene=replace(replay.scene, rules={}))
    (newer := tmp_path / "newer.json").write_text('{"version": 99}')
    (other := tmp_path / "other.json").write_text("[]")
    for arguments, cause in [
        ((held.out, "sky"), "unknown entry 'sky'"),
        ((tmp_path,), "the folder of a tournament that has ended"),
        ((newer,), "needs a newer Leitai"),
        ((other,), "is not a tournament's results"),
        ((damaged,), "its rules are damaged"),
    ]:
        with pytest.raises(leitai.InputError, match=cause):
            leitai.report(*arguments)


def test_a_replay_of_the_first_release_is_explained(samples):
    replay = leitai.load_replay(samples / "replay-1.leitai")
    scores = [one.score for one in leitai.report(replay).fighters]
    assert scores == pytest.approx(replay.poses[-1].scores)
