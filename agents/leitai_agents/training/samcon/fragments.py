"""The fragments of a graph's whole-body moves, and random walks over them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise
from operator import itemgetter
from typing import NamedTuple, TypeAlias

import numpy as np

from leitai_agents.graphs.feedback import FEATURES
from leitai_agents.graphs.graph import ControlGraph, Feedback
from leitai_combat.arrays import Floats, fieldwise
from leitai_combat.errors import InputError
from leitai_combat.world.scene import TICK

Walk: TypeAlias = list[int]

_SHORTEST_WALK = 16  # fragments
_ANCHORED = 12  # fragments over which drift adds up, at the most


class Fragment(NamedTuple):
    move: int
    start: int
    """In ticks from the start of the move, as is `end`."""
    end: int
    anchor: int
    """The tick from which its drift over the floor is counted."""
    name: str
    reference: Floats
    """(ticks + 1, nq) for the whole move."""


class Fragments:
    """A policy is a `Feedback` with one row for each of `all`."""

    def __init__(self, graph: ControlGraph) -> None:
        self.graph = graph
        self.all: list[Fragment] = []
        self.of_move: dict[str, range] = {}
        for index, move in enumerate(graph.moves):
            if not move.whole_body:
                continue
            if move.reference is None:
                raise InputError(f"{graph.name}: moves.{move.name}: has no reference to learn from")
            self.of_move[move.name] = range(len(self.all), len(self.all) + len(move.cuts))
            ticks = (0, *move.cuts)
            for at, (start, end) in enumerate(pairwise(ticks)):
                anchor = ticks[at - at % _ANCHORED]
                name = f"fragment {at + 1} of {move.name} ({start * TICK:g} to {end * TICK:g} s)"
                self.all.append(
                    Fragment(
                        move=index,
                        start=start,
                        end=end,
                        anchor=anchor,
                        name=name,
                        reference=move.reference,
                    )
                )
        if not self.all:
            raise InputError(f"{graph.name}: nothing to learn: no move has whole_body = true")

        self.successors: list[list[int]] = []
        for index, fragment in enumerate(self.all):
            move = graph.moves[fragment.move]
            onward = [index + 1] if fragment.end < move.ticks else []
            exits = self._firsts(move.next) if fragment.end >= move.leave_from else []
            self.successors.append(onward + exits)
        over_footwork = (name for move in graph.moves if not move.whole_body for name in move.next)
        self.entries = self._firsts((graph.names[0], *over_footwork))
        """Where whole-body control can begin."""

    def __len__(self) -> int:
        return len(self.all)

    @property
    def seconds(self) -> float:
        return TICK * sum(fragment.end - fragment.start for fragment in self.all)

    def wander(self, random: np.random.Generator, start: int) -> Iterator[int]:
        """Take any successor alike. It ends only where footwork has to take over."""
        yield start
        while self.successors[start]:
            start = self.successors[start][random.integers(len(self.successors[start]))]
            yield start

    def cover(self, random: np.random.Generator, visits: int) -> list[Walk]:
        """Random walks, each from an entry, that together visit every fragment `visits` times."""
        seen = np.zeros(len(self), dtype=int)

        def rarely_seen(choices: list[int]) -> Iterator[int]:
            while choices:
                chosen = choices[0]
                if len(choices) > 1:
                    weights = (1.0 + seen[choices] - seen[choices].min()) ** -0.7
                    chosen = int(random.choice(choices, p=weights / weights.sum()))
                yield chosen
                choices = self.successors[chosen]

        walks: list[Walk] = []
        while seen.min() < visits:
            walks.append([])
            for index in islice(rarely_seen(self.entries), _SHORTEST_WALK + 10 * len(self)):
                enough = len(walks[-1]) >= _SHORTEST_WALK or seen.min() >= visits
                walks[-1].append(index)
                seen[index] += 1
                if enough and index in self.entries:
                    break
        return walks

    def with_rest(self, walk: Walk, repeats: int) -> Walk:
        """`walk`, with its last fragment repeated if that may follow itself."""
        return walk + walk[-1:] * repeats * (walk[-1] in self.successors[walk[-1]])

    def policy(self) -> Feedback:
        """The feedback that the graph's moves have now."""
        moves = [self.graph.moves[self.graph.index(name)] for name in self.of_move]
        if unlearned := [move.name for move in moves if move.feedback is None]:
            raise InputError(f"{self.graph.name}: moves.{unlearned[0]}: has not been learned")
        own = (move.feedback for move in moves if move.feedback)
        return fieldwise(lambda *arrays: np.concatenate(arrays), *own)

    def no_policy(self) -> Feedback:
        """One that corrects nothing."""
        shape = (len(self), len(self.graph.body.joints))
        gains, states = np.zeros((*shape, FEATURES)), np.zeros((len(self), FEATURES))
        return Feedback(gains=gains, states=states, offsets=np.zeros(shape))

    def with_policy(self, policy: Feedback) -> ControlGraph:
        moves = list(self.graph.moves)
        for name, own in self.of_move.items():
            index = self.graph.index(name)
            feedback = fieldwise(itemgetter(own), policy)
            moves[index] = replace(moves[index], feedback=feedback)
        return replace(self.graph, moves=tuple(moves))

    def _firsts(self, names: tuple[str, ...]) -> list[int]:
        return [self.of_move[name][0] for name in dict.fromkeys(names) if name in self.of_move]
