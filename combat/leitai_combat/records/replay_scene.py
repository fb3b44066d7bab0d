"""Compiling a scene that came from outside, such as a replay's, so that it can be posed.

MJCF can read files, load plugins and ask for any amount of memory. Only the elements that give a
scene its looks and its kinematics reach MuJoCo, and they are written out afresh, so MuJoCo's parser
sees nothing that this one did not. The model is for drawing: it has no actuators or contacts.
"""

import re
from xml.etree import ElementTree

import mujoco
import numpy as np

from leitai_combat.arrays import Floats, Singles
from leitai_combat.errors import InputError
from leitai_combat.mujoco_log import log_mujoco_warnings
from leitai_combat.records.looks import check_meshes, make_meshes_inert, reveal_hidden_fighters
from leitai_combat.records.replay import Replay

MAX_CHARACTERS = 8 * 1024 * 1024
MAX_ELEMENTS = 5000
MAX_DEPTH = 64
MAX_JOINTS = 512
MAX_ARENA_BYTES = 2**30
MAX_HEIGHT_SAMPLES = 2**20
MAX_TRIANGLES = 100_000
MAX_METRES = 10_000.0

_KEPT = {
    "mujoco": {"compiler", "default", "asset", "worldbody"},
    "default": {"default", "geom", "joint", "material", "site", "camera", "light"},
    "asset": {"material", "hfield", "mesh"},
} | dict.fromkeys(
    ("worldbody", "body", "frame"),
    frozenset(
        ("body", "frame", "inertial", "joint", "freejoint", "geom", "site", "camera", "light")
    ),
)
"""The children that each element keeps."""
_UNSEEN = {
    *("option", "size", "statistic", "visual", "contact", "equality", "tendon", "actuator"),
    *("sensor", "keyframe", "custom"),
}
"""Sections that are left out, since they change no picture."""
_LOADERS = {"include", "extension", "plugin", "model", "attach"}


class _Builder(ElementTree.TreeBuilder):
    """Builds the tree, and stops at the first element that is unsafe or past a limit."""

    _elements = _depth = 0

    def start(self, tag: str, attributes: dict[str, str], /) -> ElementTree.Element:
        self._elements += 1
        self._depth += 1
        if self._elements > MAX_ELEMENTS:
            raise ValueError(f"it has more than the limit of {MAX_ELEMENTS} elements")
        if self._depth > MAX_DEPTH:
            raise ValueError(f"it is nested deeper than the limit of {MAX_DEPTH} levels")
        if tag in _LOADERS:
            raise ValueError(f"<{tag}> could read a file or load code")
        for name in attributes:
            if re.fullmatch(r"file.*|.+dir|plugin", name):
                raise ValueError(f"{name[:40]} in <{tag[:40]}> could read a file or load code")
        return super().start(tag, attributes)

    def end(self, tag: str, /) -> ElementTree.Element:
        self._depth -= 1
        return super().end(tag)


def compile_replay_scene(replay: Replay) -> mujoco.MjModel:
    """The model that a replay's poses belong to. Every pose is checked against it."""
    model = compile_scene(replay.scene.mjcf)
    if not replay.poses or any(len(pose.qpos) != 4 * model.nq for pose in replay.poses):
        raise InputError(f"the poses do not fit the scene, which takes {model.nq} numbers each")
    check_poses(model, replay.qpos)
    check_times(replay.times)
    return model


