"""Predict one file, batch by batch."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import pyarrow as pa

from forest_core.data.columns import Columns
from forest_core.data.labels import find_class
from forest_core.data.molecules import warn_of_other_version
from forest_core.data.names import predictor_names, unique_names
from forest_core.files.cells import Cells
from forest_core.files.options import FileOptions
from forest_core.files.reading import is_parquet, read_batches
from forest_core.files.writing import write_batches
from forest_core.prediction.predictor import Predictor
from forest_core.progress import Progress, silent
from forest_core.screening.features import model_features, recipe_for, with_fingerprints
from forest_core.storage.files import read_stored
from forest_core.storage.models import model_from_bytes


@dataclass(frozen=True)
class ScreenOptions:
    file: FileOptions
    smiles: str | None = None
    radius: int | None = None
    threshold: float | None = None  # in place of the model file's
    missing_values: str = "as_is"
    hits_only: bool = False


@dataclass
class Screened:
    rows: int = 0
    hits: int = 0


def open_predictor(model_file: Path, options: ScreenOptions, threads: int) -> Predictor:
    model, threshold = model_from_bytes(read_stored(model_file))
    if options.threshold is not None:
        threshold = model.threshold_at(options.threshold, threshold)
    return Predictor(model, threshold, options.missing_values, threads)


def screen_file(
    predictor: Predictor,
    source: Path,
    output: Path,
    options: ScreenOptions,
    processes: int = 1,
    progress: Progress = silent,
) -> Screened:
    """Write the file's rows, unchanged, with probabilities and a prediction."""
    model, threshold, screened = predictor.model, predictor.threshold, Screened()
    if options.hits_only and threshold is None:
        raise ValueError("The model file has no threshold, so there are no hits. Give --threshold.")
    done = 0.0

    def note(share: float, message: str) -> None:
        nonlocal done
        done = share

    def report(share: float, message: str) -> None:
        progress(done, message)

    batches = (
        Cells(batch, options.file, not is_parquet(source))
        for batch in read_batches(source, options.file, note)
    )
    first = next(batches)
    names = first.table.schema.names
    recipe = recipe_for(model.schema, model.recipe, names, options.smiles, options.radius)
    featured: Iterator[tuple[Cells, Columns]] = ((cells, {}) for cells in chain([first], batches))
    if recipe:
        warn_of_other_version(recipe)
        featured = with_fingerprints(chain([first], batches), recipe, processes)
    all_names = [*names, *unique_names(predictor_names(model.target, model.classes), names)]

    def predicted() -> Iterator[pa.RecordBatch]:
        for cells, made in featured:
            probabilities = predictor.probabilities(
                model_features(cells, model.schema, made), report
            )
            batch = pa.record_batch(
                [*cells.table.columns, *predictor.output_columns(probabilities)], all_names
            )
            screened.rows += batch.num_rows
            if threshold:
                hits = predictor.decide(probabilities) == find_class(
                    model.classes, threshold.positive
                )
                screened.hits += int(hits.sum())
                batch = batch.filter(hits) if options.hits_only else batch
            yield batch

    write_batches(output, predicted(), options.file)
    predictor.warn()
    return screened
