"""Compare predicted classes with actual ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from forest_core import limits
from forest_core.data.labels import (
    MISSING,
    Label,
    Labels,
    encode_labels,
    label_key,
    label_text,
    positive_class,
)
from forest_core.notes import Notes, check_choice, counted, listed
from forest_core.scoring.agreement import (
    central_interval,
    cross_table,
    kappa,
    mcc,
    plausible_scores,
    ratio,
)
from forest_core.scoring.ranking import ENRICHMENT_SHARES, Ranking, as_probabilities, rank


@dataclass(frozen=True, eq=False)
class Score:
    """A figure that cannot be worked out is NaN."""

    classes: tuple[Label, ...]
    confusion: np.ndarray  # actual classes in rows, predicted ones in columns
    weights: str | None
    kappa: float
    kappa_interval: tuple[float, float]  # 95%
    positive: Label | None  # the class that `ranking` is about
    ranking: Ranking | None
    warnings: tuple[str, ...]

    @property
    def rows(self) -> int:
        return int(self.confusion.sum())

    @property
    def accuracy(self) -> float:
        return float(ratio(np.trace(self.confusion), self.rows))

    @property
    def balanced_accuracy(self) -> float:
        return float(self.per_class["Recall"].mean())

    @property
    def mcc(self) -> float:
        return np.nan if np.isnan(self.kappa) else float(mcc(self.confusion))

    @property
    def auc(self) -> float:
        return self.ranking.auc if self.ranking else np.nan

    @property
    def average_precision(self) -> float:
        return self.ranking.average_precision if self.ranking else np.nan

    @property
    def enrichment(self) -> dict[float, float]:
        """The enrichment factor for the top 1%, 5% and 10% of rows."""
        ranking = self.ranking
        return {
            share: ranking.enrichment(share) if ranking else np.nan for share in ENRICHMENT_SHARES
        }

    @property
    def per_class(self) -> pd.DataFrame:
        """With the columns of KNIME's Scorer."""
        hits = np.diag(self.confusion)
        actual, predicted = self.confusion.sum(axis=1), self.confusion.sum(axis=0)
        true_negatives = self.rows - actual - predicted + hits
        columns = {
            "TruePositives": hits,
            "FalsePositives": predicted - hits,
            "TrueNegatives": true_negatives,
            "FalseNegatives": actual - hits,
            "Recall": ratio(hits, actual),
            "Precision": ratio(hits, predicted),
            "Sensitivity": ratio(hits, actual),
            "Specificity": ratio(true_negatives, self.rows - actual),
            "F-measure": ratio(2 * hits, actual + predicted),
        }
        return pd.DataFrame(columns, index=[label_text(label) for label in self.classes])


def score(
    actual: Any,
    predicted: Any,
    weights: str | None = None,
    *,
    order: Sequence[Label] | None = None,
    probability: Any = None,
    positive: Label | None = None,
) -> Score:
    """Cohen's kappa with its interval, the confusion matrix and more.

    Args:
        actual, predicted: One label per row. Rows where either is missing are left out.
        weights: None, "linear" or "quadratic", for classes that are grades.
        order: The grades from lowest to highest. Weights need it, unless the labels are numbers
            or `actual` is an ordered categorical.
        probability: Of the positive class. Adds AUC, average precision and enrichment.
        positive: The class that `probability` is for; by default the rarest.
    """
    check_choice("weights", weights, (None, "none", "linear", "quadratic"))
    weights, notes = None if weights == "none" else weights, Notes()
    if order is None and getattr(getattr(actual, "dtype", None), "ordered", False):
        order = list(actual.dtype.categories)
    sides = encode_labels(actual, "the actual column"), encode_labels(predicted, "the predictions")
    if len(sides[0].codes) != len(sides[1].codes):
        raise ValueError(
            f"There are {len(sides[0].codes):,} actual and {len(sides[1].codes):,} "
            "predicted labels."
        )
    classes, truth, calls = _common_classes(sides, order, notes)
    known = (truth != MISSING) & (calls != MISSING)
    if not known.all():
        notes.warn(f"Left out {counted((~known).sum(), 'row')} with a missing label or prediction.")
    size = len(classes)
    confusion = cross_table(truth[known], calls[known], (size, size))

    disagreement = _disagreement(classes, weights, ordered=order is not None)
    value, interval = float(kappa(confusion, disagreement)), (np.nan, np.nan)
    if np.isnan(value):
        reason = "both columns hold only one class" if known.any() else "there are no rows to score"
        notes.warn(f"Kappa is undefined: {reason}.")
    else:
        draws = plausible_scores(confusion, lambda shares: kappa(shares, disagreement))
        interval = central_interval(draws, value)

    ranking = None
    if probability is not None and known.any():
        code = positive_class(classes, truth, positive, notes)
        positive, ranking = classes[code], _rank_class(truth, code, probability, notes)
    return Score(classes, confusion, weights, value, interval, positive, ranking, tuple(notes))


