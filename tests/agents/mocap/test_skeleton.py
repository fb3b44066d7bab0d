"""Finding the limbs among joints that are named in many ways."""

import dataclasses
import re

import numpy as np
import pytest

from leitai_agents.mocap.bvh import read_bvh
from leitai_agents.mocap.clip import ClipJoint
from leitai_agents.mocap.skeleton import JointMap, find_skeleton, load_map
from leitai_combat.errors import InputError

MIXAMO = "Shoulder,Arm,ForeArm,Hand,UpLeg,Leg,Foot,ToeBase"
BY_JOINT = "Collar,Shoulder,Elbow,Wrist,Hip,Knee,Ankle,Foot"
BIPED = "Clavicle,UpperArm,Forearm,Hand,Thigh,Calf,Foot,Toe0"
BLENDER = "shoulder,upper_arm,forearm,hand,thigh,shin,foot,toe"
WORDS, LETTERS = ("Left", "Right"), ("L", "R")
NAMINGS = [
    ("mixamorig:", "{side}{part}", WORDS, MIXAMO),
    ("mixamorig", "{side}{part}", WORDS, MIXAMO),
    ("Character1_", "{side}{part}", WORDS, MIXAMO),
    ("", "{side}{part}", ("LEFT", "RIGHT"), MIXAMO.upper()),
    ("", "{side}{part}", WORDS, BY_JOINT),
    ("", "{part}{side}", WORDS, BY_JOINT),
    ("m_avg_", "{side}_{part}", LETTERS, BY_JOINT),
    ("Bip01 ", "{side} {part}", LETTERS, BIPED),
    ("CC_Base_", "{side}_{part}", LETTERS, BIPED),
    ("DEF-", "{part}.{side}.001", LETTERS, BLENDER),
    ("", "{side}{part}", WORDS, "Shoulder,Arm,ForeArm,Hand,Leg,Shin,Foot,Toe"),
    ("", "{side}{part}", "lr", "Collar,ShldrBend,ForearmBend,Hand,ThighBend,Shin,Foot,Toe"),
    ("", "{side}{part}", "lr", "clavicle,humerus,radius,wrist,femur,tibia,foot,toes"),
    ("", "{part}_{side}", "lr", "clavicle,upperarm,lowerarm,hand,thigh,calf,foot,ball"),
    ("", "{side}_{part}", "lr", "shoulder,up_arm,low_arm,hand,up_leg,low_leg,foot,toes"),
]
GERMAN = {
    "trunk": "Becken,Bauch,Brust,Kopf",
    "limbs": "Schulter,Oberarm,Unterarm,Faust,Schenkel,Wade,Fuß,Zehe",
    "sided": "{part} {side}",
    "sides": ("links", "rechts"),
}


@pytest.fixture
def clip_of(save, known):
    return lambda written: read_bvh(save(written.text(known()[:1])))


def names_found(clip, given=None):
    joints = find_skeleton(clip, given or JointMap()).joints
    return {role: clip.joints[joint].name for role, joint in joints.items()}


def names_meant(written):
    names = written.names | {"pelvis": written.names["hips"]}
    return {role: names[role] for role in names if not role.endswith(("hips", "spine", "collar"))}


@pytest.mark.parametrize(("prefix", "sided", "sides", "limbs"), NAMINGS)
def test_common_namings_need_no_map(dialect, clip_of, prefix, sided, sides, limbs):
    written = dialect(prefix=prefix, sided=sided, sides=sides, limbs=limbs)
    assert names_found(clip_of(written)) == names_meant(written)


def test_an_unknown_skeleton_lists_its_joints_and_a_map_that_works_once_filled_in(
    dialect, clip_of, save
):
    written = dialect(**GERMAN)
    clip = clip_of(written)
    with pytest.raises(InputError, match=r"--map FILE\.toml") as refusal:
        names_found(clip)
    message = str(refusal.value)
    assert all(f'"{name}"' in " ".join(message.split()) for name in written.names.values())
    roles = re.findall(r'^ +(\w+) = ""$', message, re.MULTILINE)
    filled = "\n".join(f'{role} = "{written.names[role].upper()}"' for role in roles)
    assert names_found(clip, load_map(save(filled, "map.toml"))) == names_meant(written)


