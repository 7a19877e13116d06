"""Which rows each tree learns from. Bags are never stored: they follow from the seed."""

from typing import NamedTuple

import numpy as np

from forest_core.engine.jit import inlined, kernel
from forest_core.engine.random import below, start_stream


class BagPlan(NamedTuple):
    seed: int
    labels: np.ndarray  # int32 class per row
    n_classes: int
    groups: np.ndarray  # uint32 per row; without a group column, each row is its own group
    members: np.ndarray  # uint32: the groups, stratum after stratum
    stratum_start: np.ndarray  # int64
    balanced: bool


class Bag(NamedTuple):
    draws: np.ndarray  # uint32 per row
    out_of_bag: np.ndarray  # bool per row: its whole group has no draw
    group_draws: np.ndarray  # uint32 per group
    class_draws: np.ndarray  # int64 (2, classes), scratch
    random: np.ndarray  # the tree's random stream, which goes on to draw features


def plan_bags(
    labels: np.ndarray, n_classes: int, groups: np.ndarray | None, sampling: str, seed: int
) -> BagPlan:
    """`groups` numbers the rows' groups from 0, with no number left out."""
    groups = np.arange(len(labels)) if groups is None else groups
    strata = np.zeros(groups.max() + 1, np.int64)
    if sampling != "bootstrap":
        # A group belongs to the stratum of its rarest class, so that one is written last.
        for label in np.argsort(-np.bincount(labels), kind="stable"):
            strata[groups[labels == label]] = label
        sizes = np.bincount(strata)
        strata[sizes[strata] == 1] = sizes.argmax()  # alone in a stratum, it would always be drawn
    return BagPlan(
        int(seed),
        np.array(labels, np.int32),
        int(n_classes),
        groups.astype(np.uint32),
        np.argsort(strata, kind="stable").astype(np.uint32),
        np.concatenate([[0], np.cumsum(np.bincount(strata))]).astype(np.int64),
        sampling == "balanced",
    )


def empty_bag(plan: BagPlan) -> Bag:
    return Bag(
        np.empty(len(plan.labels), np.uint32),
        np.empty(len(plan.labels), bool),
        np.empty(len(plan.members), np.uint32),
        np.empty((2, plan.n_classes), np.int64),
        np.empty(1, np.uint64),
    )


def recover_bags(plan: BagPlan, n_trees: int) -> tuple[np.ndarray, np.ndarray]:
    """How often each tree drew each row, and whether the row was out of bag: both (trees, rows)."""
    bag = empty_bag(plan)
    draws = np.empty((n_trees, len(plan.labels)), np.uint8)  # a draw count never nears 255
    out_of_bag = np.empty(draws.shape, bool)
    for tree in range(n_trees):
        draw_bag(plan, tree, bag)
        draws[tree], out_of_bag[tree] = bag.draws, bag.out_of_bag
    return draws, out_of_bag


@kernel
def draw_bag(plan: BagPlan, tree: int, bag: Bag) -> None:
    """Draw, with replacement, as many groups from each stratum as it holds."""
    start_stream(bag.random, plan.seed, tree)
    bag.group_draws[:] = 0
    for stratum in range(len(plan.stratum_start) - 1):
        members = plan.members[plan.stratum_start[stratum] : plan.stratum_start[stratum + 1]]
        for _ in range(len(members)):
            bag.group_draws[members[below(bag.random, len(members))]] += 1
    for row, group in enumerate(plan.groups):
        bag.draws[row] = bag.group_draws[group]
        bag.out_of_bag[row] = bag.group_draws[group] == 0
    if plan.balanced:
        _thin_to_rarest_class(plan, bag)


@inlined
def _thin_to_rarest_class(plan: BagPlan, bag: Bag) -> None:
    unseen, wanted = bag.class_draws[0], bag.class_draws[1]
    unseen[:] = 0
    for row, label in enumerate(plan.labels):
        unseen[label] += bag.draws[row]
    fewest = 1 << 62
    for drawn in unseen:
        if 0 < drawn < fewest:
            fewest = drawn
    wanted[:] = fewest
    bag.group_draws[:] = 0
    for row, label in enumerate(plan.labels):
        kept = 0
        for _ in range(bag.draws[row]):
            if below(bag.random, unseen[label]) < wanted[label]:
                wanted[label] -= 1
                kept += 1
            unseen[label] -= 1
        bag.draws[row] = kept
        bag.group_draws[plan.groups[row]] += kept
    for row, group in enumerate(plan.groups):
        bag.out_of_bag[row] = bag.group_draws[group] == 0
