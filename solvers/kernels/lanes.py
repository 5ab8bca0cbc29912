"""Vectors of 64 numbers as Numba values, and the operations that every kernel is written in.

Numba's own vectoriser does not find these loops, so each operation emits LLVM vector code, which
LLVM then fits to the processor's registers. Arrays are addressed flat, by row of 64 elements.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

LANES = 64
I16, I32, I64 = ir.IntType(16), ir.IntType(32), ir.IntType(64)


def aligned(shape: tuple[int, ...], dtype: Any) -> np.ndarray:
    """Zeros that start on a cache line."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    start = -memory.__array_interface__["data"][0] % 64
    return memory[start : start + size].view(dtype).reshape(shape)


class Lanes(types.Type):
    def __init__(self, dtype: types.Number) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, LANES))


def constant(like: ir.Value, value: float) -> ir.Constant:
    return ir.Constant(like.type, [value] * like.type.count)


def shuffle(builder: Any, first: ir.Value, second: ir.Value, picks: Any) -> ir.Value:
    return builder.shuffle_vector(first, second, ir.VectorType(I32, len(picks))(list(picks)))


def repeat(builder: Any, number: ir.Value) -> ir.Value:
    empty = ir.VectorType(number.type, LANES)(ir.Undefined)
    return shuffle(builder, builder.insert_element(empty, number, I32(0)), empty, [0] * LANES)


def join(builder: Any, pieces: list[ir.Value]) -> ir.Value:
    while len(pieces) > 1:
        both = range(2 * pieces[0].type.count)
        pieces = [
            shuffle(builder, a, b, both) for a, b in zip(pieces[::2], pieces[1::2], strict=True)
        ]
    return pieces[0]


def call(builder: Any, name: str, *arguments: ir.Value) -> ir.Value:
    """An LLVM intrinsic whose result has the type of its first argument."""
    signature = ir.FunctionType(arguments[0].type, [argument.type for argument in arguments])
    function = builder.module.globals.get(name) or ir.Function(builder.module, signature, name)
    return builder.call(function, arguments)


def _is_real(vector: ir.Value) -> bool:
    return not isinstance(vector.type.element, ir.IntType)


def _within(builder: Any, left: ir.Value, right: ir.Value) -> ir.Value:
    return (builder.fcmp_ordered if _is_real(left) else builder.icmp_signed)("<=", left, right)


def _register_bits(context: Any) -> int:
    """The width of an x86 processor's integer vectors, or 0 if it has not even AVX2."""
    features = context.codegen().magic_tuple()[2]
    return 512 if "+avx512bw" in features else 256 if "+avx2" in features else 0


def _x86(builder: Any, bits: int, instruction: str, left: ir.Value, right: ir.Value) -> ir.Value:
    """An instruction that LLVM would not pick by itself, applied register by register."""
    name = f"llvm.x86.avx512.{instruction}.512" if bits == 512 else f"llvm.x86.avx2.{instruction}"
    width = bits // left.type.element.width
    pieces = [
        [shuffle(builder, whole, whole, range(at, at + width)) for whole in (left, right)]
        for at in range(0, LANES, width)
    ]
    return join(builder, [call(builder, name, *two) for two in pieces])


def high_product(
    context: Any, builder: Any, left: ir.Value, right: ir.Value, signed: bool
) -> ir.Value:
    """The upper half of the product of 16-bit lanes."""
    if bits := _register_bits(context):
        return _x86(builder, bits, "pmulh.w" if signed else "pmulhu.w", left, right)
    widen, wide = builder.sext if signed else builder.zext, ir.VectorType(I32, LANES)
    product = builder.mul(widen(left, wide), widen(right, wide))
    return builder.trunc(builder.lshr(product, constant(product, 16)), left.type)


def convert_vector(
    context: Any, builder: Any, vector: ir.Value, source: Any, target: Any
) -> ir.Value:
    """An integer to a wider one, or any number to a real."""
    result = context.get_value_type(Lanes(target))
    if source == target:
        return vector
    if isinstance(source, types.Integer):
        widen = builder.sext if isinstance(target, types.Integer) else builder.sitofp
        return widen(vector, result)
    return (builder.fpext if target.bitwidth > source.bitwidth else builder.fptrunc)(vector, result)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> ir.Value:
    array, row = signature.args[:2]
    data = context.make_array(array)(context, builder, arguments[0]).data
    start = builder.mul(context.cast(builder, arguments[1], row, types.int64), I64(LANES))
    vector = context.get_value_type(Lanes(array.dtype))
    return builder.bitcast(builder.gep(data, [start]), vector.as_pointer())


@intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> ir.Value:
        address = _address(context, builder, signature, arguments)
        return builder.load(address, align=1, typ=context.get_value_type(signature.return_type))

    return Lanes(array.dtype)(array, row), emit


