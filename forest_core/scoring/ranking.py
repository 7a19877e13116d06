"""How well probabilities rank one class. Tied rows count as a block, so row order never matters."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from forest_core.data.labels import as_series

ENRICHMENT_SHARES = (0.01, 0.05, 0.1)


@dataclass(frozen=True)
class Ranking:
    """Running counts from the highest probability down. Both start at 0."""

    values: np.ndarray  # the distinct probabilities, descending
    true_positives: np.ndarray
    false_positives: np.ndarray

    @property
    def recall(self) -> np.ndarray:
        return self.true_positives / self.true_positives[-1]

    @property
    def false_positive_rate(self) -> np.ndarray:
        return self.false_positives / self.false_positives[-1]

    @property
    def called(self) -> np.ndarray:
        return self.true_positives + self.false_positives

    @property
    def precision(self) -> np.ndarray:
        """At each of `values`."""
        return self.true_positives[1:] / self.called[1:]

    @property
    def auc(self) -> float:
        return float(np.diff(self.false_positive_rate) @ (self.recall[1:] + self.recall[:-1]) / 2)

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.recall) @ self.precision)

    def enrichment(self, share: float) -> float:
        """How many times more positives the top `share` of rows holds than a random pick."""
        return float(np.interp(share, self.called / self.called[-1], self.recall) / share)


def rank(is_positive: np.ndarray, probability: np.ndarray) -> Ranking:
    values, block = np.unique(-probability, return_inverse=True)
    positives, negatives = (
        np.concatenate([[0], np.cumsum(np.bincount(block, weights=rows))])
        for rows in (is_positive, ~is_positive)
    )
    return Ranking(-values, positives, negatives)


def rank_classes(labels: np.ndarray, probabilities: np.ndarray) -> dict[int, Ranking]:
    """Each class but the most common against the rest, over the rows that have probabilities."""
    scored = ~np.isnan(probabilities[:, 0])
    sizes = np.bincount(labels[scored], minlength=1)
    return {
        code: rank(labels[scored] == code, probabilities[scored, code])
        for code, size in enumerate(sizes)
        if size and code != sizes.argmax()
    }


def mean_over_classes(labels: np.ndarray, probabilities: np.ndarray) -> tuple[float, float]:
    """Average precision and AUC, as means over `rank_classes`."""
    scores = [
        (each.average_precision, each.auc) for each in rank_classes(labels, probabilities).values()
    ]
    precision, auc = np.mean(scores, axis=0) if scores else (np.nan, np.nan)
    return float(precision), float(auc)


def as_probabilities(values: Any) -> np.ndarray:
    """One column of floats from 0 to 1, with NaN where one is missing."""
    series = as_series(values, "The probability of the positive class")
    try:
        probability = pd.to_numeric(series).to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise ValueError(f"Probabilities must be numbers: {error}.") from None
    if (outside := (probability < -1e-9) | (probability > 1 + 1e-9)).any():
        raise ValueError(
            f"Probabilities must lie from 0 to 1, but one is {probability[outside][0]:g}."
        )
    return probability.clip(0, 1)
