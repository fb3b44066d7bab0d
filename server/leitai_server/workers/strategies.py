"""Strategies on their way to a worker: by a built-in name, or as an upload."""

from functools import cache
from pathlib import PurePosixPath
from typing import TypeAlias

import msgspec

from leitai_agents.policies.policy import SUFFIX as POLICY_SUFFIX
from leitai_agents.shadows.tree import Node
from leitai_agents.strategy.bundles import Bundle, bundle_strategy, open_bundle, policy_bundle
from leitai_agents.strategy.eligibility import check_entrant
from leitai_agents.strategy.schema import BUILT_IN, Bot, Strategy, load_strategy
from leitai_combat.errors import InputError, unknown
from leitai_combat.files.settings import decode_text, fold
from leitai_combat.rules import Rules
from leitai_server.protocol.common import Upload
from leitai_server.protocol.messages import MoveListing

Source: TypeAlias = str | Upload


class Profile(msgspec.Struct, frozen=True):
    """What the server needs to know of a strategy that has been checked."""

    name: str
    joints: tuple[str, ...]
    moves: tuple[MoveListing, ...]
    tree: dict[str, Node]
    own_body: bool


class CheckedStrategy(msgspec.Struct, frozen=True):
    source: Source
    profile: Profile


def check_own_strategy(strategy: Strategy | str) -> CheckedStrategy:
    """For a strategy of the server's own, or the name of a built-in one."""
    if isinstance(strategy, str):
        return CheckedStrategy(fold(strategy), profile_of(built_in(strategy)))
    return CheckedStrategy(as_upload(strategy), profile_of(strategy))


def admit(source: Source, rules: Rules) -> CheckedStrategy:
    profile = profile_of(open_admitted(source, rules))
    return CheckedStrategy(fold(source) if isinstance(source, str) else source, profile)


def open_admitted(source: Source, rules: Rules) -> Strategy:
    """Check a strategy, which may come from anyone, and that it can fight under `rules`."""
    strategy = open_source(source)
    try:
        check_entrant(strategy, rules)
    except InputError as error:
        raise InputError(f"{strategy.name}: {error}") from None
    return strategy


def holds_capture(upload: Upload) -> bool:
    return any(name.strip().lower().endswith(".bvh") for name in upload.files)


def profile_of(strategy: Strategy) -> Profile:
    graph = strategy.load_graph()
    moves = tuple(MoveListing(move.name, move.striker, move.target) for move in graph.moves)
    return Profile(
        name=strategy.name,
        joints=strategy.body.joints,
        moves=moves,
        tree=strategy.blend,
        own_body=not strategy.body.built_in,
    )


def built_in(name: str) -> Strategy:
    """Unlike `load_strategy`, this takes no name for a path."""
    if fold(name) not in BUILT_IN:
        raise InputError(unknown("strategy", name, BUILT_IN))
    return _built_in(fold(name))


_built_in = cache(load_strategy)


def as_upload(strategy: Strategy) -> Upload:
    if isinstance(strategy, Bot):
        raise InputError(
            f"{strategy.name}: a server runs no bot's code; take it there with `leitai play`"
        )
    bundle = bundle_strategy(strategy)
    return Upload(strategy.name, bundle.strategy, bundle.files)


def open_source(source: Source) -> Strategy:
    """Check a strategy, which may come from anyone. A large one takes seconds."""
    if isinstance(source, str):
        return built_in(source)
    text = source.text
    if text is None and source.name not in source.files:
        raise InputError(f"{source.name}: an upload needs its text, or a file of that name")
    name = PurePosixPath(source.name.strip())
    if text is None and name.suffix.lower() == POLICY_SUFFIX:
        return open_bundle(policy_bundle(source.name, source.files), name.stem)
    if text is None:
        text = decode_text(source.files[source.name], source.name)
    stem = name.stem if name.suffix.lower() == ".toml" else name.name
    return open_bundle(Bundle(text, source.files), stem or "upload")
