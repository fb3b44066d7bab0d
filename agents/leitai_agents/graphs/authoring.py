"""Authoring a graph from key poses with named joints and from clips, in TOML or in Python."""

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
from leitai_agents.graphs.keyframes import whole_body_motion
from leitai_agents.graphs.mirroring import mirror_graph, mirror_move
from leitai_agents.graphs.rules import Moves, Rule
from leitai_agents.graphs.store import open_graph
from leitai_agents.graphs.techniques import KeyPose, Techniques, angles_only, techniques_of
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

VERSION = 2
LIBRARY = Path(__file__).with_name("library")
BUILT_IN = tuple(sorted(path.stem for path in LIBRARY.glob("*.toml")))
ANY = "*"
"""In `next`, every move that the tracker follows."""
MAX_EXTENDS = 8
MAX_KEYS = 200
_SAME = 1e-3  # radians or metres within which two references are one motion

_Seconds = Annotated[float, Meta(ge=0, le=10)]
_Frame = Annotated[int, Meta(ge=0, le=10**9)]
_Speed = Annotated[float, Meta(ge=-0.8, le=0.8)]
_Metres = Annotated[float, Meta(ge=-3, le=3)]
_Pose = Annotated[
    dict[str, float | tuple[_Metres, _Metres, _Metres]], Meta(max_length=2 * MAX_JOINTS)
]
_log = logging.getLogger(__name__)


class KeyedMove(Settings, frozen=True):
    """Key poses in degrees, or a clip. Keys start from the stance, as does all that one omits."""

    times: Annotated[tuple[_Seconds, ...], Meta(max_length=MAX_KEYS)] = ()
    keys: Annotated[tuple[_Pose, ...], Meta(max_length=MAX_KEYS)] = ()
    clip: Any = None
    """A BVH file or a reference motion, from which all that is not given here is found."""
    frames: tuple[_Frame, _Frame] | None = None
    """The first and the last of the clip's to take, counted from 0."""
    mirrored: bool | None = None
    """Whether the clip's left and right change places. By default they do if it leads with the
    other foot than the stance, and no striker is named."""
    action: tuple[_Seconds, _Seconds] | None = None
    """When the clip's wind-up ends, and when its recovery begins."""
    next: Moves | None = None
    """By default the graph's first move, and after a clip any other too."""
    after: Moves | None = None
    """The only moves whose `*` includes this one."""
    leave_from: _Seconds | None = None
    """When another move may take over; by default only at the end of key poses."""
    fragment: Annotated[float, Meta(ge=TICK, le=1)] = 0.1
    whole_body: bool = False
    striker: Key | None = None
    target: Key | None = None
    forward: _Speed | None = None
    """By default none, except behind a clip's punch."""
    left: _Speed = 0.0
    crouch: Annotated[float, Meta(ge=0, le=0.16)] = 0.0


class KeyedGraph(Settings, frozen=True):
    moves: Annotated[dict[str, KeyedMove], Meta(min_length=1, max_length=MAX_MOVES)]
    rules: Annotated[tuple[Rule, ...], Meta(max_length=MAX_RULES)] = ()
    stance: _Pose = msgspec.field(default_factory=dict)
    """The key that moves start from, if not the body's own stance."""
    mirrored: bool = False
    """Whether left and right change places, in the moves and in their names."""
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
    table = _with_clips_located(table, folder, name)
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
    base = _without_replaced(_with_parents(read_table(file), file.parent, name, depth + 1), table)
    merged = overlay(base, {key: value for key, value in table.items() if key != "extends"})
    if isinstance(table.get("rules"), list) and isinstance(base.get("rules"), list):
        merged["rules"] = table["rules"] + base["rules"]
    return merged


def _move_tables(table: dict[str, Any]) -> dict[str, dict[str, Any]]:
    moves = table["moves"] if isinstance(table.get("moves"), dict) else {}
    return {name: move for name, move in moves.items() if isinstance(move, dict)}


def _with_clips_located(table: dict[str, Any], folder: Source, name: str) -> dict[str, Any]:
    for move, own in _move_tables(table).items():
        if isinstance(clip := own.get("clip"), str | os.PathLike):
            table = overlay(table, {"moves": {move: {"clip": folder / clip}}})
        elif clip is not None:
            raise InputError(f"{name}: moves.{move}: clip: must be the name of a file, in quotes")
    return table


def _without_replaced(base: dict[str, Any], table: dict[str, Any]) -> dict[str, Any]:
    """A move that gets a clip, or keys in place of one, keeps only its edges."""
    changes = _move_tables(table)
    for name, move in _move_tables(base).items():
        own = changes.get(name, {})
        if "clip" in own or ("keys" in own and "clip" in move):
            edges = {key: move[key] for key in move.keys() & {"next", "after"}}
            base = base | {"moves": base["moves"] | {name: edges}}
    return base


