"""Class labels: text, whole numbers or booleans."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from forest_core import limits
from forest_core.notes import Notes, listed

Label = str | int | float | bool
MISSING = -1
LABEL_TYPES = ("string", "bool", "int32", "int64", "double")  # as Arrow names them

_WHOLE_DECIMAL = re.compile(r"(-?(?:0|[1-9]\d*))\.0+")


@dataclass(frozen=True)
class Labels:
    classes: tuple[Label, ...]  # sorted
    codes: np.ndarray  # each row's place in `classes`, or MISSING
    type: str


def label_text(label: Any) -> str:
    if isinstance(label, bool | np.bool_):
        return "true" if label else "false"
    if isinstance(label, float | np.floating) and float(label).is_integer():
        return str(int(label))
    return str(label)


def label_key(label: Any) -> str:
    """Equal for the forms that one class takes in different columns: 1, 1.0, '1' and '1.0'."""
    text = label_text(label)
    if whole := _WHOLE_DECIMAL.fullmatch(text):
        return whole[1]
    return text.lower() if text in ("True", "TRUE", "False", "FALSE") else text


def as_series(values: Any, what: str) -> pd.Series:
    if isinstance(values, pd.Series):
        return values
    if isinstance(values, pd.api.extensions.ExtensionArray):
        return pd.Series(values)
    # Without a dtype, NumPy would turn a NaN among texts into the text 'nan'.
    array = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
    if array.ndim != 1:
        raise ValueError(f"{what} must be one column, but has the shape {array.shape}.")
    return pd.Series(array)


def encode_labels(values: Any, what: str) -> Labels:
    """Sort the values into classes. None, NaN and empty text are missing."""
    series = as_series(values, what)
    codes, uniques = pd.factorize(series)
    found = [each.item() if isinstance(each, np.generic) else each for each in uniques]
    if any(isinstance(each, float) and not each.is_integer() for each in found):
        raise ValueError(
            f"{what} holds continuous numbers, not classes (Unknown label type: continuous). "
            "Cut them into classes first."
        )
    limits.check(len(found), limits.CLASSES, f"classes in {what}", "Is it the right column?")
    if not all(isinstance(each, int | float) for each in found):
        found = [label_text(each) for each in found]
    elif any(isinstance(each, float) for each in found):
        found = [float(each) for each in found]
    classes = sorted(set(found) - {""})
    places = [MISSING if each == "" else classes.index(each) for each in found]
    label_type = _label_type(classes, str(series.dtype).lower())
    return Labels(tuple(classes), np.array([*places, MISSING])[codes], label_type)


def _label_type(classes: Sequence[Label], dtype: str) -> str:
    if not classes or isinstance(classes[0], str):
        return "string"
    if all(isinstance(each, bool) for each in classes):
        return "bool"
    if isinstance(classes[0], float):
        return "double"
    return "int32" if dtype in ("int8", "int16", "int32") else "int64"


def encode_groups(values: Any, rows: np.ndarray) -> np.ndarray:
    """Number the groups of the chosen rows from 0. A row with no group is a group of its own."""
    series = as_series(values, "The groups")
    if len(series) != len(rows):
        raise ValueError(f"There are {len(series):,} group values for {len(rows):,} rows.")
    codes, uniques = pd.factorize(series[rows])
    alone = codes == MISSING
    codes[alone] = len(uniques) + np.arange(alone.sum())
    return codes


def find_class(classes: Sequence[Label], wanted: Any) -> int:
    for place, label in enumerate(classes):
        if label == wanted:
            return place
    keys = [label_key(label) for label in classes]
    if label_key(wanted) not in keys:
        known = listed(map(label_text, classes))
        raise ValueError(f"There is no class '{label_text(wanted)}'. The classes are {known}.")
    return keys.index(label_key(wanted))


def positive_class(classes: Sequence[Label], codes: np.ndarray, wanted: Any, notes: Notes) -> int:
    """The class that was asked for or, for None, the rarest."""
    if (codes == MISSING).all():
        raise ValueError("There are no rows with a class.")
    if wanted is not None:
        return find_class(classes, wanted)
    sizes = np.bincount(codes[codes != MISSING], minlength=len(classes))
    rarest = np.flatnonzero(sizes == sizes[sizes > 0].min()).tolist()
    if len(rarest) > 1:
        notes.warn(
            f"The classes {listed(label_text(classes[each]) for each in rarest)} tie for rarest, "
            f"so '{label_text(classes[rarest[-1]])}' is taken as positive. Name the one you mean."
        )
    return int(rarest[-1])


def labels_at(classes: Sequence[Label], codes: np.ndarray) -> np.ndarray:
    """The labels for these codes. If any is MISSING, the array holds objects and None."""
    if (codes == MISSING).any():
        return np.array([*classes, None], object)[codes]
    return np.array(classes)[codes]


def label_array(classes: Sequence[Label], label_type: str, codes: np.ndarray) -> pa.Array:
    """The labels for these codes, in the target's own type."""
    labels = pa.array(classes, pa.type_for_alias(label_type))
    return labels.take(pa.array(codes, mask=codes == MISSING))


def split_labels(text: str) -> list[str] | None:
    """Labels typed on one line, with commas between them and quotes around any that holds one."""
    return [each.strip() for each in next(csv.reader([text], skipinitialspace=True))] or None
