"""Votes and leaves of a whole forest for any rows."""

import numpy as np

from forest_core.engine.descend import Descent, descend, make_descent
from forest_core.engine.instructions import BLOCK_ROWS
from forest_core.engine.jit import kernel
from forest_core.engine.matrix import Matrix
from forest_core.engine.threads import run_in_order, spans
from forest_core.engine.trees import Trees, most_splits, tree_at, tree_count
from forest_core.engine.votes import Voting, sum_votes
from forest_core.progress import Progress, silent


def mean_votes(
    trees: Trees, matrix: Matrix, voting: Voting, threads: int, progress: Progress = silent
) -> np.ndarray:
    """Class probabilities, (rows, classes)."""
    all_rows = np.ones((1, matrix.n_rows), bool)

    def vote(block: range) -> np.ndarray:
        return sum_votes(trees, matrix, block, all_rows, voting)

    parts = run_in_order(vote, spans(matrix.n_rows, BLOCK_ROWS), threads, progress, "Predicting")
    return np.vstack([np.empty((0, len(voting.class_weights))), *parts]) / tree_count(trees)


def find_leaves(
    trees: Trees, matrix: Matrix, threads: int, progress: Progress = silent
) -> np.ndarray:
    """Each row's leaf in each tree, (trees, rows). A gap with no side takes the larger branch."""
    leaves = np.empty((tree_count(trees), matrix.n_rows), np.int32)
    all_rows = np.ones(matrix.n_rows, bool)

    def find(block: range) -> None:
        descent = make_descent(most_splits(trees))
        _find_leaves(trees, matrix, block.start, all_rows, descent, leaves)

    list(run_in_order(find, spans(matrix.n_rows, BLOCK_ROWS), threads, progress, "Finding leaves"))
    return leaves


@kernel
def _find_leaves(
    trees: Trees, matrix: Matrix, first: int, sent: np.ndarray, descent: Descent, leaves: np.ndarray
) -> None:
    for index in range(len(leaves)):
        descend(tree_at(trees, index), matrix, first, sent, descent)
        for row in range(min(BLOCK_ROWS, matrix.n_rows - first)):
            leaves[index, first + row] = descent.leaves[descent.places[row]]
