"""Output column names, which follow KNIME's own nodes."""

from collections.abc import Iterable, Sequence

from forest_core.data.labels import Label, label_text


def probability_name(target: str, label: Label) -> str:
    return f"P ({target}={label_text(label)})"


def prediction_name(target: str) -> str:
    return f"Prediction ({target})"


def predictor_names(target: str, classes: Sequence[Label]) -> list[str]:
    return [*(probability_name(target, label) for label in classes), prediction_name(target)]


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
