"""Read and write KNIME tables in Arrow, batch by batch, which keeps every type and RowID."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import knime.extension as knext
import pandas as pd
import pyarrow as pa

from forest_core.data.columns import Columns, Vectors, arrow_series, join_columns
from forest_core.data.names import unique_names
from forest_core.progress import Progress, part_of
from nodes.shared.columns import is_plain, vector_type
from nodes.shared.vectors import read_vectors, storage

ROW_ID = "<RowID>"

# Given a batch, its place in the table and its share of the progress, makes something of it.
Change = Callable[[pa.RecordBatch, slice, Progress], pa.RecordBatch]
Compute = Callable[[pa.RecordBatch, slice, Progress], Sequence[pa.Array]]


def batches(table: knext.Table) -> Iterator[pa.RecordBatch]:
    """At least one, also for an empty table."""
    if table.num_rows == 0:
        schema = table.to_pyarrow().schema
        yield pa.RecordBatch.from_arrays(
            [pa.nulls(0, field.type) for field in schema], schema=schema
        )
    else:
        yield from (batch.to_pyarrow() for batch in table.batches())


def read_batch(batch: pa.RecordBatch, schema: knext.Schema, names: Iterable[str]) -> Columns:
    columns = {column.name: column for column in schema}
    return {name: _read_column(batch[name], columns[name]) for name in names}


def _read_column(values: pa.Array, column: knext.Column) -> pd.Series | Vectors:
    if kind := vector_type(column):
        return read_vectors(column.name, values, kind)
    if is_plain(column):
        return arrow_series(storage(values))
    # A SMILES cell is text, or a struct with the text in its first field.
    cells = values.to_pylist()
    return pd.Series(
        [cell and str(cell["0"] if isinstance(cell, dict) else cell) for cell in cells],
        dtype=object,
    )


def read_table(table: knext.Table, names: Iterable[str | None], progress: Progress) -> Columns:
    """The named columns, leaving out None."""
    wanted, schema, parts, done = [name for name in names if name], table.schema, [], 0
    for batch in batches(table):
        progress(done / max(table.num_rows, 1), "Reading the table")
        parts.append(read_batch(batch, schema, wanted))
        done += batch.num_rows
    return join_columns(parts)


def row_ids(table: knext.Table) -> list[str]:
    return [name for batch in batches(table) for name in storage(batch.column(0)).to_pylist()]


def changed(table: knext.Table, change: Change, progress: Progress) -> knext.BatchOutputTable:
    output, start, total = knext.BatchOutputTable.create(), 0, max(table.num_rows, 1)
    for batch in batches(table):
        end = start + batch.num_rows
        progress(start / total, "Writing the table")
        output.append(
            change(batch, slice(start, end), part_of(progress, start / total, end / total))
        )
        start = end
    return output


def with_arrays(
    batch: pa.RecordBatch, names: Iterable[str], arrays: Sequence[pa.Array]
) -> pa.RecordBatch:
    for name, array in zip(unique_names(names, batch.schema.names), arrays, strict=True):
        batch = batch.append_column(name, array)
    return batch


def appended(
    table: knext.Table, names: Sequence[str], compute: Compute, progress: Progress
) -> knext.BatchOutputTable:
    """The table, unchanged, with new columns under names that are free."""
    return changed(
        table, lambda batch, *rest: with_arrays(batch, names, compute(batch, *rest)), progress
    )


def sliced(arrays: Sequence[pa.Array]) -> Compute:
    """For new columns that were worked out for the whole table."""
    return lambda batch, rows, progress: [array[rows] for array in arrays]


def new_table(
    types: Mapping[str, str], columns: Iterable[Any], ids: Sequence[str] | None = None
) -> knext.BatchOutputTable:
    """`types` names and types the columns, in order. NaN becomes a missing cell."""
    arrays = [
        pa.array(values, from_pandas=True).cast(kind)
        for values, kind in zip(columns, types.values(), strict=True)
    ]
    ids = [f"Row{row}" for row in range(len(arrays[0]))] if ids is None else ids
    output = knext.BatchOutputTable.create()
    output.append(pa.record_batch([pa.array(ids, pa.string()), *arrays], [ROW_ID, *types]))
    return output


def one_row(types: Mapping[str, str], values: Iterable[Any]) -> knext.BatchOutputTable:
    return new_table(types, ([value] for value in values))
