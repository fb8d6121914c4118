"""Vectors of WIDTH 16-bit integers, as values that a kernel can hold.

numba vectorizes long loops by itself, but on rows of a hundred entries their set-up is most of the
time. Sums and differences saturate, and a number in place of a vector stands for WIDTH copies.
An index is a tuple, which names the first of WIDTH entries along an array's last axis.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, models, register_model

WIDTH = 16
_SHORT = ir.IntType(16)
_VECTOR = ir.VectorType(_SHORT, WIDTH)

Shorts = Any
# Callers leave out the first argument, which numba supplies.
_instruction: Callable[[Any], Callable[..., Any]] = intrinsic


class _ShortsType(types.Type):
    def __init__(self) -> None:
        super().__init__("shorts")


class _ShortsModel(models.PrimitiveModel):
    def __init__(self, manager: Any, own_type: Any) -> None:
        super().__init__(manager, own_type, _VECTOR)


register_model(_ShortsType)(_ShortsModel)
_SHORTS = _ShortsType()


def padded(count: int) -> int:
    return -(-count // WIDTH) * WIDTH


@_instruction
def load(_: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature.args, arguments), align=2)

    return _SHORTS(array, index), emit


@_instruction
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature.args, arguments)
        builder.store(_as_vector(builder, arguments[2]), address, align=2)

    return types.void(array, index, vector), emit


@_instruction
def repeated(_: Any, number: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _as_vector(builder, arguments[0])

    return _SHORTS(number), emit


def _entrywise(operation: str) -> Callable[[Shorts, Shorts], Shorts]:
    def combined(_: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            vectors = [_as_vector(builder, argument) for argument in arguments]
            return _call(builder, operation, _VECTOR, vectors)

        return _SHORTS(left, right), emit

    return _instruction(combined)


plus, minus, lesser, greater = map(_entrywise, ("sadd.sat", "ssub.sat", "smin", "smax"))


@_instruction
def where_less(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, right, then, otherwise = (_as_vector(builder, each) for each in arguments)
        return builder.select(builder.icmp_signed("<", left, right), then, otherwise)

    return _SHORTS(left, right, then, otherwise), emit


@_instruction
def largest(_: Any, values: Any, starts: Any) -> Any:
    """The largest of the values, and its place in the vector plus its entry of `starts`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values, starts = arguments
        most = _call(builder, "vector.reduce.smax", _SHORT, [values])
        is_most = builder.icmp_signed("==", values, _as_vector(builder, most))
        places = builder.add(starts, _VECTOR(list(range(WIDTH))))
        places = builder.select(is_most, places, _VECTOR([-1] * WIDTH))
        place = _call(builder, "vector.reduce.umin", _SHORT, [places])
        results = builder.sext(most, cgutils.intp_t), builder.zext(place, cgutils.intp_t)
        return context.make_tuple(builder, signature.return_type, results)

    return types.UniTuple(types.intp, 2)(values, starts), emit


@_instruction
def transpose(_: Any, target: Any, corner: Any, source: Any, origin: Any) -> Any:
    """Copy a square of side WIDTH, transposed. Its rows follow each array's first axis."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        writing, reading = (signature.args[:2], arguments[:2]), (signature.args[2:], arguments[2:])
        rows = [
            builder.load(_address(context, builder, *reading, row), align=2) for row in range(WIDTH)
        ]
        # Swapping the off-diagonal quarters of the squares of every size transposes the whole.
        for half in (1, 2, 4, 8):
            upper = [i + (WIDTH - half if i & half else 0) for i in range(WIDTH)]
            for top in (row for row in range(WIDTH) if not row & half):
                pair = rows[top], rows[top + half]
                rows[top] = _shuffled(builder, *pair, upper)
                rows[top + half] = _shuffled(builder, *pair, [i + half for i in upper])
        for row, vector in enumerate(rows):
            builder.store(vector, _address(context, builder, *writing, row), align=2)

    return types.void(target, corner, source, origin), emit


def _address(context: Any, builder: Any, kinds: Any, values: Any, rows_down: int = 0) -> Any:
    array = context.make_array(kinds[0])(context, builder, values[0])
    index = [
        context.cast(builder, value, kind, types.intp)
        for value, kind in zip(cgutils.unpack_tuple(builder, values[1]), kinds[1], strict=True)
    ]
    index[0] = builder.add(index[0], cgutils.intp_t(rows_down))
    entry = cgutils.get_item_pointer(context, builder, kinds[0], array, index)
    return builder.bitcast(entry, _VECTOR.as_pointer())


def _as_vector(builder: Any, value: Any) -> Any:
    if value.type == _VECTOR:
        return value
    first = builder.insert_element(_VECTOR(None), builder.trunc(value, _SHORT), cgutils.int32_t(0))
    return _shuffled(builder, first, first, [0] * WIDTH)


def _shuffled(builder: Any, left: Any, right: Any, places: list[int]) -> Any:
    return builder.shuffle_vector(left, right, ir.VectorType(cgutils.int32_t, WIDTH)(places))


def _call(builder: Any, operation: str, result: Any, vectors: list[Any]) -> Any:
    kind = ir.FunctionType(result, [_VECTOR] * len(vectors))
    name = f"llvm.{operation}.v{WIDTH}i16"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), vectors)
