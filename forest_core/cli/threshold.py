"""forest threshold"""

from typing import Annotated

from typer import Option

from forest_core.atomic import write_whole
from forest_core.cli import options, tuning
from forest_core.cli.terminal import print_json, progress_bar
from forest_core.files.options import FileOptions
from forest_core.thresholds.metrics import FALSE_NEGATIVE_COST, FALSE_POSITIVE_COST


@options.reads_files
def threshold(
    file: FileOptions,
    data: options.Data,
    target: Annotated[str, Option(metavar="COL", help="The column of actual classes.")],
    probability: Annotated[
        str, Option(metavar="COL", help="Cross-validated probabilities of the positive class.")
    ],
    positive: options.Positive = None,
    group: tuning.Group = None,
    metric: tuning.MetricName = "kappa",
    search: tuning.Search = "smooth",
    grid: tuning.Grid = None,
    false_positive_cost: tuning.Cost = FALSE_POSITIVE_COST,
    false_negative_cost: tuning.Cost = FALSE_NEGATIVE_COST,
    seed: options.Seed = 0,
    report: options.Report = None,
    as_json: options.AsJson = False,
) -> None:
    """Choose a threshold for any model's probabilities."""
    from forest_core.data.names import class_named_by
    from forest_core.files.cells import read_cells
    from forest_core.files.reading import check_columns
    from forest_core.reports.page import render
    from forest_core.reports.threshold import threshold_section
    from forest_core.thresholds.optimize import optimize_threshold

    options.check_outputs([report], [data])
    choice = tuning.threshold_choice(metric, search, grid, false_positive_cost, false_negative_cost)
    with progress_bar() as progress:
        cells = read_cells(data, file, progress)
        check_columns(cells.table, [target, probability, group])
        cut = optimize_threshold(
            cells.labels(target)[0],
            cells.numbers(probability),
            class_named_by(probability, target, positive),
            groups=cells.text(group).to_pylist() if group else None,
            **choice,
            random_state=seed,
            progress=progress,
        )
    if report:
        write_whole(report, render(threshold_section(cut)).encode())
    if as_json:
        print_json({"rows": int(cut.confusion.sum())} | tuning.cut_facts(cut))
    else:
        tuning.say_cut(cut)
