"""Short float32 vectors as Numba values, with the usual operators.

Each spin is relaxed to one such vector. Arrays are addressed flat, by row of `RANK` elements.
"""

import hashlib
import operator
from collections.abc import Callable
from pathlib import Path
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from ...kernels import compiling
from ...kernels.lanes import I32, I64, constant, shuffle

RANK = 32
"""A power of two, since LLVM takes other vectors apart into single numbers."""
_PLACE_MASK = 2**12 - 1
_FLOATS, _INTEGERS = ir.VectorType(ir.FloatType(), RANK), ir.VectorType(I32, RANK)
_DIGEST = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:8]


def kernel(function: Callable[..., Any]) -> Any:
    """A kernel whose cache also notices edits to this file."""
    function.__qualname__ += f"_{_DIGEST}"
    return compiling.kernel(function)


class Vector(types.Type):
    def __init__(self) -> None:
        super().__init__("RelaxedSpin")


VECTOR = Vector()


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, _FLOATS)


def _repeat(builder: Any, number: ir.Value) -> ir.Value:
    empty = ir.VectorType(number.type, RANK)(ir.Undefined)
    return shuffle(builder, builder.insert_element(empty, number, I32(0)), empty, [0] * RANK)


def _as_vector(context: Any, builder: Any, value: ir.Value, kind: types.Type) -> ir.Value:
    if kind == VECTOR:
        return value
    return _repeat(builder, context.cast(builder, value, kind, types.float32))


def _define(operation: Any, instruction: str) -> None:
    """For two vectors, or a number and then a vector."""

    @type_callable(operation)
    def result_type(_: Any) -> Any:
        return lambda left, right: VECTOR if right == VECTOR else None

    @lower_builtin(operation, Vector, Vector)
    @lower_builtin(operation, types.Number, Vector)
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> ir.Value:
        left = _as_vector(context, builder, arguments[0], signature.args[0])
        return getattr(builder, instruction)(left, arguments[1], flags=["contract"])


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> ir.Value:
    array, row = signature.args[:2]
    data = context.make_array(array)(context, builder, arguments[0]).data
    start = builder.mul(context.cast(builder, arguments[1], row, types.int64), I64(RANK))
    return builder.bitcast(builder.gep(data, [start]), _FLOATS.as_pointer())


@intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> ir.Value:
        return builder.load(_address(context, builder, signature, arguments), align=4, typ=_FLOATS)

    return (VECTOR(array, row), emit) if array.dtype == types.float32 else None


@intrinsic
def store(_: Any, array: Any, row: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return (types.void(array, row, VECTOR), emit) if array.dtype == types.float32 else None


@intrinsic
def zero(_: Any) -> Any:
    return VECTOR(), lambda *_: _FLOATS([0.0] * RANK)


def _reduce(builder: Any, vector: ir.Value, combine: Any) -> ir.Value:
    while half := vector.type.count // 2:
        vector = combine(*(shuffle(builder, vector, vector, range(a, a + half)) for a in (0, half)))
    return builder.extract_element(vector, I32(0))


@intrinsic
def total(_: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> ir.Value:
        return _reduce(builder, arguments[0], builder.fadd)

    return types.float32(VECTOR), emit


def _larger(builder: Any, left: ir.Value, right: ir.Value) -> ir.Value:
    return builder.select(builder.icmp_signed(">", left, right), left, right)


@intrinsic
def keep_largest(_: Any, kept: Any, vector: Any, row: Any) -> Any:
    """The larger magnitudes, each with its place in the array written over its last bits."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> ir.Value:
        old, new = (builder.bitcast(argument, _INTEGERS) for argument in arguments[:2])
        first = builder.mul(context.cast(builder, arguments[2], row, types.int32), I32(RANK))
        places = builder.add(_repeat(builder, first), _INTEGERS(list(range(RANK))))
        new = builder.or_(builder.and_(new, constant(new, 2**31 - 1 - _PLACE_MASK)), places)
        return builder.bitcast(_larger(builder, old, new), _FLOATS)

    return VECTOR(VECTOR, VECTOR, row), emit


@intrinsic
def place_of_largest(_: Any, kept: Any) -> Any:
    """Of all that `keep_largest` has seen."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> ir.Value:
        keys = builder.bitcast(arguments[0], _INTEGERS)
        largest = _reduce(builder, keys, lambda left, right: _larger(builder, left, right))
        return builder.zext(builder.and_(largest, I32(_PLACE_MASK)), I64)

    return types.uint64(VECTOR), emit
