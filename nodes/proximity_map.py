from functools import partial
from typing import Any

import knime.extension as knext

from forest_core import limits
from forest_core.data.names import MAP_COLUMNS
from forest_core.progress import part_of
from forest_core.proximity.defaults import DISTANCE_ROWS
from nodes.shared import columns, settings
from nodes.shared.ports import MODEL, ModelPort, ModelSpec
from nodes.shared.predicting import model_columns
from nodes.shared.running import CATEGORY, running


@knext.node(
    "Proximity Map",
    knext.NodeType.VISUALIZER,
    "icons/proximity_map.png",
    CATEGORY,
    id="proximity_map",
)
@knext.input_port("Model", "The forest that judges similarity.", MODEL)
@knext.input_table("Data", "Training rows, new rows or both.")
@knext.output_table(
    "Coordinates",
    "The input, with two MDS coordinates, the nearest neighbour's RowID and distance, and an "
    "outlier score.",
)
@knext.output_table(
    "Distances", "1 minus proximity, for each pair of rows. Columns are named by RowID."
)
@knext.output_view("Map", "The MDS plot, a clustered heatmap and the strongest outliers.")
class ProximityMap:
    """Draws how rows relate, by how often a forest sends them to the same leaf.

    This works for any mix of column types. Rows are coloured by the model's target column if the
    table has it, and otherwise by their predicted class. The outlier score says how far a row is
    from the rest of its class: 0 is typical.

    Training rows are recognised by their features and counted only in the trees that did not learn
    from them. Otherwise they would cluster by class even if the classes were random.
    """

    max_distance_rows = knext.IntParameter(
        "Rows in the distance matrix",
        "A larger table is sampled, with every class represented. The coordinates always "
        "cover all rows.",
        DISTANCE_ROWS,
        min_value=2,
        max_value=limits.MATRIX_ROWS,
    )
    all_trees = knext.BoolParameter(
        "Count all trees",
        "Also count the trees that learnt from a row. The classes then look better separated "
        "than they are.",
        False,
    )
    seed = settings.seed()
    threads = settings.threads()

    def configure(
        self, context: knext.ConfigurationContext, model: ModelSpec, schema: knext.Schema
    ) -> tuple[Any, ...]:
        columns.check_features(model.columns, schema)
        return columns.with_columns(
            schema, MAP_COLUMNS, ["double", "double", "string", "double", "double"]
        ), None

    def execute(
        self, context: knext.ExecutionContext, port: ModelPort, table: knext.Table
    ) -> tuple[Any, ...]:
        with running(context) as progress:
            from forest_core.engine.threads import interruptible, thread_count
            from forest_core.proximity.mapping import map_rows
            from forest_core.reports.mapping import map_section
            from forest_core.reports.page import render
            from nodes.shared.tables import appended, new_table, read_table, row_ids, sliced

            model, schema, ids = port.load(), table.schema, row_ids(table)
            names = model_columns(model.schema, model.target, schema)
            target = next(
                (
                    each.name
                    for each in schema
                    if each.name == model.target and columns.is_plain(each)
                ),
                None,
            )
            data = read_table(table, [*names, target], part_of(progress, 0, 0.05))
            job = partial(
                map_rows,
                model,
                {name: data[name] for name in names},
                data[target] if target else None,
                out_of_bag=not self.all_trees,
                max_distance_rows=self.max_distance_rows,
                seed=self.seed,
                threads=thread_count(self.threads),
            )
            result = interruptible(job, part_of(progress, 0.05, 0.95))
            sampled = [ids[row] for row in result.sample]
            return (
                appended(
                    table,
                    MAP_COLUMNS,
                    sliced(result.output_columns(ids)),
                    part_of(progress, 0.95, 1),
                ),
                new_table(dict.fromkeys(sampled, "double"), result.distances, sampled),
                knext.view_html(render(map_section(result, ids))),
            )
