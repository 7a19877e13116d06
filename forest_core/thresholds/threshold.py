"""A decision threshold, and how it is applied."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from forest_core.data.labels import (
    MISSING,
    Label,
    find_class,
    label_key,
    label_text,
    labels_at,
)
from forest_core.notes import listed
from forest_core.scoring.ranking import as_probabilities

# A probability that is the threshold but for rounding, even to 32 bits, counts as reaching it.
_ROUNDING = 1 - 1e-7


def lowest_positive(cut: Any) -> Any:
    """The lowest probability that reaches a cut."""
    return cut * _ROUNDING


@dataclass(frozen=True)
class Threshold:
    """A row is `positive` when its probability for that class is at or above `value`."""

    value: float
    positive: Label
    classes: tuple[Label, ...]
    target: str = "y"
    label_type: str = "string"
    model_id: str | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.value <= 1:
            raise ValueError(f"A threshold must lie from 0 to 1, not {self.value}.")
        if len(set(self.classes)) < max(2, len(self.classes)):
            raise ValueError(f"A threshold needs different classes, not {listed(self.classes)}.")
        find_class(self.classes, self.positive)

    def __float__(self) -> float:
        return float(self.value)

    @property
    def sides(self) -> tuple[Label, Label]:
        """The label below the threshold, and the one at or above it."""
        place = find_class(self.classes, self.positive)
        if len(self.classes) == 2:
            return self.classes[1 - place], self.classes[place]
        return f"not {label_text(self.positive)}", label_text(self.positive)

    def apply(self, probability: Any) -> np.ndarray:
        """Labels for the positive class's probabilities, or for a column per class.

        A missing probability gives None. With more than two classes, a row below the threshold
        gets the most probable other class; given one column only, it gets "not <positive>".
        """
        if np.ndim(probability) == 2:
            columns = np.column_stack(
                [as_probabilities(each) for each in np.asarray(probability).T]
            )
            if columns.shape[1] != len(self.classes):
                raise ValueError(
                    f"There are {columns.shape[1]} columns for {len(self.classes)} classes."
                )
            return labels_at(self.classes, self.decide(columns, self.classes))
        values = as_probabilities(probability)
        return labels_at(
            self.sides, np.where(np.isnan(values), MISSING, values >= lowest_positive(self.value))
        )

    def decide(self, probabilities: np.ndarray, classes: Sequence[Label]) -> np.ndarray:
        """Class codes for probabilities whose columns are `classes`."""
        positive = find_class(classes, self.positive)
        others = probabilities.copy()
        others[:, positive] = -1
        reached = probabilities[:, positive] >= lowest_positive(self.value)
        codes = np.where(reached, positive, others.argmax(axis=1))
        return np.where(np.isnan(probabilities).any(axis=1), MISSING, codes)


def check_same_classes(of_threshold: Sequence[Label], of_model: Sequence[Label]) -> None:
    if set(map(label_key, of_threshold)) != set(map(label_key, of_model)):
        raise ValueError(
            f"The threshold is for the classes {listed(map(label_text, of_threshold))}, "
            f"but the model predicts {listed(map(label_text, of_model))}."
        )
