"""The QUBO that weighs a pool of learners."""

from dataclasses import dataclass
from functools import cached_property

import dimod
import numpy as np

from ...common.errors import Unsupported
from ...formulations.problem import Samples

MAX_SEARCHED = 100


@dataclass(frozen=True)
class Selection:
    """Minimise Σ_rows (scale · Σ wᵢhᵢ − y)² + penalty · size(w).

    A weight is a whole *level* divided by the top level, 2**bits − 1.
    """

    votes: np.ndarray
    labels: np.ndarray
    scale: float
    penalty: float = 0.0
    bits: int = 1
    count_learners: bool = False
    """Size is the number of nonzero weights (L0), not their sum (L1)."""

    @property
    def top(self) -> int:
        return 2**self.bits - 1

    @cached_property
    def _loss(self) -> tuple[np.ndarray, np.ndarray]:
        """The squared error is rows + linear·w + w·quadratic·w."""
        return -2 * self.scale * self.labels @ self.votes, self.scale**2 * self.votes.T @ self.votes

    def emptying_penalty(self) -> float:
        """Above this, no learner pays for itself at full weight."""
        linear, quadratic = self._loss
        return max(float(np.max(-linear - quadratic.diagonal())), 0.0)

    def qubo(self) -> dimod.BinaryQuadraticModel:
        """Learner i has bits i·bits onwards, lowest first. Indicators for L0 follow them all."""
        linear, quadratic = self._loss
        place = 2.0 ** np.arange(self.bits) / self.top
        indicators = self.count_learners and self.bits > 1
        matrix = np.kron(quadratic, np.outer(place, place))
        fields = np.kron(linear + (0 if indicators else self.penalty), place) + matrix.diagonal()
        qubo = dimod.BinaryQuadraticModel(
            fields, 2 * np.triu(matrix, 1), len(self.labels), "BINARY"
        )
        if indicators:
            weight = 1.125 * self.penalty  # a bit set without its indicator must cost more than it
            for learner in range(len(linear)):
                used = qubo.add_variable(bias=self.penalty)
                for bit in range(learner * self.bits, (learner + 1) * self.bits):
                    qubo.add_linear(bit, weight)
                    qubo.add_quadratic(bit, used, -weight)
        return qubo

    def levels(self, samples: Samples) -> np.ndarray:
        bits = samples.take(range(self.votes.shape[1] * self.bits))
        return bits.reshape(len(bits), -1, self.bits) @ 2 ** np.arange(self.bits)

    def cost(self, levels: np.ndarray) -> np.ndarray:
        """The objective of each row of levels, from the votes themselves."""
        distinct = {row.tobytes(): row for row in levels}
        errors = {
            key: np.square(self.votes @ (self.scale * row / self.top) - self.labels).sum()
            for key, row in distinct.items()
        }
        return [errors[row.tobytes()] for row in levels] + self._charge(levels).sum(axis=1)

    def descend(self) -> np.ndarray:
        """Forward selection: from no learners, keep changing the weight that helps most."""
        linear, quadratic = self._loss
        levels, options = np.zeros(len(linear), dtype=int), np.arange(self.top + 1)
        while True:
            step = (options - levels[:, None]) / self.top
            slope = linear + 2 * quadratic @ levels / self.top
            change = step * slope[:, None] + step**2 * quadratic.diagonal()[:, None]
            change += self._charge(options) - self._charge(levels)[:, None]
            learner, level = np.unravel_index(change.argmin(), change.shape)
            if change[learner, level] > -1e-12 * len(self.labels):
                return levels
            levels[learner] = level

    def best(self, time_limit: float) -> np.ndarray:
        """The proven optimum."""
        if self.bits > 1 or self.votes.shape[1] > MAX_SEARCHED:
            raise Unsupported(f"the exact search takes up to {MAX_SEARCHED} learners of one bit")
        from .search import minimise

        linear, quadratic = self._loss
        return minimise(linear + self.penalty, quadratic, self.descend(), time_limit)

    def _charge(self, levels: np.ndarray) -> np.ndarray:
        return self.penalty * (levels > 0 if self.count_learners else levels / self.top)
