"""What trees say of rows: of whole blocks, or of one row that may go both ways."""

from typing import NamedTuple

import numpy as np

from forest_core.engine.descend import NOWHERE, PLACES, Descent, descend, make_descent, place_of
from forest_core.engine.instructions import BLOCK_ROWS, lowest_bit
from forest_core.engine.jit import inlined, kernel
from forest_core.engine.matrix import Matrix, value_at
from forest_core.engine.trees import (
    LEAF,
    Tree,
    Trees,
    goes_right,
    most_splits,
    right_share,
    tree_at,
)

NO_SWAP = -1


class Voting(NamedTuple):
    class_weights: np.ndarray  # float64
    majority: bool  # a tree votes for its leaf's best class, rather than with the leaf's shares


class Trail(NamedTuple):
    """Scratch space for one row."""

    nodes: np.ndarray  # int64: every node that it visits
    weights: np.ndarray  # float64: its share in each
    vote: np.ndarray  # float64 per class


def make_trail(max_splits: int, n_classes: int) -> Trail:
    n_nodes = 2 * max_splits + 1
    return Trail(np.empty(n_nodes, np.int64), np.empty(n_nodes), np.empty(n_classes))


def sum_votes(
    trees: Trees, matrix: Matrix, rows: range, voters: np.ndarray, voting: Voting
) -> np.ndarray:
    """(rows, classes), for rows that start a block.

    `voters` flags the rows of the matrix that each tree votes on. A single line serves all trees.
    """
    n_classes, max_splits = len(voting.class_weights), most_splits(trees)
    descent, trail = make_descent(max_splits), make_trail(max_splits, n_classes)
    votes, leaf_votes = np.zeros((len(rows), n_classes)), np.zeros((PLACES, n_classes))
    _sum_votes(trees, matrix, rows.start, voters, voting, descent, trail, leaf_votes, votes)
    return votes


@inlined
def _leaf_vote(draws: np.ndarray, voting: Voting, vote: np.ndarray) -> None:
    total = largest = 0.0
    for label in range(len(vote)):
        vote[label] = draws[label] * voting.class_weights[label]
        total += vote[label]
        largest = max(largest, vote[label])
    if voting.majority:
        total = 0.0
        for label in range(len(vote)):
            vote[label] = vote[label] >= largest * (1 - 1e-12)  # tied classes share the vote
            total += vote[label]
    for label in range(len(vote)):
        vote[label] /= total


@inlined
def vote_row(
    tree: Tree,
    matrix: Matrix,
    row: int,
    swap: tuple[int, float],
    voting: Voting,
    trail: Trail,
    votes: np.ndarray,
) -> int:
    """Add one row's vote, going both ways where it must. Returns the length of `trail.nodes`.

    `swap` is a feature and a value to use in place of the row's own.
    """
    trail.nodes[0], trail.weights[0] = 0, 1.0
    visited, n_nodes = 0, 1
    while visited < n_nodes:
        node, weight = trail.nodes[visited], trail.weights[visited]
        visited += 1
        split = tree.split[node]
        if split == LEAF:
            _leaf_vote(tree.draws[node], voting, trail.vote)
            for label in range(len(votes)):
                votes[label] += weight * trail.vote[label]
            continue
        feature = tree.feature[split]
        value = swap[1] if feature == swap[0] else value_at(matrix, row, feature)
        if np.isnan(value):
            right = right_share(tree, split)
        else:
            right = 1.0 * goes_right(tree, split, value, matrix.n_categories[feature] > 0)
        for child, share in ((2 * split + 1, 1 - right), (2 * split + 2, right)):
            if share > 0:
                trail.nodes[n_nodes], trail.weights[n_nodes] = child, weight * share
                n_nodes += 1
    return n_nodes


@kernel
def _sum_votes(
    trees: Trees,
    matrix: Matrix,
    start: int,
    voters: np.ndarray,
    voting: Voting,
    descent: Descent,
    trail: Trail,
    leaf_votes: np.ndarray,
    votes: np.ndarray,
) -> None:
    # Every tree passes over a block before the next is read, so that its bits stay in cache.
    for first in range(start, start + len(votes), BLOCK_ROWS):
        block = votes[first - start :][:BLOCK_ROWS]
        for index in range(len(trees.split_start) - 1):
            tree, sent = tree_at(trees, index), voters[index % len(voters)]
            for arrival in range(descend(tree, matrix, first, sent, descent)):
                place = place_of(arrival + 1)
                _leaf_vote(tree.draws[descent.leaves[place]], voting, leaf_votes[place])
            for word, torn in enumerate(descent.torn):
                while torn:
                    row = 64 * word + lowest_bit(torn)
                    torn ^= 1 << lowest_bit(torn)
                    descent.places[row] = NOWHERE
                    vote_row(tree, matrix, first + row, (NO_SWAP, 0.0), voting, trail, block[row])
            _add_leaf_votes(block, descent.places, leaf_votes)


@inlined
def _add_leaf_votes(votes: np.ndarray, places: np.ndarray, leaf_votes: np.ndarray) -> None:
    """Rows that are NOWHERE add 0, which costs less than skipping them."""
    for label in range(votes.shape[1]):
        for row in range(len(votes)):
            votes[row, label] += leaf_votes[places[row], label]
