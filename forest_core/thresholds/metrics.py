"""What a threshold can be chosen by."""

from dataclasses import dataclass

import numpy as np

from forest_core.notes import check_choice
from forest_core.scoring.agreement import kappa, mcc, ratio

TITLES = {
    "kappa": "Cohen's kappa",
    "mcc": "MCC",
    "balanced_accuracy": "Balanced accuracy",
    "f1": "F1",
    "cost": "Cost per row",
}
FALSE_POSITIVE_COST, FALSE_NEGATIVE_COST = 1.0, 10.0


@dataclass(frozen=True)
class Metric:
    name: str
    false_positive_cost: float = FALSE_POSITIVE_COST
    false_negative_cost: float = FALSE_NEGATIVE_COST

    def __post_init__(self) -> None:
        check_choice("metric", self.name, TITLES)
        costs = (self.false_positive_cost, self.false_negative_cost)
        if self.name == "cost" and not all(0 < cost < np.inf for cost in costs):
            raise ValueError(f"Both costs must be above 0, not {costs[0]} and {costs[1]}.")

    @property
    def title(self) -> str:
        return TITLES[self.name]

    @property
    def sign(self) -> int:
        """-1 where lower is better."""
        return -1 if self.name == "cost" else 1

    @property
    def bounds(self) -> tuple[float, float]:
        if self.name == "cost":
            return 0, max(self.false_positive_cost, self.false_negative_cost)
        return -1 if self.name in ("kappa", "mcc") else 0, 1

    def __call__(self, confusion: np.ndarray) -> np.ndarray:
        """The score of [[TN, FP], [FN, TP]], or of a stack of such matrices."""
        if self.name in ("kappa", "mcc"):
            return kappa(confusion) if self.name == "kappa" else mcc(confusion)
        tn, fp, fn, tp = (confusion[..., actual, called] for actual, called in np.ndindex(2, 2))
        if self.name == "balanced_accuracy":
            return (ratio(tp, tp + fn) + ratio(tn, tn + fp)) / 2
        if self.name == "f1":
            return ratio(2 * tp, 2 * tp + fp + fn)
        return (self.false_positive_cost * fp + self.false_negative_cost * fn) / (tn + fp + fn + tp)
