"""Authoring a graph from key poses with named joints, in TOML or in Python."""

import logging
import os
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta

from leitai_agents.graphs.graph import MAX_MOVES, MAX_RULES, MAX_SECONDS, ControlGraph, Move, cut
from leitai_agents.graphs.keyframes import upper_body_poses, whole_body_motion
from leitai_agents.graphs.rules import Moves, Rule
from leitai_agents.graphs.store import open_graph
from leitai_combat.body.body import MAX_JOINTS, ROOT_QPOS, Body, kicking
from leitai_combat.body.loading import boxer, find_body
from leitai_combat.errors import InputError, unknown
from leitai_combat.files.names import MAX_KEY, check_name, printable
from leitai_combat.files.settings import (
    Key,
    Settings,
    convert,
    fold,
    overlay,
    plain_table,
    read_table,
)
from leitai_combat.files.sources import Source
from leitai_combat.world.scene import TICK

VERSION = 1
LIBRARY = Path(__file__).with_name("library")
BUILT_IN = tuple(sorted(path.stem for path in LIBRARY.glob("*.toml")))
ANY = "*"
"""In `next`, every move that leaves the legs to footwork."""
MAX_EXTENDS = 8
MAX_KEYS = 200
_SAME = 1e-3  # radians or metres within which two references are one motion

_Seconds = Annotated[float, Meta(ge=0, le=10)]
_Speed = Annotated[float, Meta(ge=-0.8, le=0.8)]
_Pose = Annotated[dict[str, float], Meta(max_length=2 * MAX_JOINTS)]
_log = logging.getLogger(__name__)


class KeyedMove(Settings, frozen=True):
    """Key poses in degrees. A move starts from the guard, as does any joint that a key omits."""

    times: Annotated[tuple[_Seconds, ...], Meta(min_length=1, max_length=MAX_KEYS)]
    keys: Annotated[tuple[_Pose, ...], Meta(max_length=MAX_KEYS)]
    next: Moves | None = None
    """By default the graph's first move."""
    after: Moves | None = None
    """The only moves whose `*` includes this one."""
    leave_from: _Seconds | None = None
    """When another move may take over; by default only at the end."""
    fragment: Annotated[float, Meta(ge=TICK, le=1)] = 0.1
    whole_body: bool = False
    striker: Key | None = None
    target: Key | None = None
    forward: _Speed = 0.0
    left: _Speed = 0.0
    crouch: Annotated[float, Meta(ge=0, le=0.16)] = 0.0


class KeyedGraph(Settings, frozen=True):
    moves: Annotated[dict[str, KeyedMove], Meta(min_length=1, max_length=MAX_MOVES)]
    rules: Annotated[tuple[Rule, ...], Meta(max_length=MAX_RULES)] = ()
    body: Any = None
    """The body whose joints the keys name, if not the boxer: a name, a role map or a `Body`."""
    learned: Any = None
    """The file that `leitai learn` made of the whole-body moves, which are taken from it."""
    version: Annotated[int, Meta(ge=1, le=VERSION)] = VERSION


def make_graph(name: str, **table: Any) -> ControlGraph:
    """Build a graph from `moves`, `rules` and `extends`, given as a TOML file would give them."""
    name = check_name(name, "a graph's name", MAX_KEY)
    return _build(name, _with_parents(plain_table(table, name), Source(), name, 0))


@lru_cache(maxsize=32)
def stance_graph(body: Body) -> ControlGraph:
    """One move, which holds the ready pose."""
    return make_graph("stance", body=body, moves={"stance": {"times": [0.1], "keys": [{}]}})


def load_graph(source: str | os.PathLike[str]) -> ControlGraph:
    """A built-in graph by its name, a TOML file of key poses, or a learned file."""
    return find_graph(source, Source())


def find_graph(
    source: str | os.PathLike[str], folder: Source, body: Body | None = None
) -> ControlGraph:
    """As `load_graph`, for a name that a file in `folder` gives. A learned one may fit `body`."""
    if isinstance(source, str) and fold(source) in BUILT_IN:
        return _built_in(fold(source))
    return _load(_locate(source, folder), body)


def load_unlearned(source: str | os.PathLike[str]) -> ControlGraph:
    """A graph as its key poses give it, whatever has been learned from them before."""
    return _load(_locate(source, Source()), learned=None)


def _locate(source: str | os.PathLike[str], folder: Source) -> Source:
    if isinstance(source, str) and fold(source) in BUILT_IN:
        return Source(LIBRARY / f"{fold(source)}.toml")
    file = folder / source
    if not file.path.suffix:
        raise InputError(f"{unknown('graph', str(source), BUILT_IN)}, or give a file")
    return file


@cache
def _built_in(name: str) -> ControlGraph:
    return _load(_locate(name, Source()))


def _load(file: Source, body: Body | None = None, **changes: object) -> ControlGraph:
    if file.path.suffix.lower() == ".npz":
        return open_graph(file, body)
    name = file.path.stem if file.parent == Source(LIBRARY) else str(file)
    return _build(name, _with_parents(read_table(file), file.parent, name, 0) | changes)


