"""Bouts of three and four, and the platform."""

import numpy as np
import pytest

from leitai_agents.strategy.schema import load_strategy
from leitai_combat.errors import InputError
from leitai_combat.records.events import Fall, Hit, Out, Restart, Verdict
from leitai_combat.rules import load_rules


def of_kind(bout, kind):
    return [event for event in bout.events if isinstance(event, kind)]


def test_in_a_bout_of_four_everyone_lands_and_only_on_the_other_team(new_bout, play):
    hits = []
    for seed in range(3):
        play(bout := new_bout(*["scripted"] * 4, seed=seed, teams="2v2", round_seconds=12))
        result = bout.result(0)
        hits += result.hits
        assert [card.team for card in result.fighters] == [0, 0, 1, 1]
        assert result.winners in ((0, 1), (2, 3))
        assert result.winner == max(result.winners, key=lambda seat: result.fighters[seat].score)
    assert {hit.by for hit in hits} == {0, 1, 2, 3}
    assert all(hit.by // 2 != hit.on // 2 for hit in hits)


@pytest.mark.parametrize(("teams", "scores"), [("", True), ("2v1", False)])
def test_the_same_punches_score_on_a_rival_and_not_on_a_team_mate(new_bout, play, teams, scores):
    still = load_strategy("guard").changed(style={"distance": 10})
    rules, nearest, hits = {"teams": teams, "round_seconds": 10, "start_distance": 2.5}, [], []

    def set_on_each_other(bout):
        cards = bout.referee.standing.cards
        cards[0].opponent, cards[1].opponent = 1, 0
        bout.observations = bout.referee.observe()
        me, other = bout.observations[0].me, bout.observations[0].opponent
        nearest.append(np.linalg.norm(me.place("left_hand") - other.place("thorax")))

    for seed in range(3):
        bout = new_bout("scripted", "guard", still, seed=seed, **rules)
        play(bout, each=set_on_each_other)
        hits += of_kind(bout, Hit)
    assert min(nearest) < 0.3
    assert bool(hits) == scores


def test_a_team_wins_on_the_sum_of_its_scores(new_bout, play):
    bout = new_bout("guard", "guard", "guard", teams="1v2", round_seconds=0.1)
    for card, score in zip(bout.referee.standing.cards, (10, 4, 7), strict=True):
        card.score = score
    play(bout)
    assert bout.events == [Verdict(0.1, 2, "points", (1, 2))]


def test_one_who_is_knocked_out_lies_aside_while_the_rest_go_on(new_bout, play):
    later = set()
    for seed in range(3):
        bout = new_bout("scripted", "guard", "scripted", seed=seed, round_seconds=10)
        bout.referee.standing.cards[1].score, bout.referee.standing.cards[1].health = 1000, 0.0
        play(bout)
        (out,) = of_kind(bout, Out)
        assert (out.seat, out.reason, of_kind(bout, Restart)[0].cause) == (1, "knockout", "out")
        later |= {(hit.by, hit.on) for hit in of_kind(bout, Hit) if hit.time > out.time}
        assert [fall.seat for fall in of_kind(bout, Fall)].count(1) == 1
        assert bout.arena.qpos[1][2] < 0.3
        assert 1.8 < np.abs(bout.arena.qpos[1][:2]).max() < 2.4
        assert bout.result(0).winner != 1
    assert later == {(0, 2), (2, 0)}


def test_a_forfeit_ends_the_bout_only_when_one_side_is_left(new_bout, play):
    play(bout := new_bout(*["guard"] * 4, teams="2v2"), 0.1)
    bout.rule_out([0], "forfeit")
    play(bout, 0.1)
    assert not bout.over
    assert {seen.opponent_seat for seen in bout.observations[2:]} == {1}
    bout.rule_out([1], "timeout")
    assert (bout.result(0).winners, bout.result(0).reason) == ((2, 3), "timeout")


@pytest.mark.parametrize("teams", ["2 V 2", " 2v2 "])
def test_teams_are_read_as_people_write_them(teams):
    assert load_rules().changed(teams=teams).sides(4) == (0, 0, 1, 1)


@pytest.mark.parametrize(
    ("count", "teams", "message"),
    [(5, "", "from 2 to 4"), (3, "2v2", "takes 4 fighters, not 3"), (4, "4", "sizes such as")],
)
def test_seats_that_do_not_add_up_are_refused(new_bout, count, teams, message):
    with pytest.raises(InputError, match=message):
        new_bout(*["guard"] * count, teams=teams)


def walk_off(seat, rounds):
    def coach(bout):
        if bout.referee.standing.round in rounds and bout.observations[seat].boxing:
            bout.corners()[seat].steer(-0.8, 0)

    return coach


def test_leaving_the_platform_loses_whatever_the_score(new_bout, play):
    bout = new_bout(arena="platform", ring_size=3)
    bout.referee.standing.cards[1].score = 1000
    play(bout, each=walk_off(1, {1}))
    assert of_kind(bout, Fall)[-1].off
    assert (bout.result(0).winner, bout.result(0).reason) == (0, "ring_out")
    assert bout.arena.time < 8


def test_leaving_the_platform_ends_that_round_and_the_next_has_its_full_time(new_bout, play):
    play(
        bout := new_bout(arena="platform", ring_size=3, rounds=2, round_seconds=8),
        each=walk_off(0, {1}),
    )
    (restart,) = of_kind(bout, Restart)
    assert (restart.cause, restart.round, restart.time < 8) == ("round", 2, True)
    assert bout.events[-1] == Verdict(pytest.approx(restart.time + 8), 1, "ring_out", (1,))


def test_on_a_platform_the_others_finish_the_round(new_bout, play):
    bout = new_bout(*["guard"] * 3, arena="platform", ring_size=3, round_seconds=8)
    play(bout, each=walk_off(2, {1}))
    assert bout.arena.time == 8
    assert bout.observations[2].me.out
    assert bout.arena.qpos[2][2] < 0.3
    assert 2 not in bout.result(0).winners
