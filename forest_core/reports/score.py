"""A confusion matrix and its statistics."""

from forest_core.data.labels import label_text
from forest_core.notes import counted
from forest_core.reports.page import Grid, KeyFigure, Panel, Section, confusion_grid, number, span
from forest_core.reports.plots import enrichment_plot, precision_plot, roc_plot
from forest_core.scoring.score import Score


def score_section(result: Score, title: str = "Predictions against actual classes") -> Section:
    names = [label_text(label) for label in result.classes]
    shown = result.per_class[["Recall", "Precision", "Specificity", "F-measure"]]
    per_class = Grid(
        ["", *shown.columns], [[name, *map(number, row)] for name, *row in shown.itertuples()]
    )
    weights = f", {result.weights} weights" if result.weights else ""
    figures = [
        KeyFigure(
            f"Cohen's kappa{weights}",
            number(result.kappa),
            f"95% interval {span(result.kappa_interval)}",
        ),
        KeyFigure("MCC", number(result.mcc)),
        KeyFigure(
            "Balanced accuracy", number(result.balanced_accuracy, ".1%"), "the classes' mean recall"
        ),
        KeyFigure("Accuracy", number(result.accuracy, ".1%"), "flatters when a class is rare"),
    ]
    panels = [
        Panel("Confusion matrix", confusion_grid(names, result.confusion), wide=len(names) > 3),
        Panel(
            "Per class",
            per_class,
            "Recall: the share of the class that was found. Precision: the share of its calls "
            "that were right.",
        ),
    ]
    if ranking := result.ranking:
        positive = label_text(result.positive)
        factors = ", ".join(
            f"{factor:.1f} in the top {share:.0%}" for share, factor in result.enrichment.items()
        )
        figures.append(KeyFigure("AUC", number(result.auc), f"for {positive}"))
        panels += [
            Panel("ROC", roc_plot({positive: ranking}, {})),
            Panel("Precision and recall", precision_plot(ranking, {})),
            Panel("Enrichment", enrichment_plot(ranking), f"Times more than by chance: {factors}."),
        ]
    lead = (
        f"{counted(result.rows, 'row')}. Kappa is 0 for agreement by chance, and 1 for "
        "full agreement."
    )
    return Section(title, lead, result.warnings, figures, panels)
