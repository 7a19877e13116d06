"""Splits on numbers and categories, with a learnt side for gaps.

Numbers are not sorted. Each node spreads the ranks it holds over 256 bins, which is exact when
they span no more than that. Otherwise the winning feature is searched again around its best cut.
"""

import numpy as np

from forest_core.engine.cuts import NO_CUT, Node, best_prefix, rows_in_bin
from forest_core.engine.instructions import lowest_bit
from forest_core.engine.jit import inlined
from forest_core.engine.training import (
    BINS,
    GAP_RANK,
    Growth,
    Scratch,
    Training,
    draws_in,
    label_of,
    row_of,
    tally_of,
)
from forest_core.engine.trees import GAPS_BOTH, GAPS_LEFT, GAPS_RIGHT


@inlined
def gather_ranks(
    training: Training, place: int, node: Node, scratch: Scratch
) -> tuple[bool, int, int]:
    """Copy the node's ranks. Returns whether they vary, and the lowest and highest known one."""
    node_ranks = scratch.node_ranks[: len(node.entries)]
    # A small node's whole rows stay in cache for all the splits below it; its columns would not.
    if 16 * len(node_ranks) < training.matrix.n_rows:
        for index in range(len(node_ranks)):
            node_ranks[index] = training.ranks_by_row[row_of(node.entries[index]), place]
    else:
        ranks = training.ranks[place]
        for index in range(len(node_ranks)):
            node_ranks[index] = ranks[row_of(node.entries[index])]
    low, high, past_known = np.uint32(GAP_RANK), np.uint32(0), np.uint32(0)
    for index in range(len(node_ranks)):
        rank = node_ranks[index]
        low, high = min(low, rank), max(high, rank)
        past_known = max(past_known, np.uint32(rank + 1))  # a gap wraps round to 0
    return low != high, np.int64(low), np.int64(past_known) - 1  # type: ignore[return-value]


@inlined
def _fill_bins(node: Node, scratch: Scratch, low: int, high: int, shift: int) -> int:
    """Tally the gathered ranks, clamped to `low` and `high`.

    Lists the bins in use in `scratch.sequence`, ascending from index 1, and returns the list's end.
    """
    bins, occupied = scratch.bins, scratch.occupied
    gap_bin = bins.shape[1] - 1
    places = scratch.node_bins[: len(node.entries)]
    first, last = np.uint32(low), np.uint32(high)
    for index in range(len(places)):
        rank = scratch.node_ranks[index]
        place = np.uint32(min(max(rank, first), last) - first) >> np.uint32(shift)
        places[index] = gap_bin if rank == GAP_RANK else place
    for index in range(len(places)):
        bins[label_of(node.entries[index]), places[index]] += tally_of(node.entries[index])
    n_used = 0
    if len(places) > 2 * gap_bin:
        for each in range(gap_bin + 1):
            scratch.sequence[np.uint64(n_used + 1)] = each
            n_used += rows_in_bin(bins, each) > 0
        return n_used + 1
    for filled in places:
        occupied[filled >> 6] |= 1 << (filled & 63)
    for index in range(len(occupied)):
        word = occupied[index]
        occupied[index] = 0
        while word:
            bit = lowest_bit(word)
            word ^= 1 << bit
            n_used += 1
            scratch.sequence[np.uint64(n_used)] = 64 * index + bit
    return n_used + 1


@inlined
def _clear_bins(bins: np.ndarray, used: np.ndarray) -> None:
    for label in range(len(bins)):
        for place in used:
            bins[label, place] = 0


