"""The model as the user stated it. Every answer is judged here, and not by a search."""

from collections.abc import Hashable
from itertools import chain
from typing import Any, NamedTuple

import dimod
import numpy as np

from ...common.errors import InputError
from ...formulations.feasibility import domains_hold, each_row_holds, limits
from .model import HARD, LINEAR, ONE, SQUARED, Model, Terms, joined, symmetric


class Read(NamedTuple):
    violation: float
    """0 if and only if the read is feasible."""
    energy: float
    values: np.ndarray
    satisfied: np.ndarray

    @property
    def rank(self) -> tuple[float, float]:
        return self.violation, self.energy


def _rows_of(
    cqm: dimod.ConstrainedQuadraticModel, index: dict[Hashable, int]
) -> tuple[Terms, np.ndarray]:
    """The terms, and the rows' limits, offsets, kinds and weights."""
    linear: list[Any] = []
    quadratic: list[Any] = []
    rows: list[float] = []
    any_soft = cqm.num_soft_constraints()
    for constraint in cqm.constraints.values():
        lhs, cost = constraint.lhs, (HARD, 0.0)
        linear += chain.from_iterable(lhs.iter_linear())
        if not lhs.is_linear():
            quadratic += chain.from_iterable(lhs.iter_quadratic())
        if any_soft and lhs.is_soft():
            cost = LINEAR if lhs.penalty() == "linear" else SQUARED, lhs.weight()
        rows += len(linear) // 2, len(quadratic) // 3, *limits(constraint), lhs.offset, *cost
    table = np.array(rows, float).reshape(-1, 7).T

    def terms(flat: list[Any], ends: np.ndarray, width: int) -> Terms:
        row = np.repeat(np.arange(len(ends)), np.diff(ends, prepend=0).astype(int))
        i, *j = (np.fromiter(map(index.get, flat[k::width]), int) for k in range(width - 1))
        values = np.array(flat[width - 1 :: width], float)
        return Terms(row, i, j[0] if j else np.full_like(i, ONE), values).where(values != 0)

    both = joined(terms(linear, table[0], 2), terms(quadratic, table[1], 3))
    return both.where(np.argsort(both.row, kind="stable")), table[2:]


class Statement:
    def __init__(self, cqm: dimod.ConstrainedQuadraticModel) -> None:
        if not isinstance(cqm, dimod.ConstrainedQuadraticModel):
            raise TypeError(f"expected a ConstrainedQuadraticModel, not {type(cqm).__name__}")
        self.variables, self.labels = list(cqm.variables), list(cqm.constraints)
        index = {variable: number for number, variable in enumerate(self.variables)}
        kinds = np.array([cqm.vartype(v).name for v in self.variables], dtype=str)
        self.spin, self.offset = kinds == "SPIN", float(cqm.objective.offset)

        linear = np.zeros(len(index))
        for v, bias in cqm.objective.iter_linear():
            linear[index[v]] = bias
        products = ((index[u], index[v], bias) for u, v, bias in cqm.objective.iter_quadratic())
        pairs = np.fromiter(products, "i4,i4,f8", cqm.objective.num_interactions)

        terms, (least, most, offsets, kind, weight) = _rows_of(cqm, index)

        numbers = linear, pairs["f2"], terms.value, offsets, self.offset
        if not all(np.isfinite(part).all() for part in numbers) or not (least <= most).all():
            raise InputError("the model has a bias that is NaN or infinite")
        self.model = Model(
            np.array([cqm.lower_bound(v) for v in self.variables], float),
            np.array([cqm.upper_bound(v) for v in self.variables], float),
            kinds != "REAL",
            linear,
            symmetric(pairs["f0"], pairs["f1"], pairs["f2"], len(index)),
            terms,
            least - offsets,
            most - offsets,
            kind.astype(int),
            weight,
        )
        shifted = np.flatnonzero(offsets)
        ones = np.full(len(shifted), ONE)
        self._rows = joined(terms, Terms(shifted, ones, ones, offsets[shifted])), least, most

    def judge(self, states: np.ndarray) -> list[Read]:
        model = self.model
        satisfied, hard = each_row_holds(states, *self._rows), model.kind == HARD
        feasible = domains_hold(states, model.lower, model.upper, model.whole, self.spin)
        feasible &= satisfied[:, hard].all(axis=1)
        energies, violations = self.offset + model.objective(states), 1.0 - feasible
        if not satisfied.all():
            excess = model.violations(model.sums(states)) * ~satisfied
            energies += model.soft_costs(excess)
            violations += excess[:, hard].sum(axis=1)
        return [
            Read(violation, energy, values.copy(), rows.copy())
            for violation, energy, values, rows in zip(
                violations, energies, states, satisfied, strict=True
            )
        ]

    def is_plainly_optimal(self, read: Read) -> bool:
        """Whether it breaks no constraint, and no single term of the objective could be lower."""
        model, x = self.model, read.values
        ends = model.lower, model.upper
        if read.violation or not read.satisfied.all():
            return False
        if any((model.linear * end < model.linear * x).any() for end in ends):
            return False
        # Block by block, since the first one nearly always says no.
        blocks = np.array_split(np.arange(model.size), 1 + model.quadratic.nnz // 2**15)
        return not any(self._has_dear_product(block, x) for block in blocks)

    def _has_dear_product(self, block: np.ndarray, x: np.ndarray) -> bool:
        model = self.model
        ends = model.lower, model.upper
        products = model.quadratic[block].tocoo()
        i, j, value = block[products.row], products.col, products.data
        now = value * x[i] * x[j]
        lower = np.any([value * a[i] * b[j] < now for a in ends for b in ends], axis=0)
        return bool(np.where((i == j) & (value > 0), now > 0, lower).any())

    def sampleset(self, reads: list[Read], **info: Any) -> dimod.SampleSet:
        violations, energies, values, satisfied = map(np.array, zip(*reads, strict=True))
        if self.model.whole.all():
            values = values.astype(np.int8 if (self.model.binary | self.spin).all() else np.int64)
        return dimod.SampleSet.from_samples(
            (values, self.variables),
            "INTEGER",
            energies,
            info={"constraint_labels": self.labels, **info},
            sort_labels=False,
            is_satisfied=satisfied,
            is_feasible=violations == 0,
        )
