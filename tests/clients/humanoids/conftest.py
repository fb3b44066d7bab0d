"""A small robot of meshes, built as makers publish theirs: a link for each motor, a head that is
part of the torso, elbows that are bent at zero, and four dots for a sole."""

import os
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from leitai.humanoids.conversion import convert_humanoid

AXES = {"roll": "1 0 0", "pitch": "0 1 0", "yaw": "0 0 1"}
# Each link: its name, place, range in radians, N·m, kg, and its shell's middle and half size.
LEG = [
    ("hip_pitch", (0, 0.07, -0.09), (-2.4, 2.4), 90, 1.3, (0, 0.03, -0.01), (0.05, 0.04, 0.05)),
    ("hip_roll", (0, 0.04, -0.03), (-0.5, 2.5), 120, 1.5, (0.01, 0, -0.05), (0.05, 0.04, 0.07)),
    ("hip_yaw", (0.02, 0, -0.12), (-2.5, 2.5), 90, 1.7, (-0.02, 0, -0.08), (0.05, 0.045, 0.11)),
    ("knee_pitch", (-0.03, 0, -0.19), (-0.1, 2.7), 130, 1.9, (0, 0, -0.14), (0.04, 0.035, 0.16)),
    ("ankle_pitch", (0, 0, -0.31), (-0.9, 0.5), 50, 0.1, (0, 0, 0), (0.02, 0.02, 0.02)),
    ("ankle_roll", (0, 0, -0.02), (-0.3, 0.3), 50, 0.6, (0.035, 0, -0.015), (0.1, 0.04, 0.02)),
]
ARM = [
    ("shoulder_pitch", (0, 0.1, 0.25), (-3, 2.6), 25, 0.7, (0, 0.03, 0), (0.04, 0.04, 0.04)),
    ("shoulder_roll", (0, 0.045, -0.01), (-1.5, 2.2), 25, 0.6, (0, 0, -0.05), (0.03, 0.03, 0.06)),
    ("shoulder_yaw", (0, 0, -0.1), (-2.6, 2.6), 25, 0.7, (0, 0, -0.05), (0.035, 0.03, 0.06)),
    ("elbow_pitch", (0.015, 0, -0.09), (-1, 2), 25, 0.6, (0.05, 0, 0), (0.07, 0.03, 0.03)),
    ("wrist_roll", (0.1, 0, -0.01), (-2, 2), 25, 0.1, (0.02, 0, 0), (0.03, 0.028, 0.028)),
    ("wrist_pitch", (0.04, 0, 0), (-1.6, 1.6), 5, 0.5, (0.02, 0, 0), (0.03, 0.028, 0.028)),
    ("wrist_yaw", (0.045, 0, 0), (-1.6, 1.6), 5, 0.25, (0.06, 0, 0), (0.06, 0.015, 0.035)),
]
FINGER = [("finger_pitch", (0.11, 0, 0), (-1, 1), 1, 0.03, (0.02, 0, 0), (0.025, 0.008, 0.008))]
WAIST = [
    ("waist_yaw", (0, 0, 0), (-2.6, 2.6), 90, 0.2, (0, 0, 0.02), (0.05, 0.05, 0.025)),
    ("waist_roll", (0, 0, 0.04), (-0.5, 0.5), 50, 0.1, (0, 0, 0), (0.02, 0.02, 0.02)),
    ("waist_pitch", (0, 0, 0), (-0.5, 0.5), 50, 8, (0, 0, 0.16), (0.075, 0.105, 0.15)),
]
SOLE = "".join(
    f'<geom size=".005" group="3" priority="1" pos="{x} {y} -.03"/>'
    for x in (-0.05, 0.12)
    for y in (-0.03, 0.03)
)


def write_shell(path, middle, half, sides):
    """A rounded box, as a binary STL."""
    up, around = np.meshgrid(np.linspace(-0.5, 0.5, sides + 1), np.linspace(0, 2, 2 * sides + 1))
    up, around = up * np.pi, around * np.pi
    ball = np.stack([np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)], -1)
    grid = middle + half * ball / (ball**4).sum(-1, keepdims=True) ** 0.25
    a, b, c, d = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
    halves = (np.stack([a, b, c], 2)[:, 1:], np.stack([a, c, d], 2)[:, :-1])
    corners = np.concatenate([own.reshape(-1, 3, 3) for own in halves])
    facets = np.zeros(len(corners), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("", "<u2")])
    facets["corners"] = corners
    path.write_bytes(bytes(80) + np.uint32(len(facets)).tobytes() + facets.tobytes())


