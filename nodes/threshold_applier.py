from collections.abc import Sequence

import knime.extension as knext
import numpy as np
import pyarrow as pa

from forest_core.data.labels import Label, find_class, label_array, label_key
from forest_core.data.names import prediction_name
from forest_core.notes import counted, warn
from forest_core.progress import Progress
from nodes.shared import columns, probabilities
from nodes.shared.ports import THRESHOLD, ThresholdPort, ThresholdSpec
from nodes.shared.running import CATEGORY, checking, running


@knext.node(
    "Threshold Applier",
    knext.NodeType.PREDICTOR,
    "icons/threshold_applier.png",
    CATEGORY,
    id="threshold_applier",
)
@knext.input_port("Threshold", "From an optimizer or the Threshold Creator.", THRESHOLD)
@knext.input_table("Probabilities", "The output of any predictor.")
@knext.output_table("Predictions", "The input, with the column `Prediction (target)`.")
class ThresholdApplier:
    """Turns any model's probabilities into classes, by a decision threshold.

    A row gets the positive class when its probability is at or above the threshold. With more than
    two classes, any other row gets the most probable other class, so the table needs a column
    `P (target=class)` for each. A missing probability gives a missing prediction.
    """

    probability = knext.ColumnParameter(
        "Probability", probabilities.HELP, port_index=1, column_filter=columns.is_double
    )

    def configure(
        self, context: knext.ConfigurationContext, threshold: ThresholdSpec, schema: knext.Schema
    ) -> knext.Schema:
        self.probability = probabilities.guess(schema, threshold.target, self.probability)
        if threshold.positive is not None:
            with checking():
                self._columns(threshold, schema)
        return columns.with_columns(
            schema, [prediction_name(threshold.target)], [_output_type(threshold, schema)]
        )

    def execute(
        self, context: knext.ExecutionContext, threshold: ThresholdPort, table: knext.Table
    ) -> knext.BatchOutputTable:
        with running(context) as progress:
            from forest_core.scoring.ranking import as_probabilities
            from nodes.shared.tables import appended, read_batch

            cut, schema, undecided = threshold.load(), table.schema, []
            names, output_type = (
                self._columns(threshold.spec, schema),
                _output_type(threshold.spec, schema),
            )

            def decide(batch: pa.RecordBatch, rows: slice, part: Progress) -> Sequence[pa.Array]:
                data = read_batch(batch, schema, names)
                codes = cut.decide(
                    np.column_stack([as_probabilities(data[name]) for name in names]), cut.classes
                )
                labels = label_array(cut.classes, cut.label_type, codes).cast(output_type)
                undecided.append(labels.null_count)
                return [labels]

            output = appended(table, [prediction_name(cut.target)], decide, progress)
            if sum(undecided):
                warn(
                    f"No prediction for {counted(sum(undecided), 'row')} with a missing "
                    "probability."
                )
            return output

    def _columns(self, threshold: ThresholdSpec, schema: knext.Schema) -> list[str]:
        """A probability column per class. With two classes, only the positive one is read."""
        classes: Sequence[Label] = threshold.classes or ()
        place = find_class(classes, threshold.positive)
        positive = probabilities.column_for(
            schema, threshold.target, self.probability, classes[place]
        )
        if len(classes) == 2:
            return [positive, positive]
        named = probabilities.named_columns(schema, threshold.target) | {
            label_key(classes[place]): positive
        }
        if lacking := [label for label in classes if label_key(label) not in named]:
            raise ValueError(
                "With more than two classes, the table also needs the column 'P "
                f"({threshold.target}={lacking[0]})'."
            )
        return [named[label_key(label)] for label in classes]


def _output_type(threshold: ThresholdSpec, schema: knext.Schema) -> str:
    """Typed-in classes are text. They take the type of the table's target column if they can."""
    target = next(
        (columns.plain_type(each) for each in schema if each.name == threshold.target), None
    )
    if target and threshold.classes and threshold.label_type == "string":
        try:
            pa.array(threshold.classes).cast(target)
        except pa.ArrowInvalid:
            return "string"
        return target
    return threshold.label_type
