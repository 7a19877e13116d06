"""Our forest and its peers behind one interface, with the same settings and one thread."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from forest_core import ForestClassifier

Predict = Callable[[Any], np.ndarray]


@dataclass(frozen=True)
class Shape:
    trees: int
    max_depth: int | None
    subset: int
    seed: int
    min_leaf: int = 2

    def sklearn_style(self) -> dict[str, Any]:
        return {
            "n_estimators": self.trees,
            "max_depth": self.max_depth,
            "max_features": self.subset,
            "min_samples_leaf": self.min_leaf,
            "criterion": "gini",
            "random_state": self.seed,
            "n_jobs": 1,
        }


@dataclass(frozen=True)
class Peer:
    convert: Callable[[Any], Any]  # to the input that suits it; not timed
    fit: Callable[[Shape, Any, np.ndarray], Predict]


def _dense(X: Any) -> np.ndarray:
    return np.asarray(X.toarray() if sparse.issparse(X) else X, np.float32)


def _fitted(model: Any, X: Any, y: np.ndarray) -> Predict:
    model.fit(X, y)
    return lambda new: model.predict_proba(new)[:, 1]


def _ours(shape: Shape, X: Any, y: np.ndarray) -> Predict:
    return _fitted(ForestClassifier(**shape.sklearn_style(), class_weight=None), X, y)


def _our_defaults(shape: Shape, X: Any, y: np.ndarray) -> Predict:
    return _fitted(ForestClassifier(shape.trees, n_jobs=1, random_state=shape.seed), X, y)


def _sklearn(shape: Shape, X: Any, y: np.ndarray) -> Predict:
    from sklearn.ensemble import RandomForestClassifier

    return _fitted(RandomForestClassifier(**shape.sklearn_style()), X, y)


def _intelex(shape: Shape, X: Any, y: np.ndarray) -> Predict:
    from sklearnex.ensemble import RandomForestClassifier

    return _fitted(RandomForestClassifier(**shape.sklearn_style()), X, y)


def _lightgbm(shape: Shape, X: Any, y: np.ndarray) -> Predict:
    """Its gain is squared error, which for two classes is Gini. It draws without replacement."""
    from lightgbm import LGBMClassifier

    model = LGBMClassifier(
        boosting_type="rf",
        n_estimators=shape.trees,
        max_depth=shape.max_depth or -1,
        num_leaves=min(len(y) // 4, 2 ** (shape.max_depth or 13)),
        min_child_samples=shape.min_leaf,
        subsample=0.632,
        subsample_freq=1,
        feature_fraction_bynode=shape.subset / X.shape[1],
        random_state=shape.seed,
        n_jobs=1,
        verbose=-1,
    )
    return _fitted(model, X, y)


def _ydf(shape: Shape, X: dict[str, np.ndarray], y: np.ndarray) -> Predict:
    """It has no Gini, and splits by entropy."""
    import ydf

    learner = ydf.RandomForestLearner(
        label="y",
        num_trees=shape.trees,
        max_depth=shape.max_depth + 1 if shape.max_depth else -1,  # it counts the root
        min_examples=shape.min_leaf,
        num_candidate_attributes=shape.subset,
        winner_take_all=False,
        compute_oob_performances=False,
        random_seed=shape.seed,
        num_threads=1,
    )
    model = learner.train({**X, "y": y.astype(int)}, verbose=0)
    return lambda new: model.predict(new, num_threads=1)


OURS, OUR_DEFAULTS, SKLEARN_SPARSE, SKLEARN_DENSE = (
    "Ours",
    "Ours, defaults",
    "scikit-learn, sparse",
    "scikit-learn, dense",
)
PEERS = {
    OURS: Peer(lambda X: X, _ours),
    OUR_DEFAULTS: Peer(lambda X: X, _our_defaults),
    SKLEARN_SPARSE: Peer(sparse.csr_matrix, _sklearn),
    SKLEARN_DENSE: Peer(_dense, _sklearn),
    "LightGBM": Peer(lambda X: X, _lightgbm),
    "scikit-learn-intelex": Peer(_dense, _intelex),
    "YDF": Peer(lambda X: {"x": _dense(X)}, _ydf),
}
