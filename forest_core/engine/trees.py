"""Grown trees as plain arrays.

A tree with s splits has 2s + 1 nodes. Node 0 is its root, and split i leads to nodes 2i + 1
(left) and 2i + 2 (right), so children need no pointers.
"""

from typing import NamedTuple

import numpy as np

from forest_core.engine.jit import inlined

LEAF = -1
GAPS_BOTH, GAPS_LEFT, GAPS_RIGHT = 0, 1, 2


class Tree(NamedTuple):
    split: np.ndarray  # int32 per node, or LEAF
    draws: np.ndarray  # uint32 (nodes, classes): the bag's rows that got here
    feature: np.ndarray  # uint32 per split
    cut: np.ndarray  # float64 per split: values above go right. Nominal: the offset of its set
    gap_side: np.ndarray  # uint8 per split
    sets: np.ndarray  # uint8: one bit per category, set for those that go right


class Trees(NamedTuple):
    """Many trees end to end. Each counts its nodes, splits and set offsets from its own start."""

    arrays: Tree
    split_start: np.ndarray  # int64, one more than there are trees
    set_start: np.ndarray  # int64, likewise


DTYPES = (np.int32, np.uint32, np.uint32, np.float64, np.uint8, np.uint8)


def tree_count(trees: Trees) -> int:
    return len(trees.split_start) - 1


def most_splits(trees: Trees) -> int:
    return int(np.diff(trees.split_start).max())


def node_starts(trees: Trees) -> np.ndarray:
    return 2 * trees.split_start + np.arange(len(trees.split_start))


@inlined
def tree_at(trees: Trees, index: int) -> Tree:
    first, last = trees.split_start[index], trees.split_start[index + 1]
    first_node, last_node = 2 * first + index, 2 * last + index + 1
    arrays = trees.arrays
    return Tree(
        arrays.split[first_node:last_node],
        arrays.draws[first_node:last_node],
        arrays.feature[first:last],
        arrays.cut[first:last],
        arrays.gap_side[first:last],
        arrays.sets[trees.set_start[index] : trees.set_start[index + 1]],
    )


@inlined
def set_size(n_categories: int) -> int:
    return (n_categories + 7) >> 3


@inlined
def in_set(sets: np.ndarray, offset: int, category: int) -> bool:
    return (sets[offset + (category >> 3)] >> (category & 7)) & 1 == 1


@inlined
def right_share(tree: Tree, split: int) -> float:
    """How much of a row with a gap goes right."""
    if tree.gap_side[split] != GAPS_BOTH:
        return 1.0 if tree.gap_side[split] == GAPS_RIGHT else 0.0
    left = right = 0.0
    for label in range(tree.draws.shape[1]):
        left += tree.draws[2 * split + 1, label]
        right += tree.draws[2 * split + 2, label]
    return right / (left + right)


@inlined
def goes_right(tree: Tree, split: int, value: float, nominal: bool) -> bool:
    cut = tree.cut[split]
    return in_set(tree.sets, int(cut), int(value)) if nominal else value > cut


def room_for(n_trees: int, n_rows: int, n_classes: int, max_categories: int) -> Tree:
    """Space for the largest trees possible. Pages that stay untouched cost no memory."""
    splits = n_trees * n_rows
    nodes = 2 * splits + n_trees
    shapes = (nodes, (nodes, n_classes), splits, splits, splits, splits * -(-max_categories // 8))
    return Tree(*(np.empty(shape, dtype) for shape, dtype in zip(shapes, DTYPES, strict=True)))


def compact_copy(trees: Trees) -> Trees:
    """Without the room that the trees did not use."""
    splits, nodes = trees.split_start[-1], node_starts(trees)[-1]
    used = (nodes, nodes, splits, splits, splits, trees.set_start[-1])
    arrays = (array[:length].copy() for array, length in zip(trees.arrays, used, strict=True))
    return trees._replace(arrays=Tree(*arrays))


class TreeCollector:
    """Joins batches of trees. Growing byte arrays avoids holding a large forest twice."""

    def __init__(self, n_classes: int) -> None:
        self._n_classes = n_classes
        self._buffers = [bytearray() for _ in Tree._fields]
        self._split_start, self._set_start = [0], [0]

    def add(self, batch: Trees) -> None:
        for buffer, array in zip(self._buffers, batch.arrays, strict=True):
            buffer += array.data
        self._split_start.extend(batch.split_start[1:] + self._split_start[-1])
        self._set_start.extend(batch.set_start[1:] + self._set_start[-1])

    def finish(self) -> Trees:
        arrays = Tree(*map(np.frombuffer, self._buffers, DTYPES))
        return Trees(
            arrays._replace(draws=arrays.draws.reshape(-1, self._n_classes)),
            np.array(self._split_start, np.int64),
            np.array(self._set_start, np.int64),
        )
