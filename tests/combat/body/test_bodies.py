"""Loading a user's body."""

import shutil
from pathlib import Path

import mujoco
import numpy as np
import pytest

from leitai_combat.body.body import solo_model
from leitai_combat.body.loading import BUILT_IN, boxer, load_body
from leitai_combat.body.mjcf import read_mjcf
from leitai_combat.errors import InputError
from leitai_combat.world.arena import Arena
from leitai_combat.world.scene import TICK, compile_coarse, compose

STICK = Path(__file__).parents[3] / "examples" / "own_body"


@pytest.fixture
def edited(tmp_path):
    """Load the example's body, with one piece of text in one of its files replaced."""

    def load(suffix, old, new):
        shutil.copytree(STICK, tmp_path, dirs_exist_ok=True)
        text = (file := tmp_path / f"stick.{suffix}").read_text()
        assert old in text
        file.write_text(text.replace(old, new), newline="")
        return load_body(tmp_path / "stick.toml")

    return load


def test_the_second_body_has_other_proportions_and_another_joint_count():
    giant = load_body("Giant")
    assert BUILT_IN == ("boxer", "giant")
    assert len(giant.joints) != len(boxer().joints)
    legs, back = (
        solo_model(giant).body(part).pos[2] / solo_model(boxer()).body(part).pos[2]
        for part in ("left_shin", "thorax")
    )
    assert legs > 1.1 * back


def test_actuators_may_come_in_any_order():
    model = solo_model(load_body(STICK / "stick.toml"))
    assert model.actuator_trnid[:, 0].tolist() == list(range(1, model.njnt))


@pytest.mark.parametrize(
    ("suffix", "old", "new"),
    [
        ("toml", "\n", "\r\n"),
        ("xml", "\n", "\r\n"),
        ("toml", "# The", "\ufeff# The"),
        ("xml", "<!-- A plain", "\ufeff<!-- A plain"),
        ("toml", '"fist_l"', '" Fist-L "'),
        ("toml", "elbow_l =", "ELBOW_L ="),
        ("toml", '"stick.xml"', '" stick.xml "'),
        ("xml", "<worldbody>", '<worldbody><light/><geom type="plane" size="1 1 1"/>'),
        ("xml", "<default>", '<option gravity="0 0 0"/><default>'),
    ],
)
def test_files_as_people_save_them_give_the_same_body(edited, suffix, old, new):
    clean, body = load_body(STICK / "stick.toml"), edited(suffix, old, new)
    assert (body.roles, body.joints, body.mass) == (clean.roles, clean.joints, clean.mass)
    model = mujoco.MjModel.from_xml_string(body.mjcf)
    assert (model.ngeom, model.opt.gravity[2]) == (solo_model(clean).ngeom, -9.81)


def test_the_mjcf_may_spell_its_names_in_capitals(edited):
    assert edited("xml", '"bow"', '"Bow"').roles.stance.joints["Bow"] == 8


@pytest.mark.parametrize(
    ("suffix", "old", "new", "message"),
    [
        ("toml", 'chest = "chest"\nhead = "skull"', "", "also needs chest, head"),
        ("toml", 'head = "skull"\n', 'head = "skul"\n', "head: unknown geom 'skul' .did you mean"),
        ("toml", 'neck = "throat", ', "", "critical: no geom is given for neck"),
        ("toml", 'neck = "throat"', 'neck = "skull"', "'skull' may be only one of"),
        ("toml", '"knee_l", "tip_l"', '"tip_l"', "those that move 'sole_l' are swing_l, straddle"),
        ("toml", '["fist_l", "fist_r"]', '["fist_l"]', "must be the two hands"),
        ("toml", "height = 0.87", "height = 1.2", "0.87. would put them there"),
        ("toml", "elbow_l = 115", "elbow_l = 170", "elbow_l: must be from 0 to 145"),
        ("toml", "knee_l = 30", "knee_l = 90", "one sole is .. cm above"),
        ("toml", 'mjcf = "stick.xml"', 'mjcf = "gone.xml"', "gone.xml: cannot be read"),
        ("toml", "mjcf =", "version = 2\nmjcf =", "needs a newer Leitai"),
        ("xml", "<freejoint/>", "", "must have a <freejoint/>"),
        ("xml", '<position joint="bow"/>', "", "joint 'bow' has 0 actuators"),
        ("xml", '<position joint="bow"/>', '<motor joint="bow"/>', "<motor> actuators are not"),
        (
            "xml",
            ' forcerange="-80 80"',
            ' forcelimited="false"',
            "'raise_l' needs an actuator with",
        ),
        ("xml", ' range="-60 60"', "", "joint 'turn' needs a range"),
        ("xml", 'name="turn"', 'name="turn" type="slide"', "'turn' must be a hinge"),
        ("xml", 'name="skull" type="sphere"', 'name="skull" type="sphere" contype="0"', "collide"),
        ("xml", 'name="torso"', 'name="torso" gravcomp="1"', "nothing may hold it up"),
        ("xml", "<freejoint/>", '<joint type="free"/>', "nothing may hold it up"),
        ("xml", "<actuator>", '<equality><weld body1="hips"/></equality><actuator>', "<equality>"),
        ("xml", "<actuator>", '<include file="other.xml"/><actuator>', "could read a file"),
        ("xml", 'mass="16"', 'mass="1600"', "more than the limit of 500"),
        ("xml", "</mujoco>", "", "not valid XML"),
    ],
)
def test_what_is_missing_is_explained(edited, suffix, old, new, message):
    with pytest.raises(InputError, match=message):
        edited(suffix, old, new)


