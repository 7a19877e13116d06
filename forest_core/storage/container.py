"""The envelope: a JSON header and compressed plain arrays, under a checksum."""

import hashlib
import json
import math
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from forest_core import limits

FORMAT_VERSION = 1
MAGIC = b"IMBFOREST\r\n\x00"
_DTYPES = ("|b1", "|u1", "<i4", "<u4", "<i8", "<u8", "<f8")
_DIGEST_BYTES, _LENGTH_BYTES = 32, 8
_READ_BYTES = 1 << 24
_MAX_PACKING = 1000  # no real content shrinks more, beyond the first _READ_BYTES

Header = dict[str, Any]
Arrays = dict[str, np.ndarray]
Content = TypeVar("Content")


def pack(kind: str, content: Header, arrays: Arrays) -> bytes:
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    layout = [[name, array.dtype.str, array.shape] for name, array in arrays.items()]
    header = {"format_version": FORMAT_VERSION, "kind": kind, "content": content, "arrays": layout}
    sink = pa.BufferOutputStream()
    with pa.CompressedOutputStream(sink, "zstd") as stream:
        for array in arrays.values():
            stream.write(array.ravel().view(np.uint8))
    return seal(header, memoryview(sink.getvalue()))


def seal(header: Header, body: bytes | memoryview) -> bytes:
    text = json.dumps(header, allow_nan=False).encode()
    parts = [MAGIC, len(text).to_bytes(_LENGTH_BYTES, "little"), text, body]
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return b"".join([*parts, digest.digest()])


def unseal(data: bytes) -> tuple[Header, memoryview]:
    view, start = memoryview(data), len(MAGIC) + _LENGTH_BYTES
    require(hashlib.sha256(view[:-_DIGEST_BYTES]).digest() == view[-_DIGEST_BYTES:], "checksum")
    end = start + int.from_bytes(view[len(MAGIC) : start], "little")
    return json.loads(bytes(view[start:end])), view[end:-_DIGEST_BYTES]


class _WrongFileError(ValueError):
    """Sound data, but not what the caller can use."""


def unpack(data: bytes, readers: dict[str, Callable[[Header, Arrays], Content]]) -> Content:
    """Read data of any of the given kinds. Whatever is wrong with it, the error is a ValueError."""
    wanted = " or ".join(readers)
    if not data.startswith(MAGIC):
        raise ValueError(f"This is not an Imbalanced Forest {wanted}.")
    try:
        header, body = unseal(data)
        require(header["format_version"] >= 1, "format version")
        if header["format_version"] > FORMAT_VERSION:
            raise _WrongFileError(
                f"This {wanted} has the newer format version {header['format_version']}, and this "
                f"release reads up to version {FORMAT_VERSION}. Update Imbalanced Forest."
            )
        if header["kind"] not in readers:
            raise _WrongFileError(f"This file holds the kind '{header['kind']}', not a {wanted}.")
        return readers[header["kind"]](header["content"], _read_arrays(header["arrays"], body))
    except _WrongFileError:
        raise
    except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError, OSError) as error:
        raise ValueError(f"The {wanted} is damaged, cut off or altered ({error}).") from error


def _read_arrays(layout: list[Any], body: memoryview) -> Arrays:
    stream = pa.CompressedInputStream(pa.BufferReader(pa.py_buffer(body)), "zstd")
    room = min(limits.STORED_BYTES, _READ_BYTES + _MAX_PACKING * len(body))
    arrays = {}
    for name, dtype, shape in layout:
        require(dtype in _DTYPES and all(type(side) is int and side >= 0 for side in shape), name)
        size = math.prod(shape) * np.dtype(dtype).itemsize
        room -= size
        require(room >= 0, f"size of {name}")
        content = bytearray()  # grows with what is really there, not with what the header claims
        while len(content) < size:
            piece = stream.read(min(_READ_BYTES, size - len(content)))
            require(len(piece) > 0, f"end of {name}")
            content += piece
        arrays[name] = np.frombuffer(content, dtype).reshape(shape)
    return arrays


def require(sound: Any, what: str) -> None:
    if not sound:
        raise ValueError(f"bad {what}")