def _build(name: str, table: dict[str, Any]) -> ControlGraph:
    keyed = convert(table, KeyedGraph, name)
    body = keyed.body or boxer()
    too_long = InputError(f"{name}: moves: longer in all than the limit of {MAX_SECONDS} s")
    if sum(move.times[-1] for move in keyed.moves.values() if move.times) > MAX_SECONDS:
        raise too_long
    try:
        moves, techniques = (
            [],
            techniques_of(body, frozenset(_spelled(_stance(keyed, body), body).items())),
        )
    except InputError as error:
        raise InputError(f"{name}: stance: {error}") from None
    for move, keys in keyed.moves.items():
        try:
            make = _sample if keys.clip is None else _from_clip
            moves.append(make(move, keys, _following(move, keyed.moves), techniques))
        except InputError as error:
            raise InputError(f"{name}: moves.{move}: {error}") from None
        if sum(made.ticks for made in moves) * TICK > MAX_SECONDS:
            raise too_long
    if keyed.learned is not None:
        try:
            learned = open_graph(keyed.learned, body)
        except InputError as error:
            raise InputError(f"{name}: learned: {error}") from None
        moves = [_as_learned(move, learned, name) if move.whole_body else move for move in moves]
        _name_unused(learned, keyed, name)
    graph = ControlGraph(
        name=name, body=body, moves=tuple(moves), rules=tuple(map(_with_folded_moves, keyed.rules))
    )
    return mirror_graph(graph) if keyed.mirrored else graph


def _stance(keyed: KeyedGraph, body: Body) -> KeyPose:
    """A whole-body move starts from the body's own feet and hips. A graph that throws one straight
    from its first move keeps to those, since stepping there first would take too long."""
    first = next(iter(keyed.moves.values()))
    thrown = (keyed.moves.get(fold(name)) for name in first.next or ())
    if not any(move and move.whole_body and move.striker for move in thrown):
        return keyed.stance
    lower = ("root_", *(fold(name) for leg in body.roles.legs for name in (leg.foot, *leg.joints)))
    return {name: value for name, value in keyed.stance.items() if not name.startswith(lower)}


def _spelled(key: KeyPose, body: Body) -> KeyPose:
    """With the body's own letter case for its joints."""
    joints = {fold(joint): joint for joint in body.joints}
    return {joints.get(name, name): value for name, value in key.items()}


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
    usual = (next(iter(moves)),) if keyed.clip is None else (next(iter(moves)), ANY)
    anything = [
        move
        for move, keys in moves.items()
        if not keys.whole_body and (keys.after is None or name in map(fold, keys.after))
    ]
    entries = map(fold, usual if keyed.next is None else keyed.next)
    listed = (anything if entry == ANY else [entry] for entry in entries)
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


def _from_clip(
    name: str, keyed: KeyedMove, following: tuple[str, ...], techniques: Techniques
) -> Move:
    from leitai_agents.graphs.clips.files import clip_move  # SciPy loads slowly
    from leitai_agents.graphs.clips.moves import facing_as, in_stance

    if keyed.times or keyed.keys:
        raise InputError("has both a clip and key poses; give one or the other")
    if keyed.whole_body:
        raise InputError("whole_body: a clip is tracked; `leitai learn` makes one keep its balance")
    body, limb = techniques.body, None
    if keyed.striker is not None:
        strikers = [fold(striker) for striker in kicking(body).roles.strikers]
        if fold(keyed.striker) not in strikers:
            raise InputError(unknown("striker", keyed.striker, strikers))
        limb = strikers.index(fold(keyed.striker)) ^ bool(keyed.mirrored)
    move = clip_move(keyed.clip, keyed.frames, body, limb)
    if keyed.mirrored:
        move = mirror_move(body, move)
    elif keyed.mirrored is None and limb is None:
        move = facing_as(move, body, techniques.stance.pivots)
    move = in_stance(move, body, techniques.stance.pivots)
    if keyed.target is not None and move.striker is None:
        raise InputError(f"target: no strike was found in {keyed.clip}; name its striker too")
    action, leave, end = move.action, move.leave_from, move.ticks
    if keyed.action is not None:
        action = (round(keyed.action[0] / TICK), round(keyed.action[1] / TICK))
        if not action[0] < action[1] <= end:
            raise InputError(f"action: must be two rising times within the move's {end * TICK:g} s")
        leave = max(leave, action[1])
    leave = leave if keyed.leave_from is None else min(round(keyed.leave_from / TICK), end)
    return replace(
        move,
        name=name,
        cuts=(*cut(0, leave, keyed.fragment), *cut(leave, end, keyed.fragment)),
        next=following,
        leave_from=leave,
        action=action,
        target=move.target if keyed.target is None else fold(keyed.target),
        step=(move.step[0] if keyed.forward is None else keyed.forward, keyed.left, keyed.crouch),
    )


def _sample(
    name: str, keyed: KeyedMove, following: tuple[str, ...], techniques: Techniques
) -> Move:
    if not keyed.times:
        raise InputError("needs `times` and `keys`, or a `clip`")
    for field in (field for field in ("frames", "mirrored", "action") if getattr(keyed, field)):
        raise InputError(f"{field}: only a move from a clip takes it")
    if len(keyed.keys) != len(keyed.times):
        raise InputError(f"there are {len(keyed.keys)} keys for {len(keyed.times)} times")
    ticks = [round(time / TICK) for time in keyed.times]
    if ticks[-1] < 1 or (np.diff(ticks) < 1).any():
        raise InputError("times: must rise by 0.02 s or more from each key to the next")
    body = techniques.body
    keys = [_spelled(key, body) for key in keyed.keys]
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
    if keyed.whole_body:
        reference = whole_body_motion(ticks, list(map(angles_only, keys)), body)
        poses, carriage = reference[:, ROOT_QPOS:], None
    else:
        reference, (poses, carriage) = None, techniques.sample(ticks, keys)
    step = (keyed.forward or 0.0, keyed.left, keyed.crouch)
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
    return replace(move, step=step, carriage=carriage, reference=reference)
