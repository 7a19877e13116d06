"""The methods that the study compares. Each returns its holdout calls, by the name of the cut."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from imblearn.ensemble import BalancedRandomForestClassifier
from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import RandomUnderSampler
from lightgbm import LGBMClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import cohen_kappa_score, make_scorer
from sklearn.model_selection import TunedThresholdClassifierCV, cross_val_predict

from benchmarks.assays import PUBLISHED_FOREST
from forest_core import ForestClassifier, optimize_threshold

Calls = dict[str, np.ndarray]
PUBLISHED, DEFAULTS = "Published protocol", "Our defaults"
PLAIN_PUBLISHED = "Published protocol, plain bits"
PLAIN_DEFAULTS = "Our defaults, plain bits"  # the fingerprint that `forest train --smiles` makes


@dataclass(frozen=True)
class Method:
    run: Callable[[Any, np.ndarray, Any], Calls]
    splits: int
    on_subset: bool = False
    count_simulation: bool = True


def _out_of_bag(X: Any, y: np.ndarray, new: Any, search: str = "smooth", **settings: Any) -> Calls:
    forest = ForestClassifier(n_jobs=1, **settings).fit(X, y)
    cut, probability = (
        forest.optimize_threshold(True, search=search, resamples=0),
        forest.predict_proba(new)[:, 1],
    )
    return {"0.5": probability >= 0.5, "tuned": cut.apply(probability)}


def _at_half(model: Any, X: Any, y: np.ndarray, new: Any) -> Calls:
    return {"0.5": model.fit(X, y).predict_proba(new)[:, 1] >= 0.5}


def _cross_validated(model: Any, X: Any, y: np.ndarray, new: Any) -> Calls:
    held_out = cross_val_predict(model, X, y, cv=5, method="predict_proba")[:, 1]
    cut = optimize_threshold(y, held_out, True, resamples=0)
    probability = model.fit(X, y).predict_proba(new)[:, 1]
    return {"0.5": probability >= 0.5, "tuned": cut.apply(probability)}


def _tuned_by_sklearn(X: Any, y: np.ndarray, new: Any) -> Calls:
    tuner = TunedThresholdClassifierCV(_forest(), scoring=make_scorer(cohen_kappa_score))
    return {"tuned": tuner.fit(X, y).predict(new)}


def _forest(**settings: Any) -> ForestClassifier:
    return ForestClassifier(n_jobs=1, **PUBLISHED_FOREST | settings)


def _unpruned(**settings: Any) -> Method:
    plain = {"criterion": "gini", "max_features": "sqrt", "class_weight": None}
    return Method(partial(_out_of_bag, **plain | settings), 2)


def _peer(run: Callable[..., Calls], *model: Any) -> Method:
    return Method(partial(run, *model), 1, on_subset=True)


_SKLEARN = {"n_estimators": 500, "random_state": 0, **PUBLISHED_FOREST}
METHODS = {
    PUBLISHED: Method(partial(_out_of_bag, search="grid", **PUBLISHED_FOREST), 6),
    PLAIN_PUBLISHED: Method(
        partial(_out_of_bag, search="grid", **PUBLISHED_FOREST), 6, count_simulation=False
    ),
    DEFAULTS: Method(_out_of_bag, 6),
    PLAIN_DEFAULTS: Method(_out_of_bag, 6, count_simulation=False),
    "Our defaults + class weights": Method(partial(_out_of_bag, class_weight="balanced"), 2),
    "Our defaults + 2 rows per leaf": Method(partial(_out_of_bag, min_samples_leaf=2), 2),
    "Our defaults + balanced bags": Method(partial(_out_of_bag, sampling="balanced"), 2),
    "Unpruned": _unpruned(),
    "Unpruned + entropy": _unpruned(criterion="entropy"),
    "Unpruned + class weights": _unpruned(class_weight="balanced"),
    "Unpruned + log2 subset": _unpruned(max_features="log2"),
    "Undersampling": Method(
        partial(_at_half, make_pipeline(RandomUnderSampler(random_state=0), _forest())), 2
    ),
    "Oversampling": Method(
        partial(_at_half, make_pipeline(RandomOverSampler(random_state=0), _forest())), 2
    ),
    "Class weights": Method(partial(_at_half, _forest(class_weight="balanced")), 2),
    "SMOTE": _peer(
        _at_half, make_pipeline(SMOTE(random_state=0), RandomForestClassifier(**_SKLEARN))
    ),
    "Balanced forest (imbalanced-learn)": _peer(
        _at_half, BalancedRandomForestClassifier(**_SKLEARN)
    ),
    "TunedThresholdClassifierCV": _peer(_tuned_by_sklearn),
    "Gradient boosting": _peer(
        _cross_validated, LGBMClassifier(n_jobs=1, verbose=-1, random_state=0)
    ),
    "Logistic regression": _peer(_cross_validated, LogisticRegression(max_iter=1000)),
}
