"""forest map"""

from pathlib import Path
from typing import Annotated

from typer import Option

from forest_core.atomic import write_whole
from forest_core.cli import options
from forest_core.cli.terminal import progress_bar, say
from forest_core.files.options import FileOptions
from forest_core.notes import counted
from forest_core.progress import part_of
from forest_core.proximity.defaults import DISTANCE_ROWS


@options.reads_files
def map_samples(
    file: FileOptions,
    model: options.Model,
    data: options.Data,
    report: Annotated[Path, Option(metavar="PAGE.html", help="The map and the heatmap.")],
    output: Annotated[
        Path | None,
        Option(metavar="FILE", help="The rows, with coordinates, neighbour and outlier score."),
    ] = None,
    distances: Annotated[Path | None, Option(metavar="FILE", help="The distance matrix.")] = None,
    max_distance_rows: Annotated[
        int, Option(help="Above this, the matrix covers a stratified sample.")
    ] = DISTANCE_ROWS,
    all_trees: Annotated[
        bool, Option("--all-trees", help="Count training rows in every tree, which flatters.")
    ] = False,
    smiles: options.Smiles = None,
    radius: options.Radius = None,
    seed: options.Seed = 0,
    threads: options.Threads = 0,
) -> None:
    """Draw how the rows relate, by the forest's proximity. Rows are named by number, from 1."""
    import pyarrow as pa

    from forest_core.data.molecules import warn_of_other_version
    from forest_core.data.names import MAP_COLUMNS, unique_names
    from forest_core.engine.threads import thread_count
    from forest_core.files.cells import read_cells
    from forest_core.files.writing import write_batches
    from forest_core.proximity.mapping import map_rows
    from forest_core.reports.mapping import map_section
    from forest_core.reports.page import render
    from forest_core.screening.features import fingerprint_table, model_features, recipe_for
    from forest_core.storage.files import read_stored
    from forest_core.storage.models import model_from_bytes

    options.check_outputs([report, output, distances], [model, data])
    forest, cores = model_from_bytes(read_stored(model))[0], thread_count(threads)
    with progress_bar() as progress:
        cells = read_cells(data, file, part_of(progress, 0, 0.05))
        names, made = cells.table.column_names, {}
        if recipe := recipe_for(forest.schema, forest.recipe, names, smiles, radius):
            warn_of_other_version(recipe)
            made = fingerprint_table(cells, recipe, cores, part_of(progress, 0.05, 0.3))
        result = map_rows(
            forest,
            model_features(cells, forest.schema, made),
            cells.labels(forest.target)[0] if forest.target in names else None,
            out_of_bag=not all_trees,
            max_distance_rows=max_distance_rows,
            seed=seed,
            threads=cores,
            progress=part_of(progress, 0.3, 1),
        )
    numbers = [str(row + 1) for row in range(cells.table.num_rows)]
    write_whole(report, render(map_section(result, numbers)).encode())
    if output:
        arrays = [
            *(each.combine_chunks() for each in cells.table.columns),
            *result.output_columns(numbers),
        ]
        write_batches(
            output, [pa.record_batch(arrays, [*names, *unique_names(MAP_COLUMNS, names)])], file
        )
    if distances:
        sampled = [numbers[row] for row in result.sample]
        write_batches(
            distances,
            [
                pa.record_batch(
                    [pa.array(sampled, pa.string()), *result.distances], ["Row", *sampled]
                )
            ],
            file,
        )
    say(f"Mapped {counted(len(numbers), 'row')}: {report}")
