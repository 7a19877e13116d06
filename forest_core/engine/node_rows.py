"""The rows of a growing node, and how a split divides them.

A node holds them as a stretch of entries, as a mask, or as both. Most splits on a bit peel a few
rows off a large node. With a mask that is an AND, and only those few rows are listed.
"""

import numpy as np

from forest_core.engine.instructions import (
    BLOCK_WORDS,
    LINE_WORDS,
    lowest_bit,
    peel,
    prefetch,
    used_items,
)
from forest_core.engine.jit import inlined
from forest_core.engine.matrix import SPARSE, count_at, fill_mask
from forest_core.engine.training import GAP_RANK, Scratch, Training, make_entry, row_of
from forest_core.engine.trees import GAPS_RIGHT, Tree, in_set

_LISTED, _MASKED = 1, 2


@inlined
def start_with_bag(
    scratch: Scratch, labels: np.ndarray, draws: np.ndarray, class_draws: np.ndarray
) -> int:
    """Give the root its rows and its draws per class, and return the number of rows."""
    n_rows = 0
    for row in range(len(labels)):
        scratch.entry_of[row] = make_entry(row, labels[row], draws[row])
        n_rows += draws[row] > 0
    for label in range(len(class_draws)):
        total = 0
        for row in range(len(labels)):
            total += draws[row] * (labels[row] == label)
        class_draws[label] = total
    fill_mask(scratch.members[0], draws)
    scratch.forms[0] = _MASKED
    return n_rows


@inlined
def list_rows(scratch: Scratch, level: int, entries: np.ndarray) -> None:
    """Bring the entries of the level's node up to date."""
    if scratch.forms[level] & _LISTED:
        return
    scratch.forms[level] |= _LISTED
    mask, n_rows = scratch.members[level], 0
    for block in range(0, len(mask) - LINE_WORDS, BLOCK_WORDS):
        words = used_items(mask[block:])
        while words:
            word = block + lowest_bit(words)
            words ^= 1 << lowest_bit(words)
            rows = mask[np.uint64(word)]
            while rows:
                row = 64 * word + lowest_bit(rows)
                rows ^= 1 << lowest_bit(rows)
                entries[np.uint64(n_rows)] = scratch.entry_of[np.uint64(row)]
                n_rows += 1


@inlined
def is_worth_a_mask(scratch: Scratch, entries: np.ndarray) -> bool:
    """Whether the node has more rows than its mask has words."""
    return len(entries) > scratch.members.shape[1]


@inlined
def left_goes_down(n_left: int, n_rows: int) -> bool:
    """Whether the left child is the one that moves a level down: the smaller, or left in a tie."""
    return 2 * n_left <= n_rows


@inlined
def divide_mask(
    scratch: Scratch, level: int, entries: np.ndarray, column: np.ndarray, n_left: int
) -> None:
    """Send the rows of the column right. The smaller child's rows go one level down."""
    mask, peeled = scratch.members[level], scratch.members[level + 1]
    if not scratch.forms[level] & _MASKED:
        mask[:] = 0
        for entry in entries:
            mask[row_of(entry) >> 6] |= 1 << (row_of(entry) & 63)
    flip = -int(left_goes_down(n_left, len(entries)))
    for block in range(0, len(mask) - LINE_WORDS, BLOCK_WORDS):
        peel(mask[block:], column[block:], peeled[block:], flip)
    scratch.forms[level] = scratch.forms[level + 1] = _MASKED


@inlined
def _send(entries: np.ndarray, spare: np.ndarray, index: int, n_right: int, right: int) -> int:
    # Writing to both sides costs less than a branch that cannot be predicted.
    spare[np.uint64(n_right)] = entries[np.uint64(index - n_right)] = entries[index]
    return n_right + right


@inlined
def divide_entries(
    training: Training,
    scratch: Scratch,
    level: int,
    entries: np.ndarray,
    tree: Tree,
    split: int,
    cut_rank: int,
) -> int:
    """Move the rows that go left to the front, keeping their order, and return their number."""
    matrix, spare = training.matrix, scratch.spare
    feature, cut = tree.feature[split], tree.cut[split]
    list_rows(scratch, level, entries)
    scratch.forms[level] = scratch.forms[level + 1] = _LISTED
    n_right = 0
    if matrix.dense_index[feature] != SPARSE:
        nominal, gaps_right = matrix.n_categories[feature] > 0, tree.gap_side[split] == GAPS_RIGHT
        for index in range(len(entries)):
            rank = scratch.node_ranks[index]
            if rank == GAP_RANK:
                right = gaps_right
            else:
                right = in_set(tree.sets, int(cut), rank) if nominal else rank > cut_rank
            n_right = _send(entries, spare, index, n_right, right)
    elif cut < 1:
        column = matrix.nonzero[feature]
        for index in range(0, len(entries), 1 + len(entries) * LINE_WORDS // len(column) // 2):
            prefetch(column, row_of(entries[index]) >> 6)
        for index in range(len(entries)):
            row = row_of(entries[index])
            right = (column[row >> 6] >> (row & 63)) & 1
            n_right = _send(entries, spare, index, n_right, right)
    else:
        for index in range(len(entries)):
            right = count_at(matrix, row_of(entries[index]), feature) > cut
            n_right = _send(entries, spare, index, n_right, right)
    n_left = len(entries) - n_right
    for index in range(n_right):
        entries[np.uint64(n_left + index)] = spare[index]
    return n_left
