"""Making a trained network into a policy's file."""

import os
from typing import TYPE_CHECKING, Any

from leitai.arguments import as_path
from leitai_agents.policies.policy import SUFFIX, policy_bytes, read_policy
from leitai_combat.errors import InputError
from leitai_combat.files.outputs import replace_file

if TYPE_CHECKING:
    import onnx


def save_policy(
    path: str | os.PathLike[str],
    network: "onnx.ModelProto | bytes | str | os.PathLike[str]",
    env: Any,
    agent: str = "fighter_0",
) -> None:
    """Write a network to `path` as a fighter that sees and acts as it did in `env`.

    `network` is an ONNX model, its bytes or its file, which may be `path`. It takes an observation
    and gives an action, or the distribution to draw one from. `env` is any of Leitai's
    environments, and `agent` says whose policy this is in a parallel one.
    """
    from leitai.rl.learners import Learner

    if (path := as_path("path", path)).suffix.lower() != SUFFIX:
        raise InputError(f"path: a policy's file ends in {SUFFIX}, not {str(path)!r:.60}")
    inner = getattr(env, "unwrapped", env)
    learner = (
        inner.learner_of(agent) if hasattr(inner, "learner_of") else getattr(inner, "learner", None)
    )
    if not isinstance(learner, Learner):
        raise InputError(f"env: must be one of Leitai's environments, not {env!r:.60}")
    try:
        policy = read_policy(policy_bytes(_unannotated(_as_model(network)), learner.manifest))
    except InputError as error:
        raise InputError(f"network: {error}") from None
    replace_file(path, policy.content)


def _unannotated(model: "onnx.ModelProto") -> "onnx.ModelProto":
    """Exporters note tracebacks in a graph, with paths and lines of the author's own files."""
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info):
        part.ClearField("doc_string")
        part.ClearField("metadata_props")
    return model


def _as_model(network: object) -> "onnx.ModelProto":
    """A copy, with any weights that lie beside its file brought inside."""
    import onnx

    from leitai_agents.policies.network import parse_model

    if isinstance(network, onnx.ModelProto):
        return parse_model(network.SerializeToString())
    if isinstance(network, bytes):
        return parse_model(network)
    if not isinstance(network, str | os.PathLike):
        raise InputError(f"must be an ONNX model, its bytes or its file, not {network!r:.60}")
    file = as_path("network", network)
    try:
        model = parse_model(file.read_bytes())
        onnx.load_external_data_for_model(model, str(file.parent))
    except (OSError, onnx.checker.ValidationError) as error:
        raise InputError(f"{file}: cannot be read: {error}") from None
    return model
