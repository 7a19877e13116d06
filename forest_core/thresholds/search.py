"""Find the best of a list of cuts. Cuts always run from the highest to the lowest."""

from collections.abc import Sequence

import numpy as np

from forest_core import limits
from forest_core.thresholds.metrics import Metric
from forest_core.thresholds.threshold import lowest_positive

SEARCHES = ("smooth", "grid", "exact")
PUBLISHED_GRID = (0.05, 0.5, 0.05)  # lowest, highest, step

# All in log-odds of the share of rows called positive.
_WIDTH, _NEAR_PEAK, _STEP, _THIN_STEP = 0.4, 0.03, 0.05, 0.01
_OFFSETS = np.arange(-round(4 * _WIDTH / _STEP), round(4 * _WIDTH / _STEP) + 1) * _STEP
_BELL = np.exp(-((_OFFSETS / _WIDTH) ** 2) / 2)


def even_grid(lowest: float, highest: float, step: float) -> np.ndarray:
    if not (0 <= lowest <= highest <= 1 and step > 0):
        raise ValueError("A grid needs 0 <= lowest <= highest <= 1, and a step above 0.")
    limits.check(int(min((highest - lowest) / step, 1e18)), 100_000, "steps in the grid")
    return np.arange(lowest, highest + 1e-9, step).round(12)


def grid_cuts(grid: Sequence[float] | np.ndarray | None) -> np.ndarray:
    cuts = np.unique(
        even_grid(*PUBLISHED_GRID) if grid is None else np.array(grid, float).round(12)
    )
    if not (len(cuts) and cuts[0] >= 0 and cuts[-1] <= 1):
        raise ValueError("The grid must hold thresholds from 0 to 1.")
    return cuts[::-1]


def every_cut(values: np.ndarray) -> np.ndarray:
    """One cut for each way to divide the distinct probabilities, midway between neighbours."""
    edges = np.concatenate([[1.0] if values[0] < 1 else [], values])
    return np.append((edges[:-1] + edges[1:]) / 2, values[-1])


def cells_of(cuts: np.ndarray, is_positive: np.ndarray, probability: np.ndarray) -> np.ndarray:
    """For each row, twice the number of cuts that it does not reach, plus 1 if it is positive."""
    return 2 * np.searchsorted(-lowest_positive(cuts), -probability) + is_positive


def count_cells(cells: np.ndarray, n_cuts: int, weights: np.ndarray | None = None) -> np.ndarray:
    """Negatives and positives between neighbouring cuts, (cuts + 1, 2)."""
    return np.bincount(cells, weights, 2 * n_cuts + 2).reshape(-1, 2)


def confusions(counts: np.ndarray) -> np.ndarray:
    """[[TN, FP], [FN, TP]] at each cut."""
    called = counts.cumsum(axis=0)
    return np.stack([called[-1] - called[:-1], called[:-1]], axis=-1)


def _log_odds_called(matrices: np.ndarray) -> np.ndarray:
    sides = matrices[:, 0] + matrices[:, 1] + 0.5
    return np.log(sides[:, 1] / sides[:, 0])


def thinned(matrices: np.ndarray) -> np.ndarray:
    """The places of a few thousand cuts at most, which describe the curve well enough."""
    return np.unique((_log_odds_called(matrices) / _THIN_STEP).round(), return_index=True)[1]


def best_cut(matrices: np.ndarray, metric: Metric, search: str) -> int:
    """The place of the chosen cut. A tie goes to the higher one."""
    gain = metric.sign * metric(matrices)
    if search == "grid" and metric.name != "cost":
        gain = gain.round(3)  # as published; a cost has no natural scale to round on
    flawless = (matrices[:, 0, 1] + matrices[:, 1, 0] == 0).any()
    if search != "smooth" or flawless:
        return int(gain.argmax())
    position = _log_odds_called(matrices)
    even = np.arange(position[0], position[-1] + _STEP, _STEP)
    padded = np.pad(np.interp(even, position, gain), len(_BELL) // 2, mode="edge")
    peak = even[np.convolve(padded, _BELL, mode="valid").argmax()]
    # Where tied probabilities leave no cut that near, the neighbours on both sides compete.
    first, last = np.searchsorted(position, [peak - _NEAR_PEAK, peak + _NEAR_PEAK])
    beside = int(np.searchsorted(position, peak))
    first, last = max(0, min(first, beside - 1)), max(last, beside + 1)
    return int(first + gain[first:last].argmax())
