import numpy as np

from leitai.tournaments.cycles import find_cycles


def test_rock_paper_scissors_is_pointed_out_without_those_who_only_lose():
    points = np.array([[0, 4, 1, 4], [0, 0, 3, 4], [3, 1, 0, 4], [0, 0, 0, 0.0]])
    [cycle] = find_cycles(["rock", "scissors", "paper", "jelly"], points)
    assert str(cycle) == "rock > (4-0) scissors > (3-1) paper > (3-1) rock"


def test_a_ring_of_four_is_found_when_there_is_none_of_three():
    [cycle] = find_cycles("abcd", np.roll(2 * np.eye(4), 1, axis=1))
    assert cycle.entries == tuple("abcd")


def test_an_upset_or_a_tie_alone_is_no_cycle():
    assert find_cycles("abc", np.array([[0, 0, 1], [2, 0, 1], [1, 1, 0.0]])) == []
