"""The columns that a model learnt from."""

from dataclasses import dataclass
from functools import cached_property

NUMBER, NOMINAL, ORDINAL, FINGERPRINT, ARRAY = KINDS = (
    "number",
    "nominal",
    "ordinal",
    "fingerprint",
    "array",  # a whole unnamed matrix
)


@dataclass(frozen=True)
class Column:
    name: str
    kind: str
    width: int = 1
    categories: tuple[str, ...] = ()

    @property
    def is_vector(self) -> bool:
        return self.kind in (FINGERPRINT, ARRAY)


@dataclass(frozen=True)
class Schema:
    columns: tuple[Column, ...]

    @cached_property
    def starts(self) -> list[int]:
        """Each column's first feature, and then the number of features."""
        starts = [0]
        for column in self.columns:
            starts.append(starts[-1] + column.width)
        return starts

    @property
    def n_features(self) -> int:
        return self.starts[-1]

    @property
    def is_array(self) -> bool:
        return self.columns[0].kind == ARRAY

    def n_categories(self) -> list[int]:
        """Per feature; 0 for one that is ordered."""
        sizes = [0] * self.n_features
        for column, start in zip(self.columns, self.starts, strict=False):
            if column.kind == NOMINAL:
                sizes[start] = len(column.categories)
        return sizes

    def feature_names(self) -> list[str]:
        return [
            f"{column.name}[{position}]" if column.is_vector else column.name
            for column in self.columns
            for position in range(column.width)
        ]
