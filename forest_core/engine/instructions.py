"""Processor instructions that numba has no spelling for.

They are written in LLVM's portable form, which falls back to plain code on any processor.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

LINE_WORDS = 8  # 64-bit words in a cache line
_LINE = ir.VectorType(ir.IntType(64), LINE_WORDS)


def _addresses(context: Any, builder: Any, signature: Any, arguments: Any, kind: Any) -> list[Any]:
    """The arguments, which are contiguous arrays, as pointers to `kind`."""
    return [
        builder.bitcast(context.make_array(array)(context, builder, value).data, kind.as_pointer())
        for array, value in zip(signature.args, arguments, strict=True)
        if isinstance(array, numba.types.Array)
    ]


def _lowest_bit(context: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.true_bit)

    return numba.int64(numba.int64), emit


def _count_bits(context: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return numba.int64(numba.int64), emit


def _prefetch(context: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        item = context.get_data_type(array.dtype)
        (start,) = _addresses(context, builder, signature, arguments, item)
        address = builder.bitcast(builder.gep(start, [arguments[1]]), cgutils.voidptr_t)
        hints = [cgutils.int32_t(hint) for hint in (0, 3, 1)]  # to read, keep close, is data
        kind = ir.FunctionType(ir.VoidType(), [address.type, *(hint.type for hint in hints)])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *hints])

    return numba.void(array, numba.int64), emit


def _used_words(context: Any, line: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (words,) = _addresses(context, builder, signature, arguments, _LINE)
        used = builder.icmp_unsigned("!=", builder.load(words, align=8), _LINE(None))
        return builder.zext(builder.bitcast(used, ir.IntType(LINE_WORDS)), ir.IntType(64))

    return numba.int64(line), emit


def _divide_line(context: Any, line: Any, pattern: Any, outside: Any, inside: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        addresses = _addresses(context, builder, signature, arguments, _LINE)
        words, chosen = (builder.load(address, align=8) for address in addresses[:2])
        common = builder.and_(words, chosen)
        builder.store(builder.xor(words, common), addresses[2], align=8)
        builder.store(common, addresses[3], align=8)

    return numba.void(line, pattern, outside, inside), emit


def _merge_line(context: Any, target: Any, line: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        addresses = _addresses(context, builder, signature, arguments, _LINE)
        merged = builder.or_(*(builder.load(address, align=8) for address in addresses))
        builder.store(merged, addresses[0], align=8)

    return numba.void(target, line), emit


def zero_lines(n_rows: int, n_lines: int) -> np.ndarray:
    """int64 zeros, (rows, lines * LINE_WORDS), that start on a cache line."""
    size = n_rows * n_lines * LINE_WORDS
    words = np.zeros(size + LINE_WORDS, np.int64)
    return words[-words.ctypes.data % 64 // 8 :][:size].reshape(n_rows, n_lines * LINE_WORDS)


# The position of the lowest set bit of a word that is not 0.
lowest_bit: Callable[[int], int] = intrinsic(_lowest_bit)
count_bits: Callable[[int], int] = intrinsic(_count_bits)
# Ask for array[index] ahead of its use. An index past the end is harmless.
prefetch: Callable[[np.ndarray, int], None] = intrinsic(_prefetch)
# One bit for each word of a line that is not 0.
used_words: Callable[[np.ndarray], int] = intrinsic(_used_words)
# Write line & ~pattern to `outside`, and line & pattern to `inside`.
divide_line: Callable[..., None] = intrinsic(_divide_line)
# target |= line
merge_line: Callable[[np.ndarray, np.ndarray], None] = intrinsic(_merge_line)
