from collections import Counter
from functools import partial

import knime.extension as knext
import pyarrow as pa

from forest_core.progress import Progress
from nodes.shared import columns, filling, settings
from nodes.shared.ports import IMPUTER, ImputerPort, ImputerSpec
from nodes.shared.running import CATEGORY, running


@knext.node(
    "Proximity Imputer (Apply)",
    knext.NodeType.MANIPULATOR,
    "icons/proximity_imputer_apply.png",
    CATEGORY,
    id="proximity_imputer_apply",
)
@knext.input_port("Imputer", "From the Proximity Imputer.", IMPUTER)
@knext.input_table("Data", "New rows, with the columns that the imputer learnt from.")
@knext.output_table("Filled data", "The same table with its gaps filled.")
class ProximityImputerApply:
    """Fills the missing cells of new rows from a stored imputer.

    The donors are the imputer's training rows. No class is read, and a row is filled the same
    alone as in any table.
    """

    mark_filled = filling.mark_filled()
    threads = settings.threads()

    def configure(
        self, context: knext.ConfigurationContext, imputer: ImputerSpec, schema: knext.Schema
    ) -> knext.Schema:
        columns.check_features(imputer.columns, schema)
        return filling.filled_schema(schema, self.mark_filled)

    def execute(
        self, context: knext.ExecutionContext, port: ImputerPort, table: knext.Table
    ) -> knext.BatchOutputTable:
        with running(context) as progress:
            from forest_core.data.encode import warn_unseen
            from forest_core.engine.threads import interruptible, thread_count
            from nodes.shared.tables import changed, read_batch

            imputer, schema, threads = port.load(), table.schema, thread_count(self.threads)
            names = [column.name for column in imputer.schema.columns]
            all_unseen: Counter[str] = Counter()

            def fill(batch: pa.RecordBatch, rows: slice, part: Progress) -> pa.RecordBatch:
                job = partial(imputer.fill, read_batch(batch, schema, names), threads)
                fillings, unseen = interruptible(job, part)
                all_unseen.update(unseen)
                return filling.filled_batch(batch, fillings, self.mark_filled)

            output = changed(table, fill, progress)
            warn_unseen(all_unseen)
            return output
