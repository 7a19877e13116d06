import re
from typing import TYPE_CHECKING, Any

import knime.extension as knext

from forest_core.data.labels import label_text, split_labels
from forest_core.data.names import class_named_by, is_confidence, unique_names
from nodes.shared import columns, settings
from nodes.shared.running import CATEGORY, running

if TYPE_CHECKING:
    from forest_core.scoring.score import Score

PER_CLASS = {
    **dict.fromkeys(
        ("TruePositives", "FalsePositives", "TrueNegatives", "FalseNegatives"), "int32"
    ),
    **dict.fromkeys(("Recall", "Precision", "Sensitivity", "Specificity", "F-measure"), "double"),
}
OVERALL = {
    **dict.fromkeys(("Accuracy", "Cohen's kappa", "Kappa low", "Kappa high"), "double"),
    **dict.fromkeys(("MCC", "Balanced accuracy", "AUC", "Average precision"), "double"),
    **dict.fromkeys(("Enrichment 1%", "Enrichment 5%", "Enrichment 10%"), "double"),
}
_PREDICTION = re.compile(r"(?:Prediction \((.*?)\)|(.*) \(Out-of-bag\))(?: \(#\d+\))?")


class Weights(knext.EnumParameterOptions):
    NONE = ("None", "Every wrong class is equally wrong.")
    LINEAR = ("Linear", "An error counts by the number of grades that it is off.")
    QUADRATIC = ("Quadratic", "An error counts by the square of that number.")


@knext.node(
    "Kappa Scorer", knext.NodeType.OTHER, "icons/kappa_scorer.png", CATEGORY, id="kappa_scorer"
)
@knext.input_table("Predictions", "Actual and predicted classes.")
@knext.output_table("Confusion matrix", "Actual classes in rows, predicted ones in columns.")
@knext.output_table(
    "Statistics", "A row per class and a row 'Overall', laid out as in KNIME's Scorer."
)
@knext.output_view("Scores", "The matrix and its statistics, and curves if a probability is given.")
class KappaScorer:
    """Scores predictions by Cohen's kappa, with its 95% interval.

    Accuracy flatters a model that never calls the rare class. Kappa is 0 for agreement by chance
    and 1 for full agreement. Its interval stays valid with only a few positives.

    Rows with a missing class or prediction are left out, with a warning. The flow variables are
    `Cohen's kappa` and `Accuracy`.
    """

    actual = knext.ColumnParameter(
        "Actual", "The true classes.", port_index=0, column_filter=columns.is_plain
    )
    predicted = knext.ColumnParameter(
        "Predicted", "The predicted classes.", port_index=0, column_filter=columns.is_plain
    )
    weights = knext.EnumParameter("Weights", "For classes that are grades.", "NONE", Weights)
    order = knext.StringParameter(
        "Order of the classes",
        "Lowest first, with commas between them: `low, medium, high`. Weights need it unless the "
        "classes are numbers. A grade that does not occur still counts as a step.",
    )
    probability = knext.ColumnParameter(
        "Probability",
        "Of the positive class. Adds AUC, average precision and enrichment.",
        port_index=0,
        column_filter=columns.is_double,
        include_none_column=True,
        default_value=columns.NONE,
    )
    positive_class = knext.StringParameter(
        "Positive class",
        "The class that the probability is for. `<rarest>` takes the one in the name "
        "`P (target=class)`, or else the one with the fewest rows.",
        settings.RAREST,
    )

    def configure(
        self, context: knext.ConfigurationContext, schema: knext.Schema
    ) -> tuple[Any, ...]:
        predictions = [
            column.name
            for column in schema
            if _PREDICTION.fullmatch(column.name) and not is_confidence(column.name)
        ]
        if predictions and not self.predicted:
            self.predicted = predictions[-1]
        match = _PREDICTION.fullmatch(self.predicted or "")
        if match and not self.actual and (match[1] or match[2]) in schema.column_names:
            self.actual = match[1] or match[2]
        if not self.predicted:
            labels = [
                each.name
                for each in schema
                if columns.is_plain(each) and not columns.is_double(each)
            ]
            self.predicted = next((name for name in reversed(labels) if name != self.actual), None)
        self.actual = self.actual or columns.guess_target(schema, [self.predicted, *predictions])
        columns.required(schema, self.actual, "actual", columns.is_plain)
        columns.required(schema, self.predicted, "predicted", columns.is_plain)
        columns.check_optional(schema, self.probability, "probability", columns.is_double)
        if self.actual == self.predicted:
            context.set_warning("The same column is chosen as actual and as predicted.")
        context.flow_variables["Cohen's kappa"] = context.flow_variables["Accuracy"] = 0.0
        return None, columns.schema_of(PER_CLASS | OVERALL)

    def execute(self, context: knext.ExecutionContext, table: knext.Table) -> tuple[Any, ...]:
        with running(context) as progress:
            from forest_core.reports.page import render
            from forest_core.reports.score import score_section
            from forest_core.scoring.score import score
            from nodes.shared.tables import read_table

            probability = columns.chosen(self.probability)
            data = read_table(table, [self.actual, self.predicted, probability], progress)
            result = score(
                data[self.actual],
                data[self.predicted],
                self.weights.lower(),
                order=split_labels(self.order),
                probability=data[probability] if probability else None,
                positive=class_named_by(
                    probability or "", self.actual, settings.positive_or_rarest(self.positive_class)
                ),
            )
            context.flow_variables["Cohen's kappa"] = result.kappa
            context.flow_variables["Accuracy"] = result.accuracy
            return *_tables(result), knext.view_html(render(score_section(result)))


def _tables(result: "Score") -> tuple[Any, Any]:
    from nodes.shared.tables import ROW_ID, new_table

    names = unique_names(map(label_text, result.classes), ["Overall", ROW_ID])
    overall = (
        *(result.accuracy, result.kappa, *result.kappa_interval),
        *(result.mcc, result.balanced_accuracy, result.auc, result.average_precision),
        *result.enrichment.values(),
    )
    statistics = [[*result.per_class[name], None] for name in PER_CLASS]
    statistics += [[*[None] * len(names), value] for value in overall]
    return (
        new_table(dict.fromkeys(names, "int32"), result.confusion.T, names),
        new_table(PER_CLASS | OVERALL, statistics, [*names, "Overall"]),
    )
