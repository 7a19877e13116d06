"""Take values out of a stored header and its arrays, checking each."""

from collections.abc import Sequence
from dataclasses import is_dataclass
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np
import pyarrow as pa

from forest_core import limits
from forest_core.data.labels import LABEL_TYPES, Label
from forest_core.data.schema import ARRAY, KINDS, NOMINAL, ORDINAL, Schema
from forest_core.storage.container import Arrays, require


def typed(value: Any, kind: Any, what: str) -> Any:
    """A JSON value as the annotated type: a primitive, a tuple, a dataclass or a union."""
    options = get_args(kind) if isinstance(kind, UnionType) else (kind,)
    for option in options:
        if get_origin(option) is tuple and type(value) is list:
            return tuple(typed(item, get_args(option)[0], what) for item in value)
        if isinstance(option, type) and is_dataclass(option) and type(value) is dict:
            hints = get_type_hints(option)
            return option(**{name: typed(item, hints[name], name) for name, item in value.items()})
        if type(value) is option or (option is float and type(value) is int):
            return value
    raise ValueError(f"bad {what}")


def array(arrays: Arrays, name: str, dtype: Any, *shape: int | None) -> np.ndarray:
    """None in `shape` stands for any length."""
    found = arrays[name]
    require(found.dtype == dtype and found.ndim == len(shape), name)
    require(
        all(side in (None, actual) for side, actual in zip(shape, found.shape, strict=True)), name
    )
    return found


def optional_array(arrays: Arrays, name: str, dtype: Any, *shape: int | None) -> np.ndarray | None:
    return array(arrays, name, dtype, *shape) if name in arrays else None


def read_schema(value: Any) -> Schema:
    schema: Schema = typed(value, Schema, "schema")
    for column in schema.columns:
        require(column.kind in KINDS and column.width >= 0, "column")
        require(column.width == 1 or column.is_vector, "column width")
        require(bool(column.categories) == (column.kind in (NOMINAL, ORDINAL)), "categories")
        require(column.kind != NOMINAL or len(column.categories) <= limits.CATEGORIES, "categories")
        require(column.kind != ARRAY or len(schema.columns) == 1, "column")
    require(0 < schema.n_features <= limits.FEATURES, "number of features")
    require(len({column.name for column in schema.columns}) == len(schema.columns), "column names")
    return schema


def check_classes(classes: Sequence[Label], label_type: str) -> None:
    require(2 <= len(set(classes)) == len(classes) <= limits.CLASSES, "classes")
    require(label_type in LABEL_TYPES, "label type")
    pa.array(classes, pa.type_for_alias(label_type))  # raises if they do not fit the type


def check_codes(values: np.ndarray, n_categories: np.ndarray) -> None:
    """`values` is (columns, rows). A nominal column holds category numbers and gaps."""
    for column, size in zip(values, n_categories, strict=True):
        if size:
            require(np.isin(column[~np.isnan(column)], np.arange(size)).all(), "category codes")
