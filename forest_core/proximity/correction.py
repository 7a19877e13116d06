"""A linear correction of the donors' means. It reads no label.

Donors resemble a row, but never match it. Where the row lies above its donors in one column, it
tends to lie above them in a correlated column too. The training rows show how those differences
go together, and a gap gets the difference that a Gaussian with that covariance expects.
"""

from dataclasses import dataclass

import numpy as np

from forest_core.proximity.donors import Neighbours, best_guess

MAX_WIDTH = 128  # numbers plus categories; each row with a gap solves a system of this size
_SHRINKAGE = 0.3  # of correlations towards 0, at the least
_LARGEST_DIFFERENCE = 4  # in standard deviations, so that one wild value cannot spread
_CELLS_PER_STEP = 4_000_000


@dataclass(frozen=True)
class Differences:
    """How rows differ from their donors. A nominal column takes one place per category."""

    means: np.ndarray  # (rows, width)
    standardised: np.ndarray  # (rows, width); NaN for a gap, or a row without donors
    units: np.ndarray  # per place
    column: np.ndarray  # per place


def spread(values: np.ndarray) -> float:
    """A standard deviation that a few wild values do not sway. Never 0."""
    observed = values[np.isfinite(values)]
    if not len(observed):
        return 1.0
    clipped = observed.clip(*np.quantile(observed, [0.02, 0.98], method="nearest"))
    size = np.abs(clipped).max() or 1
    return float(np.std(clipped / size) * size or size)


def width_of(n_categories: np.ndarray) -> int:
    return int(np.maximum(n_categories, 1).sum())


def differences(
    neighbours: Neighbours, own: np.ndarray, donors: np.ndarray, n_categories: np.ndarray
) -> Differences:
    """`own` and `donors` are observed values, (columns, rows)."""
    means, actual, units = [], [], []
    for values, donated, size in zip(own, donors, n_categories, strict=True):
        means.append(neighbours.means(donated, size, slice(None)))
        places = values[:, None] == np.arange(size) if size else values[:, None]
        actual.append(np.where(np.isfinite(values[:, None]), places, np.nan))
        units.extend([1.0] * size or [spread(donated)])
    all_means = np.hstack(means)
    standardised = ((np.hstack(actual) - all_means) / units).clip(
        -_LARGEST_DIFFERENCE, _LARGEST_DIFFERENCE
    )
    column = np.repeat(np.arange(len(own)), np.maximum(n_categories, 1))
    return Differences(all_means, standardised, np.array(units), column)


def fit_precision(found: Differences) -> np.ndarray:
    """The inverse of the differences' covariance, shrunk further where rows are few."""
    known, values = np.isfinite(found.standardised), np.nan_to_num(found.standardised)
    pairs = np.maximum(known.T @ known.astype(float), 1)
    covariance = values.T @ values / pairs
    deviation = np.sqrt(np.maximum(np.diag(covariance), 1e-9))
    scale = np.outer(deviation, deviation)
    shrinkage = max(_SHRINKAGE, len(pairs) / (len(pairs) + float(np.median(pairs))))
    # Correlations taken pair by pair need not be consistent with each other.
    strengths, axes = np.linalg.eigh(covariance / scale)
    inverse = axes / ((1 - shrinkage) * strengths.clip(0) + shrinkage) @ axes.T
    return inverse / scale


def corrected(
    found: Differences, precision: np.ndarray, last: np.ndarray, n_categories: np.ndarray
) -> np.ndarray:
    """Best guesses for every cell, (columns, rows). They mean something only for the gaps."""
    estimates, width = found.means.copy(), len(precision)
    incomplete = np.flatnonzero(np.isnan(found.standardised).any(axis=1))
    step = max(1, _CELLS_PER_STEP // width**2)
    for start in range(0, len(incomplete), step):
        rows = incomplete[start : start + step]
        unknown, values = (
            np.isnan(found.standardised[rows]),
            np.nan_to_num(found.standardised[rows]),
        )
        systems = np.where(unknown[:, :, None] & unknown[:, None, :], precision, np.eye(width))
        # Not a matrix product, whose rounding would depend on the size of the batch.
        pull = -(values[:, None, :] * precision).sum(axis=2) * unknown
        estimates[rows] += np.linalg.solve(systems, pull[:, :, None])[:, :, 0] * found.units
    return np.array(
        [
            best_guess(estimates[:, found.column == column], size, last[column])
            for column, size in enumerate(n_categories)
        ]
    )
