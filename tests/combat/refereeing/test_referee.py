import numpy as np
import pytest

from leitai_agents.graphs.authoring import make_graph
from leitai_agents.strategy.schema import load_strategy
from leitai_combat.records.events import Fall, Foul, Restart, Rise, Verdict


def of_kind(bout, kind):
    return [event for event in bout.events if isinstance(event, kind)]


def one_move(**move):
    """A fighter who does one thing for ever."""
    graph = make_graph("one move", moves={"only": {"times": [0.4], "keys": [{}], **move}})
    return load_strategy("guard").changed(graph={"source": graph}, style={"distance": 10})


def test_two_still_guards_draw_with_nothing_scored(new_bout, play):
    play(bout := new_bout(round_seconds=8))
    assert bout.events == [Verdict(8.0, None, "draw", ())]


def test_lying_down_loses(new_bout, play):
    legless = load_strategy("guard").changed(blend={"footwork": {"weight": 0}})
    slump = {"whole_body": True, "keys": [{"left_knee": 140, "right_knee": 140}]}
    play(bout := new_bout(legless.changed(graph={"source": one_move(**slump).graph.source})))
    result = bout.result(0)
    assert (result.winner, result.reason) == (1, "technical_knockout")
    assert (result.fighters[0].slips, result.fighters[0].score) == (3, -15)
    assert len(of_kind(bout, Rise) + of_kind(bout, Restart)) == 2


def test_fleeing_loses(new_bout, play):
    play(bout := new_bout("guard", one_move(forward=-0.6, left=0.5)))
    assert {(foul.seat, foul.offence) for foul in of_kind(bout, Foul)} == {(1, "fleeing")}
    assert bout.result(0).winner == 0


def test_hugging_loses(new_bout, play):
    wide = {f"{side}_shoulder_{axis}": 75 for side in ("left", "right") for axis in ("flex", "out")}
    hugger = one_move(forward=0.3, times=[0, 0.4], keys=[wide | {"spine_bend": 10}] * 2)
    hugger = hugger.changed(style={"distance": 0})
    rooted = load_strategy("guard").changed(style={"distance": 0.6})
    play(bout := new_bout(hugger, rooted))
    assert {foul.seat for foul in of_kind(bout, Foul) if foul.offence == "hugging"} == {0}
    assert "break" in {restart.cause for restart in of_kind(bout, Restart)}
    assert bout.result(0).winner == 1


def test_the_ropes_hold_a_fighter_in(new_bout, play):
    farthest = []
    bout = new_bout("guard", one_move(forward=-0.8), round_seconds=5)
    play(bout, each=lambda bout: farthest.append(np.abs(bout.arena.qpos[1][:2]).max()))
    assert 2.1 < max(farthest) < 2.5


def test_a_fighter_without_health_collapses_and_is_knocked_out(new_bout, play):
    bout = new_bout(
        "scripted",
        "guard",
        hits={"damage": dict.fromkeys(["head", "neck", "thorax", "abdomen"], 1000)},
    )
    play(bout)
    fall = of_kind(bout, Fall)[0]
    assert (fall.seat, fall.by) == (1, 0)
    assert bout.events[-1] == Verdict(pytest.approx(fall.time + 1.5, abs=0.03), 0, "knockout", (0,))
    assert bout.arena.qpos[1][2] < 0.5


def test_a_double_knockout_is_a_draw_whatever_the_score(new_bout, play):
    bout = new_bout()
    bout.referee.standing.cards[0].score = 50
    for card in bout.referee.standing.cards:
        card.health = 0.0
    play(bout)
    assert (bout.result(0).winner, bout.result(0).reason) == (None, "draw")
    assert len(of_kind(bout, Fall)) == 2


def test_damage_weakens_and_a_daze_passes(new_bout, play):
    bout = new_bout()
    card = bout.referee.standing.cards[0]
    card.health, card.daze = 0.5, 0.2
    assert bout.referee.strength(0) == pytest.approx(0.775 * 0.8)
    play(bout, 3)
    assert bout.referee.strength(0) == pytest.approx(0.775, abs=0.01)


def test_each_round_starts_from_the_marks(new_bout, play):
    play(bout := new_bout(rounds=3, round_seconds=1), 2)
    assert bout.events == [Restart(1.0, "round", 2), Restart(2.0, "round", 3)]
    assert bout.arena.qpos[0][0] == -0.75
    assert bout.referee.clock == 1


def test_a_bout_in_which_both_bodies_diverge_is_a_no_contest(new_bout, play, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bout = new_bout()
    bout.arena.qvel[0][8] = bout.arena.qvel[1][8] = np.nan
    play(bout)
    assert bout.events == [Verdict(0.02, None, "no_contest", ())]
    assert list(tmp_path.iterdir()) == []


def test_flailing_is_a_foul_and_steady_punching_is_not(new_bout, play):
    def swinging(every):
        def swing(bout):
            if round(bout.arena.time / 0.02) % every == 0:
                bout.referee.judge.strikers[0].thrown += 1

        play(bout := new_bout(round_seconds=3), each=swing)
        return [(foul.seat, foul.offence) for foul in of_kind(bout, Foul)]

    # Ten a second is four over the rate, so six too many mount up every 1.5 s.
    assert swinging(every=5) == [(0, "flailing")] * 2
    assert swinging(every=10) == []


def test_running_round_an_opponent_is_fleeing(new_bout, play):
    bout = new_bout(round_seconds=10)
    play(bout, each=lambda bout: bout.corners()[0].steer(-0.3, 0.8))
    assert {(foul.seat, foul.offence) for foul in of_kind(bout, Foul)} == {(0, "fleeing")}
