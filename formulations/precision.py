"""Whether a model's numbers are fine enough to tell its best answers apart."""

import math
from typing import Any

import dimod
import numpy as np

from .feasibility import TOLERANCE
from .problem import Model, Samples
from .qubo.bits import terms_of
from .reals import without_idle_reals

FLOAT_RESOLUTION = 2.0**-48
"""The share of a model's magnitude that sums in float64 can get wrong."""
_GRID = 128_000  # holds halves down to 1/1024, and three decimal places


def biases_of(model: Any) -> np.ndarray:
    """Of a BQM, an expression, or a constrained model's objective; without the offset."""
    if isinstance(model, dimod.BinaryQuadraticModel):
        linear, (_, _, quadratic), _ = model.to_numpy_vectors(sort_labels=False)
        return np.concatenate([linear, quadratic], dtype=float)
    expression = getattr(model, "objective", model)
    terms = (*expression.iter_linear(), *expression.iter_quadratic())
    return np.array([term[-1] for term in terms], dtype=float)


def magnitude(model: Any) -> float:
    """The sum of the absolute biases."""
    return float(np.abs(biases_of(model)).sum())


def objective_step(biases: np.ndarray) -> float:
    """The least difference between energies that a proof must see.

    That is the biases' common unit or, if they have none, a small share of a typical one. It is
    less where they bring energies far closer together than chance would.
    """
    sizes = np.unique(np.abs(biases[biases != 0]))
    if not len(sizes):
        return 1.0
    for grid in (1, _GRID):
        whole = np.rint(sizes * grid)
        if np.allclose(whole, sizes * grid, rtol=1e-15, atol=0):
            return math.gcd(*map(int, whole)) / grid
    gaps = np.diff(sizes, prepend=0.0)
    meant = gaps > 1e-9 * min(1.0, sizes[-1]) + 1e-15 * sizes  # the others are rounding residues
    typical = np.median(np.abs(biases[biases != 0]))
    return float(min(1e-4 * typical, gaps[meant].min() * len(gaps), _near_miss(sizes[meant])))


def _near_miss(sizes: np.ndarray) -> float:
    """By how little they miss having a common unit, as thirds do that are cut off at ten digits."""
    units = sizes[0] / np.arange(1, 1000)[:, None]
    sizes = sizes[:100]
    misses = np.abs(sizes - np.rint(sizes / units) * units)
    for miss in misses[(misses < 1e-5 * units).all(axis=1)][:1]:
        return miss[miss > 1e-14 * sizes].min(initial=math.inf)
    return math.inf


def objective_tolerance(model: Model, samples: Samples) -> float:
    """How far apart the objective values of two equally good answers like these can come out."""
    if isinstance(model, dimod.BinaryQuadraticModel):
        biases = biases_of(model)
        sizes, offset, stray = np.abs(biases), model.offset, 0.0
    else:
        largest = np.abs(samples.values).max(axis=0, initial=1).tolist()
        reach = dict(zip(samples.variables, largest, strict=True))
        terms, offset = terms_of(model.objective), model.objective.offset
        biases = np.array([bias for _, bias in terms])
        sizes = np.array([abs(bias) * math.prod(reach[v] for v in own) for own, bias in terms])
        reals = {v for own, _ in terms for v in own if model.vartype(v) is dimod.REAL}
        if reals:
            reals &= set(without_idle_reals(model).model.variables)
        stray = sum(  # the check lets a real variable be off, and solvers make use of that
            TOLERANCE * abs(bias) + 1e-9 * size
            for (own, bias), size in zip(terms, sizes, strict=True)
            if reals.intersection(own)
        )
    size = sizes.sum() + abs(offset)
    rounding = size * FLOAT_RESOLUTION * max(1, math.sqrt(len(sizes)) / 8)
    if size < 2**53 and (biases == np.rint(biases)).all():
        rounding = min(rounding, 0.25)  # so that whole numbers compare exactly
    return float(rounding + stray)
