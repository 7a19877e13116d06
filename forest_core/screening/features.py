"""From a file's rows to a model's features, with fingerprints made on all cores."""

import multiprocessing
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from dataclasses import replace
from itertools import chain, islice

from forest_core.data.columns import Columns, join_columns
from forest_core.data.molecules import featurize
from forest_core.data.recipe import Recipe
from forest_core.data.schema import FINGERPRINT, Schema
from forest_core.files.cells import Cells
from forest_core.files.reading import BATCH_ROWS, check_columns
from forest_core.progress import Progress


def recipe_for(
    schema: Schema, known: Recipe | None, names: list[str], smiles: str | None, radius: int | None
) -> Recipe | None:
    """How to make the model's fingerprint for a file with these columns, if it has to be made."""
    lacking = [
        each
        for each in schema.columns
        if each.kind == FINGERPRINT and (smiles or each.name not in names)
    ]
    if not lacking and not (schema.is_array and smiles):
        return None
    if known is None:
        column = (lacking or schema.columns)[0]
        if radius is None:
            raise ValueError(
                f"The model needs the fingerprint '{column.name}', and does not say how "
                "it was made. "
                "If it is Morgan bits, give --smiles and --radius."
            )
        known = Recipe(column.name, radius=radius, bits=column.width)
    elif radius not in (None, known.radius):
        raise ValueError(f"The model was trained with radius {known.radius}, not {radius}.")
    likely = [name for name in names if name == known.smiles_column] or [
        name for name in names if name.lower() == "smiles"
    ]
    if not smiles and not likely:
        raise ValueError(
            f"The file has no column '{known.smiles_column or 'smiles'}'. Name the SMILES column "
            "with --smiles."
        )
    return replace(known, smiles_column=smiles or likely[0])


def with_fingerprints(
    batches: Iterable[Cells], recipe: Recipe, processes: int
) -> Iterator[tuple[Cells, Columns]]:
    """Each batch with the recipe's columns, in order. Only a few batches are ever in memory."""

    def smiles_of(cells: Cells) -> list[str | None]:
        check_columns(cells.table, [recipe.smiles_column])
        return cells.text(str(recipe.smiles_column)).to_pylist()

    rest = iter(batches)
    first = list(islice(rest, 3))
    if processes == 1 or len(first) < 3:  # starting processes would take longer
        yield from ((cells, featurize(smiles_of(cells), recipe)) for cells in chain(first, rest))
        return
    running: deque[tuple[Cells, Future[Columns]]] = deque()
    # RDKit holds the GIL, so threads would not help; and forking beside threads is unsafe.
    with ProcessPoolExecutor(processes, multiprocessing.get_context("spawn")) as pool:
        for cells in chain(first, rest):
            running.append((cells, pool.submit(featurize, smiles_of(cells), recipe)))
            if len(running) > processes + 1:
                done, future = running.popleft()
                yield done, future.result()
        yield from ((done, future.result()) for done, future in running)


def fingerprint_table(cells: Cells, recipe: Recipe, processes: int, progress: Progress) -> Columns:
    """The recipe's columns for a whole table."""
    starts = range(0, max(cells.table.num_rows, 1), BATCH_ROWS)
    batches = (replace(cells, table=cells.table.slice(start, BATCH_ROWS)) for start in starts)
    parts = []
    for _, made in with_fingerprints(batches, recipe, processes):
        parts.append(made)
        progress(len(parts) / len(starts), "Making fingerprints")
    return join_columns(parts)


def model_features(cells: Cells, schema: Schema, made: Columns) -> Columns:
    """The columns that were made from SMILES, and the model's others from the file."""
    return made if made and schema.is_array else cells.features_for(schema, skip=made) | made
