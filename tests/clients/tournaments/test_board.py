import re
import time

from leitai.tournaments.board import Board
from leitai.tournaments.organiser import Hosting, Organiser
from leitai_server.tournaments.outcome import unfought
from leitai_server.tournaments.store import open_store


def test_the_board_starts_from_the_store_and_follows_each_result(imagine, field, tmp_path):
    def shown(progress):
        deadline = time.monotonic() + 300
        while progress not in (page := board("/board").body.decode()):
            assert time.monotonic() < deadline
            time.sleep(0.01)
        return re.findall("<bdi>(.*)</bdi>", page)

    imagine({"0": 0, "1": 4000}, tmp_path)
    *known, new = field(3)
    organiser = Organiser([*known, new.changed(name="<b>")], tmp_path, {"bouts": 2}, Hosting())
    with open_store(tmp_path) as store:
        board = Board(organiser.schedule, store)
    assert shown("2 of 6 bouts") == ["1", "&lt;b&gt;", "0"]
    board.add(unfought(["<b>", "1"], 0, 0, "points", ""))
    assert shown("3 of 6 bouts") == ["&lt;b&gt;", "1", "0"]
    assert board("/results.sqlite") is None
