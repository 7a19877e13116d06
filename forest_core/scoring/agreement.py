"""Scores of confusion matrices, with actual classes in rows.

Each takes a stack of matrices as well. Counts become floats first, so nothing overflows.
"""

from collections.abc import Callable

import numpy as np

_INTERVAL_DRAWS = 4000
_INTERVAL_CELLS = 4_000_000


def cross_table(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """How often each pair of codes occurs."""
    return np.bincount(rows * shape[1] + columns, minlength=shape[0] * shape[1]).reshape(shape)


def kappa(confusion: np.ndarray, disagreement: np.ndarray | None = None) -> np.ndarray:
    """Cohen's kappa; NaN where chance alone gives full agreement."""
    counts = np.asarray(confusion, float)
    weights = 1 - np.eye(counts.shape[-1]) if disagreement is None else disagreement
    actual, predicted = counts.sum(axis=-1), counts.sum(axis=-2)
    observed = (counts * weights).sum(axis=(-2, -1)) * actual.sum(axis=-1)
    by_chance = ((actual @ weights) * predicted).sum(axis=-1)
    return 1 - ratio(observed, by_chance)


def mcc(confusion: np.ndarray) -> np.ndarray:
    """Matthews' correlation; 0 where either side has one class only."""
    counts = np.asarray(confusion, float)
    actual, predicted = counts.sum(axis=-1), counts.sum(axis=-2)
    total = actual.sum(axis=-1)
    covariance = np.trace(counts, axis1=-2, axis2=-1) * total - (actual * predicted).sum(axis=-1)
    spread = (total**2 - (actual**2).sum(axis=-1)) * (total**2 - (predicted**2).sum(axis=-1))
    return np.nan_to_num(ratio(covariance, np.sqrt(np.maximum(spread, 0))))


def ratio(above: np.ndarray | float, below: np.ndarray | float) -> np.ndarray:
    """NaN where `below` is 0."""
    return above / np.where(np.equal(below, 0), np.nan, below)


def plausible_scores(
    confusion: np.ndarray, measure: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """Seeded draws of the score under a Dirichlet posterior for the matrix.

    The prior is worth two rows in all: Jeffreys' half per cell for two classes. A half in every
    cell of a larger matrix would invent enough errors to drag the score down.
    """
    size = confusion.size
    draws = max(200, min(_INTERVAL_DRAWS, _INTERVAL_CELLS // size))
    shares = np.random.default_rng(0).dirichlet(confusion.ravel() + 2 / size, draws)
    return measure(shares.reshape(draws, *confusion.shape))


def central_interval(
    draws: np.ndarray, estimate: float, tail: float = 0.025
) -> tuple[float, float]:
    """The draws without their two tails, stretched if need be to hold the estimate."""
    low, high = np.nanquantile(draws, [tail, 1 - tail])
    return float(min(low, estimate)), float(max(high, estimate))
