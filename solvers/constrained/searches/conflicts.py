"""Models that the QUBO annealer suits: those with no rows, and those whose rows are conflicts.

A conflict forbids two bits both to take their cheaper value, as in an independent set, a set
packing or a vertex cover.
"""

from typing import Self

import dimod
import numpy as np
from scipy import sparse

from ...annealing.simulated import AnnealingSampler
from ...kernels.lanes import LANES
from ..model import HARD, ONE, Model
from .base import Clock, Search

_MOST_PAIRS_PER_TERM = 50


class Conflicts(Search):
    name = "conflicts"
    width = LANES

    @classmethod
    def of(cls, model: Model) -> Self | None:
        row, i, j, value = model.terms
        if not model.binary.all():
            return None
        if not model.rows:
            return cls(model)
        if model.quadratic.nnz or (j != ONE).any() or (model.kind != HARD).any():
            return None
        lengths = np.diff(model.starts)
        if lengths @ lengths > _MOST_PAIRS_PER_TERM * 2 * len(row) or not model.linear.all():
            return None
        # Each row is turned so that it has an upper limit, and each bit so that 1 is cheaper.
        sign = np.where(np.isfinite(model.most), 1, -1)
        turned = model.linear[i] > 0
        room = np.where(sign > 0, model.most, -model.least) - sign * model.row_sums(value * turned)
        loads = sign[row] * np.where(turned, -value, value)
        room = (room + model.margin)[row]
        one_fits = (loads <= room) & (2 * loads > room) & np.isinf(model.most - model.least)[row]
        return cls(model) if one_fits.all() else None

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._turned = (model.linear > 0) & bool(model.rows)
        self._betas = None
        linear, pairs = model.linear, sparse.triu(model.quadratic, 1, "coo")
        first, second, biases = pairs.row, pairs.col, pairs.data
        if model.rows:
            row, i, _, _ = model.terms
            members = sparse.csr_array((np.ones(len(i)), (row, i)), (model.rows, model.size))
            pairs = sparse.triu(members.T @ members, 1, "coo")
            gains = abs(model.linear)
            lighter = gains[pairs.row] < gains[pairs.col]
            first, second = np.where(lighter, pairs.coords, pairs.coords[::-1])
            # The least penalty at which dropping the lighter end of a conflict costs nothing.
            linear, biases = -gains, gains[first]
            low, high = np.quantile(gains, [0.1, 0.9])
            self._betas = 3 / high, (12 if low == high else 40) / low
        self._first, self._second = first, second
        self._bqm = dimod.BQM.from_numpy_vectors(linear, (first, second, biases), 0, "BINARY")
        self.sweep_seconds = 1e-9 * (15 * model.size + 3 * len(first))

    def warm_up(self) -> None:
        AnnealingSampler().warm_up(self._bqm)

    def run(self, sweeps: int, random: np.random.Generator, clock: Clock) -> np.ndarray:
        samples = AnnealingSampler().sample(
            self._bqm,
            num_reads=LANES,
            num_sweeps=min(sweeps, 10**9),
            beta_range=self._betas,
            seed=int(random.integers(2**31)),
            time_limit=min(max(clock.left, 1e-3), 1e9),
        )
        if samples.info["timed_out"]:
            clock.hurried.set()
        bits = np.ascontiguousarray(samples.record.sample.T, dtype=bool)
        if self.model.rows:
            pairs, reads = np.nonzero(bits[self._first] & bits[self._second])
            for v, other, read in zip(self._first[pairs], self._second[pairs], reads, strict=True):
                bits[v, read] &= ~bits[other, read]
        return (bits.T ^ self._turned).astype(float)

    def best_of_run(self, sweeps: int, random: np.random.Generator, clock: Clock) -> np.ndarray:
        states = self.run(sweeps, random, clock)
        return states[[self.model.objective(states).argmin()]]
