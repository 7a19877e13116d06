"""Column types, and checks and guesses at configure time, when only names and types are known."""

import re
from collections.abc import Callable, Iterable, Mapping

import knime.extension as knext

from forest_core.data.names import class_in_name, unique_names
from forest_core.data.schema import FINGERPRINT, NUMBER
from forest_core.notes import listed

NONE = "<none>"
DENSE_BITS, SPARSE_BITS, BYTES = "DenseBitVector", "SparseBitVector", "DenseByteVector"
KNIME_TYPES = {
    "string": knext.string(),
    "bool": knext.bool_(),
    "int32": knext.int32(),
    "int64": knext.int64(),
    "double": knext.double(),
}

_TARGET_NAME = re.compile(r"(?i)class|target|label|activity|active|outcome|y")
_IDENTIFIER_NAME = re.compile(
    r"(?i)(.*[\W_])?(id|name|smiles|inchi|inchikey|scaffold|group)([\W_].*)?"
)

Accepts = Callable[[knext.Column], bool]


def plain_type(column: knext.Column) -> str | None:
    """The key in KNIME_TYPES, if it has one."""
    return next((name for name, ktype in KNIME_TYPES.items() if column.ktype == ktype), None)


def vector_type(column: knext.Column) -> str | None:
    logical = getattr(column.ktype, "logical_type", "")
    if "ListValueFactory" in logical or "SetValueFactory" in logical:
        return None
    return next((name for name in (DENSE_BITS, SPARSE_BITS, BYTES) if name in logical), None)


def is_plain(column: knext.Column) -> bool:
    return plain_type(column) is not None


def is_double(column: knext.Column) -> bool:
    return plain_type(column) == "double"


def is_feature(column: knext.Column) -> bool:
    return is_plain(column) or vector_type(column) is not None


def is_group(column: knext.Column) -> bool:
    """Scaffolds usually come as SMILES cells."""
    return is_plain(column) or "Smiles" in getattr(column.ktype, "logical_type", "")


def chosen(setting: str | None) -> str | None:
    """The column that a setting names, or None if it is unset or <none>."""
    return None if setting in (None, "", NONE) else setting


def required(schema: knext.Schema, name: str | None, role: str, accepts: Accepts) -> knext.Column:
    if chosen(name) is None:
        raise knext.InvalidParametersError(f"Choose the {role} column.")
    column = next((each for each in schema if each.name == name), None)
    if column is None:
        raise knext.InvalidParametersError(f"The {role} column '{name}' is not in the table.")
    if not accepts(column):
        raise knext.InvalidParametersError(f"The {role} column '{name}' has an unsuitable type.")
    return column


def check_optional(schema: knext.Schema, name: str | None, role: str, accepts: Accepts) -> None:
    if chosen(name):
        required(schema, name, role, accepts)


def guess_target(
    schema: knext.Schema, avoid: Iterable[str | None] = (), integers: bool = True
) -> str | None:
    """A column with a telling name, or else the last of text or booleans, or of integers."""
    plain = {
        each.name: plain_type(each) for each in schema if is_plain(each) and each.name not in avoid
    }
    probabilities = [name for name in plain if class_in_name(name)]
    likely = [
        name for name in plain if not _IDENTIFIER_NAME.fullmatch(name) and plain[name] != "double"
    ]
    for names in (
        [name for name in plain if any(class_in_name(each, name) for each in probabilities)],
        [name for name in likely if _TARGET_NAME.fullmatch(name)],
        [name for name in likely if plain[name] in ("string", "bool")],
        likely if integers else [],
        [name for name in plain if plain[name] != "double"] if integers else [],
    ):
        if names:
            return names[-1]
    return None


def target_or_guess(
    context: knext.ConfigurationContext, setting: str | None, guess: str | None
) -> str | None:
    if not setting and guess:
        context.set_warning(f"Guessed the target '{guess}'.")
    return setting or guess


def feature_names(
    selection: knext.ColumnFilterConfig, schema: knext.Schema, *special: str | None
) -> list[str]:
    names = [
        each.name
        for each in selection.apply(schema)
        if each.name not in special and is_feature(each)
    ]
    if not names:
        raise knext.InvalidParametersError(
            "There is no feature column. Features are numbers, text, booleans, and bit or byte "
            "vectors; make a fingerprint from molecules first."
        )
    return names


def check_features(kinds: Mapping[str, str] | None, schema: knext.Schema) -> None:
    """That the table has the columns that a model or imputer learnt from."""
    present = {column.name: column for column in schema}
    if lacking := [name for name in kinds or () if name not in present]:
        raise knext.InvalidParametersError(
            f"The table lacks columns that the model needs: {listed(lacking)}."
        )
    for name, kind in (kinds or {}).items():
        column = present[name]
        fits = vector_type(column) if kind == FINGERPRINT else is_plain(column)
        if not fits or (kind == NUMBER and plain_type(column) == "string"):
            raise knext.InvalidParametersError(
                f"Column '{name}' must be of the kind '{kind}', as in training."
            )


def schema_of(types: Mapping[str, str]) -> knext.Schema:
    return knext.Schema([KNIME_TYPES[each] for each in types.values()], list(types))


def with_columns(schema: knext.Schema, names: Iterable[str], types: Iterable[str]) -> knext.Schema:
    """The schema of what `tables.appended` gives."""
    return schema.append(
        schema_of(dict(zip(unique_names(names, schema.column_names), types, strict=True)))
    )
