"""The one form that tables from KNIME, files and Python all take: named series and vectors."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from forest_core import limits
from forest_core.notes import listed

_CELLS_PER_STEP = 1 << 22
_NULLABLE = {
    pa.type_for_alias(f"{kind}{bits}".lower()): pd.api.types.pandas_dtype(f"{kind}{bits}")
    for kind in ("Int", "UInt")
    for bits in (8, 16, 32, 64)
} | {pa.bool_(): pd.BooleanDtype()}


@dataclass(frozen=True)
class Vectors:
    """A column of fingerprints, or a whole matrix."""

    values: Any  # sparse.csr_matrix; for a matrix also np.ndarray
    missing: np.ndarray  # bool per row

    def __len__(self) -> int:
        return len(self.missing)


Columns = dict[str, pd.Series | Vectors]
Table = Columns | Vectors  # the latter is a matrix without column names


def row_count(table: Table) -> int:
    return len(table) if isinstance(table, Vectors) else len(next(iter(table.values()), ()))


def take(table: Table, rows: np.ndarray) -> Table:
    if isinstance(table, Vectors):
        return Vectors(table.values[rows], table.missing[rows])
    return {
        name: take(values, rows) if isinstance(values, Vectors) else values.iloc[rows]
        for name, values in table.items()
    }


def missing_vectors(table: Table) -> np.ndarray:
    """The rows that lack a fingerprint."""
    missing = np.zeros(row_count(table), bool)
    for values in [table] if isinstance(table, Vectors) else table.values():
        if isinstance(values, Vectors):
            missing |= values.missing
    return missing


def compress(rows: np.ndarray) -> sparse.csr_matrix:
    """A matrix's cells that are not zero. Several times faster than SciPy's own conversion."""
    n_rows, width = rows.shape
    step = max(1, _CELLS_PER_STEP // max(width, 1))
    parts = []
    for start in range(0, max(n_rows, 1), step):
        part = np.ascontiguousarray(rows[start : start + step])
        cells = np.flatnonzero(part if part.dtype == bool else part != 0)
        row_start = np.searchsorted(cells, np.arange(len(part) + 1) * width)
        positions = cells - np.repeat(np.arange(len(part)) * width, np.diff(row_start))
        parts.append(sparse.csr_matrix((part.ravel()[cells], positions, row_start), part.shape))
    return parts[0] if len(parts) == 1 else sparse.vstack(parts, "csr")


def common_length(name: str, lengths: Iterable[int]) -> int:
    """The one length of a column's fingerprints, or 0 if it has none."""
    found = sorted(set(lengths))
    if len(found) > 1:
        raise ValueError(
            f"The fingerprints in '{name}' differ in length: {found[0]} and {found[-1]}."
        )
    limits.check(max(found, default=0), limits.FEATURES, f"positions in '{name}'")
    return int(found[0]) if found else 0


def spread(present: sparse.csr_matrix, missing: np.ndarray) -> Vectors:
    """Vectors from the rows that are present, with empty ones where they are missing."""
    row_start = present.indptr[np.concatenate([[0], np.cumsum(~missing)])]
    parts = (present.data.astype(np.uint8, copy=False), present.indices, row_start)
    return Vectors(sparse.csr_matrix(parts, (len(missing), present.shape[1])), missing)


def _join_vectors(name: str, parts: Sequence[Vectors]) -> Vectors:
    filled = [part.values[~part.missing] for part in parts if not part.missing.all()]
    common_length(name, (values.shape[1] for values in filled))
    present = sparse.vstack(filled, "csr") if filled else sparse.csr_matrix((0, 0))
    return spread(present, np.concatenate([np.zeros(0, bool), *(part.missing for part in parts)]))


def join_columns(parts: Sequence[Columns]) -> Columns:
    """The batches of a table, end to end."""
    joined: Columns = {}
    for name, first in parts[0].items():
        pieces = [part[name] for part in parts]
        joined[name] = (
            _join_vectors(name, pieces)
            if isinstance(first, Vectors)
            else pd.concat(pieces, ignore_index=True)
        )
    return joined


def _fingerprints(name: str, series: pd.Series) -> Vectors:
    missing = series.isna().to_numpy()
    cells = series.to_numpy()[~missing]
    if not all(isinstance(cell, np.ndarray | list) for cell in cells):
        raise ValueError(f"Column '{name}' mixes fingerprints with other values.")
    step = max(1, _CELLS_PER_STEP // max(1, common_length(name, map(len, cells))))
    parts = []
    for start in range(0, len(cells), step):
        rows = np.array(cells[start : start + step].tolist())
        if rows.ndim != 2 or rows.dtype.kind not in "bui" or (rows.astype(np.uint8) != rows).any():
            raise ValueError(f"The arrays in '{name}' must hold booleans, or counts from 0 to 255.")
        parts.append(compress(rows))
    return spread(sparse.vstack(parts, "csr"), missing)


def from_series(name: str, series: pd.Series) -> pd.Series | Vectors:
    if series.dtype == object:
        first = series.iloc[series.notna().argmax()] if len(series) else None
        if isinstance(first, np.ndarray | list):
            return _fingerprints(name, series)
    return series


def check_unique(names: Iterable[str]) -> None:
    index = pd.Index(names)
    if index.has_duplicates:
        raise ValueError(f"Column names occur twice: {listed(index[index.duplicated()].unique())}.")


def from_frame(frame: pd.DataFrame, wanted: Iterable[str] | None = None) -> Columns:
    """The frame's columns, or those of them that are wanted."""
    names = [str(name) for name in frame.columns]
    check_unique(names)
    chosen = set(names if wanted is None else wanted)
    return {
        name: from_series(name, series)
        for name, (_, series) in zip(names, frame.items(), strict=True)
        if name in chosen
    }


def arrow_series(values: pa.Array | pa.ChunkedArray) -> pd.Series:
    """Integers and booleans stay what they are, also where cells are missing."""
    return values.to_pandas(types_mapper=_NULLABLE.get)
