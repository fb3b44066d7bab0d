from collections import Counter
from itertools import islice

from leitai.datasets.recipe import Recipe
from leitai.studies.session import enter_all
from leitai_combat.rules import load_rules


def plan(count, seed=0, splits=(0.8, 0.1, 0.1), **rules):
    rules = load_rules().changed(**rules)
    fighters = enter_all("fighters", ["guard", "scripted"], rules)
    arenas = ["ring", "steps", "rough"]
    recipe = Recipe(fighters=fighters, arenas=arenas, rules=rules, splits=splits, seed=seed)
    return list(islice(recipe.bouts(), count))


def test_pairings_and_arenas_are_even_and_no_two_bouts_start_alike():
    bouts = plan(120)
    meetings = Counter((*bout.entries, bout.rules.arena) for bout in bouts)
    assert list(meetings.values()) == [10] * 12
    assert Counter(bout.split for bout in bouts) == {"train": 96, "validation": 12, "test": 12}
    assert len({bout.rules.start_distance for bout in bouts}) > 50
    assert len({bout.seed for bout in bouts + plan(120, seed=1)}) == 240


def test_a_split_with_no_share_gets_no_bout():
    assert {bout.split for bout in plan(20, splits=(0, 0.5, 0.5))} == {"validation", "test"}


def test_starts_keep_within_a_small_ring():
    distances = [bout.rules.start_distance for bout in plan(50, ring_size=2.507, start_distance=1)]
    assert 0.7 <= min(distances) < max(distances) <= 1.507
