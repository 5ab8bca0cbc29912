"""Energy and feasibility of samples, straight from the model."""

from functools import cached_property

import dimod
import numpy as np

from .feasibility import domains_hold, limits, rows_hold
from .precision import ObjectiveTolerance
from .problem import Model, Samples
from .qubo.bits import numbered, terms_of, value_of


def evaluate(model: Model, samples: Samples) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's energy, and whether it keeps every domain and constraint."""
    return Evaluator(model)(samples)


class Evaluator:
    """`evaluate` for many batches of samples. The model is read once, and must not change."""

    def __init__(self, model: Model) -> None:
        self._model, self.variables = model, list(model.variables)

    def __call__(self, samples: Samples) -> tuple[np.ndarray, np.ndarray]:
        model, values = self._model, samples.take(self.variables)
        if isinstance(model, dimod.BinaryQuadraticModel):
            low = min(model.vartype.value)
            return model.energies(samples), ((values == low) | (values == 1)).all(axis=1)
        values = values.astype(float)
        feasible = domains_hold(values, *self._domains) & rows_hold(values, *self._rows)
        return value_of(model.objective, samples), feasible

    @cached_property
    def tolerance(self) -> ObjectiveTolerance:
        return ObjectiveTolerance(self._model)

    @cached_property
    def _rows(self) -> tuple:
        column, entries, ends = numbered(self.variables), [], []
        for row, constraint in enumerate(self._model.constraints.values()):
            ends.append(limits(constraint))
            entries.append((row, -1, -1, constraint.lhs.offset))
            for (u, *others), bias in terms_of(constraint.lhs):
                entries.append((row, column[u], column[others[0]] if others else -1, bias))
        table = np.reshape(entries, (-1, 4)).T
        return (*table[:3].astype(int), table[3]), *np.reshape(ends, (-1, 2)).T

    @cached_property
    def _domains(self) -> tuple:
        model = self._model
        kinds = np.array([model.vartype(v).name for v in self.variables], dtype=str)
        lower = np.array([model.lower_bound(v) for v in self.variables])
        upper = np.array([model.upper_bound(v) for v in self.variables])
        return lower, upper, kinds != "REAL", kinds == "SPIN"
