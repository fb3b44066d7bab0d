"""A blow names the move that threw it."""

import msgpack
import pytest
from msgspec.structs import replace

from leitai_combat.records.events import Hit
from leitai_combat.records.replay import Events
from leitai_server.punch_names import PunchNames, Swing
from leitai_server.replays.tracks import items_of


def blow(time, hand="left_hand", by=0):
    return Hit(time, by, 1 - by, hand, "head", 5.0, 9.0, 900.0, (0.0, 0.0, 1.5), 2.0)


def test_a_blow_is_the_latest_swing_of_its_own_limb():
    names = PunchNames([])
    names.swings = [
        Swing(0, "left_hand", "jab", launched=True, start=1.0, end=1.1),
        Swing(0, "right_hand", "cross", launched=True, start=1.1, end=1.2),
        Swing(0, "left_hand", "left_hook", launched=False, start=1.2, end=1.3),
        Swing(0, "left_hand", "left_hook", launched=True, start=1.3, end=1.4),
    ]
    times = (0.9, 1.15, 1.25, 1.35, 2.0)
    assert [names.name(blow(t)).move for t in times] == [None, "jab", "jab", "left_hook", None]
    assert names.name(blow(1.35, "right_hand")).move == "cross"
    assert names.name(blow(1.35, by=1)).move is None


def test_a_server_keeps_back_the_name_of_a_users_own_move():
    hits = tuple(replace(blow(1.0), move=move) for move in ("cross", "my_trick"))
    sent = [msgpack.unpackb(item)["move"] for _, item in items_of([Events(hits)])]
    assert sent == ["cross", None]


@pytest.mark.parametrize("move", ["jab", "cross", "left_hook"])
def test_a_punch_that_was_asked_for_is_named_even_across_a_snapshot(new_bout, play, move):
    bout = new_bout(start_distance=0.9)
    while not bout.events and bout.arena.time < 6:
        if bout.agents[0].move.name == "guard":
            bout.corners()[0].request(move)
        bout.corners()[0].steer(0.2, 0.0)
        saved = bout.save()
        bout.tick()
    assert [event.move for event in bout.events] == [move]
    play(bout, 1.5)
    bout.restore(saved)
    bout.tick()
    assert [event.move for event in bout.events] == [move]
