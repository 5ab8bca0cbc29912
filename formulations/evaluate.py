"""Energy and feasibility of samples, straight from the model."""

import dimod
import numpy as np

from .feasibility import domains_hold, limits, rows_hold
from .problem import Model, Samples
from .qubo.bits import terms_of


def evaluate(model: Model, samples: Samples) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's energy, and whether it keeps every domain and constraint."""
    if isinstance(model, dimod.BinaryQuadraticModel):
        values = samples.take(model.variables)
        low = min(model.vartype.value)
        return model.energies(samples), ((values == low) | (values == 1)).all(axis=1)

    values = samples.take(model.variables).astype(float)
    feasible = _within_domains(model, values) & _within_rows(model, values)
    return value_of(model.objective, samples), feasible


def value_of(expression: dimod.QuadraticModel, samples: Samples) -> np.ndarray:
    own = list(expression.variables)
    if not own:
        return np.full(len(samples.values), expression.offset)
    return expression.energies((samples.take(own).astype(float), own))


def _within_rows(model: dimod.ConstrainedQuadraticModel, values: np.ndarray) -> np.ndarray:
    column = {variable: index for index, variable in enumerate(model.variables)}
    entries, ends = [], []
    for row, constraint in enumerate(model.constraints.values()):
        ends.append(limits(constraint))
        entries.append((row, -1, -1, constraint.lhs.offset))
        for (u, *others), bias in terms_of(constraint.lhs):
            entries.append((row, column[u], column[others[0]] if others else -1, bias))
    table = np.reshape(entries, (-1, 4)).T
    return rows_hold(values, (*table[:3].astype(int), table[3]), *np.reshape(ends, (-1, 2)).T)


def _within_domains(model: dimod.ConstrainedQuadraticModel, values: np.ndarray) -> np.ndarray:
    kinds = np.array([model.vartype(v).name for v in model.variables], dtype=str)
    lower = np.array([model.lower_bound(v) for v in model.variables])
    upper = np.array([model.upper_bound(v) for v in model.variables])
    return domains_hold(values, lower, upper, kinds != "REAL", kinds == "SPIN")
