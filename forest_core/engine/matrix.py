"""Feature values as the kernels read them.

A feature is stored either sparsely, as whole numbers from 0 to 255 (bits and counts), or densely,
as floats with NaN for a gap (numbers and category codes). Trees do not know which: the choice is
made anew for each table, and only affects speed and memory.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from forest_core.engine.instructions import (
    BLOCK_ROWS,
    BLOCK_WORDS,
    LINE_WORDS,
    used_items,
    zero_words,
)
from forest_core.engine.jit import inlined, kernel
from forest_core.engine.random import scramble

SPARSE = -1


class Matrix(NamedTuple):
    n_rows: int
    n_categories: np.ndarray  # int32 per feature; 0 for an ordered one
    dense_index: np.ndarray  # int32 per feature: its place in `dense`, or SPARSE
    dense: np.ndarray  # float64 (dense features, rows)
    row_start: np.ndarray  # int64: where each row starts in the next two arrays
    features: np.ndarray  # uint32: the sparse features that are not zero, ascending in each row
    counts: np.ndarray  # uint8: their values
    nonzero: np.ndarray  # int64 (features, words): one bit per row, set where a count is not 0


def empty_masks(n_masks: int, n_rows: int) -> np.ndarray:
    """One bit per row, in whole blocks. An odd number of cache lines avoids conflicts."""
    return zero_words(n_masks, -(-n_rows // BLOCK_ROWS) * BLOCK_WORDS + LINE_WORDS)


def build_matrix(
    counts: sparse.csr_matrix,
    dense: np.ndarray,
    dense_features: np.ndarray,
    n_categories: np.ndarray,
) -> Matrix:
    """`counts` spans all features and is empty at `dense_features`, whose values `dense` holds."""
    n_rows, n_features = counts.shape
    dense_index = np.full(n_features, SPARSE, np.int32)
    dense_index[dense_features] = np.arange(len(dense_features))
    matrix = Matrix(
        n_rows,
        np.array(n_categories, np.int32),
        dense_index,
        np.require(dense, np.float64, ["C", "W"]),
        counts.indptr.astype(np.int64),
        np.require(counts.indices, np.int32, ["C", "W"]).view(np.uint32),
        np.require(counts.data, np.uint8, ["C", "W"]),
        empty_masks(n_features, n_rows),
    )
    _mark_nonzero(matrix)
    return matrix


def sparse_part(matrix: Matrix) -> sparse.csr_matrix:
    parts = (matrix.counts, matrix.features.view(np.int32), matrix.row_start)
    return sparse.csr_matrix(parts, shape=(matrix.n_rows, len(matrix.dense_index)))


def dense_features(matrix: Matrix) -> np.ndarray:
    """The feature that each row of `matrix.dense` holds."""
    features = np.flatnonzero(matrix.dense_index != SPARSE)
    return features[np.argsort(matrix.dense_index[features])]


def take_rows(matrix: Matrix, rows: np.ndarray) -> Matrix:
    counts, dense = sparse_part(matrix)[rows], matrix.dense[:, rows]
    return build_matrix(counts, dense, dense_features(matrix), matrix.n_categories)


def feature_values(matrix: Matrix, feature: int) -> np.ndarray:
    """One feature as floats, however it is stored."""
    values = np.empty(matrix.n_rows)
    _read_feature(matrix, int(feature), values)
    return values


def row_hashes(matrix: Matrix) -> np.ndarray:
    """64 bits per row that depend on its values alone. Stored in models, so never change them."""
    hashes = np.zeros(matrix.n_rows, np.uint64)
    _hash_rows(matrix, hashes)
    return hashes


@inlined
def fill_mask(mask: np.ndarray, flags: np.ndarray) -> None:
    """Set the bits of the rows whose flag is not 0, and clear all others."""
    whole = len(flags) >> 6
    for word in range(len(mask)):
        mask[word] = used_items(flags[64 * word :]) if word < whole else 0
    for bit, flag in enumerate(flags[64 * whole :]):
        mask[whole] |= int(flag != 0) << bit


@inlined
def is_nonzero(matrix: Matrix, row: int, feature: int) -> int:
    return (matrix.nonzero[feature, row >> 6] >> (row & 63)) & 1


@inlined
def count_at(matrix: Matrix, row: int, feature: int) -> int:
    if not is_nonzero(matrix, row, feature):
        return 0
    low, high = matrix.row_start[row], matrix.row_start[row + 1] - 1
    while low < high:
        middle = (low + high) >> 1
        if matrix.features[middle] < feature:
            low = middle + 1
        else:
            high = middle
    return matrix.counts[low] + 0


@inlined
def value_at(matrix: Matrix, row: int, feature: int) -> float:
    place = matrix.dense_index[feature]
    return float(count_at(matrix, row, feature)) if place == SPARSE else matrix.dense[place, row]


@kernel
def _mark_nonzero(matrix: Matrix) -> None:
    for row in range(matrix.n_rows):
        for feature in matrix.features[matrix.row_start[row] : matrix.row_start[row + 1]]:
            matrix.nonzero[feature, row >> 6] |= 1 << (row & 63)


@kernel
def _read_feature(matrix: Matrix, feature: int, values: np.ndarray) -> None:
    for row in range(matrix.n_rows):
        values[row] = value_at(matrix, row, feature)


@inlined
def _cell_hash(feature: int, value: float) -> np.uint64:
    bits = np.uint64(1) << np.uint64(63) if np.isnan(value) else np.float64(value).view(np.uint64)
    return scramble(scramble(np.uint64(feature + 1)) ^ bits)


@kernel
def _hash_rows(matrix: Matrix, hashes: np.ndarray) -> None:
    # A sum over the cells that are not zero is the same for sparse and dense storage.
    for row in range(matrix.n_rows):
        for cell in range(matrix.row_start[row], matrix.row_start[row + 1]):
            hashes[row] += _cell_hash(matrix.features[cell], float(matrix.counts[cell]))
    for feature in range(len(matrix.dense_index)):
        if matrix.dense_index[feature] != SPARSE:
            for row, value in enumerate(matrix.dense[matrix.dense_index[feature]]):
                if value != 0:
                    hashes[row] += _cell_hash(feature, value)
