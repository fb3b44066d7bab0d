import pytest

from leitai_agents.strategy.budget import budget
from leitai_agents.strategy.schema import load_strategy
from leitai_combat.errors import InputError
from leitai_server.tournaments.plan import load_plan


def test_the_first_format_still_opens(samples):
    plan = load_plan(samples / "tournament-1.toml", {})
    assert (plan.name, plan.format, plan.seeds) == ("Spring cup", "swiss", range(5, 8))
    assert (plan.entries, plan.swiss.rounds) == (("balanced", "counter", "brawler"), 3)
    assert (plan.rules.rounds, plan.rules.round_seconds) == (2, 15)
    assert [(remote.name, remote.deadline) for remote in plan.remote] == [("ada", 30)]


def test_the_caller_overrides_the_file_and_the_file_its_preset(tmp_path):
    (path := tmp_path / "cup.toml").write_text('Preset = "Class"\nseconds = 12\nbouts = 6')
    plan = load_plan(path, {"bouts": 8, "seed": None})
    assert (plan.name, plan.bouts, plan.rules.round_seconds) == ("cup", 8, 12)
    assert plan.rules.planning.steps_per_second == 10_800


def test_a_title_may_be_pasted_from_anywhere():
    title = "Spring cup \N{WOMAN}\N{ZERO WIDTH JOINER}\N{MICROSCOPE}"
    assert load_plan([], {"name": f" {title}".replace(" ", "\N{NO-BREAK SPACE}")}).name == title


def test_paths_start_from_the_files_folder_and_its_own_files_are_no_entries(tmp_path):
    for name in ("ann.toml", "bob.toml"):
        (tmp_path / name).touch()
    (tmp_path / "small.toml").write_text("ring_size = 4")
    (tmp_path / "cup.toml").write_text('rules = "small.toml"\nentries = ["*.toml", "Guard"]')
    plan = load_plan(tmp_path / "cup.toml", {})
    assert plan.entries == (tmp_path / "ann.toml", tmp_path / "bob.toml", "guard")
    assert plan.rules.ring_size == 4


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ('format = "league"', "format: unknown choice 'league'.*round_robin"),
        ("bout = 2", "did you mean 'bouts'"),
        ("bouts = 3", "bouts: must be even"),
        ("seconds = 0", "seconds: must be from"),
        ('format = "gauntlet"', "opponents"),
        ('entries = "nowhere"', "entries: .*nowhere"),
        ('entries = ["*.zip"]', "nothing matches"),
        ("entries = [1]", "is not a strategy"),
        ("rules = 3", "rules: must be a table"),
        ("[rules]\nring = 3", "ring"),
        ('[[remote]]\nname = "ann"\ntoken = "short"', "at least 16 characters"),
        ("version = 2", "needs a newer Leitai"),
    ],
)
def test_a_mistake_is_named_with_its_file(tmp_path, text, why):
    (path := tmp_path / "cup.toml").write_text(text)
    with pytest.raises(InputError, match=rf"cup\.toml: .*{why}"):
        load_plan(path, {})


@pytest.mark.parametrize(("preset", "rollouts"), [("quick", 20), ("class", 36)])
def test_a_preset_gives_the_default_fighter_whole_packs_of_rollouts(preset, rollouts):
    rules = load_plan(["balanced", "guard"], {"preset": preset}).rules
    assert budget(load_strategy("balanced"), rules).rollouts == rollouts
