"""Open a data file by its ending, and read it whole or in batches."""

import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from forest_core import limits
from forest_core.data.columns import check_unique
from forest_core.files.delimited import read_delimited
from forest_core.files.options import FileOptions
from forest_core.notes import listed
from forest_core.progress import Progress, silent

BATCH_ROWS = 4096
DATA_ENDINGS = (".csv", ".tsv", ".txt", ".csv.gz", ".tsv.gz", ".txt.gz", ".parquet")


def is_parquet(path: Path) -> bool:
    return path.suffix.lower() == ".parquet"


def read_batches(
    path: Path, options: FileOptions, progress: Progress = silent
) -> Iterator[pa.RecordBatch]:
    """At least one batch. Parquet keeps its types; every other file gives text."""
    if not path.is_file():
        raise ValueError(f"There is no file '{path}'.")
    if path.suffix.lower() in (".xls", ".xlsx", ".ods", ".sdf", ".zip"):
        raise ValueError(f"Cannot read '{path}': save it as CSV, TSV or Parquet.")
    try:
        for done, batch in _parquet(path) if is_parquet(path) else _text(path, options):
            yield batch
            progress(done, f"Reading {path.name}")
    except UnicodeError:
        raise ValueError(
            f"'{path}' is not {options.encoding} text. Name its encoding with --encoding, such as "
            "cp1252 or utf-16."
        ) from None
    except (ValueError, EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise ValueError(f"'{path}': {error}") from None


def _parquet(path: Path) -> Iterator[tuple[float, pa.RecordBatch]]:
    with pq.ParquetFile(path, pre_buffer=False, buffer_size=1 << 20) as file:
        check_unique(file.schema_arrow.names)
        done, total = 0, file.metadata.num_rows
        if not total:
            yield 1, pa.RecordBatch.from_pylist([], file.schema_arrow)
        for group in range(file.num_row_groups):
            for batch in file.iter_batches(BATCH_ROWS, [group]):
                done += batch.num_rows
                yield done / total, batch


def _text(path: Path, options: FileOptions) -> Iterator[tuple[float, pa.RecordBatch]]:
    size = max(path.stat().st_size, 1)
    with path.open("rb") as raw:
        content = gzip.GzipFile(fileobj=raw) if path.suffix.lower() == ".gz" else raw
        with io.TextIOWrapper(content, options.encoding, newline="") as text:
            for batch in read_delimited(text, options, BATCH_ROWS):
                yield raw.tell() / size, batch


def read_table(path: Path, options: FileOptions, progress: Progress = silent) -> pa.Table:
    if path.is_file():
        limits.check(path.stat().st_size, limits.DATA_FILE_BYTES, f"bytes in '{path}'")
    batches, rows, size = [], 0, 0
    for batch in read_batches(path, options, progress):
        batches.append(batch)
        rows, size = rows + batch.num_rows, size + batch.nbytes
        limits.check(rows, limits.TRAINING_ROWS, f"or more rows in '{path}'")
        limits.check(size, limits.DATA_FILE_BYTES, f"or more bytes unpacked from '{path}'")
    return pa.Table.from_batches(batches)


def check_columns(table: pa.Table | pa.RecordBatch, wanted: Iterable[str | None]) -> None:
    names = set(table.schema.names)
    if lacking := [name for name in wanted if name is not None and name not in names]:
        raise ValueError(
            f"The file has no column {listed(lacking)}. Its columns are "
            f"{listed(table.schema.names, 20)}."
        )