def compile_scene(mjcf: str) -> mujoco.MjModel:
    """Compile untrusted MJCF for drawing, or raise `InputError`."""
    log_mujoco_warnings()
    try:
        model = mujoco.MjModel.from_xml_string(_rewrite(mjcf))
    except (ValueError, ElementTree.ParseError, mujoco.FatalError) as error:
        problem = " ".join(str(error).split())[:300]
        raise InputError(f"the scene cannot be used: {problem}") from None
    lengths = (model.geom_size, model.geom_pos, model.body_pos, model.jnt_pos, model.hfield_size)
    if not all((np.abs(array) <= MAX_METRES).all() for array in (*lengths, model.mesh_vert)):
        raise InputError(f"the scene cannot be used: a length is not within {MAX_METRES:g} m")
    others = (model.geom_quat, model.body_quat, model.jnt_axis, model.geom_rgba, model.mat_rgba)
    if not all(np.isfinite(array).all() for array in (*others, model.qpos0)):
        raise InputError("the scene cannot be used: a rotation or a colour is not finite")
    reveal_hidden_fighters(model)
    return model


def check_poses(model: mujoco.MjModel, qpos: Floats | Singles) -> None:
    """Raise `InputError` unless `qpos` is (frames, nq), with a frame or more, and finite."""
    if qpos.ndim != 2 or not len(qpos) or qpos.shape[1] != model.nq:
        raise InputError(
            f"the poses do not fit the scene: their shape is {qpos.shape}, not (frames, {model.nq})"
        )
    for frame in np.flatnonzero(~(np.abs(qpos) <= MAX_METRES).all(axis=1)):
        raise InputError(f"pose {frame} has a number that is not finite or is past {MAX_METRES:g}")


def check_times(times: Floats) -> None:
    if not np.isfinite(times).all() or (times[1:] < times[:-1]).any():
        raise InputError("the times of the poses are not finite and in order")


def parse_mjcf(mjcf: str) -> ElementTree.Element:
    """The tree of MJCF that names no file and keeps the limits; else ValueError or ParseError."""
    if len(mjcf) > MAX_CHARACTERS:
        raise ValueError(f"it is larger than the limit of {MAX_CHARACTERS // 2**20} MB")
    if "<!DOCTYPE" in mjcf:  # its entities could name files, or grow without bound
        raise ValueError("it has a document type declaration")
    root = ElementTree.fromstring(mjcf, ElementTree.XMLParser(target=_Builder()))
    if root.tag != "mujoco":
        raise ValueError(f"it starts with <{root.tag[:40]}>, not <mujoco>")
    _check_sizes(root)
    return root


def _rewrite(mjcf: str) -> str:
    root = parse_mjcf(mjcf)
    _prune(root)
    check_meshes(root, MAX_TRIANGLES)
    make_meshes_inert(root)
    ElementTree.SubElement(ElementTree.SubElement(root, "option"), "flag", contact="disable")
    return ElementTree.tostring(root, encoding="unicode")


def _check_sizes(root: ElementTree.Element) -> None:
    if sum(element.tag in ("joint", "freejoint") for element in root.iter()) > MAX_JOINTS:
        raise ValueError(f"it has more than the limit of {MAX_JOINTS} joints")
    grids = ((field.get("nrow", "0"), field.get("ncol", "0")) for field in root.iter("hfield"))
    if sum(abs(int(rows) * int(columns)) for rows, columns in grids) > MAX_HEIGHT_SAMPLES:
        raise ValueError(f"it has more than the limit of {MAX_HEIGHT_SAMPLES} height samples")
    for size in root.iter("size"):
        if asked := re.fullmatch(r"\s*(\d+)([KMGTPE]?)\s*", size.get("memory", "").upper()):
            unit = 1024 ** " KMGTPE".index(asked[2] or " ")
            if int(asked[1]) * unit > MAX_ARENA_BYTES:
                raise ValueError(f"it asks for more than {MAX_ARENA_BYTES // 2**30} GB of memory")


def _prune(parent: ElementTree.Element) -> None:
    for child in list(parent):
        if child.tag in _KEPT.get(parent.tag, ()):
            _prune(child)
        elif parent.tag == "default" or (parent.tag == "mujoco" and child.tag in _UNSEEN):
            parent.remove(child)
        else:
            raise ValueError(f"<{child.tag[:40]}> in <{parent.tag}> is not supported")
