"""GLB files, as Khronos's validator sees them, and played as the specification says."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import mujoco
import numpy as np
import pygltflib
import pytest
from msgspec.structs import replace
from scipy.spatial.transform import Rotation, Slerp

from leitai import Hit, InputError, export, load_replay
from leitai_combat.body.loading import boxer, load_body
from leitai_combat.world.ground import make_ground
from leitai_combat.world.scene import compose

HIT = Hit(1.0, 0, 1, "left_hand", "head", 5.0, 11.0, 1400.0, (0.3, 0.0, 1.55), 3.0)
CRANE = """<mujoco><worldbody><geom name="floor" type="plane" size="0 0 1"/>
<body name="0/base"><freejoint/><geom type="box" size=".1 .1 .1"/>
<body name="0/arm"><joint/><geom name="0/hook" type="box" pos=".3 0 0" size=".2 .02 .02"/></body>
</body></worldbody></mujoco>"""
TYPES = {5121: "u1", 5123: "<u2", 5125: "<u4", 5126: "<f4"}


class Player:
    def __init__(self, path):
        self.file = pygltflib.GLTF2.load(path)
        self.parents = {c: at for at, node in enumerate(self.file.nodes) for c in node.children}
        [self.animation] = self.file.animations

    def array(self, index):
        accessor = self.file.accessors[index]
        view = self.file.bufferViews[accessor.bufferView]
        content = self.file.binary_blob()[view.byteOffset : view.byteOffset + view.byteLength]
        return np.frombuffer(content, TYPES[accessor.componentType]).reshape(accessor.count, -1)

    def find(self, name):
        return [at for at, node in enumerate(self.file.nodes) if node.name == name]

    def value(self, index, path, time, default):
        for channel in self.animation.channels:
            if (channel.target.node, channel.target.path) == (index, path):
                sampler = self.animation.samplers[channel.sampler]
                times, values = self.array(sampler.input)[:, 0], self.array(sampler.output)
                if sampler.interpolation == "STEP":
                    return values[np.searchsorted(times, time, "right") - 1]
                if path == "rotation":
                    return Slerp(times, Rotation.from_quat(values))(time).as_quat()
                return [np.interp(time, times, column) for column in values.T]
        return getattr(self.file.nodes[index], path) or default

    def matrix(self, index, time):
        own, turn = np.eye(4), self.value(index, "rotation", time, (0, 0, 0, 1))
        own[:3, :3] = Rotation.from_quat(turn).as_matrix()
        own[:3, 3] = self.value(index, "translation", time, (0, 0, 0))
        return self.matrix(self.parents[index], time) @ own if index in self.parents else own

    def points(self, name, time=0):
        """A mesh's, in the replay's axes."""
        [index], found = self.find(name), []
        node = self.file.nodes[index]
        matrices = self.matrix(index, time)
        if node.skin is not None:
            skin = self.file.skins[node.skin]
            bound = self.array(skin.inverseBindMatrices).reshape(-1, 4, 4).mT
            joints = np.array([self.matrix(joint, time) for joint in skin.joints]) @ bound
        for primitive in self.file.meshes[node.mesh].primitives:
            points = np.insert(self.array(primitive.attributes.POSITION), 3, 1, axis=1)
            if node.skin is not None:
                weights = self.array(primitive.attributes.WEIGHTS_0)[..., None, None] / 255
                matrices = (weights * joints[self.array(primitive.attributes.JOINTS_0)]).sum(axis=1)
            found.append((matrices @ points[..., None])[:, :3, 0])
        return z_up(np.concatenate(found))


def z_up(points):
    return np.asarray(points)[..., [0, 2, 1]] * (1, -1, 1)


def posed(replay, frame):
    model = mujoco.MjModel.from_xml_string(replay.scene.mjcf)
    data = mujoco.MjData(model)
    data.qpos[:] = replay.qpos[frame]
    mujoco.mj_kinematics(model, data)
    return model, data


@pytest.fixture(scope="module")
def wild(write_bout, tmp_path_factory):
    """Random poses on steps, of a boxer and a giant, with some hinges off their bodies' origins."""
    spec = compose([boxer(), load_body("giant")], 4.8, make_ground("steps", 0, 4.8))
    spec.joint("0/left_elbow").pos, spec.joint("0/left_shoulder_out").pos = np.eye(3)[:2] / 30
    random, nq = np.random.default_rng(0), spec.compile().nq
    path = tmp_path_factory.mktemp("wild") / "wild.leitai"
    return write_bout(path, mjcf=spec.to_xml(), change=lambda _: random.uniform(-3, 3, nq))


@pytest.fixture(scope="module")
def player(wild):
    return Player(export(wild, wild.with_suffix(".glb")))


def test_khronoss_validator_finds_nothing(bout, wild, reference, samples, tmp_path):
    files = [
        export(wild, tmp_path / "wild.glb"),
        export(bout, tmp_path / "part.glb", start=1.995, end=3.1, fps=24),
        export(bout, tmp_path / "still.glb", start=1, end=1),
        export(reference, tmp_path / "reference.glb"),
        export(samples / "replay-1.leitai", tmp_path / "old.glb"),
        samples / "scene-1.glb",
    ]
    give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    if not (deno := shutil.which("deno", path=Path(sys.executable).parent) or shutil.which("deno")):
        give_up("no Deno: pip install '.[lint]'")
    script, settings = Path(__file__).with_name("validate.js"), {"capture_output": True}
    settings["env"] = {"DENO_TLS_CA_STORE": "mozilla,system", **os.environ}
    if subprocess.run([deno, "cache", "--no-config", script], **settings).returncode:
        give_up("the validator cannot be fetched from the npm registry")
    run = subprocess.run([deno, "run", "--no-config", "--allow-read", script, *files], **settings)
    assert list(map(json.loads, run.stdout.splitlines())) == [[]] * len(files), run.stderr


