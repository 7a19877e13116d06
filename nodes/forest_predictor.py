import knime.extension as knext

from nodes.shared import predicting, settings
from nodes.shared.ports import MODEL, ModelPort, ModelSpec
from nodes.shared.running import CATEGORY


@knext.node(
    "Forest Predictor",
    knext.NodeType.PREDICTOR,
    "icons/forest_predictor.png",
    CATEGORY,
    id="forest_predictor",
)
@knext.input_port("Model", "A forest.", MODEL)
@knext.input_table("Data", "Rows with the model's feature columns, in any order.")
@knext.output_table("Predictions", "The input, with a probability per class and the prediction.")
class ForestPredictor:
    """Predicts the most probable class with a forest.

    A rare class is seldom the most probable one: to find it, use the **Thresholded Predictor**.
    The new columns are `P (target=class)` and `Prediction (target)`.

    A category that the model has not seen counts as missing. A row without its fingerprint gets a
    missing prediction.
    """

    missing_values = predicting.missing_values()
    threads = settings.threads()

    def configure(
        self, context: knext.ConfigurationContext, model: ModelSpec, schema: knext.Schema
    ) -> knext.Schema | None:
        return predicting.predicted_schema(model, schema)

    def execute(
        self, context: knext.ExecutionContext, model: ModelPort, table: knext.Table
    ) -> knext.BatchOutputTable:
        return predicting.predict(self, context, model, None, table)
