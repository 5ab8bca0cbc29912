"""Constraints in one normal form: an integer polynomial in bits must lie in 0…width."""

import math
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import dimod
from dimod.sym import Comparison

from ...common.errors import Unsupported
from ..feasibility import Limit, exact_limits, exact_terms
from ..rows import Row, digit_by_digit, in_whole_numbers
from .bits import Bits, Polynomial, add_product, bit_weights, extremes

MAX_COEFFICIENT = 2**26  # its square must stay exact in a float64
BASE = 4
"""A row with larger coefficients is split into digits. Small ones keep the penalties light."""
MAX_UNITS = 2**50
"""Fractions that need more are mere floats, and their digits would swamp the model in carries."""
MAX_COUPLERS = 50_000_000
WIDE = 100
"""Rows with more terms count towards that limit as they are read, for a quick refusal."""


@dataclass
class Condition:
    polynomial: Polynomial
    width: int
    labels: list[Hashable]
    """The constraints that it stands for, or none if it is only one digit of them."""


def conditions_of(model: dimod.ConstrainedQuadraticModel, bits: Bits) -> list[Condition]:
    """Constraints with the same left side become one range; those that always hold are dropped."""
    if model.num_soft_constraints():
        raise Unsupported("soft constraints are not supported: add their cost to the objective")

    ranges: dict[tuple, tuple[Limit, Limit, list[Hashable]]] = {}
    pairs, squared = 0, set[tuple]()
    for label, constraint in model.constraints.items():
        side, low, high = _normalised(constraint, bits, label)
        if len(side) > WIDE and side not in ranges and _cuts_through(dict(side), low, high):
            pairs += len(side) ** 2
            squared.update(term for term, _ in side)
            check_couplers(pairs, len(squared))
        lower, upper, labels = ranges.get(side, (-math.inf, math.inf, []))
        ranges[side] = max(lower, low), min(upper, high), [*labels, label]

    conditions = []
    for side, (lower, upper, labels) in ranges.items():
        least, most = extremes(dict(side))
        row = Row(
            lower if lower > least else -math.inf, dict(side), upper if upper < most else math.inf
        )
        if max(lower, least) > min(upper, most):
            conditions.append(Condition({(): 1}, 0, labels))
        elif row.largest > MAX_COEFFICIENT:
            conditions += _in_digits(row, bits)
        elif lower > least or upper < most:
            conditions.append(_condition(row, labels))
    return conditions


def check_couplers(pairs: int, bits: int) -> None:
    """For squares over so many bits, which multiply so many ordered pairs of terms."""
    if min(pairs, bits**2) // 2 > MAX_COUPLERS:
        raise Unsupported(f"the QUBO would have more than the limit of {MAX_COUPLERS:,} couplers")


def _cuts_through(side: Polynomial, lower: Limit, upper: Limit) -> bool:
    """Whether it allows some middling sums but not all sums, so that its penalty is a square."""
    least, most = extremes(side)
    return least < upper and lower < most and (least < lower or upper < most)


def _condition(row: Row, labels: list[Hashable]) -> Condition:
    least, most = extremes(row.terms)
    lower, upper = max(row.lower, least), min(row.upper, most)
    if lower > upper:
        return Condition({(): 1}, 0, labels)
    return Condition(row.terms | {(): row.terms.get((), 0) - lower}, int(upper - lower), labels)


def _in_digits(row: Row, bits: Bits) -> list[Condition]:
    carries: dict[Hashable, Polynomial] = {}

    def in_bits(key: Any) -> Polynomial:
        return carries.get(key, {key: 1})

    def new_carry(lower: Any, upper: Any) -> Hashable:
        name = "~carry", len(bits.labels), len(carries)
        weights = enumerate(bit_weights(upper - lower))
        carries[name] = {(): lower} | {(bits.add((*name, place)),): w for place, w in weights}
        return name

    conditions = []
    for digit in digit_by_digit(row, BASE, lambda key: extremes(in_bits(key)), new_carry):
        total: Polynomial = defaultdict(int)
        for key, coefficient in digit.terms.items():
            add_product(total, in_bits(key), {(): 1}, coefficient)
        conditions.append(_condition(digit._replace(terms=dict(total)), []))
    return conditions


def _normalised(constraint: Comparison, bits: Bits, label: Hashable) -> tuple[tuple, Limit, Limit]:
    """The left side in coprime integers, the first of them positive, and its allowed range."""
    terms = exact_terms(constraint.lhs)
    left = bits.expand(terms)
    constant = left.pop((), 0)
    lower, upper = exact_limits(constraint)
    row = in_whole_numbers(Row(lower - constant, left, upper - constant), lambda term: (0, 1))
    if row.largest > MAX_UNITS and any(bias.denominator > 1 for _, bias in terms):
        raise Unsupported(
            f"constraint {label!r} cannot be penalised exactly: its coefficients need more than "
            "15 digits when written as multiples of one unit. Round them"
        )
    side = sorted(row.terms.items())
    if side and side[0][1] < 0:
        return tuple((term, -k) for term, k in side), -row.upper, -row.lower
    return tuple(side), row.lower, row.upper
