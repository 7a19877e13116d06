"""From a table to a model: the one path that nodes, command line and Python share."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from forest_core import limits
from forest_core.data.columns import Table, missing_vectors, row_count, take
from forest_core.data.describe import describe
from forest_core.data.encode import encode
from forest_core.data.labels import MISSING, Labels, encode_groups, encode_labels, label_text
from forest_core.engine.bags import plan_bags
from forest_core.engine.ensemble import GrownForest, grow_forest
from forest_core.engine.matrix import row_hashes
from forest_core.engine.permutation import permutation_importance
from forest_core.engine.training import NO_DEPTH_LIMIT, Growth, prepare
from forest_core.engine.votes import Voting
from forest_core.forest import diagnostics
from forest_core.forest.model import ForestModel
from forest_core.forest.settings import ForestSettings
from forest_core.notes import Notes, counted
from forest_core.progress import Progress, part_of, silent
from forest_core.scoring.ranking import mean_over_classes

_SEARCH_FACTORS = (1, 0.5, 2, 0.25, 4)  # in order of preference
_SEARCH_TREES = 200


def learn(
    table: Table,
    y: Any,
    settings: ForestSettings,
    *,
    target: str = "y",
    groups: Any = None,
    row_ids: Sequence[str] | None = None,
    threads: int = 1,
    progress: Progress = silent,
) -> ForestModel:
    notes = Notes()
    used, labels = usable_rows(table, y, target, notes)
    table = table if used.all() else take(table, np.flatnonzero(used))
    group_codes = None if groups is None else encode_groups(groups, used)
    diagnostics.check_bags(labels, group_codes, settings.sampling)
    schema = describe(table, notes)
    matrix = encode(table, schema).matrix
    training, n_classes = prepare(matrix), len(labels.classes)
    weights = _class_weights(labels, settings)
    voting = Voting(weights, settings.voting == "majority")

    def grow(size: int, n_trees: int, seed: int, progress: Progress) -> GrownForest:
        plan = plan_bags(labels.codes, n_classes, group_codes, settings.sampling, seed)
        depth, entropy = settings.max_depth or NO_DEPTH_LIMIT, settings.criterion == "entropy"
        growth = Growth(depth, settings.min_samples_leaf, size, entropy, weights)
        return grow_forest(training, plan, growth, voting, n_trees, threads, progress)

    size, seed, search = settings.subset_size(schema.n_features), settings.random_state, []
    if settings.max_features == "oob":
        sizes = dict.fromkeys(
            min(max(1, round(size * by)), schema.n_features) for by in _SEARCH_FACTORS
        )
        for step, tried in enumerate(sizes):
            # Other bags than the final forest's, so that it does not inherit the winner's luck.
            part = part_of(progress, 0.6 * step / len(sizes), 0.6 * (step + 1) / len(sizes))
            trial = grow(tried, min(settings.n_estimators, _SEARCH_TREES), ~seed, part)
            ranking = mean_over_classes(labels.codes, trial.oob_probabilities)
            search.append((tried, *ranking, trial.error_curve[-1, 1]))
        size = max(search, key=lambda result: result[1])[0]
        progress = part_of(progress, 0.6, 1)

    growing = 0.4 if settings.permutation_importance else 1
    grown = grow(size, settings.n_estimators, seed, part_of(progress, 0, growing))
    permuted = None
    if settings.permutation_importance:
        plan = plan_bags(labels.codes, n_classes, group_codes, settings.sampling, seed)
        part = part_of(progress, growing, 1)
        permuted = permutation_importance(grown.trees, matrix, plan, voting, threads, part)

    progress(1, "Checking the result")
    hashes = row_hashes(matrix)
    diagnostics.warn_never_out_of_bag(grown.oob_trees, notes)
    diagnostics.warn_repeated_rows(hashes, group_codes, notes)
    diagnostics.warn_giveaways(matrix, schema, labels.codes, grown.importance, notes)
    keep = settings.keep_training_rows
    return ForestModel(
        schema=schema,
        target=target,
        classes=labels.classes,
        label_type=labels.type,
        settings=settings,
        subset_size=size,
        class_weights=weights,
        trees=grown.trees,
        used_rows=used,
        labels=labels.codes.astype(np.int32),
        groups=None if group_codes is None else group_codes.astype(np.int32),
        row_hashes=hashes,
        oob_probabilities=grown.oob_probabilities,
        oob_trees=grown.oob_trees,
        importance=grown.importance,
        permutation_importance=permuted,
        error_curve=grown.error_curve,
        subset_search=np.array(sorted(search), float).reshape(-1, 4),
        warnings=tuple(notes),
        training_rows=matrix if keep else None,
        row_ids=tuple(np.array(row_ids, object)[used]) if keep and row_ids is not None else None,
    )


def check_row_count(n_rows: int) -> None:
    if n_rows == 0:
        raise ValueError("The table has no rows to learn from.")
    limits.check(n_rows, limits.TRAINING_ROWS, "rows to learn from")


def usable_rows(table: Table, y: Any, target: str, notes: Notes) -> tuple[np.ndarray, Labels]:
    """The rows that have a label and their fingerprints, and the labels of those rows."""
    check_row_count(row_count(table) or len(y))
    labels = encode_labels(y, f"the target '{target}'")
    if isinstance(table, dict) and not table:
        raise ValueError("There is no feature column to learn from.")
    if len(labels.codes) != row_count(table):
        raise ValueError(f"There are {len(labels.codes):,} labels for {row_count(table):,} rows.")
    used = labels.codes != MISSING
    if not used.all():
        notes.warn(f"Not trained on: {counted((~used).sum(), 'row')} with a missing label.")
    if (blank := used & missing_vectors(table)).any():
        notes.warn(f"Not trained on: {counted(blank.sum(), 'row')} with a missing fingerprint.")
    used &= ~blank
    present, codes = np.unique(labels.codes[used], return_inverse=True)
    classes = tuple(labels.classes[code] for code in present)
    if not classes:
        raise ValueError(" ".join(["No rows are left to learn from.", *notes]))
    if len(classes) == 1:
        raise ValueError(
            f"The target '{target}' has only one class, '{label_text(classes[0])}'. "
            "A forest needs at least two."
        )
    return used, Labels(classes, codes, labels.type)


def _class_weights(labels: Labels, settings: ForestSettings) -> np.ndarray:
    sizes = np.bincount(labels.codes)
    # Balanced bags already give every class the same weight.
    if settings.class_weight is None or settings.sampling == "balanced":
        return np.ones(len(sizes))
    return sizes.max() / sizes
