"""One time limit for the whole of a fit."""

import time
import warnings
from typing import Any

from sklearn.exceptions import ConvergenceWarning

from ...formulations.problem import Model, Samples, Weights
from ...tasks.base import Sampler
from ..direct import sampling
from ..options import Terms
from ..plugins import create

LAST_CHANCE_S = 0.25
"""A solver gets this long even when the time is up, since a fit needs its answer."""


class Clock:
    def __init__(self, estimator: Any) -> None:
        self._name = type(estimator).__name__
        self._limit = create(Terms, {"time_limit": estimator.time_limit}, self._name).time_limit
        self._began = time.perf_counter()
        self.timed_out = False

    def deadline(self, share: float = 1.0) -> float:
        """When this share of the limit is used."""
        return self._began + share * self._limit

    def check(self, share: float = 1.0) -> bool:
        """Whether work that had this share is out of time, which is then remembered."""
        late = time.perf_counter() >= self.deadline(share)
        self.timed_out |= late
        return late

    def left(self) -> float:
        return max(self.deadline() - time.perf_counter(), min(self._limit, LAST_CHANCE_S))

    def sampler(self, solver: Any, seed: int, sufficient: Weights = None) -> Sampler:
        """Each call gets the time that is left."""
        attempt = sampling(solver, sufficient, seed=seed, time_limit=self._limit)
        sample = attempt.sampler()

        def timed(model: Model, *, boltzmann: bool = False) -> Samples:
            attempt.solver_s = self._limit - self.left()
            reads = sample(model, boltzmann=boltzmann)
            self.timed_out |= attempt.row["timed_out"]
            return reads

        return timed

    def stop(self) -> bool:
        """Whether the fit was cut short, with a warning if so."""
        if self.timed_out:
            message = f"{self._name} was cut short by time_limit={self._limit:g}"
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        return self.timed_out
