"""Published humanoids become bodies, with nothing edited."""

import re
from functools import cache

import mujoco
import numpy as np
import pytest

import leitai
from leitai.cli import main
from leitai.humanoids.conversion import convert_humanoid
from leitai_combat.body.body import solo_model
from leitai_combat.body.holding import holding_shares
from leitai_combat.body.limits import MAX_TRIANGLES
from leitai_combat.body.loading import FOLDER, boxer
from leitai_combat.errors import InputError
from leitai_combat.records.looks import MESH, visible

GYMNASIUM = ("gymnasium", "envs/mujoco/assets/humanoid.xml")
CONTROL = ("dm_control", "suite/humanoid.xml")
CMU = ("dm_control", "suite/humanoid_CMU.xml")
converted = cache(convert_humanoid)


def posed(model, qpos):
    data = mujoco.MjData(model)
    data.qpos = qpos
    mujoco.mj_forward(model, data)
    return data


def assert_in_guard(body):
    data = posed(solo_model(body), body.standing())
    head, (left, right) = data.geom("head").xpos, (data.geom(hand).xpos for hand in body.hands)
    feet = [data.geom(leg.foot) for leg in body.roles.legs]
    assert min(left[0], right[0]) > head[0]
    assert min(left[2], right[2]) > data.geom("thorax").xpos[2]
    assert left[1] > right[1]
    assert feet[0].xpos[0] > feet[1].xpos[0]
    assert min(foot.xmat[8] for foot in feet) > 0.99
    middle = np.mean([foot.xpos for foot in feet], axis=0)
    assert data.subtree_com[1, :2] == pytest.approx(middle[:2], abs=0.02)
    assert holding_shares(body).max() < 0.6
    assert (data.contact.dist > -0.01).all()


@pytest.mark.parametrize(
    ("file", "hinges", "guessed"),
    [
        (GYMNASIUM, 21, "left_elbow, right_elbow"),
        (CONTROL, 21, "left_knee, right_knee"),
        (CMU, 48, "lradiusrx, rradiusrx"),
    ],
)
def test_a_packages_humanoid_stands_in_a_guard(installed, file, hinges, guessed):
    body, _, notes = converted(installed(*file))
    assert len(body.joints) == hinges
    assert guessed in "".join(notes)
    assert_in_guard(body)


def test_a_torso_for_a_root_gives_way_to_the_hips_and_angles_mean_what_they_did(installed):
    source = mujoco.MjModel.from_xml_path(str(installed(*CONTROL)))
    body = converted(installed(*CONTROL)).body
    model, angles = solo_model(body), np.random.default_rng(0).uniform(*body.limits.T)
    qpos = source.qpos0.copy()
    qpos[[source.joint(name).qposadr[0] for name in body.joints]] = angles
    theirs, ours = posed(source, qpos), posed(model, np.r_[model.qpos0[:7], angles])

    def distances(data):
        points = np.array(
            [*(data.joint(name).xanchor for name in body.joints), data.subtree_com[1]]
        )
        return np.linalg.norm(points[:, None] - points, axis=2)

    assert model.body(1).name == "pelvis"
    assert distances(ours) == pytest.approx(distances(theirs), abs=1e-4)
    assert body.mass == pytest.approx(source.body_mass.sum(), rel=1e-5)
    energies = [
        np.sort(np.linalg.eigvalsh(spin_inertia(one, data)))
        for one, data in ((model, ours), (source, theirs))
    ]
    assert energies[0] == pytest.approx(energies[1], rel=1e-3)


def spin_inertia(model, data):
    xx, yy, zz, xy, xz, yz = data.cinert[1 : model.nbody, :6].sum(axis=0)
    return np.array([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]])


def test_a_servo_has_the_files_own_torque(installed, robot):
    def torque(body, joint):
        return solo_model(body).actuator(joint).forcerange[1]

    assert torque(converted(installed(*GYMNASIUM)).body, "left_knee") == 0.4 * 200
    assert torque(converted(installed(*CONTROL)).body, "left_hip_y") == 120
    assert torque(robot.body, "left_wrist_yaw") == 5


def test_what_was_changed_is_said(installed):
    _, files, notes = converted(installed(*GYMNASIUM))
    for change in ("tendons (2)", "joint springs", "Made pelvis the root", "ankle", "no gaze"):
        assert change in "".join(notes)
        assert change in files["body.toml"]


