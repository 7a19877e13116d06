"""The options and the output of the commands that choose a threshold."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import BadParameter, Option

from forest_core.cli.terminal import say
from forest_core.notes import check_choice
from forest_core.thresholds.metrics import Metric

if TYPE_CHECKING:
    from forest_core.thresholds.optimize import ChosenThreshold

MetricName = Annotated[
    str,
    Option(metavar="kappa|mcc|balanced_accuracy|f1|cost", help="What the threshold is chosen by."),
]
Search = Annotated[str, Option(metavar="smooth|exact|grid", help="How it is searched.")]
Grid = Annotated[
    tuple[float, float, float] | None, Option(metavar="LOW HIGH STEP", help="For --search grid.")
]
Cost = Annotated[float, Option(help="For --metric cost.")]
Group = Annotated[
    str | None, Option(metavar="COL", help="Rows with the same value are drawn together.")
]


def threshold_choice(
    metric: str, search: str, grid: tuple[float, float, float] | None, *costs: float
) -> dict[str, Any]:
    """Arguments for `optimize_threshold`, checked before the long work starts."""
    from forest_core.thresholds.search import SEARCHES, even_grid

    check_choice("--search", search, SEARCHES)
    if grid and search != "grid":
        raise BadParameter("--grid needs --search grid.")
    checked = Metric(metric, *costs)
    return {
        "metric": metric,
        "search": search,
        "grid": grid and even_grid(*grid),
        "false_positive_cost": checked.false_positive_cost,
        "false_negative_cost": checked.false_negative_cost,
    }


def cut_facts(cut: "ChosenThreshold") -> dict[str, Any]:
    return {
        "threshold": cut.value,
        "threshold_range": cut.value_range,
        "positive": cut.positive,
        "metric": cut.metric.name,
        "corrected_score": cut.corrected_score,
        "score_interval": cut.score_interval,
        "uncorrected_score": cut.score,
        "score_at_half": cut.score_at_half,
        "auc": cut.ranking.auc,
        "p_value": cut.p_value,
        "warnings": cut.warnings,
    }


def say_cut(cut: "ChosenThreshold") -> None:
    low, high = cut.score_interval
    say(
        f"Threshold {cut.value:.4g} (95% range {cut.value_range[0]:.2g} to "
        f"{cut.value_range[1]:.2g})."
    )
    say(
        f"{cut.metric.title} to expect: {cut.corrected_score:.3f} (95% interval {low:.2f} to "
        f"{high:.2f})."
    )
    say(f"Uncorrected {cut.score:.3f}; at a cut of 0.5, {cut.score_at_half:.3f}.")
