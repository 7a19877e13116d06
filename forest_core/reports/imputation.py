"""What an imputation filled, and how it settled."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from forest_core.notes import counted
from forest_core.reports.page import KeyFigure, Panel, Section
from forest_core.reports.plots import MOST_BARS, bar_plot, plot

if TYPE_CHECKING:
    from forest_core.proximity.impute import Imputation


def imputation_section(result: "Imputation") -> Section:
    gaps = {name: count for name, count in result.gaps.items() if count}
    total, cells = sum(gaps.values()), result.n_rows * len(result.gaps)
    figures = [
        KeyFigure("Cells filled", f"{total:,}", f"{total / cells:.1%} of {cells:,}"),
        KeyFigure("Columns with gaps", f"{len(gaps):,}", f"of {len(result.gaps):,}"),
        KeyFigure(
            "Rounds",
            str(len(result.changes)),
            "settled" if result.settled else "stopped at the limit",
        ),
    ]
    panels = []
    if gaps:
        shares = 100 * np.array(list(gaps.values())) / result.n_rows
        most = f"The {MOST_BARS} with most gaps." if len(gaps) > MOST_BARS else ""
        panels = [
            Panel(
                "Convergence",
                _change_plot(result.changes),
                "Each round grows a new random forest, so the change levels off above 0.",
            ),
            Panel("Gaps per column", bar_plot(list(gaps), shares, "Rows with a gap (%)"), most),
        ]
    method = result.imputer.method.replace("_", "-")
    lead = (
        f"The {method} method on {counted(result.n_rows, 'row')}. Filled cells are estimates, and "
        "vary less than real values."
    )
    return Section("Gaps filled by proximity", lead, result.warnings, figures, panels)


@plot
def _change_plot(axes: Axes, changes: list[float]) -> None:
    rounds = range(1, len(changes) + 1)
    axes.plot(rounds, changes, "o-")
    axes.locator_params(axis="x", integer=True)
    axes.set(xlabel="Round", ylabel="Change of filled cells (standard deviations)", ylim=(0, None))