def _common_classes(
    sides: tuple[Labels, Labels], order: Sequence[Label] | None, notes: Notes
) -> tuple[tuple[Label, ...], np.ndarray, np.ndarray]:
    """The classes of both columns, and each column's codes for them."""
    numeric = not any(isinstance(label, str) for side in sides for label in side.classes)
    mixed = numeric and sum(side.type == "bool" for side in sides) == 1
    keys = [[label_key(int(each) if mixed else each) for each in side.classes] for side in sides]
    found = dict(zip(keys[1], sides[1].classes, strict=True))
    found |= dict(zip(keys[0], sides[0].classes, strict=True))
    if keys[0] and keys[1] and not set(keys[0]) & set(keys[1]):
        notes.warn(f"The columns share no class: {listed(keys[0])} against {listed(keys[1])}.")
    if order is None:
        ordered = sorted(found, key=lambda key: found[key] if numeric else key)
    else:
        ordered = [label_key(label) for label in order]
        limits.check(len(ordered), limits.CLASSES, "grades")
        if len(set(ordered)) < len(ordered):
            raise ValueError(f"The order names a class twice: {listed(ordered)}.")
        if lacking := [key for key in found if key not in ordered]:
            raise ValueError(f"The order of the classes lacks {listed(lacking)}.")
        found = dict(zip(ordered, order, strict=True)) | found
    truth, calls = (
        np.array([*map(ordered.index, side_keys), MISSING])[side.codes]
        for side, side_keys in zip(sides, keys, strict=True)
    )
    return tuple(found[key] for key in ordered), truth, calls


def _disagreement(
    classes: Sequence[Label], weights: str | None, ordered: bool
) -> np.ndarray | None:
    if weights is None:
        return None
    if not ordered and any(isinstance(label, str) for label in classes):
        raise ValueError(
            f"Weighted kappa needs the order of the classes {listed(classes)}, lowest first."
        )
    steps = np.arange(len(classes)) if ordered else np.array(classes, float)
    return np.abs(steps[:, None] - steps) ** (1 if weights == "linear" else 2)


def _rank_class(truth: np.ndarray, code: int, probability: Any, notes: Notes) -> Ranking | None:
    values = as_probabilities(probability)
    if len(values) != len(truth):
        raise ValueError(f"There are {len(values):,} probabilities for {len(truth):,} rows.")
    known = (truth != MISSING) & ~np.isnan(values)
    if lacking := int((truth != MISSING).sum() - known.sum()):
        notes.warn(f"AUC and enrichment leave out {counted(lacking, 'row')} with no probability.")
    is_positive = truth[known] == code
    if is_positive.all() or not is_positive.any():
        notes.warn("AUC and enrichment are undefined: they need positive and negative rows.")
        return None
    return rank(is_positive, values[known])
