"""Score cuts by Gini or entropy. A higher score is purer; only differences have a meaning."""

import math
from typing import NamedTuple

import numpy as np

from forest_core.engine.jit import inlined
from forest_core.engine.training import Growth, draws_in, rows_in

NO_CUT = -math.inf
# np.log's last digit differs between NumPy versions, and would decide ties between splits.
_X_LOG_X = np.array([draws * math.log(draws or 1) for draws in range(2048)])


class Node(NamedTuple):
    entries: np.ndarray
    draws: np.ndarray  # per class


@inlined
def _x_log_x(draws: int) -> float:
    return _X_LOG_X[draws] if 0 <= draws < len(_X_LOG_X) else draws * math.log(draws)


@inlined
def _class_term(draws: int, weight: float, entropy: bool) -> float:
    # Entropy's draws * weight * log(weight) is left out: it sums to the same for every cut.
    return weight * _x_log_x(draws) if entropy else (weight * draws) ** 2


@inlined
def _size_term(size: float) -> float:
    return _x_log_x(int(size)) if size == int(size) else size * math.log(size)


@inlined
def _combine(terms_a: float, size_a: float, terms_b: float, size_b: float, entropy: bool) -> float:
    if entropy:
        return terms_a + terms_b - _size_term(size_a) - _size_term(size_b)
    return (terms_a * size_b + terms_b * size_a) / (size_a * size_b)


@inlined
def uncut_score(node: Node, growth: Growth) -> float:
    terms = size = 0.0
    for label, weight in enumerate(growth.class_weights):
        terms += _class_term(node.draws[label], weight, growth.entropy)
        size += weight * node.draws[label]
    return terms - _size_term(size) if growth.entropy else terms / size


@inlined
def cut_score(side: np.ndarray, node: Node, growth: Growth) -> float:
    """`side` holds the draws per class on either side of the cut."""
    terms_a = size_a = terms_b = size_b = 0.0
    for label, weight in enumerate(growth.class_weights):
        other = node.draws[label] - side[label]
        terms_a += _class_term(side[label], weight, growth.entropy)
        terms_b += _class_term(other, weight, growth.entropy)
        size_a += weight * side[label]
        size_b += weight * other
    return _combine(terms_a, size_a, terms_b, size_b, growth.entropy)


@inlined
def two_class_score(tally_0: int, tally_1: int, node: Node, growth: Growth) -> float:
    """`cut_score` without the loop, for the usual case."""
    entropy, weight_0, weight_1 = growth.entropy, growth.class_weights[0], growth.class_weights[1]
    a_0, a_1 = draws_in(tally_0), draws_in(tally_1)
    b_0, b_1 = node.draws[0] - a_0, node.draws[1] - a_1
    return _combine(
        _class_term(a_0, weight_0, entropy) + _class_term(a_1, weight_1, entropy),
        weight_0 * a_0 + weight_1 * a_1,
        _class_term(b_0, weight_0, entropy) + _class_term(b_1, weight_1, entropy),
        weight_0 * b_0 + weight_1 * b_1,
        entropy,
    )


@inlined
def leaves_enough_rows(rows: int, node: Node, growth: Growth) -> bool:
    return growth.min_leaf_rows <= rows <= len(node.entries) - growth.min_leaf_rows


@inlined
def rows_in_bin(tallies: np.ndarray, place: int) -> int:
    rows = 0
    for label in range(len(tallies)):
        rows += rows_in(tallies[label, place])
    return rows


@inlined
def best_prefix(
    tallies: np.ndarray, sequence: np.ndarray, side: np.ndarray, node: Node, growth: Growth
) -> tuple[float, int]:
    """The best cut that puts the first bins of `sequence` on one side: (score, number of bins)."""
    best, length = NO_CUT, 0
    if len(side) == 2:
        tally_0 = tally_1 = 0
        for index, place in enumerate(sequence):
            tally_0 += tallies[0, place]
            tally_1 += tallies[1, place]
            if leaves_enough_rows(rows_in(tally_0 + tally_1), node, growth):
                score = two_class_score(tally_0, tally_1, node, growth)
                if score > best:
                    best, length = score, index + 1
        return best, length
    side[:] = 0
    rows = 0
    for index, place in enumerate(sequence):
        rows += rows_in_bin(tallies, place)
        for label in range(len(side)):
            side[label] += draws_in(tallies[label, place])
        if leaves_enough_rows(rows, node, growth):
            score = cut_score(side, node, growth)
            if score > best:
                best, length = score, index + 1
    return best, length
