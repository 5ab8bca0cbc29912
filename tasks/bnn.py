"""Train a binary network: inputs, weights and neurons are ±1, and there are no biases."""

from collections.abc import Hashable, Mapping
from functools import cached_property
from itertools import pairwise
from typing import ClassVar, Literal

import dimod
import numpy as np

from ..common.errors import InputError
from ..formulations.problem import Samples
from .networks.activations import Sign
from .networks.builder import Expression, ModelBuilder, Size, scaled, times, total
from .networks.losses import Errors, Patterns
from .networks.network import Network
from .networks.task import NetworkTask


class BNN(NetworkTask):
    objective_name: ClassVar[str] = "training errors"

    encoding: Literal["auto", "compact", "textbook"] = "auto"
    """`textbook` has variables for every row. `compact`, which `auto` chooses, has them for every
    distinct input, and uses whichever symmetries the layer sizes allow."""

    @property
    def network(self) -> Network:
        if (classes := len(self.data.classes)) != 2:
            raise InputError(f"a binary network takes two classes, not {classes}; use the task qnn")
        return Network((self.data.inputs.shape[1], *self.widths, 1), Sign(), range(-1, 2, 2))

    @cached_property
    def training_loss(self) -> Errors:
        return Errors(self.patterns)

    @cached_property
    def _encoding(self) -> "Compact":
        network, patterns = self.network, self.patterns
        if self.encoding == "textbook":
            return Textbook(network, self.data.inputs, self.data.labels)
        with self.presolving("symmetries"):
            return Compact(network, patterns)

    def size(self) -> Size:
        return self._encoding.size()

    def build(self) -> dimod.ConstrainedQuadraticModel:
        self.size().check()
        return self._encoding.builder.model

    def penalty(self) -> Mapping[Hashable, float]:
        return self._encoding.builder.penalties

    def decode(self, samples: Samples) -> np.ndarray:
        free = self._encoding.free_weights()
        answers = np.ones((len(samples.values), self.network.parameters), dtype=np.int8)
        answers[:, : len(free)] = 2 * samples.take(free) - 1
        return answers


class Compact:
    """In bits, a neuron fires when at least half of its weights agree with their inputs.

    A neuron of odd fan-in never ties, so negating its weights or its inputs negates it. If the last
    hidden layer is of that kind, the output weights can all be +1. If every layer is, a row (x, y)
    says the same as (−x, −y).
    """

    def __init__(self, network: Network, patterns: Patterns) -> None:
        self.network = network
        self.fixed_outputs = network.sizes[-3] % 2 == 1
        if all(fan_in % 2 for fan_in in network.sizes[:-1]):
            labels, rows = np.nonzero(patterns.counts)
            inputs, times = patterns.inputs[rows], patterns.counts[labels, rows]
            labels = np.where(inputs[:, 0] > 0, labels, 1 - labels)
            patterns = Patterns.of(inputs * inputs[:, :1], labels, 2, times)
        negative, positive = patterns.counts
        self.inputs = patterns.inputs[negative != positive]
        self.stakes = (negative - positive)[negative != positive]
        """The errors that a row adds when the output fires."""
        self.offset = int(positive.sum())

    def free_weights(self) -> list[str]:
        names = list(self.network.levels())
        return names[: -self.network.sizes[-2]] if self.fixed_outputs else names

    def size(self) -> Size:
        variables = couplers = 0
        layers = list(pairwise(self.network.sizes))
        for layer, (fan_in, neurons) in enumerate(layers, 1):
            fixed = layer == len(layers) and self.fixed_outputs
            own, per_input = self._bits(fan_in)
            products = 0 if layer == 1 or fixed else fan_in * per_input
            variables += neurons * (fan_in * (not fixed) + len(self.inputs) * (own + products))
            linked = own * fan_in + own * (own - 1) // 2 + products * (fan_in + 4) // 2
            couplers += neurons * (fan_in * (fan_in - 1) // 2 + len(self.inputs) * linked)
        return Size(variables, couplers)

    def _bits(self, fan_in: int) -> tuple[int, int]:
        """Those of a neuron on one row, and of each of its products."""
        return max((fan_in // 2).bit_length(), 1), 1

    @cached_property
    def builder(self) -> ModelBuilder:
        builder, sizes = ModelBuilder(), self.network.sizes
        weights = [builder.bit(name) for name in self.free_weights()]
        weights += [[(1,)]] * (self.network.parameters - len(weights))
        objective: Expression = [(self.offset,)]
        for row, (inputs, stake) in enumerate(zip(self.inputs, self.stakes.tolist(), strict=True)):
            builder.penalty = self._penalty(stake)
            units: list[Expression] = [[(int(x > 0),)] for x in inputs]
            unused = iter(weights)
            for layer, width in enumerate(sizes[1:], 1):
                units = [
                    self._neuron(
                        builder, f"a{layer}_{j}_row{row}", [next(unused) for _ in units], units
                    )
                    for j in range(width)
                ]
            objective += scaled(units[0], stake)
        builder.model.set_objective(objective)
        return builder

    def _penalty(self, stake: int) -> float:
        """A broken constraint wins at most its own row's stake, so no weights gain by it."""
        return abs(stake)

    def _neuron(
        self, builder: ModelBuilder, name: str, weights: list[Expression], units: list[Expression]
    ) -> Expression:
        needed = (len(units) + 1) // 2
        surplus = [*total(map(_agreement, weights, units)), (-needed,)]
        return builder.threshold(name, surplus, -needed, len(units) - needed)


class Textbook(Compact):
    """No row is merged and no weight fixed; each product and each slack is a variable."""

    def __init__(self, network: Network, inputs: np.ndarray, labels: np.ndarray) -> None:
        self.network, self.fixed_outputs, self.inputs = network, False, inputs
        self.stakes, self.offset = 1 - 2 * labels, int(labels.sum())

    def _bits(self, fan_in: int) -> tuple[int, int]:
        return 1 + (fan_in // 2).bit_length(), 2

    def _penalty(self, stake: int) -> float:
        return 2

    def _neuron(
        self, builder: ModelBuilder, name: str, weights: list[Expression], units: list[Expression]
    ) -> Expression:
        agreements = list(map(_agreement, weights, units))
        for i, agreement in enumerate(agreements):
            if any(len(term) == 3 for term in agreement):
                agreements[i] = builder.bit(f"{name}_agrees{i}")
                builder.require(agreement + scaled(agreements[i], -1))
        needed, reach = (len(units) + 1) // 2, len(units) // 2 + 1
        fires, slack = builder.bit(name), builder.integer(f"{name}_slack", 0, reach - 1)
        builder.require(
            [*total(agreements), (reach - needed,), *scaled(fires, -reach), *scaled(slack, -1)]
        )
        return fires


def _agreement(weight: Expression, unit: Expression) -> Expression:
    """XNOR of two bits."""
    return [(1,), *scaled(weight + unit, -1), *scaled(times(weight, unit), 2)]
