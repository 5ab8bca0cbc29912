"""Training losses, counted in whole numbers so that networks compare exactly."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .network import BATCH, Network, classify


@dataclass(frozen=True, eq=False)
class Patterns:
    """Training rows, with those of equal inputs merged."""

    inputs: np.ndarray
    """[row, unit]"""
    counts: np.ndarray
    """[class, row]"""

    @classmethod
    def of(
        cls, inputs: np.ndarray, labels: np.ndarray, classes: int, times: np.ndarray | None = None
    ) -> "Patterns":
        """Each row counts once, or so many `times`."""
        order = np.lexsort(inputs.T)
        ordered = inputs[order]
        first = np.r_[True, (ordered[1:] != ordered[:-1]).any(axis=1)]
        counts = np.zeros((classes, first.sum()), dtype=np.int64)
        np.add.at(
            counts, (labels[order], np.cumsum(first) - 1), 1 if times is None else times[order]
        )
        return cls(ordered[first].astype(np.int64), counts)

    def at_most(self, rows: int) -> "Patterns":
        if len(self.inputs) <= rows:
            return self
        kept = np.random.default_rng(0).choice(len(self.inputs), rows, replace=False)
        return Patterns(self.inputs[kept], self.counts[:, kept])


class Factors(NamedTuple):
    """The loss of outputs a + b is left(a) · right(b), so all pairs take one matrix product."""

    left: Callable[[np.ndarray], np.ndarray]
    right: Callable[[np.ndarray], np.ndarray]
    length: int


@dataclass(frozen=True, eq=False)
class Loss(ABC):
    """Outputs are shaped […, output, row]."""

    patterns: Patterns

    @cached_property
    def rows(self) -> np.ndarray:
        """How many training rows each pattern stands for."""
        return self.patterns.counts.sum(axis=0)

    @property
    def unit(self) -> float:
        """The whole-number loss that makes an objective of 1."""
        return 1.0

    @abstractmethod
    def by_row(self, outputs: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def worst(self, reach: np.ndarray) -> np.ndarray:
        """Each row's greatest loss, if no output is further than `reach` from 0."""

    @abstractmethod
    def floor(self) -> float:
        """No network does better."""

    @abstractmethod
    def least(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        """No outputs between these have a lower loss."""

    @abstractmethod
    def factors(self, addends: np.ndarray) -> Factors:
        """For any b among these addends."""

    def __call__(self, outputs: np.ndarray) -> np.ndarray:
        return self.by_row(outputs).sum(axis=-1)

    def objective(self, network: Network, answers: np.ndarray) -> np.ndarray:
        inputs = self.patterns.inputs
        step = max(1, BATCH // (len(inputs) * max(network.sizes)))
        batches = (answers[start : start + step] for start in range(0, len(answers), step))
        return np.concatenate([self(network.outputs(b, inputs)) for b in batches]) / self.unit


class Errors(Loss):
    """The number of rows that are classified wrongly."""

    def by_row(self, outputs: np.ndarray) -> np.ndarray:
        return self.rows - self.patterns.counts[classify(outputs), np.arange(len(self.rows))]

    def worst(self, reach: np.ndarray) -> np.ndarray:
        return self.rows

    def floor(self) -> float:
        return (self.rows - self.patterns.counts.max(axis=0)).sum()

    def least(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        counts = self.patterns.counts
        if low.shape[-2] > 1:
            may_win = high >= low.max(axis=-2, keepdims=True)
            return (self.rows - (counts * may_win).max(axis=-2)).sum(axis=-1)
        regrets = (counts.max(axis=0) - counts).astype(float)
        return (
            self.floor() + (high[..., 0, :] < 0) @ regrets[0] + (low[..., 0, :] >= 0) @ regrets[1]
        )

    def factors(self, addends: np.ndarray) -> Factors:
        """Left holds each row's loss for every level that b can have; right picks one level."""
        flat = np.moveaxis(addends, -2, -1).reshape(-1, addends.shape[-2])
        distinct = np.unique(flat, axis=0) if flat.shape[1] > 1 else np.unique(flat)[:, None]
        levels = distinct[..., None]
        return Factors(
            lambda a: self.by_row(a[:, None] + levels).reshape(len(a), -1),
            lambda b: (b[:, None] == levels).all(axis=2).reshape(len(b), -1),
            len(levels) * len(self.rows),
        )


@dataclass(frozen=True, eq=False)
class SquaredError(Loss):
    """The mean of ‖y − output/scale‖², where y is +1 for a row's class and −1 for any other."""

    scale: int = 1

    @cached_property
    def targets(self) -> np.ndarray:
        """[output, row]: y, summed over the rows of each pattern."""
        votes = 2 * self.patterns.counts - self.rows
        return votes[1:] if len(votes) == 2 else votes

    @property
    def unit(self) -> float:
        return float(self.rows.sum()) * self.scale**2

    def by_row(self, outputs: np.ndarray) -> np.ndarray:
        varying = (outputs * (self.rows * outputs - 2 * self.scale * self.targets)).sum(axis=-2)
        return varying + self.rows * len(self.targets) * self.scale**2

    def gradient(self, outputs: np.ndarray) -> np.ndarray:
        return 2 * (self.rows * outputs - self.scale * self.targets)

    def worst(self, reach: np.ndarray) -> np.ndarray:
        return self.rows * len(self.targets) * (reach + self.scale) ** 2

    def floor(self) -> float:
        return self(self._ideal).item()

    def least(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        return self(np.clip(self._ideal, low, high))

    @cached_property
    def _ideal(self) -> np.ndarray:
        return np.rint(self.scale * self.targets / self.rows)

    def factors(self, addends: np.ndarray) -> Factors:
        def left(a: np.ndarray) -> np.ndarray:
            return np.column_stack([self.gradient(a).reshape(len(a), -1), self(a), np.ones(len(a))])

        def right(b: np.ndarray) -> np.ndarray:
            squares = (self.rows * b.astype(float) ** 2).sum(axis=(1, 2))
            return np.column_stack([b.reshape(len(b), -1), np.ones(len(b)), squares])

        return Factors(left, right, self.targets.size + 2)
