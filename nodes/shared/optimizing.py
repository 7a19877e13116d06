"""The settings and outputs that both threshold optimizers have."""

from typing import TYPE_CHECKING, Any

import knime.extension as knext

from forest_core.data.labels import label_text
from forest_core.thresholds.metrics import FALSE_NEGATIVE_COST, FALSE_POSITIVE_COST
from forest_core.thresholds.search import PUBLISHED_GRID, even_grid
from nodes.shared.columns import schema_of
from nodes.shared.ports import THRESHOLD, ThresholdPort, ThresholdSpec

if TYPE_CHECKING:
    from forest_core.thresholds.optimize import ChosenThreshold

POSITIVE_HELP = "The class to find. `<rarest>` takes the one with the fewest rows."
CURVE = {
    **dict.fromkeys(
        ("threshold", "score", "kappa", "precision", "recall", "specificity"), "double"
    ),
    **dict.fromkeys(
        ("true positives", "false positives", "true negatives", "false negatives"), "int64"
    ),
}
SUMMARY = {
    **dict.fromkeys(("target", "positive class", "metric", "search"), "string"),
    **dict.fromkeys(("rows", "positives"), "int64"),
    **dict.fromkeys(
        ("AUC", "average precision", "threshold", "threshold low", "threshold high"), "double"
    ),
    **dict.fromkeys(("corrected score", "score low", "score high", "uncorrected score"), "double"),
    **dict.fromkeys(("score at 0.5", "uncorrected kappa", "permutation p"), "double"),
    "warnings": "string",
}


class Metric(knext.EnumParameterOptions):
    KAPPA = ("Cohen's kappa", "Agreement beyond chance. A good choice when a class is rare.")
    MCC = ("MCC", "Matthews' correlation between calls and truth.")
    BALANCED_ACCURACY = (
        "Balanced accuracy",
        "The mean recall of both sides. Finds more, with many more false alarms.",
    )
    F1 = ("F1", "The harmonic mean of precision and recall.")
    COST = ("Cost", "The lowest mean cost per row, given what each kind of error costs you.")


class Search(knext.EnumParameterOptions):
    SMOOTH = (
        "Smooth",
        "The best cut near the peak of the smoothed curve. Moves least between samples.",
    )
    GRID = ("Grid", "The best of evenly spaced cuts. The default grid is the published one.")
    EXACT = ("Exact", "The best of all possible cuts.")


@knext.parameter_group("Costs")
class Costs:
    false_positive = knext.DoubleParameter(
        "Cost of a false alarm",
        "For example, of buying and testing an inactive compound.",
        FALSE_POSITIVE_COST,
        min_value=0.0,
    )
    false_negative = knext.DoubleParameter(
        "Cost of a miss",
        "Of overlooking a positive row, in the same unit.",
        FALSE_NEGATIVE_COST,
        min_value=0.0,
    )


@knext.parameter_group("Grid")
class Grid:
    lowest = knext.DoubleParameter(
        "Lowest", "The first cut.", PUBLISHED_GRID[0], min_value=0.0, max_value=1.0
    )
    highest = knext.DoubleParameter(
        "Highest", "The last cut.", PUBLISHED_GRID[1], min_value=0.0, max_value=1.0
    )
    step = knext.DoubleParameter(
        "Step", "The distance between cuts.", PUBLISHED_GRID[2], min_value=0.0, max_value=1.0
    )


def search_settings() -> tuple[Any, Any, Any, Any]:
    """For the attributes metric, costs, search and grid."""
    metric = knext.EnumParameter("Metric", "What the threshold is chosen by.", "KAPPA", Metric)
    search = knext.EnumParameter("Search", "Which cuts are tried.", "SMOOTH", Search)
    costs: Any = Costs()  # the decorator made these classes parameters
    grid: Any = Grid()
    costs = costs.rule(knext.OneOf(metric, ["COST"]), knext.Effect.SHOW)
    grid = grid.rule(knext.OneOf(search, ["GRID"]), knext.Effect.SHOW)
    return metric, costs, search, grid


def optimizer_outputs(node: type) -> type:
    """Declare the output ports and the view."""
    for declare in reversed(
        (
            knext.output_port("Threshold", "The chosen threshold.", THRESHOLD),
            knext.output_table(
                "Curve", "The score and the confusion matrix at each cut, uncorrected."
            ),
            knext.output_table(
                "Summary", "One row: the threshold, its range, the scores and any warnings."
            ),
            knext.output_view(
                "Threshold", "The corrected score, the matrices before and after, and the curves."
            ),
        )
    ):
        node = declare(node)
    return node


def search_options(node: Any) -> dict[str, Any]:
    """The node's settings as arguments for `optimize_threshold`."""
    uses_grid = node.search == "GRID"
    return {
        "metric": node.metric.lower(),
        "search": node.search.lower(),
        "grid": even_grid(node.grid.lowest, node.grid.highest, node.grid.step)
        if uses_grid
        else None,
        "false_positive_cost": node.costs.false_positive,
        "false_negative_cost": node.costs.false_negative,
        "random_state": node.seed,
    }


def configured(context: knext.ConfigurationContext, spec: ThresholdSpec) -> tuple[Any, ...]:
    context.flow_variables["threshold"] = 0.5
    return spec, schema_of(CURVE), schema_of(SUMMARY)


def executed(context: knext.ExecutionContext, cut: "ChosenThreshold") -> tuple[Any, ...]:
    from forest_core.reports.page import render
    from forest_core.reports.threshold import threshold_section
    from nodes.shared.tables import new_table, one_row

    context.flow_variables["threshold"] = cut.value
    summary = (
        *(cut.target, label_text(cut.positive), cut.metric.name, cut.search),
        *(cut.confusion.sum(), cut.confusion[1].sum()),
        *(cut.ranking.auc, cut.ranking.average_precision, cut.value, *cut.value_range),
        *(cut.corrected_score, *cut.score_interval, cut.score),
        *(cut.score_at_half, cut.kappa, cut.p_value),
        "\n".join(cut.warnings),
    )
    curve = new_table(CURVE, (cut.curve[name] for name in CURVE))
    view = knext.view_html(render(threshold_section(cut)))
    return ThresholdPort.of(cut), curve, one_row(SUMMARY, summary), view
