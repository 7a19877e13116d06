"""Plots as inline SVG, and those that several views share."""

import io
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any, Concatenate, ParamSpec

import matplotlib
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from forest_core.scoring.ranking import Ranking

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
ACCENT, BLUE, GREY = COLOURS[0], COLOURS[1], "#8a8f98"
MOST_BARS = 15
_MOST_POINTS = 400
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "forest",
    "text.parse_math": False,  # a label may hold dollar signs
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": f"cycler(color={COLOURS})",
    "legend.framealpha": 0.85,
    "legend.edgecolor": "none",
}

Arguments = ParamSpec("Arguments")
Points = Mapping[str, tuple[float, float]]


def plot(draw: Callable[Concatenate[Axes, Arguments], None]) -> Callable[Arguments, Markup]:
    """Turn a function that draws on axes into one that returns the SVG."""

    @wraps(draw)
    def svg(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Markup:
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph")  # the browser draws the text, not matplotlib
            figure, text = Figure(figsize=(5.2, 3.7), layout="constrained"), io.StringIO()
            draw(figure.subplots(), *arguments, **keywords)
            figure.savefig(
                text,
                format="svg",
                dpi=150,
                metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")),
            )
        return Markup(text.getvalue()[text.getvalue().index("<svg") :])

    return svg


def short(name: str) -> str:
    """Fit for a legend or an axis. A leading underscore would hide a legend entry."""
    name = "".join(each if each.isprintable() else " " for each in name)
    return " " * name.startswith("_") + (name if len(name) <= 28 else name[:27] + "…")


def _few(*curves: np.ndarray) -> list[np.ndarray]:
    """Enough of a long curve's points to draw it, with all of the first ones."""
    size = len(curves[0])
    places = np.union1d(
        np.linspace(0, size - 1, _MOST_POINTS).astype(int), np.arange(min(size, 50))
    )
    return [curve[places] for curve in curves]


def _mark(axes: Axes, points: Points) -> None:
    for (name, point), colour in zip(points.items(), ("black", GREY), strict=False):
        axes.plot(*point, "o", color=colour, label=name, clip_on=False)


@plot
def roc_plot(axes: Axes, rankings: Mapping[str, Ranking], points: Points) -> None:
    axes.plot([0, 1], [0, 1], ":", color=GREY, label="Chance")
    for name, ranking in list(rankings.items())[: len(COLOURS)]:
        label = f"{short(name)} (AUC {ranking.auc:.3f})"
        axes.plot(*_few(ranking.false_positive_rate, ranking.recall), label=label)
    _mark(axes, points)
    axes.set(
        xlabel="Share of the other rows called (false positive rate)", ylabel="Share found (recall)"
    )
    axes.legend(loc="lower right")


@plot
def precision_plot(axes: Axes, ranking: Ranking, points: Points) -> None:
    axes.axhline(ranking.precision[-1], linestyle=":", color=GREY, label="Chance")
    curve = _few(ranking.recall, np.append(ranking.precision[0], ranking.precision))
    axes.plot(
        *curve, drawstyle="steps-pre", label=f"Average precision {ranking.average_precision:.3f}"
    )
    _mark(axes, points)
    axes.set(
        xlabel="Share found (recall)",
        ylabel="Share of calls that are right (precision)",
        ylim=(0, 1.03),
    )
    axes.legend(loc="best")


@plot
def enrichment_plot(axes: Axes, ranking: Ranking) -> None:
    shares = np.geomspace(min(0.01, max(1 / ranking.called[-1], 0.001)), 1, 120)
    axes.axhline(1, linestyle=":", color=GREY, label="Chance")
    axes.semilogx(
        100 * shares, [ranking.enrichment(share) for share in shares], label="Ranked by probability"
    )
    axes.xaxis.set_major_formatter("{x:g}%")
    axes.set(xlabel="Top share of the rows", ylabel="Enrichment factor", ylim=(0, None))
    axes.legend(loc="best")


@plot
def bar_plot(axes: Axes, names: Sequence[str], values: np.ndarray, label: str) -> None:
    """The largest values."""
    top = np.argsort(-values, kind="stable")[:MOST_BARS][::-1]
    axes.barh(range(len(top)), values[top], color=BLUE)
    axes.set_yticks(range(len(top)), [short(names[each]) for each in top])
    axes.locator_params(axis="x", nbins=5)
    axes.set(xlabel=label)
