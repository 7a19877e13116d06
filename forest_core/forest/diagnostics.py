"""Signs that a forest's out-of-bag figures cannot be trusted."""

import numpy as np

from forest_core.data.labels import Labels, label_text
from forest_core.data.schema import Schema
from forest_core.engine.matrix import Matrix, feature_values
from forest_core.notes import Notes, counted, listed
from forest_core.scoring.agreement import cross_table, kappa

_REPEATED_SHARE = 0.02  # below this, repeats (stereoisomers, say) hardly move a figure
_SUSPECTS = 10  # a feature that gives the label away is among the most important
_GIVEAWAY_KAPPA = 0.97
_GIVEAWAY_ROWS = 5  # with a smaller class, some feature fits by chance


def check_bags(labels: Labels, groups: np.ndarray | None, sampling: str) -> None:
    if groups is not None and groups.max() == 0:
        raise ValueError("All rows are in one group, so none could ever be out of bag.")
    if sampling == "bootstrap":
        return
    for code, label in enumerate(labels.classes):
        rows = np.flatnonzero(labels.codes == code)
        if len(rows) == 1 or (groups is not None and len(np.unique(groups[rows])) == 1):
            where = "has only one row" if len(rows) == 1 else "lies within one group"
            raise ValueError(
                f"Class '{label_text(label)}' {where}, so with {sampling} bags it could never be "
                "out of bag. Use bootstrap bags, or leave the class out."
            )


def warn_never_out_of_bag(oob_trees: np.ndarray, notes: Notes) -> None:
    if never := int((oob_trees == 0).sum()):
        notes.warn(
            f"{counted(never, 'row')} never left the bag, so the out-of-bag figures leave them "
            "out. Grow more trees."
        )


def warn_repeated_rows(hashes: np.ndarray, groups: np.ndarray | None, notes: Notes) -> None:
    _, first, twin = np.unique(hashes, return_index=True, return_inverse=True)
    units = np.arange(len(hashes)) if groups is None else groups
    repeats = int((units != units[first[twin]]).sum())
    if repeats > _REPEATED_SHARE * len(hashes):
        notes.warn(
            f"{counted(repeats, 'row')} of {len(hashes):,} have the same features as an earlier "
            "row. Repeated rows inflate out-of-bag figures: if they are the same sample or "
            "compound, merge them or give them one value in a group column."
        )


def warn_giveaways(
    matrix: Matrix, schema: Schema, labels: np.ndarray, importance: np.ndarray, notes: Notes
) -> None:
    if np.bincount(labels).min() < _GIVEAWAY_ROWS:
        return
    suspects = np.argsort(-importance, kind="stable")[:_SUSPECTS]
    # One bit among thousands that is as good as the label would tower over the others.
    suspects = suspects[importance[suspects] >= importance.max() / 4]
    found = [each for each in suspects if _kappa_alone(matrix, each, labels) >= _GIVEAWAY_KAPPA]
    if found:
        names = schema.feature_names()
        notes.warn(
            f"{listed(names[each] for each in found)} alone gives away the label. If the label "
            "was made from it, or it is unknown for new rows, leave it out."
        )


def _kappa_alone(matrix: Matrix, feature: int, labels: np.ndarray) -> float:
    """Kappa when each category, or each class's stretch of values, predicts its majority."""
    values, n_classes = feature_values(matrix, feature), labels.max() + 1
    known = ~np.isnan(values)
    buckets = np.zeros(len(values), int)  # 0 holds the gaps
    if matrix.n_categories[feature]:
        buckets[known] = values[known] + 1
    else:
        ranks = np.unique(values[known], return_inverse=True)[1]
        sizes = np.bincount(labels[known])
        mean_ranks = np.bincount(labels[known], ranks)[sizes > 0] / sizes[sizes > 0]
        sorted_ranks, ends = np.sort(ranks), sizes[sizes > 0][np.argsort(mean_ranks)].cumsum()[:-1]
        # A value tied across a boundary gets a bucket of its own.
        edges = np.unique([sorted_ranks[ends - 1] + 1, sorted_ranks[ends]])
        buckets[known] = np.searchsorted(edges, ranks, side="right") + 1
    table = cross_table(buckets, labels, (buckets.max() + 1, n_classes))
    return float(kappa(table.T @ np.eye(n_classes)[table.argmax(axis=1)]))
