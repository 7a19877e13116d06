"""Grow one tree from one bag."""

import numpy as np

from forest_core.engine.bags import Bag
from forest_core.engine.cuts import NO_CUT, Node, uncut_score
from forest_core.engine.dense_splits import (
    best_category_set,
    best_number_cut,
    gather_ranks,
    value_between,
)
from forest_core.engine.instructions import LINE_WORDS, prefetch
from forest_core.engine.jit import inlined
from forest_core.engine.matrix import SPARSE, count_at
from forest_core.engine.random import below
from forest_core.engine.sparse_splits import (
    best_sparse_cut,
    count_node,
    may_vary,
    two_class_bit_score,
)
from forest_core.engine.training import (
    GAP_RANK,
    Growth,
    Scratch,
    Training,
    draws_in,
    label_of,
    make_entry,
    row_of,
)
from forest_core.engine.trees import GAPS_BOTH, GAPS_RIGHT, LEAF, Tree, in_set, set_size


@inlined
def draw_feature(order: np.ndarray, drawn: int, random: np.ndarray) -> int:
    """One step of a shuffle: the first `drawn` features of `order` are taken."""
    pick = np.uint64(drawn + below(random, len(order) - drawn))
    feature = order[pick]
    order[pick], order[np.uint64(drawn)] = order[np.uint64(drawn)], feature
    return feature


@inlined
def _choose_split(
    training: Training,
    scratch: Scratch,
    growth: Growth,
    random: np.ndarray,
    node: Node,
    level: int,
    free_sets: np.ndarray,
) -> tuple[float, int, float, int, int]:
    """The best split over a fresh subset of features: score, feature, cut, cut rank, gap side.

    Constant features count towards the subset, but drawing goes on until one feature varies.
    """
    matrix, order = training.matrix, scratch.feature_order
    best, chosen, cut, gap_side = NO_CUT, 0, 0.0, GAPS_BOTH
    cut_rank = low = high = 0
    any_varies = False
    histogram, drawn = scratch.histograms[level], 0
    while not any_varies and drawn < len(order):
        n_candidates = 0
        while drawn < len(order) and (drawn < growth.subset_size or n_candidates == 0):
            feature = scratch.candidates[n_candidates] = draw_feature(order, drawn, random)
            n_candidates += may_vary(training, histogram, feature, node)
            drawn += 1
        for feature in scratch.candidates[:n_candidates]:
            varies = True
            if training.is_bit[feature] and len(histogram) == 2:
                score = two_class_bit_score(histogram, training.slot_start[feature], node, growth)
                if score > best:
                    best, chosen, cut, gap_side = score, feature, 0.5, GAPS_BOTH
            elif matrix.dense_index[feature] == SPARSE:
                varies, score, value = best_sparse_cut(
                    training, scratch, level, feature, node, growth
                )
                if score > best:
                    best, chosen, cut, gap_side = score, feature, value, GAPS_BOTH
            else:
                place = matrix.dense_index[feature]
                varies, lowest, highest = gather_ranks(training, place, node, scratch)
                if varies and matrix.n_categories[feature]:
                    goes_right = free_sets[: set_size(matrix.n_categories[feature])]
                    score, side = best_category_set(node, scratch, growth, best, goes_right)
                    if score > best:
                        best, chosen, gap_side = score, feature, side
                elif varies:
                    found = best_number_cut(node, scratch, growth, lowest, highest)
                    if found[0] > best:
                        best, cut_rank, gap_side, low, high = found
                        chosen = feature
            any_varies |= varies

    place = matrix.dense_index[chosen]
    if best > NO_CUT and place != SPARSE:
        gather_ranks(training, place, node, scratch)
        if not matrix.n_categories[chosen]:
            while low < high:
                score, rank, side, low, high = best_number_cut(node, scratch, growth, low, high)
                if score > best:
                    best, cut_rank, gap_side = score, rank, side
            cut = value_between(training, place, node, scratch, cut_rank)
    return best, chosen, cut, cut_rank, gap_side


