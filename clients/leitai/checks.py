"""Telling which kind of file a user means, and checking it."""

from pathlib import Path

from leitai_agents.graphs import authoring
from leitai_agents.graphs.graph import ControlGraph
from leitai_agents.planner.budget import budget
from leitai_agents.strategy import Strategy, load_strategy
from leitai_combat.rules import Rules, load_rules
from leitai_combat.scene import TICK
from leitai_combat.settings import fold, read_table


def describe(source: str, rules: Rules) -> str:
    """What a valid file amounts to under `rules`. An invalid one raises `InputError`."""
    path = Path(source)
    if fold(source) in authoring.BUILT_IN or path.suffix.lower() == ".npz":
        return _graph(authoring.load_graph(source))
    table = read_table(path) if path.suffix else {}
    kinds = (Strategy, Rules, authoring.KeyedGraph)
    kind = max(kinds, key=lambda kind: len(table.keys() & set(kind.__struct_fields__)))
    if kind is authoring.KeyedGraph or fold(str(table.get("extends"))) in authoring.BUILT_IN:
        return _graph(authoring.load_graph(path))
    return _rules(load_rules(path)) if kind is Rules else _strategy(load_strategy(source), rules)


def _rules(rules: Rules) -> str:
    return (
        f"valid rules: {rules.rounds} x {rules.round_seconds:g} s in a {rules.ring_size:g} m ring, "
        f"{rules.planning.steps_per_second} planning steps a second"
    )


def _graph(graph: ControlGraph) -> str:
    fragments = sum(len(move.cuts) for move in graph.moves)
    text = f"valid graph: {len(graph.moves)} moves, {fragments} fragments, {len(graph.rules)} rules"
    if raw := [move.name for move in graph.moves if move.whole_body and move.feedback is None]:
        text += f"\nThese will fall until `leitai learn` gives them feedback: {', '.join(raw)}."
    return text


def _strategy(strategy: Strategy, rules: Rules) -> str:
    ticks, steps, rollouts = budget(strategy, rules)
    wish, given = strategy.planner.rollouts_per_second, rollouts / (ticks * TICK)
    plans = f"{rollouts} rollouts of {steps * TICK:g} s every {ticks * TICK:g} s"
    text = f"valid strategy {strategy.name!r}: {plans if rollouts else 'no planner'}"
    if wish * steps > rules.planning.steps_per_second:
        text += f"\nIt asks for {wish} rollouts a second, and the rules allow {given:.0f}."
    elif wish and not rollouts:
        text += f"\n{wish} rollouts a second are too few to plan with."
    return text
