"""Tally every bit and count of a node, by class.

A split on a rare bit peels a few rows off a large node. Only those are counted, one level down a
stack of histograms. The larger child keeps its parent's level and subtracts them.
"""

import numpy as np

from forest_core.engine.instructions import LINE_WORDS, RUN, add_line, prefetch, read_run
from forest_core.engine.jit import inlined
from forest_core.engine.node_rows import list_rows
from forest_core.engine.slots import PAGE
from forest_core.engine.training import Scratch, Training, label_of, make_entry, row_of, tally_of

_AHEAD = 6  # rows by which memory is requested early
_FEWEST_TO_SHARE = 3  # trees for which one pass over all rows beats a pass over each bag


@inlined
def _add_rows(training: Training, histogram: np.ndarray, entries: np.ndarray, sign: int) -> None:
    runs, last = training.slots.runs, len(entries) - 1
    for page in range(len(training.slots.run_start)):
        run_start = training.slots.run_start[page]
        for index in range(len(entries)):
            prefetch(run_start, row_of(entries[min(index + 2 * _AHEAD, last)]))
            coming = run_start[row_of(entries[min(index + _AHEAD, last)])]
            for line in range(3):
                prefetch(runs, coming + 32 * line)
            entry = entries[index]
            tallies, tally = histogram[label_of(entry), page * PAGE :], sign * tally_of(entry)
            for start in range(run_start[row_of(entry)], run_start[row_of(entry) + 1], RUN):
                for slot in read_run(runs, start):
                    tallies[slot] += tally


@inlined
def _cheaper_by_rows(training: Training, n_rows: int, histogram: np.ndarray) -> bool:
    """Whether visiting these rows beats one vectorised pass over the histogram."""
    return 3 * n_rows * len(training.matrix.features) < histogram.size * training.matrix.n_rows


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
    list_rows(scratch, level, entries[start:end])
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
def _count_roots(
    training: Training, scratch: Scratch, labels: np.ndarray, draws: np.ndarray
) -> None:
    """Count several bags in one pass over all rows: each addition serves them all."""
    for label in range(len(scratch.roots)):
        for slot in range(scratch.roots.shape[1]):
            for lane in range(LINE_WORDS):
                scratch.roots[label, slot, lane] = 0
    run_start = training.slots.run_start[0]  # `roots` never has more than a page
    for row in range(len(labels)):
        for lane in range(len(draws)):
            drawn = draws[lane, row]
            scratch.row_tallies[lane] = tally_of(make_entry(0, 0, drawn)) * (drawn > 0)
        tallies = scratch.roots[labels[row]]
        for start in range(run_start[row], run_start[row + 1], RUN):
            for slot in read_run(training.slots.runs, start):
                add_line(tallies, slot, scratch.row_tallies)


@inlined
def start_from_root(
    training: Training,
    scratch: Scratch,
    labels: np.ndarray,
    draws: np.ndarray,
    tree: int,
    n_rows: int,
) -> None:
    """Reset the stack for a tree of the batch whose bags are `draws`. Trees must come in order."""
    scratch.counted[:] = 0
    lane = tree % LINE_WORDS
    together = draws[tree - lane :][:LINE_WORDS]
    if len(together) < _FEWEST_TO_SHARE or not scratch.roots.size:
        return  # `count_node` will count this root like any other node
    if lane == 0:
        _count_roots(training, scratch, labels, together)
    scratch.counted[0, 1] = n_rows
    for label in range(len(scratch.roots)):
        for slot in range(scratch.roots.shape[1]):
            scratch.histograms[0, label, slot] = scratch.roots[label, slot, lane]
