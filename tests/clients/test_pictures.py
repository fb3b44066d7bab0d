"""The renderer, against MuJoCo's own ray casting and against what a picture must show."""

import mujoco
import numpy as np
import pytest

from leitai.pictures import filmstrip
from leitai.pictures.camera import Camera, direct
from leitai.pictures.solids import look, pieces, place
from leitai.pictures.studio import Studio
from leitai_combat.body import boxer
from leitai_combat.errors import InputError
from leitai_combat.scene import compose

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
    sight = look(camera, list(pieces(place(model, data, [0])[0])))
    assert np.isfinite(sight.depth).sum() > 30
    for row, column in np.ndindex(sight.depth.shape):
        ray = np.array([camera.slopes[0][column], camera.slopes[1][row], 1]) @ camera.axes
        normal = np.zeros(3)
        depth = mujoco.mj_ray(model, data, camera.eye, ray, None, 1, -1, None, normal)
        assert sight.depth[row, column] == pytest.approx(depth if depth > 0 else np.inf, abs=1e-3)
        if depth > 0:
            ours = sight.normal[:, row, column]
            assert normal @ ours / np.linalg.norm(ours) > 0.999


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
        np.asarray(Studio(model).draw(np.array([x, 0, 0.8, 1, 0, 0, 0]), camera)).astype(int)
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
    first, second = direct(*Studio(ring).survey(frames), 100)
    np.testing.assert_array_equal(first.eye, second.eye)


@pytest.mark.parametrize("smoothing", [0, 3])
def test_fighters_who_travel_and_part_stay_in_view(ring, smoothing):
    frames = np.array([facing_off(x, 0, 2 * x, half=1 + x / 2) for x in np.linspace(-1, 1, 9)])
    points, roots = Studio(ring).survey(frames)
    for seen, camera in zip(points, direct(points, roots, 100, smoothing=smoothing), strict=True):
        columns, rows, _ = camera.project(seen.T)
        assert 0 < columns.min() < columns.max() < camera.width
        assert 0 < rows.min() < rows.max() < camera.height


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
