"""Votes and leaves of a whole forest for any rows."""

from collections.abc import Callable

import numpy as np

from forest_core.engine.descend import (
    Trail,
    Voting,
    make_trail,
    reach_leaves,
    rows_of,
    start_with_all_rows,
    vote_tile,
)
from forest_core.engine.jit import kernel
from forest_core.engine.matrix import TILE_ROWS, Matrix
from forest_core.engine.threads import run_in_order, spans
from forest_core.engine.trees import Trees, node_starts, tree_at, tree_count
from forest_core.progress import Progress, silent

_ROWS_PER_TASK = 4 * TILE_ROWS  # their bits stay in cache while every tree passes over them


def trail_for(trees: Trees) -> Trail:
    return make_trail(int(np.diff(node_starts(trees)).max()), trees.arrays.draws.shape[1])


def mean_votes(
    trees: Trees, matrix: Matrix, voting: Voting, threads: int, progress: Progress = silent
) -> np.ndarray:
    """Class probabilities, (rows, classes)."""
    votes = np.zeros((matrix.n_rows, len(voting.class_weights)))

    def vote(rows: range) -> None:
        _vote(trees, matrix, rows.start, rows.stop, voting, trail_for(trees), votes)

    _for_all_rows(vote, matrix, threads, progress, "Predicting")
    return votes / tree_count(trees)


def find_leaves(
    trees: Trees, matrix: Matrix, threads: int, progress: Progress = silent
) -> np.ndarray:
    """Each row's leaf in each tree, (trees, rows). A gap with no side takes the larger branch."""
    leaves = np.empty((tree_count(trees), matrix.n_rows), np.int32)

    def find(rows: range) -> None:
        _find_leaves(trees, matrix, rows.start, rows.stop, trail_for(trees), leaves)

    _for_all_rows(find, matrix, threads, progress, "Finding leaves")
    return leaves


def _for_all_rows(
    work: Callable[[range], None], matrix: Matrix, threads: int, progress: Progress, message: str
) -> None:
    tasks = spans(matrix.n_rows, _ROWS_PER_TASK)
    list(run_in_order(work, tasks, threads, progress, message))


@kernel
def _vote(
    trees: Trees,
    matrix: Matrix,
    start: int,
    end: int,
    voting: Voting,
    trail: Trail,
    votes: np.ndarray,
) -> None:
    for index in range(len(trees.split_start) - 1):
        tree = tree_at(trees, index)
        for first in range(start, end, TILE_ROWS):
            start_with_all_rows(trail, end, first)
            vote_tile(tree, matrix, first, voting, trail, votes)


@kernel
def _find_leaves(
    trees: Trees, matrix: Matrix, start: int, end: int, trail: Trail, leaves: np.ndarray
) -> None:
    for index in range(len(leaves)):
        tree = tree_at(trees, index)
        for first in range(start, end, TILE_ROWS):
            start_with_all_rows(trail, end, first)
            for leaf, mask in trail.queues[1, : reach_leaves(tree, matrix, first, trail)]:
                for row in trail.rows[: rows_of(trail.masks[mask], first, trail.rows)]:
                    leaves[index, row] = leaf
