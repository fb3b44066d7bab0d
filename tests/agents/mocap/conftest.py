"""A motion whose every angle is known, and a writer that saves it as BVH in any dialect."""

from dataclasses import dataclass

import mujoco
import numpy as np
import pytest

from leitai_combat.body.body import ROOT_QPOS
from leitai_combat.body.loading import boxer

# Each BVH joint: its parent, the boxer's body that carries it, and its place on that body.
TRUNK = {
    "hips": (None, "pelvis", (0, 0, 0)),
    "spine": ("hips", "abdomen", (0, 0, 0)),
    "chest": ("spine", "thorax", (0, 0, 0)),
    "head": ("chest", "head", (0, 0, 0)),
}
LIMBS = {
    "collar": ("chest", "thorax", (0, 0, 0.2)),
    "shoulder": ("{}collar", "{}upper_arm", (0, 0, 0)),
    "elbow": ("{}shoulder", "{}forearm", (0, 0, 0)),
    "wrist": ("{}elbow", "{}forearm", (0, 0, -0.25)),
    "hip": ("hips", "{}thigh", (0, 0, 0)),
    "knee": ("{}hip", "{}shin", (0, 0, 0)),
    "ankle": ("{}knee", "{}foot", (0, 0, 0)),
    "toe": ("{}ankle", "{}foot", (0.13, 0, -0.06)),
}
JOINTS = TRUNK | {
    side + part: (parent.format(side), body.format(side), place)
    for side in ("left_", "right_")
    for part, (parent, body, place) in LIMBS.items()
}
AXES = {
    "y": [[0, 1, 0], [0, 0, 1], [1, 0, 0]],
    "z": [[0, -1, 0], [1, 0, 0], [0, 0, 1]],
    "-y": [[1, 0, 0], [0, 0, -1], [0, 1, 0]],
    "left-handed": [[0, -1, 0], [0, 0, 1], [1, 0, 0]],
}


def known_motion(fps=30, seconds=1.0):
    """From the guard: a left jab, then the right knee raised while the head turns."""
    body = boxer()
    time = np.arange(round(seconds * fps) + 1) / fps
    qpos = np.tile(body.standing(), (len(time), 1))
    jab = {"left_shoulder_flex": 45, "left_elbow": -105, "spine_twist": -15}
    knee = {"right_hip_flex": 60, "right_knee": 50, "neck_turn": -15}
    for at, width, changes in ((0.3, 0.11, jab), (0.72, 0.12, knee)):
        pulse = np.exp(-(((time - at) / width) ** 2))
        columns = ROOT_QPOS + body.indices(list(changes))
        qpos[:, columns] += np.outer(pulse, np.radians(list(changes.values())))
    return qpos


def turn(axis, degrees):
    quaternion, matrix = np.zeros(4), np.zeros(9)
    mujoco.mju_axisAngle2Quat(quaternion, axis / np.linalg.norm(axis), np.radians(degrees))
    mujoco.mju_quat2Mat(matrix, quaternion)
    return matrix.reshape(3, 3)


def euler(matrix, order):
    i, j, k = map("XYZ".index, order)
    sign = 1 if (j - i) % 3 == 1 else -1
    first = np.arctan2(-sign * matrix[j, k], matrix[k, k])
    third = np.arctan2(-sign * matrix[i, j], matrix[i, i])
    return np.degrees([first, np.arcsin(np.clip(sign * matrix[i, k], -1, 1)), third])