def test_a_role_map_of_format_1_opens(samples):
    body = load_body(samples / "body-1.toml")
    assert (body.name, len(body.joints), body.hands) == ("stick", 18, ("fist_l", "fist_r"))


SKULL = '<geom name="skull" type="sphere" pos="0 0 .46" size=".1" mass="4"/>'
BELLY = '<geom name="belly"'
BLOB = '<geom type="ellipsoid" size=".1 .1 .11" mass=".01"/>'


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (SKULL, SKULL.replace('".1"', '".001"'), "critical.head: 'skull' needs a size of 0.02"),
        (SKULL, SKULL.replace('.46" size=".1"', '.16" size=".03"'), "'skull' cannot be hit"),
        (BELLY, f'<geom type="sphere" size=".3" mass="1" rgba="0 0 0 0"/>{BELLY}', "cannot be hit"),
        (BELLY, BLOB * 150 + BELLY, "166 geoms that collide"),
        (BELLY, BLOB * 17 + BELLY, "17 ellipsoids and cylinders"),
        (SKULL, SKULL + '<geom type="sphere" size=".3" mass="0"/>' * 40, "touches itself"),
        ('forcerange="-80 80"', 'forcerange="-1e9 1e9"', "forcerange must be from -2000 to 2000"),
        ('kp="140"', 'kp="1e9"', "kp must be from 0 to 10000"),
        ('damping="3"', 'damping="-3"', "damping must be from 0 to 500"),
        ('damping="3"', 'damping="3 1e9"', "must each be one number"),
        ('condim="1"', 'margin=".3"', "margin must be from 0 to 0.005, not 0.3"),
        ('condim="1"', 'adhesion="500"', "adhesion in <geom> is not supported"),
        ('condim="1"', 'surfacevel="1 0 0 0 0 0"', "surfacevel in <geom> is not supported"),
        ('condim="1"', 'priority="9"', "priority in <geom> is not supported"),
        ('condim="1"', 'condim="6"', "condim must be 1 or 3"),
        ('solref=".01 1"', 'solref="9 1"', "solref's time constant"),
        (BELLY, f'<inertial pos="0 0 0" mass="9" diaginertia="1e6 1e6 1e6"/>{BELLY}', "inertia"),
        (
            BELLY,
            f'<inertial pos="0 0 -2" mass="99" diaginertia="1 1 1"/>{BELLY}',
            "under the floor",
        ),
        (BELLY, f'<geom size=".1 .1" pos="1e5 0 0" mass="0"/>{BELLY}', "within 3 m of the root"),
        ('name="hips"', f'name="hips{" " * 99}"', "name in <body>: longer than the limit of 64"),
        ('axis="0 0 1"', 'axis="0 NaN 1"', "axis in <joint> must be finite"),
        ('pos="0 0 .92"', 'pos="0 0 1e30"', "pos must be from -100 to 100"),
        (BELLY, "<frame>" * 55 + "</frame>" * 55 + BELLY, "levels of elements"),
    ],
    ids=range(23),
)
def test_a_body_that_would_cheat_or_stall_a_bout_is_refused(edited, old, new, message):
    with pytest.raises(InputError, match=message):
        edited("xml", old, new)


@pytest.mark.parametrize(
    ("setting", "mass"),
    [
        ('settotalmass="30"', 30),
        ('boundmass="10" boundinertia=".05"', 16 + 22 + 10 * 10),
        ('inertiagrouprange="0 0" fusestatic="true" discardvisual="true"', 67.8),
    ],
)
def test_the_model_that_is_checked_is_the_one_that_fights_and_plans(edited, setting, mass):
    body = edited("xml", '<mujoco model="stick">', f"<mujoco><compiler {setting}/>")
    assert body.mass == pytest.approx(mass)
    assert read_mjcf(body.mjcf)[0] == body.mjcf
    pair = [body, boxer()]
    for model in (Arena(pair, 4.8).model, compile_coarse(compose(pair, 4.8), TICK)):
        for field in ("body_mass", "body_inertia", "body_ipos"):
            alone = np.concatenate([getattr(solo_model(one), field)[1:] for one in pair])
            assert getattr(model, field)[1:] == pytest.approx(alone, rel=1e-4, abs=1e-6)


def test_the_contact_and_joint_settings_of_common_humanoids_are_accepted(edited):
    usual = 'friction="1 .1 .1" margin=".001" solimp=".9 .99 .003" solref=".015 1" user="0"'
    assert edited("xml", 'solref=".01 1"', usual).mass == pytest.approx(67.8)
    usual = 'stiffness="10" frictionloss=".2" solimplimit="0 .99 .01" actuatorfrcrange="-88 88"'
    assert edited("xml", 'damping="3"', usual).mass == pytest.approx(67.8)


def test_a_body_may_be_named_in_any_script(edited):
    assert edited("toml", "mjcf =", 'name = "मुक्केबाज़\u00a0२"\nmjcf =').name.endswith("\u00a0२")
