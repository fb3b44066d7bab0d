"""A made-up bout on the platform: a giant and a body with no kit, against a boxer."""

import dataclasses

import mujoco
import numpy as np
import pybvh
import pytest
from PIL import Image

from leitai import export, load_replay
from leitai.render.footage import replay_footage
from leitai.render.shots import title
from leitai.render.style import DARK
from leitai_combat.body.loading import boxer, load_body
from leitai_combat.records.events import Fall, Out, Restart, Verdict
from leitai_combat.records.replay import Entrant, Events, Inspector, Pose, ReplayWriter, Scene
from leitai_combat.world.ground import PLATFORM_HEIGHT, make_ground
from leitai_combat.world.scene import compose

EVENTS = (
    Fall(0.1, 2, 0, off=True),
    Restart(0.2, "fall", 1),
    Out(0.3, 1, "knockout"),
    Restart(0.3, "round", 2),
    Verdict(0.4, 0, "ring_out", (0, 1)),
)


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    """All three stand so close that they touch their neighbours."""
    bodies, teams = [load_body("giant"), boxer(), boxer()], (0, 0, 1)
    spec = compose(bodies, 4.8, make_ground("platform", 0, 4.8), teams)
    mjcf = spec.to_xml().replace("1/kit", "1/cloth")
    seats = tuple(
        Entrant(strategy=name, body=body.name, strikers=body.hands, team=team, colour=colour)
        for name, body, team, colour in zip(
            ("ann", "bob", "cy"), bodies, teams, ("#cc1a1f", "#00ff00", "#1a4dd1"), strict=True
        )
    )
    stances = [body.standing(0, 0.3 * seat) for seat, body in enumerate(bodies)]
    for stance in stances:
        stance[2] += PLATFORM_HEIGHT
    qpos = np.concatenate(stances).astype("<f4").tobytes()
    poses = [Pose(tick / 50, qpos, 1, 0.0, (1.0, 2.0, 4.0), (1.0,) * 3) for tick in range(21)]
    replan = Inspector(0.0, 0, {"move": "stance", "terms": {"upright": 1.0}})
    path = tmp_path_factory.mktemp("crowd") / "crowd.leitai"
    with ReplayWriter(path) as writer:
        writer.write([Scene(mjcf, seats, {}, 0, "test"), *poses, Events(EVENTS), replan])
    return path


@pytest.fixture(scope="module")
def arrays(crowd):
    with np.load(export(crowd, crowd.with_suffix(".npz"))) as file:
        return dict(file)


def test_the_arrays_tell_teams_winners_and_who_went_out(arrays):
    named = ("bodies", "teams", "won", "out_seat", "out_reason", "fall_off", "replan_goal")
    assert [arrays[name].tolist() for name in named] == [
        ["giant", "boxer", "boxer"],
        [0, 0, 1],
        [True, True, False],
        [1],
        ["knockout"],
        [True],
        [""],
    ]


def test_each_seat_has_a_span_of_qpos_as_long_as_its_body_needs(arrays):
    giant, usual = (7 + len(body.joints) for body in (load_body("giant"), boxer()))
    assert giant != usual
    assert np.diff(arrays["qpos_spans"])[:, 0].tolist() == [giant, usual, usual]
    assert arrays["qpos"][0, arrays["qpos_spans"][:, 0] + 1] == pytest.approx([0, 0.3, 0.6])


def test_the_platform_is_floor_and_a_team_mate_is_no_opponent(arrays):
    names, seats = arrays["part_names"], arrays["part_seats"]
    assert {"1/left_foot", "2/right_foot"} <= set(names[arrays["on_floor"][0]])
    assert [0, 1] in np.sort(seats[arrays["contact_parts"]]).tolist()
    assert set(seats[arrays["on_opponent"][0]]) == {1, 2}


def test_a_bvh_has_the_skeleton_of_the_chosen_seats_body(crowd, tmp_path):
    model = mujoco.MjModel.from_xml_string(load_replay(crowd).scene.mjcf)
    for seat in (0, 2):
        clip = pybvh.read_bvh_file(export(crowd, tmp_path / "a.bvh", seat=seat), world_up="+y")
        links = [model.body(link).name for link in range(model.nbody)]
        assert [f"{seat}/{name}" for name in clip.joint_names] == [
            name for name in links if name.startswith(f"{seat}/")
        ]
        assert clip.root_pos[0, 0] == pytest.approx(30 * seat)


def test_a_title_sums_each_team(crowd):
    words = "".join(text for text, _ in title(replay_footage(load_replay(crowd)), 0.1, DARK))
    assert words.split() == ["ann", "&", "bob", "3.0", "v", "cy", "4.0"]


def test_a_fighter_is_absent_from_the_restart_that_lays_him_aside_until_he_may_return(crowd):
    footage = replay_footage(load_replay(crowd))
    assert [footage.absent(time) for time in (0.15, 0.2, 0.3)] == [set(), {2}, {1}]


def test_a_foot_on_the_platform_leaves_no_trail(crowd):
    footage = replay_footage(load_replay(crowd))
    foot, hand = (footage.model.geom(f"2/left_{part}").id for part in ("foot", "hand"))
    traced = dataclasses.replace(footage, strikers=((0, foot), (1, hand)))
    assert [seat for seat, _ in traced.paths(0.1, 0.1)] == [1]


@pytest.mark.parametrize(("suffix", "options"), [("png", {"times": [0]}), ("gif", {"end": 0.04})])
def test_a_body_with_no_kit_is_pictured_in_its_seats_colour(crowd, tmp_path, suffix, options):
    path = export(crowd, tmp_path / f"a.{suffix}", height=400, labels=False, **options)
    red, green, blue = np.asarray(Image.open(path).convert("RGB"), int).T
    assert (green > red + blue + 40).sum() > 30
