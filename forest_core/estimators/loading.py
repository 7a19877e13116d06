"""Open what `save` wrote."""

import os
from collections.abc import Callable
from typing import Any

from forest_core.estimators.classifier import ForestClassifier
from forest_core.estimators.imputer import ProximityImputer
from forest_core.storage.container import Arrays, Header, unpack
from forest_core.storage.files import read_stored
from forest_core.storage.imputers import read_imputer
from forest_core.storage.models import read_model

_READERS: dict[str, Callable[[Header, Arrays], Any]] = {
    "model": lambda *stored: ForestClassifier.from_model(*read_model(*stored)),
    "imputer": lambda *stored: ProximityImputer.from_imputer(read_imputer(*stored)),
}


def load(path: str | os.PathLike[str]) -> Any:
    """The `ForestClassifier` or `ProximityImputer` in a file, from Python, KNIME or the shell."""
    return unpack(read_stored(path), _READERS)
