"""What text cells mean: numbers, categories, labels and gaps."""

from collections.abc import Iterable, Sequence

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from forest_core.data.columns import arrow_series
from forest_core.files.options import FileOptions
from forest_core.notes import listed, warn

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


def without(text: pa.Array, gaps: pa.Array) -> pa.Array:
    return pc.if_else(gaps, pa.scalar(None, text.type), text)


def among(text: pa.Array, spellings: Iterable[str]) -> pa.Array:
    return pc.is_in(text, pa.array(list(spellings), text.type))


def _distinct(text: pa.Array) -> list[str]:
    return pc.unique(text).drop_null().to_pylist()


def _are_numbers(text: pa.Array, options: FileOptions) -> pa.Array:
    return _matches(text, _NUMBER.format(f"[{options.decimal}]"))


def _without_number_gaps(text: pa.Array, options: FileOptions) -> pa.Array:
    usual = options.missing is None
    return without(text, among(pc.utf8_lower(text), _GAPS_IN_NUMBERS)) if usual else text


def _as_booleans(text: pa.Array) -> pa.Array | None:
    lower = pc.utf8_lower(text)
    return pc.equal(lower, "true") if pc.all(_matches(lower, "^(true|false)$")).as_py() else None


def as_feature(name: str, text: pa.Array, options: FileOptions) -> pd.Series:
    """Numbers if most cells look like them, and otherwise categories."""
    values = _without_number_gaps(text, options)
    likely = pc.or_(_matches(values, _LIKE_A_NUMBER), _are_numbers(values, options))
    share, codes = pc.mean(likely.cast(pa.int8())).as_py(), _matches(values, _CODE)
    if share is None or (share > 0.5 and not pc.any(codes).as_py()):
        return _parse_numbers(name, values, options)
    odd, numbers = (
        _distinct(values.filter(each))
        for each in (pc.or_(pc.invert(likely), codes), pc.and_not(likely, codes))
    )
    if len(numbers) > 2 * len(odd):
        warn(
            f"Column '{name}' was read as categories, because of '{odd[0]}'. If it holds numbers, "
            "give --missing for a gap or mend the cell; otherwise give --nominal."
        )
    return as_categories(name, text, options)


def as_numbers(name: str, text: pa.Array, options: FileOptions) -> pd.Series:
    return _parse_numbers(name, _without_number_gaps(text, options), options)


def _parse_numbers(name: str, text: pa.Array, options: FileOptions) -> pd.Series:
    if (booleans := _as_booleans(text)) is not None:
        return arrow_series(booleans)
    wrong = text.filter(pc.invert(_are_numbers(text, options)))
    if len(wrong):
        raise ValueError(
            f"Column '{name}' should hold numbers, but has '{wrong[0].as_py()}'. For decimal "
            "commas give --decimal ',' (thousands separators are not read). Otherwise give "
            "--missing for a gap, --nominal for a column of categories, or mend the cell."
        )
    return arrow_series(pc.replace_substring(text, ",", ".").cast(pa.float64()))


def as_categories(name: str, text: pa.Array, options: FileOptions) -> pd.Series:
    found = set(_distinct(text))
    if options.missing is None:
        if gaps := sorted(found & set(_GAPS_IN_TEXT)):
            warn(
                f"{listed(gaps)} among categories was read as a gap. To keep it, give --missing ''."
            )
        found, text = found - set(gaps), without(text, among(text, gaps))
        if odd := sorted(each for each in found if each.lower() in _GAPS_IN_NUMBERS):
            warn(
                f"{listed(odd)} in '{name}' was read as a category. If it marks a gap, give "
                f"--missing '{odd[0]}'."
            )
    if len(found) < len(text) / 2 and (clash := _case_clash(sorted(found), options)):
        warn(
            f"The categories {clash} in '{name}' differ only in case. To merge them, give "
            "--letter-case fold."
        )
    return arrow_series(_folded(text, options))


def as_labels(texts: Sequence[pa.Array], options: FileOptions) -> list[pd.Series]:
    """Columns that share their classes. Only an empty cell is missing: "NA" can be a class."""
    columns = [_typed_labels(_folded(text, options), options) for text in texts]
    found = [label for each in columns if each.type == pa.string() for label in _distinct(each)]
    if clash := _case_clash(found, options):
        raise ValueError(
            f"The labels {clash} differ only in case. Give --letter-case fold to merge them, "
            "or --letter-case keep."
        )
    if options.missing is None and (odd := sorted(set(found) & set(_GAPS_IN_TEXT))):
        warn(
            f"The label {listed(odd)} counts as a class. If it marks a gap, give "
            f"--missing '{odd[0]}'."
        )
    return [arrow_series(each) for each in columns]


def _typed_labels(text: pa.Array, options: FileOptions) -> pa.Array:
    whole = rf"^(-?(?:0|[1-9]\d{{0,17}}))(?:[{options.decimal}]0+)?$"
    if pc.all(_matches(text, whole)).as_py():
        return pc.replace_substring_regex(text, whole, r"\1").cast(pa.int64())
    if pc.all(_are_numbers(text, options)).as_py() and pc.any(_matches(text, "[.,]")).as_py():
        return pc.replace_substring(text, ",", ".").cast(pa.float64())
    booleans = _as_booleans(text)
    return text if booleans is None else booleans


def _folded(text: pa.Array, options: FileOptions) -> pa.Array:
    return pc.utf8_lower(text) if options.letter_case == "fold" else text


def _case_clash(values: Iterable[str], options: FileOptions) -> str:
    first: dict[str, str] = {}
    for value in values if options.letter_case is None else ():
        if first.setdefault(value.lower(), value) != value:
            return listed([first[value.lower()], value])
    return ""
