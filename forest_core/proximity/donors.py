"""Proximity-weighted means over donor rows, without the n x n matrix.

Proximity is (rows x leaves) @ (leaves x donors). Multiplying from the right sums the donors'
values per leaf first, so the cost is linear in the rows.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from forest_core.engine.matrix import Matrix, dense_features
from forest_core.engine.predict import find_leaves
from forest_core.engine.trees import Trees, node_starts
from forest_core.progress import Progress, silent

REFINING_ROUNDS = 4  # for new rows. A fixed number, so that a row alone fares as in a batch
_CELLS_PER_STEP = 10_000_000

ValuesOf = Callable[[int], np.ndarray]  # a feature's values in the donors, NaN where not observed


def rows_by_leaf(trees: Trees, leaves: np.ndarray, weights: np.ndarray) -> sparse.csr_matrix:
    """(rows, the nodes of all trees), from leaves and weights that are both (trees, rows)."""
    starts, present = node_starts(trees), (weights != 0).T
    nodes = (leaves + starts[:-1, None].astype(np.int32)).T[present]
    row_start = np.concatenate([[0], np.cumsum(present.sum(axis=1))])
    return sparse.csr_matrix((weights.T[present], nodes, row_start), (len(present), starts[-1]))


def donors_by_leaf(trees: Trees, leaves: np.ndarray, draws: np.ndarray | None) -> sparse.csr_matrix:
    """(nodes, donors). Given the bags' draws, RF-GAP weights; otherwise each donor counts 1."""
    weights = np.ones(leaves.shape, bool) if draws is None else draws
    donors = rows_by_leaf(trees, leaves, weights).T.tocsr().astype(float)
    if draws is not None:
        donors.data /= np.repeat(donors @ np.ones(donors.shape[1]), np.diff(donors.indptr))
    return donors


@dataclass(frozen=True)
class Neighbours:
    """Some rows, and the donors that share leaves with them."""

    rows: sparse.csr_matrix
    donors: sparse.csr_matrix

    @classmethod
    def of(
        cls, trees: Trees, donors: sparse.csr_matrix, leaves: np.ndarray, counted: np.ndarray | None
    ) -> "Neighbours":
        rows = rows_by_leaf(
            trees, leaves, np.ones(leaves.shape, bool) if counted is None else counted
        )
        reached = np.zeros(rows.shape[1], bool)
        reached[rows.indices] = True
        return cls(rows[:, reached].astype(float), donors[reached])

    def means(
        self, values: np.ndarray, n_categories: int, chosen: np.ndarray | slice
    ) -> np.ndarray:
        """The donors' mean, or their share of each category: (chosen rows, 1 or categories).

        NaN for a row that has no donor with an observed value.
        """
        observed, rows = np.isfinite(values), self.rows[chosen]
        if n_categories:
            cells = (np.flatnonzero(observed), values[observed].astype(int))
            one_hot = sparse.csr_matrix(
                (np.ones(len(cells[0])), cells), (len(values), n_categories)
            )
            sums = (rows @ (self.donors @ one_hot)).toarray()
            weight = sums.sum(axis=1, keepdims=True)
        else:
            both = rows @ (self.donors @ np.column_stack([np.where(observed, values, 0), observed]))
            sums, weight = both[:, :1], both[:, 1:]
        return sums / np.where(weight > 0, weight, np.nan)


def steady(values: np.ndarray) -> np.ndarray:
    """Rounded to 36 bits, so that rounding errors cannot break ties and thus change a tree."""
    fraction, exponent = np.frexp(values)
    return np.ldexp(np.round(fraction * 2**36), exponent - 36)


def best_guess(means: np.ndarray, n_categories: int, last: np.ndarray) -> np.ndarray:
    """The mean or the heaviest category. A cell with no donor keeps its last value."""
    guess = steady(means).argmax(axis=1) if n_categories else steady(means[:, 0])
    return np.where(np.isnan(means[:, 0]), last, guess)


def typical(values: np.ndarray, n_categories: int, otherwise: float = np.nan) -> float:
    """The median or the most common category of the observed values."""
    observed = values[np.isfinite(values)]
    if not len(observed):
        return otherwise
    return float(
        np.bincount(observed.astype(int)).argmax() if n_categories else np.median(observed)
    )


def typical_by_class(values: np.ndarray, n_categories: int, labels: np.ndarray) -> np.ndarray:
    """`typical` for each class, or for the whole column where a class has no value."""
    overall = typical(values, n_categories)
    return np.array(
        [typical(values[labels == code], n_categories, overall) for code in range(labels.max() + 1)]
    )


def refill(matrix: Matrix, gaps: np.ndarray, neighbours: Neighbours, values_of: ValuesOf) -> None:
    """Replace the cells of `matrix.dense` that `gaps` marks by their donors' best guess."""
    for place, feature in enumerate(dense_features(matrix)):
        n_categories, rows = matrix.n_categories[feature], np.flatnonzero(gaps[place])
        step = _CELLS_PER_STEP // max(n_categories, 1)
        for start in range(0, len(rows), step):
            chosen = rows[start : start + step]
            means = neighbours.means(values_of(feature), n_categories, chosen)
            matrix.dense[place, chosen] = best_guess(
                means, n_categories, matrix.dense[place, chosen]
            )


def refine_new_rows(
    matrix: Matrix,
    gaps: np.ndarray,
    trees: Trees,
    donors: sparse.csr_matrix,
    values_of: ValuesOf,
    threads: int,
    progress: Progress = silent,
) -> Neighbours:
    """Send started rows down the trees and refill them, some times over."""
    for _ in range(REFINING_ROUNDS):
        neighbours = Neighbours.of(
            trees, donors, find_leaves(trees, matrix, threads, progress), None
        )
        refill(matrix, gaps, neighbours, values_of)
    return neighbours
