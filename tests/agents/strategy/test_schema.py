import pytest

from leitai_agents.strategy.schema import BUILT_IN, as_table, load_strategy
from leitai_agents.strategy.template import starting_point
from leitai_combat.errors import InputError


def values(strategy):
    return as_table(strategy) | {"name": None, "description": None}


def write(folder, name, text):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(text)
    return folder / name


def test_a_file_may_be_one_line_and_is_named_after_itself(tmp_path):
    strategy = load_strategy(write(tmp_path, "Sly Fox.toml", 'Extends = " Counter "'))
    assert strategy.name == "Sly Fox"
    assert values(strategy) == values(load_strategy("counter"))


def test_files_are_found_from_the_file_that_names_them(tmp_path, samples):
    write(tmp_path, "base/moves.toml", (samples / "keys-1.toml").read_text())
    write(tmp_path, "base/a.toml", 'weights.guard = 3\ngraph.source = "moves.toml"')
    strategy = load_strategy(
        write(tmp_path, "b.toml", 'extends = "base/a.toml"\nweights.range = 2')
    )
    assert [strategy.weights[term] for term in ("guard", "range", "attack")] == [3, 2, 1]
    assert strategy.graph.load().names == ("guard", "poke")
    copy = load_strategy(write(tmp_path, "c.toml", starting_point(strategy, tmp_path)))
    assert copy.graph.load().names == ("guard", "poke")


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_new_file_has_the_values_of_its_model_and_explains_them(tmp_path, name):
    text = starting_point(load_strategy(name), tmp_path)
    assert values(load_strategy(write(tmp_path, "new.toml", text))) == values(load_strategy(name))
    assert text.count("#") > 30


def test_poster_has_the_two_principles_and_no_other_term():
    weights = as_table(load_strategy("poster"))["weights"]
    assert {name for name, weight in weights.items() if weight} == {"attack", "defence"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('extends = "balanced2"', "extends: unknown strategy 'balanced2'.*brawler"),
        ('extends = "bad.toml"', "goes in a circle"),
        ("extends = 3", "extends: must be the name"),
        ("weights.defense = 1", "weights: unknown term 'defense' .did you mean 'defence'"),
        ("weights.attack = -1", "weights.attack: Expected `float` >= 0"),
        ('graph.source = "judo"', "graph.source: unknown graph 'judo'.*boxing"),
        ("graph.source = 3", "graph.source: must be the name"),
        ('name = "a\\nb"', "name: must be printable"),
        ("version = 9", "needs a newer Leitai"),
    ],
    ids=range(9),
)
def test_a_mistake_is_named_with_its_file(tmp_path, text, message):
    with pytest.raises(InputError, match=f"bad.toml: .*{message}"):
        load_strategy(write(tmp_path, "bad.toml", text))


def test_a_strategy_of_format_1_opens(samples):
    strategy = load_strategy(samples / "strategy-1.toml")
    assert (strategy.weights["defence"], strategy.blend["gaze"].input) == (1.6, "planner")


def test_a_strategy_of_format_1_loses_only_its_detail(tmp_path):
    old = load_strategy(write(tmp_path, "old.toml", "[planner]\ndetail = 0.4\nhorizon = 0.4"))
    assert (old.version, old.planner.horizon) == (2, 0.4)
    with pytest.raises(InputError, match="unknown field 'detail'"):
        load_strategy(write(tmp_path, "new.toml", "version = 2\n[planner]\ndetail = 0.4"))


def test_a_strategy_of_format_2_opens(samples):
    planner = load_strategy(samples / "strategy-2.toml").planner
    assert (planner.step, planner.contact) == (0.02, True)


def test_a_step_must_be_a_whole_number_of_the_bouts():
    with pytest.raises(InputError, match=r"must be 0\.005, 0\.01 or 0\.02"):
        load_strategy().changed(planner={"step": 0.015})
