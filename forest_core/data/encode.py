"""Turn a table into the matrix that the kernels read."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from forest_core import limits
from forest_core.data.columns import Columns, Table, Vectors, compress, missing_vectors, row_count
from forest_core.data.describe import holds_numbers
from forest_core.data.labels import label_key, label_text
from forest_core.data.schema import FINGERPRINT, Column, Schema
from forest_core.engine.matrix import Matrix, build_matrix
from forest_core.notes import counted, listed, warn


@dataclass(frozen=True)
class Encoded:
    matrix: Matrix
    no_fingerprint: np.ndarray  # bool per row
    unseen: Counter[str]  # cells per column whose category the schema does not know


def encode(table: Table, schema: Schema, all_dense: bool = False) -> Encoded:
    """`all_dense` keeps 0/1 columns as floats too, so that their cells can be changed."""
    columns = _match(table, schema)
    n_rows = row_count(columns)
    shape = (n_rows, schema.n_features)
    unseen: Counter[str] = Counter()
    blocks, bit_rows = [], {}
    dense: dict[int, np.ndarray] = {}
    for column, start in zip(schema.columns, schema.starts, strict=False):
        values = columns[column.name]
        if isinstance(values, Vectors):
            counts, positions, numbers = _split_storage(values.values, column.kind == FINGERPRINT)
            blocks.append(
                sparse.csr_matrix((counts.data, counts.indices + start, counts.indptr), shape)
            )
            dense.update(zip(positions + start, numbers, strict=True))
        elif column.categories:
            dense[start] = _category_codes(values, column)
            unseen[column.name] = int((np.isnan(dense[start]) & values.notna().to_numpy()).sum())
        else:
            numbers = _numbers(values, column.name)
            if all_dense or ((numbers != 0) & (numbers != 1)).any():
                dense[start] = numbers
            else:
                bit_rows[start] = np.flatnonzero(numbers)
        _check_number_cells(len(dense) * n_rows)
    if bit_rows or not blocks:
        rows = np.concatenate([np.zeros(0, int), *bit_rows.values()])
        features = np.repeat(
            np.array(list(bit_rows), int), [len(each) for each in bit_rows.values()]
        )
        blocks.append(sparse.csr_matrix((np.ones(len(rows), np.uint8), (rows, features)), shape))
    matrix = build_matrix(
        sum(blocks[1:], blocks[0]),
        np.array(list(dense.values()), float).reshape(len(dense), n_rows),
        np.array(list(dense), int),
        np.array(schema.n_categories()),
    )
    return Encoded(matrix, missing_vectors(columns), +unseen)


def warn_unseen(unseen: Counter[str]) -> None:
    if unseen:
        warn(
            f"Categories not seen in training were treated as missing: "
            f"{counted(unseen.total(), 'cell')} in {listed(unseen)}."
        )


def _check_number_cells(cells: int) -> None:
    limits.check(cells, limits.NUMBER_CELLS, "cells that are neither bits nor counts")


def _match(table: Table, schema: Schema) -> Columns:
    """The schema's columns: by name, or by position where either side has no names."""
    if isinstance(table, Vectors) or schema.is_array:
        table = _by_position(table if isinstance(table, Vectors) else _as_matrix(table), schema)
    if lacking := [column.name for column in schema.columns if column.name not in table]:
        raise ValueError(f"The table lacks columns that the model needs: {listed(lacking)}.")
    return {column.name: _checked(table[column.name], column) for column in schema.columns}


def _checked(values: pd.Series | Vectors, column: Column) -> pd.Series | Vectors:
    if not column.is_vector:
        if isinstance(values, Vectors):
            raise ValueError(f"Column '{column.name}' holds fingerprints, but did not in training.")
        return values
    missing = values.missing if isinstance(values, Vectors) else values.isna().to_numpy()
    if missing.all():
        return Vectors(sparse.csr_matrix((len(missing), column.width), dtype=np.uint8), missing)
    if not isinstance(values, Vectors):
        raise ValueError(f"Column '{column.name}' must hold fingerprints, as it did in training.")
    if values.values.shape[1] != column.width:
        raise ValueError(
            f"The fingerprints in '{column.name}' have length {values.values.shape[1]}, "
            f"but the model was trained on length {column.width}."
        )
    return values


def _as_matrix(columns: Columns) -> Vectors:
    parts = [
        values.values if isinstance(values, Vectors) else compress(_numbers(values, name)[:, None])
        for name, values in columns.items()
    ]
    if not parts:
        raise ValueError("The table has no feature columns.")
    return Vectors(sparse.hstack(parts, "csr"), missing_vectors(columns))


def _by_position(matrix: Vectors, schema: Schema) -> Columns:
    if matrix.values.shape[1] != schema.n_features:
        raise ValueError(
            f"X has {matrix.values.shape[1]} features, but ForestClassifier is expecting "
            f"{schema.n_features} features as input."
        )
    if len(schema.columns) == 1 and schema.columns[0].is_vector:
        return {schema.columns[0].name: matrix}
    columns: Columns = {}
    for column, start in zip(schema.columns, schema.starts, strict=False):
        part = matrix.values[:, start : start + column.width]
        if column.is_vector:
            columns[column.name] = Vectors(part, matrix.missing)
        else:
            columns[column.name] = pd.Series(
                (part.toarray() if sparse.issparse(part) else part)[:, 0]
            )
    return columns


def _numbers(series: pd.Series, name: str) -> np.ndarray:
    if not holds_numbers(series):
        raise ValueError(
            f"Column '{name}' must hold numbers, but holds '{series.dropna().iloc[0]}'."
        )
    if series.isna().all():
        return np.full(len(series), np.nan)
    return series.to_numpy(dtype=float, na_value=np.nan)


def _category_codes(series: pd.Series, column: Column) -> np.ndarray:
    codes, uniques = pd.factorize(series)
    known = {label_key(text): code for code, text in enumerate(column.categories)}
    known |= {text: code for code, text in enumerate(column.categories)}
    found = [known.get(label_text(each), known.get(label_key(each), np.nan)) for each in uniques]
    return np.array([*found, np.nan], float)[codes]


def _is_count(values: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return values.astype(np.uint8) == values


def _split_storage(
    values: Any, is_fingerprint: bool
) -> tuple[sparse.csr_matrix, np.ndarray, np.ndarray]:
    """A matrix's bits and sparse counts, and then the positions and values of its other columns."""
    n_rows, width = values.shape
    if not sparse.issparse(values):
        if not _is_count(values[:256]).all(axis=0).any():
            _check_number_cells(values.size)
            return sparse.csr_matrix(values.shape, dtype=np.uint8), np.arange(width), values.T
        values = compress(values)
    elif not values.has_canonical_format or not values.data.all():
        values = values.copy()
        values.sum_duplicates()
        values.eliminate_zeros()
    dense = np.zeros(width, bool)
    if (other := values.data != 1).any():
        if not is_fingerprint:  # a crowded column of counts is quicker to split as numbers
            dense[values.indices[other]] = True
            dense &= np.bincount(values.indices, minlength=width) > n_rows / 2
        dense[values.indices[~_is_count(values.data)]] = True
    positions = np.flatnonzero(dense)
    if not len(positions):
        return values, positions, np.empty((0, n_rows))
    _check_number_cells(len(positions) * n_rows)
    counts = values.copy()
    counts.data[dense[counts.indices]] = 0
    counts.eliminate_zeros()
    return counts, positions, values[:, positions].toarray().T
