"""Decide what kind of feature each column of a training table is."""

import pandas as pd
from pandas.api import types

from forest_core import limits
from forest_core.data.columns import Table, Vectors, row_count
from forest_core.data.labels import label_text
from forest_core.data.schema import ARRAY, FINGERPRINT, NOMINAL, NUMBER, ORDINAL, Column, Schema
from forest_core.notes import Notes, listed

_NUMERIC = ("integer", "floating", "mixed-integer-float", "boolean", "decimal", "empty")
_IDENTIFIER_SHARE = 0.6  # of distinct values; tables of compounds do repeat some


def holds_numbers(series: pd.Series) -> bool:
    return types.infer_dtype(series) in _NUMERIC or bool(series.isna().all())


def describe(table: Table, notes: Notes) -> Schema:
    if isinstance(table, Vectors):
        columns = [Column("x", ARRAY, table.values.shape[1])]
    else:
        described = {name: _describe_column(name, values) for name, values in table.items()}
        columns = [column for column in described.values() if column]
        if identifiers := [name for name, column in described.items() if not column]:
            notes.warn(
                f"Left out {listed(identifiers)}: text with a different value in nearly every "
                "row, such as ids or SMILES, gives a forest nothing to learn."
            )
    schema = Schema(tuple(columns))
    if schema.n_features == 0:
        raise ValueError(" ".join(["There is no feature column to learn from.", *notes]))
    limits.check(schema.n_features, limits.FEATURES, "features")
    limits.check(schema.n_features * row_count(table), limits.CELLS, "cells (rows x features)")
    return schema


def _describe_column(name: str, values: pd.Series | Vectors) -> Column | None:
    if isinstance(values, Vectors):
        return Column(name, FINGERPRINT, values.values.shape[1])
    categorical = isinstance(values.dtype, pd.CategoricalDtype)
    if categorical and values.cat.ordered:
        return Column(name, ORDINAL, 1, tuple(map(label_text, values.cat.categories)))
    if holds_numbers(values):
        return Column(name, NUMBER)
    if not categorical and types.infer_dtype(values) not in ("string", "mixed", "mixed-integer"):
        raise ValueError(
            f"Column '{name}' holds {types.infer_dtype(values)} values, which cannot be features. "
            "Convert it to numbers or text, or leave it out."
        )
    known = values.dropna()
    categories = sorted(set(map(label_text, known.unique())))
    repeats = len(known) - len(categories)
    if len(categories) > _IDENTIFIER_SHARE * len(known) and len(categories) > (
        20 if repeats else 9
    ):
        return None
    limits.check(len(categories), limits.CATEGORIES, f"categories in '{name}'", "Leave it out.")
    return Column(name, NOMINAL, 1, tuple(categories))
