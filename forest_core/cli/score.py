"""forest score"""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from forest_core.atomic import write_whole
from forest_core.cli import options
from forest_core.cli.terminal import print_grid, print_json, progress_bar, say
from forest_core.files.options import FileOptions

if TYPE_CHECKING:
    from forest_core.scoring.score import Score


@options.reads_files
def score(
    file: FileOptions,
    data: options.Data,
    actual: Annotated[str, Option(metavar="COL", help="The true classes.")],
    predicted: Annotated[str, Option(metavar="COL", help="The predicted classes.")],
    as_json: options.AsJson = False,
    weights: Annotated[
        str, Option(metavar="none|linear|quadratic", help="For classes that are grades.")
    ] = "none",
    order: Annotated[str, Option(metavar="LOW,...,HIGH", help="The grades, lowest first.")] = "",
    probability: Annotated[
        str | None, Option(metavar="COL", help="Adds AUC, average precision and enrichment.")
    ] = None,
    positive: options.Positive = None,
    report: options.Report = None,
) -> None:
    """Compare predicted classes with actual ones: Cohen's kappa and more."""
    from forest_core.data.labels import split_labels
    from forest_core.data.names import class_named_by
    from forest_core.files.cells import read_cells
    from forest_core.files.reading import check_columns
    from forest_core.reports.page import render
    from forest_core.reports.score import score_section
    from forest_core.scoring import score as scoring

    options.check_outputs([report], [data])
    with progress_bar() as progress:
        cells = read_cells(data, file, progress)
    check_columns(cells.table, [actual, predicted, probability])
    truth, calls = cells.labels(actual, predicted)
    result = scoring.score(
        truth,
        calls,
        weights,
        order=split_labels(order),
        probability=cells.numbers(probability) if probability else None,
        positive=class_named_by(probability or "", actual, positive),
    )
    if report:
        write_whole(report, render(score_section(result)).encode())
    if not as_json:
        say_score(result)
        return
    names = ["rows", "kappa", "kappa_interval", "accuracy", "balanced_accuracy", "mcc", "auc"]
    names += ["average_precision", "enrichment", "classes", "warnings"]
    print_json(
        {name: getattr(result, name) for name in names} | {"confusion": result.confusion.tolist()}
    )


def say_score(result: "Score") -> None:
    from forest_core.data.labels import label_text
    from forest_core.reports.page import confusion_grid, number, span

    grid = confusion_grid([label_text(label) for label in result.classes], result.confusion)
    print_grid(grid.header, grid.rows)
    say(f"Cohen's kappa {number(result.kappa)} (95% interval {span(result.kappa_interval)})")
    say(f"MCC {number(result.mcc)}, accuracy {number(result.accuracy)}, on {result.rows:,} rows")
    if result.ranking:
        say(f"AUC {result.auc:.3f}, average precision {result.average_precision:.3f}")
