"""The proximity imputer as a scikit-learn transformer."""

import os
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from forest_core import limits
from forest_core.atomic import write_whole
from forest_core.data.columns import from_frame
from forest_core.data.encode import warn_unseen
from forest_core.estimators.inputs import as_matrix, as_seed, as_threads
from forest_core.progress import Progress, silent
from forest_core.proximity.defaults import IMPUTER_ROUNDS, IMPUTER_TREES
from forest_core.proximity.impute import impute
from forest_core.proximity.imputer import Filling, Imputer
from forest_core.proximity.put_back import filled_series
from forest_core.storage.imputers import imputer_to_bytes


class ProximityImputer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Fill gaps from the rows that a forest finds similar. Returns the kind of table it is given.

    Use `fit_transform` for the training rows. `transform` treats rows as new, and a training row
    would then find itself among its donors.

    Args:
        method: "leak_free", or "classic", which writes the label into the filled cells.
        n_estimators: Trees per round.
        max_rounds: Rounds stop earlier once the change no longer shrinks by a tenth.
        correction: Correct the leak-free method's means by how a row differs from its donors.

    Attributes:
        n_rounds_: The number of rounds that were run.
        changes_: How far the filled cells moved in each, in standard deviations.
    """

    def __init__(
        self,
        method: str = "leak_free",
        *,
        n_estimators: int = IMPUTER_TREES,
        max_rounds: int = IMPUTER_ROUNDS,
        correction: bool = True,
        n_jobs: int | None = -1,
        random_state: Any = 0,
    ) -> None:
        self.method = method
        self.n_estimators = n_estimators
        self.max_rounds = max_rounds
        self.correction = correction
        self.n_jobs = n_jobs
        self.random_state = random_state

    @classmethod
    def from_imputer(cls, imputer: Imputer) -> Self:
        estimator = cls(imputer.method, n_estimators=len(imputer.leaves))
        estimator.imputer_ = imputer
        return estimator

    def fit(self, X: Any, y: Any = None, *, progress: Progress = silent) -> Self:
        self.fit_transform(X, y, progress=progress)
        return self

    def fit_transform(self, X: Any, y: Any = None, *, progress: Progress = silent) -> Any:
        """Without `y`, the forest learns to tell real rows from column-shuffled ones."""
        frame = _as_frame(X)
        result = impute(
            from_frame(frame),
            y,
            method=self.method,
            n_trees=self.n_estimators,
            max_rounds=self.max_rounds,
            correct=self.correction,
            seed=as_seed(self.random_state),
            threads=as_threads(self.n_jobs),
            progress=progress,
        )
        self.imputer_, self.changes_, self.n_rounds_ = (
            result.imputer,
            result.changes,
            len(result.changes),
        )
        self.n_features_in_ = frame.shape[1]
        self.__dict__.pop("feature_names_in_", None)
        if all(isinstance(name, str) for name in frame.columns):
            self.feature_names_in_ = np.array(frame.columns, object)
        return _filled_like(X, frame, result.fillings)

    def transform(self, X: Any) -> Any:
        """Fill new rows. No label is read, and a row fares the same alone as in a batch."""
        check_is_fitted(self)
        frame = _as_frame(X)
        if not isinstance(X, pd.DataFrame) and hasattr(self, "n_features_in_"):
            if frame.shape[1] != self.n_features_in_:
                raise ValueError(
                    f"X has {frame.shape[1]} features, but ProximityImputer is expecting "
                    f"{self.n_features_in_} features as input."
                )
            frame.columns = getattr(self, "feature_names_in_", frame.columns)
        names = [column.name for column in self.imputer_.schema.columns]
        fillings, unseen = self.imputer_.fill(from_frame(frame, names), as_threads(self.n_jobs))
        warn_unseen(unseen)
        return _filled_like(X, frame, fillings)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the imputer. The file holds the observed values of the training rows."""
        check_is_fitted(self)
        write_whole(path, imputer_to_bytes(self.imputer_))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _as_frame(X: Any) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        return X
    values = as_matrix(X)
    limits.check(values.shape[0] * values.shape[1], limits.NUMBER_CELLS, "cells to impute")
    return pd.DataFrame(values.toarray() if sparse.issparse(values) else values)


def _filled_like(X: Any, frame: pd.DataFrame, fillings: list[Filling]) -> Any:
    filled, names = frame.copy(), {str(name): name for name in frame.columns}
    for filling in fillings:
        name = names[filling.column.name]
        filled[name] = filled_series(frame[name], filling)
    if isinstance(X, pd.DataFrame):
        return filled
    values = filled.to_numpy(copy=True)
    if not sparse.issparse(X):
        return values
    kind = sparse.csr_array if isinstance(X, sparse.sparray) else sparse.csr_matrix
    return kind(values).asformat(X.format)
