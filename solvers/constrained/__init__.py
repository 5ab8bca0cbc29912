"""Annealing that works on linear constraints as they stand, with no slack bits and no QUBO."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import dimod
import numpy as np

from ...common.errors import Unsupported
from ...formulations.feasibility import exact_limits, widened
from ...formulations.problem import Problem, Samples
from ...formulations.reals import without_idle_reals
from ..base import Count, Job, Result, Solver
from ..batches import sample_in_batches

WORK_PER_CALL = 2 * 10**7
"""Terms visited between two looks at the clock."""
MOST_READS = 10_000


def takes(cqm: dimod.ConstrainedQuadraticModel) -> bool:
    return _is_plain(without_idle_reals(cqm).model)


def _is_plain(cqm: dimod.ConstrainedQuadraticModel) -> bool:
    return (
        all(cqm.vartype(variable) is dimod.BINARY for variable in cqm.variables)
        and all(constraint.lhs.is_linear() for constraint in cqm.constraints.values())
        and not cqm.num_soft_constraints()
    )


class _Loaded(NamedTuple):
    objective: dimod.BinaryQuadraticModel
    arrays: tuple
    """The first arguments of the kernel."""
    hot: float
    cold: float
    back: Callable[[Samples], Samples]


class ConstrainedAnnealing(Solver):
    formulations = ("qcbo",)
    libraries = ("numba", "numpy")

    num_reads: Count = 100
    num_sweeps: Count = 2000
    fill_time: bool = False
    """Keep drawing reads, up to 10,000, until the time limit. Results then vary with speed."""

    def keeps_time(self, problem: Problem) -> bool:
        return True

    def prepare(self, problem: Problem) -> _Loaded:
        reduced = without_idle_reals(problem.model)
        if not _is_plain(reduced.model):
            raise Unsupported("constrained_sa needs binary variables and hard linear constraints")
        loaded = _load(reduced)
        _read(loaded, 1, np.random.default_rng(0), np.inf)
        return loaded

    def solve(self, loaded: _Loaded, job: Job) -> Result:
        deadline = time.perf_counter() + job.time_limit

        def draw(reads: int, seed: int) -> dimod.SampleSet:
            random = np.random.default_rng(seed)
            states = np.array(
                [_read(loaded, self.num_sweeps, random, deadline) for _ in range(reads)]
            )
            bits = Samples(states, list(loaded.objective.variables))
            energies = loaded.objective.energies(bits)
            return dimod.SampleSet.from_samples(
                loaded.back(bits), "INTEGER", energies, sort_labels=False
            )

        result = sample_in_batches(draw, MOST_READS if self.fill_time else self.num_reads, job)
        late = result.timed_out or time.perf_counter() > deadline
        return replace(result, timed_out=late and not self.fill_time)


def _read(loaded: _Loaded, sweeps: int, random: np.random.Generator, deadline: float) -> np.ndarray:
    """The best feasible state that one anneal passed through, or else its last state."""
    from ..annealing.schedules import MOST_STEPS, Steps
    from .kernel import anneal

    linear, couplings, rows, least, _ = loaded.arrays
    state = random.integers(0, 2, len(linear), dtype=np.int8)
    best, lowest, weights = state.copy(), np.inf, np.full(len(least), loaded.hot)
    temperatures = Steps(np.geomspace(loaded.hot, loaded.cold, min(sweeps, MOST_STEPS)), sweeps)
    step = 1 + WORK_PER_CALL // (1 + len(linear) + len(couplings[1]) + len(rows[1]))
    for start in range(0, sweeps, step):
        stretch, seed = temperatures[start : min(start + step, sweeps)], random.integers(2**32)
        lowest = anneal(*loaded.arrays, stretch, seed, state, weights, best, lowest)
        if time.perf_counter() > deadline:
            break
    return best if lowest < np.inf else state


def _load(problem: Problem) -> _Loaded:
    from scipy import sparse

    cqm = problem.model
    objective = dimod.BQM(dict.fromkeys(cqm.variables, 0.0), {}, cqm.objective.offset, "BINARY")
    objective.add_linear_from(cqm.objective.iter_linear())
    objective.add_quadratic_from(cqm.objective.iter_quadratic())
    linear, (i, j, biases), _ = objective.to_numpy_vectors(sort_labels=False)
    size = len(linear)
    half = sparse.csr_array((biases, (i, j)), (size, size))
    couplings = half + half.T

    entries, limits = [], []
    for row, constraint in enumerate(cqm.constraints.values()):
        terms = [(v, bias) for v, bias in constraint.lhs.iter_linear() if bias]
        # A power of two, so that whole numbers still add up exactly.
        unit = 2 ** np.rint(np.log2(np.mean([abs(bias) for _, bias in terms] or [1.0])))
        entries += [(cqm.variables.index(v), row, bias / unit) for v, bias in terms]
        limits.append([float(limit) / unit for limit in widened(*exact_limits(constraint))])
    i, j, values = np.reshape(entries, (-1, 3)).T
    rows = sparse.csr_array((values, (i.astype(int), j.astype(int))), (size, len(limits)))

    def plain(matrix: Any) -> tuple:
        return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), matrix.data

    sizes = np.abs(np.concatenate([linear, biases]))
    sizes = sizes[sizes > 0] if sizes.any() else np.ones(1)
    hot = float(np.sqrt((sizes @ sizes) / max(size, 1)))
    cold = float(np.clip(np.quantile(sizes, 0.1) / 5, hot / 1e4, hot / 10))
    arrays = linear, plain(couplings), plain(rows), *np.reshape(limits, (-1, 2)).T.copy()
    return _Loaded(objective, arrays, hot, cold, problem.back)
