from typing import get_args

import pytest

from leitai_agents.strategy.schema import load_strategy
from leitai_combat.records.events import Block, Fall, Foul, Hit, Offence, Restart, Rise
from leitai_combat.records.replay import Inspector, Pose
from leitai_server.breakdown import MoveLog, MoveTally, Opening, break_down, combine

BLOW = {"striker": "left_hand", "speed": 5, "impulse": 9, "peak_force": 900, "position": (0, 0, 1)}


def until(seconds):
    return [Pose(seconds, b"", 1, 0.0, (0, 0), (1, 1))]


@pytest.fixture(scope="module")
def scene(new_bout):
    return new_bout().scene


def log(*seats):
    return MoveLog(
        Inspector(time, seat, {"move": move})
        for seat, changes in enumerate(seats)
        for time, move in changes.items()
    )


def hit(time, by, points, part="head"):
    return Hit(time=time, by=by, on=1 - by, part=part, points=points, **BLOW)


def test_a_blow_counts_for_the_move_that_threw_it_and_against_the_move_that_took_it(scene):
    moves = log({0: "guard", 1.0: "jab", 1.2: "cross", 2.0: "guard"}, {0: "guard", 1.4: "jab"})
    parried = Block(time=2.5, by=1, on=0, part="left_forearm", **BLOW)
    events = [hit(1.22, 0, 2.0), hit(1.6, 0, 3.0, "abdomen"), hit(1.7, 1, 1.5), parried]
    red, blue = break_down(scene, events, moves, until(3.0))
    assert red.moves == (
        MoveTally(move="cross", seconds=0.8, landed=1, won=3.0, taken=1, lost=1.5),
        MoveTally(move="jab", seconds=0.2, landed=1, won=2.0),
        MoveTally(move="guard", seconds=2.0, blocks=1),
    )
    assert blue.moves[0].blocked == 1
    assert blue.openings == (
        Opening(during="jab", by="cross", hits=1, head=0, traded=1, points=3.0),
        Opening(during="guard", by="jab", hits=1, head=1, traded=0, points=2.0),
    )
    assert combine([blue, blue]).openings[0] == Opening(
        during="jab", by="cross", hits=2, traded=2, points=6.0
    )


def test_a_fall_is_charged_once_though_the_fighter_then_rolls_off(scene):
    events = [Fall(1, 1, 0), Fall(1.5, 1, 0, off=True), Restart(3, "fall", 1), Fall(4, 1, None)]
    red, blue = break_down(scene, events, log(), until(5.0))
    assert red.knockdowns_won == blue.knockdowns_lost == scene.rules["falls"]["knockdown_points"]
    assert [(one.time, one.offence, one.during) for one in blue.penalties] == [
        (4, "slip", "unknown")
    ]
    assert red.penalties == ()


def test_a_fighter_that_got_up_is_charged_for_its_next_fall(scene):
    red, _ = break_down(scene, [Fall(1, 1, 0), Rise(4, 1), Fall(6, 1, 0)], log(), until(7.0))
    assert red.knockdowns_won == 2 * scene.rules["falls"]["knockdown_points"]


@pytest.mark.parametrize("offence", get_args(Offence))
def test_every_foul_has_a_reason_with_the_limit_that_it_broke(scene, offence):
    (penalty,) = break_down(scene, [Foul(1, 0, offence)], log(), until(2.0))[0].penalties
    assert any(f"{limit:g}" in penalty.reason for limit in scene.rules["fouls"].values())


def test_the_parts_add_up_to_the_referees_scores(new_bout, play):
    limp = load_strategy("guard").changed(blend={"footwork": {"weight": 0}})
    kinds = set()
    for seed, rival in enumerate(("scripted", "guard", limp)):
        bout = new_bout("scripted", rival, seed=seed, round_seconds=8)
        moves = MoveLog(play(bout))
        result = bout.result(0)
        kinds |= set(map(type, bout.events))
        parts = break_down(bout.scene, bout.events, moves, [bout.pose()])
        for card, part in zip(result.fighters, parts, strict=True):
            won = sum(move.won for move in part.moves) + part.knockdowns_won
            assert won - sum(one.points for one in part.penalties) == pytest.approx(card.score)
            assert sum(move.seconds for move in part.moves) == pytest.approx(result.seconds)
            assert sum(move.blocks for move in part.moves) == card.blocks
    assert {Hit, Fall} <= kinds


def test_stamina_is_sampled_through_a_bout_and_averaged_over_several(scene):
    poses = [
        Pose(tick / 50, b"", 1, 0.0, (0, 0), (1, 1), (1 - tick / 100, 1)) for tick in range(101)
    ]
    slap = Hit(1.0, 0, 1, part="head", points=0.1, clean=0.2, flaw="slap", **BLOW)
    red, blue = break_down(scene, [slap], log(), poses)
    assert red.stamina[::10] == (1, 0.5, 0)
    assert combine([red, blue]).stamina[::10] == (1, 0.75, 0.5)
    assert (combine([red, red]).flaws, blue.flaws) == ({"slap": 2}, {})
