"""A map of the samples: coordinates, nearest neighbours, outliers and distances."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.linalg import eigh

from forest_core import limits
from forest_core.data.columns import Table
from forest_core.data.encode import encode, warn_unseen
from forest_core.data.labels import MISSING, encode_labels, label_array, label_text
from forest_core.engine.matrix import take_rows
from forest_core.engine.predict import mean_votes
from forest_core.forest.model import ForestModel
from forest_core.forest.settings import check_whole
from forest_core.notes import Notes, counted
from forest_core.progress import Progress, part_of, silent
from forest_core.proximity.defaults import DISTANCE_ROWS
from forest_core.proximity.pairwise import place_rows

LANDMARKS = 2000


@dataclass(frozen=True)
class ProximityMap:
    """Per-row results are NaN, or MISSING, for a row without a fingerprint."""

    coordinates: np.ndarray  # (rows, 2)
    nearest: np.ndarray
    nearest_distance: np.ndarray
    outlier_score: np.ndarray
    class_names: tuple[str, ...]
    classes: np.ndarray
    classes_are_predicted: bool
    sample: np.ndarray  # the rows that `distances` covers
    distances: np.ndarray
    n_training_rows: int
    out_of_bag: bool
    warnings: tuple[str, ...]

    def output_columns(self, row_names: Sequence[str]) -> list[pa.Array]:
        """In the order of MAP_COLUMNS."""
        numbers = (*self.coordinates.T, self.nearest_distance, self.outlier_score)
        first, second, *rest = (pa.array(each, from_pandas=True) for each in numbers)
        return [first, second, label_array(row_names, "string", self.nearest), *rest]


def map_rows(
    model: ForestModel,
    table: Table,
    y: Any = None,
    *,
    out_of_bag: bool = True,
    max_distance_rows: int = DISTANCE_ROWS,
    seed: int = 0,
    threads: int = 1,
    progress: Progress = silent,
) -> ProximityMap:
    """Without labels `y`, rows are coloured and compared by their predicted class."""
    check_whole("The row limit of the distance matrix", max_distance_rows, 2, limits.MATRIX_ROWS)
    notes, random = Notes(), np.random.default_rng(seed % 2**64)
    encoded = encode(table, model.schema)
    warn_unseen(encoded.unseen)
    limits.check(
        encoded.matrix.n_rows * len(model.trees.split_start),
        limits.NUMBER_CELLS,
        "rows x trees to map",
    )
    mapped = np.flatnonzero(~encoded.no_fingerprint)
    if lacking := encoded.matrix.n_rows - len(mapped):
        notes.warn(f"Not on the map: {counted(lacking, 'row')} with a missing fingerprint.")
    matrix = take_rows(encoded.matrix, mapped)
    labels = None if y is None else encode_labels(y, f"the target '{model.target}'")
    if labels is None or not labels.classes:
        names, predicted = [*map(label_text, model.classes)], True
        classes = mean_votes(
            model.trees, matrix, model.voting, threads, part_of(progress, 0, 0.1)
        ).argmax(axis=1)
    else:
        names, predicted = [*map(label_text, labels.classes), "(no label)"], False
        classes = labels.codes[mapped] % len(names)

    placement = place_rows(model, matrix, out_of_bag, notes, threads, part_of(progress, 0.1, 0.3))
    # Drawn without regard to class: landmarks sit a little differently from other rows.
    landmarks = np.sort(random.permutation(len(mapped))[:LANDMARKS])
    centre, axes = _scaling(placement.matrix(landmarks, threads, part_of(progress, 0.3, 0.4)))
    parts = [np.empty((0, 5))]
    for pairs in placement.compare(landmarks, classes, threads, part_of(progress, 0.4, 0.95)):
        position = (centre - (1 - pairs.proximity) ** 2) @ axes / 2
        parts.append(np.column_stack([position, *pairs[1:]]))
    results = np.full((encoded.matrix.n_rows, 5), np.nan)
    results[mapped] = np.vstack(parts)
    results[mapped, 4] = _outlier_scores(results[mapped, 4], classes)
    nearest = np.append(mapped, MISSING)[np.nan_to_num(results[:, 2], nan=-1).astype(int)]

    sample = stratified_sample(classes, max_distance_rows, random)
    if len(sample) < len(mapped):
        notes.warn(
            f"The distance matrix and heatmap cover a stratified sample of {len(sample):,} of the "
            f"{len(mapped):,} rows."
        )
    all_classes = np.full(len(results), MISSING)
    all_classes[mapped] = classes
    return ProximityMap(
        coordinates=results[:, :2],
        nearest=nearest,
        nearest_distance=np.where(nearest == MISSING, np.nan, 1 - results[:, 3]),
        outlier_score=results[:, 4],
        class_names=tuple(names),
        classes=all_classes,
        classes_are_predicted=predicted,
        sample=mapped[sample],
        distances=1 - placement.matrix(sample, threads, part_of(progress, 0.95, 1)),
        n_training_rows=placement.n_training_rows,
        out_of_bag=out_of_bag,
        warnings=tuple(notes),
    )


def _scaling(proximity: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Classical MDS of the landmarks, as what places any row from its distances to them."""
    size, squared = len(proximity), (1 - proximity) ** 2
    axes = np.zeros((size, 2))
    if size < 2:
        return np.zeros(size), axes
    centre = squared.mean(axis=0)
    inner = -(squared - centre - centre[:, None] + centre.mean()) / 2
    strengths, vectors = eigh(inner, subset_by_index=[size - 2, size - 1])
    for axis, (strength, vector) in enumerate(zip(strengths[::-1], vectors.T[::-1], strict=False)):
        if strength > 1e-9:
            axes[:, axis] = vector * np.sign(vector[np.abs(vector).argmax()]) / np.sqrt(strength)
    return centre, axes


def _outlier_scores(closeness: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Breiman's measure: 1 / closeness, in median absolute deviations from the class's median."""
    raw = pd.Series(1 / closeness)
    centred = raw - raw.groupby(classes).transform("median")
    deviations = centred.abs().groupby(classes)
    scale = deviations.transform("median").where(
        lambda each: each > 0, deviations.transform("mean")
    )
    return (centred / scale).fillna(0).to_numpy()


def stratified_sample(classes: np.ndarray, size: int, random: np.random.Generator) -> np.ndarray:
    """Classes in proportion, after a quarter of the places is shared equally among them."""
    if len(classes) <= size:
        return np.arange(len(classes))
    order = random.permutation(len(classes))
    place = pd.Series(order).groupby(classes[order]).cumcount().to_numpy()
    sizes = np.bincount(classes)
    assured = place < max(1, size // (4 * np.count_nonzero(sizes)))
    priority = np.where(assured, -1, place / sizes[classes[order]])
    return np.sort(order[np.argsort(priority, kind="stable")[:size]])