@dataclass
class Dialect:
    trunk: str = "Hips,Spine,Spine1,Head"
    limbs: str = "Shoulder,Arm,ForeArm,Hand,UpLeg,Leg,Foot,ToeBase"
    sided: str = "{side}{part}"
    sides: tuple = ("Left", "Right")
    prefix: str = ""
    unit: float = 0.01
    axes: str = "y"
    orders: tuple = ("ZXY",)
    rest: str = "hanging"
    """Or `t`, or `scrambled`, in which every joint's axes point anywhere."""
    positions: str | None = None
    """Position channels in every joint, which `replace` the offset or `add` to it."""
    fps: float = 30
    t_pose_first: bool = False
    heading: float = 0

    @property
    def names(self):
        limbs = [
            self.sided.format(side=side, part=part)
            for side in self.sides
            for part in self.limbs.split(",")
        ]
        names = [self.prefix + name for name in self.trunk.split(",") + limbs]
        return dict(zip(JOINTS, names, strict=True))

    def text(self, qpos=None):
        qpos = known_motion(self.fps) if qpos is None else qpos
        model = mujoco.MjModel.from_xml_string(boxer().mjcf)
        if self.t_pose_first:
            t_pose = model.qpos0.copy()
            t_pose[ROOT_QPOS + boxer().indices(["left_shoulder_out", "right_shoulder_out"])] = 1.57
            qpos = [t_pose, *qpos]
        frames = [self._local(model, pose) for pose in qpos]
        offsets = {role: place for role, (place, _) in self._local(model, model.qpos0).items()}
        lines, rows = ["HIERARCHY"], [[] for _ in frames]

        def write(role, indent):
            root, order = JOINTS[role][0] is None, self.orders[len(lines) % len(self.orders)]
            moves = root or self.positions
            channels = [f"{axis}position" for axis in "XYZ" if moves]
            channels += [f"{axis}rotation" for axis in order]
            lines.append(f"{indent}{'ROOT' if root else 'JOINT'} {self.names[role]}")
            lines.append(f"{indent}{{")
            lines.append(f"{indent}\tOFFSET {' '.join(f'{x:.6f}' for x in offsets[role])}")
            lines.append(f"{indent}\tCHANNELS {len(channels)} {' '.join(channels)}")
            for row, frame in zip(rows, frames, strict=True):
                place, rotation = frame[role]
                if moves:
                    row.extend(place - offsets[role] * (self.positions == "add" and not root))
                row.extend(euler(rotation, order))
            children = [child for child in JOINTS if JOINTS[child][0] == role]
            for child in children:
                write(child, indent + "\t")
            if not children:
                lines.extend(f"{indent}\t{x}" for x in ("End Site", "{", "\tOFFSET 0 0 0", "}"))
            lines.append(f"{indent}}}")

        write("hips", "")
        lines += ["MOTION", f"Frames: {len(rows)}", f"Frame Time: {1 / self.fps:.7f}"]
        return "\n".join(lines + [" ".join(f"{x:.5f}" for x in row) for row in rows]) + "\n"

    def _local(self, model, pose):
        """Each joint's position and rotation relative to its parent, in the file's terms."""
        data = mujoco.MjData(model)
        data.qpos[:] = pose
        mujoco.mj_kinematics(model, data)
        axes, heading = np.array(AXES[self.axes]), turn(np.array([0, 0, 1.0]), self.heading)
        random = np.random.default_rng(0)
        world, local = {None: (np.zeros(3), np.eye(3))}, {}
        for role, (parent, name, place) in JOINTS.items():
            body = data.body(name)
            rotation = body.xmat.reshape(3, 3)
            position = axes @ heading @ (body.xpos + rotation @ place) / self.unit
            if self.rest == "scrambled":
                rotation = rotation @ turn(random.normal(size=3), random.uniform(60, 180))
            elif self.rest == "t" and role.endswith(("shoulder", "elbow", "wrist")):
                rotation = rotation @ turn(np.array([1.0, 0, 0]), -90 if "left" in role else 90)
            world[role] = (position, axes @ heading @ rotation @ axes.T)
            origin, frame = world[parent]
            local[role] = (frame.T @ (position - origin), frame.T @ world[role][1])
        return local


@pytest.fixture(scope="session")
def dialect():
    return Dialect


@pytest.fixture(scope="session")
def known():
    return known_motion


@pytest.fixture
def save(tmp_path):
    """Writes text or bytes to a file, and gives its path."""

    def write(content, name="clip.bvh"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write
