"""How far a chosen cut and its score can be trusted, by repeating the choice on resamples."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from forest_core.progress import Progress
from forest_core.scoring.agreement import central_interval, plausible_scores
from forest_core.thresholds.metrics import Metric
from forest_core.thresholds.search import best_cut, confusions, count_cells


@dataclass(frozen=True)
class Uncertainty:
    corrected_score: float = np.nan
    score_interval: tuple[float, float] = (np.nan, np.nan)
    value_range: tuple[float, float] = (np.nan, np.nan)
    p_value: float = np.nan


def assess(
    cuts: np.ndarray,
    cells: np.ndarray,
    groups: np.ndarray | None,
    chosen: int,
    metric: Metric,
    search: str,
    resamples: int,
    seed: int,
    progress: Progress,
) -> Uncertainty:
    random = np.random.default_rng(seed % 2**64)
    counts = count_cells(cells, len(cuts))
    observed = confusions(counts)
    scores = metric(observed)
    picks, optimism, at_chosen, as_good = [], [], [], 0
    for done, drawn in enumerate(_resamples(counts, cells, groups, resamples, random)):
        if done % 20 == 0:
            progress(done / resamples, "Resampling")
        matrices = confusions(drawn)
        pick = best_cut(matrices, metric, search)
        picks.append(pick)
        optimism.append(metric(matrices[pick]) - scores[pick])
        at_chosen.append(metric(matrices[chosen]))
        shuffled = confusions(_permuted(counts, random))
        by_chance = metric(shuffled[best_cut(shuffled, metric, search)])
        as_good += metric.sign * (by_chance - scores[chosen]) >= -1e-12

    shift = metric.sign * max(0.0, metric.sign * float(np.mean(optimism)))
    draws = plausible_scores(observed[chosen], metric)
    if groups is not None:
        # Rows of one group vary together, and so are worth fewer independent rows.
        inflation = max(1.0, float(np.var(at_chosen) / np.var(draws)))
        draws = plausible_scores(observed[chosen] / inflation, metric)
    low, high = central_interval(draws, scores[chosen])
    corrected, low, high = np.clip(np.array([scores[chosen], low, high]) - shift, *metric.bounds)
    return Uncertainty(
        float(corrected),
        (float(low), float(high)),
        central_interval(cuts[picks], cuts[chosen]),
        float((as_good + 1) / (resamples + 1)),
    )


def _resamples(
    counts: np.ndarray,
    cells: np.ndarray,
    groups: np.ndarray | None,
    resamples: int,
    random: np.random.Generator,
) -> Iterator[np.ndarray]:
    """Bootstrap counts, drawn by class so that none lacks positives or negatives."""
    if groups is None:
        for _ in range(resamples):
            yield np.column_stack([random.multinomial(n.sum(), n / n.sum()) for n in counts.T])
        return
    positives, sizes = np.bincount(groups, cells % 2), np.bincount(groups)
    kinds = (positives > 0).astype(int) + (positives == sizes)  # none, some or all positive
    strata = [np.flatnonzero(kinds == kind) for kind in np.unique(kinds)]
    for _ in range(resamples):
        drawn = np.concatenate([random.choice(stratum, len(stratum)) for stratum in strata])
        yield count_cells(cells, len(counts) - 1, np.bincount(drawn, minlength=len(sizes))[groups])


def _permuted(counts: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The counts after shuffling the labels."""
    rows = counts.sum(axis=1)
    positives = random.multivariate_hypergeometric(rows, counts[:, 1].sum())
    return np.column_stack([rows - positives, positives])
