"""Write a file whole or not at all."""

import glob
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


def check_writable(path: str | os.PathLike[str]) -> None:
    """Fail before the work rather than after it."""
    if Path(path).is_dir():
        raise ValueError(f"Cannot write '{path}': it is a folder.")
    if not Path(path).resolve().parent.is_dir():
        raise ValueError(f"Cannot write '{path}': its folder does not exist.")


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only if the block succeeds."""
    check_writable(path)
    final = Path(path).resolve()
    draft = final.with_name(f".{final.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if final.exists():
            draft.chmod(final.stat().st_mode)
        draft.replace(final)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: str | os.PathLike[str], content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def remove_drafts(path: Path) -> None:
    """Remove what a killed process left of its attempts at `path`."""
    for draft in path.parent.glob(f".{glob.escape(path.name)}.*.tmp"):
        draft.unlink(missing_ok=True)
