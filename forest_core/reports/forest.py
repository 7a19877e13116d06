"""What a forest learnt, and what a model file holds."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from forest_core.data.labels import label_text
from forest_core.notes import counted, listed
from forest_core.reports.page import Grid, KeyFigure, Panel, Section, number
from forest_core.reports.plots import ACCENT, BLUE, GREY, bar_plot, plot, roc_plot
from forest_core.scoring.ranking import rank_classes
from forest_core.thresholds.threshold import Threshold

if TYPE_CHECKING:
    from forest_core.forest.model import ForestModel


def forest_section(model: "ForestModel") -> Section:
    names, rankings = (
        model.schema.feature_names(),
        rank_classes(model.labels, model.oob_probabilities),
    )
    always_common = 1 - np.bincount(model.labels).max() / len(model.labels)
    by_name = {label_text(model.classes[code]): each for code, each in rankings.items()}
    panels = [
        Panel(
            "Out-of-bag error by trees",
            _error_plot(model.error_curve),
            "Once the lines are level, more trees change little.",
        ),
        Panel(
            "ROC, out of bag",
            roc_plot(by_name, {}),
            "How well the probabilities rank, whatever the threshold.",
        ),
        Panel(
            "Most important features",
            bar_plot(names, model.importance, "Share of the impurity removed"),
            "This measure favours features with many values. It shows use, not cause.",
        ),
    ]
    if model.permutation_importance is not None:
        bars = bar_plot(names, model.permutation_importance, "Fall in the true class's probability")
        panels.append(
            Panel("Permutation importance", bars, "Out of bag, with every class counting equally.")
        )
    if len(model.subset_search):
        search = _search_plot(model.subset_search, model.subset_size)
        panels.append(
            Panel("Subset search", search, "The size with the best average precision was used.")
        )
    panels.append(Panel("Training", Grid((), _facts(model))))
    return Section(
        f"Forest for {model.target}",
        "Each row is judged only by the trees that did not learn from it: out of bag (OOB).",
        model.warnings,
        [
            KeyFigure("OOB AUC", number(model.oob_auc), "0.5 is chance, 1 is perfect"),
            KeyFigure(
                "OOB error",
                number(model.oob_error, ".1%"),
                f"always calling the most common class: {always_common:.1%}",
            ),
            KeyFigure("Rows", f"{len(model.labels):,}", counted(len(names), "feature")),
        ],
        panels,
    )


def model_file_section(model: "ForestModel", threshold: Threshold | None) -> Section:
    cut = f"{threshold.value:.4g} for {label_text(threshold.positive)}" if threshold else "none"
    facts = [
        ["Threshold", cut],
        [
            "Feature columns",
            listed((f"{each.name} ({each.kind})" for each in model.schema.columns), 30),
        ],
        ["Fingerprint recipe", str(model.recipe or "not known")],
        *_facts(model),
    ]
    figures = [KeyFigure("OOB AUC", number(model.oob_auc)), KeyFigure("Threshold", cut)]
    panel = Panel("Contents", Grid((), facts), wide=True)
    return Section(f"Model file for {model.target}", "", model.warnings, figures, [panel])


def _facts(model: "ForestModel") -> list[list[str]]:
    settings, sizes = model.settings, np.bincount(model.labels)
    classes = ", ".join(
        f"{label_text(label)} ({size:,})" for label, size in zip(model.classes, sizes, strict=True)
    )
    groups = "" if model.groups is None else f", {counted(model.groups.max() + 1, 'group')}"
    return [
        ["Classes (rows)", classes],
        ["Trees", f"{settings.n_estimators:,}, seed {settings.random_state}"],
        ["Splits", f"{settings.criterion}, best of {counted(model.subset_size, 'feature')}"],
        ["Depth limit", str(settings.max_depth or "none")],
        ["Rows per leaf", f"at least {settings.min_samples_leaf}"],
        ["Bags", settings.sampling + groups],
        ["Class weights", settings.class_weight or "none"],
        ["Training rows stored", "no" if model.training_rows is None else "yes"],
        ["Model id", model.id],
    ]


@plot
def _error_plot(axes: Axes, curve: np.ndarray) -> None:
    axes.plot(curve[:, 0], 100 * curve[:, 1], ".-", color=BLUE, label="All rows")
    axes.plot(curve[:, 0], 100 * curve[:, 2], ".-", color=ACCENT, label="Mean of the classes")
    axes.set(xlabel="Trees", ylabel="Wrong by the most probable class (%)", ylim=(0, None))
    axes.legend(loc="best")


@plot
def _search_plot(axes: Axes, search: np.ndarray, chosen: int) -> None:
    sizes = search[:, 0].astype(int).tolist()
    axes.axvline(sizes.index(chosen), color=GREY, linestyle=":", label="Chosen")
    axes.plot(search[:, 1], "o-", color=ACCENT, label="OOB average precision")
    axes.plot(search[:, 3], "o-", color=BLUE, label="OOB error")
    axes.set_xticks(range(len(sizes)), map(str, sizes))
    axes.set(xlabel="Features drawn per split", ylim=(0, None))
    axes.legend(loc="best")
