"""A table from a file, as features, labels and text."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from forest_core.data.columns import Columns, Vectors, arrow_series, from_series
from forest_core.data.schema import NUMBER, Schema
from forest_core.files import meaning
from forest_core.files.formulas import restored
from forest_core.files.options import FileOptions
from forest_core.files.reading import is_parquet, read_table
from forest_core.notes import listed, warn
from forest_core.progress import Progress

_ROW_INDEX = re.compile(r"Unnamed: 0|__index_level_\d+__")  # as pandas names it


@dataclass(frozen=True)
class Cells:
    """Parquet's types are taken as they are."""

    table: pa.Table | pa.RecordBatch
    options: FileOptions
    is_text: bool

    def names_except(self, special: Collection[str | None]) -> list[str]:
        """The columns that are features unless the user says otherwise."""
        names = [name for name in self.table.schema.names if name not in special]
        if index := [name for name in names if _ROW_INDEX.fullmatch(name)]:
            warn(
                f"Left out the unnamed column {listed(index)}: row numbers can give the label away."
            )
        return [name for name in names if name not in index]

    def features(self, names: Iterable[str]) -> Columns:
        """The columns, each as numbers if that is what it holds."""
        nominal = self.options.nominal
        return {name: self._feature(name, False if name in nominal else None) for name in names}

    def features_for(self, schema: Schema, skip: Iterable[str] = ()) -> Columns:
        """Those columns of a model's schema that the table has, read as the model had them."""
        if schema.is_array:
            return self.features(self.table.schema.names)
        present = set(self.table.schema.names) - set(skip)
        columns = (each for each in schema.columns if each.name in present)
        return {each.name: self._feature(each.name, each.kind == NUMBER) for each in columns}

    def numbers(self, name: str) -> pd.Series | Vectors:
        return self._feature(name, True)

    def labels(self, *names: str) -> list[pd.Series]:
        if self.is_text:
            columns = meaning.as_labels([self.text(name) for name in names], self.options)
        else:
            columns = [arrow_series(self._typed(name)) for name in names]
        return [column.rename(name) for column, name in zip(columns, names, strict=True)]

    def text(self, name: str) -> pa.Array:
        """The cells without surrounding space; null where empty or named by --missing."""
        text = restored(pc.utf8_trim_whitespace(self._plain(name).cast(pa.string())))
        if not pc.all(pc.string_is_ascii(text), min_count=0).as_py():  # an accent has two spellings
            text = pa.array([each and normalize("NFC", each) for each in text.to_pylist()])
        return meaning.without(text, meaning.among(text, ["", *(self.options.missing or ())]))

    def _plain(self, name: str) -> pa.Array:
        cells = self.table[name]
        if pa.types.is_nested(cells.type):
            raise ValueError(f"Column '{name}' holds lists or records, not single values.")
        return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells

    def _typed(self, name: str) -> pa.Array:
        cells = self._plain(name)
        return meaning.without(cells, self.text(name).is_null()) if self.options.missing else cells

    def _feature(self, name: str, numeric: bool | None) -> pd.Series | Vectors:
        if self.is_text:
            read = {
                None: meaning.as_feature,
                True: meaning.as_numbers,
                False: meaning.as_categories,
            }
            return read[numeric](name, self.text(name), self.options)
        if hasattr(self.table[name].type, "value_field"):  # any of Arrow's list types
            return from_series(name, arrow_series(self.table[name]))
        series = arrow_series(self._typed(name))
        return series.astype("category") if name in self.options.nominal else series


def read_cells(path: Path, options: FileOptions, progress: Progress) -> Cells:
    return Cells(read_table(path, options, progress), options, not is_parquet(path))
