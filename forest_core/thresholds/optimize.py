"""Choose a threshold on probabilities that the model did not train on."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from forest_core.data.labels import (
    MISSING,
    Label,
    encode_groups,
    encode_labels,
    label_text,
    positive_class,
)
from forest_core.notes import Notes, check_choice, counted
from forest_core.progress import Progress, silent
from forest_core.scoring.agreement import kappa, ratio
from forest_core.scoring.ranking import Ranking, as_probabilities, rank
from forest_core.thresholds import search as searching
from forest_core.thresholds.metrics import FALSE_NEGATIVE_COST, FALSE_POSITIVE_COST, Metric
from forest_core.thresholds.threshold import Threshold
from forest_core.thresholds.uncertainty import Uncertainty, assess

_FEW_ROWS = 10
_SIGNIFICANT = 0.025  # one side of a 95% interval


@dataclass(frozen=True, kw_only=True)
class ChosenThreshold(Threshold):
    """A threshold with the evidence for it. Matrices are [[TN, FP], [FN, TP]]."""

    metric: Metric
    search: str
    score: float  # on the rows that the cut was chosen on, and so too good
    corrected_score: float  # what to expect on new rows
    score_interval: tuple[float, float]  # 95%, for the corrected score
    value_range: tuple[float, float]  # holds the cut in 95% of resamples
    p_value: float  # how often permuted labels score as well
    warnings: tuple[str, ...]
    confusion: np.ndarray = field(repr=False, compare=False)
    confusion_at_half: np.ndarray = field(repr=False, compare=False)
    curve: pd.DataFrame = field(repr=False, compare=False)
    ranking: Ranking = field(repr=False, compare=False)

    @property
    def score_at_half(self) -> float:
        return float(self.metric(self.confusion_at_half))

    @property
    def kappa(self) -> float:
        return float(kappa(self.confusion))


def optimize_threshold(
    y: Any,
    probability: Any,
    positive: Label | None = None,
    metric: str = "kappa",
    search: str = "smooth",
    groups: Any = None,
    *,
    grid: Sequence[float] | np.ndarray | None = None,
    false_positive_cost: float = FALSE_POSITIVE_COST,
    false_negative_cost: float = FALSE_NEGATIVE_COST,
    resamples: int = 200,
    random_state: int = 0,
    progress: Progress = silent,
) -> ChosenThreshold:
    """Choose the cut with the best score, and say how far to trust it.

    Args:
        y: One label per row. Classes other than the positive one count as one.
        probability: Of the positive class, out of bag or cross-validated.
        positive: The class to find; by default the rarest.
        metric: "kappa", "mcc", "balanced_accuracy", "f1" or "cost".
        search: "smooth", "exact" or "grid".
        groups: Rows with the same value are resampled together.
        grid: The thresholds that the grid search tries; by default 0.05, 0.10, ... 0.50.
        resamples: For the corrected score and the intervals. 0 skips them.
    """
    check_choice("search", search, searching.SEARCHES)
    if resamples < 0:
        raise ValueError(f"resamples must be 0 or more, not {resamples}.")
    measure, notes = Metric(metric, false_positive_cost, false_negative_cost), Notes()
    labels, values = encode_labels(y, "the target"), as_probabilities(probability)
    if len(values) != len(labels.codes):
        raise ValueError(
            f"There are {len(values):,} probabilities for {len(labels.codes):,} labels."
        )
    known = (labels.codes != MISSING) & ~np.isnan(values)
    if not known.any():
        raise ValueError("There are no rows with both a label and a probability.")
    if not known.all():
        notes.warn(f"Left out {counted((~known).sum(), 'row')} with no label or no probability.")
    code = positive_class(labels.classes, labels.codes, positive, notes)
    is_positive, values = labels.codes[known] == code, values[known]
    _check_class_sizes(is_positive, label_text(labels.classes[code]), notes)

    def matrices_at(cuts: np.ndarray) -> np.ndarray:
        cells = searching.cells_of(cuts, is_positive, values)
        return searching.confusions(searching.count_cells(cells, len(cuts)))

    ranking = rank(is_positive, values)
    cuts = searching.grid_cuts(grid) if search == "grid" else searching.every_cut(ranking.values)
    if len(ranking.values) == 1:
        notes.warn("All probabilities are equal, so the threshold stays at 0.5.")
        cuts = np.array([0.5])
    matrices = matrices_at(cuts)
    chosen = searching.best_cut(matrices, measure, search)
    if search != "grid":
        kept = np.union1d(searching.thinned(matrices), [chosen])
        cuts, matrices, chosen = cuts[kept], matrices[kept], int(np.searchsorted(kept, chosen))
    elif len(cuts) > 1 and not matrices[:, :, 1].any():
        notes.warn("No probability reaches the grid. Use the smooth search, or a lower grid.")

    uncertainty = Uncertainty()
    if resamples:
        cells = searching.cells_of(cuts, is_positive, values)
        units = None if groups is None else encode_groups(groups, known)
        uncertainty = assess(
            cuts, cells, units, chosen, measure, search, resamples, random_state, progress
        )
    if uncertainty.p_value > max(_SIGNIFICANT, 1 / (resamples + 1)):
        notes.warn(
            f"The best cut is no better than with permuted labels (p = {uncertainty.p_value:.2f}): "
            "these probabilities may not tell the classes apart."
        )
    return ChosenThreshold(
        value=float(cuts[chosen]),
        positive=labels.classes[code],
        classes=labels.classes,
        target=y.name if isinstance(getattr(y, "name", None), str) else "y",
        label_type=labels.type,
        metric=measure,
        search=search,
        score=float(measure(matrices[chosen])),
        **vars(uncertainty),
        warnings=tuple(notes),
        confusion=matrices[chosen],
        confusion_at_half=matrices_at(np.array([0.5]))[0],
        curve=_curve(cuts[::-1], matrices[::-1], measure),
        ranking=ranking,
    )


def _check_class_sizes(is_positive: np.ndarray, name: str, notes: Notes) -> None:
    positives, negatives = int(is_positive.sum()), int((~is_positive).sum())
    if not positives or not negatives:
        raise ValueError(
            f"There is only one class to go by: {positives:,} rows with a probability are "
            f"'{name}' and {negatives:,} are not. A threshold needs both."
        )
    if min(positives, negatives) < _FEW_ROWS:
        few = counted(
            min(positives, negatives), "positive row" if positives <= negatives else "negative row"
        )
        notes.warn(f"With only {few}, the threshold and its score are very uncertain.")


def _curve(cuts: np.ndarray, matrices: np.ndarray, metric: Metric) -> pd.DataFrame:
    tn, fp, fn, tp = matrices.reshape(-1, 4).T
    return pd.DataFrame(
        {
            "threshold": cuts,
            "score": metric(matrices),
            "kappa": kappa(matrices),
            "precision": ratio(tp, tp + fp),
            "recall": ratio(tp, tp + fn),
            "specificity": ratio(tn, tn + fp),
            "true positives": tp,
            "false positives": fp,
            "true negatives": tn,
            "false negatives": fn,
        }
    )
