"""forest impute"""

from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from forest_core.atomic import write_whole
from forest_core.cli import options
from forest_core.cli.terminal import progress_bar, say
from forest_core.files.options import FileOptions
from forest_core.notes import counted
from forest_core.proximity.defaults import IMPUTER_ROUNDS, IMPUTER_TREES


@options.reads_files
def impute(
    file: FileOptions,
    data: options.Data,
    output: Annotated[Path, Option(metavar="FILE", help="The filled table: CSV, TSV or Parquet.")],
    target: Annotated[
        str | None, Option(metavar="COL", help="The column of classes, if there is one.")
    ] = None,
    ignore: options.Ignore = None,
    method: Annotated[
        str,
        Option(metavar="leak_free|classic", help="Classic writes the label into the filled cells."),
    ] = "leak_free",
    trees: Annotated[int, Option(help="Trees per round.")] = IMPUTER_TREES,
    max_rounds: Annotated[
        int, Option(help="Rounds stop earlier once the values settle.")
    ] = IMPUTER_ROUNDS,
    correction: Annotated[
        bool, Option(help="Correct the leak-free means by how a row differs from its donors.")
    ] = True,
    mark_filled: Annotated[
        bool, Option("--mark-filled", help="Add a column that names the filled cells.")
    ] = False,
    save: Annotated[
        Path | None, Option(metavar="FILE", help="Store the imputer, for new rows.")
    ] = None,
    apply: Annotated[
        Path | None, Option(metavar="FILE", help="Fill from a stored imputer.")
    ] = None,
    seed: options.Seed = 0,
    report: options.Report = None,
    threads: options.Threads = 0,
) -> None:
    """Fill the gaps in a table from the rows that a forest finds similar."""
    import pyarrow as pa

    from forest_core.data.encode import warn_unseen
    from forest_core.data.names import FILLED_COLUMN, unique_names
    from forest_core.engine.threads import thread_count
    from forest_core.files.cells import read_cells
    from forest_core.files.reading import check_columns
    from forest_core.files.writing import as_text, write_batches
    from forest_core.proximity import impute as fitting
    from forest_core.proximity.put_back import (
        filled_names,
        new_values,
        new_values_for_text,
        replace_cells,
    )
    from forest_core.reports.imputation import imputation_section
    from forest_core.reports.page import render
    from forest_core.storage.files import read_stored
    from forest_core.storage.imputers import imputer_from_bytes, imputer_to_bytes

    if apply and (save or report):
        raise BadParameter("--apply fits nothing, so there is nothing for --save or --report.")
    options.check_outputs([output, save, report], [data, *filter(None, [apply])])
    cores = thread_count(threads)
    with progress_bar() as progress:
        cells = read_cells(data, file, progress)
        names = cells.table.column_names
        if apply:
            imputer = imputer_from_bytes(read_stored(apply))
            columns = cells.features_for(imputer.schema)
            fillings, unseen = imputer.fill(columns, cores, progress)
            warn_unseen(unseen)
        else:
            special = [target, *(ignore or ())]
            check_columns(cells.table, [*special, *file.nominal])
            columns = cells.features(cells.names_except(special))
            y = cells.labels(target)[0] if target else None
            result = fitting.impute(
                columns,
                y,
                method=method,
                n_trees=trees,
                max_rounds=max_rounds,
                correct=correction,
                seed=seed,
                threads=cores,
                progress=progress,
            )
            fillings = result.fillings
            if save:
                write_whole(save, imputer_to_bytes(result.imputer))
            if report:
                write_whole(report, render(imputation_section(result)).encode())
    arrays = {name: cells.table[name].combine_chunks() for name in names}
    for filling in fillings:
        name = filling.column.name
        if cells.is_text:
            values = as_text(new_values_for_text(columns[name], filling), file)
        else:
            values = new_values(columns[name], filling)
        arrays[name] = replace_cells(arrays[name], filling.rows, values)
    if mark_filled:
        arrays[unique_names([FILLED_COLUMN], names)[0]] = filled_names(
            fillings, cells.table.num_rows
        )
    write_batches(output, [pa.record_batch(arrays)], file)
    say(f"Filled {counted(sum(len(each.rows) for each in fillings), 'cell')}: {output}")