@inlined
def best_number_cut(
    node: Node, scratch: Scratch, growth: Growth, low: int, high: int
) -> tuple[float, int, int, int, int]:
    """The best cut among the gathered ranks from `low` to `high`.

    Returns its score, the highest rank that goes left, the side for gaps, and a narrower range
    of ranks in which a better cut may hide. That range is empty if there is no such place.
    """
    shift = 0
    while (high - low) >> shift >= BINS:
        shift += 1
    bins, gap_bin = scratch.bins, scratch.bins.shape[1] - 1
    used = scratch.sequence[1 : _fill_bins(node, scratch, low, high, shift)]
    has_gaps = used[-1] == gap_bin
    n_known = len(used) - has_gaps
    best, n_left, gap_side = NO_CUT, 0, GAPS_BOTH
    scratch.sequence[0] = gap_bin  # just before `used`, so the second try starts with the gaps
    for gaps_left in range(1 + has_gaps):
        sequence = scratch.sequence[1 - gaps_left : n_known + 1]
        score, length = best_prefix(bins, sequence, scratch.side, node, growth)
        if score > best and length > gaps_left:
            best, n_left = score, length - gaps_left
            gap_side = (GAPS_LEFT if gaps_left else GAPS_RIGHT) if has_gaps else GAPS_BOTH
    last_left, first_right = used[max(n_left - 1, 0)], used[min(n_left, n_known - 1)]
    crowded = rows_in_bin(bins, last_left) + rows_in_bin(bins, first_right) > 2
    _clear_bins(bins, used)
    cut_rank = low + ((last_left + 1) << shift) - 1
    next_low = max(low, low + (last_left << shift) - 1)
    next_high = min(high, low + ((first_right + 1) << shift))
    if not (shift and crowded and 2 * (next_high - next_low) < high - low):
        next_high = next_low
    return best, cut_rank, gap_side, next_low, next_high


@inlined
def value_between(
    training: Training, place: int, node: Node, scratch: Scratch, cut_rank: int
) -> float:
    """The value to cut at: halfway, by rank, between the node's neighbours on either side."""
    below, above = 0, GAP_RANK
    for rank in scratch.node_ranks[: len(node.entries)]:
        below = max(below, rank + 0 if rank <= cut_rank else 0)
        above = min(above, rank + 0 if rank > cut_rank else GAP_RANK)
    if above == GAP_RANK:
        return np.inf  # only the gaps go right
    level = training.level_start[place] + (below + above - 1) // 2
    lower, upper = training.levels[level], training.levels[level + 1]
    middle = lower / 2 + upper / 2
    return middle if lower <= middle < upper else lower


@inlined
def _sort_by_share(used: np.ndarray, scratch: Scratch, growth: Growth, label: int) -> None:
    shares = scratch.shares
    for place in used:
        size = 0.0
        for other, weight in enumerate(growth.class_weights):
            size += weight * draws_in(scratch.bins[other, place])
        shares[place] = draws_in(scratch.bins[label, place]) / size
    step = len(used)
    while step > 1:  # Shell sort: the library sorts allocate
        step = max(1, step // 3)
        for end in range(step, len(used)):
            index, place = end, used[end]
            while index >= step and shares[used[index - step]] > shares[place]:
                used[index] = used[index - step]
                index -= step
            used[index] = place


@inlined
def best_category_set(
    node: Node, scratch: Scratch, growth: Growth, to_beat: float, goes_right: np.ndarray
) -> tuple[float, int]:
    """The best score and the side for gaps. `goes_right` is written if that beats `to_beat`.

    Categories are ordered by their share of a class, and cut like numbers. That is optimal for
    two classes (Breiman et al., 1984); with more, each class's order is tried.
    """
    bins, gap_bin = scratch.bins, scratch.bins.shape[1] - 1
    used = scratch.sequence[1 : _fill_bins(node, scratch, 0, gap_bin, 0)]
    best, gap_side = NO_CUT, GAPS_BOTH
    for label in range(1 if len(bins) == 2 else len(bins)):
        _sort_by_share(used, scratch, growth, label)
        score, n_left = best_prefix(bins, used, scratch.side, node, growth)
        if score <= max(best, to_beat):
            continue
        best, rows_left = score, 0
        for place in used[:n_left]:
            rows_left += rows_in_bin(bins, place)
        # Categories that this node has not seen go with the majority.
        majority_right = 2 * rows_left < len(node.entries)
        goes_right[:] = 255 if majority_right else 0
        for index, place in enumerate(used):
            if place == gap_bin:
                gap_side = GAPS_LEFT if index < n_left else GAPS_RIGHT
            elif (index >= n_left) != majority_right:
                goes_right[place >> 3] ^= 1 << (place & 7)
    _clear_bins(bins, used)
    return best, gap_side
