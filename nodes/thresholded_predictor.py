import knime.extension as knext

from forest_core.thresholds.threshold import check_same_classes
from nodes.shared import predicting, settings
from nodes.shared.ports import MODEL, THRESHOLD, ModelPort, ModelSpec, ThresholdPort, ThresholdSpec
from nodes.shared.running import CATEGORY, checking


@knext.node(
    "Thresholded Predictor",
    knext.NodeType.PREDICTOR,
    "icons/thresholded_predictor.png",
    CATEGORY,
    id="thresholded_predictor",
)
@knext.input_port("Model", "A forest.", MODEL)
@knext.input_port("Threshold", "The threshold that was chosen for it.", THRESHOLD)
@knext.input_table("Data", "Rows with the model's feature columns, in any order.")
@knext.output_table("Predictions", "The input, with a probability per class and the prediction.")
class ThresholdedPredictor:
    """Predicts with a forest and a decision threshold.

    A row gets the positive class when its probability is at or above the threshold, and otherwise
    the most probable other class. The new columns are `P (target=class)` and `Prediction (target)`.

    A category that the model has not seen counts as missing. A row without its fingerprint gets a
    missing prediction.
    """

    missing_values = predicting.missing_values()
    threads = settings.threads()

    def configure(
        self,
        context: knext.ConfigurationContext,
        model: ModelSpec,
        threshold: ThresholdSpec,
        schema: knext.Schema,
    ) -> knext.Schema | None:
        if model.classes and threshold.classes:
            with checking():
                check_same_classes(threshold.classes, model.classes)
        return predicting.predicted_schema(model, schema)

    def execute(
        self,
        context: knext.ExecutionContext,
        model: ModelPort,
        threshold: ThresholdPort,
        table: knext.Table,
    ) -> knext.BatchOutputTable:
        return predicting.predict(self, context, model, threshold, table)
