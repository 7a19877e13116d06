"""Which rows each tree learns from. Bags are never stored: they follow from the seed."""

from typing import NamedTuple

import numpy as np

from forest_core.engine.jit import inlined, kernel
from forest_core.engine.random import below, fill_below, start_stream


class BagPlan(NamedTuple):
    seed: int
    labels: np.ndarray  # int32 class per row
    n_classes: int
    groups: np.ndarray  # uint32 per row; without a group column, each row is its own group
    stratum_start: np.ndarray  # int64: groups are numbered stratum after stratum
    balanced: bool


class Bags(NamedTuple):
    """The bags of consecutive trees."""

    draws: np.ndarray  # uint8 (trees, rows): a draw count never nears 255
    out_of_bag: np.ndarray  # bool (trees, rows): the row's whole group has no draw
    random: np.ndarray  # uint64 (trees, 1): each tree's stream, which goes on to draw features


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
        np.argsort(np.argsort(strata, kind="stable")).astype(np.uint32)[groups],
        np.concatenate([[0], np.cumsum(np.bincount(strata))]).astype(np.int64),
        sampling == "balanced",
    )


def draw_bags(plan: BagPlan, trees: range) -> Bags:
    shape = (len(trees), len(plan.labels))
    random = np.empty((len(trees), 1), np.uint64)
    bags = Bags(np.empty(shape, np.uint8), np.empty(shape, bool), random)
    picks = np.empty(plan.stratum_start[-1], np.uint32)
    group_draws = np.empty(len(picks), np.uint8)
    class_draws = np.empty((2, plan.n_classes), np.int64)
    _draw_bags(plan, trees.start, bags, picks, group_draws, class_draws)
    return bags


@kernel
def _draw_bags(
    plan: BagPlan,
    first_tree: int,
    bags: Bags,
    picks: np.ndarray,
    group_draws: np.ndarray,
    class_draws: np.ndarray,
) -> None:
    for index in range(len(bags.draws)):
        draws, out_of_bag, random = bags.draws[index], bags.out_of_bag[index], bags.random[index]
        start_stream(random, plan.seed, first_tree + index)
        _draw_groups(plan.stratum_start, random, picks, group_draws)
        for row in range(len(draws)):
            draws[row] = group_draws[plan.groups[row]]
        for row in range(len(draws)):
            out_of_bag[row] = draws[row] == 0
        if plan.balanced:
            _thin_to_rarest_class(plan.labels, draws, random, class_draws)
            group_draws[:] = 0
            for row in range(len(draws)):
                group_draws[plan.groups[row]] |= draws[row]
            for row in range(len(draws)):
                out_of_bag[row] = group_draws[plan.groups[row]] == 0


@inlined
def _draw_groups(
    stratum_start: np.ndarray, random: np.ndarray, picks: np.ndarray, group_draws: np.ndarray
) -> None:
    """Draw, with replacement, as many groups from each stratum as it holds."""
    group_draws[:] = 0
    for stratum in range(len(stratum_start) - 1):
        draws = group_draws[stratum_start[stratum] : stratum_start[stratum + 1]]
        fill_below(random, len(draws), picks[: len(draws)])
        for index in range(len(draws)):
            draws[picks[index]] += 1


@inlined
def _thin_to_rarest_class(
    labels: np.ndarray, draws: np.ndarray, random: np.ndarray, class_draws: np.ndarray
) -> None:
    unseen, wanted = class_draws[0], class_draws[1]
    unseen[:] = 0
    for row, label in enumerate(labels):
        unseen[label] += draws[row]
    fewest = 1 << 62
    for drawn in unseen:
        if 0 < drawn < fewest:
            fewest = drawn
    wanted[:] = fewest
    for row, label in enumerate(labels):
        kept = 0
        for _ in range(draws[row]):
            if below(random, unseen[label]) < wanted[label]:
                wanted[label] -= 1
                kept += 1
            unseen[label] -= 1
        draws[row] = kept
