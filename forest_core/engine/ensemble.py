"""Grow a forest in batches of trees, with its out-of-bag votes."""

import threading
from dataclasses import dataclass
from functools import cache

import numpy as np

from forest_core.engine.bags import Bag, BagPlan, draw_bag, empty_bag
from forest_core.engine.descend import Trail, Voting, make_trail, vote_tile
from forest_core.engine.grow import grow_tree
from forest_core.engine.instructions import LINE_WORDS
from forest_core.engine.jit import kernel
from forest_core.engine.matrix import TILE_ROWS
from forest_core.engine.threads import run_in_order, spans
from forest_core.engine.training import Growth, Scratch, Training, make_scratch
from forest_core.engine.trees import TreeCollector, Trees, room_for, tree_at
from forest_core.progress import Progress

_ROWS_PER_BATCH = 400_000  # enough to hide the cost of a call, few enough to cancel quickly
_CURVE_POINTS = 25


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

    def empty_sums() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        votes = np.zeros((matrix.n_rows, n_classes))
        return votes, np.zeros(matrix.n_rows, np.int32), np.zeros(len(matrix.dense_index))

    @cache
    def workspace(thread: int) -> tuple[Bag, Scratch, Trail]:
        trail = make_trail(2 * matrix.n_rows, n_classes)
        return empty_bag(plan), make_scratch(training, n_classes), trail

    def grow_batch(batch: range) -> tuple[Trees, tuple[np.ndarray, ...]]:
        trees = room_for(len(batch), matrix.n_rows, n_classes, int(matrix.n_categories.max()))
        sums = empty_sums()
        bag, scratch, trail = workspace(threading.get_ident())
        _grow_batch(training, plan, growth, voting, batch.start, bag, scratch, trail, trees, *sums)
        return trees, sums

    per_point = -(-n_trees // _CURVE_POINTS)
    batches = spans(n_trees, max(1, min(_ROWS_PER_BATCH // matrix.n_rows, per_point)))
    collector, totals = TreeCollector(n_classes), empty_sums()
    votes, oob_trees, importance = totals
    curve = []
    grown = run_in_order(grow_batch, batches, threads, progress, "Growing trees")
    for batch, (trees, sums) in zip(batches, grown, strict=True):
        collector.add(trees)
        for total, part in zip(totals, sums, strict=True):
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
    plan: BagPlan,
    growth: Growth,
    voting: Voting,
    first_tree: int,
    bag: Bag,
    scratch: Scratch,
    trail: Trail,
    trees: Trees,
    votes: np.ndarray,
    oob_trees: np.ndarray,
    importance: np.ndarray,
) -> None:
    matrix = training.matrix
    for index in range(len(trees.split_start) - 1):
        draw_bag(plan, first_tree + index, bag)
        # The tree is offered all the room it could need, and then cut to size.
        trees.split_start[index + 1] = trees.split_start[index] + matrix.n_rows
        trees.set_start[index + 1] = len(trees.arrays.sets)
        tree = tree_at(trees, index)
        splits, set_bytes = grow_tree(training, plan.labels, bag, growth, scratch, tree, importance)
        trees.split_start[index + 1] = trees.split_start[index] + splits
        trees.set_start[index + 1] = trees.set_start[index] + set_bytes

        for row in range(matrix.n_rows):
            oob_trees[row] += bag.out_of_bag[row]
        for first in range(0, matrix.n_rows, TILE_ROWS):
            for word in range(LINE_WORDS):
                flags, rows = bag.out_of_bag[first + 64 * word :][:64], 0
                for bit in range(len(flags)):
                    rows |= int(flags[bit]) << bit
                trail.masks[0, word] = rows
            vote_tile(tree, matrix, first, voting, trail, votes)
