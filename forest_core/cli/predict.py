"""forest predict"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from forest_core.cli import options
from forest_core.cli.terminal import progress_bar, say
from forest_core.files.options import FileOptions
from forest_core.notes import check_choice, counted


@options.reads_files
def predict(
    file: FileOptions,
    model: options.Model,
    data: Annotated[
        Path, Argument(metavar="DATA", help="A data file, or a folder or quoted pattern of them.")
    ],
    output: Annotated[
        Path, Option(metavar="FILE", help="CSV, TSV or Parquet. For many files, a folder.")
    ],
    smiles: options.Smiles = None,
    radius: options.Radius = None,
    threshold: Annotated[
        float | None, Option(min=0, max=1, help="In place of the stored one.")
    ] = None,
    missing_values: Annotated[
        str, Option(metavar="as_is|class_vote", help="How rows with gaps are classified.")
    ] = "as_is",
    hits_only: Annotated[
        bool, Option("--hits-only", help="Write only the rows that reach the threshold.")
    ] = False,
    scheduler: Annotated[
        str | None,
        Option(
            metavar="ADDRESS",
            help="A Dask scheduler. Without one, many files go to a local cluster.",
        ),
    ] = None,
    part_format: Annotated[
        str, Option(metavar="csv|csv.gz|tsv|parquet", help="Of the parts, for many files.")
    ] = "csv",
    threads: options.Threads = 0,
) -> None:
    """Append probabilities and a prediction to each row."""
    from forest_core.engine.threads import thread_count
    from forest_core.screening.cluster import screen_files
    from forest_core.screening.parts import names_many_files
    from forest_core.screening.stream import ScreenOptions, open_predictor, screen_file

    check_choice("--part-format", part_format, ("csv", "csv.gz", "tsv", "parquet"))
    screening = ScreenOptions(file, smiles, radius, threshold, missing_values, hits_only)
    cores, skipped = thread_count(threads), 0
    with progress_bar() as progress:
        if scheduler or names_many_files(data):
            screened, skipped = screen_files(
                model,
                data,
                output,
                screening,
                ending=part_format,
                scheduler=scheduler,
                workers=cores,
                progress=progress,
            )
        else:
            options.check_outputs([output], [model, data])
            screened = screen_file(
                open_predictor(model, screening, cores), data, output, screening, cores, progress
            )
    hits = f", {counted(screened.hits, 'hit')}" if screened.hits or hits_only else ""
    earlier = f" ({counted(skipped, 'part')} already finished)" if skipped else ""
    say(f"Predicted {counted(screened.rows, 'row')}{hits}{earlier}: {output}")
