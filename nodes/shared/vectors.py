"""Decode KNIME's bit and byte vectors from their Arrow storage."""

import numpy as np
import pyarrow as pa
from scipy import sparse

from forest_core.data.columns import Vectors, common_length, compress, spread
from nodes.shared.columns import BYTES, SPARSE_BITS

_HEADER = 8  # the number of bits, little-endian
_CELLS_PER_STEP = 1 << 24


def storage(values: pa.Array) -> pa.Array:
    return values.storage if isinstance(values, pa.ExtensionArray) else values


def read_vectors(name: str, values: pa.Array, kind: str) -> Vectors:
    blobs = serialized_cells(values) if kind == SPARSE_BITS else storage(values).to_pylist()
    missing, cells = (
        np.array([blob is None for blob in blobs], bool),
        [blob for blob in blobs if blob is not None],
    )
    lengths = (
        map(len, cells)
        if kind == BYTES
        else (int.from_bytes(cell[:_HEADER], "little") for cell in cells)
    )
    length = common_length(name, lengths)
    if kind == SPARSE_BITS:
        return spread(_sparse_bits(name, cells, length), missing)
    step, parts = max(1, _CELLS_PER_STEP // max(length, 1)), []
    # Vectors written from Python carry surplus bytes, so only the stated length is read.
    first, size = (0, length) if kind == BYTES else (_HEADER, -(-length // 8))
    for start in range(0, max(len(cells), 1), step):
        some = cells[start : start + step]
        content = b"".join(cell[first : first + size].ljust(size, b"\0") for cell in some)
        rows = np.frombuffer(content, np.uint8).reshape(len(some), size)
        parts.append(
            compress(rows if kind == BYTES else np.unpackbits(rows, 1, length, "little").view(bool))
        )
    return spread(sparse.vstack(parts, "csr"), missing)


def serialized_cells(values: pa.Array) -> list[bytes | None]:
    """Cells that Java stores once per batch, with a key in every row that has them."""
    keys, held = (part.to_pylist() for part in storage(storage(values).flatten()[0]).flatten())
    first: dict[int, bytes] = {}
    return [
        None if key is None else first.setdefault(key, cell)
        for key, cell in zip(keys, held, strict=True)
    ]


def _sparse_bits(name: str, cells: list[bytes], length: int) -> sparse.csr_matrix:
    positions = np.frombuffer(b"".join(cell[12:] for cell in cells), "<i8")
    sizes = [int.from_bytes(cell[_HEADER:12], "little") for cell in cells]
    if sum(sizes) != len(positions) or ((positions < 0) | (positions >= length)).any():
        raise ValueError(f"The sparse bit vectors in '{name}' cannot be read. Make them dense.")
    parts = (np.ones(len(positions), np.uint8), positions, np.cumsum([0, *sizes]))
    return sparse.csr_matrix(parts, (len(cells), length))
