import pytest

from leitai_agents.strategy.bundles import Bundle, bundle_strategy, open_bundle
from leitai_agents.strategy.schema import Bot, as_table, load_strategy
from leitai_combat.errors import InputError

IDLE = "def act(corner):\n    pass  # é\n"


@pytest.fixture
def bot(tmp_path):
    def load(source, encoding="utf-8"):
        (tmp_path / "mine.py").write_bytes(source.encode(encoding))
        return load_strategy(tmp_path / "mine.py")

    return load


def test_a_bot_sits_behind_what_it_names_or_else_its_namesake_or_else_guard(bot, tmp_path):
    assert bot(IDLE).style == load_strategy("guard").style
    (tmp_path / "Mine.toml").write_text('name = "other"\nstyle.distance = 2')
    assert (bot(IDLE).name, bot(IDLE).style.distance) == ("mine", 2)
    assert bot(f'STRATEGY = "Brawler"\n{IDLE}').style == load_strategy("brawler").style
    (tmp_path / "far.toml").write_text("style.distance = 3")
    assert bot(f'STRATEGY: str = "far.toml"\n{IDLE}').style.distance == 3


def test_loading_runs_none_of_it(bot):
    assert isinstance(bot(f"raise SystemExit\n{IDLE}"), Bot)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_is_the_same_bot(bot, encoding):
    assert bot(IDLE.replace("\n", "\r\n"), encoding) == bot(IDLE)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def act(corner)\n    pass", "line 1: expected ':'"),
        (f"{IDLE}return", "line 3: 'return' outside function"),
        ("def main(): pass", "has no `def act"),
        (f"STRATEGY = input()\n{IDLE}", "line 1: STRATEGY must be the name"),
        (f'STRATEGY = "brawlr"\n{IDLE}', "did you mean 'brawler'"),
        (f'STRATEGY = "mine.py"\n{IDLE}', "no file can name"),
        (f"{IDLE}x = {'-' * 100_000}1", "Python cannot read it"),
        (f"{IDLE}\0", "null bytes"),
        (IDLE + "#" * 300_000, "larger than the limit of 256 KB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_is_named_with_its_file(bot, source, message):
    with pytest.raises(InputError, match=rf"mine\.py: .*{message}"):
        bot(source)


def test_a_changed_copy_keeps_the_script_and_no_table_or_bundle_holds_it(bot):
    changed = bot(IDLE).changed(name="wary", weights={"defence": 2})
    assert (changed.name, changed.weights["defence"], changed.script.source) == ("wary", 2, IDLE)
    assert "script" not in as_table(changed)
    assert not isinstance(open_bundle(bundle_strategy(changed), "sent"), Bot)


@pytest.mark.parametrize("text", ['extends = "x.py"', 'script = {file = "x", source = "1"}'])
def test_data_cannot_bring_in_code(text):
    with pytest.raises(InputError, match=r"no file can name|unknown field 'script'"):
        open_bundle(Bundle(text, {"x.py": IDLE.encode()}), "upload")
