"""The footwork file: a tracker's network, with the gait and the body that it was trained for."""

import io
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from leitai_agents.footwork.gait import CUBIC_TERMS
from leitai_agents.footwork.limbs import Limbs, measure_limbs
from leitai_agents.footwork.stepper import STEPPER
from leitai_agents.footwork.tracker import HIDDEN, TERRAIN_INPUTS, Network, observation_size
from leitai_combat.arrays import Floats, Record, Singles
from leitai_combat.body.body import Body
from leitai_combat.body.loading import MAX_FOOTWORK_BYTES
from leitai_combat.errors import InputError
from leitai_combat.files.archives import DAMAGE, archive_bytes, open_archive, read_array
from leitai_combat.files.names import check_name
from leitai_combat.files.outputs import replace_file
from leitai_combat.files.sources import Source

VERSION = 2

_LEVEL_GAIT = ("homes", "angles", "height", "yaw")
_STEPPER_LAYERS = STEPPER.names or ()


class Gait(NamedTuple):
    homes: Floats
    """(2, 3): each foot in the stance, from the point on the ground below the root."""
    angles: Floats
    """(2, terms, joints per leg): leg angles as a cubic in the foot's (x, y, z, yaw) offset."""
    height: float
    yaw: float
    limbs: Limbs
    stepper: Record
    """One `STEPPER`, or none for a gait that takes all ground to be level."""


class Footwork(NamedTuple):
    gait: Gait
    network: Network


def save_footwork(path: Path, body: Body, footwork: Footwork) -> None:
    """Write an NPZ file of plain arrays, replacing any older one in a single move."""
    gait = footwork.gait
    arrays: dict[str, Any] = {key: getattr(gait, key) for key in _LEVEL_GAIT}
    arrays |= {key: gait.stepper[key] for key in _STEPPER_LAYERS} | footwork.network._asdict()
    replace_file(path, archive_bytes(VERSION, body=body.name, joints=body.joints, **arrays))


def load_footwork(path: Path, body: Body) -> Footwork:
    return read_footwork(Source(path).read(MAX_FOOTWORK_BYTES), path, body)


def read_footwork(data: bytes, path: object, body: Body) -> Footwork:
    """Check the contents of a file, which may come from anyone."""
    try:
        with open_archive(io.BytesIO(data), MAX_FOOTWORK_BYTES) as archive:

            def numbers(key: str, dimensions: int, kind: type) -> Any:
                return np.array(read_array(archive, key, "f", dimensions), kind, order="C")

            version = int(read_array(archive, "version", "i", 0))
            if version <= VERSION:
                name = check_name(str(read_array(archive, "body", "U", 0)), "body")
                joints = tuple(read_array(archive, "joints", "U", 1))
                height, yaw = (float(numbers(key, 0, float)) for key in ("height", "yaw"))
                level = (numbers("homes", 2, float), numbers("angles", 3, float), height, yaw)
                network = Network._make(
                    numbers(key, 1 + key.startswith("weights"), np.float32)
                    for key in Network._fields
                )
                if version < 2:
                    network, stepper = _blind_to_terrain(network), np.zeros(0, STEPPER)
                else:
                    stepper = _stepper(
                        [numbers(key, 1 + STEPPER[key].ndim, np.float32) for key in _STEPPER_LAYERS]
                    )
    except DAMAGE as error:
        raise InputError(f"{path}: not a footwork file: {error}") from None
    if version > VERSION:
        raise InputError(f"{path}: footwork format {version} needs a newer Leitai")
    if (name, joints) != (body.name, body.joints):
        raise InputError(f"{path}: trained for the body {name!r}, not for this {body.name!r}")
    gait = Gait(*level, measure_limbs(body), stepper)
    if not _fits(gait, network, body):
        raise InputError(f"{path}: an array does not fit the tracker, or is not finite")
    return Footwork(gait, network)


def _blind_to_terrain(network: Network) -> Network:
    """Give a network of format 1 the inputs that came later, which it ignores."""
    return network._replace(
        mean=np.pad(network.mean, (0, TERRAIN_INPUTS)),
        scale=np.pad(network.scale, (0, TERRAIN_INPUTS), constant_values=1),
        weights0=np.pad(network.weights0, ((0, TERRAIN_INPUTS), (0, 0))),
    )


def _stepper(layers: list[Singles]) -> Record:
    stepper = np.zeros(min(len(layers[0]), 1), STEPPER)
    for key, layer in zip(_STEPPER_LAYERS, layers, strict=True):
        if layer.shape != stepper[key].shape or not np.isfinite(layer).all():
            raise ValueError(f"{key!r} does not fit the stepper, or is not finite")
        stepper[key] = layer
    return stepper


def _fits(gait: Gait, network: Network, body: Body) -> bool:
    """Kernels check no bounds, so every shape must be right."""
    sizes = (observation_size(body), *HIDDEN, len(body.legs))
    layers = [shape for pair in pairwise(sizes) for shape in (pair, pair[1:])]
    shapes = [(2, 3), (2, CUBIC_TERMS, len(body.legs) // 2), sizes[:1], sizes[:1], *layers]
    arrays: tuple[Any, ...] = (gait.homes, gait.angles, *network)
    return all(
        array.shape == shape and np.isfinite(array).all()
        for array, shape in zip(arrays, shapes, strict=True)
    )


def has_footwork(body: Body) -> bool:
    return body.built_in or body.footwork is not None


@lru_cache(maxsize=32)
def footwork_of(body: Body) -> Footwork:
    """The shipped weights of a built-in body, or those that came with a user's."""
    if body.built_in:
        return load_footwork(Path(__file__).parent / f"{body.name}.npz", body)
    if body.footwork is None:
        raise InputError(
            f"the body {body.name!r} has no footwork yet: run `leitai train footwork --body "
            'ROLE_MAP.toml`, or fight with `extends = "whole_body"`, which needs none'
        )
    return read_footwork(body.footwork, f"the footwork of {body.name!r}", body)


def flat_ring_footwork(body: Body) -> Footwork:
    """A body's footwork from before any training on terrain."""
    if body.built_in and (path := Path(__file__).parent / f"{body.name}-flat.npz").exists():
        return load_footwork(path, body)
    return footwork_of(body)
