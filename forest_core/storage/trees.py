"""Store trees, and prove on loading that no kernel can run off their arrays."""

from itertools import pairwise

import numpy as np

from forest_core import limits
from forest_core.data.schema import Schema
from forest_core.engine.trees import DTYPES, GAPS_RIGHT, LEAF, Tree, Trees, node_starts
from forest_core.storage.container import Arrays, require
from forest_core.storage.fields import array


def tree_arrays(trees: Trees) -> Arrays:
    return {
        **trees.arrays._asdict(),
        "split_start": trees.split_start,
        "set_start": trees.set_start,
    }


def read_trees(arrays: Arrays, schema: Schema, n_classes: int | None) -> Trees:
    split_start = array(arrays, "split_start", np.int64, None)
    set_start = array(arrays, "set_start", np.int64, len(split_start))
    require(1 < len(split_start) <= limits.TREES + 1, "number of trees")
    for starts in (split_start, set_start):
        require(starts[0] == 0 and (starts[1:] >= starts[:-1]).all(), "tree offsets")
    splits = int(split_start[-1])
    nodes = 2 * splits + len(split_start) - 1
    shapes: tuple[list[int | None], ...] = (
        [nodes],
        [nodes, n_classes],
        [splits],
        [splits],
        [splits],
        [int(set_start[-1])],
    )
    parts = zip(Tree._fields, DTYPES, shapes, strict=True)
    whole = Tree(*(array(arrays, name, dtype, *shape) for name, dtype, shape in parts))
    trees = Trees(whole, split_start, set_start)

    require((whole.feature < schema.n_features).all(), "split features")
    require((whole.gap_side <= GAPS_RIGHT).all() and not np.isnan(whole.cut).any(), "splits")
    has_rows = np.zeros(nodes, bool)
    for draws in whole.draws.T[: limits.CLASSES + 1]:
        has_rows |= draws > 0
    require(has_rows.all() and whole.draws.shape[1] <= limits.CLASSES, "class counts")
    for start, end in pairwise(node_starts(trees)):
        # Every split belongs to one node, which comes before its children. So there are no loops.
        inner = np.flatnonzero(whole.split[start:end] != LEAF)
        own = whole.split[start:end][inner]
        require(np.array_equal(np.sort(own), np.arange((end - start) // 2)), "tree structure")
        require((2 * own + 1 > inner).all(), "tree structure")
    n_categories = np.array(schema.n_categories())
    nominal = np.flatnonzero((n_categories > 0)[whole.feature])
    room = np.diff(set_start)[np.searchsorted(split_start, nominal, side="right") - 1]
    offsets, sizes = whole.cut[nominal], -(-n_categories[whole.feature[nominal]] // 8)
    require(((offsets >= 0) & (offsets + sizes <= room)).all(), "category sets")
    return trees
