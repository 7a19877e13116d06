"""Send rows down a tree. Predictions and out-of-bag estimates both go this way.

Rows travel 512 at a time as the bits of a mask, so a split on a fingerprint bit is an AND.
"""

from typing import NamedTuple

import numpy as np

from forest_core.engine.instructions import (
    LINE_WORDS,
    divide_line,
    lowest_bit,
    merge_line,
    prefetch,
    used_words,
    zero_lines,
)
from forest_core.engine.jit import inlined
from forest_core.engine.matrix import SPARSE, TILE_ROWS, Matrix, count_at, value_at
from forest_core.engine.trees import GAPS_BOTH, GAPS_RIGHT, LEAF, Tree, in_set

NO_SWAP = -1


class Voting(NamedTuple):
    class_weights: np.ndarray  # float64
    majority: bool  # a tree votes for its leaf's best class, rather than with the leaf's shares


class Trail(NamedTuple):
    """Scratch space for one thread."""

    masks: np.ndarray  # one line per node visited: the rows in it. The root is first
    queues: np.ndarray  # uint32 (2, nodes, 2): splits to visit and leaves reached, with their masks
    torn: np.ndarray  # a mask: rows with a gap for which a split has no side
    right: np.ndarray  # a mask
    unsure: np.ndarray  # a mask
    rows: np.ndarray  # uint32: the rows of one mask
    digits: np.ndarray  # two masks per binary digit of a leaf's place in its queue
    places: np.ndarray  # int64 per row of the tile: that place
    leaf_votes: np.ndarray  # float64 (leaves reached, classes)
    nodes: np.ndarray  # int64: every node that a single row visits
    weights: np.ndarray  # float64: the share of that row in each
    vote: np.ndarray  # float64 per class


def make_trail(max_nodes: int, n_classes: int) -> Trail:
    torn, right, unsure = zero_lines(3, 1)
    return Trail(
        masks=zero_lines(max_nodes, 1),
        queues=np.empty((2, max_nodes + 1, 2), np.uint32),
        torn=torn,
        right=right,
        unsure=unsure,
        rows=np.empty(TILE_ROWS, np.uint32),
        digits=zero_lines(2 * TILE_ROWS.bit_length(), 1),
        places=np.empty(TILE_ROWS, np.int64),
        leaf_votes=np.empty((TILE_ROWS, n_classes)),
        nodes=np.empty(max_nodes, np.int64),
        weights=np.empty(max_nodes),
        vote=np.empty(n_classes),
    )


@inlined
def start_with_all_rows(trail: Trail, n_rows: int, first: int) -> None:
    for word in range(LINE_WORDS):
        remaining = max(0, n_rows - first - 64 * word)
        trail.masks[0, word] = -1 if remaining >= 64 else ~(-1 << remaining)


@inlined
def _right_share(tree: Tree, split: int) -> float:
    """How much of a row with a gap goes right."""
    if tree.gap_side[split] != GAPS_BOTH:
        return 1.0 if tree.gap_side[split] == GAPS_RIGHT else 0.0
    left = right = 0.0
    for label in range(tree.draws.shape[1]):
        left += tree.draws[2 * split + 1, label]
        right += tree.draws[2 * split + 2, label]
    return right / (left + right)


@inlined
def _goes_right(tree: Tree, split: int, value: float, nominal: bool) -> bool:
    cut = tree.cut[split]
    return in_set(tree.sets, int(cut), int(value)) if nominal else value > cut


@inlined
def _compare_rows(
    tree: Tree, split: int, matrix: Matrix, first: int, mask: np.ndarray, trail: Trail
) -> None:
    """Mark in `trail.right` the rows of the mask that go right, one by one."""
    feature, right = tree.feature[split], trail.right
    place, nominal = matrix.dense_index[feature], matrix.n_categories[feature] > 0
    if place == SPARSE and tree.cut[split] >= 0:
        divide_line(mask, matrix.nonzero[feature, first >> 6 :], right, trail.unsure)
        mask = trail.unsure
    rows = trail.rows[: rows_of(mask, first, trail.rows)]
    for word in range(LINE_WORDS):
        right[word] = 0
    for row in rows:
        word, bit = (row >> 6) & (LINE_WORDS - 1), row & 63
        value = count_at(matrix, row, feature) if place == SPARSE else matrix.dense[place, row]
        if np.isnan(value):
            trail.torn[word] |= int(tree.gap_side[split] == GAPS_BOTH) << bit
            right[word] |= int(_right_share(tree, split) > 0.5) << bit
        else:
            right[word] |= int(_goes_right(tree, split, value, nominal)) << bit


