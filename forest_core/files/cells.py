"""What the cells of a text file mean: numbers, categories, labels and gaps."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from forest_core.data.columns import Columns, Vectors, arrow_series, from_series
from forest_core.data.schema import NUMBER, Schema
from forest_core.files.formulas import restored
from forest_core.files.options import FileOptions
from forest_core.files.reading import is_parquet, read_table
from forest_core.notes import listed, warn
from forest_core.progress import Progress

# Among categories, "None" and "-" are often real values, and "Na" is sodium.
_GAPS_IN_TEXT = ("NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "?", "#N/A", "<NA>", "\\N")
_GAPS_IN_NUMBERS = (
    *(text.lower() for text in _GAPS_IN_TEXT),
    *(
        "none",
        "missing",
        "n.a.",
        "nd",
        "n.d.",
        "-",
        "--",
        "\u2013",
        "\u2014",
        ".",
        "#div/0!",
        "#value!",
        "#num!",
    ),
)
_NUMBER = r"(?i)^[+-]?((\d+{0}?\d*|{0}\d+)(e[+-]?\d+)?|inf|infinity)$"
_LIKE_A_NUMBER = r"^[<>=~≤≥$€£(]*\s*[+\-−]?\d[\d.,' \x{a0}]*([eE][+-]?\d+)?\s*[%)€]?$"  # noqa: RUF001
_CODE = r"^0\d+$"


def _matches(text: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(text, pattern)


def _without(text: pa.Array, gaps: pa.Array) -> pa.Array:
    return pc.if_else(gaps, pa.scalar(None, text.type), text)


def _among(text: pa.Array, spellings: Iterable[str]) -> pa.Array:
    return pc.is_in(text, pa.array(list(spellings), text.type))


@dataclass(frozen=True)
class Cells:
    """A table from a file. Parquet's types are taken as they are."""

    table: pa.Table | pa.RecordBatch
    options: FileOptions
    is_text: bool

    def features(self, names: Iterable[str]) -> Columns:
        """The columns, each as numbers if that is what it holds."""
        return {
            name: self._feature(name, False if name in self.options.nominal else None)
            for name in names
        }

    def features_for(self, schema: Schema, skip: Iterable[str] = ()) -> Columns:
        """Those columns of a model's schema that the table has, read as the model had them."""
        if schema.is_array:
            return self.features(self.table.schema.names)
        present = set(self.table.schema.names) - set(skip)
        return {
            each.name: self._feature(each.name, each.kind == NUMBER)
            for each in schema.columns
            if each.name in present
        }

    def labels(self, *names: str) -> list[pd.Series]:
        """Only an empty cell is missing here: "NA" can be a class."""
        if not self.is_text:
            return [arrow_series(self.table[name]).rename(name) for name in names]
        texts = [self._folded(self.text(name)) for name in names]
        found = [value for text in texts for value in pc.unique(text).drop_null().to_pylist()]
        if clash := self._case_clash(found):
            raise ValueError(
                f"The labels {clash} differ only in case. Give --letter-case fold to merge them, "
                "or --letter-case keep."
            )
        if self.options.missing is None and (odd := sorted(set(found) & set(_GAPS_IN_TEXT))):
            warn(
                f"The label {listed(odd)} counts as a class. If it marks a gap, give "
                f"--missing '{odd[0]}'."
            )
        return [
            self._whole_labels(text).rename(name) for name, text in zip(names, texts, strict=True)
        ]

    def numbers(self, name: str) -> pd.Series | Vectors:
        return self._feature(name, True)

    def text(self, name: str) -> pa.Array:
        """The cells without surrounding space; null where empty or named by --missing."""
        cells = self.table[name]
        cells = cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
        text = restored(pc.utf8_trim_whitespace(cells.cast(pa.string())))
        return _without(text, _among(text, ["", *(self.options.missing or ())]))

    def _whole_labels(self, text: pa.Array) -> pd.Series:
        whole = rf"^(-?(?:0|[1-9]\d{{0,17}}))(?:[{self.options.decimal}]0+)?$"
        if pc.all(_matches(text, whole)).as_py():
            return arrow_series(pc.replace_substring_regex(text, whole, r"\1").cast(pa.int64()))
        if (
            pc.all(_matches(text, _NUMBER.format(r"\."))).as_py()
            and pc.any(_matches(text, r"\.")).as_py()
        ):
            return arrow_series(text.cast(pa.float64()))
        return arrow_series(text)

    def _feature(self, name: str, numeric: bool | None) -> pd.Series | Vectors:
        if not self.is_text:
            series = arrow_series(self.table[name])
            return (
                series.astype("category")
                if name in self.options.nominal
                else from_series(name, series)
            )
        text = self.text(name)
        usual = self.options.missing is None
        values = _without(text, _among(pc.utf8_lower(text), _GAPS_IN_NUMBERS)) if usual else text
        if numeric is None:
            likely = pc.or_(_matches(values, _LIKE_A_NUMBER), self._are_numbers(values))
            share = pc.mean(likely.cast(pa.int8())).as_py()
            numeric = share is None or (share > 0.5 and not pc.any(_matches(values, _CODE)).as_py())
        elif numeric:
            values = pc.if_else(
                _among(pc.utf8_lower(values), ["true", "false"]),
                pc.equal(pc.utf8_lower(values), "true").cast(pa.int8()).cast(pa.string()),
                values,
            )
        return self._numbers(name, values) if numeric else self._categories(name, text)

    def _are_numbers(self, text: pa.Array) -> pa.Array:
        return _matches(text, _NUMBER.format(f"[{self.options.decimal}]"))

    def _numbers(self, name: str, text: pa.Array) -> pd.Series:
        wrong = text.filter(pc.invert(self._are_numbers(text)))
        if len(wrong):
            raise ValueError(
                f"Column '{name}' should hold numbers, but has '{wrong[0].as_py()}'. For decimal "
                "commas give "
                "--decimal ',' (thousands separators are not read). Otherwise give --missing for a "
                "gap, --nominal for a column of categories, or mend the cell."
            )
        whole = pc.all(_matches(text, r"^-?\d{1,15}$")).as_py()
        return arrow_series(
            pc.replace_substring(text, ",", ".").cast(pa.int64() if whole else pa.float64())
        )

    def _categories(self, name: str, text: pa.Array) -> pd.Series:
        if self.options.missing is None:
            found = pc.unique(text).drop_null().to_pylist()
            if gaps := sorted(set(found) & set(_GAPS_IN_TEXT)):
                warn(
                    f"{listed(gaps)} among categories was read as a gap. To keep it, give "
                    "--missing ''."
                )
            if odd := sorted(
                each for each in set(found) - set(gaps) if each.lower() in _GAPS_IN_NUMBERS
            ):
                warn(
                    f"{listed(odd)} in '{name}' was read as a category. If it marks a gap, give "
                    f"--missing '{odd[0]}'."
                )
            text = _without(text, _among(text, gaps))
        distinct = pc.unique(text).drop_null()
        if len(distinct) < len(text) / 2 and (clash := self._case_clash(distinct.to_pylist())):
            warn(
                f"The categories {clash} in '{name}' differ only in case. To merge them, give "
                "--letter-case fold."
            )
        return arrow_series(self._folded(text))

    def _folded(self, text: pa.Array) -> pa.Array:
        return pc.utf8_lower(text) if self.options.letter_case == "fold" else text

    def _case_clash(self, values: Iterable[str]) -> str:
        first: dict[str, str] = {}
        for value in values if self.options.letter_case is None else ():
            if first.setdefault(value.lower(), value) != value and value.lower() not in (
                "true",
                "false",
            ):
                return listed([first[value.lower()], value])
        return ""


def read_cells(path: Path, options: FileOptions, progress: Progress) -> Cells:
    return Cells(read_table(path, options, progress), options, not is_parquet(path))
