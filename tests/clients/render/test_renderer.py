"""The renderer, against MuJoCo's own ray casting and against what a picture must show."""

import mujoco
import numpy as np
import pytest

from leitai.render import filmstrip
from leitai.render.camera import Camera, place_cameras
from leitai.render.marks import Trail
from leitai.render.raster.ground import GroundHeights
from leitai.render.raster.lens import ray
from leitai.render.raster.solids import cast_rays, normal_at, pieces, place
from leitai.render.renderer import Renderer
from leitai.render.shots import Shot
from leitai.render.style import PictureStyle
from leitai_combat.body.loading import boxer
from leitai_combat.errors import InputError
from leitai_combat.world.ground import ARENAS, make_ground
from leitai_combat.world.scene import compose

FLOOR = '<geom type="plane" size="0 0 1"/>'
BALL = '<body pos="0 0 .8"><freejoint/><geom size=".3" rgba="1 0 0 1"/></body>'


def world(*parts):
    return mujoco.MjModel.from_xml_string(
        f"<mujoco><worldbody>{''.join(parts)}</worldbody></mujoco>"
    )


def picture(model, qpos=None, **options):
    frames = [model.qpos0 if qpos is None else qpos]
    return np.asarray(filmstrip(model, frames, height=120, **options)).astype(int)


def showing(pixels, channel):
    return 2 * pixels[..., channel] - pixels.sum(axis=2) > 40


@pytest.fixture(scope="module")
def ring():
    return compose([boxer(), boxer()], 4.8).compile()


def facing_off(x, y, bearing, half=0.5):
    dx, dy = half * np.cos(bearing), half * np.sin(bearing)
    stand = boxer().standing
    return np.concatenate([stand(x - dx, y - dy, bearing), stand(x + dx, y + dy, bearing + np.pi)])


@pytest.mark.parametrize("shape", ["sphere", "ellipsoid", "capsule", "cylinder", "box"])
@pytest.mark.parametrize("euler", ["0 0 0", "20 70 10", "-100 30 40"])
def test_every_shape_is_where_mujoco_says_and_faces_the_same_way(shape, euler):
    model = world(f'<geom type="{shape}" size=".25 .5 .35" pos=".1 0 .1" euler="{euler}"/>')
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    camera = Camera(np.zeros(3), 4.0, 0.7, -0.5, 0.2, 30, 24)
    solids = pieces(place(model, data, [0]))
    visibility = cast_rays(camera, solids)
    assert np.isfinite(visibility.depth).sum() > 30
    for row, column in np.ndindex(visibility.depth.shape):
        way, normal = np.array(ray(camera.lens, row, column)), np.zeros(3)
        np.testing.assert_allclose(camera.project(camera.eye + way), (column + 0.5, row + 0.5, 1))
        depth = mujoco.mj_ray(model, data, camera.eye, way, None, 1, -1, None, normal)
        assert visibility.depth[row, column] == pytest.approx(
            depth if depth > 0 else np.inf, abs=1e-3
        )
        if depth > 0:
            point = tuple(camera.eye + visibility.depth[row, column] * way)
            assert normal @ normal_at(solids[visibility.solid[row, column]], point) > 0.999


def test_hidden_groups_and_clear_geoms_are_not_drawn():
    unseen = ('<geom size="1" group="3"/>', '<geom size="1" rgba="0 1 0 0"/>')
    np.testing.assert_array_equal(picture(world(FLOOR, BALL, *unseen)), picture(world(FLOOR, BALL)))


def test_a_rope_in_front_is_left_out_and_one_behind_is_drawn():
    def rope(y):
        unfelt = 'contype="0" conaffinity="0" rgba="0 1 0 1"'
        return f'<geom type="capsule" size=".03" fromto="-2 {y} .7 2 {y} .7" {unfelt}/>'

    alone, before, behind = (
        picture(world(BALL, *ropes), azimuth=90) for ropes in ([], [rope(-1)], [rope(-1), rope(1)])
    )
    np.testing.assert_array_equal(before, alone)
    assert showing(behind, 1).sum() > 20
    assert showing(behind, 0).sum() == pytest.approx(showing(alone, 0).sum(), rel=0.02)


def test_a_shadow_falls_on_the_floor_with_a_soft_edge():
    camera = Camera(np.zeros(3), 8.0, 0.0, -1.4, 0.2, 200, 200)
    model = world(FLOOR, BALL)
    near, far = (
        np.asarray(Renderer(model).draw(Shot(np.array([x, 0, 0.8, 1, 0, 0, 0])), camera)).astype(
            int
        )
        for x in (0, 50)
    )
    darkening = (far - near)[..., 2] * (near[..., 2] > near[..., 0])
    assert (darkening > 20).sum() > 500
    assert ((darkening > 5) & (darkening < 20)).sum() > 200


