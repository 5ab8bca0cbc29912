"""A quadratic programme as a file states it: lists of terms, before any model is made."""

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, islice
from typing import NamedTuple

import dimod
import numpy as np

from ...formulations.feasibility import TOLERANCE, domains_hold, rows_hold
from ...formulations.problem import Model
from ...formulations.qubo.bits import far_bound
from ..base import Scores

ABSENT = -1
"""Stands for the second variable of a linear term, and both variables of a constant."""
MAX_COEFFICIENT = 1e100
"""Far enough below overflow that sums and penalties stay finite."""
BLOCK = 2**21
SENSES = {sense.value: sense for sense in dimod.sym.Sense}


def not_a_coefficient(value: object) -> str:
    return f"{value} is not a finite number of size up to {MAX_COEFFICIENT:g}"


class TermTable(NamedTuple):
    """Term k adds value[k]·x[i[k]]·x[j[k]] to expression row[k]."""

    row: np.ndarray
    i: np.ndarray
    j: np.ndarray
    value: np.ndarray

    @classmethod
    def of(cls, *groups: tuple) -> "TermTable":
        """Each group is a row, i, j and value, any of them an array."""
        parts = [np.broadcast_arrays(*map(np.atleast_1d, group)) for group in groups]
        row, i, j, value = zip(*parts or [(np.empty(0),) * 4], strict=True)
        indices = (np.concatenate(part, dtype=np.int32, casting="unsafe") for part in (row, i, j))
        return cls(*indices, np.concatenate(value, dtype=float))  # type: ignore[call-arg]

    def where(self, chosen: np.ndarray | slice) -> "TermTable":
        return TermTable(*(column[chosen] for column in self))


class Domains(NamedTuple):
    """One entry per variable."""

    lower: np.ndarray
    upper: np.ndarray
    whole: np.ndarray
    spin: np.ndarray

    @classmethod
    def two_valued(cls, size: int, spin: bool = False) -> "Domains":
        return cls(*(np.full(size, value) for value in (-1.0 * spin, 1.0, True, spin)))

    @property
    def binary(self) -> np.ndarray:
        return self.whole & (self.lower == 0) & (self.upper == 1)

    @property
    def far(self) -> np.ndarray:
        """The size of bound that dimod takes for infinite. It refuses any larger."""
        return np.where(self.whole, far_bound(dimod.INTEGER), far_bound(dimod.REAL))


