"""A known motion of the boxer, written as BVH in one dialect or another, must come back."""

import sys
from pathlib import Path

import cyclopts
import mujoco
import numpy as np
import pytest

from leitai.cli.retarget import retarget as retarget_command
from leitai_agents.mocap.reference import load_reference
from leitai_agents.mocap.retargeting import retarget
from leitai_agents.mocap.skeleton import load_map
from leitai_combat.body.body import ROOT_QPOS
from leitai_combat.body.loading import boxer
from leitai_combat.errors import InputError
from leitai_combat.world.scene import compose

CLIPS = Path(__file__).parents[4] / "shared" / "mocap"
ENDS = ("left_hand", "right_hand", "left_foot", "right_foot", "head")
MODEL = compose([boxer()], None).compile()


def posed(qpos):
    data = mujoco.MjData(MODEL)
    for pose in qpos:
        data.qpos[:] = pose
        mujoco.mj_kinematics(MODEL, data)
        mujoco.mj_collision(MODEL, data)
        yield data


def places(qpos, names=ENDS):
    return np.array(
        [[data.geom(f"0/{name}").xpos.copy() for name in names] for data in posed(qpos)]
    )


def clearance(qpos):
    """The height of the lowest colliding geom in each frame."""
    geoms = np.flatnonzero(MODEL.geom_contype * MODEL.geom_bodyid)
    return np.array(
        [min(mujoco.mj_geomDistance(MODEL, d, 0, g, 9, None) for g in geoms) for d in posed(qpos)]
    )


def joint_speeds(motion):
    return np.abs(np.diff(motion.qpos[:, ROOT_QPOS:], axis=0)) / motion.time[1]


DIALECTS = {
    "plain": {},
    "metres, z up, XYZ": {"unit": 1, "axes": "z", "orders": ("XYZ",), "heading": 130},
    "inches, mixed orders": {"unit": 0.0254, "orders": ("ZYX", "YXZ", "XZY", "YZX"), "rest": "t"},
    "millimetres, y down": {"unit": 0.001, "axes": "-y", "heading": -100},
    "left-handed": {"axes": "left-handed"},
    "six channels": {"positions": "replace"},
    "six channels that add": {"positions": "add"},
    "120 fps after a T-pose": {"fps": 120, "t_pose_first": True, "rest": "t"},
    "any rest pose, after a T-pose": {"rest": "scrambled", "t_pose_first": True},
}


@pytest.mark.parametrize("name", DIALECTS)
def test_every_dialect_gives_back_the_motion(dialect, known, save, name):
    written = dialect(**DIALECTS[name])
    motion = retarget(save(written.text()), boxer()).motion
    truth = known(written.fps)
    np.testing.assert_allclose(motion.time, np.arange(len(truth)) / written.fps, atol=1e-5)
    assert np.linalg.norm(places(motion.qpos) - places(truth), axis=2).max() < 0.05
    assert np.degrees(np.abs(motion.qpos - truth)[:, ROOT_QPOS:]).max() < 7


def test_limbs_are_right_even_with_no_usable_rest_pose(dialect, known, save):
    motion = retarget(save(dialect(rest="scrambled").text()), boxer()).motion
    ours, truth = (places(qpos, ENDS[:4]) for qpos in (motion.qpos, known()))
    gaps = [np.linalg.norm(ends[:, None] - ends[:, :, None], axis=3) for ends in (ours, truth)]
    np.testing.assert_allclose(*gaps, atol=0.04)
    np.testing.assert_allclose(ours[..., 2], truth[..., 2], atol=0.04)


def test_a_drifting_floor_is_levelled_and_a_jump_is_kept(dialect, known, save):
    time = np.arange(91) / 30
    qpos = np.tile(boxer().standing(), (len(time), 1))
    jump = np.maximum(0.3 - 9.81 / 2 * (time - 1.5) ** 2, 0)
    qpos[:, 2] += jump + 0.15 * time - 0.3
    heights = clearance(retarget(save(dialect().text(qpos)), boxer()).motion.qpos)
    assert heights.min() > -1e-6
    assert heights[np.abs(time - 1.5) > 0.4].max() < 0.01
    assert 0.22 < heights.max() < 0.31


def test_a_planted_foot_stays_flat_and_still_while_the_other_is_lifted(dialect, save):
    qpos = retarget(save(dialect().text()), boxer()).motion.qpos
    left, right = places(qpos, ("left_foot", "right_foot")).transpose(1, 0, 2)
    assert np.ptp(left, axis=0).max() < 0.005
    assert min(data.geom("0/left_foot").xmat[8] for data in posed(qpos)) > np.cos(np.radians(2))
    assert right[:, 2].max() > 0.3


