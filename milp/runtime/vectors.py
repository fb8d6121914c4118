"""Vector instructions that numba does not find by itself, on rows of LANES unsigned integers.

Each array here is contiguous and has that many columns, and an index names one of its rows.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types

from milp.core.arrays import Ints
from milp.runtime.bits import instruction

LANES = 64
CACHE_LINE = 64


def aligned(shape: tuple[int, ...], dtype: Any) -> Ints:
    """An array to be filled in, whose rows do not straddle cache lines."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    buffer = np.empty(size + CACHE_LINE, np.uint8)
    skipped = -buffer.ctypes.data % CACHE_LINE
    return buffer[skipped : skipped + size].view(dtype).reshape(shape)


@instruction
def fill_row(_: Any, array: Any, row: Any, value: Any) -> Any:
    """array[row] = value."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vectors = _Vectors(context, builder, array)
        vectors.store(vectors.repeated(arguments[2]), arguments[0], arguments[1])

    return types.void(array, types.int64, array.dtype), emit


@instruction
def relax(_: Any, distance: Any, head: Any, tail: Any, length: Any, edge: Any, cap: Any) -> Any:
    """distance[head] = min(distance[head], distance[tail] + min(length[edge], cap)).

    A sum that does not fit becomes the largest value.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        distances, to, origin, lengths, along, most = arguments
        vectors = _Vectors(context, builder, distance)
        step = vectors.combined("umin", vectors.load(lengths, along), vectors.repeated(most))
        further = vectors.combined("uadd.sat", vectors.load(distances, origin), step)
        vectors.store(vectors.combined("umin", vectors.load(distances, to), further), distances, to)

    index = types.int64
    return types.void(distance, index, index, distance, index, distance.dtype), emit


@instruction
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start loading array[index] of a flat array, which is about to be written."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t] + 3 * [cgutils.int32_t])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_writing, keep_close, as_data = (cgutils.int32_t(flag) for flag in (1, 3, 1))
        builder.call(function, [address, for_writing, keep_close, as_data])

    return types.void(array, types.uint64), emit


class _Vectors:
    """Writes the instructions for the rows of one type of array."""

    def __init__(self, context: Any, builder: Any, array_type: Any) -> None:
        self._context, self._builder, self._array_type = context, builder, array_type
        self._bits = array_type.dtype.bitwidth
        self._type = ir.VectorType(ir.IntType(self._bits), LANES)

    def load(self, array: Any, row: Any) -> Any:
        return self._builder.load(self._address(array, row), align=1)

    def store(self, vector: Any, array: Any, row: Any) -> None:
        self._builder.store(vector, self._address(array, row), align=1)

    def repeated(self, value: Any) -> Any:
        first = self._builder.insert_element(self._type(None), value, cgutils.int32_t(0))
        zeros = ir.VectorType(cgutils.int32_t, LANES)(None)
        return self._builder.shuffle_vector(first, first, zeros)

    def combined(self, operation: str, left: Any, right: Any) -> Any:
        kind = ir.FunctionType(self._type, [self._type, self._type])
        name = f"llvm.{operation}.v{LANES}i{self._bits}"
        function = cgutils.get_or_insert_function(self._builder.module, kind, name)
        return self._builder.call(function, [left, right])

    def _address(self, array: Any, row: Any) -> Any:
        data = self._context.make_array(self._array_type)(self._context, self._builder, array).data
        return self._builder.gep(self._builder.bitcast(data, self._type.as_pointer()), [row])
