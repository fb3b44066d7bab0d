"""A strategy as it travels: its text and the files that it names, with no path to any disk."""

from pathlib import Path

import msgspec

from leitai_agents.graphs.store import graph_bytes
from leitai_agents.strategy.schema import Strategy, read_strategy
from leitai_agents.strategy.template import write_out, write_table
from leitai_combat.errors import InputError
from leitai_combat.files.names import default_name
from leitai_combat.files.settings import decode_text, parse_table
from leitai_combat.files.sources import MAX_PATH, Source

MAX_FILES = 64
GRAPH_FILE, BODY_FILE, POLICY_FILE = "graph.npz", "body.toml", "policy.onnx"


class Bundle(msgspec.Struct, frozen=True):
    strategy: str
    """The text of a strategy file. `settings.decode_text` gives it from a file's bytes."""
    files: dict[str, bytes] = {}
    """The graphs, body, policy and parents that it names, by their paths from its own folder."""


def open_bundle(bundle: Bundle, name: str) -> Strategy:
    """Check a bundle, which may come from anyone. It is called `name` unless its text says."""
    if len(bundle.files) > MAX_FILES:
        raise InputError(f"{name}: more files than the limit of {MAX_FILES}")
    if any(len(path) > MAX_PATH for path in (name, *bundle.files)):
        raise InputError(f"{name:.64}: a file's name is over the limit of {MAX_PATH} characters")
    text = decode_text(bundle.strategy.encode(errors="surrogatepass"), name)
    table = {"name": default_name(name)} | parse_table(text, name)
    return read_strategy(table, name, Source(Path(), bundle.files))


def policy_bundle(name: str, files: dict[str, bytes]) -> Bundle:
    """For the policy's file `name` among `files`, when it comes with no strategy."""
    return Bundle(write_table({"extends": name}), files)


def bundle_strategy(strategy: Strategy) -> Bundle:
    """Every value spelled out. Equal strategies give equal bundles, wherever they came from."""
    graph = strategy.graph.source
    files = {} if isinstance(graph, str) else {GRAPH_FILE: graph_bytes(strategy.load_graph())}
    body = strategy.body
    if not body.built_in:
        files[BODY_FILE] = write_table(msgspec.to_builtins(body.roles)).encode()
        files[body.roles.mjcf] = body.mjcf.encode()
        files |= {} if body.footwork is None else {body.roles.footwork: body.footwork}
    about = {"name": strategy.name, "description": strategy.description}
    about["body"] = body.name if body.built_in else BODY_FILE
    if strategy.policy is not None:
        about["policy"], files[POLICY_FILE] = POLICY_FILE, strategy.policy.content
    return Bundle(
        write_out(strategy, graph if isinstance(graph, str) else GRAPH_FILE, about), files
    )
