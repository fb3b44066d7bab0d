"""A forest of kd-trees over one set of samples in the unit box (Hämäläinen et al. 2014).

Each leaf holds a sample and the cell around it, and weighs w = f * p * V^alpha for fitness f,
promise p and cell volume V. An inner node weighs the sum of its children. All are kept as
logarithms, since they underflow in many dimensions. Tree 0 is the master, which decides pruning and
is not sampled.
"""

import math

import numpy as np

from leitai_combat.arrays import Bools, Floats, Ints, Record
from leitai_combat.jit.kernels import inline, kernel
from leitai_combat.jit.structs import Struct

MASTER = 0
NONE = -1
_NEGLIGIBLE = 37.0  # a difference of logarithms past which a sum is its larger part

NODE = np.dtype(
    [
        ("parent", "i4"),
        ("lower", "i4"),  # the first child; the second follows it. NONE for a leaf.
        ("sample", "i4"),
        ("axis", "i4"),
        ("cut", "f8"),
        ("log_volume", "f8"),
        ("log_weight", "f8"),
    ]
)


class Forest(Struct):
    points: Floats
    """(capacity, dimensions)."""
    log_fitness: Floats
    log_promise: Floats
    stale: Bools
    nodes: Record
    """(trees, 2 * capacity). Node 0 is the root; sample s, when added, makes nodes 2s-1 and 2s."""
    leaves: Ints
    """(trees, capacity): the leaf of each sample."""
    first_axis: Ints
    """(trees,): where each tree starts looking for the widest side, so that ties differ."""
    cell: Floats
    """(2, dimensions) of working space: the corners of the cell last looked up."""
    alpha: float


def empty_forest(trees: int, capacity: int, dimensions: int, alpha: float) -> Forest:
    """`trees` trees to sample from, and the master."""
    return Forest(
        points=np.zeros((capacity, dimensions)),
        log_fitness=np.zeros(capacity),
        log_promise=np.zeros(capacity),
        stale=np.zeros(capacity, dtype=np.bool_),
        nodes=np.zeros((trees + 1, 2 * capacity), NODE),
        leaves=np.zeros((trees + 1, capacity), dtype=np.int64),
        first_axis=np.zeros(trees + 1, dtype=np.int64),
        cell=np.zeros((2, dimensions)),
        alpha=float(alpha),
    )


@kernel
def locate(forest: Forest, tree: int, sample: int) -> int:
    """The leaf whose cell holds the sample's point. The cell is left in `forest.cell`."""
    nodes, cell, at = forest.nodes[tree], forest.cell, 0
    for axis in range(cell.shape[1]):
        cell[0, axis], cell[1, axis] = 0.0, 1.0
    while nodes[at].lower != NONE:
        above = 1 if forest.points[sample, nodes[at].axis] > nodes[at].cut else 0
        cell[1 - above, nodes[at].axis] = nodes[at].cut
        at = nodes[at].lower + above
    return at


@inline
def _weight(forest: Forest, sample: int, log_volume: float) -> float:
    return float(
        forest.log_fitness[sample] + forest.log_promise[sample] + forest.alpha * log_volume
    )


@inline
def _log_sum(a: float, b: float) -> float:
    high, low = (a, b) if a > b else (b, a)
    return high + math.log1p(math.exp(low - high)) if high - low < _NEGLIGIBLE else high


@kernel
def reweigh(forest: Forest, tree: int, leaf: int) -> None:
    """Recompute the weights from `leaf` up to the root."""
    nodes = forest.nodes[tree]
    node = nodes[leaf]
    node.log_weight = _weight(forest, node.sample, node.log_volume)
    while node.parent != NONE:
        node = nodes[node.parent]
        node.log_weight = _log_sum(nodes[node.lower].log_weight, nodes[node.lower + 1].log_weight)


