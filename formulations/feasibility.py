"""The one rule of feasibility: in exact arithmetic, no row or bound is off by more than 10⁻⁶.

A row of whole numbers cannot be off by less than 1, so it has to hold exactly.
"""

import math
from collections.abc import Hashable, Iterator
from fractions import Fraction
from functools import lru_cache

import dimod
import numpy as np

from .qubo.bits import terms_of

Exact = int | Fraction
Limit = Exact | float
"""A float only if it is infinite."""

TOLERANCE = 1e-6
_BLOCK = 2**21


@lru_cache(maxsize=4096)
def exactly(number: float) -> Exact:
    """The number that a float stands for. A decimal of up to 15 digits counts as written."""
    if abs(number) <= 2**53 and number == int(number):
        return int(number)
    text = f"{number:.15g}"
    value = Fraction(text if float(text) == number else float(number))
    return value if value.denominator > 1 else int(value)


def exact_terms(expression: dimod.QuadraticModel) -> list[tuple[tuple[Hashable, ...], Exact]]:
    """The nonzero terms, without the offset."""
    return [(variables, exactly(bias)) for variables, bias in terms_of(expression)]


def limits(constraint: dimod.sym.Comparison) -> tuple[float, float]:
    """Between which its left side, offset included, must lie."""
    sense, right = constraint.sense.value, float(constraint.rhs)
    return -math.inf if sense == "<=" else right, math.inf if sense == ">=" else right


def exact_limits(constraint: dimod.sym.Comparison) -> tuple[Limit, Limit]:
    """Between which its terms must sum."""
    offset = exactly(float(constraint.lhs.offset))
    least, most = (end if math.isinf(end) else exactly(end) - offset for end in limits(constraint))
    return least, most


def widened(least: Limit, most: Limit) -> tuple[Limit, Limit]:
    """The sums that pass for lying between these limits."""
    return least - exactly(TOLERANCE), most + exactly(TOLERANCE)


def domains_hold(
    answers: np.ndarray, lower: np.ndarray, upper: np.ndarray, whole: np.ndarray, spin: np.ndarray
) -> np.ndarray:
    """For each answer, whether all its values are of their variables' kinds and within bounds."""
    inside = (lower - answers <= TOLERANCE) & (answers - upper <= TOLERANCE)
    inside &= (~whole | (answers == np.rint(answers))) & (~spin | (answers != 0))
    return (inside & np.isfinite(answers)).all(axis=1)


def rows_hold(answers: np.ndarray, terms: tuple, least: np.ndarray, most: np.ndarray) -> np.ndarray:
    """For each answer x, whether every row k sums to between `least[k]` and `most[k]`.

    `terms` is four arrays: row, i, j and value. Each entry adds value·x[i]·x[j] to its row, and
    x[−1] is 1. Floats decide wherever their rounding cannot matter, and fractions elsewhere.
    """
    holds = np.isfinite(answers).all(axis=1)
    for block, verdicts in _verdicts(answers, terms, least, most, every_row=False):
        holds[block] &= verdicts.all(axis=0)
    return holds


def each_row_holds(
    answers: np.ndarray, terms: tuple, least: np.ndarray, most: np.ndarray
) -> np.ndarray:
    """As `rows_hold`, but with one verdict for each answer and row."""
    holds = np.zeros((len(answers), len(least)), bool)
    for block, verdicts in _verdicts(answers, terms, least, most, every_row=True):
        holds[block] = verdicts.T
    return holds


def _verdicts(
    answers: np.ndarray, terms: tuple, least: np.ndarray, most: np.ndarray, every_row: bool
) -> Iterator[tuple[slice, np.ndarray]]:
    """By row, for a block of answers at a time. One broken row may do, unless `every_row`."""
    if not len(least):
        return

    from scipy import sparse

    row, i, j, value = terms
    sums = sparse.csr_array((value, (row, np.arange(len(row)))), (len(least), len(row)))
    rounding = (np.diff(sums.indptr)[:, None] + 4) * np.finfo(float).eps

    def holds_exactly(k: int, x: np.ndarray) -> bool:
        own = sums.indices[sums.indptr[k] : sums.indptr[k + 1]]
        factors = np.column_stack([value[own], x[i[own]], x[j[own]]])
        total = sum(math.prod(map(exactly, term)) for term in factors[factors.all(1)].tolist())
        ends = (end if math.isinf(end) else exactly(float(end)) for end in (least[k], most[k]))
        low, high = widened(*ends)
        return low <= total <= high

    step = max(1, _BLOCK // max(answers.shape[1], len(row), len(least)))
    for start in range(0, len(answers), step):
        block = slice(start, start + step)
        finite = np.isfinite(answers[block]).all(axis=1)
        x = np.vstack([np.where(finite, answers[block].T, 0), np.ones(len(finite))])
        products = x[i] * x[j]
        left, doubt = sums @ products, rounding * (abs(sums) @ abs(products) + TOLERANCE)
        excess = np.maximum(least[:, None] - left, left - most[:, None]) - TOLERANCE
        verdicts = (excess <= doubt) & finite
        matters = verdicts.all(axis=0) | every_row
        for k, answer in np.argwhere((excess > -doubt) & verdicts & matters):
            if matters[answer] and not holds_exactly(k, x[:, answer]):
                verdicts[k, answer], matters[answer] = False, every_row
        yield block, verdicts
