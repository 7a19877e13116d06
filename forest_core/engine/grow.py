"""Grow one tree from one bag."""

import numpy as np

from forest_core.engine.cuts import NO_CUT, Node, rows_in_bin, uncut_score
from forest_core.engine.dense_splits import (
    best_category_set,
    best_number_cut,
    gather_ranks,
    value_between,
)
from forest_core.engine.histograms import count_node
from forest_core.engine.jit import inlined
from forest_core.engine.matrix import SPARSE
from forest_core.engine.node_rows import (
    divide_entries,
    divide_mask,
    is_worth_a_mask,
    left_goes_down,
    list_rows,
)
from forest_core.engine.random import below
from forest_core.engine.sparse_splits import best_sparse_cut, may_vary, two_class_bit_score
from forest_core.engine.training import Growth, Scratch, Training, draws_in, label_of
from forest_core.engine.trees import GAPS_BOTH, LEAF, Tree, set_size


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
                score = two_class_bit_score(histogram, training.slots.first[feature], node, growth)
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
                list_rows(scratch, level, node.entries)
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
def _divide(
    training: Training,
    scratch: Scratch,
    level: int,
    node: Node,
    tree: Tree,
    split: int,
    cut_rank: int,
) -> int:
    """Give the children their rows and class counts. Returns the number of rows that go left."""
    feature, histogram = tree.feature[split], scratch.histograms[level]
    left, right = tree.draws[2 * split + 1], tree.draws[2 * split + 2]
    slot, is_bit = training.slots.first[feature], training.is_bit[feature]
    if is_bit and is_worth_a_mask(scratch, node.entries):
        n_left = len(node.entries) - rows_in_bin(histogram, slot)
        divide_mask(scratch, level, node.entries, training.matrix.nonzero[feature], n_left)
    else:
        n_left = divide_entries(training, scratch, level, node.entries, tree, split, cut_rank)
    if is_bit:
        for label in range(len(right)):
            right[label] = draws_in(histogram[label, slot])
    else:
        _count_draws(node.entries[n_left:], right)
    for label in range(len(left)):
        left[label] = node.draws[label] - right[label]
    return n_left


@inlined
def _put(pending: np.ndarray, node: tuple[int, int, int], depth: int) -> None:
    pending[0], pending[1], pending[2], pending[3] = (*node, depth)


@inlined
def grow_tree(
    training: Training,
    growth: Growth,
    scratch: Scratch,
    n_rows: int,
    random: np.ndarray,
    tree: Tree,
    importance: np.ndarray,
) -> tuple[int, int]:
    """Grow from the root in `scratch`, and add to `importance`. Returns splits and set bytes."""
    for feature in range(len(scratch.feature_order)):
        scratch.feature_order[feature] = feature
    any_sparse = len(training.ranks) < len(scratch.feature_order)

    n_splits = set_bytes = level = 0
    _put(scratch.pending[0], (0, 0, n_rows), 0)
    while level >= 0:
        index, start, end, depth = scratch.pending[level]
        node, score = Node(scratch.entries[start:end], tree.draws[index]), NO_CUT
        if _can_split(node, depth, growth):
            if any_sparse:
                count_node(training, scratch, level, start, end)
            score, feature, cut, cut_rank, gap_side = _choose_split(
                training, scratch, growth, random, node, level, tree.sets[set_bytes:]
            )
        if score == NO_CUT:
            tree.split[index] = LEAF
            list_rows(scratch, level, node.entries)  # a histogram may have to subtract them
            level -= 1
            continue
        importance[feature] += max(0.0, score - uncut_score(node, growth))
        if training.matrix.n_categories[feature]:
            cut = float(set_bytes)
            set_bytes += set_size(training.matrix.n_categories[feature])
        split = tree.split[index] = n_splits
        n_splits += 1
        tree.feature[split], tree.cut[split], tree.gap_side[split] = feature, cut, gap_side

        middle = start + _divide(training, scratch, level, node, tree, split, cut_rank)
        small, large = (2 * split + 1, start, middle), (2 * split + 2, middle, end)
        if not left_goes_down(middle - start, end - start):
            small, large = large, small
        _put(scratch.pending[level], large, depth + 1)
        level += 1
        _put(scratch.pending[level], small, depth + 1)
    return n_splits, set_bytes
