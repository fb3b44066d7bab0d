"""A strategy: the data that makes one fighter differ from another.

`strategies/balanced.toml` holds the defaults and explains each value.
"""

import os
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta
from msgspec.structs import asdict, replace

from leitai_agents.graphs.authoring import BUILT_IN as BUILT_IN_GRAPHS
from leitai_agents.graphs.authoring import find_graph, load_graph, stance_graph
from leitai_agents.graphs.fitting import check_fit, fit_graph
from leitai_agents.graphs.graph import ControlGraph
from leitai_agents.policies.manifest import Actions
from leitai_agents.policies.policy import Policy, find_policy, is_policy
from leitai_agents.sampler.gaussian import (
    CrossEntropySampler,
    PathIntegralSampler,
    PredictiveSampler,
)
from leitai_agents.sampler.interface import SAMPLERS, SamplerSettings, register_sampler
from leitai_agents.sampler.smc import KdSampler
from leitai_agents.shadows.controller import REGISTER
from leitai_agents.shadows.tree import Node, order, source_of
from leitai_agents.strategy import scripts
from leitai_agents.terms import OWN_TERMS, TERMS
from leitai_combat.body.body import Body
from leitai_combat.body.loading import find_body
from leitai_combat.errors import InputError, unknown
from leitai_combat.files.names import check_name, default_name
from leitai_combat.files.settings import (
    MAX_BYTES,
    Settings,
    convert,
    fold,
    overlay,
    plain_table,
    read_table,
)
from leitai_combat.files.sources import Source
from leitai_combat.world.scene import STEP, TICK

VERSION = 2
DEFAULT = "balanced"
BEHIND_BOTS = "guard"
MAX_EXTENDS = 8
FOLDER = Path(__file__).parents[1] / "strategies"
BUILT_IN = tuple(sorted(path.stem for path in FOLDER.glob("*.toml")))

register_sampler("kd_tree", KdSampler)
register_sampler("predictive", PredictiveSampler)
register_sampler("cem", CrossEntropySampler)
register_sampler("mppi", PathIntegralSampler)

_OTHER_FILES = {
    ".npz": "an .npz file holds a learned graph, which a strategy names as `graph.source`, or "
    "weights, which a role map names as `footwork`",
    ".xml": "an .xml file holds a body, whose role map a strategy names as `body`",
    ".zip": "a zip is an entry for a tournament; unpack it",
    ".leitai": "this is a replay, which `leitai watch` and `leitai fork` take",
    ".bvh": "this is a clip, from which `leitai retarget` and `leitai learn` make a graph",
    ".py": "this is a bot, which no file can name",
}

_NODES = {
    "pose": ("graph", "footwork", "targets"),
    "upper_body": ("footwork", "targets"),
    "whole_body": ("targets",),
}
"""Those of the blend tree that stay on, under each kind of joint action."""

_Weight = Annotated[float, Meta(ge=0, le=1000)]
_Share = Annotated[float, Meta(ge=0, le=1)]


class PrincipleSettings(Settings, frozen=True):
    closeness: _Weight
    bonus: _Weight
    penalty: _Weight
    sharpness: _Weight
    min_speed: Annotated[float, Meta(ge=0, le=20)]
    blur: Annotated[float, Meta(ge=0, le=0.05)]
    depth: Annotated[float, Meta(ge=0, le=0.05)]
    half_life: Annotated[float, Meta(ge=0.01, le=1e12)]


class Style(Settings, frozen=True):
    distance: Annotated[float, Meta(ge=0, le=10)]
    sway: _Share
    circling: Annotated[float, Meta(ge=0, le=0.8)]
    head: _Weight
    body: _Weight
    kicks: _Weight
    caution: Annotated[float, Meta(ge=0, le=0.9)]
    wariness: _Share
    variety: _Share
    respect: _Weight
    tiring: _Weight


class PlannerSettings(Settings, frozen=True):
    rollouts_per_second: Annotated[int, Meta(ge=0, le=50_000)]
    period: Annotated[float, Meta(ge=0.02, le=0.2)]
    horizon: Annotated[float, Meta(ge=0.2, le=2)]
    step: Annotated[float, Meta(ge=STEP, le=TICK)]
    contact: bool
    temperature: Annotated[float, Meta(ge=0.001, le=1000)]
    strikes: _Share
    defences: _Share
    memories: _Share
    whole_body: bool
    knots: Annotated[int, Meta(ge=2, le=8)]

    def __post_init__(self) -> None:
        if self.step not in (STEP, 2 * STEP, TICK):
            raise ValueError(f"`step` must be {STEP}, {2 * STEP} or {TICK}")


class GraphSettings(Settings, frozen=True):
    source: Any
    """A built-in graph's name, or a `ControlGraph`. A path given here is loaded at once."""
    rules: bool

    def load(self) -> ControlGraph:
        return self.source if isinstance(self.source, ControlGraph) else load_graph(self.source)


