"""Read delimited text, cell for cell as it is written."""

import csv
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import TextIO

import pyarrow as pa

from forest_core import limits
from forest_core.data.columns import check_unique
from forest_core.files.formulas import restored
from forest_core.files.options import FileOptions
from forest_core.notes import counted, warn

_SEPARATORS = "\t;|,"  # a comma is the likeliest to be part of a cell, so it loses ties
_SAMPLE_LINES = 200
_LINE_CHARACTERS = 1 << 24
_BATCH_CELLS = 2_000_000


def read_delimited(text: TextIO, options: FileOptions, batch_rows: int) -> Iterator[pa.RecordBatch]:
    """Batches of text columns; at least one, which may be empty."""
    lines = _lines(text)
    skipped = sum(1 for _ in islice(lines, options.skip_lines or 0))
    head = list(islice(lines, _SAMPLE_LINES))
    separator = options.separator or max(_SEPARATORS, key=lambda each: _regularity(head, each))
    share, width = _regularity(head, separator)
    if share:  # spreadsheets can end every line with empty columns
        sample = (row for row in csv.reader(head, delimiter=separator) if len(row) == width)
        width = max(
            (place + 1 for row in sample for place, cell in enumerate(row) if cell.strip()),
            default=1,
        )
    elif not options.separator:
        separator = ","
    reader = csv.reader(chain(head, lines), delimiter=separator, strict=True)
    rows = (row for row in reader if any(map(str.strip, row)))
    try:
        names = _header(rows, width if options.skip_lines is None else 1)
        size, batch, first = max(1, min(batch_rows, _BATCH_CELLS // len(names))), [], True
        for row in rows:
            if len(row) != len(names) and (
                len(row) < len(names) or any(map(str.strip, row[len(names) :]))
            ):
                raise ValueError(
                    f"Line {reader.line_num + skipped:,} has {counted(len(row), 'cell')}, but "
                    "the header has "
                    f"{len(names):,}. Mend the line, or check --separator and --skip-lines."
                )
            batch.append(row)
            if len(batch) == size:
                yield _batch(batch, names)
                batch, first = [], False
    except csv.Error as error:
        raise ValueError(
            f"Line {reader.line_num + skipped:,} cannot be read: {error}. Check its quotes."
        ) from None
    if batch or first:
        yield _batch(batch, names)


def _lines(text: TextIO) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: text.readline(_LINE_CHARACTERS), "")):
        if len(line) == _LINE_CHARACTERS or "\0" in line:
            raise ValueError(
                f"Line {number + 1:,} is not text. If the file is UTF-16, give --encoding utf-16."
            )
        yield line if number else line.removeprefix("\ufeff")


def _regularity(lines: list[str], separator: str) -> tuple[float, int]:
    """The share of lines with the most common number of cells, and that number."""
    try:
        widths = Counter(len(row) for row in csv.reader(lines, delimiter=separator) if row)
    except csv.Error:
        return 0, 1
    divided = [(count, width) for width, count in widths.items() if width > 1]
    count, width = max(divided, default=(0, 1))
    return (count / widths.total(), width) if 2 * count >= max(widths[1], 1) else (0, 1)


def _header(rows: Iterator[list[str]], width: int) -> list[str]:
    """The first row that names more than half of the columns. What stands above it is a title."""
    for titles, row in enumerate(islice(rows, _SAMPLE_LINES)):
        names = restored(pa.array([cell.strip() for cell in row])).to_pylist()
        if 2 * sum(map(bool, names)) > width or (len(names) >= width and names[width - 1]):
            if titles:
                warn(
                    f"Skipped {counted(titles, 'line')} above the header. To overrule that, give "
                    "--skip-lines."
                )
            while not names[-1]:
                names.pop()
            names = [name or f"Unnamed: {place}" for place, name in enumerate(names)]  # as pandas
            limits.check(len(names), limits.FEATURES, "columns")
            check_unique(names)
            return names
    raise ValueError(
        "There is no header line: the file is empty, or needs --separator or --skip-lines."
    )


def _batch(rows: list[list[str]], names: list[str]) -> pa.RecordBatch:
    columns = islice(zip(*rows, strict=False), len(names)) if rows else [()] * len(names)
    return pa.record_batch([pa.array(cells, pa.string()) for cells in columns], names=names)
