"""Grow a forest in batches of trees, with its out-of-bag votes."""

import threading
from dataclasses import dataclass
from functools import cache

import numpy as np

from forest_core.engine.bags import BagPlan, Bags, draw_bags
from forest_core.engine.grow import grow_tree
from forest_core.engine.histograms import start_from_root
from forest_core.engine.jit import kernel
from forest_core.engine.node_rows import start_with_bag
from forest_core.engine.threads import run_in_order, spans
from forest_core.engine.training import Growth, Scratch, Training, make_scratch
from forest_core.engine.trees import Tree, TreeCollector, Trees, compact_copy, room_for, tree_at
from forest_core.engine.votes import Voting, sum_votes
from forest_core.progress import Progress

_ROWS_PER_BATCH = 1_000_000  # enough to hide the cost of a call, few enough to cancel quickly
_CURVE_POINTS = 21  # 500 trees then come up to 24 at a time: three full passes over their roots


@dataclass(frozen=True)
class GrownForest:
    trees: Trees
    oob_probabilities: np.ndarray  # NaN for a row that was in every bag
    oob_trees: np.ndarray
    importance: np.ndarray  # sums to 1, unless no tree has a split
    error_curve: np.ndarray  # rows of: trees so far, OOB error, mean OOB error of the classes


def grow_forest(
    training: Training,
    plan: BagPlan,
    growth: Growth,
    voting: Voting,
    n_trees: int,
    threads: int,
    progress: Progress,
) -> GrownForest:
    matrix, n_classes = training.matrix, plan.n_classes

    per_point = -(-n_trees // _CURVE_POINTS)
    batches = spans(n_trees, max(1, min(_ROWS_PER_BATCH // matrix.n_rows, per_point)))

    @cache
    def workspace(thread: int) -> tuple[Scratch, Tree]:
        room = room_for(len(batches[0]), matrix.n_rows, n_classes, int(matrix.n_categories.max()))
        return make_scratch(training, n_classes), room

    def grow_batch(batch: range) -> tuple[Trees, tuple[np.ndarray, ...]]:
        scratch, room = workspace(threading.get_ident())
        trees = Trees(room, *np.zeros((2, len(batch) + 1), np.int64))
        bags, gains = draw_bags(plan, batch), np.zeros(len(matrix.dense_index))
        _grow_batch(training, plan.labels, bags, growth, scratch, trees, gains)
        votes = sum_votes(trees, matrix, range(matrix.n_rows), bags.out_of_bag, voting)
        return compact_copy(trees), (votes, bags.out_of_bag.sum(axis=0, dtype=np.int32), gains)

    votes, oob_trees = np.zeros((matrix.n_rows, n_classes)), np.zeros(matrix.n_rows, np.int32)
    collector, importance, curve = TreeCollector(n_classes), np.zeros(len(matrix.dense_index)), []
    grown = run_in_order(grow_batch, batches, threads, progress, "Growing trees")
    for batch, (trees, sums) in zip(batches, grown, strict=True):
        collector.add(trees)
        for total, part in zip((votes, oob_trees, importance), sums, strict=True):
            total += part
        if batch.stop // per_point > batch.start // per_point or batch.stop == n_trees:
            curve.append((batch.stop, *_oob_errors(votes, oob_trees > 0, plan.labels)))
    with np.errstate(invalid="ignore"):
        probabilities = votes / oob_trees[:, None]
    importance /= importance.sum() or 1
    return GrownForest(collector.finish(), probabilities, oob_trees, importance, np.array(curve))


def _oob_errors(votes: np.ndarray, scored: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    if not scored.any():
        return np.nan, np.nan
    wrong = np.bincount(labels, scored & (votes.argmax(axis=1) != labels))
    rows = np.bincount(labels, scored)
    return wrong.sum() / rows.sum(), (wrong[rows > 0] / rows[rows > 0]).mean()


@kernel
def _grow_batch(
    training: Training,
    labels: np.ndarray,
    bags: Bags,
    growth: Growth,
    scratch: Scratch,
    trees: Trees,
    importance: np.ndarray,
) -> None:
    for index, random in enumerate(bags.random):
        # The tree is offered all the room it could need, and then cut to size.
        trees.split_start[index + 1] = trees.split_start[index] + len(labels)
        trees.set_start[index + 1] = len(trees.arrays.sets)
        tree = tree_at(trees, index)
        n_rows = start_with_bag(scratch, labels, bags.draws[index], tree.draws[0])
        start_from_root(training, scratch, labels, bags.draws, index, n_rows)
        splits, set_bytes = grow_tree(training, growth, scratch, n_rows, random, tree, importance)
        trees.split_start[index + 1] = trees.split_start[index] + splits
        trees.set_start[index + 1] = trees.set_start[index] + set_bytes
