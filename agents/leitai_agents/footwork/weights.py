"""The footwork file: a body's tracker, its stepper, and its way of getting up."""

import io
import zipfile
from collections.abc import Callable, Collection
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from leitai_agents.footwork.legs_only import name_arrays
from leitai_agents.footwork.observation import input_names
from leitai_agents.footwork.rising import MAX_FRAMES, Rising, rising_input_names
from leitai_agents.footwork.stepper import STEPPER
from leitai_agents.footwork.tracker import Network
from leitai_combat.arrays import Record, Singles
from leitai_combat.body.body import Body
from leitai_combat.body.loading import MAX_FOOTWORK_BYTES
from leitai_combat.errors import InputError
from leitai_combat.files.archives import DAMAGE, archive_bytes, open_archive, read_array
from leitai_combat.files.names import check_name
from leitai_combat.files.outputs import replace_file
from leitai_combat.files.sources import Source

VERSION = 3
MAX_UNITS = 256
"""In a hidden layer, since every rollout pays for them."""

_STEPPER_LAYERS = STEPPER.names or ()
_LAYERS = [f"{part}{layer}" for layer in range(3) for part in ("weights", "bias")]
_RISING = "rising_"

_Reader = Callable[[str, int], Any]


class Footwork(NamedTuple):
    network: Network
    stepper: Record = np.zeros(0, STEPPER)
    """One `STEPPER`, or none if it has not learnt uneven ground."""
    rising: Rising | None = None


def save_footwork(path: Path, body: Body, footwork: Footwork) -> None:
    """Write an NPZ file of plain arrays, replacing any older one in a single move."""
    arrays = {key: footwork.stepper[key] for key in _STEPPER_LAYERS} | _arrays(footwork.network)
    if rising := footwork.rising:
        own = _arrays(rising.network) | {"frames": rising.frames, "onward": rising.onward}
        arrays |= {_RISING + key: array for key, array in own.items()}
    replace_file(path, archive_bytes(VERSION, body=body.name, joints=body.joints, **arrays))


def _arrays(network: Network) -> dict[str, Any]:
    named = {key: getattr(network, key) for key in ("inputs", "mean", "scale", "gains", "leads")}
    return named | {"driven": network.joints} | dict(zip(_LAYERS, network.layers, strict=True))


def load_footwork(path: Path, body: Body) -> Footwork:
    return read_footwork(Source(path).read(MAX_FOOTWORK_BYTES), path, body)


def read_footwork(data: bytes, path: object, body: Body) -> Footwork:
    """Check the contents of a file, which may come from anyone."""
    try:
        with open_archive(io.BytesIO(data), MAX_FOOTWORK_BYTES) as archive:
            if (version := int(read_array(archive, "version", "i", 0))) > VERSION:
                raise InputError(f"footwork format {version} needs a newer Leitai")
            name = check_name(str(read_array(archive, "body", "U", 0)), "body")
            if (name, tuple(read_array(archive, "joints", "U", 1))) != (body.name, body.joints):
                raise InputError(f"trained for the body {name!r}, not for this {body.name!r}")
            return _read_parts(archive, version, body)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except DAMAGE as error:
        raise InputError(f"{path}: not a footwork file: {error}") from None


def _read_parts(archive: zipfile.ZipFile, version: int, body: Body) -> Footwork:
    known = name_arrays(body, version) if version < 3 else {}

    def read(key: str, dimensions: int) -> Any:
        kind = "U" if key.endswith(("inputs", "driven")) else "f"
        array = known[key] if key in known else read_array(archive, key, kind, dimensions)
        if kind == "f" and not (np.abs(array) <= np.finfo(np.float32).max).all():
            raise InputError(f"{key!r} is not finite")
        return np.array(array, np.float32, order="C") if kind == "f" else tuple(array.tolist())

    footwork = Footwork(_network(read, "", input_names(body), body))
    if version > 1:
        footwork = footwork._replace(stepper=_stepper(read))
    if f"{_RISING}frames.npy" in archive.namelist():
        footwork = footwork._replace(rising=_rising(read, body))
    return footwork


def _network(read: _Reader, prefix: str, seen: Collection[str], body: Body) -> Network:
    """Kernels check no bounds, so every shape must be right."""
    inputs, driven, *rest = (
        read(prefix + key, 1) for key in ("inputs", "driven", "mean", "scale", "gains", "leads")
    )
    layers: list[Singles] = [read(prefix + key, 1 + key.startswith("weights")) for key in _LAYERS]
    for own, valid in ((inputs, seen), (driven, body.joints)):
        if len(set(own) & set(valid)) != len(own):
            raise InputError("its network names an input or a joint that is unknown, or one twice")
    sizes = (len(inputs), len(layers[1]), len(layers[3]), len(driven))
    if max(sizes[1:3]) > MAX_UNITS:
        raise InputError(f"a layer of its network is wider than the limit of {MAX_UNITS}")
    shapes: list[tuple[int, ...]] = [sizes[:1], sizes[:1], sizes[3:], sizes[3:]]
    shapes += [shape for pair in pairwise(sizes) for shape in (pair, pair[1:])]
    if [array.shape for array in (*rest, *layers)] != shapes:
        raise InputError("an array does not fit the tracker")
    mean, scale, gains, leads = rest
    return Network(
        inputs=inputs,
        mean=mean,
        scale=scale,
        joints=driven,
        gains=gains,
        leads=leads,
        layers=(*layers,),
    )


def _stepper(read: _Reader) -> Record:
    layers = [read(key, 1 + STEPPER[key].ndim) for key in _STEPPER_LAYERS]
    stepper = np.zeros(min(len(layers[0]), 1), STEPPER)
    for key, layer in zip(_STEPPER_LAYERS, layers, strict=True):
        if layer.shape != stepper[key].shape:
            raise InputError(f"{key!r} does not fit the stepper")
        stepper[key] = layer
    return stepper


def _rising(read: _Reader, body: Body) -> Rising:
    frames, onward = read(f"{_RISING}frames", 2), read(f"{_RISING}onward", 1)
    if not (1 <= len(frames) <= MAX_FRAMES and frames.shape == (len(onward), Rising.width(body))):
        raise InputError(f"the frames of its rise do not fit the body, or are over {MAX_FRAMES}")
    network = _network(read, _RISING, rising_input_names(body), body)
    return Rising(network=network, frames=frames, onward=onward)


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
