"""A replay's scene is outside data."""

import mujoco
import numpy as np
import pytest

from leitai_combat.body.loading import boxer
from leitai_combat.errors import InputError
from leitai_combat.records.replay import Pose, Replay, Scene
from leitai_combat.records.replay_scene import compile_replay_scene
from leitai_combat.world.scene import compose

BALL = '<worldbody><body><freejoint/><geom size=".1"/></body></worldbody>'
AT_REST = (0, 0, 1, 1, 0, 0, 0)


def replay_of(mjcf, *frames, times=None):
    poses = tuple(
        Pose(
            time=time,
            qpos=np.array(qpos, "<f4").tobytes(),
            round=1,
            clock=0.0,
            scores=(),
            health=(),
        )
        for time, qpos in zip(times or range(len(frames)), frames, strict=True)
    )
    return Replay(
        scene=Scene(mjcf=mjcf, seats=(), rules={}, seed=0, engine="test"),
        poses=poses,
        events=(),
        inspector=(),
    )


def scene_with(extra):
    return f"<mujoco>{BALL}{extra}</mujoco>"


def test_a_staged_bout_puts_every_geom_where_the_real_scene_does():
    spec = compose([boxer(), boxer()], 4.8)
    real = spec.compile()
    qpos = np.concatenate([boxer().standing(-1, 0, 0), boxer().standing(1, 0.5, 3)])
    staged = compile_replay_scene(replay_of(spec.to_xml(), qpos))
    places = []
    for model in (real, staged):
        data = mujoco.MjData(model)
        data.qpos[:] = qpos
        mujoco.mj_forward(model, data)
        places.append(data.geom_xpos.copy())
    np.testing.assert_allclose(*places, atol=1e-4)
    np.testing.assert_allclose(staged.mat_rgba, real.mat_rgba, atol=1e-5)
    assert staged.geom("1/left_hand").id == real.geom("1/left_hand").id


def test_a_file_that_mujoco_would_include_is_not_read(tmp_path):
    other = tmp_path / "other.xml"
    other.write_text('<mujoco><worldbody><geom name="secret" size="1"/></worldbody></mujoco>')
    mjcf = scene_with(f'<include file="{other}"/>')
    assert mujoco.MjModel.from_xml_string(mjcf).geom("secret")
    with pytest.raises(InputError, match="<include> could read a file"):
        compile_replay_scene(replay_of(mjcf, AT_REST))


REFUSED = {
    "file in <mesh>": scene_with('<asset><mesh file="a.stl"/></asset>'),
    "fileup in <texture>": scene_with('<asset><texture type="cube" fileup="a.png"/></asset>'),
    "file in <hfield>": scene_with('<asset><hfield file="a.png" size="1 1 1 1"/></asset>'),
    "meshdir": scene_with('<compiler meshdir="elsewhere"/>'),
    "<extension>": scene_with('<extension><plugin plugin="mujoco.pid"/></extension>'),
    "<plugin>": scene_with('<sensor><plugin instance="a"/></sensor>'),
    "document type": '<!DOCTYPE mujoco [<!ENTITY a "b">]>' + scene_with(""),
    "<replicate>": scene_with('<worldbody><replicate count="99999999"/></worldbody>'),
    "<texture>": scene_with('<asset><texture builtin="flat" width="99999"/></asset>'),
    "GB of memory": scene_with('<size memory="900G"/>'),
    "height samples": scene_with('<asset><hfield nrow="99999" ncol="99999"/></asset>'),
    "5000 elements": scene_with("<asset/>" * 5000),
    "512 joints": scene_with(f"<worldbody><body>{'<joint/>' * 600}</body></worldbody>"),
    "64 levels": scene_with(f"<worldbody>{'<body>' * 70}{'</body>' * 70}</worldbody>"),
    "8 MB": scene_with(" " * 9_000_000),
    "has a name, vertex and face": scene_with('<asset><mesh name="m" builtin="sphere"/></asset>'),
    "more points than": scene_with(f'<asset><mesh vertex="{"0 " * 12}" face="0 1 2"/></asset>'),
    "100002 triangles": scene_with(
        f'<asset><mesh name="m" vertex="0 0 0" face="{"0 " * 150_003}"/></asset>'
        '<worldbody><geom mesh="m"/><geom mesh="m"/></worldbody>'
    ),
    "default may not name a mesh": scene_with('<default><geom mesh="m"/></default>'),
    "10000 m": scene_with('<worldbody><geom size="1e9"/></worldbody>'),
    "not <mujoco>": "<robot/>",
    "line 1": "<mujoco>",
    "'nothing'": scene_with('<worldbody><geom size="1" material="nothing"/></worldbody>'),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_an_unsafe_absurd_or_broken_scene_is_refused_by_its_cause(cause):
    with pytest.raises(InputError, match=cause):
        compile_replay_scene(replay_of(REFUSED[cause], AT_REST))


def test_poses_must_fit_the_scene():
    with pytest.raises(InputError, match="takes 7 numbers"):
        compile_replay_scene(replay_of(scene_with(""), AT_REST[:6]))


@pytest.mark.parametrize("number", [np.nan, np.inf, 1e30])
def test_a_pose_that_is_not_finite_is_named(number):
    with pytest.raises(InputError, match="pose 1 "):
        compile_replay_scene(replay_of(scene_with(""), AT_REST, (number, *AT_REST[1:])))


@pytest.mark.parametrize("times", [(1.0, 0.0), (0.0, np.nan)])
def test_times_must_be_finite_and_in_order(times):
    with pytest.raises(InputError, match="times"):
        compile_replay_scene(replay_of(scene_with(""), AT_REST, AT_REST, times=times))
