import csv
import json
from xml.etree import ElementTree

import pytest

import leitai
from leitai.cli import main


def skill(strategy):
    return strategy.weights["defence"] + strategy.style.distance * strategy.graph.rules


@pytest.fixture
def base():
    changes = {"weights": {"defence": 1}, "style": {"distance": 1}, "graph": {"rules": True}}
    return leitai.load_strategy("scripted").changed(**changes)


def test_each_variation_is_measured_against_the_strategy_on_the_same_seeds(imagine, base):
    executor = imagine(skill)
    variations = [
        " Weights.Defence = 5",
        "weights.defence=.5,graph.rules=False",
        {"weights": {"attack": 7}},
        base.changed(name="far", style={"distance": 2}),
    ]
    variants = leitai.ablate(base, variations, seed=5).variants
    assert [one.name for one in variants] == [
        *("scripted", "weights.defence = 5", "weights.defence = 0.5, graph.rules = false"),
        *("weights.attack = 7", "far"),
    ]
    assert [one.share.value for one in variants] == pytest.approx([50, 75, 20, 50, 60], abs=3)
    assert [one.change.value for one in variants[1:]] == pytest.approx([25, -30, 0, 10], abs=3)
    assert (variants[1].won, variants[1].drawn, variants[1].lost) == (40, 0, 0)
    assert {job.seed for job in executor.jobs} == set(range(5, 25))


def test_a_rerun_plays_only_new_variations_and_its_files_keep_names_as_text(
    imagine, base, tmp_path
):
    imagine(skill)
    options = {"against": ["guard", "scripted"], "bouts": 4, "out": tmp_path}
    assert leitai.ablate(base, "weights.defence=0", **options).played == 16
    named = {"=1+1 <b>[red]": "weights.defence=0", "jab": "moves.jab.forward=0"}
    ablation = leitai.ablate(base, named, **options)
    assert ablation.played == 8
    assert "=1+1 <b>[red]" in str(ablation)
    assert json.loads((tmp_path / "ablation.json").read_text()) == ablation.to_dict()
    rows = list(csv.DictReader((tmp_path / "ablation.csv").read_text("utf-8-sig").splitlines()))
    assert rows[1]["name"] == "'=1+1 <b>[red]"
    assert float(rows[1]["change_low"]) == ablation.variants[1].change.low
    plot = ElementTree.parse(tmp_path / "ablation.svg")
    assert "=1+1 <b>[red]" in [text.text for text in plot.iterfind(".//{*}text")]
    dots = [float(dot.get("cx")) for dot in plot.iterfind(".//{*}circle")]
    assert (len(dots), dots[1] < dots[0]) == (3 + 2, True)


def test_the_command_plays_the_bouts_that_fight_would(tmp_path, capsys, first_seed, no_workers):
    def scores(seed):
        bouts = [
            leitai.fight(*corners, seed=one, seconds=3)
            for one in (seed, seed + 1)
            for corners in (("scripted", "guard"), ("guard", "scripted"))
        ]
        cards = [card for bout in bouts for card in bout.fighters]
        ours = sum(max(card.score, 0) for card in cards if card.strategy == "scripted")
        return seed, ours, sum(max(card.score, 0) for card in cards)

    seed, ours, both = first_seed(scores, lambda found: found[1])
    line = f"ablate guard scripted --bouts 4 --seconds 3 --seed {seed} --workers 1 --json --out"
    main([*line.split(), str(tmp_path)])
    same, other = json.loads(capsys.readouterr().out)["variants"]
    assert same["share"] == {"value": 50, "low": 50, "high": 50}
    assert other["share"]["value"] == pytest.approx(100 * ours / both, abs=0.01)


@pytest.mark.parametrize(
    ("variations", "cause"),
    [
        ([], "variations: takes from 1"),
        (["weights.defense=0"], "did you mean 'defence'"),
        (["style.distance=far"], "style.distance = far: .*Expected `float`"),
        (["moves.jab.keys.99.left_elbow=0"], "unknown setting"),
        (["moves.jab.times.1=9"], "times: must rise"),
        ([3], "a fighter is a strategy"),
    ],
)
def test_a_bad_variation_is_named(variations, cause):
    with pytest.raises(leitai.InputError, match=cause):
        leitai.ablate("scripted", variations)