def test_edges_are_smoothed():
    red = picture(world(BALL))[4:-4, 4:-4, 0]
    rows = red[(red > 150).any(axis=1)]
    outermost = rows[np.arange(len(rows)), (rows > red[0, 0]).argmax(axis=1)]
    assert np.abs(np.diff(outermost)).mean() > 10


@pytest.mark.parametrize("bearing", [0.0, 2.0, -2.5])
def test_fighters_are_seen_side_on_with_the_first_on_the_left_even_in_a_corner(ring, bearing):
    pixels = picture(ring, facing_off(1.7, -1.7, bearing))
    red, blue = (np.nonzero(showing(pixels, channel)[55:75])[1] for channel in (0, 2))
    assert np.median(red) < 0.35 * pixels.shape[1]
    assert np.median(blue) > 0.65 * pixels.shape[1]


def test_an_azimuth_turns_the_camera(ring):
    pixels = picture(ring, facing_off(0, 0, 0), azimuth=270)
    assert np.median(np.nonzero(showing(pixels, 0))[1]) > 0.65 * pixels.shape[1]


def test_the_camera_holds_still_for_small_moves(ring):
    frames = np.array([facing_off(0, 0, 0), facing_off(0.2, 0.1, 0.3)])
    first, second = place_cameras(*Renderer(ring).extents(frames), PictureStyle(100))
    np.testing.assert_array_equal(first.eye, second.eye)


@pytest.mark.parametrize("smoothing", [0, 3])
@pytest.mark.parametrize("elevation", [0, -9, -90])
def test_fighters_who_travel_and_part_stay_in_view(ring, smoothing, elevation):
    frames = np.array([facing_off(x, 0, 2 * x, half=1 + x / 2) for x in np.linspace(-1, 1, 9)])
    points, roots = Renderer(ring).extents(frames)
    cameras = place_cameras(
        points, roots, PictureStyle(100, elevation=elevation), smoothing=smoothing
    )
    data = mujoco.MjData(ring)
    for qpos, seen, camera in zip(frames, points, cameras, strict=True):
        data.qpos[:] = qpos
        mujoco.mj_kinematics(ring, data)
        columns, rows, _ = camera.project(np.vstack([seen, data.geom_xpos[ring.geom_bodyid > 0]])).T
        assert 0 < columns.min() < columns.max() < camera.width
        assert 0 < rows.min() < rows.max() < camera.height


def test_a_moving_camera_comes_close_again_after_the_fighters_were_far_apart(ring):
    frames = [facing_off(0, 0, 0, half) for half in np.linspace(2, 0.5, 10).tolist() + [0.5] * 10]
    cameras = place_cameras(*Renderer(ring).extents(frames), PictureStyle(90, 120), smoothing=1)
    assert cameras[-1].distance < 0.7 * cameras[0].distance


def test_zooming_in_enlarges_the_fighters_and_keeps_their_heads(ring):
    points, roots = Renderer(ring).extents([facing_off(0, 0, 0)])
    whole, close = (
        place_cameras(points, roots, PictureStyle(100, 160, zoom=zoom))[0].project(points[0])[:, 1]
        for zoom in (1, 2)
    )
    assert np.ptp(close) == pytest.approx(2 * np.ptp(whole), rel=0.05)
    assert 0 < close.min() < 15


def test_a_trail_lies_on_its_points_and_is_faint_behind_a_figure():
    model, camera = world(BALL), Camera(np.array([0, 0, 0.8]), 5.0, np.pi / 2, 0.0, 0.2, 200, 200)

    def green_rows(y):
        points = np.linspace((-0.8, y, 0.8), (0.1, y, 0.8), 30)
        shot = Shot(model.qpos0, trails=[Trail(points, (0, 255, 0))])
        return np.asarray(Renderer(model).draw(shot, camera))[:, 100, 1].astype(int)

    plain = np.asarray(Renderer(model).draw(Shot(model.qpos0), camera))[:, 100, 1]
    before, behind = green_rows(-0.5) - plain, green_rows(0.5) - plain
    assert {99, 100} <= set(np.flatnonzero(before > 20)) <= {98, 99, 100, 101}
    assert 20 < behind.max() < before.max() / 2