def _with_parents(table: dict[str, Any], folder: Source, name: str, depth: int) -> dict[str, Any]:
    """Moves are laid over those of the graph that a table `extends`; its rules come first."""
    if isinstance(version := table.get("version"), int) and version > VERSION:
        raise InputError(f"{name}: version: graph format {version} needs a newer Leitai")
    if isinstance(learned := table.get("learned"), str | os.PathLike):
        table = table | {"learned": folder / learned}
    elif learned is not None:
        raise InputError(f"{name}: learned: must be the name of a file, in quotes")
    if isinstance(body := table.get("body"), str | os.PathLike):
        try:
            table = table | {"body": find_body(body, folder)}
        except InputError as error:
            raise InputError(f"{name}: body: {error}") from None
    elif not isinstance(body, Body | None):
        raise InputError(f"{name}: body: must be the name of a body or a role map, in quotes")
    if (parent := table.get("extends")) is None:
        return table
    if not isinstance(parent, str):
        raise InputError(f"{name}: extends: must be the name of a graph or a file, in quotes")
    if depth >= MAX_EXTENDS:
        raise InputError(f"{name}: extends: goes in a circle, or through over {MAX_EXTENDS} files")
    try:
        file = _locate(parent, folder)
    except InputError as error:
        raise InputError(f"{name}: extends: {error}") from None
    if file.path.suffix.lower() == ".npz":
        raise InputError(f"{name}: extends: {file} has no key poses; extend its TOML file")
    base = _with_parents(read_table(file), file.parent, name, depth + 1)
    merged = overlay(base, {key: value for key, value in table.items() if key != "extends"})
    if isinstance(table.get("rules"), list) and isinstance(base.get("rules"), list):
        merged["rules"] = table["rules"] + base["rules"]
    return merged


def _build(name: str, table: dict[str, Any]) -> ControlGraph:
    keyed = convert(table, KeyedGraph, name)
    body = keyed.body or boxer()
    if sum(move.times[-1] for move in keyed.moves.values()) > MAX_SECONDS:
        raise InputError(f"{name}: moves: longer in all than the limit of {MAX_SECONDS} s")
    moves = []
    for move, keys in keyed.moves.items():
        try:
            moves.append(_sample(move, keys, _following(move, keyed.moves), body))
        except InputError as error:
            raise InputError(f"{name}: moves.{move}: {error}") from None
    if keyed.learned is not None:
        try:
            learned = open_graph(keyed.learned, body)
        except InputError as error:
            raise InputError(f"{name}: learned: {error}") from None
        moves = [_as_learned(move, learned, name) if move.whole_body else move for move in moves]
        _name_unused(learned, keyed, name)
    return ControlGraph(
        name=name, body=body, moves=tuple(moves), rules=tuple(map(_with_folded_moves, keyed.rules))
    )


def _with_folded_moves(rule: Rule) -> Rule:
    then, during = (tuple(map(fold, moves)) for moves in (rule.then, rule.during))
    return msgspec.structs.replace(rule, then=then, during=during)


def _name_unused(learned: ControlGraph, keyed: KeyedGraph, name: str) -> None:
    if unused := [move for move in map(fold, learned.names) if move not in keyed.moves]:
        note = (
            f"{name}: learned: these moves of {learned.name} are unused, as this graph lacks them: "
            f"{', '.join(unused)}. To play that file whole, name it as `graph.source`."
        )
        _log.warning(printable(note))


def _following(name: str, moves: dict[str, KeyedMove]) -> tuple[str, ...]:
    """A move's `next`, with `*` spelled out."""
    keyed = moves[name]
    for earlier in map(fold, keyed.after or ()):
        if earlier not in moves:
            raise InputError(f"after: {unknown('move', earlier, tuple(moves))}")
    if keyed.next is None:
        return (next(iter(moves)),)
    anything = [
        move
        for move, keys in moves.items()
        if not keys.whole_body and (keys.after is None or name in map(fold, keys.after))
    ]
    listed = (anything if entry == ANY else [entry] for entry in map(fold, keyed.next))
    return tuple(dict.fromkeys(move for entry in listed for move in entry))


def _as_learned(move: Move, learned: ControlGraph, name: str) -> Move:
    for known in learned.moves:
        alike = (fold(known.name), known.cuts) == (move.name, move.cuts)
        if alike and known.reference is not None and move.reference is not None:
            if np.abs(known.reference - move.reference).max() < _SAME:
                return replace(move, poses=known.poses, feedback=known.feedback)
            break
    raise InputError(
        f"{name}: moves.{move.name}: is new or has changed since {learned.name} was learned; "
        f"run `leitai learn {name} --out FILE.npz`, and name that file as `learned`"
    )


def _sample(name: str, keyed: KeyedMove, following: tuple[str, ...], body: Body) -> Move:
    if len(keyed.keys) != len(keyed.times):
        raise InputError(f"there are {len(keyed.keys)} keys for {len(keyed.times)} times")
    ticks = [round(time / TICK) for time in keyed.times]
    if ticks[-1] < 1 or (np.diff(ticks) < 1).any():
        raise InputError("times: must rise by 0.02 s or more from each key to the next")
    joints = {fold(joint): joint for joint in body.joints}
    keys = [{joints.get(joint, joint): angle for joint, angle in key.items()} for key in keyed.keys]
    if ticks[0] > 0:
        ticks, keys = [0, *ticks], [{}, *keys]
    end = ticks[-1]
    leave = end if keyed.leave_from is None else min(round(keyed.leave_from / TICK), end)
    cuts = (*cut(0, leave, keyed.fragment), *cut(leave, end, keyed.fragment))
    action = (ticks[1], ticks[-2]) if len(ticks) > 3 else (0, ticks[-2] or end)
    striker, target = (
        None if part is None else fold(part) for part in (keyed.striker, keyed.target)
    )
    striker = next((one for one in kicking(body).roles.strikers if fold(one) == striker), striker)
    reference = whole_body_motion(ticks, keys, body) if keyed.whole_body else None
    poses = upper_body_poses(ticks, keys, body) if reference is None else reference[:, ROOT_QPOS:]
    step = (keyed.forward, keyed.left, keyed.crouch)
    move = Move(
        name=name,
        poses=poses,
        cuts=cuts,
        next=following,
        leave_from=leave,
        action=action,
        whole_body=keyed.whole_body,
        striker=striker,
        target=target,
    )
    return replace(move, step=step, reference=reference)
