"""Arguments and options that several commands share."""

import inspect
from collections.abc import Callable, Iterable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from forest_core.atomic import check_writable
from forest_core.files.options import FileOptions

Data = Annotated[
    Path, Argument(metavar="DATA", help="A CSV or TSV file, also gzipped, or Parquet.")
]
Model = Annotated[
    Path, Argument(metavar="MODEL", help="A model file from `forest train` or KNIME.")
]
Seed = Annotated[int, Option(help="The same seed gives the same result.")]
Threads = Annotated[int, Option(min=0, max=1024, help="Cores to use; 0 uses all.")]
AsJson = Annotated[bool, Option("--json", help="Print the result as one JSON object.")]
Report = Annotated[Path | None, Option(metavar="PAGE.html", help="Write a report.")]
Ignore = Annotated[list[str] | None, Option(metavar="COL", help="Not a feature. Can be repeated.")]
Positive = Annotated[
    str | None, Option(metavar="LABEL", help="The class to find; by default the rarest.")
]
Smiles = Annotated[str | None, Option(metavar="COL", help="The column of SMILES to fingerprint.")]
Radius = Annotated[
    int | None, Option(help="The Morgan radius, for a model that does not know its recipe.")
]


def _file_options(
    separator: Annotated[
        str | None, Option(help="Between cells, or 'tab'. By default the most regular one.")
    ] = None,
    encoding: Annotated[str, Option(help="Of a text file, such as cp1252 or utf-16.")] = "utf-8",
    decimal: Annotated[str, Option(help="The decimal mark: . or ,")] = ".",
    skip_lines: Annotated[int | None, Option(min=0, help="Lines above the header.")] = None,
    missing: Annotated[
        list[str] | None,
        Option(
            metavar="TEXT", help="Marks a gap, in place of NA, ? and the like. Can be repeated."
        ),
    ] = None,
    nominal: Annotated[
        list[str] | None,
        Option(metavar="COL", help="Holds categories, though it looks numeric. Can be repeated."),
    ] = None,
    letter_case: Annotated[
        str | None, Option(metavar="keep|fold", help="Whether 'Active' and 'active' differ.")
    ] = None,
    verbatim: Annotated[
        bool,
        Option(
            "--verbatim",
            help="Write text such as =A1 without the apostrophe that guards spreadsheets.",
        ),
    ] = False,
) -> FileOptions:
    separator = "\t" if separator in ("tab", "\\t") else separator
    gaps = tuple(missing) if missing else None
    return FileOptions(
        separator, encoding, decimal, skip_lines, gaps, tuple(nominal or ()), letter_case, verbatim
    )


def reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the file options, which it receives together as `file`."""
    shared, own = inspect.signature(_file_options).parameters, inspect.signature(command).parameters

    @wraps(command)
    def with_options(**values: Any) -> None:
        file = _file_options(**{name: values.pop(name) for name in shared})
        command(**values, file=file)

    parameters = [each for each in (*own.values(), *shared.values()) if each.name != "file"]
    with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_options.__annotations__ = {each.name: each.annotation for each in parameters}
    return with_options


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path]) -> None:
    taken = {path.resolve() for path in inputs}
    for path in filter(None, outputs):
        check_writable(path)
        if path.resolve() in taken:
            raise ValueError(f"'{path}' is named twice, and writing it would lose what it holds.")
        taken.add(path.resolve())