def test_the_boxer_comes_back_with_nearly_its_own_servos_and_guard():
    body = convert_humanoid(FOLDER / "boxer.xml").body
    ratios = solo_model(body).actuator_gainprm[:, 0] / solo_model(boxer()).actuator_gainprm[:, 0]
    assert (body.joints, body.roles.neck) == (boxer().joints, boxer().roles.neck)
    assert body.roles.legs == boxer().roles.legs
    assert np.abs(np.log(ratios)).max() < np.log(2.5)
    assert np.degrees(np.abs(body.guard - boxer().guard)).max() < 15


def test_a_robots_meshes_are_thinned_and_only_simple_shapes_collide(robot):
    model = solo_model(robot.body)
    meshes = model.geom_type == MESH
    assert_in_guard(robot.body)
    assert len(robot.body.joints) == 29
    assert 0.6 * MAX_TRIANGLES < model.nmeshface <= MAX_TRIANGLES
    assert meshes.sum() == 31
    assert visible(model)[meshes].all()
    assert not model.geom_contype[meshes].any()
    assert model.geom("left_foot").size[0] == pytest.approx(0.09, abs=0.005)


def test_a_robot_turned_any_way_with_no_names_to_go_by_gives_the_same_body(tmp_path, make_robot):
    plain = convert_humanoid(make_robot(tmp_path / "plain")).body
    file = make_robot(tmp_path / "odd", turn=".3 .8 -.4 .2")
    parts, numbers = file.with_name("parts.xml"), {}

    def number(name):
        return f'{name[1]}="n{numbers.setdefault(name[2], len(numbers))}"'

    parts.write_text(re.sub(r'((?:body|joint) name|joint)="(\w+)"', number, parts.read_text()))
    odd = convert_humanoid(file).body
    assert odd.joints == tuple(f"n{numbers[joint]}" for joint in plain.joints)
    assert odd.guard == pytest.approx(plain.guard, abs=0.1)
    assert_in_guard(odd)


def test_a_robot_whose_meshes_are_missing_is_drawn_by_its_simple_shapes(tmp_path, make_robot):
    file = make_robot(tmp_path, without=("ankle_roll", "waist_roll", "waist_pitch"))
    for mesh in tmp_path.glob("assets/*"):
        mesh.unlink()
    parts, painted = file.with_name("parts.xml"), '<texture type="2d" file="paint.png"/><material'
    parts.write_text(parts.read_text().replace("<material", f'{painted} texture="paint"', 1))
    body, _, notes = convert_humanoid(file)
    assert "33 meshes whose files are missing" in notes[0]
    assert visible(solo_model(body)).all()
    assert_in_guard(body)


def test_an_ankles_second_motor_is_no_toe_though_it_sits_behind_the_first(tmp_path, make_robot):
    parts = (file := make_robot(tmp_path)).with_name("parts.xml")
    parts.write_text(parts.read_text().replace('pos="0.0 0.0 -0.02"', 'pos="-.08 0 -.02"'))
    assert "-.08 0 -.02" in parts.read_text()
    assert convert_humanoid(file).body.roles.legs[0].joints[-1] == "left_ankle_roll"


def test_a_urdf_file_is_taken_with_its_efforts(tmp_path):
    elements = []

    def link(name, reach):
        middle = f'<origin xyz="0 0 {reach / 2}"/>'
        inertia = '<inertia ixx=".03" iyy=".03" izz=".01" ixy="0" ixz="0" iyz="0"/>'
        elements.append(
            f'<link name="{name}"><inertial>{middle}<mass value="3"/>{inertia}</inertial><visual>'
            f'{middle}<geometry><box size=".1 .1 {abs(reach)}"/></geometry></visual></link>'
        )

    link("trunk", 0.7)
    for side, y in (("l", 1), ("r", -1)):
        for bones, across, up in ((("thigh", "shin"), 0.1, 0), (("arm", "forearm"), 0.2, 0.45)):
            parent, place = "trunk", f"0 {across * y} {up}"
            for name in (f"{side}_{bone}" for bone in bones):
                link(name, -0.35)
                elements.append(
                    f'<joint name="{name}" type="revolute"><parent link="{parent}"/>'
                    f'<child link="{name}"/><origin xyz="{place}"/><axis xyz="0 1 0"/>'
                    '<limit lower="-2.4" upper="2.4" effort="77" velocity="9"/></joint>'
                )
                parent, place = name, "0 0 -.35"
    (file := tmp_path / "doll.urdf").write_text(f'<robot name="doll">{"".join(elements)}</robot>')
    body = convert_humanoid(file).body
    assert solo_model(body).actuator("l_shin").forcerange[1] == 77
    assert_in_guard(body)