@inlined
def reach_leaves(tree: Tree, matrix: Matrix, first: int, trail: Trail) -> int:
    """Send the rows in `trail.masks[0]` of the tile at row `first`. Returns the leaves reached.

    Rows that should go both ways take the larger branch, and are noted in `trail.torn`.
    """
    masks, splits, leaves = trail.masks, trail.queues[0], trail.queues[1]
    lines = matrix.nonzero[:, first >> 6 :]
    trail.torn[:] = 0
    splits[0, 0] = splits[0, 1] = leaves[0, 0] = leaves[0, 1] = 0
    n_leaves = int(tree.split[0] == LEAF)
    n_splits, visited = 1 - n_leaves, 0
    while visited < n_splits:
        place = np.uint32(visited)
        split, rows = splits[place, 0], masks[splits[place, 1]]
        feature = tree.feature[split]
        if matrix.dense_index[feature] == SPARSE and 0 <= tree.cut[split] < 1:
            prefetch(lines[feature], LINE_WORDS)
            divide_line(rows, lines[feature], masks[2 * place + 1], masks[2 * place + 2])
        else:
            _compare_rows(tree, split, matrix, first, rows, trail)
            divide_line(rows, trail.right, masks[2 * place + 1], masks[2 * place + 2])
        # Each child is written to both queues and kept in at most one: no branch to mispredict.
        for side in range(1, 3):
            child, mask = np.uint32(2 * split + side), np.uint32(2 * place + side)
            next_split, has_rows = tree.split[child], used_words(masks[mask]) != 0
            splits[np.uint32(n_splits), 0], splits[np.uint32(n_splits), 1] = next_split, mask
            leaves[np.uint32(n_leaves), 0], leaves[np.uint32(n_leaves), 1] = child, mask
            n_splits += has_rows & (next_split != LEAF)
            n_leaves += has_rows & (next_split == LEAF)
        visited += 1
    return n_leaves


@inlined
def rows_of(mask: np.ndarray, first: int, rows: np.ndarray) -> int:
    """List the rows that a mask holds, and return their number."""
    words, n_rows = used_words(mask), 0
    while words:
        word = lowest_bit(words)
        words ^= 1 << word
        bits = mask[word]
        while bits:
            bit = lowest_bit(bits)
            bits ^= 1 << bit
            rows[np.uint32(n_rows)] = first + 64 * word + bit
            n_rows += 1
    return n_rows


@inlined
def find_places(trail: Trail, n_leaves: int) -> None:
    """Fill `trail.places`, one binary digit at a time.

    Listing each leaf's rows would be simpler, but its loops are too short to predict.
    """
    places, digits, n_digits = trail.places, trail.digits, 0
    while 1 << n_digits < n_leaves:
        digits[2 * n_digits + 1][:] = 0
        n_digits += 1
    for place in range(n_leaves):
        mask = trail.masks[trail.queues[1, place, 1]]
        for digit in range(n_digits):
            merge_line(digits[2 * digit + ((place >> digit) & 1)], mask)
    for row in range(TILE_ROWS):
        places[row] = 0
    for digit in range(n_digits):
        for word in range(LINE_WORDS):
            ones = digits[2 * digit + 1, word]
            for bit in range(64):
                places[64 * word + bit] |= ((ones >> bit) & 1) << digit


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
            right = _right_share(tree, split)
        else:
            right = 1.0 * _goes_right(tree, split, value, matrix.n_categories[feature] > 0)
        for child, share in ((2 * split + 1, 1 - right), (2 * split + 2, right)):
            if share > 0:
                trail.nodes[n_nodes], trail.weights[n_nodes] = child, weight * share
                n_nodes += 1
    return n_nodes


@inlined
def vote_tile(
    tree: Tree, matrix: Matrix, first: int, voting: Voting, trail: Trail, votes: np.ndarray
) -> None:
    """Add the tree's vote to `votes` (all rows, classes) for the rows in `trail.masks[0]`."""
    n_leaves = reach_leaves(tree, matrix, first, trail)
    find_places(trail, n_leaves)
    for place in range(n_leaves):
        _leaf_vote(tree.draws[trail.queues[1, place, 0]], voting, trail.leaf_votes[place])
    divide_line(trail.masks[0], trail.torn, trail.right, trail.unsure)
    rows = trail.rows[: rows_of(trail.right, first, trail.rows)]
    for label in range(len(trail.vote)):
        for row in rows:
            reached = np.uint64(trail.places[row & (TILE_ROWS - 1)])
            votes[row, label] += trail.leaf_votes[reached, label]
    for row in trail.rows[: rows_of(trail.torn, first, trail.rows)]:
        vote_row(tree, matrix, row, (NO_SWAP, 0.0), voting, trail, votes[row])
