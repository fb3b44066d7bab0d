"""The footwork file: a tracker's network, with the gait and the body that it was trained for."""

import zipfile
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from leitai_agents.footwork.gait import Gait
from leitai_agents.footwork.tracker import Network
from leitai_combat.body import Body
from leitai_combat.errors import InputError

VERSION = 1


class Footwork(NamedTuple):
    gait: Gait
    network: Network


def save_footwork(path: Path, body: Body, footwork: Footwork) -> None:
    """Write an NPZ file of plain arrays, replacing any older one in a single move."""
    arrays: dict[str, Any] = footwork.gait._asdict() | footwork.network._asdict()
    draft = path.with_name(path.name + ".part")
    with draft.open("wb") as file:
        np.savez_compressed(file, version=VERSION, body=body.name, joints=body.joints, **arrays)
    draft.replace(path)


def load_footwork(path: Path, body: Body) -> Footwork:
    try:
        with np.load(path, allow_pickle=False) as file:
            version, name, joints = int(file["version"]), str(file["body"]), tuple(file["joints"])
            if version <= VERSION:
                gait = Gait(
                    file["homes"], file["angles"], float(file["height"]), float(file["yaw"])
                )
                network = Network(*(np.ascontiguousarray(file[key]) for key in Network._fields))
    except (OSError, EOFError, ValueError, TypeError, KeyError, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: not a footwork file: {error}") from None
    if version > VERSION:
        raise InputError(f"{path}: footwork format {version} needs a newer Leitai")
    if (name, joints) != (body.name, body.joints):
        raise InputError(f"{path}: trained for the body {name!r}, not for this {body.name!r}")
    return Footwork(gait, network)


@cache
def shipped_footwork(body: Body) -> Footwork:
    return load_footwork(Path(__file__).parent / f"{body.name}.npz", body)
