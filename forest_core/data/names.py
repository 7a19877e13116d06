"""Output column names, which follow KNIME's own nodes."""

import re
from collections.abc import Iterable, Sequence

from forest_core.data.labels import Label, label_key, label_text

FILLED_COLUMN = "Filled cells"
MAP_COLUMNS = ("MDS 1", "MDS 2", "Nearest neighbour", "Nearest neighbour distance", "Outlier score")

_NUMBERING = re.compile(r" \(#\d+\)$")


def probability_name(target: str, label: Label) -> str:
    return f"P ({target}={label_text(label)})"


def prediction_name(target: str) -> str:
    return f"Prediction ({target})"


def predictor_names(target: str, classes: Sequence[Label]) -> list[str]:
    return [*(probability_name(target, label) for label in classes), prediction_name(target)]


def out_of_bag_names(target: str, classes: Sequence[Label]) -> list[str]:
    return [*predictor_names(target, classes)[:-1], f"{target} (Out-of-bag)", "model count"]


def unique_names(wanted: Iterable[str], taken: Iterable[str]) -> list[str]:
    """The wanted names, numbered as KNIME does where they are taken."""
    used, names = set(taken), []
    for stem in wanted:
        name, number = stem, 0
        while name in used:
            number += 1
            name = f"{stem} (#{number})"
        used.add(name)
        names.append(name)
    return names


def is_confidence(column: str) -> bool:
    """KNIME's name for the probability of whichever class was predicted."""
    return column.endswith("(Confidence)")


def class_in_name(column: str, target: str | None = None) -> str | None:
    """The class in a name such as `P (activity=active)`, for the given target or for any."""
    named = ".*?" if target is None else re.escape(target)
    match = re.fullmatch(rf"P \({named}=(.*)\)[^)]*", _NUMBERING.sub("", column))  # and a suffix
    return match[1] if match else None


def class_named_by(column: str, target: str, positive: Label | None) -> Label | None:
    """The positive class for a probability column. If its name gives a class, that decides."""
    named = class_in_name(column, target) or class_in_name(column)
    if named is not None and positive is not None and label_key(named) != label_key(positive):
        raise ValueError(
            f"Column '{column}' holds the probability of '{named}', but the positive class is "
            f"'{label_text(positive)}'."
        )
    return named if positive is None else positive