def write_robot(folder, sides=6, without=(), turn="1 0 0 0"):
    """Its scene's file. A shell has about 4 * sides**2 triangles."""
    (folder / "assets").mkdir(parents=True)
    meshes, servos = [], []

    def shell(name, middle, half, material):
        write_shell(folder / "assets" / f"{name}.STL", middle, half, sides)
        meshes.append(f'<mesh file="{name}.STL"/>')
        return f'<geom class="visual" mesh="{name}" material="{material}"/>'

    def chain(links, side, tip=""):
        flip, prefix = np.array([1, -1 if side == "right" else 1, 1]), side and f"{side}_"
        for name, place, limits, torque, kg, middle, half in links[::-1]:
            kind, own = name.split("_")[1], prefix + name
            limits = limits if kind == "pitch" or side != "right" else (-limits[1], -limits[0])
            joint = (
                f'<joint name="{own}" axis="{AXES[kind]}" range="{limits[0]} {limits[1]}" '
                f'actuatorfrcrange="{-torque} {torque}"/>'
            ) * (name not in without)
            servos.append(f'<position joint="{own}"/>' * bool(joint))
            hull = f'<geom class="hull" mesh="{own}"/>' * (name != "ankle_roll")
            look = shell(own, flip * middle, half, "metal" if kind == "pitch" else "dark")
            tip = (
                f'<body name="{own}_link" pos="{numbers(flip * place)}">{joint}'
                f"{inertial(kg, flip * middle, half)}{look}{hull}{tip}</body>"
            )
        return tip

    def inertial(kg, middle, half):
        moments = kg / 4 * (np.dot(half, half) - np.square(half))
        return f'<inertial mass="{kg}" pos="{numbers(middle)}" diaginertia="{numbers(moments)}"/>'

    def numbers(values):
        return " ".join(map(str, values))

    head = shell("head", (0.01, 0, 0.41), (0.075, 0.065, 0.085), "dark")
    arms = "".join(chain(ARM + FINGER, side) for side in ("left", "right"))
    limbs = chain(LEG, "left", SOLE) + chain(LEG, "right", SOLE) + chain(WAIST, "", head + arms)
    hips = ((0, 0, -0.06), (0.06, 0.07, 0.06))
    pelvis = inertial(3.8, *hips) + shell("pelvis", *hips, "dark")
    (folder / "parts.xml").write_text(f"""<mujoco>
      <compiler angle="radian" meshdir="assets"/>
      <default>
        <joint armature=".01" frictionloss=".2"/>
        <position kp="400" dampratio="1" inheritrange="1"/>
        <default class="visual">
          <geom type="mesh" group="2" contype="0" conaffinity="0" density="0"/>
        </default>
        <default class="hull"><geom type="mesh" group="3"/></default>
      </default>
      <asset>
        <material name="dark" rgba=".25 .25 .28 1"/><material name="metal" rgba=".75 .75 .78 1"/>
        {"".join(meshes)}
      </asset>
      <worldbody>
        <body name="pelvis" pos="0 0 .8" quat="{turn}"><freejoint/>{pelvis}{limbs}</body>
      </worldbody>
      <actuator>{"".join(servos)}</actuator>
    </mujoco>""")
    (folder / "robot.xml").write_text("""<mujoco>
      <include file="parts.xml"/>
      <worldbody><light/><geom type="plane" size="0 0 1"/></worldbody>
    </mujoco>""")
    return folder / "robot.xml"


@pytest.fixture(scope="session")
def make_robot():
    return write_robot


@pytest.fixture(scope="session")
def robot(tmp_path_factory):
    """The conversion of one whose meshes must be thinned."""
    return convert_humanoid(write_robot(tmp_path_factory.mktemp("robot"), sides=16))


@pytest.fixture(scope="session")
def installed():
    """The path of a file in a package, which is not imported."""

    def find(package, file):
        if (found := find_spec(package)) is None:
            missing = f"pip install --no-deps {package}"
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(missing)
        return Path(found.origin).parent / file

    return find
