"""The learner's settings. Their defaults here are the defaults everywhere."""

import math
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from forest_core import limits
from forest_core.notes import check_choice


def check_whole(setting: str, value: Any, lowest: int, highest: int = 2**31 - 1) -> int:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not lowest <= int(value) <= highest
    ):
        raise ValueError(
            f"{setting} must be a whole number from {lowest:,} to {highest:,}, not {value!r}."
        )
    return int(value)


@dataclass
class ForestSettings:
    """Named as in `ForestClassifier`, which documents them."""

    n_estimators: int = 500
    max_features: str | int | float | None = "log2"
    max_depth: int | None = None
    min_samples_leaf: int = 1
    criterion: str = "entropy"
    class_weight: str | None = None
    sampling: str = "bootstrap"
    voting: str = "probability"
    permutation_importance: bool = False
    keep_training_rows: bool = False
    random_state: int = 0

    def __post_init__(self) -> None:
        # Values become plain Python types, as they are stored in JSON.
        self.n_estimators = check_whole("n_estimators (trees)", self.n_estimators, 1, limits.TREES)
        self.min_samples_leaf = check_whole("min_samples_leaf", self.min_samples_leaf, 1)
        self.random_state = check_whole(
            "random_state (seed)", self.random_state, -(2**31), 2**63 - 1
        )
        if self.max_depth is not None:
            self.max_depth = check_whole("max_depth", self.max_depth, 0) or None
        if isinstance(self.max_features, Integral):
            self.max_features = check_whole("max_features", self.max_features, 1)
        elif isinstance(self.max_features, Real) and 0 < float(self.max_features) <= 1:
            self.max_features = float(self.max_features)
        else:
            check_choice(
                "max_features, if no size or share,",
                self.max_features,
                ("sqrt", "log2", "oob", None),
            )
        check_choice("criterion", self.criterion, ("gini", "entropy"))
        check_choice("class_weight", self.class_weight, (None, "none", "balanced"))
        check_choice("sampling", self.sampling, ("bootstrap", "stratified", "balanced"))
        check_choice("voting", self.voting, ("probability", "majority"))
        self.class_weight = None if self.class_weight == "none" else self.class_weight
        self.permutation_importance = bool(self.permutation_importance)
        self.keep_training_rows = bool(self.keep_training_rows)

    def subset_size(self, n_features: int) -> int:
        """For "oob", where the search starts."""
        rule = self.max_features
        if isinstance(rule, str):
            size = math.log2(n_features) if rule == "log2" else math.isqrt(n_features)
        else:
            size = rule if isinstance(rule, int) else (rule or 1) * n_features
        return min(max(1, int(size)), n_features)


DEFAULTS = ForestSettings()