@dataclass(frozen=True, eq=False)
class Programme:
    """Constraint k holds expression k of `rows` between `least[k]` and `most[k]`."""

    names: Sequence[Hashable]
    domains: Domains
    objective: TermTable
    rows: TermTable = field(default_factory=TermTable.of)
    least: np.ndarray = field(default_factory=lambda: np.empty(0))
    most: np.ndarray = field(default_factory=lambda: np.empty(0))
    row_names: Sequence[str] = ()
    """Labels for the model's constraints, which are otherwise numbered."""

    @classmethod
    def qubo(cls, names: Sequence[Hashable], *terms: tuple) -> "Programme":
        """Each group of terms is i, j and value."""
        objective = TermTable.of(*((0, *group) for group in terms))
        return cls(names, Domains.two_valued(len(names)), objective)

    def fault(self) -> str | None:
        """Why no model can be made of it."""
        for _, i, j, values in (self.objective, self.rows):
            for k in np.flatnonzero(~(abs(values) <= 2 * MAX_COEFFICIENT)):
                term = ", ".join(str(self.names[v]) for v in (i[k], j[k]) if v != ABSENT)
                return f"at ({term}): {not_a_coefficient(values[k])}"
        if np.isnan([self.least, self.most]).any():
            return "a constraint's right-hand side is NaN"
        lower, upper, whole, _ = self.domains
        empty = np.where(whole, np.ceil(lower) > np.floor(upper), lower > upper)
        for v in np.flatnonzero(empty | np.isposinf(lower) | np.isneginf(upper)).tolist():
            return f"the bounds of variable {self.names[v]} leave it no value"
        far = self.domains.far
        for v in np.flatnonzero((lower >= far) | (upper <= -far)).tolist():
            return f"variable {self.names[v]} must exceed {far[v]:.3g} in size, which is the limit"
        for _, i, j, _ in (self.objective, self.rows) if not whole.all() else ():
            for v in (v for v in np.union1d(i[j != ABSENT], j[j != ABSENT]) if not whole[v]):
                return f"variable {self.names[v]} is continuous, so it cannot be in a product"
        return None

    def score(self, answers: np.ndarray) -> Scores:
        """By the file's own formulas."""
        from scipy import sparse

        feasible = domains_hold(answers, *self.domains)
        feasible &= rows_hold(answers, self.rows, self.least, self.most)
        objective = np.empty(len(answers))
        step = max(1, BLOCK // (len(self.names) + 1))
        size = len(self.names) + 1  # the last variable is fixed at 1, and so serves as `ABSENT`
        _, i, j, value = self.objective
        matrix = sparse.coo_array((value, (i % size, j % size)), (size, size))
        for start in range(0, len(answers), step):
            block = slice(start, start + step)
            x = np.vstack([answers[block].T, np.ones(len(answers[block]))])
            objective[block] = ((matrix @ x).reshape(x.shape) * x).sum(axis=0)
        return Scores(objective, feasible)

    def model(self, sign: int = 1) -> Model:
        """Its energy is `sign` times the objective. A BQM's variables are numbered from 0."""
        if not len(self.least) and (self.domains.binary.all() or self.domains.spin.all()):
            return self._unconstrained(sign)
        cqm = dimod.ConstrainedQuadraticModel()
        lower, upper = self._implied_bounds()
        domains = self.domains._replace(lower=lower, upper=upper)
        names, binary = self.names, domains.binary
        kinds = np.select(
            [domains.spin, binary, domains.whole], ["SPIN", "BINARY", "INTEGER"], "REAL"
        )
        far = domains.far
        boxes = zip(
            kinds.tolist(), lower.clip(-far).tolist(), upper.clip(max=far).tolist(), strict=True
        )
        start = 0
        for (kind, low, high), alike in groupby(boxes):
            end = start + len(list(alike))
            cqm.add_variables(kind, names[start:end], lower_bound=low, upper_bound=high)
            start = end

        def named(terms: TermTable) -> Iterator[tuple]:
            seconds = np.where((terms.i == terms.j) & binary[terms.i], ABSENT, terms.j)
            first, values = map(names.__getitem__, terms.i.tolist()), terms.value.tolist()
            if (terms.i != ABSENT).all() and (seconds == ABSENT).all():  # usual, and much faster
                return zip(first, values, strict=True)
            return (
                (value,) if i == ABSENT else (u, value) if j == ABSENT else (u, names[j], value)
                for u, i, j, value in zip(
                    first, terms.i.tolist(), seconds.tolist(), values, strict=True
                )
            )

        cqm.set_objective(named(self.objective._replace(value=sign * self.objective.value)))
        terms = named(self.rows.where(np.argsort(self.rows.row, kind="stable")))
        sizes = np.bincount(self.rows.row, minlength=len(self.least))
        rows = zip(self.least.tolist(), self.most.tolist(), sizes.tolist(), strict=True)
        for k, (least, most, size) in enumerate(rows, 1):
            left = list(islice(terms, size))
            if least == math.inf or most == -math.inf:  # never met, like 0 ≥ 1
                left, least, most = [], 1, math.inf
            sides = [("==", most)] if least == most else [(">=", least), ("<=", most)]
            sides = [side for side in sides if math.isfinite(side[1])]
            name = self.row_names[k - 1] if self.row_names else k
            for sense, limit in sides:
                label = name if self.row_names and len(sides) == 1 else f"{name} ({sense})"
                cqm.add_constraint_from_iterable(left, SENSES[sense], limit, label)
        for sense, bounds in ((">=", lower), ("<=", upper)):  # too far for a domain, yet finite
            for v in np.flatnonzero(np.isfinite(bounds) & (abs(bounds) > far)).tolist():
                label = f"{names[v]} ({sense} bound)"
                cqm.add_constraint_from_iterable([(names[v], 1)], sense, bounds[v], label)
        return cqm

    def _unconstrained(self, sign: int) -> dimod.BinaryQuadraticModel:
        _, i, j, value = self.objective
        pair, constant = (j != ABSENT) & (i != j), i == ABSENT
        single = ~pair & ~constant
        return dimod.BinaryQuadraticModel.from_numpy_vectors(
            sign * np.bincount(i[single], value[single], len(self.names)).astype(float),
            (i[pair], j[pair], sign * value[pair]),
            sign * value[constant].sum(),
            dimod.SPIN if self.domains.spin.all() else dimod.BINARY,
        )

    def _implied_bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """Linear rows can bound an unbounded integer, such as a slack, which then fits in bits."""
        lower, upper, whole, _ = self.domains
        lower = np.where(whole, np.ceil(lower), lower)
        upper = np.where(whole, np.floor(upper), upper)
        if not (whole & (np.isinf(lower) | np.isinf(upper))).any():
            return lower, upper
        linear = ~np.isin(self.rows.row, self.rows.row[self.rows.j != ABSENT])
        row, i, _, value = self.rows.where(linear & (self.rows.value != 0))
        low, high = np.append(lower, 1.0), np.append(upper, 1.0)
        above, below = np.full(len(low), np.inf), np.full(len(low), -np.inf)
        for a, limit in ((value, self.most), (-value, -self.least)):  # Σ a·x ≤ limit
            smallest = a * np.where(a > 0, low[i], high[i])
            endless = np.isinf(smallest)
            smallest[endless] = 0
            others = np.bincount(row, smallest)[row] - smallest
            usable = np.bincount(row, endless)[row] == endless
            rounding = 1e-14 * (abs(limit[row]) + np.bincount(row, abs(smallest))[row])
            usable &= np.isfinite(rounding)
            bound = (np.where(usable, limit[row], 0) + TOLERANCE + rounding - others) / a
            np.minimum.at(above, i[usable & (a > 0)], np.floor(bound)[usable & (a > 0)])
            np.maximum.at(below, i[usable & (a < 0)], np.ceil(bound)[usable & (a < 0)])
        # Clipped, since an infeasible model must still have domains.
        upper = np.where(whole & np.isinf(upper), np.maximum(above[:-1], lower), upper)
        return np.where(whole & np.isinf(lower), np.minimum(below[:-1], upper), lower), upper
