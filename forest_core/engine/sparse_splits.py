"""Splits on bits and counts, read from a histogram of all of them.

A split on a rare bit peels a few rows off a large node. Only those are counted, one level down a
stack of histograms. The larger child keeps its parent's level and subtracts them.
"""

import numpy as np

from forest_core.engine.cuts import (
    NO_CUT,
    Node,
    best_prefix,
    leaves_enough_rows,
    rows_in_bin,
    two_class_score,
)
from forest_core.engine.instructions import prefetch
from forest_core.engine.jit import inlined
from forest_core.engine.training import (
    PAGE_SLOTS,
    Growth,
    Scratch,
    Training,
    label_of,
    row_of,
    rows_in,
    tally_of,
)

_AHEAD = 6  # rows by which memory is requested early


@inlined
def _add_rows(training: Training, histogram: np.ndarray, entries: np.ndarray, sign: int) -> None:
    slots, page_start, n_pages = training.slots, training.page_start, training.n_pages
    last = len(entries) - 1
    for index, entry in enumerate(entries):
        prefetch(page_start, row_of(entries[min(index + 2 * _AHEAD, last)]) * n_pages)
        coming = page_start[row_of(entries[min(index + _AHEAD, last)]) * n_pages]
        for line in range(3):
            prefetch(slots, coming + 32 * line)
        tallies, tally = histogram[label_of(entry)], sign * tally_of(entry)
        for page in range(n_pages):
            place = np.uint64(row_of(entry) * n_pages + page)
            offset = np.uint64(page * PAGE_SLOTS)
            for cell in range(
                np.uint64(page_start[place]), np.uint64(page_start[place + np.uint64(1)])
            ):
                tallies[offset + slots[cell]] += tally


@inlined
def _cheaper_by_rows(training: Training, n_rows: int, histogram: np.ndarray) -> bool:
    """Whether visiting these rows beats one vectorised pass over the histogram."""
    return 3 * n_rows * len(training.slots) < histogram.size * training.matrix.n_rows


@inlined
def count_node(training: Training, scratch: Scratch, level: int, start: int, end: int) -> None:
    """Make the level's histogram hold entries `start` to `end`."""
    entries, histogram, counted = scratch.entries, scratch.histograms[level], scratch.counted
    old_start, old_end = counted[level, 0], counted[level, 1]
    counted[level, 0], counted[level, 1] = start, end
    if old_start <= start and end <= old_end:
        _add_rows(training, histogram, entries[old_start:start], -1)
        _add_rows(training, histogram, entries[end:old_end], -1)
        return
    if old_start < old_end and _cheaper_by_rows(training, old_end - old_start, histogram):
        _add_rows(training, histogram, entries[old_start:old_end], -1)
    else:
        for label in range(len(histogram)):
            tallies = histogram[label]
            for slot in range(len(tallies)):
                tallies[slot] = 0
    _add_rows(training, histogram, entries[start:end], 1)
    if level and not _cheaper_by_rows(training, end - start, histogram):
        for label in range(len(histogram)):
            parent, child = scratch.histograms[level - 1, label], histogram[label]
            for slot in range(len(child)):
                parent[slot] -= child[slot]
        if counted[level - 1, 0] == start:
            counted[level - 1, 0] = end
        else:
            counted[level - 1, 1] = start


@inlined
def may_vary(training: Training, histogram: np.ndarray, feature: int, node: Node) -> bool:
    """False for a bit that is the same in all the node's rows, as most are. Has no branch."""
    slot = training.slot_start[feature]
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
    first, histogram = training.slot_start[feature], scratch.histograms[level]
    n_values = 0
    for slot in range(training.slot_start[feature + 1] - 1, first - 1, -1):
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
