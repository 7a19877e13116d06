"""Proximity between rows: the share of trees, of those that count for both, with a common leaf."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from forest_core import limits
from forest_core.engine.bags import draw_bags
from forest_core.engine.matrix import Matrix, row_hashes
from forest_core.engine.pairs import LeafIndex, Pairs, compare_rows
from forest_core.engine.predict import find_leaves
from forest_core.engine.threads import run_in_order, spans
from forest_core.engine.trees import Trees
from forest_core.forest.model import ForestModel
from forest_core.notes import Notes, counted
from forest_core.progress import Progress, silent
from forest_core.proximity.donors import rows_by_leaf

_ROWS_PER_TASK = 256


@dataclass(frozen=True)
class Placement:
    """Where rows land. Both arrays are (trees, rows)."""

    trees: Trees
    leaves: np.ndarray
    counted: np.ndarray
    n_training_rows: int

    def compare(
        self, columns: np.ndarray, classes: np.ndarray, threads: int, progress: Progress
    ) -> Iterator[Pairs]:
        """All rows, stretch by stretch, with their proximities to the rows in `columns`."""
        by_row = rows_by_leaf(self.trees, self.leaves, self.counted)
        by_leaf = by_row.tocsc()
        packed = np.packbits(self.counted, axis=0).T
        column = np.full(len(classes), -1)
        column[columns] = np.arange(len(columns))
        index = LeafIndex(
            by_row.indptr.astype(np.int64),
            by_row.indices.astype(np.int32, copy=False),
            by_leaf.indptr.astype(np.int64),
            by_leaf.indices.astype(np.int32, copy=False),
            np.ascontiguousarray(np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8)))).view(
                np.int64
            ),
            classes.astype(np.int64),
            column,
        )
        tasks = spans(len(classes), _ROWS_PER_TASK)
        return run_in_order(
            lambda rows: compare_rows(index, rows), tasks, threads, progress, "Comparing rows"
        )

    def matrix(self, rows: np.ndarray, threads: int, progress: Progress = silent) -> np.ndarray:
        """The proximities among the given rows."""
        limits.check(len(rows), limits.MATRIX_ROWS, "rows for a full matrix", "Take a sample.")
        part = Placement(self.trees, self.leaves[:, rows], self.counted[:, rows], 0)
        matrix, done = np.empty((len(rows), len(rows))), 0
        for pairs in part.compare(np.arange(len(rows)), np.zeros(len(rows)), threads, progress):
            matrix[done : done + len(pairs.proximity)] = pairs.proximity
            done += len(pairs.proximity)
        return matrix


def place_rows(
    model: ForestModel,
    matrix: Matrix,
    out_of_bag: bool,
    notes: Notes,
    threads: int,
    progress: Progress = silent,
) -> Placement:
    """With `out_of_bag`, a training row counts only in the trees that did not learn from it."""
    leaves = find_leaves(model.trees, matrix, threads, progress)
    counts = np.ones(leaves.shape, bool)
    twins = _training_twins(model.row_hashes, row_hashes(matrix))
    n_training = int((twins >= 0).sum())
    if n_training and out_of_bag:
        bags = draw_bags(model.bag_plan, range(len(leaves)))
        counts[:, twins >= 0] = bags.out_of_bag[:, twins[twins >= 0]]
        if never := int((~counts.any(axis=0)).sum()):
            notes.warn(f"{counted(never, 'row')} never left the bag, and so is near no other row.")
    elif n_training:
        notes.warn(
            f"All trees are counted for {counted(n_training, 'training row')}. Those then cluster "
            "by class even if the labels are random. Count them out of bag for an honest picture."
        )
    return Placement(model.trees, leaves, counts, n_training)


def _training_twins(training: np.ndarray, hashes: np.ndarray) -> np.ndarray:
    """The training row with the same features, or -1. Repeats are paired off in their order."""
    order = np.argsort(training, kind="stable")
    first, end = (np.searchsorted(training[order], hashes, side) for side in ("left", "right"))
    occurrence = pd.Series(hashes).groupby(hashes).cumcount().to_numpy()
    places = np.where(end > first, first + occurrence % np.maximum(end - first, 1), -1)
    return np.append(order, -1)[places]
