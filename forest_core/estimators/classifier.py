"""The forest as a scikit-learn classifier."""

import os
from dataclasses import asdict, fields, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, column_or_1d

from forest_core.atomic import write_whole
from forest_core.data.encode import Encoded, encode, warn_unseen
from forest_core.data.labels import MISSING, Label, labels_at
from forest_core.engine.predict import find_leaves
from forest_core.estimators.inputs import as_seed, as_table, as_threads
from forest_core.forest.learn import learn
from forest_core.forest.model import ForestModel
from forest_core.forest.settings import DEFAULTS, ForestSettings
from forest_core.forest.tuning import optimize_out_of_bag
from forest_core.notes import Notes
from forest_core.prediction.predictor import Predictor, check_threshold
from forest_core.progress import Progress, silent
from forest_core.proximity.pairwise import place_rows
from forest_core.storage.models import model_to_bytes
from forest_core.thresholds.optimize import ChosenThreshold
from forest_core.thresholds.threshold import Threshold


class ForestClassifier(ClassifierMixin, BaseEstimator):
    """A random forest for bits, counts, numbers, categories and gaps, in any mix.

    `X` is an array, a SciPy sparse matrix or a DataFrame. In a DataFrame, text and unordered
    categoricals are nominal, ordered categoricals are ranks, and a column of equally long boolean
    or uint8 arrays is a fingerprint.

    Args:
        n_estimators: The number of trees.
        max_features: Features drawn at each split: "sqrt", "log2", a number, a share, None for
            all, or "oob" to compare sizes around the square root out of bag.
        max_depth: None for no limit.
        min_samples_leaf: The fewest distinct rows in a leaf.
        criterion: "gini" or "entropy".
        class_weight: None, or "balanced" to give every class the same total weight.
        sampling: "bootstrap", "stratified" or "balanced" bags.
        n_jobs: Threads; -1 uses every core. Results do not depend on it.
        voting: "probability" averages the leaves' class shares, "majority" the trees' votes.
        permutation_importance: Also work out `permutation_importances_`, which takes longer.
        keep_training_rows: Store the rows in the model, as the class vote needs.

    Attributes:
        classes_: The labels, sorted.
        oob_decision_function_: Out-of-bag probabilities for each row of `X`. NaN for a row that
            was in every bag or was not trained on.
        oob_score_: Out-of-bag accuracy of the most probable class.
        feature_importances_: Impurity importance per feature; a fingerprint has one per position.
        max_features_: The subset size that was used.
        threshold_: The threshold of a loaded file, otherwise None.
    """

    def __init__(
        self,
        n_estimators: int = DEFAULTS.n_estimators,
        *,
        max_features: str | int | float | None = DEFAULTS.max_features,
        max_depth: int | None = DEFAULTS.max_depth,
        min_samples_leaf: int = DEFAULTS.min_samples_leaf,
        criterion: str = DEFAULTS.criterion,
        class_weight: str | None = DEFAULTS.class_weight,
        sampling: str = DEFAULTS.sampling,
        voting: str = DEFAULTS.voting,
        permutation_importance: bool = False,
        keep_training_rows: bool = False,
        n_jobs: int | None = -1,
        random_state: Any = DEFAULTS.random_state,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.criterion = criterion
        self.class_weight = class_weight
        self.sampling = sampling
        self.voting = voting
        self.permutation_importance = permutation_importance
        self.keep_training_rows = keep_training_rows
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None, *, progress: Progress = silent) -> Self:
        """Grow the forest. Rows with the same value in `groups` leave the bag together.

        `progress(share, message)` is called several times a second; raise from it to cancel.
        """
        values = {field.name: getattr(self, field.name) for field in fields(ForestSettings)}
        values["random_state"] = as_seed(self.random_state)
        settings = ForestSettings(**values)
        if y is None:
            raise ValueError("ForestClassifier requires y to be passed, but the target y is None.")
        table = as_table(X)
        if isinstance(y, pd.DataFrame) and y.shape[1] == 1:
            y = y.iloc[:, 0]
        elif np.asarray(y).ndim != 1:
            y = column_or_1d(y, warn=True)
        model = learn(
            table,
            y,
            settings,
            target=y.name if isinstance(getattr(y, "name", None), str) else "y",
            groups=groups,
            threads=as_threads(self.n_jobs),
            progress=progress,
        )
        return self._adopt(model, None)

    @classmethod
    def from_model(cls, model: ForestModel, threshold: Threshold | None = None) -> Self:
        return cls(**asdict(model.settings))._adopt(model, threshold)

    def _adopt(self, model: ForestModel, threshold: Threshold | None) -> Self:
        self.model_, self.threshold_ = model, threshold
        self.classes_ = np.array(model.classes)
        self.oob_decision_function_ = model.for_input_rows(model.oob_probabilities, np.nan)
        self.oob_score_ = 1 - model.oob_error
        self.feature_importances_ = model.importance
        self.permutation_importances_ = model.permutation_importance
        self.max_features_ = model.subset_size
        self.__dict__.pop("feature_names_in_", None)
        if model.schema.is_array:
            self.n_features_in_ = model.schema.n_features
        else:
            self.feature_names_in_ = np.array([each.name for each in model.schema.columns], object)
            self.n_features_in_ = len(self.feature_names_in_)
        return self

    def optimize_threshold(self, positive: Label | None = None, **options: Any) -> ChosenThreshold:
        """`optimize_threshold` on this forest's out-of-bag probabilities and groups."""
        check_is_fitted(self)
        return optimize_out_of_bag(self.model_, positive, **options)

    def predict_proba(self, X: Any, missing_values: str = "as_is") -> np.ndarray:
        """(rows, classes); NaN for a missing fingerprint. `missing_values` can be "class_vote"."""
        return self._predict(X, None, missing_values)[1]

    def predict(
        self, X: Any, threshold: Threshold | float | None = None, missing_values: str = "as_is"
    ) -> np.ndarray:
        """Labels: the most probable, or by a threshold. A plain number is for the rarest class."""
        predictor, probabilities = self._predict(X, threshold, missing_values)
        return labels_at(self.model_.classes, predictor.decide(probabilities))

    def apply(self, X: Any) -> np.ndarray:
        """Each row's leaf in each tree, (rows, trees); -1 for a missing fingerprint."""
        encoded = self._encode(X)
        leaves = find_leaves(self.model_.trees, encoded.matrix, as_threads(self.n_jobs)).T
        leaves[encoded.no_fingerprint] = MISSING
        return leaves

    def proximity(self, X: Any, oob: bool = False) -> np.ndarray:
        """For each pair of rows, the share of trees in which they reach the same leaf.

        With `oob`, a training row counts only in the trees for which it is out of bag.
        """
        encoded, threads = self._encode(X), as_threads(self.n_jobs)
        placement = place_rows(self.model_, encoded.matrix, oob, Notes(), threads)
        proximity = placement.matrix(np.arange(encoded.matrix.n_rows), threads)
        proximity[encoded.no_fingerprint] = proximity[:, encoded.no_fingerprint] = np.nan
        return proximity

    def save(
        self, path: str | os.PathLike[str], threshold: Threshold | float | None = None
    ) -> None:
        """Write the model file, with the given threshold or else with `threshold_`."""
        cut = self._as_threshold(threshold) or self.threshold_
        if cut is not None:
            check_threshold(self.model_, cut)
            # A threshold made by hand may spell the labels in another type than the model.
            cut = replace(self.model_.threshold_at(cut.value, cut), model_id=cut.model_id)
        write_whole(path, model_to_bytes(self.model_, cut))

    def _predict(
        self, X: Any, threshold: Threshold | float | None, missing_values: str
    ) -> tuple[Predictor, np.ndarray]:
        cut = self._as_threshold(threshold)
        predictor = Predictor(self.model_, cut, missing_values, as_threads(self.n_jobs))
        probabilities = predictor.probabilities(as_table(X, self.model_.schema))
        predictor.warn()
        return predictor, probabilities

    def _encode(self, X: Any) -> Encoded:
        check_is_fitted(self)
        encoded = encode(as_table(X, self.model_.schema), self.model_.schema)
        warn_unseen(encoded.unseen)
        return encoded

    def _as_threshold(self, threshold: Threshold | float | None) -> Threshold | None:
        check_is_fitted(self)
        if threshold is None or isinstance(threshold, Threshold):
            return threshold
        return self.model_.threshold_at(threshold, self.threshold_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags
