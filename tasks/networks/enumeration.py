"""The best network, by trying all that differ on the training rows.

The neurons of a layer can be permuted, so a layer is a multiset drawn from its catalogue. The
last hidden layer is filled one neuron at a time, and a part is dropped as soon as no choice of the
remaining neurons can beat the best network so far.
"""

import time
from collections.abc import Callable, Iterator
from itertools import combinations_with_replacement
from math import comb, prod

import numpy as np

from ...common.errors import Unsupported
from .catalogue import MAX_ENTRIES, addends, can_list, candidates, last_layers, neurons, settings
from .losses import Loss
from .network import BATCH, Network

STEPS_PER_SECOND = 3e10
"""Multiply-adds, optimistically. A search that would need longer than its limit is not begun."""
STEPS_PER_CATALOGUE = 1e7


def best_network(network: Network, loss: Loss, time_limit: float) -> np.ndarray:
    inputs, deadline = loss.patterns.inputs, time.perf_counter() + time_limit
    if not can_list(network, len(inputs)):
        raise Unsupported("a neuron of this network has too many settings to enumerate")
    if time_limit <= 0:
        raise TimeoutError("there is no time to enumerate")
    starts = _count_starts(network, inputs.T)
    allowance = STEPS_PER_SECOND * time_limit
    if starts > max(1, allowance / STEPS_PER_CATALOGUE):
        raise Unsupported("this network has too many settings to enumerate within the time limit")

    # Single precision is twice as fast, and exact while every partial sum is below 2²⁴.
    worst = loss.worst(network.intervals(inputs)[-1].reach).sum()
    precision = np.float32 if worst < 2**24 else np.float64
    lowest, best, floor = np.inf, np.empty(0), loss.floor()

    def to_beat() -> float:
        if time.perf_counter() > deadline:
            raise TimeoutError("enumeration did not finish within the time limit")
        return lowest

    for start, values in _starts(network, inputs.T, network.sizes[1:-2]):
        for value, end in _ends(network, loss, values, precision, allowance / starts, to_beat):
            if value < lowest:
                lowest, best = value, np.concatenate([*start, end])
            if lowest <= floor:
                return best
    return best


def _count_starts(network: Network, inputs: np.ndarray) -> int:
    widths = network.sizes[1:-2]
    if not widths:
        return 1
    choices = [len(neurons(network, inputs).values), *(candidates(network, w) for w in widths)]
    return prod(comb(n + width - 1, width) for n, width in zip(choices, widths, strict=False))


def _starts(
    network: Network, inputs: np.ndarray, widths: tuple[int, ...]
) -> Iterator[tuple[list[np.ndarray], np.ndarray]]:
    """Each choice of the layers before the last hidden one, and what it passes on."""
    if not widths:
        yield [], inputs
        return
    parameters, values = neurons(network, inputs)
    for chosen in map(list, combinations_with_replacement(range(len(values)), widths[0])):
        for later, passed in _starts(network, values[chosen], widths[1:]):
            yield [parameters[chosen].ravel(), *later], passed


def _ends(
    network: Network,
    loss: Loss,
    inputs: np.ndarray,
    precision: type,
    allowance: float,
    to_beat: Callable[[], float],
) -> Iterator[tuple[float, np.ndarray]]:
    """Batch by batch, the least loss and the last two layers that give it."""
    parameters, values = addends(network, inputs)
    width, outputs = network.sizes[-2:]
    biases = settings([network.biases or range(1)] * outputs)
    left, right_of, length = loss.factors(values)
    networks = comb(len(values) + width - 1, width) * len(biases)
    if networks * (length + 20) > allowance or len(values) * length > MAX_ENTRIES:
        raise Unsupported("this network has too many settings to enumerate within the time limit")
    right: np.ndarray = np.empty((len(values), length), precision)
    for start in range(0, len(values), 1024):
        right[start : start + 1024] = right_of(values[start : start + 1024])

    # All neurons but one are listed. The last, which need not come after them in the catalogue,
    # is tried by the matrix product.
    step = max(1, 2 * BATCH // (len(biases) * max(len(values), 8 * length)))
    low, high = values.min(axis=0), values.max(axis=0)

    def promising(sums: np.ndarray, listed: int) -> np.ndarray:
        missing = width - listed
        ends = missing * low + int(biases.min()), missing * high + int(biases.max())
        return loss.least(sums + ends[0], sums + ends[1]) < to_beat()

    for chosen, sums in _multisets(values, width - 1, step, promising):
        partial = sums[:, None] + biases[..., None]
        open_to = right[: chosen[-1, 0] + 1] if width > 1 else right
        losses = left(partial.reshape(-1, *values.shape[1:])).astype(precision) @ open_to.T
        at = losses.argmin()
        row, bias, last = np.unravel_index(at, (len(chosen), len(biases), len(open_to)))
        yield losses.flat[at], last_layers(network, parameters[[*chosen[row], last]], biases[bias])


def _multisets(
    values: np.ndarray, size: int, step: int, promising: Callable[[np.ndarray, int], np.ndarray]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Batches of entries in rising order, and their sums, if every beginning is promising."""

    def extend(chosen: np.ndarray, sums: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        parents, entries = np.nonzero(chosen.max(1, initial=0)[:, None] <= np.arange(len(values)))
        for start in range(0, len(parents), step):
            parent, entry = parents[start : start + step], entries[start : start + step]
            yield np.column_stack([chosen[parent], entry]), sums[parent] + values[entry]

    stack = [iter([(np.empty((1, 0), int), np.zeros_like(values[:1]))])]
    while stack:
        if (batch := next(stack[-1], None)) is None:
            stack.pop()
            continue
        chosen, sums = batch
        if (kept := promising(sums, chosen.shape[1])).any():
            if chosen.shape[1] == size:
                yield chosen[kept], sums[kept]
            else:
                stack.append(extend(chosen[kept], sums[kept]))
