"""Tally every bit and count of a node, by class.

A split on a rare bit peels a few rows off a large node. Only those are counted, one level down a
stack of histograms. The larger child keeps its parent's level and subtracts them.
"""

import numpy as np

from forest_core.engine.instructions import LINE_WORDS, add_line, prefetch
from forest_core.engine.jit import inlined
from forest_core.engine.node_rows import list_rows
from forest_core.engine.training import (
    PAGE_SLOTS,
    Scratch,
    Training,
    label_of,
    make_entry,
    row_of,
    tally_of,
)

_ONE, _TWO, _THREE, _FOUR = np.arange(1, 5, dtype=np.uint64)
_AHEAD = 6  # rows by which memory is requested early
_FEWEST_TO_SHARE = 3  # trees for which one pass over all rows beats a pass over each bag


@inlined
def _slots_on_page(training: Training, row: int, page: int) -> tuple[np.uint64, np.uint64]:
    # Unsigned indices spare numba's test for negative ones.
    place = np.uint64(row * training.n_pages + page)
    return np.uint64(training.page_start[place]), np.uint64(training.page_start[place + _ONE])


@inlined
def _add_slots(
    tallies: np.ndarray, slots: np.ndarray, cell: np.uint64, end: np.uint64, tally: int
) -> None:
    """Four at a time, and then always three more: a second short loop would be mispredicted."""
    while cell + _FOUR <= end:
        for slot in (slots[cell], slots[cell + _ONE], slots[cell + _TWO], slots[cell + _THREE]):
            tallies[slot] += tally
        cell += _FOUR
    for last in (cell, cell + _ONE, cell + _TWO):
        tallies[np.uint64(slots[last] * (last < end))] += tally * (last < end)


@inlined
def _add_rows(training: Training, histogram: np.ndarray, entries: np.ndarray, sign: int) -> None:
    slots, page_start, n_pages = training.slots, training.page_start, training.n_pages
    last = len(entries) - 1
    for index, entry in enumerate(entries):
        prefetch(page_start, row_of(entries[min(index + 2 * _AHEAD, last)]) * n_pages)
        coming = page_start[row_of(entries[min(index + _AHEAD, last)]) * n_pages]
        for line in range(3):
            prefetch(slots, coming + 32 * line)
        for page in range(n_pages):
            tallies = histogram[label_of(entry), page * PAGE_SLOTS :]
            start, end = _slots_on_page(training, row_of(entry), page)
            _add_slots(tallies, slots, start, end, sign * tally_of(entry))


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
    for row, label in enumerate(labels):
        for lane, drawn in enumerate(draws[:, row]):
            scratch.row_tallies[lane] = tally_of(make_entry(row, label, drawn)) * (drawn > 0)
        for page in range(training.n_pages):
            tallies = scratch.roots[label, page * PAGE_SLOTS :]
            start, end = _slots_on_page(training, row, page)
            for cell in range(start, end):
                add_line(tallies[training.slots[cell]], scratch.row_tallies)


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
    if len(together) < _FEWEST_TO_SHARE:
        return  # `count_node` will count this root like any other node
    if lane == 0:
        _count_roots(training, scratch, labels, together)
    scratch.counted[0, 1] = n_rows
    for label, tallies in enumerate(scratch.histograms[0]):
        for slot in range(len(tallies)):
            tallies[slot] = scratch.roots[label, slot, lane]
