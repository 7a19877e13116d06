from dataclasses import replace
from typing import Any

import knime.extension as knext

from forest_core.data.labels import encode_labels, positive_class
from forest_core.notes import Notes
from forest_core.progress import part_of
from nodes.shared import columns, optimizing, probabilities, settings
from nodes.shared.ports import ThresholdSpec
from nodes.shared.running import CATEGORY, checking, running


@knext.node(
    "Threshold Optimizer (Table)",
    knext.NodeType.LEARNER,
    "icons/table_threshold_optimizer.png",
    CATEGORY,
    id="table_threshold_optimizer",
)
@knext.input_table(
    "Probabilities", "Actual classes, and cross-validated or out-of-bag probabilities."
)
@optimizing.optimizer_outputs
class TableThresholdOptimizer:
    """Chooses a decision threshold for any model's probabilities.

    The probabilities must come from rows that the model did not learn from, for example from an
    X-Partitioner and X-Aggregator loop. Give the threshold to the **Threshold Applier**.

    Quote the *corrected* score, which allows for the cut having been chosen on these rows. The
    threshold is also published as the flow variable `threshold`.
    """

    target = knext.ColumnParameter(
        "Target", "The actual classes.", port_index=0, column_filter=columns.is_plain
    )
    probability = knext.ColumnParameter(
        "Probability", probabilities.HELP, port_index=0, column_filter=columns.is_double
    )
    positive_class = knext.StringParameter(
        "Positive class", optimizing.POSITIVE_HELP, settings.RAREST
    )
    group_column = settings.group_column(
        "Rows with the same value are resampled together, which widens the intervals."
    )
    metric, costs, search, grid = optimizing.search_settings()
    seed = settings.seed()

    def configure(
        self, context: knext.ConfigurationContext, schema: knext.Schema
    ) -> tuple[Any, ...]:
        self.target = self.target or columns.guess_target(schema, [self.group_column])
        target = columns.required(schema, self.target, "target", columns.is_plain)
        self.probability = probabilities.guess(schema, self.target, self.probability)
        columns.check_optional(schema, self.group_column, "group", columns.is_group)
        with checking():
            optimizing.search_options(self)
        return optimizing.configured(
            context, ThresholdSpec(target.name, str(columns.plain_type(target)))
        )

    def execute(self, context: knext.ExecutionContext, table: knext.Table) -> tuple[Any, ...]:
        with running(context) as progress:
            from forest_core.thresholds.optimize import optimize_threshold
            from nodes.shared.tables import read_table

            group, notes = columns.chosen(self.group_column), Notes()
            data = read_table(table, [self.target, group], part_of(progress, 0, 0.1))
            labels = encode_labels(data[self.target], f"the target '{self.target}'")
            wanted = settings.positive_or_rarest(self.positive_class)
            positive = labels.classes[positive_class(labels.classes, labels.codes, wanted, notes)]
            column = probabilities.column_for(table.schema, self.target, self.probability, positive)
            cut = optimize_threshold(
                data[self.target],
                read_table(table, [column], part_of(progress, 0.1, 0.2))[column],
                positive,
                groups=data[group] if group else None,
                progress=part_of(progress, 0.2, 1),
                **optimizing.search_options(self),
            )
            return optimizing.executed(
                context, replace(cut, target=self.target, warnings=(*notes, *cut.warnings))
            )
