"""A body's meshes reach everything that draws it."""

import mujoco
import numpy as np
import pygltflib
import pytest
from scipy.spatial import Delaunay

import leitai
from leitai.humanoids.meshes import TRIANGLES, thin_meshes
from leitai.humanoids.segments import SegmentGeom
from leitai.render.camera import Camera
from leitai.render.raster.meshes import facets_of, smoothed
from leitai.render.raster.solids import NOTHING, cast_rays, place
from leitai_agents.strategy.bundles import bundle_strategy, open_bundle
from leitai_combat.body.body import solo_model
from leitai_combat.records.looks import MESH
from leitai_combat.records.replay_scene import compile_replay_scene
from leitai_server.limits import Limits
from leitai_server.protocol.scene_tree import describe_scene_tree


@pytest.fixture(scope="module")
def fighter(robot):
    return leitai.load_strategy("whole_body").changed(body=robot.body)


@pytest.fixture(scope="module")
def replay(fighter, tmp_path_factory):
    path = tmp_path_factory.mktemp("meshes") / "robots.leitai"
    leitai.fight(fighter, fighter, rules="unlimited", seconds=0.2, replay=path)
    return path


def test_two_such_bodies_fit_in_one_upload(fighter):
    bundle = bundle_strategy(fighter)
    assert 2 * sum(map(len, bundle.files.values())) < Limits().upload_bytes / 2
    assert open_bundle(bundle, "robot").body.mjcf == fighter.body.mjcf


def test_a_replays_scene_tree_has_every_triangle(robot, replay):
    links = describe_scene_tree(compile_replay_scene(leitai.load_replay(replay)))
    sent = sum(len(shape.triangles) for link in links for shape in link.shapes)
    assert sent == 2 * 12 * solo_model(robot.body).nmeshface


def test_a_glb_has_every_triangle_and_stays_small(robot, replay):
    leitai.export(replay, path := replay.with_suffix(".glb"))
    scene = pygltflib.GLTF2().load(path)
    for node in (node for node in scene.nodes if node.skin is not None):
        corners = sum(
            scene.accessors[one.indices].count for one in scene.meshes[node.mesh].primitives
        )
        assert 0 < corners / 3 - solo_model(robot.body).nmeshface < 2000  # the gloves
    assert len(scene.skins) == 2
    assert path.stat().st_size < 2e6


def test_a_picture_sees_the_meshes_where_mujoco_does(robot):
    model = solo_model(robot.body)
    data = mujoco.MjData(model)
    data.qpos = robot.body.standing()
    mujoco.mj_kinematics(model, data)
    geoms = np.flatnonzero(model.geom_type == MESH)
    solids, group = place(model, data, geoms), np.eye(6, dtype=np.uint8)[0]
    camera = Camera(
        target=np.array([0, 0, 0.6]),
        distance=3,
        azimuth=2,
        elevation=-0.2,
        spread=0.22,
        width=40,
        height=70,
    )
    seen = cast_rays(camera, solids, facets=facets_of(model))
    lens, met, agreements = camera.lens, np.zeros(1, np.int32), []
    for row, column in np.ndindex(seen.solid.shape):
        down, across = (np.array([row, column]) + 0.5 - lens.middle) * lens.pitch
        way = lens.forward + down * np.array(lens.down) + across * np.array(lens.right)
        depth = mujoco.mj_ray(model, data, camera.eye, way, group, 1, -1, met)
        if met[0] in geoms:
            facing = solids[seen.solid[row, column]]["turn"] @ seen.normal[row, column] @ way
            agreements.append(facing < 0)
            assert seen.depth[row, column] == pytest.approx(depth, abs=1e-3)
        elif met[0] < 0:
            assert seen.solid[row, column] == NOTHING
    assert len(agreements) > 300
    assert np.mean(agreements) > 0.95


def test_a_sharp_edge_stays_sharp_and_a_gentle_one_is_smoothed():
    for height, count in ((0.1, 4), (2.0, 6)):
        roof = np.array([(0, 0, height), (0, 1, height), (-1, 0, 0), (1, 0, 0)])
        points, normals, triangles = smoothed(roof, np.array([(0, 1, 2), (1, 0, 3)]))
        assert len(points) == count
        assert (normals[triangles][..., 2] > 0).all()
        assert (normals[:, 2] > 1 - 1e-9).sum() == 6 - count


def test_loose_screws_and_open_sheets_are_thinned_within_the_limit():
    random, corners = np.random.default_rng(0), np.vstack([np.zeros(3), 0.004 * np.eye(3)])
    screws = (random.uniform(-0.1, 0.1, (8000, 1, 3)) + corners).reshape(-1, 3)
    sides = np.array([(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)])
    grid = np.stack(np.meshgrid(*[np.linspace(0, 0.3, 130)] * 2), axis=-1).reshape(-1, 2)
    meshes = [
        (screws, (4 * np.arange(8000)[:, None, None] + sides).reshape(-1, 3)),
        (np.c_[grid, 0.02 * np.sin(30 * grid[:, 0])], Delaunay(grid).simplices),
    ]
    placed = {"size": np.ones(3), "centre": np.zeros(3), "axes": np.eye(3), "rgba": np.ones(4)}
    geoms = [SegmentGeom(MESH, **placed, is_seen=True, collides=False, mesh=one) for one in meshes]
    thin_meshes(geoms, [])
    assert sum(len(geom.mesh[1]) for geom in geoms) <= TRIANGLES
    for geom, (points, _) in zip(geoms, meshes, strict=True):
        assert np.ptp(geom.mesh[0], axis=0) == pytest.approx(np.ptp(points, axis=0), abs=0.01)