class Strategy(Settings, frozen=True, kw_only=True):
    """Objective weights, style and planner settings. Get one from `load_strategy`."""

    version: Annotated[int, Meta(ge=1, le=VERSION)] = VERSION
    name: str
    description: Annotated[str, Meta(max_length=500)] = ""
    body: Any
    """A `Body`. A name or a path given here is loaded at once."""
    weights: dict[str, _Weight]
    attack: PrincipleSettings
    defence: PrincipleSettings
    style: Style
    planner: PlannerSettings
    sampler: SamplerSettings
    graph: GraphSettings
    blend: dict[str, Node]
    policy: Any = None
    """A `Policy`, which takes the place of planner and rules. A path is loaded at once."""

    def load_graph(self) -> ControlGraph:
        """Its graph, fitted to its body. A whole-body planner has only a stance."""
        if self.planner.whole_body:
            return stance_graph(self.body)
        return fit_graph(self.graph.load(), self.body)

    @property
    def extensions(self) -> dict[tuple[str, str], Any]:
        """The code that it names and that a Python user registered, by kind and name."""
        controllers = (source_of(name, node) for name, node in self.blend.items())
        own = (REGISTER.own(controllers), OWN_TERMS.own(self.weights))
        return {**own[0], **own[1], **SAMPLERS.own([self.sampler.kind])}

    def changed(self, **changes: Any) -> "Strategy":
        """A checked copy, as in `strategy.changed(name="wary", weights={"defence": 2})`."""
        table = overlay(as_table(self), plain_table(changes, self.name))
        return _checked(table, self.name, Source())


class Bot(Strategy, frozen=True, kw_only=True):
    """A strategy, and the script that gives it orders. Tables and bundles leave the script out."""

    script: scripts.Script

    def changed(self, **changes: Any) -> "Bot":
        return Bot(**asdict(Strategy.changed(self, **changes)), script=self.script)


def without_script(strategy: Strategy) -> Strategy:
    return Strategy(**{field: getattr(strategy, field) for field in Strategy.__struct_fields__})


def as_table(strategy: Strategy) -> dict[str, Any]:
    """The values as a TOML file would give them, but a loaded body, graph or policy stays one."""
    graph = replace(strategy.graph, source="")
    table: dict[str, Any] = msgspec.to_builtins(
        replace(without_script(strategy), body="", graph=graph, policy=None)
    )
    del table["policy"]
    table["body"] = strategy.body.name if strategy.body.built_in else strategy.body
    table["graph"]["source"] = strategy.graph.source
    return table | ({} if strategy.policy is None else {"policy": strategy.policy})


def passive(strategy: Strategy, actions: Actions) -> Strategy:
    """As a policy finds it: with no planner and no rules. Joint actions bypass its blend tree."""
    if strategy.planner.whole_body:
        raise InputError(
            f"{strategy.name}: a policy cannot take over a whole-body planner; "
            'give a strategy with a graph, and actions="whole_body"'
        )
    planner = replace(strategy.planner, rollouts_per_second=0)
    quiet = replace(strategy, planner=planner, graph=replace(strategy.graph, rules=False))
    if actions == "graph":
        return quiet
    # Workers and forks get a strategy as a file, which can turn a node off but not leave it out.
    nodes = load_strategy().blend.items()
    blend = {name: replace(node, weight=float(name in _NODES[actions])) for name, node in nodes}
    controller = "tracked_pose" if actions == "pose" else None
    targets = replace(blend["targets"], fade=0.0, controller=controller)
    return replace(quiet, blend=blend | {"targets": targets})


def load_strategy(source: str | os.PathLike[str] = DEFAULT) -> Strategy:
    """A built-in strategy by its name, or a file: a TOML strategy, an ONNX policy or a Python bot.

    No code is run until a bout begins.
    """
    if (file := Source() / source).path.suffix.lower() == scripts.SUFFIX:
        return read_bot(file, default_name(file.path.stem))
    return _load(_locate(source, Source()), ())


def read_bot(file: Source, name: str) -> Bot:
    """It sits behind the strategy that it names, or else its namesake beside it, or else guards."""
    script, behind = scripts.read_script(file.read(MAX_BYTES), str(file))
    if behind is None:
        beside = f"{file.path.stem}.toml"
        behind = beside if (file.parent / beside).exists() else BEHIND_BOTS
    try:
        strategy = _load(_locate(behind, file.parent), ())
        strategy = replace(strategy, name=check_name(name, "name"))
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    return Bot(**asdict(strategy), script=script)


def read_strategy(
    table: dict[str, Any], source: object, folder: Source, heirs: tuple[object, ...] = ()
) -> Strategy:
    """The strategy in a file's `table`, laid over the one that it extends. Errors name `source`."""
    if isinstance(version := table.get("version"), int) and version > VERSION:
        raise InputError(f"{source}: version: strategy format {version} needs a newer Leitai")
    table = {"description": ""} | _up_to_date(table)
    if source == _locate(DEFAULT, folder):
        return _checked(table, source, folder)

    if table.get("policy") is not None:
        table["policy"] = _policy(table["policy"], source, folder)
    parent = table.pop("extends", _trained_as(table.get("policy")) or DEFAULT)
    if not isinstance(parent, str):
        raise InputError(f"{source}: extends: must be the name of a strategy or a file, in quotes")
    try:
        file = _locate(parent, folder)
    except InputError as error:
        raise InputError(f"{source}: extends: {error}") from None
    if len(heirs) >= MAX_EXTENDS:
        raise InputError(
            f"{heirs[0]}: extends: goes in a circle, or through over {MAX_EXTENDS} files"
        )
    return _checked(overlay(as_table(_load(file, (*heirs, source))), table), source, folder)