@inlined
def _send(entries: np.ndarray, spare: np.ndarray, index: int, n_right: int, right: int) -> int:
    # Writing to both sides costs less than a branch that cannot be predicted.
    spare[np.uint64(n_right)] = entries[np.uint64(index - n_right)] = entries[index]
    return n_right + right


@inlined
def _partition(
    training: Training, scratch: Scratch, entries: np.ndarray, tree: Tree, split: int, cut_rank: int
) -> int:
    """Move the rows that go left to the front, keeping their order, and return their number."""
    matrix, spare, feature, cut = (
        training.matrix,
        scratch.spare,
        tree.feature[split],
        tree.cut[split],
    )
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


@inlined
def _count_draws(entries: np.ndarray, draws: np.ndarray) -> None:
    draws[:] = 0
    for entry in entries:
        draws[label_of(entry)] += draws_in(entry)


@inlined
def _can_split(node: Node, depth: int, growth: Growth) -> bool:
    n_classes = 0
    for draws in node.draws:
        n_classes += draws > 0
    enough_rows = len(node.entries) >= 2 * growth.min_leaf_rows
    return n_classes > 1 and enough_rows and depth < growth.max_depth


@inlined
def _push(pending: np.ndarray, top: int, node: tuple[int, int, int], depth: int, level: int) -> int:
    for column, number in enumerate((*node, depth, level)):
        pending[top, column] = number
    return top + 1


@inlined
def grow_tree(
    training: Training,
    labels: np.ndarray,
    bag: Bag,
    growth: Growth,
    scratch: Scratch,
    tree: Tree,
    importance: np.ndarray,
) -> tuple[int, int]:
    """Fill `tree` and add its gains to `importance`. Returns its splits and bytes of sets."""
    entries, pending = scratch.entries, scratch.pending
    n_entries = 0
    for row in range(len(labels)):
        entries[np.uint64(n_entries)] = make_entry(row, labels[row], bag.draws[row])
        n_entries += bag.draws[row] > 0
    for feature in range(len(scratch.feature_order)):
        scratch.feature_order[feature] = feature
    scratch.counted[:] = 0
    any_sparse = len(training.ranks) < len(scratch.feature_order)
    _count_draws(entries[:n_entries], tree.draws[0])

    n_splits = set_bytes = 0
    top = _push(pending, 0, (0, 0, n_entries), 0, 0)
    while top:
        top -= 1
        index, start, end, depth, level = pending[top]
        node = Node(entries[start:end], tree.draws[index])
        tree.split[index] = LEAF
        if not _can_split(node, depth, growth):
            continue
        if any_sparse:
            count_node(training, scratch, level, start, end)
        score, feature, cut, cut_rank, gap_side = _choose_split(
            training, scratch, growth, bag.random, node, level, tree.sets[set_bytes:]
        )
        if score == NO_CUT:
            continue
        importance[feature] += max(0.0, score - uncut_score(node, growth))
        if training.matrix.n_categories[feature]:
            cut = float(set_bytes)
            set_bytes += set_size(training.matrix.n_categories[feature])
        split = tree.split[index] = n_splits
        n_splits += 1
        tree.feature[split], tree.cut[split], tree.gap_side[split] = feature, cut, gap_side

        middle = start + _partition(training, scratch, node.entries, tree, split, cut_rank)
        small, large = (2 * split + 1, start, middle), (2 * split + 2, middle, end)
        if middle - start > end - middle:
            small, large = large, small
        _count_draws(entries[small[1] : small[2]], tree.draws[small[0]])
        for label in range(len(node.draws)):
            tree.draws[large[0], label] = node.draws[label] - tree.draws[small[0], label]
        top = _push(pending, top, large, depth + 1, level)
        top = _push(pending, top, small, depth + 1, level + 1)
    return n_splits, set_bytes
