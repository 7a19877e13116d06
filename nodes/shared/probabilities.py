"""Find another learner's probability columns, which KNIME names `P (target=class)`."""

import knime.extension as knext

from forest_core.data.labels import Label, label_key
from forest_core.data.names import class_in_name, class_named_by, is_confidence
from nodes.shared.columns import chosen, is_double, required

HELP = (
    "The probability of the positive class. If unset, the column `P (target=class)` is used, "
    "or else the last column of floating-point numbers."
)


def named_columns(schema: knext.Schema, target: str) -> dict[str, str]:
    """The target's probability columns, by the key of their class."""
    classes = {each.name: class_in_name(each.name, target) for each in schema if is_double(each)}
    return {label_key(label): name for name, label in classes.items() if label is not None}


def guess(schema: knext.Schema, target: str, setting: str | None) -> str | None:
    """The setting to keep. It stays unset while the choice depends on the positive class."""
    if not setting and named_columns(schema, target):
        return setting
    doubles = [column.name for column in schema if is_double(column) and column.name != target]
    doubles = [name for name in doubles if not is_confidence(name)]
    return required(schema, setting or next(reversed(doubles), None), "probability", is_double).name


def column_for(schema: knext.Schema, target: str, setting: str | None, positive: Label) -> str:
    name = chosen(setting) or named_columns(schema, target).get(label_key(positive))
    column = required(schema, name, "probability", is_double).name
    class_named_by(column, target, positive)
    return column
