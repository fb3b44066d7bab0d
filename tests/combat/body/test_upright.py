"""A hand-made body is taken whichever way up, and however it was saved."""

from pathlib import Path

import mujoco
import numpy as np
import pytest

from leitai.checks import describe
from leitai.render.camera import Camera
from leitai.render.renderer import Renderer
from leitai.render.shots import Shot
from leitai_combat.body.body import solo_model
from leitai_combat.body.loading import FOLDER, load_body
from leitai_combat.errors import InputError
from leitai_combat.records.replay_scene import compile_scene
from leitai_combat.rules import load_rules
from leitai_combat.world.scene import compose
from leitai_server.protocol.scene_tree import describe_scene_tree

DOLL = Path(__file__).with_name("dolls") / "doll.toml"
Y_UP = ('quat="1 0 0 0"', 'quat=".5 -.5 -.5 -.5"')


@pytest.fixture
def edited(tmp_path):
    """The path of a copy of a role map, with pieces of it or of its MJCF replaced."""

    def write(*changes, source=DOLL):
        for file in (source, source.with_suffix(".xml")):
            text = file.read_text()
            for change in changes:
                text = text.replace(*change)
            (tmp_path / file.name).write_text(text)
        return tmp_path / source.name

    return write


def places(body):
    model = solo_model(body)
    data = mujoco.MjData(model)
    data.qpos = body.standing()
    mujoco.mj_kinematics(model, data)
    return np.vstack([data.geom_xpos, data.xipos, data.xaxis[1:]])


@pytest.mark.parametrize(
    "changes",
    [
        [Y_UP, ("height = 0.88", "height = 0.07")],
        [Y_UP],
        [Y_UP, ("<body><free", '<body quat=".5 .5 .5 .5"><free')],
        [('quat="1 0 0 0"', 'euler="0 30 0"'), ("<body><free", '<body euler="0 -30 0"><free')],
        [("<body><free", '<body euler="0 0 160"><free')],
        [('quat="1 0 0 0"', 'euler="0 0 90"')],
        [('quat="1 0 0 0"', 'euler="180 0 0"')],
    ],
)
def test_a_body_is_stood_upright_facing_forwards(edited, changes):
    body = load_body(path := edited(*changes))
    assert places(body) == pytest.approx(places(load_body(DOLL)), abs=1e-6)
    path.with_suffix(".xml").write_text(body.mjcf)
    path.write_text(DOLL.read_text())
    assert load_body(path).mjcf == body.mjcf


@pytest.mark.parametrize("source", [DOLL, FOLDER / "boxer.toml"])
def test_a_body_that_mujoco_has_saved_is_the_same_body(edited, source):
    xml = (path := edited(source=source)).with_suffix(".xml")
    xml.write_text(mujoco.MjSpec.from_file(str(xml)).to_xml())
    before, after = solo_model(load_body(source)), solo_model(load_body(path))
    assert "<general" in xml.read_text()
    for field in ("actuator_gainprm", "actuator_biasprm", "actuator_forcerange", "body_mass"):
        assert getattr(after, field) == pytest.approx(getattr(before, field), rel=1e-4)


@pytest.mark.parametrize(
    "actuator",
    [
        'gainprm="200"',
        'gainprm="200" biastype="affine" biasprm="50 -200"',
        'gainprm="200" biastype="affine" biasprm="0 200"',
    ],
)
def test_a_general_actuator_must_be_a_servo(edited, actuator):
    with pytest.raises(InputError, match="'upper_l' has an actuator that is no position servo"):
        load_body(
            edited(('position joint="upper_l" kp="200"', f'general joint="upper_l" {actuator}'))
        )


def test_a_body_whose_geoms_are_all_hidden_is_drawn(edited):
    hidden = load_body(edited(("<default>", '<default><geom group="3"/>')))
    camera = Camera(
        target=np.array([0, 0, 0.9]),
        distance=4,
        azimuth=2,
        elevation=0,
        spread=0.3,
        width=40,
        height=60,
    )
    pictures = []
    for body in (hidden, load_body(DOLL)):
        scene = compose([body], None)
        pictures.append(Renderer(scene.compile()).draw(Shot(body.standing()), camera))
        links = describe_scene_tree(compile_scene(scene.to_xml()))
        assert sum(len(link.shapes) for link in links) == 16
    assert pictures[0] == pictures[1]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (('damping="1.5"', 'damping="1.5" stiffness="150"'), "left_elbow: its spring pulls it 74°"),
        (
            ("<joint armature", '<joint actuatorfrcrange="-15 15" armature'),
            "_knee: holding it takes",
        ),
        (('forcerange="-100 100"', 'forcerange="-1 1"'), "shoulder_flex: holding it takes"),
    ],
)
def test_check_says_when_a_stance_cannot_be_held(edited, change, message):
    with pytest.raises(InputError, match=f"(?s)cannot hold its stance.*{message}"):
        describe(str(edited(change, source=FOLDER / "boxer.toml")), load_rules())


def test_a_gentle_spring_or_one_that_rests_in_the_stance_is_valid(edited):
    for spring in ('stiffness="5"', 'stiffness="150" springref="125"'):
        path = edited(('damping="1.5"', f'damping="1.5" {spring}'), source=FOLDER / "boxer.toml")
        assert describe(str(path), load_rules()).startswith("valid body")


MESH = '<asset><mesh name="m" vertex="0 0 0 .1 0 0 0 .1 0 0 0 .1" face="{}"/></asset><worldbody>'
FACES = "0 2 1 0 1 3 0 3 2 1 2 3 "


@pytest.mark.parametrize(
    ("geom", "faces", "message"),
    [
        ('type="mesh"', FACES, "a mesh is only for the eye"),
        ('type="mesh" contype="0" conaffinity="0"', FACES * 6251, "25004 triangles"),
        ('type="mesh" contype="0" conaffinity="0"', "0 1 2 0 1 9", "face"),
    ],
    ids=range(3),
)
def test_a_mesh_may_not_collide_or_be_large(edited, geom, faces, message):
    added = ('<geom name="gut"', f'<geom mesh="m" {geom}/><geom name="gut"')
    with pytest.raises(InputError, match=message):
        load_body(edited(("<worldbody>", MESH.format(faces)), added))
