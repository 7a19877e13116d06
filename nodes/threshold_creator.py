import knime.extension as knext

from forest_core.data.labels import split_labels
from forest_core.thresholds.threshold import Threshold
from nodes.shared.ports import THRESHOLD, ThresholdPort, ThresholdSpec
from nodes.shared.running import CATEGORY, checking, running


@knext.node(
    "Threshold Creator",
    knext.NodeType.SOURCE,
    "icons/threshold_creator.png",
    CATEGORY,
    id="threshold_creator",
)
@knext.output_port(
    "Threshold", "For the Thresholded Predictor or the Threshold Applier.", THRESHOLD
)
class ThresholdCreator:
    """Makes a decision threshold from a number or a flow variable.

    Use it for a threshold that was chosen elsewhere, or to try others in a loop.
    """

    value = knext.DoubleParameter(
        "Threshold",
        "A row is positive at or above this probability.",
        0.5,
        min_value=0.0,
        max_value=1.0,
    )
    target_name = knext.StringParameter(
        "Target name", "Names the output column `Prediction (target)`.", "activity"
    )
    positive_class = knext.StringParameter(
        "Positive class", "The class at or above the threshold.", "active"
    )
    negative_class = knext.StringParameter("Negative class", "The class below it.", "inactive")
    other_classes = knext.StringParameter(
        "Other classes",
        "For a target with more than two: the rest, with commas between them.",
        is_advanced=True,
    )

    def configure(self, context: knext.ConfigurationContext) -> ThresholdSpec:
        with checking():
            return ThresholdSpec.of(self._threshold())

    def execute(self, context: knext.ExecutionContext) -> ThresholdPort:
        with running(context):
            return ThresholdPort.of(self._threshold())

    def _threshold(self) -> Threshold:
        classes = [
            self.positive_class,
            self.negative_class,
            *(split_labels(self.other_classes) or ()),
        ]
        if not (self.target_name and all(classes)):
            raise ValueError("Give the target's name and both classes.")
        return Threshold(self.value, self.positive_class, tuple(sorted(classes)), self.target_name)
