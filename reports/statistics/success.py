"""Time to solution, with its uncertainty."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...tasks.shared.rates import rate_interval


class TimeToSolution(NamedTuple):
    estimate: np.ndarray
    """Where nothing succeeded, the lower bound."""
    low: np.ndarray
    high: np.ndarray
    """NaN where there is no upper bound."""
    censored: np.ndarray


def reads_needed(rate: ArrayLike) -> np.ndarray:
    """Reads for a 99% chance of one success, and never fewer than one. NaN at rate 0."""
    p = np.asarray(rate, dtype=float)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(p > 0, np.maximum(1, np.log(0.01) / np.log1p(-p)), np.nan)


def time_to_solution(successes: ArrayLike, reads: ArrayLike, seconds: ArrayLike) -> TimeToSolution:
    """TTS99 from `reads` that took `seconds` in all."""
    k, n = np.asarray(successes, dtype=float), np.asarray(reads, dtype=float)
    per_read = np.asarray(seconds, dtype=float) / n
    least, most = rate_interval(k, n)
    low = per_read * reads_needed(most)
    estimate = np.where(k == 0, low, per_read * reads_needed(k / n))
    return TimeToSolution(estimate, low, per_read * reads_needed(least), k == 0)
