"""Output column names, which follow KNIME's own nodes."""

import re
from collections.abc import Iterable, Sequence

from forest_core.data.labels import Label, label_key, label_text

FILLED_COLUMN = "Filled cells"
MAP_COLUMNS = ("MDS 1", "MDS 2", "Nearest neighbour", "Nearest neighbour distance", "Outlier score")

_PROBABILITY = re.compile(r"P \((?P<target>.*?)=(?P<label>.*)\)[^)]*")  # KNIME allows a suffix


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


def probability_parts(column: str) -> tuple[str, str] | None:
    """The target and the class in a name such as `P (activity=active)`."""
    match = _PROBABILITY.fullmatch(re.sub(r" \(#\d+\)$", "", column))
    return (match["target"], match["label"]) if match else None


def class_named_by(column: str, positive: Label | None) -> Label | None:
    """The positive class for a probability column. If its name gives a class, that decides."""
    parts = probability_parts(column)
    if parts is None:
        return positive
    if positive is None:
        return parts[1]
    # Either side of the first equals sign may hold another.
    if not f"={parts[1]}".endswith(f"={label_text(positive)}") and label_key(parts[1]) != label_key(
        positive
    ):
        raise ValueError(
            f"Column '{column}' holds the probability of '{parts[1]}', but the positive class is "
            f"'{label_text(positive)}'."
        )
    return positive
