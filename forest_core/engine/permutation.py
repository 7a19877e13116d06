"""Out-of-bag permutation importance."""

import numpy as np

from forest_core.engine.bags import BagPlan, draw_bags
from forest_core.engine.jit import kernel
from forest_core.engine.matrix import Matrix, value_at
from forest_core.engine.random import below
from forest_core.engine.threads import run_in_order
from forest_core.engine.trees import LEAF, Trees, most_splits, tree_at, tree_count
from forest_core.engine.votes import NO_SWAP, Trail, Voting, make_trail, vote_row
from forest_core.progress import Progress


def permutation_importance(
    trees: Trees, matrix: Matrix, plan: BagPlan, voting: Voting, threads: int, progress: Progress
) -> np.ndarray:
    """How much a tree's probability for the true class falls when a feature is shuffled.

    The fall is averaged within each class and then over classes, so that a rare class counts.
    """
    n_features, max_splits = len(matrix.dense_index), most_splits(trees)

    def measure(tree: int) -> tuple[np.ndarray, np.ndarray]:
        bag = draw_bags(plan, range(tree, tree + 1))
        rows, random = np.flatnonzero(bag.out_of_bag), bag.random[0]
        falls, votes = np.zeros((n_features, plan.n_classes)), np.empty((2, plan.n_classes))
        own, swapped = (make_trail(max_splits, plan.n_classes) for _ in range(2))
        trails, tested = (own, swapped), np.full(n_features, -1)
        _add_falls(trees, tree, matrix, plan, random, rows, voting, trails, tested, votes, falls)
        return falls, np.bincount(plan.labels[rows], minlength=plan.n_classes)

    falls, sizes = np.zeros((n_features, plan.n_classes)), np.zeros(plan.n_classes)
    tasks = range(tree_count(trees))
    for tree_falls, tree_sizes in run_in_order(measure, tasks, threads, progress, "Permuting"):
        falls += tree_falls
        sizes += tree_sizes
    return (falls / np.maximum(sizes, 1)).mean(axis=1)


@kernel
def _add_falls(
    trees: Trees,
    index: int,
    matrix: Matrix,
    plan: BagPlan,
    random: np.ndarray,
    rows: np.ndarray,
    voting: Voting,
    trails: tuple[Trail, Trail],
    tested: np.ndarray,
    votes: np.ndarray,
    falls: np.ndarray,
) -> None:
    # Only features on a row's own path can change its vote, so only those get another row's value.
    tree = tree_at(trees, index)
    for row in rows:
        label = plan.labels[row]
        votes[0, label] = 0
        n_nodes = vote_row(tree, matrix, row, (NO_SWAP, 0.0), voting, trails[0], votes[0])
        for node in trails[0].nodes[:n_nodes]:
            if tree.split[node] == LEAF:
                continue
            feature = tree.feature[tree.split[node]] + 0
            if tested[feature] == row:
                continue
            tested[feature] = row
            value = value_at(matrix, rows[below(random, len(rows))], feature)
            if value != value_at(matrix, row, feature):
                votes[1, label] = 0
                vote_row(tree, matrix, row, (feature, value), voting, trails[1], votes[1])
                falls[feature, label] += votes[0, label] - votes[1, label]
