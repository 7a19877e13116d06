"""The oracle: a tree builder that tries every split, and a predictor that recurses.

Equally good splits are common, so the builder does not break ties itself. It checks that the
engine's split is one of the best among the drawn features, and then follows it.
"""

from itertools import combinations

import numpy as np
import pytest

from forest_core.engine.trees import GAPS_BOTH, GAPS_LEFT, GAPS_RIGHT, LEAF, Tree, node_starts

_WORD = 2**64 - 1


def tree_of(trees, index):
    nodes, splits = node_starts(trees)[index : index + 2], trees.split_start[index : index + 2]
    ends = (nodes, nodes, splits, splits, splits, trees.set_start[index : index + 2])
    return Tree(*(array[slice(*end)] for array, end in zip(trees.arrays, ends, strict=True)))


def goes_right(tree, split, value, nominal):
    if nominal:
        return bool(np.unpackbits(tree.sets[int(tree.cut[split]) :], bitorder="little")[int(value)])
    return value > tree.cut[split]


class Builder:
    def __init__(self, X, nominal, labels, draws, growth, state):
        self.X, self.nominal, self.growth, self.state = X, nominal, growth, int(state)
        self.counts = np.eye(len(growth.class_weights))[labels] * draws[:, None]
        self.order, self.gains = list(range(X.shape[1])), np.zeros(X.shape[1])

    def below(self, bound):
        word = self.state = (self.state + 0x9E3779B97F4A7C15) & _WORD
        word = ((word ^ (word >> 30)) * 0xBF58476D1CE4E5B9) & _WORD
        word = ((word ^ (word >> 27)) * 0x94D049BB133111EB) & _WORD
        return ((word ^ (word >> 31)) >> 32) * bound >> 32

    def draw_features(self, rows):
        order, varying = self.order, []
        for drawn in range(len(order)):
            if drawn >= self.growth.subset_size and varying:
                break
            pick = drawn + self.below(len(order) - drawn)
            order[drawn], order[pick] = order[pick], order[drawn]
            if len(np.unique(self.X[rows, order[drawn]])) > 1:
                varying.append(order[drawn])
        return varying

    def impurity(self, rows):
        weights = self.counts[rows].sum(axis=0) * self.growth.class_weights
        shares = weights[weights > 0] / weights.sum()
        mixed = -(shares * np.log(shares)).sum() if self.growth.entropy else 1 - (shares**2).sum()
        return weights.sum() * mixed

    def costs(self, rows, feature):
        values = self.X[rows, feature]
        gaps, distinct = np.isnan(values), np.unique(values[~np.isnan(values)])
        if self.nominal[feature]:
            sets = (
                each for size in range(len(distinct) + 1) for each in combinations(distinct, size)
            )
            sides = [np.isin(values, each) for each in sets]
        else:
            sides = [values <= value for value in distinct]
        for left in (*sides, *(side | gaps for side in sides)):
            if min(left.sum(), (~left).sum()) >= self.growth.min_leaf_rows:
                yield self.impurity(rows[left]) + self.impurity(rows[~left])

    def check(self, tree, rows, node=0, depth=0):
        counts, growth, split = self.counts[rows].sum(axis=0), self.growth, tree.split[node]
        assert tree.draws[node].tolist() == counts.tolist()
        may_split = (
            (counts > 0).sum() > 1
            and len(rows) >= 2 * growth.min_leaf_rows
            and depth < growth.max_depth
        )
        features = self.draw_features(rows) if may_split else []
        costs = [cost for feature in features for cost in self.costs(rows, feature)]
        assert (split == LEAF) == (not costs)
        if split == LEAF:
            return
        feature, side = tree.feature[split], tree.gap_side[split]
        values = self.X[rows, feature]
        assert feature in features
        assert (side == GAPS_BOTH) == (not np.isnan(values).any())
        right = np.array(
            [
                side == GAPS_RIGHT
                if np.isnan(each)
                else goes_right(tree, split, each, self.nominal[feature])
                for each in values
            ]
        )
        cost = self.impurity(rows[~right]) + self.impurity(rows[right])
        assert cost == pytest.approx(min(costs), abs=1e-7)
        self.gains[feature] += self.impurity(rows) - cost
        children = [(rows[~right], 2 * split + 1), (rows[right], 2 * split + 2)]
        for child_rows, child in sorted(children, key=lambda each: len(each[0])):
            self.check(tree, child_rows, child, depth + 1)


def vote(tree, row, nominal, voting, node=0):
    split = tree.split[node]
    if split == LEAF:
        weights = tree.draws[node] * voting.class_weights
        shares = np.isclose(weights, weights.max()) if voting.majority else weights
        return shares / shares.sum()
    value, left = row[tree.feature[split]], 2 * split + 1
    if not np.isnan(value):
        right = float(goes_right(tree, split, value, nominal[tree.feature[split]]))
    else:
        by_rows = tree.draws[left + 1].sum() / tree.draws[node].sum()
        right = {GAPS_LEFT: 0, GAPS_RIGHT: 1, GAPS_BOTH: by_rows}[tree.gap_side[split]]
    shares = ((left, 1 - right), (left + 1, right))
    return sum(share * vote(tree, row, nominal, voting, child) for child, share in shares if share)
