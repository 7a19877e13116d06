"""Write a data file in batches. It appears only when it is complete."""

import csv
import gzip
import io
from collections.abc import Iterable
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from forest_core.atomic import replacing
from forest_core.files.formulas import defused
from forest_core.files.options import FileOptions
from forest_core.files.reading import is_parquet


def write_batches(path: Path, batches: Iterable[pa.RecordBatch], options: FileOptions) -> None:
    """`batches` must hold at least one."""
    with replacing(path) as file:
        rest = iter(batches)
        first = next(rest)
        if is_parquet(path):
            with pq.ParquetWriter(file, first.schema) as writer:
                for batch in chain([first], rest):
                    if batch.num_rows:
                        writer.write_batch(batch)
        else:
            _write_text(file, path.name.lower(), first.schema.names, chain([first], rest), options)


def as_text(values: pa.Array, options: FileOptions) -> pa.Array:
    if pa.types.is_nested(values.type):
        return pa.array(
            [None if each is None else str(each) for each in values.to_pylist()], pa.string()
        )
    text = values.cast(pa.string())
    return (
        pc.replace_substring(text, ".", options.decimal)
        if pa.types.is_floating(values.type)
        else text
    )


def _write_text(
    file: BinaryIO,
    name: str,
    header: list[str],
    batches: Iterable[pa.RecordBatch],
    options: FileOptions,
) -> None:
    separator = (
        "\t" if name.endswith((".tsv", ".tsv.gz")) else ";" if options.decimal == "," else ","
    )

    def cells(values: pa.Array) -> list[str | None]:
        text = as_text(values, options)
        return (text if options.verbatim else defused(text)).to_pylist()

    with ExitStack() as stack:
        sink = (
            stack.enter_context(gzip.GzipFile("", "wb", 6, file, 0))
            if name.endswith(".gz")
            else file
        )
        for rows in chain(
            [[cells(pa.array(header))]],
            (zip(*map(cells, each.columns), strict=True) for each in batches),
        ):
            text = io.StringIO()
            csv.writer(text, delimiter=separator).writerows(rows)
            sink.write(text.getvalue().encode())