@intrinsic
def store(_: Any, array: Any, row: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=1)

    return types.void(array, row, Lanes(array.dtype)), emit


@intrinsic
def splat(_: Any, number: Any) -> Any:
    """The same number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> ir.Value:
        return repeat(builder, arguments[0])

    return Lanes(number)(number), emit


@intrinsic
def convert(_: Any, lanes: Any, like: Any) -> Any:
    """`lanes` in the element type of `like`, which is an array or other lanes."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> ir.Value:
        return convert_vector(context, builder, arguments[0], lanes.dtype, like.dtype)

    return Lanes(like.dtype)(lanes, like), emit


def _arithmetic(instruction: str) -> Any:
    @intrinsic
    def operation(_: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> ir.Value:
            return getattr(builder, "f" * _is_real(arguments[0]) + instruction)(*arguments)

        return left(left, left), emit

    return operation


add, subtract, multiply = _arithmetic("add"), _arithmetic("sub"), _arithmetic("mul")


def _signed(context: Any, builder: Any, values: ir.Value, factors: ir.Value) -> ir.Value:
    if _is_real(values):
        return builder.fmul(values, factors)
    bits, width = _register_bits(context), values.type.element.width
    if bits == 256:  # AVX-512 has no such instruction
        suffix = {8: "b", 16: "w", 32: "d"}[width]
        return _x86(builder, bits, f"psign.{suffix}", values, factors)
    if width > 8:
        return builder.mul(values, factors)
    zero = constant(values, 0)  # bytes cannot be multiplied in one instruction
    kept = builder.select(builder.icmp_signed("!=", factors, zero), values, zero)
    return builder.select(builder.icmp_signed("<", factors, zero), builder.neg(values), kept)


def _masked(builder: Any, mask: ir.Value, vector: ir.Value) -> ir.Value:
    chosen = builder.bitcast(mask, ir.VectorType(ir.IntType(1), LANES))
    return builder.select(chosen, vector, constant(vector, 0))


@intrinsic
def signed(_: Any, lanes: Any, signs: Any) -> Any:
    """`lanes` times `signs`, each of which is −1, 0 or 1."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> ir.Value:
        factors = convert_vector(context, builder, arguments[1], signs.dtype, lanes.dtype)
        return _signed(context, builder, arguments[0], factors)

    return lanes(lanes, signs), emit


@intrinsic
def where(_: Any, mask: Any, lanes: Any) -> Any:
    """`lanes` where the 64-bit mask is set, and zero elsewhere."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> ir.Value:
        return _masked(builder, *arguments)

    return lanes(types.int64, lanes), emit


@intrinsic
def signed_where(_: Any, mask: Any, lanes: Any, signs: Any) -> Any:
    """`where(mask, signed(lanes, signs))`, for a loop in which only `lanes` changes."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> ir.Value:
        chosen, values, factors = arguments
        # AVX-512 masks the next addition for free. Otherwise masking once, outside the loop, pays.
        late = _register_bits(context) == 512
        factors = factors if late else _masked(builder, chosen, factors)
        factors = convert_vector(context, builder, factors, signs.dtype, lanes.dtype)
        product = _signed(context, builder, values, factors)
        return _masked(builder, chosen, product) if late else product

    return lanes(types.int64, lanes, signs), emit


@intrinsic
def at_most(_: Any, lanes: Any, limits: Any) -> Any:
    """A 64-bit mask of the lanes that are within their limits."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> ir.Value:
        return builder.bitcast(_within(builder, *arguments), I64)

    return types.int64(lanes, lanes), emit


@intrinsic
def where_at_most(_: Any, lanes: Any, limits: Any, values: Any) -> Any:
    """`values` where `lanes` are within their limits, and zero elsewhere."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> ir.Value:
        within = _within(builder, *arguments[:2])
        return builder.select(within, arguments[2], constant(arguments[2], 0))

    return values(lanes, lanes, values), emit


@intrinsic
def smallest(_: Any, reals: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> ir.Value:
        rest = arguments[0]
        while half := rest.type.count // 2:
            low, high = (shuffle(builder, rest, rest, range(at, at + half)) for at in (0, half))
            rest = builder.select(builder.fcmp_ordered("<", low, high), low, high)
        return builder.extract_element(rest, I32(0))

    return reals.dtype(reals), emit


@intrinsic
def count_bits(_: Any, mask: Any) -> Any:
    return mask(mask), lambda context, builder, signature, arguments: builder.ctpop(*arguments)


@intrinsic
def lowest_bit(_: Any, mask: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> ir.Value:
        return builder.cttz(arguments[0], ir.IntType(1)(1))

    return mask(mask), emit
