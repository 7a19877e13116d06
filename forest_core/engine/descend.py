"""Send a block of rows down a tree. Predictions and out-of-bag estimates both go this way.

Rows travel 4,096 at a time as the bits of a mask, so a split on a fingerprint bit is an AND.
"""

from typing import NamedTuple

import numpy as np

from forest_core.engine.instructions import (
    BLOCK_ROWS,
    BLOCK_WORDS,
    LINE_WORDS,
    add_where,
    lowest_bit,
    peel,
    prefetch,
    toggle,
    used_items,
    zero_words,
)
from forest_core.engine.jit import inlined
from forest_core.engine.matrix import SPARSE, Matrix, count_at, fill_mask
from forest_core.engine.trees import GAPS_BOTH, LEAF, Tree, goes_right, right_share

NOWHERE = 0  # the place of a row that was not sent
PLACES = 2 * BLOCK_ROWS


class Descent(NamedTuple):
    """Scratch space for one thread. `travelling` and `digits` are 0 between descents."""

    nodes: np.ndarray  # a stack of nodes to visit
    masks: np.ndarray  # beside it: their rows
    right: np.ndarray  # mask: the rows that the current split sends right
    torn: np.ndarray  # mask: rows with a gap for which a split has no side
    travelling: np.ndarray  # mask: rows that have not reached a leaf yet
    digits: np.ndarray  # one mask for each binary digit of `places`
    places: np.ndarray  # uint16 per row of the block: where its leaf stands in `leaves`
    leaves: np.ndarray  # int32


def make_descent(max_splits: int) -> Descent:
    right, torn, travelling = zero_words(3, BLOCK_WORDS)
    return Descent(
        nodes=np.empty(max_splits + 1, np.uint32),
        masks=zero_words(max_splits + 1, BLOCK_WORDS),
        right=right,
        torn=torn,
        travelling=travelling,
        digits=zero_words(BLOCK_ROWS.bit_length(), BLOCK_WORDS),
        places=np.empty(BLOCK_ROWS, np.uint16),
        leaves=np.empty(PLACES, np.int32),
    )


@inlined
def place_of(arrival: int) -> int:
    """Leaves get Gray codes as they are reached, from 1: the next differs in only one digit."""
    return arrival ^ (arrival >> 1)


@inlined
def _compare_rows(
    tree: Tree, split: int, matrix: Matrix, first: int, mask: np.ndarray, descent: Descent
) -> None:
    """Mark in `descent.right` the rows of the mask that go right, one by one."""
    feature, words = tree.feature[split], used_items(mask)
    place, nominal = matrix.dense_index[feature], matrix.n_categories[feature] > 0
    while words:
        word = lowest_bit(words)
        words ^= 1 << word
        rows, right, gaps = mask[word], 0, 0
        if place == SPARSE and tree.cut[split] >= 0:
            rows &= matrix.nonzero[feature, (first >> 6) + word]
        while rows:
            bit = lowest_bit(rows)
            rows ^= 1 << bit
            row = first + 64 * word + bit
            value = count_at(matrix, row, feature) if place == SPARSE else matrix.dense[place, row]
            if np.isnan(value):
                gaps |= 1 << bit
            else:
                right |= int(goes_right(tree, split, value, nominal)) << bit
        if gaps:
            descent.torn[word] |= gaps if tree.gap_side[split] == GAPS_BOTH else 0
            right |= gaps if right_share(tree, split) > 0.5 else 0
        descent.right[word] = right


@inlined
def _divide(tree: Tree, split: int, matrix: Matrix, first: int, descent: Descent, top: int) -> None:
    """Replace the top of the stack by the split's children."""
    rows, feature = descent.masks[top], tree.feature[split]
    if matrix.dense_index[feature] == SPARSE and 0 <= tree.cut[split] < 1:
        right = matrix.nonzero[feature, first >> 6 :]
    else:
        _compare_rows(tree, split, matrix, first, rows, descent)
        right = descent.right
    # Children are visited in the order in which they are stored, which keeps the stack short.
    left_first = int(tree.split[2 * split + 1] < tree.split[2 * split + 2])
    # The second has to wait, which leaves time to fetch the bits that its split reads.
    waiting = max(tree.split[2 * split + 1], tree.split[2 * split + 2], split)
    for word in range(0, BLOCK_WORDS, LINE_WORDS):
        prefetch(matrix.nonzero[tree.feature[waiting]], (first >> 6) + word)
    peel(rows, right, descent.masks[top + 1], -left_first)
    descent.nodes[top] = 2 * split + 1 + left_first
    descent.nodes[top + 1] = 2 * split + 2 - left_first


@inlined
def descend(tree: Tree, matrix: Matrix, first: int, sent: np.ndarray, descent: Descent) -> int:
    """Fill `places` and `leaves` for the block at row `first`. Returns the leaves reached.

    `sent` flags the rows of the matrix that take part. Rows that should go both ways take the
    larger branch, and are noted in `torn`.
    """
    masks, digits = descent.masks, descent.digits
    fill_mask(masks[0], sent[first : first + BLOCK_ROWS])
    toggle(descent.travelling, masks[0])
    descent.torn[:] = 0
    descent.nodes[0] = top = n_leaves = 0
    while top >= 0:
        node = descent.nodes[top]
        if not used_items(masks[top]):
            top -= 1
        elif tree.split[node] == LEAF:
            # All rows still travelling move on to the next place, and this leaf's rows stay there.
            n_leaves += 1
            toggle(digits[lowest_bit(n_leaves)], descent.travelling)
            toggle(descent.travelling, masks[top])
            descent.leaves[place_of(n_leaves)] = node
            top -= 1
        else:
            _divide(tree, tree.split[node], matrix, first, descent, top)
            top += 1
    _read_digits(descent, n_leaves, min(BLOCK_ROWS, matrix.n_rows - first))
    return n_leaves


@inlined
def _read_digits(descent: Descent, n_leaves: int, n_rows: int) -> None:
    """Turn the digits into `places`, and leave them at 0."""
    for row in range(n_rows):
        descent.places[row] = NOWHERE
    digit = 0
    while n_leaves >> digit:
        ones = descent.digits[digit]
        for word in range((n_rows + 63) >> 6):
            add_where(descent.places[64 * word :], ones[word], 1 << digit)
        toggle(ones, ones)
        digit += 1
