"""Fit an imputer: grow a forest, refill the gaps by proximity, and repeat until they settle."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from forest_core import limits
from forest_core.data.columns import Columns, missing_vectors, row_count
from forest_core.data.describe import describe
from forest_core.data.encode import encode
from forest_core.data.labels import MISSING, encode_labels
from forest_core.data.schema import Schema
from forest_core.engine.bags import draw_bags, plan_bags
from forest_core.engine.ensemble import grow_forest
from forest_core.engine.matrix import Matrix, build_matrix, dense_features, sparse_part, take_rows
from forest_core.engine.predict import find_leaves
from forest_core.engine.training import NO_DEPTH_LIMIT, Growth, prepare
from forest_core.engine.trees import Trees
from forest_core.engine.votes import Voting
from forest_core.forest.learn import check_row_count
from forest_core.forest.settings import check_whole
from forest_core.notes import Notes, check_choice, counted, listed
from forest_core.progress import Progress, part_of, silent
from forest_core.proximity import correction
from forest_core.proximity.defaults import IMPUTER_ROUNDS, IMPUTER_TREES
from forest_core.proximity.donors import (
    Neighbours,
    donors_by_leaf,
    refill,
    steady,
    typical_by_class,
)
from forest_core.proximity.imputer import METHODS, Filling, Imputer, scalar_categories, units_of

_SHRINKING = 0.9


@dataclass(frozen=True)
class Imputation:
    imputer: Imputer
    fillings: list[Filling]
    n_rows: int
    gaps: dict[str, int]  # per column that could be filled
    changes: list[float]  # per round: the root mean square change of a gap, free of units
    warnings: tuple[str, ...]

    @property
    def settled(self) -> bool:
        return not self.changes or has_settled(self.changes)


def impute(
    table: Columns,
    y: Any = None,
    *,
    method: str = "leak_free",
    n_trees: int = IMPUTER_TREES,
    max_rounds: int = IMPUTER_ROUNDS,
    correct: bool = True,
    seed: int = 0,
    threads: int = 1,
    progress: Progress = silent,
) -> Imputation:
    check_choice("method", method, METHODS)
    n_trees = check_whole("n_estimators (trees)", n_trees, 1, limits.TREES)
    max_rounds = check_whole("max_rounds", max_rounds, 1)
    if not table:
        raise ValueError("There is no feature column to fill.")
    check_row_count(row_count(table))
    notes, classic = Notes(), method == "classic"
    used, labels = _labelled_rows(y, row_count(table), classic, notes)
    schema, whole = _fillable(table, used, notes)
    matrix = take_rows(whole, np.flatnonzero(used))
    observed, n_categories = matrix.dense, scalar_categories(schema)
    own = steady(observed / units_of(observed, schema))
    gaps, spreads = np.isnan(own), np.array([*map(correction.spread, own)])[:, None]
    start_classes = labels if classic and labels is not None else np.zeros(matrix.n_rows, int)
    starts = [
        typical_by_class(*each, start_classes)[start_classes]
        for each in zip(own, n_categories, strict=True)
    ]
    matrix = matrix._replace(dense=np.ascontiguousarray(np.where(gaps, starts, own)))

    changes: list[float] = []
    random = np.random.default_rng(seed % 2**64)
    while True:
        # Most tables settle in a few rounds, so each round gets a share of what is left.
        part = part_of(progress, 1 - 0.7 ** len(changes), 1 - 0.7 ** (len(changes) + 1))
        trees, draws, out_of_bag = _grow(matrix, labels, n_trees, random, threads, part)
        leaves = find_leaves(trees, matrix, threads, part_of(part, 1, 1))
        donors = donors_by_leaf(trees, leaves, None if classic else draws)
        neighbours = Neighbours.of(trees, donors, leaves, None if classic else out_of_bag)
        if not gaps.any():
            break
        before = matrix.dense.copy()
        refill(matrix, gaps, neighbours, lambda feature: own[matrix.dense_index[feature]])
        changes.append(_change(before, matrix.dense, gaps, n_categories, spreads))
        if has_settled(changes) or len(changes) == max_rounds:
            break

    imputer = Imputer(schema, method, trees, observed, leaves, None if classic else draws, None)
    filled = matrix.dense
    if correct and not classic and correction.width_of(n_categories) <= correction.MAX_WIDTH:
        found = correction.differences(neighbours, own, own, n_categories)
        precision = correction.fit_precision(found)
        imputer = replace(imputer, precision=precision)
        filled = correction.corrected(found, precision, filled, n_categories)
    empty, values = np.isnan(whole.dense), np.empty_like(whole.dense)
    values[:, used] = filled
    values[:, ~used] = imputer.fill_rows(
        take_rows(whole, np.flatnonzero(~used)), threads, part_of(progress, 1, 1)
    )
    counts = {
        column.name: int(each.sum()) for column, each in zip(imputer.columns, empty, strict=True)
    }
    return Imputation(
        imputer, imputer.fillings(values, empty), len(used), counts, changes, tuple(notes)
    )


def has_settled(changes: list[float]) -> bool:
    """Each forest is random, so the change never reaches 0: it only stops shrinking."""
    return changes[-1] == 0 or (len(changes) > 1 and changes[-1] > _SHRINKING * changes[-2])


def _labelled_rows(
    y: Any, n_rows: int, classic: bool, notes: Notes
) -> tuple[np.ndarray, np.ndarray | None]:
    if y is None:
        if classic:
            raise ValueError(
                "The classic method starts from each row's class, so it needs a target."
            )
        return np.ones(n_rows, bool), None
    labels = encode_labels(y, "the target")
    if len(labels.codes) != n_rows:
        raise ValueError(f"There are {len(labels.codes):,} labels for {n_rows:,} rows.")
    if len(labels.classes) < 2:
        raise ValueError("The target has only one class, or none. Impute without a target.")
    used = labels.codes != MISSING
    if not used.all():
        notes.warn(
            f"Filled as new rows: {counted((~used).sum(), 'row')} with a missing label. The "
            "target itself is never filled."
        )
    if classic:
        notes.warn(
            "The classic method writes the label into the filled cells. Out-of-bag figures of a "
            "forest trained on this table will be too good; the leak-free method avoids that."
        )
    return used, labels.codes[used]


def _fillable(table: Columns, used: np.ndarray, notes: Notes) -> tuple[Schema, Matrix]:
    """The table without the columns that have no value to go by."""
    schema = describe(table, notes)
    matrix = encode(table, schema, all_dense=True).matrix
    scalars = [column for column in schema.columns if not column.is_vector]
    void = [
        column
        for column, values in zip(scalars, matrix.dense, strict=True)
        if not np.isfinite(values[used]).any()
    ]
    if len(void) == len(scalars):
        raise ValueError("There is no column of numbers or categories with a value to go by.")
    if blank := int(missing_vectors(table).sum()):
        notes.warn(f"Fingerprints are not filled; {counted(blank, 'row')} still lack theirs.")
    if not void:
        return schema, matrix
    notes.warn(f"Kept as they are, having no value at all: {listed(each.name for each in void)}.")
    schema = Schema(tuple(column for column in schema.columns if column not in void))
    return schema, encode(table, schema, all_dense=True).matrix


def _grow(
    matrix: Matrix,
    labels: np.ndarray | None,
    n_trees: int,
    random: np.random.Generator,
    threads: int,
    progress: Progress,
) -> tuple[Trees, np.ndarray, np.ndarray]:
    """A forest, and its bags for the matrix's own rows."""
    n_rows = matrix.n_rows
    if labels is None:
        matrix, labels = _with_shuffled_copy(matrix, random), np.repeat([0, 1], n_rows)
    weights = np.ones(labels.max() + 1)
    plan = plan_bags(labels, len(weights), None, "bootstrap", int(random.integers(2**62)))
    growth = Growth(NO_DEPTH_LIMIT, 1, int(len(matrix.dense_index) ** 0.5), False, weights)
    voting = Voting(weights, False)
    trees = grow_forest(prepare(matrix), plan, growth, voting, n_trees, threads, progress).trees
    draws, out_of_bag, _ = draw_bags(plan, range(n_trees))
    return trees, draws[:, :n_rows], out_of_bag[:, :n_rows]


def _with_shuffled_copy(matrix: Matrix, random: np.random.Generator) -> Matrix:
    """Trees that tell real rows from shuffled ones have to learn how the columns go together."""
    counts = sparse_part(matrix)
    counts = sparse.vstack([counts, counts[random.permutation(matrix.n_rows)]], "csr")
    dense = np.hstack([matrix.dense, random.permuted(matrix.dense, axis=1)])
    return build_matrix(counts, dense, dense_features(matrix), matrix.n_categories)


def _change(
    before: np.ndarray,
    after: np.ndarray,
    gaps: np.ndarray,
    n_categories: np.ndarray,
    spreads: np.ndarray,
) -> float:
    with np.errstate(invalid="ignore"):  # observed infinities
        moved = np.where(n_categories[:, None] > 0, before != after, (after - before) / spreads)
    return float(np.sqrt(np.mean(moved[gaps].clip(-10, 10) ** 2)))