@pytest.mark.parametrize("arena", ARENAS)
def test_the_grounds_heights_are_those_that_mujoco_finds(arena):
    model = compose([], None, make_ground(arena, 1, 4.8)).compile()
    data, places = mujoco.MjData(model), np.random.default_rng(0).uniform(-4, 4, (200, 2))
    mujoco.mj_kinematics(model, data)
    down = np.array([0.0, 0, -1])
    drops = [mujoco.mj_ray(model, data, [*at, 5], down, None, 1, -1, None) for at in places]
    np.testing.assert_allclose(GroundHeights(model).under(places), 5 - np.array(drops), atol=1e-5)


def test_a_figure_on_a_stage_is_framed_as_on_the_floor_and_casts_its_shadow_there():
    stage = world(FLOOR, BALL, '<geom type="box" size="9 9 1.3" rgba=".6 .6 .6 1"/>')
    high, low = picture(stage, [0, 0, 2.1, 1, 0, 0, 0]), picture(world(FLOOR, BALL))
    assert showing(high, 0).sum() == pytest.approx(showing(low, 0).sum(), rel=0.1)
    camera = Camera(np.array([0, 0, 1.3]), 8.0, 0.0, -1.4, 0.2, 200, 200)
    near, far = (
        np.asarray(Renderer(stage).draw(Shot(np.array([x, 0, 2.1, 1, 0, 0, 0])), camera)).astype(
            int
        )
        for x in (0, 50)
    )
    assert (((far - near)[..., 2] > 20) & ~showing(near, 0)).sum() > 500


def test_the_camera_rises_to_see_over_a_step_unless_it_is_told_not_to():
    model = world(FLOOR, BALL, '<geom type="box" size="9 .2 .9" pos="0 -1.5 0"/>')
    renderer, qpos = Renderer(model), np.array([0, 0, 0.45, 1, 0, 0, 0])

    def seen(elevation):
        style = PictureStyle(120, 120, azimuth=90, elevation=elevation)
        (camera,) = place_cameras(*renderer.extents([qpos]), style, ground=renderer.ground)
        return showing(np.asarray(renderer.draw(Shot(qpos), camera)).astype(int), 0).sum()

    whole = showing(picture(world(FLOOR, BALL), qpos), 0).sum()
    assert seen(-9) < 0.3 * whole
    assert seen(None) > 0.9 * whole


def test_ropes_show_in_front_of_the_ground_behind_them_and_not_through_it():
    unfelt = 'contype="0" conaffinity="0" rgba="0 1 0 1"'
    rope = f'<geom type="capsule" size=".03" fromto="-2 1 .7 2 1 .7" {unfelt}/>'
    before, behind = (
        picture(world(BALL, rope, f'<geom type="box" size="9 .1 3" pos="0 {y} 0"/>'), azimuth=90)
        for y in (2, 0.6)
    )
    assert showing(before, 1).sum() > 20
    assert showing(behind, 1).sum() == 0


@pytest.mark.parametrize("places", [[(0, -1), (0, 0), (0, 1)], [(0, 0), (1, 0), (1, 1), (0, 1)]])
def test_three_or_four_are_seen_from_where_they_do_not_hide_each_other(places):
    model = compose([boxer()] * len(places), 4.8).compile()
    frames = [np.concatenate([boxer().standing(x, y) for x, y in places])] * 6
    points, roots = Renderer(model).extents(frames)
    camera = place_cameras(points, roots, PictureStyle(100))[0]
    assert np.diff(np.sort(roots[0] @ camera.axes[0])).min() > 0.3
    columns, rows, _ = camera.project(points[0]).T
    assert 0 < columns.min() < columns.max() < camera.width
    assert 0 < rows.min() < rows.max() < camera.height


def test_the_camera_leaves_out_a_fighter_who_is_absent(ring):
    three = compose([boxer()] * 3, 4.8).compile()
    qpos = np.concatenate([boxer().standing(2, 2), facing_off(0, 0, 1)])
    (found,) = place_cameras(*Renderer(three).extents([qpos], [{0}]), PictureStyle(100))
    (pair,) = place_cameras(*Renderer(ring).extents([facing_off(0, 0, 1)]), PictureStyle(100))
    np.testing.assert_allclose(found.eye, pair.eye)


def test_frames_wrap_into_rows():
    model = world(BALL)
    one, five = (filmstrip(model, [model.qpos0] * n, columns=3, height=64) for n in (1, 5))
    assert (round(five.width / one.width), round(five.height / one.height)) == (3, 2)


def test_poses_and_captions_that_do_not_fit_are_refused():
    model = world(BALL)
    with pytest.raises(InputError, match=r"not \(frames, 7\)"):
        filmstrip(model, [[0.0] * 6])
    with pytest.raises(InputError, match="captions: there are 2 for 1"):
        filmstrip(model, [model.qpos0], ["a", "b"])
