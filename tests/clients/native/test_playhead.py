"""Buffers, the playhead, and what is written and drawn over the fighters."""

import mujoco
import numpy as np
import pytest
from msgspec.structs import replace

from leitai import InputError
from leitai.native.buffer import BoutBuffer
from leitai.native.overlay import mark_blows, texts
from leitai.native.playhead import LINGER, Key, Playhead
from leitai_combat.body.loading import boxer
from leitai_combat.records.events import Fall, Out, Rise, Verdict
from leitai_combat.records.replay import Entrant, Pose, Scene
from leitai_combat.world.scene import compose


def press(playhead, *keys):
    for key in keys:
        playhead.press(key)
    return pytest.approx(playhead.time)


def test_poses_are_interpolated_but_not_across_a_restart(record):
    buffer = record()
    assert [buffer.qpos(time)[0] for time in (-1, 1.01, 2.99, 3, 9)] == pytest.approx(
        [-0.8, -0.699, -0.502, 0.5, 0.4]
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"qpos": bytes(8)}, "do not fit the scene"),
        ({"qpos": np.full(64, np.nan, "<f4").tobytes()}, "not finite"),
        ({"time": 1.0}, "in order"),
    ],
)
def test_a_bad_pose_is_refused(record, poses, change, message):
    with pytest.raises(InputError, match=message):
        record().add_poses([replace(poses[-1], **change)])


def test_keys_pause_step_seek_and_change_speed(record):
    playhead = Playhead(record())
    assert press(playhead, Key.RIGHT, Key.RIGHT, Key.LEFT, ord("W")) == 1
    press(playhead, Key.DOWN)
    playhead.advance(1)
    assert press(playhead, Key.SPACE, Key.RIGHT) == 1.52
    playhead.advance(1)
    assert press(playhead) == 1.52
    assert press(playhead, Key.HOME, Key.LEFT) == 0
    assert press(playhead, Key.SPACE, Key.END) == 4
    assert press(playhead, Key.SPACE, *[Key.UP] * 9) == 0
    assert (playhead.speed, playhead.paused) == (4, False)


def test_enter_visits_the_run_up_to_each_hit_in_turn(record):
    playhead = Playhead(record())
    assert [press(playhead, Key.ENTER) for _ in range(3)] == [1.4, 0, 1.4]


def test_a_live_view_keeps_up_until_it_is_wound_back(record, poses):
    buffer = record(100, live=True)
    playhead = Playhead(buffer)
    playhead.advance(0)
    assert press(playhead, Key.LEFT) == 0.98
    buffer.add_poses(poses[100:150])
    playhead.advance(0.5)
    assert press(playhead) == 1.48
    assert press(playhead, Key.END) == 2.98
    for pose in poses[150:]:
        buffer.add_poses([pose])
        playhead.advance(0.02)
        assert 0 < pose.time - playhead.time < 0.1


def test_a_bout_is_done_only_after_its_end_has_been_seen(record):
    buffer = record(live=True)
    playhead = Playhead(buffer)

    def done_after(seconds):
        playhead.advance(1)
        playhead.advance(seconds)
        return playhead.done

    assert not done_after(60)
    buffer.live = False
    assert not done_after(0)
    assert done_after(LINGER)
    press(playhead, Key.LEFT, Key.SPACE, Key.END)
    assert not done_after(60)


def test_the_words_give_the_score_and_calls_of_the_moment_in_ascii(record):
    buffer = record()
    playhead = Playhead(buffer)

    def words(time):
        playhead.time = time
        return "\n".join(left + "\n" + right for _, _, left, right in texts(buffer, playhead))

    assert "ann (red)\nZo?? (blue)\n1.0 points, health 90%, stamina 40%\n0.0 points" in words(1.9)
    assert "cross" not in words(1.9)
    assert "Zo?? (blue) blocks\nZo?? (blue): cross to head, 6.0 m/s" in words(2)
    buffer.ending = "the server closed"
    assert "Zo?? (blue) wins: points\nthe server closed" in words(4)
    assert "closed" not in words(1)


def test_the_words_give_a_teams_total_who_is_out_and_which_team_won():
    teams = {"ann": 0, "bob": 1, "cy": 1}
    seats = tuple(
        Entrant(strategy=name, body="boxer", strikers=(), team=team, colour="#808080")
        for name, team in teams.items()
    )
    buffer = BoutBuffer(Scene(compose([boxer()] * 3, 4.8).to_xml(), seats, {}, 0, "test"))
    qpos = np.tile(boxer().standing(), 3).astype("<f4").tobytes()
    buffer.add_poses(Pose(time, qpos, 1, 0.0, (1.0, 2.0, 4.0), (1, 0, 1)) for time in (0, 1))
    buffer.add_events([Out(0.5, 1, "knockout"), Verdict(1.0, 2, "points", (1, 2))])
    playhead = Playhead(buffer)
    assert "out" not in texts(buffer, playhead)[0][3]
    playhead.time = 1.0
    (*_, names, scores), *_, (*_, calls, _) = texts(buffer, playhead)
    assert names.splitlines() == ["ann (red)", "bob (blue 1)", "cy (blue 2)", "blue team"]
    assert scores.splitlines()[1::2] == ["2.0 points, out", "6.0 points"]
    assert calls == "bob (blue 1) is out: knockout\nblue team wins: points"


def test_the_referee_counts_aloud_until_a_rise_or_a_restart(record):
    buffer = record()
    buffer.add_events([Fall(0.4, 0, 1), Rise(1.7, 0), Fall(2.2, 0, None)])
    playhead = Playhead(buffer)

    def count(time):
        playhead.time = time
        return [left for _, _, left, _ in texts(buffer, playhead) if "is down: " in left]

    assert [count(time) for time in (0.3, 1.7, 3.0)] == [[], [], []]
    assert count(0.4) == count(2.9) == ["ann (red) is down: 1"]
    assert count(1.4) == ["ann (red) is down: 2"]


def test_a_blow_is_marked_briefly_where_it_landed_and_larger_if_harder(record):
    buffer = record()
    scene = mujoco.MjvScene(buffer.model, 10)

    def marks(time):
        mark_blows(scene, buffer, time)
        return [(geom.pos[0].item(), geom.size[0].item()) for geom in scene.geoms[: scene.ngeom]]

    [(_, light)], [(x, hard)] = marks(0.3), marks(2)
    assert (x, hard > light) == (pytest.approx(-0.3), True)
    assert marks(1.9) == marks(2.3) == []
