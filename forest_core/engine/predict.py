"""Votes and leaves of a whole forest for any rows."""

import numpy as np

from forest_core.engine.descend import (
    Trail,
    Voting,
    find_places,
    make_trail,
    reach_leaves,
    start_with_all_rows,
    vote_tile,
)
from forest_core.engine.jit import kernel
from forest_core.engine.matrix import TILE_ROWS, Matrix, slice_rows
from forest_core.engine.threads import run_in_order, spans
from forest_core.engine.trees import Trees, node_starts, tree_at, tree_count
from forest_core.progress import Progress, silent

_ROWS_PER_TASK = 7 * TILE_ROWS  # their bits stay in cache while every tree passes over them


def trail_for(trees: Trees) -> Trail:
    return make_trail(int(np.diff(node_starts(trees)).max()), trees.arrays.draws.shape[1])


def mean_votes(
    trees: Trees, matrix: Matrix, voting: Voting, threads: int, progress: Progress = silent
) -> np.ndarray:
    """Class probabilities, (rows, classes)."""

    def vote(rows: range) -> np.ndarray:
        votes = np.zeros((len(rows), len(voting.class_weights)))
        _vote(trees, slice_rows(matrix, rows), voting, trail_for(trees), votes)
        return votes

    parts = run_in_order(
        vote, spans(matrix.n_rows, _ROWS_PER_TASK), threads, progress, "Predicting"
    )
    return np.vstack([np.empty((0, len(voting.class_weights))), *parts]) / tree_count(trees)


def find_leaves(
    trees: Trees, matrix: Matrix, threads: int, progress: Progress = silent
) -> np.ndarray:
    """Each row's leaf in each tree, (trees, rows). A gap with no side takes the larger branch."""
    leaves = np.empty((tree_count(trees), matrix.n_rows), np.int32)

    def find(rows: range) -> None:
        _find_leaves(trees, slice_rows(matrix, rows), rows.start, trail_for(trees), leaves)

    list(
        run_in_order(
            find, spans(matrix.n_rows, _ROWS_PER_TASK), threads, progress, "Finding leaves"
        )
    )
    return leaves


@kernel
def _vote(trees: Trees, matrix: Matrix, voting: Voting, trail: Trail, votes: np.ndarray) -> None:
    for index in range(len(trees.split_start) - 1):
        tree = tree_at(trees, index)
        for first in range(0, matrix.n_rows, TILE_ROWS):
            start_with_all_rows(trail, matrix.n_rows, first)
            vote_tile(tree, matrix, first, voting, trail, votes)


@kernel
def _find_leaves(
    trees: Trees, matrix: Matrix, start: int, trail: Trail, leaves: np.ndarray
) -> None:
    for index in range(len(leaves)):
        tree = tree_at(trees, index)
        for first in range(0, matrix.n_rows, TILE_ROWS):
            start_with_all_rows(trail, matrix.n_rows, first)
            find_places(trail, reach_leaves(tree, matrix, first, trail))
            for row in range(min(TILE_ROWS, matrix.n_rows - first)):
                leaves[index, start + first + row] = trail.queues[1, trail.places[row], 0]