def animated(spine):
    """As exported from animation: ball joints with no range, no motors, and arms held out."""

    def bone(name, place, reach, inside=""):
        return (
            f'<body name="{name}" pos="{place}"><joint name="{name}" type="ball"/>'
            f'<geom type="capsule" size=".045" fromto="0 0 0 {reach}"/>{inside}</body>'
        )

    def limb(side, start, *bones):
        (name, reach), *rest = bones
        return bone(f"{side}{name}", start, reach, limb(side, reach, *rest) if rest else "")

    legs = arms = ""
    for side, y in (("Left", 1), ("Right", -1)):
        leg = (
            ("UpLeg", "0 0 -.42"),
            ("Leg", "0 0 -.4"),
            ("Foot", ".14 0 -.01"),
            ("Toe", ".04 0 0"),
        )
        arm = (("Collar", 0.12), ("Arm", 0.28), ("ForeArm", 0.25), ("Hand", 0.08), ("Tip", 0.06))
        legs += limb(side, f"0 {0.1 * y} -.06", *leg)
        arms += limb(side, f"0 {0.06 * y} .06", *((name, f"0 {y * far} 0") for name, far in arm))
    trunk = arms + limb("", "0 0 .12", ("Neck", "0 0 .08"), ("Head", "0 0 .14"))
    for number in range(spine):
        trunk = bone(f"Spine{number}", f"0 0 {0.36 / spine}", f"0 0 {0.36 / spine}", trunk)
    root = f'<body name="Hips"><freejoint/><geom size=".12"/>{legs}{trunk}</body>'
    return f"<mujoco><worldbody>{root}</worldbody></mujoco>"


def test_ball_joints_make_up_to_75_hinges(tmp_path):
    (file := tmp_path / "rig.xml").write_text(animated(spine=9))
    body, _, notes = convert_humanoid(file)
    assert len(body.joints) == 75
    assert "elbows: LeftForeArm" in "".join(notes)
    assert_in_guard(body)
    file.write_text(animated(spine=10))
    with pytest.raises(InputError, match="78 hinges, more than the limit of 75"):
        convert_humanoid(file)


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("walker2d.xml", "needs two arms and two legs"),
        ("ant.xml", "not two arms and two legs"),
        ("nothing.xml", "cannot be read"),
        ("../../../__init__.py", "__init__.py: "),
    ],
)
def test_what_is_no_humanoid_is_refused_by_its_cause(installed, file, message):
    with pytest.raises(InputError, match=message):
        convert_humanoid(installed(*GYMNASIUM).parent / file)


def test_a_file_as_windows_saves_it_gives_the_same_body(tmp_path, installed):
    text = installed(*GYMNASIUM).read_text()
    (file := tmp_path / "humanoid.xml").write_text(text, "utf-8-sig", newline="\r\n")
    assert convert_humanoid(file).files == converted(installed(*GYMNASIUM)).files


def test_the_command_writes_a_fighter_that_stays_up_and_loses_no_edit(tmp_path, installed, capsys):
    command = ["body", str(installed(*CONTROL)), "--out", str(tmp_path / "new" / "folder")]
    main(command)
    main(command)
    assert "Guessed the knees: left_knee, right_knee" in capsys.readouterr().out
    fighter = tmp_path / "new" / "folder" / "fighter.toml"
    card = leitai.fight(fighter, fighter, rules="unlimited", seconds=1.5).fighters[0]
    assert card.rollouts > 0
    assert card.falls == 0

    (roles := fighter.with_name("body.toml")).write_text("# mine")
    with pytest.raises(SystemExit):
        main(command)
    assert "body.toml: exists already" in capsys.readouterr().err
    assert roles.read_text() == "# mine"
