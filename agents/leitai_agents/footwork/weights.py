"""The footwork file: a tracker's network, with the gait and the body that it was trained for."""

import io
import zipfile
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from leitai_agents.footwork.gait import CUBIC_TERMS, Gait
from leitai_agents.footwork.tracker import HIDDEN, Network, observation_size
from leitai_combat.body import Body
from leitai_combat.errors import InputError
from leitai_combat.outputs import replace_file

VERSION = 1


class Footwork(NamedTuple):
    gait: Gait
    network: Network


def save_footwork(path: Path, body: Body, footwork: Footwork) -> None:
    """Write an NPZ file of plain arrays, replacing any older one in a single move."""
    arrays: dict[str, Any] = footwork.gait._asdict() | footwork.network._asdict()
    file = io.BytesIO()
    np.savez_compressed(file, version=VERSION, body=body.name, joints=body.joints, **arrays)
    replace_file(path, file.getvalue())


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
    if not _fits(gait, network, body):
        raise InputError(f"{path}: an array does not fit the tracker, or is not finite")
    return Footwork(gait, network)


def _fits(gait: Gait, network: Network, body: Body) -> bool:
    """Kernels check no bounds, so every shape must be right."""
    sizes = (observation_size(body), *HIDDEN, len(body.legs))
    layers = [shape for pair in pairwise(sizes) for shape in (pair, pair[1:])]
    shapes = [(2, 3), (2, CUBIC_TERMS, len(body.legs) // 2), sizes[:1], sizes[:1], *layers]
    arrays: tuple[Any, ...] = (gait.homes, gait.angles, *network)
    return all(
        array.shape == shape and array.dtype.kind == "f" and np.isfinite(array).all()
        for array, shape in zip(arrays, shapes, strict=True)
    )


@cache
def shipped_footwork(body: Body) -> Footwork:
    return load_footwork(Path(__file__).parent / f"{body.name}.npz", body)
