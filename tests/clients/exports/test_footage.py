"""Choosing and describing moments."""

import numpy as np
import pytest

from leitai.render.highlights import best_blow, highlight, strike_times
from leitai.render.shots import title
from leitai.render.style import DARK


def test_the_default_times_are_of_a_hit_before_a_faster_block_and_hold_the_impact(footage):
    _, landed = footage.blows
    assert best_blow(footage) == landed
    times = strike_times(footage, landed, 6)
    assert times[3] == pytest.approx(2.0)
    assert times[0] < 1.8
    assert times[-1] > 2.2
    assert (np.diff(times) > 0).all()


def test_the_highlight_holds_the_best_blow_and_stops_at_a_restart(footage):
    start, end = highlight(footage, 2.8)
    assert start < footage.blows[1].time < end < footage.cuts[0]
    assert end - start == pytest.approx(2.8, abs=0.021)


def test_poses_are_interpolated_but_not_across_a_restart(footage):
    np.testing.assert_allclose(footage.pose(1.91), footage.qpos[95:97].mean(axis=0), atol=1e-6)
    places = [footage.pose(time)[0] for time in (2.985, 2.995, 3.0, 3.005)]
    assert places == pytest.approx([-0.45, -0.45, -1.0, -1.0])


def test_a_trail_follows_the_hand_that_moves_and_never_spans_a_restart(footage):
    def lengths(time):
        return [np.linalg.norm(path[-1] - path[0]) for _, path in footage.paths(time, 0.4)]

    assert [seat for seat, _ in footage.paths(2.0, 0.4)] == [0, 0, 1, 1]
    assert lengths(2.0)[0] > 0.3
    assert lengths(2.0)[1:] + lengths(3.1) == pytest.approx([0] * 7, abs=1e-6)


def test_the_title_has_the_names_and_the_score_of_the_moment(footage):
    words = ["".join(text for text, _ in title(footage, time, DARK)).split() for time in (1.0, 2.5)]
    assert words == [["balanced", score, "v", "guard", "0.0"] for score in ("0.0", "3.0")]