@kernel
def reweigh_all(forest: Forest, tree: int, held: int) -> None:
    """Recompute every weight of a tree that has `held` samples. Children follow their parents."""
    nodes = forest.nodes[tree]
    for at in range(2 * held - 2, -1, -1):
        node = nodes[at]
        if node.lower == NONE:
            node.log_weight = _weight(forest, node.sample, node.log_volume)
        else:
            node.log_weight = _log_sum(
                nodes[node.lower].log_weight, nodes[node.lower + 1].log_weight
            )


@inline
def _make_leaf(forest: Forest, tree: int, at: int, parent: int, sample: int, volume: float) -> None:
    node = forest.nodes[tree, at]
    node.parent, node.lower, node.sample, node.log_volume = parent, NONE, sample, volume
    node.log_weight = _weight(forest, sample, volume)
    forest.leaves[tree, sample] = at


@kernel
def insert(forest: Forest, tree: int, sample: int, held: int) -> int:
    """Add a sample to a tree that has `held` already, and return it; or return its equal.

    The cell is cut across its widest side on which the two samples differ, halfway between them.
    """
    if held == 0:
        _make_leaf(forest, tree, 0, NONE, sample, 0.0)
        return sample
    at = locate(forest, tree, sample)
    node, cell = forest.nodes[tree, at], forest.cell
    other, new, old = int(node.sample), forest.points[sample], forest.points[node.sample]
    axis, widest = NONE, 0.0
    for turn in range(len(new)):
        side = turn + forest.first_axis[tree] - len(new)  # which may count from the end
        if cell[1, side] - cell[0, side] > widest and abs(new[side] - old[side]) > 1e-12:
            axis, widest = side % len(new), cell[1, side] - cell[0, side]
    if axis == NONE:
        return other
    node.axis, node.cut, node.lower = axis, (new[axis] + old[axis]) / 2, 2 * held - 1
    below, above = (sample, other) if new[axis] < old[axis] else (other, sample)
    share = (node.cut - cell[0, axis]) / widest
    _make_leaf(forest, tree, node.lower, at, below, node.log_volume + math.log(share))
    _make_leaf(forest, tree, node.lower + 1, at, above, node.log_volume + math.log1p(-share))
    reweigh(forest, tree, node.lower)
    return sample


@kernel
def descend(forest: Forest, tree: int, draw: float) -> int:
    """The sample that a uniform `draw` selects, going down by the children's weights."""
    nodes, at = forest.nodes[tree], 0
    while nodes[at].lower != NONE:
        total, at = nodes[at].log_weight, nodes[at].lower
        share = math.exp(nodes[at].log_weight - total) if total > -math.inf else 0.5
        if draw < share:
            draw /= share
        else:
            at, draw = at + 1, min((draw - share) / max(1 - share, 1e-300), 1 - 1e-12)
    return int(nodes[at].sample)


@kernel
def prune(forest: Forest, count: int, keep: int) -> None:
    """Merge sibling leaves of the master until `keep` remain. The rest lose their master leaf.

    The pair with the lightest leaf goes first, and its fitter sample survives.
    """
    nodes, leaves = forest.nodes[MASTER], forest.leaves[MASTER]
    for _ in range(count - keep):
        lightest = NONE
        for sample in range(count):
            leaf = leaves[sample]
            if leaf == NONE:
                continue
            pair = nodes[nodes[leaf].parent].lower
            twins = nodes[pair].lower == NONE and nodes[pair + 1].lower == NONE
            if twins and (lightest == NONE or nodes[leaf].log_weight < nodes[lightest].log_weight):
                lightest = leaf
        at = nodes[lightest].parent
        kept, lost = nodes[nodes[at].lower].sample, nodes[nodes[at].lower + 1].sample
        if forest.log_fitness[lost] > forest.log_fitness[kept]:
            kept, lost = lost, kept
        leaves[lost] = NONE
        _make_leaf(forest, MASTER, at, nodes[at].parent, kept, nodes[at].log_volume)
