"""Classical training: simulated annealing on the parameters themselves, with no QUBO."""

import math
import time

import numpy as np

from . import kernel
from .activations import ACTIVATIONS
from .losses import Loss, SquaredError
from .network import Network

READS = 32
SWEEPS = 150
"""Steps of one read, for each parameter."""
FEWEST_SWEEPS = 10
FEWEST_STEPS = 5000
WORK = 1e11
"""Additions in a whole search. A large network gets fewer reads, and then fewer sweeps."""
STRETCH = 4e6
"""Additions between two looks at the clock."""
HOT, COLD = 10.0, 0.5
"""Temperatures, in units of the avoidable loss per parameter."""


def search(network: Network, loss: Loss, seed: int, time_limit: float = math.inf) -> np.ndarray:
    """The best answer of each read. There is one at least, however short the limit."""
    deadline = time.perf_counter() + time_limit
    annealer, source = _Annealer(network, loss), np.random.default_rng(seed)
    sweeps = WORK / (annealer.step_work * network.parameters)
    steps = max(FEWEST_STEPS, network.parameters * int(np.clip(sweeps, FEWEST_SWEEPS, SWEEPS)))
    answers = [annealer.read(source, steps, deadline)]
    while len(answers) < min(READS, sweeps // SWEEPS) and time.perf_counter() < deadline:
        answers.append(annealer.read(source, steps, deadline))
    return np.array(answers)


class _Annealer:
    def __init__(self, network: Network, loss: Loss) -> None:
        self.network, self.wiring = network, _wiring(network)
        self.goal = _goal(loss, network.sizes[-1])
        rows, later = len(loss.rows), network.shapes[1:]
        self.values = np.ones((1 + sum(network.sizes), rows), np.float32)
        self.values[1 : 1 + network.sizes[0]] = loss.patterns.inputs.T
        self.sums = np.zeros_like(self.values)
        reached = 4 + later[0][0] + sum(map(math.prod, later[1:])) + 4 * network.sizes[-1]
        self.step_work = 2 * (rows + 64) * reached

    def read(self, source: np.random.Generator, steps: int, deadline: float) -> np.ndarray:
        wiring, began = self.wiring, time.perf_counter()
        current = wiring.least + wiring.stride * source.integers(wiring.levels)
        self._forward(current)
        best, lowest = current.copy(), math.inf
        stretch, late = math.ceil(STRETCH / self.step_work), 0.0
        for done in range(0, steps, stretch):
            count = min(stretch, steps - done)
            progress = np.maximum(np.arange(done, done + count) / steps, late)
            temperatures = HOT / len(current) * (COLD / HOT) ** progress
            allowances = 1 + temperatures * source.exponential(size=count)
            lowest = kernel.anneal(
                wiring, self.goal, self.sums, self.values, current, best, lowest,
                source.random((count, 4)), allowances,
            )  # fmt: skip
            if lowest <= 0 or (now := time.perf_counter()) >= deadline:
                break
            # A read that will not finish cools by the clock, in the second half of its time.
            late = 2 * (now - began) / (deadline - began) - 1
        return best

    def _forward(self, answer: np.ndarray) -> None:
        units = slice(1, 1 + self.network.sizes[0])
        for layer in self.network.layers(answer):
            sums = self.network.sums(layer, self.values[units])
            units = slice(units.stop, units.stop + len(layer))
            self.sums[units], self.values[units] = sums, self.network.activation(sums)


def _wiring(network: Network) -> kernel.Wiring:
    firsts = np.cumsum([1, *network.sizes])
    sources, targets, ranges = [], [], []
    for layer, (neurons, each) in enumerate(network.shapes):
        feeding = np.append(np.arange(firsts[layer], firsts[layer + 1]), 0)[:each]
        sources.append(np.tile(feeding, neurons))
        targets.append(np.repeat(firsts[layer + 1] + np.arange(neurons), each))
        own = [(r.start, r.step, len(r)) for r in network.neuron(network.sizes[layer])]
        ranges.append(np.tile(own, (neurons, 1)))
    source, target, units = np.concatenate(sources), np.concatenate(targets), firsts[-1] + 1
    least, stride, levels = np.ascontiguousarray(np.concatenate(ranges).T)
    outgoing = np.argsort(source, kind="stable")
    name = next(n for n, known in ACTIVATIONS.items() if type(known) is type(network.activation))
    return kernel.Wiring(
        source,
        target,
        least,
        stride,
        levels,
        np.searchsorted(target, np.arange(units)),
        outgoing,
        np.searchsorted(source[outgoing], np.arange(units)),
        int(firsts[-2]),
        kernel.ACTIVATIONS.index(name),
    )


def _goal(loss: Loss, outputs: int) -> kernel.Goal:
    squared = isinstance(loss, SquaredError)
    if isinstance(loss, SquaredError):
        table = 2 * loss.scale * loss.targets
        constant = loss(np.zeros((outputs, len(loss.rows))))
    else:
        table, constant = loss.rows - loss.patterns.counts, np.zeros(())
    rows, table = loss.rows.astype(float), np.ascontiguousarray(table, float)
    return kernel.Goal(squared, rows, table, float(constant - loss.floor()))
