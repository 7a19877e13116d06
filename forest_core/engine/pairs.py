"""Proximities between rows, visiting only the pairs that share a leaf."""

from typing import NamedTuple

import numpy as np

from forest_core.engine.instructions import count_bits
from forest_core.engine.jit import kernel


class LeafIndex(NamedTuple):
    row_start: np.ndarray  # int64: where each row's leaves start
    leaves: np.ndarray  # int32, numbered across all trees
    leaf_start: np.ndarray  # int64: where each leaf's rows start
    members: np.ndarray  # int32
    counted: np.ndarray  # int64 (rows, words): one bit for each tree that counts for the row
    classes: np.ndarray  # int64 per row
    column: np.ndarray  # int64 per row: its column in `Pairs.proximity`, or -1


class Pairs(NamedTuple):
    """Results for a stretch of rows."""

    proximity: np.ndarray  # float64 (rows, columns)
    nearest: np.ndarray  # int64; -1 if the row shares no leaf
    nearest_proximity: np.ndarray
    closeness: np.ndarray  # the sum of squared proximities to the row's own class, itself included


def compare_rows(index: LeafIndex, rows: range) -> Pairs:
    proximity = np.zeros((len(rows), index.column.max() + 1))
    pairs = Pairs(proximity, np.full(len(rows), -1), np.zeros(len(rows)), np.ones(len(rows)))
    shared, met = np.zeros((2, len(index.column) + 1), np.int32)
    _compare_rows(index, rows.start, shared, met, pairs)
    return pairs


@kernel
def _compare_rows(
    index: LeafIndex, first: int, shared: np.ndarray, met: np.ndarray, pairs: Pairs
) -> None:
    for place in range(len(pairs.nearest)):
        row, n_met = first + place, 0
        for leaf in index.leaves[index.row_start[row] : index.row_start[row + 1]]:
            for other in index.members[index.leaf_start[leaf] : index.leaf_start[leaf + 1]]:
                met[n_met] = other
                n_met += shared[other] == 0
                shared[other] += 1
        for other in met[:n_met]:
            trees = 0
            for word in range(index.counted.shape[1]):
                trees += count_bits(index.counted[row, word] & index.counted[other, word])
            proximity = shared[other] / trees
            shared[other] = 0
            if other == row:
                continue
            if index.column[other] >= 0:
                pairs.proximity[place, index.column[other]] = proximity
            if index.classes[other] == index.classes[row]:
                pairs.closeness[place] += proximity**2
            if proximity > pairs.nearest_proximity[place]:
                pairs.nearest[place], pairs.nearest_proximity[place] = other, proximity
        if index.column[row] >= 0:
            pairs.proximity[place, index.column[row]] = 1
