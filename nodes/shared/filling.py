"""What both imputer nodes do with their fillings."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import knime.extension as knext
import pyarrow as pa

from forest_core.data.names import FILLED_COLUMN
from nodes.shared.columns import with_columns

if TYPE_CHECKING:
    from forest_core.proximity.imputer import Filling


def mark_filled() -> knext.BoolParameter:
    description = (
        f"Append the column '{FILLED_COLUMN}', which lists the columns filled in each row."
    )
    return knext.BoolParameter("Name the filled cells", description, False)


def filled_schema(schema: knext.Schema, mark: bool) -> knext.Schema:
    return with_columns(schema, [FILLED_COLUMN], ["string"]) if mark else schema


def filled_batch(
    batch: pa.RecordBatch, fillings: Sequence["Filling"], mark: bool
) -> pa.RecordBatch:
    from forest_core.data.columns import arrow_series
    from forest_core.proximity.put_back import filled_names, new_values, replace_cells
    from nodes.shared.tables import with_arrays
    from nodes.shared.vectors import storage

    for filling in fillings:
        name = filling.column.name
        values = storage(batch[name])
        filled = replace_cells(values, filling.rows, new_values(arrow_series(values), filling))
        batch = batch.set_column(batch.schema.get_field_index(name), name, filled)
    return (
        with_arrays(batch, [FILLED_COLUMN], [filled_names(fillings, batch.num_rows)])
        if mark
        else batch
    )
