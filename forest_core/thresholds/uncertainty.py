"""How far a chosen cut and its score can be trusted, by repeating the choice on resamples."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, stdtrit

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

    # The bootstrap finds only half the optimism when positives are few; holding rows out finds
    # the rest, but needs at least two of them.
    holdouts = _holdouts(counts, cells, groups, resamples, random)
    estimates = (
        0,
        float(np.mean(optimism)),
        _held_out_optimism(counts, holdouts, chosen, metric, search),
    )
    shift = metric.sign * np.nanmax(metric.sign * np.array(estimates))
    draws = plausible_scores(observed[chosen], metric)
    if groups is not None:
        # Rows of one group vary together, and so are worth fewer independent rows.
        inflation = max(1.0, float(np.var(at_chosen) / np.var(draws)))
        draws = plausible_scores(observed[chosen] / inflation, metric)
    low, high = central_interval(draws, scores[chosen])
    corrected, low, high = np.clip(np.array([scores[chosen], low, high]) - shift, *metric.bounds)
    # The best cut can lie anywhere in the gaps beside the one that a resample picked.
    beside = np.array([picks]) + ([[0]] if search == "grid" else [[-1], [1]])
    tail = _bootstrap_tail(int(counts.sum(axis=0).min()))
    ends = [central_interval(cuts.take(each, mode="clip"), cuts[chosen], tail) for each in beside]
    return Uncertainty(
        float(corrected),
        (float(low), float(high)),
        (ends[-1][0], ends[0][1]),
        float((as_good + 1) / (resamples + 1)),
    )


def _bootstrap_tail(size: int) -> float:
    """2.5%, or less for a small class, whose resamples vary too little."""
    if size < 2:
        return 0
    return float(ndtr(stdtrit(size - 1, 0.025) * np.sqrt(size / (size - 1))))


def _held_out_optimism(
    counts: np.ndarray, holdouts: Iterator[np.ndarray], chosen: int, metric: Metric, search: str
) -> float:
    """On held-out rows, the score of the cut that saw them minus that of cuts that did not."""
    pooled = np.zeros((2, 2, 2))
    for held in holdouts:
        pooled += confusions(held)[[chosen, best_cut(confusions(counts - held), metric, search)]]
    seen, unseen = metric(pooled)
    return float(seen - unseen) if pooled[0].sum(axis=1).all() else np.nan


def _holdouts(
    counts: np.ndarray,
    cells: np.ndarray,
    groups: np.ndarray | None,
    resamples: int,
    random: np.random.Generator,
) -> Iterator[np.ndarray]:
    """The counts of a fifth of each class's rows or groups, never the last one."""

    def fifth(size: int) -> int:
        return min(size - 1, int(size / 5 + random.random()))

    strata = [] if groups is None else _strata(cells, groups)
    for _ in range(resamples):
        if groups is None:
            yield np.column_stack(
                [random.multivariate_hypergeometric(n, fifth(n.sum())) for n in counts.T]
            )
        else:
            held = [
                random.choice(stratum, fifth(len(stratum)), replace=False) for stratum in strata
            ]
            yield _count_groups(held, cells, groups, len(counts) - 1)


def _strata(cells: np.ndarray, groups: np.ndarray) -> list[np.ndarray]:
    """The groups that have no, some and only positive rows."""
    positives = np.bincount(groups, cells % 2)
    kinds = (positives > 0).astype(int) + (positives == np.bincount(groups))
    return [np.flatnonzero(kinds == kind) for kind in np.unique(kinds)]


def _count_groups(
    drawn: list[np.ndarray], cells: np.ndarray, groups: np.ndarray, n_cuts: int
) -> np.ndarray:
    times = np.bincount(np.concatenate(drawn), minlength=groups.max() + 1)
    return count_cells(cells, n_cuts, times[groups])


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
    strata = _strata(cells, groups)
    for _ in range(resamples):
        drawn = [random.choice(stratum, len(stratum)) for stratum in strata]
        yield _count_groups(drawn, cells, groups, len(counts) - 1)


def _permuted(counts: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The counts after shuffling the labels."""
    rows = counts.sum(axis=1)
    positives = random.multivariate_hypergeometric(rows, counts[:, 1].sum())
    return np.column_stack([rows - positives, positives])
