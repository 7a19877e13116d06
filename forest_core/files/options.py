"""What users can say about a file where it is ambiguous."""

from dataclasses import dataclass

from forest_core.notes import check_choice


@dataclass(frozen=True)
class FileOptions:
    separator: str | None = None
    encoding: str = "utf-8"
    decimal: str = "."
    skip_lines: int | None = None
    missing: tuple[str, ...] | None = None  # replaces the usual spellings
    nominal: tuple[str, ...] = ()
    letter_case: str | None = None  # "keep" or "fold"
    verbatim: bool = False  # write text that a spreadsheet would run, as it is

    def __post_init__(self) -> None:
        check_choice("--decimal", self.decimal, (".", ","))
        check_choice("--letter-case", self.letter_case, (None, "keep", "fold"))
        if self.separator is not None and len(self.separator) != 1:
            raise ValueError(f"--separator must be one character or 'tab', not '{self.separator}'.")
        try:
            "".encode(self.encoding)
        except LookupError:
            raise ValueError(f"--encoding: '{self.encoding}' is not a known encoding.") from None