def test_jitter_is_smoothed_and_a_jab_keeps_its_speed(dialect, known, save):
    truth = known(120)
    noisy = truth.copy()
    noisy[:, ROOT_QPOS:] += np.random.default_rng(0).normal(0, 0.01, noisy[:, ROOT_QPOS:].shape)
    ours = retarget(save(dialect(fps=120).text(noisy)), boxer()).motion.qpos
    hands = [places(qpos, ["left_hand"])[:, 0] for qpos in (ours, truth, noisy)]
    speeds = [np.linalg.norm(np.diff(hand, axis=0), axis=1).max() for hand in hands]
    assert speeds[0] == pytest.approx(speeds[1], rel=0.1)
    assert np.diff(hands[0], 3, axis=0).std() < np.diff(hands[2], 3, axis=0).std() / 10


@pytest.mark.parametrize("joint", ["left_shoulder_out", "left_shoulder_flex"])
@pytest.mark.parametrize("way", [1, -1])
def test_an_arm_swung_right_round_neither_flips_nor_stays_stuck(dialect, save, joint, way):
    qpos = np.tile(boxer().standing(), (60, 1))
    qpos[:40, ROOT_QPOS + boxer().joints.index(joint)] += way * np.linspace(0, 2 * np.pi, 40)
    motion = retarget(save(dialect().text(qpos)), boxer()).motion
    low, high = boxer().limits.T
    assert ((low <= motion.qpos[:, ROOT_QPOS:]) & (motion.qpos[:, ROOT_QPOS:] <= high)).all()
    assert joint_speeds(motion).max() < 27
    assert np.degrees(np.abs(motion.qpos - qpos)[-1, ROOT_QPOS:]).max() < 3


def test_a_head_that_spins_round_for_a_moment_is_held_still(dialect, save):
    qpos = np.tile(boxer().standing(), (20, 1))
    qpos[8:12, ROOT_QPOS + boxer().joints.index("neck_turn")] += 2.8
    assert joint_speeds(retarget(save(dialect().text(qpos)), boxer()).motion).max() < 0.5


def test_a_frame_of_zeros_leaves_no_trace(dialect, save):
    lines = dialect().text([boxer().standing(0.5)] * 20).splitlines()
    lines[-10] = "0 " * len(lines[-10].split())
    qpos = retarget(save("\n".join(lines)), boxer()).motion.qpos
    assert np.ptp(qpos, axis=0).max() < 0.005


def test_a_t_pose_that_was_filtered_into_the_motion_is_left_out(dialect, save):
    qpos = np.tile(boxer().standing(), (30, 1))
    t_pose = qpos[0] * (np.arange(MODEL.nq) < ROOT_QPOS)
    t_pose[ROOT_QPOS + boxer().indices(["left_shoulder_out", "right_shoulder_out"])] = 1.57
    qpos[:4] += np.outer([1, 0.6, 0.3, 0.1], t_pose - qpos[0])
    motion, frames, notes = retarget(save(dialect(fps=120).text(qpos)), boxer())
    assert frames == range(4, 30)
    assert "a rest pose before frame 4 was left out" in notes
    assert joint_speeds(motion).max() < 0.5


def test_a_glove_is_kept_out_of_the_head(dialect, save):
    qpos = boxer().standing()[None]
    arm = ["right_shoulder_flex", "right_shoulder_out", "right_shoulder_twist", "right_elbow"]
    qpos[0, ROOT_QPOS + boxer().indices(arm)] = np.radians([77, -20, 30, 140])
    assert next(posed(qpos)).contact.dist.min() < -0.05
    fitted = retarget(save(dialect().text(qpos)), boxer()).motion.qpos
    assert next(posed(fitted)).contact.dist.min(initial=0) > -0.015


def test_a_map_can_say_which_way_is_up_for_someone_who_never_stands(dialect, save):
    lying = MODEL.qpos0.copy()
    lying[2:ROOT_QPOS] = 0.12, 0.5**0.5, 0, -(0.5**0.5), 0
    clip = save(dialect(axes="-y").text([lying] * 3))
    qpos = retarget(clip, boxer(), joint_map=load_map(save('up = "-Y"', "map.toml"))).motion.qpos
    assert places(qpos)[..., 2].max() < 0.3


