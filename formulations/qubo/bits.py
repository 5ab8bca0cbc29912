"""Binary, spin and bounded integer variables written in bits."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from typing import Any

import dimod
import numpy as np
from scipy import sparse

from ...common.errors import Unsupported
from ..problem import Samples

Polynomial = dict[tuple[int, ...], Any]
"""Coefficients by sorted tuple of bit numbers. The empty tuple holds the constant."""

MAX_SPAN = 2**40
TERM = np.dtype([("i", np.intp), ("j", np.intp), ("bias", float)])


def bit_weights(span: int) -> list[int]:
    """Weights whose subset sums are exactly 0…span."""
    powers = [1 << place for place in range(span.bit_length() - 1)]
    return [*powers, span - sum(powers)] if span else []


def far_bound(kind: dimod.Vartype) -> float:
    """The bound by which dimod says that a variable has none."""
    return 1e30 if kind is dimod.REAL else 2**53 - 1


def bounds_of(model: dimod.ConstrainedQuadraticModel, variable: Hashable) -> tuple[float, float]:
    """A variable's bounds, infinite where it has none."""
    far = far_bound(model.vartype(variable))
    lower, upper = float(model.lower_bound(variable)), float(model.upper_bound(variable))
    return lower if lower > -far else -math.inf, upper if upper < far else math.inf


def integer_range(model: dimod.ConstrainedQuadraticModel, variable: Hashable) -> tuple[int, int]:
    """The least and greatest value of a variable that can be written in bits."""
    if model.vartype(variable) is dimod.REAL:
        raise Unsupported(f"variable {variable!r} is real; only integers can be written in bits")
    lower, upper = math.ceil(model.lower_bound(variable)), math.floor(model.upper_bound(variable))
    if upper - lower > MAX_SPAN:
        raise Unsupported(f"integer {variable!r} needs bounds within 2⁴⁰ of each other")
    return lower, upper


class Bits:
    """Numbers a model's bits, and any added later. A one-bit variable keeps its label."""

    def __init__(self, model: dimod.ConstrainedQuadraticModel) -> None:
        self.labels: list[Hashable] = []
        self._plain: dict[Hashable, int] = {}
        self._terms = {variable: self._encode(model, variable) for variable in model.variables}
        self._own = list(self.labels)

    def add(self, label: Hashable) -> int:
        self.labels.append(label)
        return len(self.labels) - 1

    def _encode(self, model: dimod.ConstrainedQuadraticModel, variable: Hashable) -> Polynomial:
        kind = model.vartype(variable)
        if kind is dimod.BINARY:
            self._plain[variable] = bit = self.add(variable)
            return {(bit,): 1}
        lower, upper = integer_range(model, variable)
        weights = [2] if kind is dimod.SPIN else bit_weights(upper - lower)
        terms: Polynomial = {(): lower} if lower else {}
        for place, weight in enumerate(weights):
            label = variable if len(weights) == 1 else ("~bit", variable, place)
            terms[self.add(label),] = weight
        return terms

    def expand(self, terms: Iterable[tuple[tuple[Hashable, ...], Any]]) -> Polynomial:
        """Terms in the model's variables as a polynomial of degree at most 2 in the bits."""
        total: Polynomial = defaultdict(int)
        plain = self._plain.get
        for variables, bias in terms:
            i, j = plain(variables[0]), plain(variables[-1])
            if i is not None and j is not None:  # the common case, worth a short cut
                total[(i,) if i == j else (i, j) if i < j else (j, i)] += bias
            else:
                other: Polynomial = self._terms[variables[1]] if len(variables) == 2 else {(): 1}
                add_product(total, self._terms[variables[0]], other, bias)
        return {term: bias for term, bias in total.items() if bias}

    def decode(self, samples: Samples) -> Samples:
        """Samples of the bits as samples of the model's variables."""
        values = samples.take(self._own).astype(np.int64)
        if len(self._plain) < len(self._terms):
            matrix, lowest = self._decoding
            values = values @ matrix + lowest
        return Samples(values, list(self._terms))

    @cached_property
    def _decoding(self) -> tuple[sparse.csr_array, np.ndarray]:
        entries = [
            (term[0], column, weight)
            for column, terms in enumerate(self._terms.values())
            for term, weight in terms.items()
            if term
        ]
        bits, columns, weights = np.array(entries, dtype=np.int64).reshape(-1, 3).T
        matrix = sparse.csr_array((weights, (bits, columns)), (len(self._own), len(self._terms)))
        return matrix, np.array([terms.get((), 0) for terms in self._terms.values()], np.int64)


def terms_of(expression: dimod.QuadraticModel) -> list[tuple[tuple[Hashable, ...], float]]:
    """The nonzero terms, without the offset."""
    linear = [((v,), float(bias)) for v, bias in expression.iter_linear() if bias]
    return [*linear, *(((u, v), float(bias)) for u, v, bias in expression.iter_quadratic() if bias)]


def term_table(expression: Any, number: Mapping[Hashable, int]) -> np.ndarray:
    """`terms_of` a constrained model's objective or row, as an array. A linear term has j = −1."""
    # dimod's iterators take a second for a million terms, and only its private methods give arrays.
    own = np.array([number[v] for v in expression.variables], dtype=np.intp)
    products = expression._iquadratic()
    table = np.empty(len(own) + len(products), TERM)
    table["i"] = np.concatenate([own, own[products["u"]]])
    table["j"] = np.concatenate([np.full(len(own), -1), own[products["v"]]])
    table["bias"] = np.concatenate([expression._ilinear(), products["bias"]])
    return table[table["bias"] != 0]


def value_of(expression: dimod.QuadraticModel, samples: Samples) -> np.ndarray:
    own = list(expression.variables)
    if not own:
        return np.full(len(samples.values), expression.offset)
    return expression.energies((samples.take(own).astype(float), own))


def numbered(variables: Iterable[Hashable]) -> dict[Hashable, int]:
    return {variable: index for index, variable in enumerate(variables)}


def add_product(total: Polynomial, left: Polynomial, right: Polynomial, factor: Any) -> None:
    """Add factor·left·right to a defaultdict, using that a bit is its own square."""
    for first, a in left.items():
        for second, b in right.items():
            total[tuple(sorted({*first, *second}))] += factor * a * b


def extremes(polynomial: Polynomial) -> tuple[float, float]:
    """Bounds on a polynomial in bits, term by term."""
    least = most = 0
    for term, bias in polynomial.items():
        if bias < 0 or not term:
            least += bias
        if bias > 0 or not term:
            most += bias
    return least, most
