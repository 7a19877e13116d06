"""The map of the samples, and their clustered distances."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm, to_rgb
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform

from forest_core.reports.page import Grid, KeyFigure, Panel, Section, number
from forest_core.reports.plots import COLOURS, GREY, plot, short

if TYPE_CHECKING:
    from forest_core.proximity.mapping import ProximityMap

_HEATMAP_ROWS, _OUTLIERS = 1000, 10


def map_section(result: "ProximityMap", row_names: Sequence[str]) -> Section:
    mapped = np.flatnonzero(result.classes >= 0)
    sizes = np.bincount(result.classes[mapped], minlength=len(result.class_names))
    # The most common class is grey and drawn first; the rarest gets the strongest colour, on top.
    order = [int(code) for code in np.argsort(-sizes, kind="stable") if sizes[code]]
    colours = {
        code: COLOURS[(len(order) - 1 - place) % len(COLOURS)] if place else GREY
        for place, code in enumerate(order)
    }
    counting = "counted out of bag" if result.out_of_bag else "counted in all trees"
    figures = [
        KeyFigure("Rows", f"{len(mapped):,}"),
        KeyFigure("Training rows among them", f"{result.n_training_rows:,}", counting),
    ]
    kind = "predicted class" if result.classes_are_predicted else "class"
    panels = []
    if len(mapped) > 1:
        top = mapped[np.argsort(-result.outlier_score[mapped], kind="stable")[:_OUTLIERS]]
        rows = [
            [
                row_names[row],
                result.class_names[result.classes[row]],
                number(result.outlier_score[row], ".1f"),
            ]
            for row in top
        ]
        panels = [
            Panel(
                f"Map, by {kind}",
                _scatter(result, colours),
                "Two axes show only part of the distances. Rows with few close neighbours "
                "gather near 0.",
            ),
            Panel(
                "Clustered heatmap",
                _heatmap(result, colours),
                f"Dark blocks are groups of similar rows. The strip on the left gives the {kind}.",
            ),
            Panel(
                "Least typical of their class",
                Grid(["Row", kind.capitalize(), "Outlier score"], rows),
                "A typical row scores 0. Check the labels of those far above the rest.",
            ),
        ]
    lead = "Two rows are close when many trees send them to the same leaf."
    return Section("Proximity map", lead, result.warnings, figures, panels)


@plot
def _scatter(axes: Axes, result: "ProximityMap", colours: dict[int, str]) -> None:
    for code, colour in colours.items():
        x, y = result.coordinates[result.classes == code].T
        size, alpha = (16, 0.8) if len(x) < 500 else (4, 0.45)
        label = f"{short(result.class_names[code])} ({len(x):,})"
        axes.scatter(
            x, y, s=size, c=colour, alpha=alpha, linewidths=0, label=label, rasterized=True
        )
    axes.set(xlabel="MDS 1", ylabel="MDS 2")
    axes.locator_params(nbins=6)
    handles = axes.get_legend_handles_labels()[0][-8:]
    for handle in axes.legend(
        handles=handles, loc="upper center", bbox_to_anchor=(0.5, -0.16), ncols=2
    ).legend_handles:
        handle.set(sizes=[30], alpha=1)  # type: ignore[union-attr]


@plot
def _heatmap(axes: Axes, result: "ProximityMap", colours: dict[int, str]) -> None:
    shown = np.unique(np.linspace(0, len(result.sample) - 1, _HEATMAP_ROWS).astype(int))
    distances = result.distances[np.ix_(shown, shown)]
    order = leaves_list(linkage(squareform(distances, checks=False), "average"))
    # Most proximities are small, and would vanish on a linear scale.
    image = axes.imshow(
        1 - distances[np.ix_(order, order)], cmap="Blues", norm=PowerNorm(0.5, 0, 1)
    )
    strip = axes.inset_axes((-0.06, 0, 0.045, 1))
    classes = result.classes[result.sample[shown[order]]]
    strip.imshow(
        [[to_rgb(colours[code])] for code in classes], aspect="auto", interpolation="nearest"
    )
    strip.set_axis_off()
    axes.set(xticks=[], yticks=[], xlabel=f"{len(shown):,} rows, clustered")
    axes.figure.colorbar(image, label="Proximity (1 - distance)", ticks=[0, 0.05, 0.2, 0.5, 1])
