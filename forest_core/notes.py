"""Warnings for users, and the wording that messages share."""

import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager


class ForestWarning(UserWarning):
    """Something about the data or a result that its user should know."""


def warn(message: str) -> None:
    warnings.warn(message, ForestWarning, stacklevel=3)


class Notes(list[str]):
    """Warnings that also stay with a result, so that views and summaries can repeat them."""

    def warn(self, message: str) -> None:
        self.append(message)
        warn(message)


@contextmanager
def collected_warnings() -> Iterator[list[str]]:
    """Catch our warnings. The list is filled, without repeats, when the block ends."""
    messages: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ForestWarning)
        try:
            yield messages
        finally:
            ours = (str(each.message) for each in caught if each.category is ForestWarning)
            messages.extend(dict.fromkeys(ours))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Iterable[object], most: int = 8) -> str:
    quoted = [f"'{name}'" for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def check_choice(setting: str, value: object, choices: Collection[object]) -> None:
    if value not in list(choices):
        raise ValueError(
            f"{setting} must be one of {', '.join(map(repr, choices))}, not {value!r}."
        )