@pytest.mark.parametrize(
    ("first", "last", "frames"),
    [(5, 12, range(5, 13)), (None, 3, range(1, 4)), (28, 32, range(28, 32)), (9, 9, range(9, 10))],
)
def test_a_range_counts_the_files_frames_and_has_both_ends(
    dialect, known, save, first, last, frames
):
    clip = save(dialect(t_pose_first=True).text())
    motion, taken, _ = retarget(clip, boxer(), first=first, last=last)
    assert (taken, motion.time[0], *motion.qpos[0, :2]) == (frames, 0, 0, 0)
    truth = known()[frames.start - 1 : frames.stop - 1]
    assert np.degrees(np.abs(motion.qpos - truth)[:, ROOT_QPOS:]).max() < 7


def run(*words):
    cyclopts.App(default_command=retarget_command, result_action="return_value")(map(str, words))


def test_the_command_writes_a_file_that_plain_mujoco_can_play(dialect, save, tmp_path, capsys):
    names = save('left_elbow = "Bone"', "map.toml")
    clip = save(dialect().text().replace("LeftForeArm", "Bone"))
    run(clip, tmp_path / "jab.npz", "--frames", "3:15", "--map", names)
    with np.load(tmp_path / "jab.npz") as file:
        assert file["qpos"].shape == (13, mujoco.MjModel.from_xml_string(str(file["mjcf"])).nq)
    assert load_reference(tmp_path / "jab.npz", boxer()).time[-1] == pytest.approx(0.4, abs=1e-5)
    assert "frames 3:15" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("out", "frames", "message"),
    [
        ("new.npz", "5", "expected A:B"),
        ("new.npz", "9:3", "9:3 is not a range within 0:30"),
        ("new.npz", "0:99", "0:99 is not a range within 0:30"),
        ("clip.bvh", ":", r"must end in \.npz"),
        ("nowhere/new.npz", "0:1", "cannot be written"),
        ("old.npz", "0:1", "which a reference motion may not replace"),
    ],
)
def test_bad_arguments_destroy_nothing(dialect, save, tmp_path, out, frames, message):
    before = {path: path.read_bytes() for path in (save(dialect().text()), save("old", "old.npz"))}
    with pytest.raises(InputError, match=message):
        run(tmp_path / "clip.bvh", tmp_path / out, "--frames", frames)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_the_command_replaces_its_own_output_and_refuses_another_file_first(
    dialect, save, tmp_path
):
    clip = save(dialect().text())
    for frames in ("0:1", "0:2"):
        run(clip, tmp_path / "jab.npz", "--frames", frames)
    assert len(load_reference(tmp_path / "jab.npz").time) == 3
    np.savez(tmp_path / "mine.npz", weights=[1.0])
    with pytest.raises(InputError, match="may not replace"):
        run(tmp_path / "missing.bvh", tmp_path / "mine.npz")


def test_impossible_skeletons_and_distances_are_refused(dialect, known, save):
    with pytest.raises(InputError, match="at the same place"):
        retarget(save(dialect(unit=1e9).text()), boxer())
    qpos = known()
    qpos[20:, 0] = 1e6
    with pytest.raises(InputError, match="frame 20 is past the limit"):
        retarget(save(dialect().text(qpos)), boxer())


@pytest.mark.parametrize("module", ["bs4", "mink"])
def test_without_the_extra_one_line_says_how_to_install_it(monkeypatch, tmp_path, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=r"^[^\n]*pip install '\.\[mocap\]'$"):
        retarget(tmp_path / "clip.bvh", boxer())


@pytest.mark.skipif(not CLIPS.is_dir(), reason="needs the captured clips")
@pytest.mark.parametrize(
    ("name", "first", "last", "part", "speed"),
    [
        ("snu_boxing_one_two", 122, 154, "right_hand", 4.3),
        ("snu_boxing_hook_left", 182, 212, "left_hand", 7.5),
        ("snu_fall_and_get_up", 95, 220, None, None),
        ("cmu_135_04_front_kick", 313, 440, "right_foot", 9.6),
        ("cmu_12_01_walk", 0, 150, None, None),
        ("rokoko_dance", 0, 200, None, None),
        ("fair_dab_z_up", 0, 160, None, None),
    ],
)
def test_real_clips_are_grounded_and_smooth_and_keep_their_speed(name, first, last, part, speed):
    motion = retarget(CLIPS / f"{name}.bvh", boxer(), first=first, last=last).motion
    heights = clearance(motion.qpos)
    assert heights.min() > -1e-6
    assert np.median(heights) < 0.03
    assert places(motion.qpos[:1], ["head"])[0, 0, 2] > 1.2
    assert joint_speeds(motion).max() < 28
    if part:
        velocity = np.gradient(places(motion.qpos, [part])[:, 0], motion.time, axis=0)
        assert np.linalg.norm(velocity, axis=1).max() == pytest.approx(speed, rel=0.25)