def _up_to_date(table: dict[str, Any]) -> dict[str, Any]:
    """Format 1, which a file with no version may be, said for how long rollouts kept their legs."""
    if table.get("version", 1) != 1:
        return table
    planner = table.get("planner", {})
    if isinstance(planner, dict):
        planner = {key: value for key, value in planner.items() if key != "detail"}
    return table | {"version": VERSION, "planner": planner}


def _locate(source: str | os.PathLike[str], folder: Source) -> Source:
    if isinstance(source, str) and fold(source) in BUILT_IN:
        return Source(FOLDER / f"{fold(source)}.toml")
    file = folder / source
    if not file.path.suffix and not file.exists():
        raise InputError(f"{unknown('strategy', str(source), BUILT_IN)}, or give a .toml file")
    if (suffix := file.path.suffix.lower()) in _OTHER_FILES and not is_policy(file):
        raise InputError(f"{file}: {_OTHER_FILES[suffix]}; a strategy is a .toml file")
    return file


def _load(file: Source, heirs: tuple[object, ...]) -> Strategy:
    table = policy_table(file) if is_policy(file) else read_table(file)
    return read_strategy({"name": default_name(file.path.stem)} | table, file, file.parent, heirs)


def policy_table(file: Source) -> dict[str, Any]:
    """The strategy that a policy's file amounts to by itself."""
    policy = find_policy(file)
    if not _trained_as(policy):
        raise InputError(
            f"{file}: was trained with a fighter that is not built in; add the line "
            f'policy = "{file.path.name}" to that strategy'
        )
    return {"policy": policy}


def _trained_as(policy: Policy | None) -> str | None:
    """A manifest can name a built-in strategy, and no file."""
    name = policy and fold(policy.manifest.fighter)
    return name if name in BUILT_IN else None


def _policy(given: object, source: object, folder: Source) -> Policy:
    try:
        if isinstance(given, str | os.PathLike):
            return find_policy(folder / given)
        if not isinstance(given, Policy):
            raise InputError("must be the name of an .onnx file, in quotes")
    except InputError as error:
        raise InputError(f"{source}: policy: {error}") from None
    return given


def _checked(table: dict[str, Any], source: object, folder: Source) -> Strategy:
    """Convert a table, loading the body and graph files that it may name from `folder`."""
    strategy = convert(table, Strategy, source)
    kind, terms, where = fold(strategy.sampler.kind), (*TERMS, *OWN_TERMS), ""
    try:
        strategy = replace(strategy, name=check_name(strategy.name, "name"))
        for term in strategy.weights.keys() - set(terms):
            raise InputError(f"weights: {unknown('term', term, terms)}")
        if kind not in SAMPLERS:
            raise InputError(f"sampler.kind: {unknown('sampler', kind, SAMPLERS)}")
        where = "body: "
        body = _body(strategy.body, folder)
        where = "graph.source: "
        graph = replace(strategy.graph, source=_graph(strategy.graph.source, folder, body))
        if not strategy.planner.whole_body:
            check_fit(graph.load(), body)
        where = ""
        order(strategy.blend, body)
    except InputError as error:
        raise InputError(f"{source}: {where}{error}") from None
    strategy = replace(
        strategy, body=body, graph=graph, sampler=replace(strategy.sampler, kind=kind)
    )
    return strategy if strategy.policy is None else _piloted(strategy, source, folder)


def _piloted(strategy: Strategy, source: object, folder: Source) -> Strategy:
    policy = _policy(strategy.policy, source, folder)
    try:
        strategy = passive(strategy, policy.manifest.actions)
        policy.check_fit(strategy.body, strategy.graph.load())
        order(strategy.blend, strategy.body)
    except InputError as error:
        raise InputError(f"{source}: policy: {error}") from None
    return replace(strategy, policy=policy)


def _body(source: object, folder: Source) -> Body:
    if isinstance(source, str | os.PathLike):
        return find_body(source, folder)
    if not isinstance(source, Body):
        raise InputError("must be the name of a body or a role map, in quotes")
    return source


def _graph(source: object, folder: Source, body: Body) -> str | ControlGraph:
    if isinstance(source, str) and fold(source) in BUILT_IN_GRAPHS:
        return fold(source)
    if isinstance(source, str | os.PathLike):
        return find_graph(source, folder, body)
    if not isinstance(source, ControlGraph):
        raise InputError("must be the name of a graph or a file, in quotes")
    return source
