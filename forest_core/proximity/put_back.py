"""Write fillings into columns, which keep their type and their observed cells."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api import types

from forest_core.data.labels import label_key, label_text
from forest_core.proximity.imputer import Filling


def filled_series(series: pd.Series, filling: Filling) -> pd.Series:
    values = _typed_values(series, filling)
    if isinstance(series.dtype, pd.CategoricalDtype):
        series = series.cat.add_categories(
            pd.Index(values).unique().difference(series.cat.categories)
        )
    elif values.dtype == object and not types.is_string_dtype(series.dtype):
        series = series.astype(object)  # pandas gives a column of nothing but gaps the type float
    series = series.copy()
    series.iloc[filling.rows] = values
    return series


def _rounded(values: np.ndarray) -> np.ndarray:
    return np.floor(values + 0.5)


def _typed_values(series: pd.Series, filling: Filling) -> np.ndarray:
    whole = _rounded(filling.values)
    kind = types.infer_dtype(series)
    if filling.column.categories:
        texts = np.array(filling.column.categories, object)[whole.astype(int)]
        if kind == "categorical":
            own = {label_text(value): value for value in series.cat.categories}
            return np.array([own.get(text, text) for text in texts], object)
        # A column that was text in training can arrive typed, from Parquet for example.
        if kind == "boolean":
            return np.array([label_key(text) == "true" for text in texts], bool)
        return (
            pd.to_numeric(texts)
            if kind in ("integer", "floating") and series.notna().any()
            else texts
        )
    if kind == "boolean":
        return whole.astype(bool)
    if kind == "integer":
        return whole.astype(np.int64)
    if types.is_float_dtype(series.dtype):
        return filling.values.astype(getattr(series.dtype, "numpy_dtype", series.dtype))
    return filling.values.astype(str).astype(object) if kind == "string" else filling.values


def new_values(series: pd.Series, filling: Filling) -> pa.Array:
    """The values for the gaps of `series`, in its type."""
    return pa.array(_typed_values(series, filling), from_pandas=True)


def new_values_for_text(series: pd.Series, filling: Filling) -> pa.Array:
    """A text file has no types, so the training rows say whether a column holds whole numbers."""
    values = new_values(series, filling)
    is_whole = filling.all_whole and pa.types.is_floating(values.type)
    return pa.array(_rounded(filling.values)) if is_whole else values


def replace_cells(values: pa.Array, rows: np.ndarray, new: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(values.type):
        plain = replace_cells(values.dictionary_decode(), rows, new)
        categories = pc.unique(pa.concat_arrays([values.dictionary, plain.drop_null()]))
        codes = pc.index_in(plain, categories).cast(values.type.index_type)
        return pa.DictionaryArray.from_arrays(codes, categories, ordered=values.type.ordered)
    kind = new.type if pa.types.is_null(values.type) else values.type
    places = np.arange(len(values))
    places[rows] = len(values) + np.arange(len(new))
    return pa.concat_arrays([values.cast(kind), new.cast(kind, safe=False)]).take(places)


def filled_names(fillings: Sequence[Filling], n_rows: int) -> pa.Array:
    """For each row, the columns that were filled in it."""
    names = np.full(n_rows, "", object)
    for filling in fillings:
        names[filling.rows] += filling.column.name + ", "
    return pa.array([each[:-2] for each in names], pa.string())
