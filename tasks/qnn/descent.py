"""The short local search that chooses the output scale.

It takes any loss and needs no compiling. The scale is part of an instance, so it must not change
when the search that trains networks is improved.
"""

import math
import time
from collections.abc import Callable

import numpy as np

from ..networks.network import Network

WALKERS = 32
MAX_STEPS = 600


def descend(
    network: Network,
    inputs: np.ndarray,
    loss: Callable[[np.ndarray], np.ndarray],
    deadline: float = math.inf,
) -> np.ndarray:
    """The best answer of each walker. A step redraws two parameters, and may go a little uphill."""
    random = np.random.default_rng(0)
    first, stride, count = np.array(
        [(values.start, values.step, len(values)) for values in network.levels().values()]
    ).T
    current = first + stride * random.integers(count, size=(WALKERS, len(count)))
    cost = loss(network.outputs(current, inputs))
    best, lowest = current.copy(), cost.copy()

    steps = min(60 * len(count), MAX_STEPS)
    places = random.integers(len(count), size=(steps, WALKERS, 2))
    values = first[places] + stride[places] * random.integers(count[places])
    slack = 1 + np.linspace(0.1, 0, steps)[:, None] * random.exponential(size=(steps, WALKERS))
    for place, value, allowed in zip(places, values, slack, strict=True):
        if time.perf_counter() >= deadline:
            break
        trial = current.copy()
        np.put_along_axis(trial, place, value, axis=1)
        tried = loss(network.outputs(trial, inputs))
        moved, better = tried <= cost * allowed, tried < lowest
        current[moved], cost[moved] = trial[moved], tried[moved]
        best[better], lowest[better] = trial[better], tried[better]
    return best
