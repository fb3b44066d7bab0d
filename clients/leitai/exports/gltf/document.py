"""A glTF document that takes NumPy arrays, and stores equal arrays and materials once."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import numpy as np
import pygltflib as gltf
from numpy.typing import NDArray

from leitai.exports.gltf.shapes import Surface
from leitai_combat.arrays import Floats, Ints

ROUGHNESS = 0.6

_COMPONENTS = {
    "<f4": gltf.FLOAT,
    "u1": gltf.UNSIGNED_BYTE,
    "<u2": gltf.UNSIGNED_SHORT,
    "<u4": gltf.UNSIGNED_INT,
}
_TYPES = {(): gltf.SCALAR, (3,): gltf.VEC3, (4,): gltf.VEC4, (4, 4): gltf.MAT4}


class Document:
    """One scene, with one animation. Methods return the index of what they add."""

    def __init__(self, name: str, extras: dict[str, Any]) -> None:
        self._scene = gltf.Scene(name=name, extras=extras)
        self._animation = gltf.Animation(name="bout")
        self._file = gltf.GLTF2(
            asset=gltf.Asset(generator=f"Leitai {version('leitai')}"),
            scene=0,
            scenes=[self._scene],
            animations=[self._animation],
        )
        self._blob = bytearray()
        self._accessors: dict[tuple[Any, ...], int] = {}

    def node(self, name: str, parent: int | None = None, **fields: Any) -> int:
        """`fields` are glTF's own, and may be arrays."""
        plain = {k: v.tolist() if isinstance(v, np.ndarray) else v for k, v in fields.items()}
        index = _append(self._file.nodes, gltf.Node(name=name, **plain))
        (self._scene.nodes if parent is None else self._file.nodes[parent].children).append(index)
        return index

    def material(self, name: str, rgba: Sequence[float], *, glows: bool = False) -> int:
        """Of a colour in sRGB, as MuJoCo's are."""
        *colour, opacity = map(float, rgba)
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in colour]
        material = gltf.Material(
            name=name,
            pbrMetallicRoughness=gltf.PbrMetallicRoughness(
                baseColorFactor=[*linear, opacity], metallicFactor=0, roughnessFactor=ROUGHNESS
            ),
            emissiveFactor=linear if glows else None,
            alphaMode=gltf.BLEND if opacity < 1 else gltf.OPAQUE,
        )
        known: list[Any] = self._file.materials
        return known.index(material) if material in known else _append(known, material)

    def primitive(self, surface: Surface, material: int, bones: Ints | None = None) -> Any:
        """With `bones`, each point moves with one of a skin's joints."""
        vertices = gltf.ARRAY_BUFFER
        attributes = gltf.Attributes(
            POSITION=self._accessor(surface.points, "<f4", vertices, bounded=True),
            NORMAL=self._accessor(surface.normals, "<f4", vertices),
        )
        if bones is not None:
            first = np.tile([1, 0, 0, 0], (len(bones), 1))
            kind = "u1" if bones.max() < 2**8 else "<u2"
            attributes.JOINTS_0 = self._accessor(first * bones[:, None], kind, vertices)
            attributes.WEIGHTS_0 = self._accessor(first * 255, "u1", vertices, normalized=True)
        kind = "<u2" if len(surface.points) < 2**16 else "<u4"
        indices = self._accessor(surface.triangles.ravel(), kind, gltf.ELEMENT_ARRAY_BUFFER)
        return gltf.Primitive(attributes=attributes, indices=indices, material=material)

    def mesh(self, name: str, primitives: list[Any]) -> int:
        return _append(self._file.meshes, gltf.Mesh(name=name, primitives=primitives))

    def skin(self, name: str, joints: list[int], places: Floats) -> int:
        """Bound with each joint at its place, and not turned."""
        columns = np.tile(np.eye(4), (len(joints), 1, 1))
        columns[:, 3, :3] = -places
        binding = self._accessor(columns, "<f4")
        skin = gltf.Skin(name=name, joints=joints, skeleton=joints[0], inverseBindMatrices=binding)
        return _append(self._file.skins, skin)

    def animate(
        self, node: int, path: str, times: Floats, values: Floats, interpolation: str = "LINEAR"
    ) -> None:
        """Of keys whose times are equal in 32 bits, the last stays."""
        kept = np.diff(times.astype("<f4"), append=np.inf) > 0
        sampler = gltf.AnimationSampler(
            input=self._accessor(times[kept], "<f4", bounded=True),
            output=self._accessor(values[kept], "<f4"),
            interpolation=interpolation,
        )
        channel = gltf.AnimationChannel(
            sampler=_append(self._animation.samplers, sampler),
            target=gltf.AnimationChannelTarget(node=node, path=path),
        )
        self._animation.channels.append(channel)

    def encode(self) -> bytes:
        self._file.buffers = [gltf.Buffer(byteLength=len(self._blob))]
        self._file.set_binary_blob(self._blob)
        return b"".join(self._file.save_to_bytes())

    def _accessor(
        self,
        values: NDArray[Any],
        kind: str,
        target: int | None = None,
        *,
        bounded: bool = False,
        normalized: bool = False,
    ) -> int:
        array = values.astype(kind)
        key = (content := array.tobytes(), array.shape, kind, target, bounded, normalized)
        if key not in self._accessors:
            view = gltf.BufferView(
                buffer=0, byteOffset=len(self._blob), byteLength=len(content), target=target
            )
            self._blob += content
            accessor = gltf.Accessor(
                bufferView=_append(self._file.bufferViews, view),
                componentType=_COMPONENTS[kind],
                count=len(array),
                type=_TYPES[array.shape[1:]],
                normalized=normalized,
            )
            if bounded:
                rows = array.reshape(len(array), -1)
                accessor.min, accessor.max = rows.min(axis=0).tolist(), rows.max(axis=0).tolist()
            self._accessors[key] = _append(self._file.accessors, accessor)
        return self._accessors[key]


def _append(items: list[Any], item: Any) -> int:
    items.append(item)
    return len(items) - 1
