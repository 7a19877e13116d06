"""A fitted imputer, and how it fills new rows."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from forest_core.data.columns import Columns
from forest_core.data.encode import encode
from forest_core.data.schema import Column, Schema
from forest_core.engine.matrix import Matrix, take_rows
from forest_core.engine.trees import Trees
from forest_core.progress import Progress, silent
from forest_core.proximity.correction import corrected, differences
from forest_core.proximity.donors import (
    donors_by_leaf,
    refine_new_rows,
    steady,
    typical,
)

METHODS = ("leak_free", "classic")


@dataclass(frozen=True)
class Filling:
    """New values for one column's gaps: numbers, or places in `column.categories`."""

    column: Column
    rows: np.ndarray
    values: np.ndarray
    all_whole: bool  # whether the training rows held only whole numbers

    def within(self, rows: slice) -> "Filling":
        """The part for one batch of the table, with rows counted from its start."""
        inside = slice(*np.searchsorted(self.rows, [rows.start, rows.stop]))
        return Filling(
            self.column, self.rows[inside] - rows.start, self.values[inside], self.all_whole
        )


@dataclass(frozen=True, eq=False)
class Imputer:
    """Its arrays have one row per column that is not a fingerprint."""

    schema: Schema
    method: str
    trees: Trees
    observed: np.ndarray  # (columns, donors), NaN for gaps
    leaves: np.ndarray  # (trees, donors)
    draws: np.ndarray | None  # (trees, donors), for RF-GAP weights
    precision: np.ndarray | None  # for the linear correction

    @cached_property
    def columns(self) -> list[Column]:
        return [column for column in self.schema.columns if not column.is_vector]

    @cached_property
    def n_categories(self) -> np.ndarray:
        return scalar_categories(self.schema)

    @cached_property
    def units(self) -> np.ndarray:
        return units_of(self.observed, self.schema)

    @cached_property
    def donor_values(self) -> np.ndarray:
        return steady(self.observed / self.units)

    @cached_property
    def donors(self) -> sparse.csr_matrix:
        return donors_by_leaf(self.trees, self.leaves, self.draws)

    @cached_property
    def starts(self) -> np.ndarray:
        return np.array(list(map(typical, self.donor_values, self.n_categories)))

    def fill(
        self, table: Columns, threads: int = 1, progress: Progress = silent
    ) -> tuple[list[Filling], Counter[str]]:
        """The fillings, and the number of unseen categories per column."""
        encoded = encode(table, self.schema, all_dense=True)
        # An unseen category is a gap to the trees, but it was observed and must stay.
        empty = np.array([np.asarray(pd.isna(table[column.name])) for column in self.columns])
        rows = np.flatnonzero(empty.any(axis=0))
        values = encoded.matrix.dense
        values[:, rows] = self.fill_rows(take_rows(encoded.matrix, rows), threads, progress)
        return self.fillings(values, empty), encoded.unseen

    def fill_rows(self, matrix: Matrix, threads: int, progress: Progress) -> np.ndarray:
        """The dense values of new rows with their gaps filled, in `units`."""
        if matrix.n_rows == 0:
            return matrix.dense
        own = steady(matrix.dense / self.units)
        gaps = np.isnan(own)
        matrix = matrix._replace(
            dense=np.ascontiguousarray(np.where(gaps, self.starts[:, None], own))
        )
        neighbours = refine_new_rows(
            matrix,
            gaps,
            self.trees,
            self.donors,
            lambda feature: self.donor_values[matrix.dense_index[feature]],
            threads,
            progress,
        )
        if self.precision is None:
            return matrix.dense
        found = differences(neighbours, own, self.donor_values, self.n_categories)
        return corrected(found, self.precision, matrix.dense, self.n_categories)

    def fillings(self, values: np.ndarray, empty: np.ndarray) -> list[Filling]:
        """From values in `units`. Numbers are kept within the range that was observed."""
        fillings = []
        for place, column in enumerate(self.columns):
            rows, seen = np.flatnonzero(empty[place]), self.observed[place]
            if len(rows):
                seen = seen[np.isfinite(seen)]
                filled = (values[place, rows] * self.units[place]).clip(seen.min(), seen.max())
                fillings.append(Filling(column, rows, filled, bool((seen % 1 == 0).all())))
        return fillings


def scalar_categories(schema: Schema) -> np.ndarray:
    sizes, columns = schema.n_categories(), zip(schema.columns, schema.starts, strict=False)
    return np.array([sizes[start] for column, start in columns if not column.is_vector], int)


def units_of(observed: np.ndarray, schema: Schema) -> np.ndarray:
    """A size per column, (columns, 1). Working in it makes results independent of the user's."""
    sizes = [
        typical(np.abs(values[values != 0]), 0, 1) if not n_categories else 1
        for values, n_categories in zip(observed, scalar_categories(schema), strict=True)
    ]
    return np.array(sizes, float)[:, None]
