"""The choice of k features that carry the most information."""

import time
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, combinations, islice
from math import comb

import dimod
import numpy as np

from ...common.errors import Unsupported

MAX_SUBSETS = 5_000_000
MARGIN = 1.05


@dataclass(frozen=True)
class Subsets:
    """Maximise the sum of `information` over the chosen rows and columns."""

    information: np.ndarray
    k: int
    centred: bool = True

    def value(self, chosen: np.ndarray) -> np.ndarray:
        """For each row of bits."""
        used = np.flatnonzero(chosen.any(axis=0))
        return ((chosen[:, used] @ self.information[np.ix_(used, used)]) * chosen[:, used]).sum(1)

    def model(self) -> dimod.ConstrainedQuadraticModel:
        """The objective carries fee·(Σx − k), which is zero wherever the constraint holds."""
        fee = self.fee
        model = dimod.ConstrainedQuadraticModel()
        model.set_objective(
            dimod.BQM(fee - self._alone, -np.triu(self._together), -fee * self.k, "BINARY")
        )
        ones = [(feature, 1) for feature in range(len(self._alone))]
        model.add_constraint_from_iterable(ones, "==", self.k, label="k")
        return model

    @property
    def fee(self) -> float:
        return self._fee_and_penalty[0]

    @property
    def penalty(self) -> float:
        """With this weight, one flip improves any selection of the wrong size."""
        return self._fee_and_penalty[1]

    def greedy(self, start: np.ndarray | None = None) -> np.ndarray:
        """Add the most useful feature, or drop the least, until there are k."""
        chosen = np.zeros(len(self._alone), dtype=bool) if start is None else start.astype(bool)
        while chosen.sum() != self.k:
            gain = self._alone + self._together @ chosen
            if chosen.sum() < self.k:
                chosen[np.where(chosen, -np.inf, gain).argmax()] = True
            else:
                chosen[np.where(chosen, gain, np.inf).argmin()] = False
        return chosen.astype(np.int8)

    def polished(self, start: np.ndarray) -> np.ndarray:
        """Bring a selection to size, then swap one feature for another while that helps."""
        chosen = self.greedy(start)
        while not chosen.all():
            inside, outside = np.flatnonzero(chosen), np.flatnonzero(chosen == 0)
            gain = self._alone + self._together @ chosen
            swaps = gain[outside] - gain[inside, None] - self._together[np.ix_(inside, outside)]
            if swaps.max() <= 1e-9:
                break
            leaving, joining = np.unravel_index(swaps.argmax(), swaps.shape)
            chosen[inside[leaving]], chosen[outside[joining]] = 0, 1
        return chosen

    def best(self, time_limit: float) -> np.ndarray:
        """By trying every subset or, where that is smaller, every subset to leave out."""
        count, deadline = len(self._alone), time.perf_counter() + time_limit
        if comb(count, self.k) > MAX_SUBSETS:
            raise Unsupported(f"there are more than {MAX_SUBSETS:,} ways to choose {self.k}")
        size = min(self.k, count - self.k)
        leave_out = size < self.k
        alone = -self._alone - self._together.sum(axis=1) if leave_out else self._alone
        subsets, record, members = combinations(range(count), size), -np.inf, []
        while len(flat := np.fromiter(chain.from_iterable(islice(subsets, 50_000)), np.intp)):
            if time.perf_counter() > deadline:
                raise TimeoutError("the time limit came before every subset was tried")
            batch = flat.reshape(-1, size)
            values = alone[batch].sum(axis=1)
            for i, j in combinations(range(size), 2):
                values += self._together[batch[:, i], batch[:, j]]
            if values.max() > record:
                record, members = values.max(), batch[values.argmax()]
        return np.isin(np.arange(count), members, invert=leave_out).astype(np.int8)

    @cached_property
    def _alone(self) -> np.ndarray:
        return self.information.diagonal()

    @cached_property
    def _together(self) -> np.ndarray:
        return self.information + self.information.T - 2 * np.diag(self._alone)

    @cached_property
    def _fee_and_penalty(self) -> tuple[float, float]:
        """A sampler must cross the penalty to swap two features, so it is kept as low as is safe.

        Moving from d features too many or too few to d − 1 saves penalty·(2d − 1). That must
        outweigh how far the gain of the feature that moves can be from the fee.
        """
        count, k = len(self._alone), self.k
        if not self.centred or k == count:
            return 0.0, float(MARGIN * (self._alone + self._together.sum(axis=1)).max()) or 1.0
        others = np.sort(self._together[~np.eye(count, dtype=bool)].reshape(count, -1), axis=1)

        def gain_of_next(partners: np.ndarray) -> np.ndarray:
            """For m = 0, 1…: the (m + 1)th largest gain of any feature with m such partners."""
            gains = np.cumsum(np.column_stack([self._alone, partners]), axis=1)
            return np.sort(gains, axis=0)[::-1].diagonal()

        # Among m + 1 features one gains at most `most[m]`; outside any m, one at least `least[m]`.
        most, least = gain_of_next(others[:, ::-1]), gain_of_next(others)
        fee = (most[k] + least[k - 1]) / 2
        excess = np.where(np.arange(count) < k, fee - least, most - fee)
        needed = np.max(excess / np.abs(2 * (np.arange(count) - k) + 1))
        floor = 0.01 * self.information.max() or 1.0
        return float(fee), float(max(MARGIN * needed, floor))