@pytest.mark.parametrize("frame", [0, 77, 250])
def test_hands_and_gloves_are_where_the_replay_has_them(player, wild, frame):
    model, data = posed(load_replay(wild), frame)
    for seat, name in enumerate(("balanced_0", "guard_1")):
        points = player.points(f"{name}_mesh", frame / 50)
        for hand in ("left_hand", "right_hand"):
            centre, radius = data.geom(f"{seat}/{hand}").xpos, model.geom(f"{seat}/{hand}").size[0]
            end = player.find(f"{hand}_end" if seat else hand)[0]  # the giant has wrists
            bone = player.matrix(end, frame / 50)[:3, 3]
            np.testing.assert_allclose(z_up(bone), centre, atol=1e-4)
            assert (np.abs(np.linalg.norm(points - centre, axis=1) - radius) < 1e-4).sum() > 200


def test_a_skin_is_bound_upright_over_the_origin_and_facing_z(player):
    skin = player.file.skins[0]
    places = -player.array(skin.inverseBindMatrices)[:, 12:15]
    at = {player.file.nodes[joint].name: p for joint, p in zip(skin.joints, places, strict=True)}
    np.testing.assert_allclose(at["pelvis"], (0, 0.98, 0), atol=1e-6)
    assert at["left_thigh"][0] > 0
    assert at["left_foot_end"][2] > at["left_foot"][2]


def test_the_arena_is_there_without_its_unseen_walls(player, wild):
    model, data = posed(load_replay(wild), 0)
    assert not player.find("ropes_0")
    assert (np.abs(player.points("floor")[:, :2]) > 4).all()
    for name in ("floor_2", "post_1", "rope_3_2"):
        geom = data.geom(name)
        own = (player.points(name) - geom.xpos) @ geom.xmat.reshape(3, 3)
        np.testing.assert_allclose(own.max(axis=0), model.geom_aabb[geom.id, 3:], atol=1e-5)


def test_a_marker_shows_at_its_blows_place_and_time_and_holds_its_fields(bout, tmp_path):
    player = Player(export(bout, tmp_path / "a.glb", start=1))
    [index] = player.find("hit_001")
    assert not player.find("block_001")
    assert [player.value(index, "scale", t, 0)[0] for t in (0.9, 1.0, 1.1, 1.3)] == [0, 1, 1, 0]
    assert z_up(player.file.nodes[index].translation) == pytest.approx((0.3, 0, 1.55))
    fields = {"kind": "hit", "time": 0.995, "by": 0, "striker": "left_hand", "points": 3}
    assert player.file.nodes[index].extras.items() >= fields.items()
    assert not Player(export(bout, tmp_path / "a.glb", marks=False)).find("hit_001")


@pytest.mark.parametrize("fps", [50, 7.5])
def test_nobody_glides_to_their_mark_at_a_restart(bout, tmp_path, fps):
    player = Player(export(bout, tmp_path / "a.glb", fps=fps))
    places = [player.matrix(player.find("pelvis")[1], time)[0, 3] for time in (2.99, 3.001)]
    assert places == pytest.approx([0.45, 1.0])


def test_thirty_seconds_with_many_hits_take_under_three_megabytes(wild, tmp_path):
    replay = load_replay(wild)
    poses = [replace(replay.poses[tick % 251], time=tick / 50) for tick in range(1501)]
    hits = [replace(HIT, time=number / 5) for number in range(150)]
    longer = type(replay)(replay.scene, tuple(poses), tuple(hits), ())
    assert export(longer, tmp_path / "a.glb").stat().st_size < 3e6


def test_the_sample_of_version_1_is_still_what_is_written(write_bout, samples, tmp_path):
    pose = np.array([0, 0, 1, 1, 0, 0, 0, 0.5])
    crane = write_bout(tmp_path / "a.leitai", [HIT], mjcf=CRANE, change=lambda _: pose)
    kept = Player(samples / "scene-1.glb")
    written = Player(export(crane, tmp_path / "a.glb", start=0.9, end=1.1))
    assert [node.name for node in written.file.nodes] == [node.name for node in kept.file.nodes]
    assert written.file.scenes[0].extras == {"leitai_version": 1, "start": 0.9}
    for node in range(len(kept.file.nodes)):
        np.testing.assert_allclose(written.matrix(node, 0.05), kept.matrix(node, 0.05), atol=1e-5)
        assert written.file.nodes[node].extras.items() >= kept.file.nodes[node].extras.items()


def test_what_gltf_cannot_hold_is_refused_by_name(write_bout, tmp_path):
    lost = write_bout(tmp_path / "a.leitai", [replace(HIT, position=(np.nan, 0, 0))])
    with pytest.raises(InputError, match=r"a\.leitai: a blow has a number that is not finite"):
        export(lost, tmp_path / "a.glb")
    mjcf = compose([boxer()] * 2, 4.8).to_xml()
    mjcf = mjcf.replace('joint name="1/left_knee"', 'joint name="1/left_knee" type="slide"')
    with pytest.raises(InputError, match="a GLB cannot hold the joint '1/left_knee'"):
        export(write_bout(tmp_path / "a.leitai", mjcf=mjcf), tmp_path / "a.glb")
