"""What is worked out once per forest, and the scratch space that a thread grows trees in."""

from typing import NamedTuple

import numpy as np

from forest_core.engine.instructions import LINE_WORDS, zero_words
from forest_core.engine.jit import inlined
from forest_core.engine.matrix import SPARSE, Matrix, empty_masks
from forest_core.engine.slots import PAGE, Slots, lay_out_slots, slot_count

GAP_RANK = 0xFFFFFFFF
NO_DEPTH_LIMIT = 2**31
BINS = 256

# A row in the bag is one word: its number, then its class, then how often it was drawn.
# A tally is one word too: distinct rows, then draws. So one addition counts both.
_LABEL_SHIFT, _DRAWS_SHIFT = 28, 36
_ROW_MASK, _LOW_MASK = (1 << _LABEL_SHIFT) - 1, (1 << _DRAWS_SHIFT) - 1


@inlined
def make_entry(row: int, label: int, draws: int) -> int:
    return row | (label << _LABEL_SHIFT) | (draws << _DRAWS_SHIFT)


@inlined
def row_of(entry: int) -> int:
    return entry & _ROW_MASK


@inlined
def label_of(entry: int) -> int:
    return (entry >> _LABEL_SHIFT) & 255


@inlined
def tally_of(entry: int) -> int:
    return (entry & ~_LOW_MASK) + 1


@inlined
def draws_in(tally: int) -> int:
    return (tally >> _DRAWS_SHIFT) & _ROW_MASK


@inlined
def rows_in(tally: int) -> int:
    return tally & _LOW_MASK


class Growth(NamedTuple):
    max_depth: int
    min_leaf_rows: int
    subset_size: int
    entropy: bool
    class_weights: np.ndarray  # float64


class Training(NamedTuple):
    """Bits and counts become slots, and numbers become ranks."""

    matrix: Matrix
    slots: Slots
    is_bit: np.ndarray  # bool per feature
    ranks: np.ndarray  # uint32, beside matrix.dense; category codes stay as they are
    ranks_by_row: np.ndarray  # the same, transposed
    levels: np.ndarray  # float64: each dense feature's distinct values, ascending
    level_start: np.ndarray  # int64


class Scratch(NamedTuple):
    """A node's smaller child is one level below it, and its larger child takes over its level."""

    entry_of: np.ndarray  # per row
    entries: np.ndarray  # the bag's rows; each node owns a stretch
    spare: np.ndarray
    members: np.ndarray  # per level, its node's rows as a mask
    forms: np.ndarray  # per level, whether its stretch and its mask are up to date
    pending: np.ndarray  # per level, the node still to split: node, start, end, depth
    feature_order: np.ndarray
    candidates: np.ndarray  # the drawn features that are worth a look
    histograms: np.ndarray  # tallies (levels, classes, slots)
    roots: np.ndarray  # tallies (classes, slots, LINE_WORDS trees); empty if that does not pay
    row_tallies: np.ndarray  # one row's tally in each of those trees
    counted: np.ndarray  # per level, the stretch of `entries` that its histogram holds
    node_ranks: np.ndarray  # one dense feature's ranks in the current node
    node_bins: np.ndarray  # and their bins
    bins: np.ndarray  # tallies (classes, bins or categories); the last is for gaps
    occupied: np.ndarray  # one bit per bin
    sequence: np.ndarray  # bins or slots, in the order in which cuts are tried
    shares: np.ndarray  # sort key per category
    side: np.ndarray  # draws per class on one side of a cut


def prepare(matrix: Matrix) -> Training:
    ranks = np.full(matrix.dense.shape, GAP_RANK, np.uint32)
    nominal = set(matrix.dense_index[matrix.n_categories > 0])
    levels = [np.empty(0)]
    for place, values in enumerate(matrix.dense):
        known = ~np.isnan(values)
        distinct, rank = np.unique(values[known], return_inverse=True)
        ranks[place, known] = values[known] if place in nominal else rank
        levels.append(distinct)
    level_start = np.cumsum([len(distinct) for distinct in levels], dtype=np.int64)
    slots = lay_out_slots(matrix)
    return Training(
        matrix,
        slots,
        (slots.width == 1) & (matrix.dense_index == SPARSE),
        ranks,
        np.ascontiguousarray(ranks.T),
        np.concatenate(levels),
        level_start,
    )


def make_scratch(training: Training, n_classes: int) -> Scratch:
    n_rows = training.matrix.n_rows
    n_bins = max(BINS, int(training.matrix.n_categories.max())) + 1
    levels = n_rows.bit_length() + 1  # each level is for nodes of at most half the size
    n_slots = slot_count(training.slots)
    # A cache line per tally must fit the cache, and be used much more often than it is cleared.
    share_roots = n_classes * n_slots <= min(PAGE, len(training.matrix.features) // LINE_WORDS)
    return Scratch(
        entry_of=np.empty(n_rows, np.int64),
        entries=np.empty(n_rows, np.int64),
        spare=np.empty(n_rows, np.int64),
        members=empty_masks(levels, n_rows),
        forms=np.empty(levels, np.uint8),
        pending=np.empty((levels, 4), np.int64),
        feature_order=np.empty(len(training.matrix.dense_index), np.uint32),
        candidates=np.empty(len(training.is_bit), np.uint32),
        histograms=zero_words(levels, n_classes, n_slots),
        roots=zero_words(n_classes, n_slots if share_roots else 0, LINE_WORDS),
        row_tallies=zero_words(LINE_WORDS),
        counted=np.empty((levels, 2), np.int64),
        node_ranks=np.empty(n_rows, np.uint32),
        node_bins=np.empty(n_rows, np.uint16),
        bins=np.zeros((n_classes, n_bins), np.int64),
        occupied=np.zeros(n_bins // 64 + 1, np.int64),
        sequence=np.empty(n_bins + 1, np.uint32),
        shares=np.empty(n_bins),
        side=np.empty(n_classes, np.int64),
    )
