"""Pieces of kernels: lists, sets, random numbers, and the lane operations of these searches."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from ...kernels import compiling
from ...kernels.compiling import inline
from ...kernels.lanes import I64, LANES, Lanes, call, constant, lowest_bit, repeat
from ..model import starts_of

_ENTRY = np.dtype([("key", "i4"), ("other", "i4"), ("value", "f8")])
_SHARED = [Path(__file__).with_name(name) for name in ("primitives.py", "weights.py")]
_DIGEST = hashlib.sha256(b"".join(path.read_bytes() for path in _SHARED)).hexdigest()[:8]


def kernel(function: Callable[..., Any]) -> Any:
    """As the annealers' `kernel`, with a cache that also notices edits to the shared pieces."""
    function.__qualname__ += f"_{_DIGEST}"
    return compiling.kernel(function)


class Lists(NamedTuple):
    """A list of entries for each owner."""

    starts: np.ndarray
    entries: np.ndarray


def lists(owner: np.ndarray, count: int, *columns: np.ndarray) -> Lists:
    order, entries = np.argsort(owner, kind="stable"), np.zeros(len(owner), _ENTRY)
    entries["key"], entries["other"], entries["value"] = (column[order] for column in columns)
    return Lists(starts_of(owner, count), entries)


class Members(NamedTuple):
    """A set of whole numbers, which are the first `size[0]` items."""

    items: np.ndarray
    places: np.ndarray
    size: np.ndarray


def members(chosen: np.ndarray) -> Members:
    items = np.argsort(~chosen, kind="stable")
    return Members(items, np.argsort(items), np.array([chosen.sum()]))


@inline
def toggle(members: Members, item: int) -> None:
    items, places, size = members
    place = places[item]
    joins = place >= size[0]
    edge = size[0] if joins else size[0] - 1
    size[0] += 1 if joins else -1
    other = items[edge]
    items[edge], items[place] = item, other
    places[other], places[item] = place, edge


def new_chance(random: np.random.Generator) -> np.ndarray:
    return random.integers(2**63, size=1)


@intrinsic
def _mixed(_: Any, counter: Any) -> Any:
    """The output function of the generator wyrand."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> ir.Value:
        wide = ir.IntType(128)
        other = builder.xor(arguments[0], I64(0xE7037ED1A0B428DB))
        product = builder.mul(builder.zext(arguments[0], wide), builder.zext(other, wide))
        return builder.trunc(builder.xor(product, builder.lshr(product, wide(64))), I64)

    return types.int64(types.int64), emit


@inline
def random_bits(chance: np.ndarray) -> int:
    chance[0] += 0x2D358DCCAA6C78A5
    return _mixed(chance[0])


@inline
def below(chance: np.ndarray, count: int) -> int:
    return ((random_bits(chance) & 0x7FFFFFFF) * count) >> 31


@inline
def uniform(chance: np.ndarray) -> float:
    return (random_bits(chance) & 0xFFFFFFFF) * 2.0**-32


@inline
def exponential(chance: np.ndarray) -> float:
    """Nearly so, without a logarithm: the density halves in steps."""
    bits = random_bits(chance)
    return 0.693 * (lowest_bit(bits | 1 << 40) + ((bits >> 44) & 0xFFFFF) * 2.0**-20)


@intrinsic
def spread(_: Any, number: Any, like: Any) -> Any:
    """A number in every lane, in the element type of the array `like`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> ir.Value:
        return repeat(builder, context.cast(builder, arguments[0], signature.args[0], like.dtype))

    return Lanes(like.dtype)(number, like), emit


def _extreme(comparison: str) -> Any:
    @intrinsic
    def operation(_: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> ir.Value:
            return builder.select(builder.fcmp_ordered(comparison, *arguments), *arguments)

        return left(left, left), emit

    return operation


maximum, minimum = _extreme(">"), _extreme("<")


@intrinsic
def ceiling(_: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> ir.Value:
        return call(builder, f"llvm.ceil.v{LANES}f{lanes.dtype.bitwidth}", arguments[0])

    return lanes(lanes), emit


@intrinsic
def nonzero(_: Any, lanes: Any) -> Any:
    """A 64-bit mask."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> ir.Value:
        zero = constant(arguments[0], 0)
        return builder.bitcast(builder.fcmp_ordered("!=", arguments[0], zero), I64)

    return types.int64(lanes), emit


@intrinsic
def select(_: Any, mask: Any, chosen: Any, others: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> ir.Value:
        flags = builder.bitcast(arguments[0], ir.VectorType(ir.IntType(1), LANES))
        return builder.select(flags, *arguments[1:])

    return chosen(types.int64, chosen, chosen), emit
