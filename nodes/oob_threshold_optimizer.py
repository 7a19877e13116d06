from typing import Any

import knime.extension as knext

from forest_core.data.labels import find_class, label_text
from nodes.shared import optimizing, settings
from nodes.shared.ports import MODEL, ModelPort, ModelSpec, ThresholdSpec
from nodes.shared.running import CATEGORY, checking, running


def _classes(context: knext.DialogCreationContext) -> list[str]:
    model = context.get_input_specs()[0]
    return [settings.RAREST, *map(label_text, getattr(model, "classes", None) or ())]


@knext.node(
    "OOB Threshold Optimizer",
    knext.NodeType.LEARNER,
    "icons/oob_threshold_optimizer.png",
    CATEGORY,
    id="oob_threshold_optimizer",
)
@knext.input_port("Model", "A forest from the Forest Learner.", MODEL)
@optimizing.optimizer_outputs
class OobThresholdOptimizer:
    """Chooses a forest's decision threshold on its out-of-bag probabilities.

    This needs no refit and no holdout. Give the threshold to the **Thresholded Predictor**.

    The best score on these rows is too good, because the same rows chose the cut. Quote the
    *corrected* score and its interval. If the learner had a group column, whole groups are
    resampled. The threshold is also published as the flow variable `threshold`.

    Method: Esposito, Landrum, Schneider, Stiefl and Riniker, J. Chem. Inf. Model. 2021,
    doi:10.1021/acs.jcim.1c00160.
    """

    positive_class = knext.StringParameter(
        "Positive class", optimizing.POSITIVE_HELP, settings.RAREST, choices=_classes
    )
    metric, costs, search, grid = optimizing.search_settings()
    seed = settings.seed()

    def configure(self, context: knext.ConfigurationContext, model: ModelSpec) -> tuple[Any, ...]:
        with checking():
            optimizing.search_options(self)
            if model.classes and (positive := settings.positive_or_rarest(self.positive_class)):
                find_class(model.classes, positive)
        return optimizing.configured(
            context, ThresholdSpec(model.target, model.label_type, model.classes)
        )

    def execute(self, context: knext.ExecutionContext, model: ModelPort) -> tuple[Any, ...]:
        with running(context) as progress:
            from forest_core.forest.tuning import optimize_out_of_bag

            positive = settings.positive_or_rarest(self.positive_class)
            cut = optimize_out_of_bag(
                model.load(), positive, progress=progress, **optimizing.search_options(self)
            )
            return optimizing.executed(context, cut)
