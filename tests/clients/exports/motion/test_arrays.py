"""The skeleton's arrays, against plain MuJoCo."""

import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from leitai import InputError
from leitai_combat.body.loading import boxer
from leitai_combat.world.scene import compose


def test_offsets_and_rotations_rebuild_the_positions_that_mujoco_gives(
    write_bout, arrays_of, tmp_path
):
    spec, random = compose([boxer()] * 2, 4.8), np.random.default_rng(0)
    spec.joint("1/left_hip_out").pos = (0, 0.04, 0)
    spec.body("1/right_forearm").quat = (0.8, 0.6, 0, 0)
    wild = write_bout(
        tmp_path / "a.leitai", mjcf=spec.to_xml(), change=lambda q: random.uniform(-3, 3, len(q))
    )
    arrays, model = arrays_of(wild), spec.compile()
    names, positions, turns = arrays["joint_names"].tolist(), arrays["joint_positions"][9], {}
    assert np.bincount(arrays["joint_seats"]).tolist() == [19, 21]
    for joint, parent in enumerate(arrays["joint_parents"]):
        turns[joint] = Rotation.from_quat(arrays["joint_rotations"][9, joint], scalar_first=True)
        if parent >= 0:
            turns[joint] = turns[parent] * turns[joint]
            rebuilt = positions[parent] + turns[parent].apply(arrays["joint_offsets"][joint])
            np.testing.assert_allclose(rebuilt, positions[joint], atol=1e-5)
    data = mujoco.MjData(model)
    data.qpos[:] = arrays["qpos"][9]
    mujoco.mj_kinematics(model, data)
    for name in ("0/left_hand", "1/right_hand"):
        np.testing.assert_allclose(positions[names.index(name)], data.geom(name).xpos, atol=1e-5)
    for name in ("0/head", "1/left_foot"):
        np.testing.assert_allclose(positions[names.index(name)], data.body(name).xpos, atol=1e-5)


def test_velocities_are_those_of_a_steady_walk_and_spin(write_bout, arrays_of, tmp_path):
    times = iter(np.arange(251) / 50)

    def move(qpos):
        time = next(times)
        return np.r_[boxer().standing(0.5 * time, 0, 3 * time), qpos[len(qpos) // 2 :]]

    arrays = arrays_of(write_bout(tmp_path / "a.leitai", change=move))
    np.testing.assert_allclose(arrays["qvel"][:, :6] - (0.5, 0, 0, 0, 0, 3), 0, atol=1e-3)
    for prefix, own in (("joint", slice(19)), ("smpl", 0)):
        arms = arrays[f"{prefix}_positions"][:, own] - arrays["qpos"][:, None, :3]
        truth = np.cross((0, 0, 3), arms) + np.array([0.5, 0, 0])
        np.testing.assert_allclose(arrays[f"{prefix}_velocities"][:, own], truth, atol=0.05)
        spins = arrays[f"{prefix}_angular_velocities"][:, own]
        np.testing.assert_allclose(spins - (0, 0, 3), 0, atol=1e-3)
    assert np.abs(np.diff(arrays["joint_rotations"], axis=0)[:, 0]).max() < 0.1


def test_the_jump_at_a_restart_is_no_velocity(arrays):
    assert np.abs(np.diff(arrays["smpl_positions"][149:151], axis=0)).max() > 0.5
    for name in ("qvel", "joint_velocities", "smpl_velocities"):
        assert np.abs(arrays[name][145:155]).max() < 1e-3


def test_a_seat_whose_parts_the_scene_lacks_is_named(write_bout, arrays_of, tmp_path):
    mjcf = compose([boxer()] * 2, 4.8).to_xml().replace('geom name="1/left_hand', 'geom name="paw')
    with pytest.raises(InputError, match=r"a\.leitai: .*seat 1 has no part 'left_hand'"):
        arrays_of(write_bout(tmp_path / "a.leitai", mjcf=mjcf))
