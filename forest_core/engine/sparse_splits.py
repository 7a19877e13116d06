"""Splits on bits and counts, read from a histogram of all of them."""

import numpy as np

from forest_core.engine.cuts import (
    NO_CUT,
    Node,
    best_prefix,
    leaves_enough_rows,
    rows_in_bin,
    two_class_score,
)
from forest_core.engine.jit import inlined
from forest_core.engine.training import (
    Growth,
    Scratch,
    Training,
    rows_in,
)


@inlined
def may_vary(training: Training, histogram: np.ndarray, feature: int, node: Node) -> bool:
    """False for a bit that is the same in all the node's rows, as most are. Has no branch."""
    slot = training.slots.first[feature]
    if len(histogram) == 2:
        rows = rows_in(histogram[0, slot] + histogram[1, slot])
    else:
        rows = rows_in_bin(histogram, slot)
    return (not training.is_bit[feature]) | ((rows > 0) & (rows < len(node.entries)))


@inlined
def two_class_bit_score(histogram: np.ndarray, slot: int, node: Node, growth: Growth) -> float:
    """A shortcut through `best_sparse_cut` for the usual case."""
    tally_0, tally_1 = histogram[0, slot], histogram[1, slot]
    score = two_class_score(tally_0, tally_1, node, growth)
    return score if leaves_enough_rows(rows_in(tally_0 + tally_1), node, growth) else NO_CUT


@inlined
def best_sparse_cut(
    training: Training, scratch: Scratch, level: int, feature: int, node: Node, growth: Growth
) -> tuple[bool, float, float]:
    """Whether the feature varies in the node, its best score, and the value to cut at."""
    first, histogram = training.slots.first[feature], scratch.histograms[level]
    n_values = 0
    for slot in range(first + training.slots.width[feature] - 1, first - 1, -1):
        rows = rows_in_bin(histogram, slot)
        if rows == len(node.entries):
            return False, NO_CUT, 0.0
        scratch.sequence[n_values] = slot
        n_values += rows > 0
    if n_values == 0:
        return False, NO_CUT, 0.0
    sequence = scratch.sequence[:n_values]
    score, length = best_prefix(histogram, sequence, scratch.side, node, growth)
    above = sequence[length - 1] + 1.0 - first
    below = sequence[length] + 1.0 - first if length < n_values else 0.0
    return True, score, (above + below) / 2
