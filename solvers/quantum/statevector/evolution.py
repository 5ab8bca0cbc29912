"""Exact adiabatic evolution under H(s) = −(1 − s) Σσˣ + s · E, with s = t/T and ħ = 1."""

import math
import time
import warnings
from functools import cached_property, reduce
from typing import NamedTuple

import dimod
import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg, optimize, sparse
from scipy.sparse.linalg import lobpcg

from ....common.errors import InputError
from .state import StateVector, values_of

MAX_QUBITS = 16
MAX_STEPS = 2**22
_DENSE_STATES = 2**8
_MAX_LEVELS = 48


class Gap(NamedTuple):
    size: float
    s: float


class AdiabaticEvolution:
    """A closed system with one qubit per variable of `model`, whose energies are not scaled."""

    def __init__(self, model: dimod.BinaryQuadraticModel) -> None:
        self.variables, self.qubits = list(model.variables), model.num_variables
        if self.qubits > MAX_QUBITS:
            raise InputError(f"exact evolution takes up to {MAX_QUBITS} qubits, not {self.qubits}")
        self.states = values_of(np.arange(2**self.qubits), model)
        """One row of the variables' values per basis state."""
        self.energies = model.energies((self.states, self.variables))
        excess = self.energies - self.energies.min()
        self.minimisers = excess <= 1e-12 * np.abs(self.energies).max()
        self._excess = excess
        self._state = StateVector(model, np.float64)  # millions of steps need double precision

    def spectrum(self, s: ArrayLike, levels: int = 4) -> np.ndarray:
        """The lowest levels, one row per value of s."""
        levels, fractions = min(levels, len(self.energies)), np.atleast_1d(s).astype(float)
        if not ((fractions >= 0) & (fractions <= 1)).all() or levels < 1:
            raise InputError("s must lie from 0 to 1, and there must be at least one level")
        if levels > _MAX_LEVELS and len(self.energies) > _DENSE_STATES:
            raise InputError(f"at this size the limit is {_MAX_LEVELS} levels, not {levels}")
        return np.array(
            [self._levels(each, levels) + each * self.energies.min() for each in fractions]
        )

    def minimum_gap(self) -> Gap:
        """From the ground level to the first that does not end on a minimiser."""
        minimisers = int(self.minimisers.sum())
        if minimisers == len(self.energies):
            raise InputError("every state is a minimiser, so there is no gap")

        def gap(s: float) -> float:
            return float(np.ptp(self.spectrum(s, minimisers + 1)))

        # The larger the energies, the earlier the problem takes over from the field.
        typical = self._excess.mean() / self.qubits
        even = np.linspace(0, 1, 17)
        grid = np.unique(np.r_[even, even / (even + (1 - even) * typical)].round(6))
        gaps = np.array([gap(s) for s in grid])
        found = [Gap(float(gaps.min()), float(grid[gaps.argmin()]))]
        padded = np.pad(gaps, 1, constant_values=np.inf)
        for i in np.flatnonzero((gaps < padded[:-2]) & (gaps <= padded[2:])).tolist():
            bounds = grid[max(i - 1, 0)], grid[min(i + 1, len(grid) - 1)]
            best = optimize.minimize_scalar(gap, bounds=bounds, options={"xatol": 1e-6})
            found.append(Gap(float(best.fun), float(best.x)))
        return min(found)

    def success(self, annealing_time: float) -> float:
        """The probability of ending on any minimiser."""
        return float(self.probabilities(annealing_time)[self.minimisers].sum())

    def probabilities(
        self, annealing_time: float, tolerance: float = 1e-4, time_limit: float = math.inf
    ) -> np.ndarray:
        """Of each row of `states` at the end. Steps are halved until the total error is small."""
        if not 0 <= annealing_time < math.inf:
            raise InputError(f"the annealing time must be zero or more, not {annealing_time}")
        deadline = time.perf_counter() + time_limit
        # A step too long for the dearest flip would drive transitions of its own.
        indices = np.arange(len(self.energies))
        flips = [
            np.abs(self._excess - self._excess[indices ^ 1 << q]).max() for q in range(self.qubits)
        ]
        steps = 8 + math.ceil(annealing_time * max([2, *flips]) / 2)
        coarse = None
        while steps * (2 if coarse is None else 1) <= MAX_STEPS:
            fine = self._evolve(annealing_time, steps, deadline)
            if coarse is not None and np.abs(fine - coarse).sum() / 6 <= tolerance:
                return fine  # at second order, its error is a third of the change
            coarse, steps = fine, 2 * steps
        raise InputError(
            f"this evolution needs over {MAX_STEPS:,} steps: shorten it or scale the model down"
        )

    def _evolve(self, duration: float, steps: int, deadline: float) -> np.ndarray:
        """Strang splitting, in which the field and the problem are each applied exactly."""
        dt, starts = duration / steps, np.arange(steps)
        self._state.evolve(dt * (starts + 0.5) / steps, -dt * (1 - (starts + 1) / steps), deadline)
        return self._state.probabilities()

    @cached_property
    def _field(self) -> sparse.csr_array:
        flips = [sparse.csr_array([[0.0, -1.0], [-1.0, 0.0]])] * self.qubits
        return sparse.csr_array(reduce(sparse.kronsum, flips, sparse.csr_array((1, 1))))

    def _levels(self, s: float, count: int) -> np.ndarray:
        size = len(self.energies)
        if s == 1:
            return np.sort(self._excess)[:count]
        hamiltonian = (1 - s) * self._field + sparse.diags_array(s * self._excess)
        if size <= _DENSE_STATES:
            return linalg.eigvalsh(hamiltonian.toarray(), subset_by_index=(0, count - 1))
        # A block method, because Lanczos can miss the copies of a degenerate level.
        inverse = 1 / (s * self._excess + (1 - s) * self.qubits / 2)
        start = inverse[:, None] ** 2 * np.random.default_rng(0).normal(size=(size, count + 1))
        with warnings.catch_warnings(action="ignore"):  # the spare vector need not converge
            values, _ = lobpcg(
                hamiltonian,
                start,
                M=sparse.diags_array(inverse),
                largest=False,
                tol=1e-4,
                maxiter=300,
            )
        return np.sort(values)[:count]
