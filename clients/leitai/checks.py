"""Telling which kind of file a user means, and checking it."""

import os
from pathlib import Path
from textwrap import indent

from leitai_agents.footwork.weights import footwork_of, has_footwork
from leitai_agents.graphs import authoring
from leitai_agents.graphs.graph import ControlGraph
from leitai_agents.graphs.store import graph_bytes, read_graph
from leitai_agents.policies.policy import is_policy
from leitai_agents.strategy.budget import budget
from leitai_agents.strategy.eligibility import check_entrant
from leitai_agents.strategy.schema import BUILT_IN, Bot, Strategy, load_strategy
from leitai_combat.body import loading
from leitai_combat.body.body import Roles
from leitai_combat.body.holding import holding_faults
from leitai_combat.body.mjcf import read_mjcf
from leitai_combat.errors import InputError
from leitai_combat.files.settings import fold, read_table
from leitai_combat.files.sources import Source
from leitai_combat.rules import Rules, load_rules
from leitai_combat.world.scene import TICK
from leitai_server.tournaments.entries.roster import enrol
from leitai_server.tournaments.entries.submissions import is_one_entry, read_submission
from leitai_server.tournaments.plan import is_plan, load_plan
from leitai_server.tournaments.schedule import Schedule
from leitai_server.tournaments.store import peek_store


def describe(source: str, rules: Rules) -> str:
    """What a valid file amounts to under `rules`. An invalid one raises `InputError`."""
    path = Path(source)
    if is_policy(Source(path)):
        return _strategy(load_strategy(source), rules)
    if fold(source) in authoring.BUILT_IN or path.suffix.lower() == ".npz":
        return _graph(authoring.load_graph(source))
    if fold(source) in loading.BUILT_IN and fold(source) not in BUILT_IN:
        return _body(source)
    if path.suffix.lower() == ".py":
        return _strategy(load_strategy(source), rules) + _as_entry(path)
    if path.suffix.lower() == ".xml":
        return _mjcf(path)
    if fold(source) not in BUILT_IN and (path.suffix.lower() == ".zip" or os.path.isdir(path)):  # noqa: PTH112
        return _submission(path, rules)
    table = read_table(path) if path.suffix else {}
    if is_plan(table):
        return _tournament(path)
    kinds = (Strategy, Rules, authoring.KeyedGraph, Roles)
    kind = max(kinds, key=lambda kind: len(table.keys() & set(kind.__struct_fields__)))
    if kind is authoring.KeyedGraph or fold(str(table.get("extends"))) in authoring.BUILT_IN:
        return _graph(authoring.load_graph(path))
    if kind is Roles:
        return _body(source)
    if kind is Rules:
        return _rules(load_rules(path))
    return _strategy(load_strategy(source), rules) + (_as_entry(path) if table else "")


def _as_entry(path: Path) -> str:
    """A strategy that can fight may still name files that an entry cannot reach."""
    try:
        read_submission(path.resolve())
    except InputError:
        return "\nTo enter a tournament, put it in a folder or zip with the files that it names."
    return ""


def _submission(path: Path, rules: Rules) -> str:
    if path.is_dir() and not is_one_entry(path):
        return _tournament(path)
    return _strategy(read_submission(path), rules)


def _tournament(path: Path) -> str:
    """An entry that a run would leave out is a fault here."""
    plan = load_plan(path, {})
    roster = enrol(plan, "sandbox")
    if faults := [f"\n  {out.entry}: {out.reason}" for out in roster.left_out]:
        raise InputError(f"{path}: these entries would be left out:{''.join(faults)}")
    try:
        with peek_store(None) as store:
            bouts = Schedule(plan, roster).forecast(store).total
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    bots = sum(entry.bot is not None for entry in roster.everyone)
    return (
        f"valid tournament {plan.name!r}: {plan.format.replace('_', ' ')} of "
        f"{len(roster.everyone)} entries, {'up to ' * (plan.format == 'compare')}{bouts} bouts of "
        f"{plan.rules.rounds * plan.rules.round_seconds:g} s"
    ) + bool(bots) * f"\nIts bots ({bots}) take part only with --code sandbox or --code trusted."


def _rules(rules: Rules) -> str:
    return (
        f"valid rules: {rules.rounds} x {rules.round_seconds:g} s in a {rules.ring_size:g} m ring, "
        f"{rules.planning.steps_per_second} planning steps a second"
    )


def _body(source: str) -> str:
    body = loading.load_body(source)
    if faults := [f"\n  {fault}" for fault in holding_faults(body)]:
        raise InputError(f"{source}: the body cannot hold its stance:{''.join(faults)}")
    text = f"valid body {body.name!r}: {len(body.joints)} joints, {body.mass:.1f} kg"
    if has_footwork(body):
        footwork_of(body)
        return f"{text}, with footwork"
    return (
        f'{text}\nIt has no footwork yet, so only a strategy that extends "whole_body" can use it.'
        f"\nTrain some: leitai train footwork --body {source}"
    )


def _mjcf(path: Path) -> str:
    """An MJCF file by itself: list the names that its role map will need."""
    mjcf = loading.read_mjcf_text(Source(path))
    try:
        _, model = read_mjcf(mjcf)
    except ValueError as error:
        mend = f"To make a body of a published humanoid: leitai body {path} --out FOLDER"
        raise InputError(f"{path}:\n{indent(str(error), '  ')}\n{mend}") from None
    joints = ", ".join(model.joint(index).name for index in range(1, model.njnt))
    geoms = ", ".join(filter(None, (model.geom(index).name for index in range(model.ngeom))))
    return (
        f"valid MJCF for a body, which also needs a role map, such as {path.with_suffix('.toml')}"
        f"\nJoints: {joints}\nNamed geoms: {geoms}"
    )


def _graph(graph: ControlGraph) -> str:
    read_graph(graph_bytes(graph), graph.name, graph.body)  # as a worker would get it
    fragments = sum(len(move.cuts) for move in graph.moves)
    text = f"valid graph: {len(graph.moves)} moves, {fragments} fragments, {len(graph.rules)} rules"
    if raw := [move.name for move in graph.moves if move.whole_body and move.feedback is None]:
        text += f"\nThese will fall until `leitai learn` gives them feedback: {', '.join(raw)}."
    return text


def _strategy(strategy: Strategy, rules: Rules) -> str:
    try:
        check_entrant(strategy, rules)
    except InputError as error:
        raise InputError(f"{strategy.name}: {error}") from None
    if strategy.policy is not None:
        manifest, network = strategy.policy.manifest, strategy.policy.network
        return (
            f"valid policy {strategy.name!r}: {network.inputs} observed numbers, and "
            f"{manifest.actions} actions every {manifest.action_repeat * TICK:g} s at "
            f"{network.work:,} operations each"
        )
    ticks, steps, rollouts = budget(strategy, rules)
    wish, given = strategy.planner.rollouts_per_second, rollouts / (ticks * TICK)
    plans = f"{rollouts} rollouts of {steps * TICK:g} s every {ticks * TICK:g} s"
    kind = "bot" if isinstance(strategy, Bot) else "strategy"
    text = f"valid {kind} {strategy.name!r}: {plans if rollouts else 'no planner'}"
    if wish * steps > rules.planning.steps_per_second:
        text += f"\nIt asks for {wish} rollouts a second, and the rules allow {given:.0f}."
    elif wish and not rollouts:
        text += f"\n{wish} rollouts a second are too few to plan with."
    for fault in holding_faults(strategy.body):
        text += f"\nIts body cannot hold its stance: {fault}."
    return text
