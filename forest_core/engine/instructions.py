"""Processor instructions that numba has no spelling for.

They are written in LLVM's portable form, which falls back to plain code on any processor.
"""

import math
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

LINE_WORDS = 8  # 64-bit words in a cache line
BLOCK_WORDS = 64  # so that one word can say which of them are in use
BLOCK_ROWS = 64 * BLOCK_WORDS
RUN = 8  # items that `read_run` loads together
_LINE = ir.VectorType(ir.IntType(64), LINE_WORDS)
_BLOCK = ir.VectorType(ir.IntType(64), BLOCK_WORDS)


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


def _used_items(context: Any, items: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(context.get_data_type(items.dtype), 64)
        (address,) = _addresses(context, builder, signature, arguments, vector)
        used = builder.icmp_unsigned("!=", builder.load(address, align=1), vector(None))
        return builder.bitcast(used, ir.IntType(64))

    return numba.int64(items), emit


def _repeated(builder: Any, value: Any, vector: Any) -> Any:
    first = builder.insert_element(vector(None), value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, vector.count)(None))


def _peel(context: Any, block: Any, pattern: Any, peeled: Any, flip: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        addresses = _addresses(context, builder, signature, arguments, _BLOCK)
        words, chosen = (builder.load(address, align=8) for address in addresses[:2])
        common = builder.and_(words, builder.xor(chosen, _repeated(builder, arguments[3], _BLOCK)))
        builder.store(builder.xor(words, common), addresses[0], align=8)
        builder.store(common, addresses[2], align=8)

    return numba.void(block, pattern, peeled, numba.int64), emit


def _toggle(context: Any, target: Any, block: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        addresses = _addresses(context, builder, signature, arguments, _BLOCK)
        toggled = builder.xor(*(builder.load(address, align=8) for address in addresses))
        builder.store(toggled, addresses[0], align=8)

    return numba.void(target, block), emit


def _read_run(context: Any, array: Any, start: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        item = context.get_data_type(array.dtype)
        (items,) = _addresses(context, builder, signature, arguments, item)
        run = builder.bitcast(
            builder.gep(items, [arguments[1]]), ir.ArrayType(item, RUN).as_pointer()
        )
        return builder.load(run)

    return numba.types.UniTuple(array.dtype, RUN)(array, numba.int64), emit


def _add_line(context: Any, lines: Any, index: Any, line: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        first, added = _addresses(context, builder, signature, arguments, _LINE)
        target = builder.gep(first, [arguments[1]])
        total = builder.add(builder.load(target, align=8), builder.load(added, align=8))
        builder.store(total, target, align=8)

    return numba.void(lines, numba.int64, line), emit


def _add_where(context: Any, numbers: Any, word: Any, amount: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(ir.IntType(16), 64)
        (address,) = _addresses(context, builder, signature, arguments, vector)
        chosen = builder.bitcast(arguments[1], ir.VectorType(ir.IntType(1), 64))
        added = builder.and_(builder.sext(chosen, vector), _repeated(builder, arguments[2], vector))
        builder.store(builder.add(builder.load(address, align=2), added), address, align=2)

    return numba.void(numbers, numba.int64, numba.uint16), emit


def zero_words(*shape: int) -> np.ndarray:
    """int64 zeros that start on a cache line."""
    size = math.prod(shape)
    words = np.zeros(size + LINE_WORDS, np.int64)
    return words[-words.ctypes.data % 64 // 8 :][:size].reshape(shape)


# The position of the lowest set bit of a word that is not 0.
lowest_bit: Callable[[int], int] = intrinsic(_lowest_bit)
count_bits: Callable[[int], int] = intrinsic(_count_bits)
# Ask for array[index] ahead of its use. An index past the end is harmless.
prefetch: Callable[[np.ndarray, int], None] = intrinsic(_prefetch)
# One bit for each of the first 64 items, such as the words of a block, that is not 0.
used_items: Callable[[np.ndarray], int] = intrinsic(_used_items)
# peeled = block & (pattern ^ flip), and those bits leave the block.
peel: Callable[[np.ndarray, np.ndarray, np.ndarray, int], None] = intrinsic(_peel)
# target ^= block
toggle: Callable[[np.ndarray, np.ndarray], None] = intrinsic(_toggle)
# array[start : start + RUN] as a tuple, without the bounds arithmetic of a slice.
read_run: Callable[[np.ndarray, int], tuple[int, ...]] = intrinsic(_read_run)
# lines[index] += line, each of LINE_WORDS int64 numbers
add_line: Callable[[np.ndarray, int, np.ndarray], None] = intrinsic(_add_line)
# Add an amount to those of 64 uint16 numbers whose bit is set in a word.
add_where: Callable[[np.ndarray, int, int], None] = intrinsic(_add_where)
