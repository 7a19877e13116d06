"""SplitMix64 (Steele, Lea and Flood, 2014).

Stored models recover their bags from a seed, so this stream must never change. NumPy's
generators make no such promise.
"""

import numpy as np

from forest_core.engine.jit import inlined

_STEP = np.uint64(0x9E3779B97F4A7C15)


@inlined
def scramble(word: np.uint64) -> np.uint64:
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@inlined
def start_stream(state: np.ndarray, seed: int, tree: int) -> None:
    """Give each tree a stream of its own, so that threads cannot affect it."""
    state[0] = scramble(scramble(np.uint64(seed) + _STEP) + np.uint64(tree))


@inlined
def _scaled(state: np.uint64, bound: int) -> np.uint64:
    return ((scramble(state) >> np.uint64(32)) * np.uint64(np.uint32(bound))) >> np.uint64(32)


@inlined
def below(state: np.ndarray, bound: int) -> int:
    """A number from 0 to `bound` - 1, for a bound under 2**32."""
    state[0] += _STEP
    return int(np.int64(_scaled(state[0], bound)))


@inlined
def fill_below(state: np.ndarray, bound: int, numbers: np.ndarray) -> None:
    """As if `below` were called for each of `numbers`, but in vector instructions."""
    start = state[0]
    for index in range(len(numbers)):
        numbers[index] = _scaled(start + np.uint64(index + 1) * _STEP, bound)
    state[0] = start + np.uint64(len(numbers)) * _STEP