def test_a_map_need_only_name_what_is_not_recognised(dialect, clip_of):
    written = dialect(limbs=MIXAMO.replace("ForeArm", "Bone7"))
    given = JointMap(left_elbow="LeftBone7", right_elbow="RightBone7")
    assert names_found(clip_of(written), given) == names_meant(written)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('left_elbow = "LeftForArm"', "left_elbow: unknown joint .*did you mean 'LeftForeArm'"),
        ('left_elbo = "LeftForeArm"', "unknown field 'left_elbo' .*did you mean 'left_elbow'"),
        ('left_elbow = "LeftForeArm"\nleft_wrist = "Head"', "left_wrist .* does not hang from"),
        ('left_knee = "LeftLeg"\nright_knee = "LeftLeg"', "are both"),
        ('up = "w"', "up: unknown choice"),
    ],
)
def test_a_wrong_map_says_what_is_wrong(dialect, clip_of, save, text, message):
    with pytest.raises(InputError, match=message):
        names_found(clip_of(dialect()), load_map(save(text, "map.toml")))


def test_a_map_finds_a_name_however_its_accents_are_encoded(dialect, clip_of):
    clip = clip_of(dialect(trunk="Hips,Spine,Spine1,Te\u0302te"))
    assert names_found(clip, JointMap(head="T\u00eate"))["head"] == "Te\u0302te"


@pytest.mark.parametrize("given", [JointMap(), JointMap(head="Nobody")])
def test_names_in_a_message_cannot_act_on_a_terminal(dialect, clip_of, given):
    clip = clip_of(dialect(**GERMAN, prefix="\x1b[2J\x9b2J\u202e"))
    with pytest.raises(InputError, match="Kopf") as refusal:
        names_found(clip, given)
    assert str(refusal.value).replace("\n", "").isprintable()


def with_helper(clip, name, under, share=0.0, carrying=None):
    """`clip` with a joint that never turns: a marker, or a link `share` of the way to a child."""
    joints = list(clip.joints)
    names = [joint.name for joint in joints]
    if carrying is None:
        joints.append(ClipJoint(name, names.index(under), (0, 0, 0), {}))
    else:
        at = names.index(carrying)
        offset = np.array(joints[at].offset)
        joints = [j._replace(parent=j.parent + (j.parent >= at)) if j.parent else j for j in joints]
        joints[at] = joints[at]._replace(parent=at, offset=tuple((1 - share) * offset))
        joints.insert(at, ClipJoint(name, names.index(under), tuple(share * offset), {}))
    return dataclasses.replace(clip, joints=tuple(joints))


HELPERS = {
    "a marker on the knee": ("L_Tibia", "LeftLeg"),
    "a marker on the thigh": ("L_Thigh", "LeftUpLeg"),
    "a marker for the hip, on the pelvis": ("L_Thigh", "Hips"),
    "a marker on the ankle": ("L_Ankle", "LeftLeg"),
    "a marker on the upper arm": ("L_UpperArm", "LeftArm"),
    "a control for the foot, outside the leg": ("ik_foot_l", "Hips"),
    "a spacer half-way to the hip": ("_LeftUpLeg", "Hips", 0.5, "LeftUpLeg"),
    "a spacer at the hip": ("_LeftUpLeg", "Hips", 1.0, "LeftUpLeg"),
    "a spacer before the shoulder": ("_LeftArm", "LeftShoulder", 0.0, "LeftArm"),
    "a spacer before the elbow": ("_LeftForeArm", "LeftArm", 0.0, "LeftForeArm"),
    "a spacer before the knee": ("_LeftLeg", "LeftUpLeg", 0.0, "LeftLeg"),
    "a spacer before the ankle": ("_LeftFoot", "LeftLeg", 0.0, "LeftFoot"),
    "a spacer before the wrist": ("_LeftHand", "LeftForeArm", 0.0, "LeftHand"),
    "a spacer before the head": ("_Head", "Spine1", 0.0, "Head"),
    "a twist joint in the thigh": ("LeftUpLeg.001", "LeftUpLeg", 0.5, "LeftLeg"),
    "a twist joint in the forearm": ("LeftForeArm.001", "LeftForeArm", 0.5, "LeftHand"),
}


@pytest.mark.parametrize("helper", HELPERS)
def test_a_helper_joint_is_not_taken_for_the_joint_that_it_is_named_after(dialect, clip_of, helper):
    clip = with_helper(clip_of(dialect()), *HELPERS[helper])
    assert names_found(clip) == names_meant(dialect())
