"""Read a stored file from disk."""

import os
from pathlib import Path

from forest_core import limits
from forest_core.storage.container import MAGIC


def is_stored(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(len(MAGIC)) == MAGIC


def read_stored(path: str | os.PathLike[str]) -> bytes:
    """The file's bytes. A large file of some other kind is refused without reading it."""
    file = Path(path)
    if not file.is_file():
        raise ValueError(f"There is no file '{path}'.")
    if not is_stored(file):
        raise ValueError(f"'{path}' is not an Imbalanced Forest model or imputer file.")
    limits.check(file.stat().st_size, limits.STORED_BYTES, f"bytes in '{path}'")
    return file.read_bytes()
