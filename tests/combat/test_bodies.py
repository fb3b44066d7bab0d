"""Loading a user's body."""

import shutil
from pathlib import Path

import mujoco
import pytest

from leitai_combat.bodies import BUILT_IN, boxer, load_body
from leitai_combat.body import solo_model
from leitai_combat.errors import InputError

STICK = Path(__file__).parents[2] / "examples" / "own_body"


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
