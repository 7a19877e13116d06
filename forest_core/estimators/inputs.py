"""What the estimators accept."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array, check_random_state

from forest_core.data.columns import Table, Vectors, from_frame
from forest_core.data.schema import Schema
from forest_core.engine.threads import thread_count
from forest_core.forest.settings import check_whole


def as_matrix(X: Any) -> Any:
    if isinstance(X, np.ndarray) and X.dtype == object:
        X = np.where(pd.isna(X), np.nan, X)
    values = check_array(X, accept_sparse="csr", ensure_all_finite=False, ensure_min_samples=0)
    if values.dtype == np.float16:
        values = values.astype(np.float32)  # SciPy has no sparse form for it
    return sparse.csr_matrix(values) if sparse.issparse(values) else values


def as_table(X: Any, schema: Schema | None = None) -> Table:
    if isinstance(X, pd.DataFrame):
        wanted: Iterable[str] | None = None
        if schema and not schema.is_array:
            wanted = [column.name for column in schema.columns]
        return from_frame(X, wanted)
    values = as_matrix(X)
    return Vectors(values, np.zeros(values.shape[0], bool))


def as_seed(random_state: Any) -> int:
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))


def as_threads(n_jobs: Any) -> int:
    return thread_count(None if n_jobs is None else check_whole("n_jobs", n_jobs, -1024, 1024))
