"""A policy's file: an ONNX model, with its manifest as TOML in the model's metadata."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING

import msgspec
import numpy as np
import tomli_w

from leitai_agents.graphs.graph import ControlGraph
from leitai_agents.policies.actions import act_on, check_layout, output_sizes
from leitai_agents.policies.manifest import VERSION, Manifest
from leitai_agents.policies.observations import check_fields
from leitai_combat.arrays import Bools, Floats, Singles
from leitai_combat.body.body import Body
from leitai_combat.errors import InputError
from leitai_combat.files.settings import convert, decode_text, parse_table
from leitai_combat.files.sources import Source

if TYPE_CHECKING:  # ONNX is slow to import, so it waits for the first policy
    import onnx

    from leitai_agents.policies.network import Network

SUFFIX = ".onnx"
MAX_BYTES = 3 * 2**20
MANIFEST_KEY = "leitai"

_FIRST_RELEASE = b"weights_0.npy"  # a member that no other kind of archive has


@dataclass(frozen=True)
class Policy:
    """Get one from `read_policy`. It has no memory, so any number of bouts can share it."""

    content: bytes = field(repr=False)
    manifest: Manifest = field(compare=False)
    network: "Network" = field(compare=False, repr=False)
    path: str = field(compare=False)

    def __reduce__(self) -> tuple[Callable[[bytes, str], "Policy"], tuple[bytes, str]]:
        return read_policy, (self.content, self.path)

    def act(self, observations: Singles, random: np.random.Generator, barred: Bools) -> Floats:
        """An action for each row. `barred` marks the moves that the rules do not allow."""
        return act_on(self.network(observations), self.manifest, random, barred)

    def check_fit(self, body: Body, graph: ControlGraph) -> None:
        check_fields(self.manifest, body)
        check_layout(self.manifest, body, graph)


def is_policy(file: Source) -> bool:
    """Whether it is meant as one."""
    suffix = file.path.suffix.lower()
    return suffix == SUFFIX or (
        suffix == ".npz" and file.exists() and _FIRST_RELEASE in file.read(MAX_BYTES)
    )


def find_policy(file: Source) -> Policy:
    """In an ONNX file, or in the arrays that the first release's example wrote."""
    content = file.read(MAX_BYTES)
    try:
        if file.path.suffix.lower() == ".npz":
            from leitai_agents.policies.migrations import from_arrays

            content = policy_bytes(*from_arrays(content))
        return read_policy(content, str(file))
    except InputError as error:
        raise InputError(f"{file}: {error}") from None


def read_policy(content: bytes, path: str = "") -> Policy:
    """Check a policy, which may come from anyone."""
    if len(content) > MAX_BYTES:
        raise InputError(f"larger than the limit of {MAX_BYTES // 2**20} MB")
    manifest, network = _open(content)
    return Policy(content=content, manifest=manifest, network=network, path=path)


def policy_bytes(model: "onnx.ModelProto", manifest: Manifest) -> bytes:
    """It writes the manifest into `model`, in place of any that is there."""
    others = [entry for entry in model.metadata_props if entry.key != MANIFEST_KEY]
    model.ClearField("metadata_props")
    model.metadata_props.extend(others)
    model.metadata_props.add(key=MANIFEST_KEY, value=tomli_w.dumps(msgspec.to_builtins(manifest)))
    content: bytes = model.SerializeToString()
    return content


@lru_cache(maxsize=4)
def _open(content: bytes) -> tuple[Manifest, "Network"]:
    from leitai_agents.policies.network import Network, parse_model

    model = parse_model(content)
    texts = [entry.value for entry in model.metadata_props if entry.key == MANIFEST_KEY]
    if len(texts) != 1:
        count = "several manifests" if texts else "no manifest"
        raise InputError(f"has {count}; `leitai.save_policy` gives it one")
    raw = texts[0].encode() if isinstance(texts[0], str) else texts[0]  # bytes, if it is no UTF-8
    table = parse_table(decode_text(raw, "manifest"), "manifest")
    if isinstance(version := table.get("version"), int) and version > VERSION:
        raise InputError(f"manifest: version: policy format {version} needs a newer Leitai")
    manifest, network = convert(table, Manifest, "manifest"), Network(model)
    if network.inputs != (size := sum(manifest.observations.values())):
        raise InputError(f"its network takes {network.inputs} numbers, and it observes {size}")
    if network.outputs not in (sizes := output_sizes(manifest)):
        raise InputError(
            f"its network gives {network.outputs} numbers, and its actions take "
            f"{sizes[0]} or {sizes[1]}"
        )
    return manifest, network
