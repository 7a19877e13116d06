"""The evidence for a chosen threshold."""

import numpy as np
from matplotlib.axes import Axes

from forest_core.data.labels import label_text
from forest_core.reports.page import KeyFigure, Panel, Section, confusion_grid, number, span
from forest_core.reports.plots import ACCENT, GREY, plot, precision_plot, roc_plot
from forest_core.scoring.agreement import ratio
from forest_core.thresholds.optimize import ChosenThreshold


def threshold_section(cut: ChosenThreshold) -> Section:
    names, title = [label_text(label) for label in cut.sides], cut.metric.title
    matrices = {f"Threshold {cut.value:.3g}": cut.confusion, "0.5": cut.confusion_at_half}
    on_roc, on_precision, captions = {}, {}, {}
    for name, ((tn, fp), (fn, tp)) in matrices.items():
        on_roc[name] = (fp / (fp + tn), tp / (tp + fn))
        on_precision[name] = (tp / (tp + fn), float(ratio(tp, tp + fp)))
        captions[name] = f"Finds {tp:,} of {tp + fn:,}, with {fp:,} false alarms."
    tuned, half = captions.values()
    return Section(
        f"Threshold for {cut.target} = {names[1]}",
        f"A row is called {names[1]} when its probability is at least {cut.value:.4g}. "
        "The corrected "
        "score is the one to quote: it allows for the cut having been chosen on these same rows.",
        cut.warnings,
        [
            KeyFigure(
                f"{title}, corrected",
                number(cut.corrected_score),
                f"95% interval {span(cut.score_interval)}",
            ),
            KeyFigure("Threshold", f"{cut.value:.3g}", f"95% range {span(cut.value_range, '.2g')}"),
            KeyFigure("Uncorrected", number(cut.score), "on the rows that chose the cut"),
            KeyFigure("At 0.5", number(cut.score_at_half), "without tuning"),
        ],
        [
            Panel("Before: cut at 0.5", confusion_grid(names, cut.confusion_at_half), half),
            Panel(f"After: cut at {cut.value:.3g}", confusion_grid(names, cut.confusion), tuned),
            Panel(
                f"{title} by threshold",
                _curve_plot(cut),
                f"By {cut.search} search. Any cut in the shaded range could have won on "
                "another sample.",
            ),
            Panel(
                "Precision and recall",
                precision_plot(cut.ranking, on_precision),
                "A lower threshold moves to the right: more are found, and more calls are wrong.",
            ),
            Panel("ROC", roc_plot({names[1]: cut.ranking}, on_roc)),
        ],
    )


@plot
def _curve_plot(axes: Axes, cut: ChosenThreshold) -> None:
    if not np.isnan(cut.value_range[0]):
        axes.axvspan(*cut.value_range, color=GREY, alpha=0.2, linewidth=0, label="95% range")
    axes.plot(
        cut.curve["threshold"],
        cut.curve["score"],
        ".-" if len(cut.curve) < 40 else "-",
        color=ACCENT,
    )
    axes.plot(cut.value, cut.score, "o", color="black", label=f"Threshold {cut.value:.3g}")
    axes.set(xlabel="Threshold", ylabel=f"{cut.metric.title}, uncorrected", xlim=(0, None))
    axes.legend(loc="best")
