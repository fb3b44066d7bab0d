import pytest

from leitai_agents.graphs.authoring import make_graph
from leitai_agents.strategy.bundles import Bundle, bundle_strategy, open_bundle
from leitai_agents.strategy.schema import BUILT_IN, load_strategy
from leitai_combat.errors import InputError

NOD = b"extends = 'boxing'\n[moves.nod]\ntimes = [0.1, 0.2]\nkeys = [{ neck_nod = 20 }, {}]\n"


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_strategy_comes_back_from_its_bundle(name):
    strategy = load_strategy(name).changed(name='a "b" \\ c', description="two\nlines\x7f")
    assert open_bundle(bundle_strategy(strategy), "other") == strategy


def test_a_graph_travels_whole_and_always_as_the_same_bytes():
    graph = make_graph("mine", extends="kickboxing")
    bundle = bundle_strategy(load_strategy().changed(graph={"source": graph}))
    opened = open_bundle(bundle, "x")
    assert opened.graph.load().names == graph.names
    assert bundle_strategy(opened) == bundle


def test_files_are_found_whatever_their_case_and_folder():
    files = {"Base.TOML": b"[graph]\nsource = 'graphs/nod.toml'", "Nod.toml": NOD}
    strategy = open_bundle(Bundle("\ufeffextends = 'base.toml'\r\n", files), "mine")
    assert strategy.name == "mine"
    assert "nod" in strategy.graph.load().names


@pytest.mark.parametrize(
    ("text", "graph"),
    [
        ("extends = '{}/parent.toml'", ""),
        ("extends = 'parent.toml'", ""),
        ("graph.source = '{}/nod.toml'", ""),
        ("graph.source = 'own.toml'", "extends = '{}/nod.toml'"),
        ("graph.source = 'own.toml'", "extends = 'boxing'\nlearned = '{}/nod.toml'"),
    ],
)
def test_no_name_in_a_bundle_reaches_the_disk(tmp_path, monkeypatch, text, graph):
    (tmp_path / "parent.toml").write_text("")
    (tmp_path / "nod.toml").write_bytes(NOD)
    monkeypatch.chdir(tmp_path)
    bundle = Bundle(text.format(tmp_path), {"own.toml": graph.format(tmp_path).encode()})
    with pytest.raises(InputError, match="only what came with the strategy"):
        open_bundle(bundle, "mine")
