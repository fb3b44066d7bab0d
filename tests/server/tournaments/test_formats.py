from collections import Counter
from itertools import combinations

import pytest

from leitai_combat.errors import InputError


def pairings(bouts):
    return Counter(frozenset(bout.names) for bout in bouts)


@pytest.mark.parametrize("count", [2, 5, 6])
def test_in_a_round_robin_each_pair_plays_the_same_seeds_from_both_corners(hold, field, count):
    bouts = hold(field(count), bouts=4, seed=7).bouts
    expected = [
        (names, seed)
        for pair in combinations(map(str, range(count)), 2)
        for names in (pair, pair[::-1])
        for seed in (7, 8)
    ]
    assert sorted((bout.names, bout.seed) for bout in bouts) == sorted(expected)


def test_in_a_gauntlet_entries_meet_only_the_opponents(hold, field):
    bouts = hold(field(5)[:3], format="gauntlet", opponents=field(5)[3:]).bouts
    assert pairings(bouts) == {frozenset((one, other)): 2 for one in "012" for other in "34"}


def test_an_entry_may_run_the_gauntlet_of_its_own_twin(hold, field):
    twin = field(2)[0].changed(name="1")
    bouts = hold(field(2)[:1], format="gauntlet", opponents=[twin]).bouts
    assert [bout.names for bout in bouts] == [("0", "1"), ("1", "0")]


@pytest.mark.parametrize(("count", "rounds"), [(2, 1), (5, 5), (16, 6)])
def test_a_swiss_has_no_rematches_and_one_bout_each_a_round(hold, field, count, rounds):
    bouts = hold(field(count), format="swiss").bouts
    assert set(pairings(bouts).values()) == {2}
    assert set(Counter((bout.stage, bout.names[0]) for bout in bouts).values()) == {1}
    assert Counter(bout.stage for bout in bouts) == dict.fromkeys(
        range(1, rounds + 1), count - count % 2
    )


def test_a_swiss_pairs_winners_with_winners(hold, field):
    bouts = hold(field(16), format="swiss", swiss={"rounds": 2}).bouts
    winners = {bout.names[bout.winner] for bout in bouts if bout.stage == 1}
    assert {len(winners & set(bout.names)) for bout in bouts if bout.stage == 2} == {0, 2}


def test_a_swiss_that_runs_out_of_strangers_says_so(hold, field):
    held = hold(field(2), format="swiss", swiss={"rounds": 3})
    assert len(held.bouts) == 2
    assert "avoid rematches" in held.conclusion.verdict


def test_a_knockout_gives_the_best_seeds_byes_and_keeps_them_apart(hold, field):
    held = hold(field(6)[::-1], format="knockout")
    stages = [{"".join(sorted(b.names)) for b in held.bouts if b.stage == n} for n in (1, 2, 3)]
    assert stages == [{"03", "12"}, {"25", "34"}, {"45"}]
    assert (held.conclusion.winner, held.conclusion.verdict) == ("5", "5 beat 4 in the final.")


def test_a_comparison_stops_as_soon_as_it_is_sure(hold, field):
    held = hold(field(2), format="compare", bouts=400)
    assert (held.conclusion.winner, len(held.bouts)) == ("1", 16)
    assert len(held.played) <= 18


def test_a_comparison_of_equals_names_nobody(hold, field, elo_executor):
    held = hold(field(2), elo_executor({"0": 0, "1": 0}), format="compare", bouts=400)
    assert held.conclusion.winner is None
    assert "within 100 rating points" in held.conclusion.verdict


def test_a_comparison_that_runs_out_of_bouts_is_undecided(hold, field):
    conclusion = hold(field(2), format="compare", bouts=4).conclusion
    assert (conclusion.winner, conclusion.verdict[:19]) == (None, "Undecided at 4 to 0")


@pytest.mark.parametrize(
    ("count", "settings", "why"),
    [(1, {}, "two or more"), (3, {"format": "compare"}, "takes two")],
)
def test_the_wrong_number_of_entries_is_refused(hold, field, count, settings, why):
    with pytest.raises(InputError, match=why):
        hold(field(count), **settings)
