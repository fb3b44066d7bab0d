"""BVH, as another project's reader sees it and as `leitai retarget` does."""

import mujoco
import numpy as np
import pybvh
import pytest

from leitai import InputError, export, load_replay
from leitai.cli import main
from leitai_combat.body.body import ROOT_QPOS
from leitai_combat.body.loading import boxer
from leitai_combat.world.scene import compose

TIPS = {"head": "head"} | {
    f"{side}_{body}": f"{side}_{geom}"
    for side in ("left", "right")
    for body, geom in (("forearm", "hand"), ("foot", "foot"))
}


def read(path):
    return pybvh.read_bvh_file(path, world_up="+y")


def largest_error(path, replay, seat):
    """In metres, between the file's joints and end sites and MuJoCo's own."""
    clip, model = read(path), mujoco.MjModel.from_xml_string(replay.scene.mjcf)
    data, errors = mujoco.MjData(model), []
    assert len(clip.nodes) == 14 + len(TIPS)
    for qpos, places in zip(replay.qpos, clip.node_positions(), strict=True):
        data.qpos[:] = qpos
        mujoco.mj_kinematics(model, data)
        for node, (x, y, z) in zip(clip.nodes, places / 100, strict=True):
            if node.is_end_site():
                truth = data.geom(f"{seat}/{TIPS[node.parent.name]}").xpos
            else:
                truth = data.body(f"{seat}/{node.name}").xpos
            errors.append(np.linalg.norm(truth - (z, x, y)))
    return max(errors)


@pytest.mark.parametrize("seat", [0, 1])
def test_another_reader_finds_every_joint_where_mujoco_does(write_bout, tmp_path, seat):
    random = np.random.default_rng(0)
    wild = write_bout(tmp_path / "a.leitai", change=lambda qpos: random.uniform(-3, 3, len(qpos)))
    path = export(wild, tmp_path / "a.bvh", seat=seat)
    assert largest_error(path, load_replay(wild), seat) < 1e-5
    assert read(path).frame_time == pytest.approx(0.02)


def test_joints_in_gimbal_lock_are_in_place_too(write_bout, tmp_path):
    def lock(qpos):
        qpos[ROOT_QPOS + boxer().indices(["left_shoulder_out", "right_hip_out"])] = np.pi / 2
        return qpos

    locked = write_bout(tmp_path / "a.leitai", change=lock)
    assert largest_error(export(locked, tmp_path / "a.bvh"), load_replay(locked), 0) < 1e-5


def test_hinges_away_from_their_bodys_origin_get_joints_of_their_own(write_bout, tmp_path):
    spec, random = compose([boxer()] * 2, 4.8), np.random.default_rng(0)
    pivots = {"left_knee": (0.02, 0, 0.03), "left_hip_out": (0, 0.04, 0), "neck_nod": (0, 0, 0.05)}
    for joint, pivot in pivots.items():
        spec.joint(f"0/{joint}").pos = pivot
    wild = write_bout(
        tmp_path / "a.leitai", mjcf=spec.to_xml(), change=lambda q: random.uniform(-3, 3, len(q))
    )
    clip, model = read(export(wild, tmp_path / "a.bvh", end=0.2)), spec.compile()
    assert len(clip.joint_names) == 14 + 3
    data, ends = mujoco.MjData(model), [node.is_end_site() for node in clip.nodes]
    for qpos, places in zip(load_replay(wild).qpos, clip.node_positions(), strict=False):
        data.qpos[:] = qpos
        mujoco.mj_kinematics(model, data)
        truth = [data.geom(f"0/{tip}").xpos for tip in TIPS.values()]
        gaps = np.linalg.norm(places[ends][:, None, [2, 0, 1]] / 100 - truth, axis=2)
        assert gaps.min(axis=0).max() < 1e-5


def test_a_range_is_resampled_and_a_turning_fighters_angles_do_not_jump(write_bout, tmp_path):
    turns = iter(np.arange(251) / 10)
    spinning = write_bout(
        tmp_path / "a.leitai", change=lambda _: np.tile(boxer().standing(facing=next(turns)), 2)
    )
    clip = read(export(spinning, tmp_path / "a.bvh", start=0.5, end=2.5, fps=120))
    assert (clip.frame_count, clip.frame_time) == (241, pytest.approx(1 / 120, abs=1e-6))
    rows = np.loadtxt((tmp_path / "a.bvh").read_text().splitlines()[-241:])
    assert np.abs(np.diff(rows, axis=0)).max() == pytest.approx(np.degrees(5 / 120), abs=0.01)


def test_retargeting_our_own_file_gives_the_motion_back(bout, tmp_path):
    export(bout, tmp_path / "a.bvh", start=1.5, end=2.5)
    main(["retarget", str(tmp_path / "a.bvh"), str(tmp_path / "a.npz")])
    with np.load(tmp_path / "a.npz") as motion:
        angles = motion["qpos"][:, ROOT_QPOS:]
    truth = load_replay(bout).qpos[75:126, ROOT_QPOS : ROOT_QPOS + len(boxer().joints)]
    errors = np.degrees(np.abs(angles - truth))
    assert errors.mean() < 0.5
    assert errors.max() < 3


def test_a_reference_motion_is_written_at_its_own_rate(reference, tmp_path):
    clip = read(export(reference, tmp_path / "a.bvh"))
    assert clip.frame_time == pytest.approx(0.1)
    assert clip.root_pos[:, 2].tolist() == [0, 20]


def test_odd_names_cannot_break_the_file(write_bout, tmp_path):
    mjcf = compose([boxer()] * 2, 4.8).to_xml().replace('body name="0/head', 'body name="} x {')
    mjcf = mjcf.replace('body name="0/thorax', 'body name="1/2/abdomen')
    clip = read(export(write_bout(tmp_path / "a.leitai", mjcf=mjcf), tmp_path / "a.bvh", end=0.1))
    assert len(set(clip.joint_names)) == 14


def test_a_joint_that_bvh_cannot_hold_is_named(write_bout, tmp_path):
    mjcf = compose([boxer()] * 2, 4.8).to_xml()
    mjcf = mjcf.replace('joint name="0/left_knee"', 'joint name="0/left_knee" type="slide"')
    with pytest.raises(InputError, match=r"a\.leitai: .*'0/left_knee'"):
        export(write_bout(tmp_path / "a.leitai", mjcf=mjcf), tmp_path / "a.bvh")
