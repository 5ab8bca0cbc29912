"""The choice of form, and the options of the steps that lead to it."""

from typing import Literal

from pydantic import Field, PositiveFloat

from ..common.settings import Settings

FormulationName = Literal["native", "qcbo", "qubo", "equbo"]
Topology = Literal["pegasus", "zephyr", "chimera"]
ChainStrength = PositiveFloat | Literal["safe", "torque"]

MAX_TOPOLOGY_SIZE = 64
"""Pegasus 64 has 17 times the qubits of the largest machine."""


class Formulation(Settings):
    name: FormulationName = "qubo"

    penalty: PositiveFloat | None = None
    """Weight of every constraint. By default, one that provably suffices."""
    reduction: Literal["substitute", "hubo"] = "substitute"
    """Name the products in a constraint before squaring it, or square first and reduce the HUBO."""

    topology: Topology = "pegasus"
    """The graph of an eQUBO. A solver that has hardware of its own uses that instead."""
    topology_size: int | None = Field(default=None, gt=0, le=MAX_TOPOLOGY_SIZE)
    """By default that of the largest machines: Pegasus 16, Zephyr 12, Chimera 16."""
    embedder: Literal["auto", "heuristic", "clique", "task"] = "auto"
    chain_strength: ChainStrength = "safe"
    """`safe` provably keeps ground states unbroken; `torque` is D-Wave's rule of thumb."""
    chain_scale: PositiveFloat = 1.0
    """Multiplies the chain strength."""
    chain_breaks: Literal["majority", "discard"] = "majority"
    """A discarded read counts as a failed one."""

    def effective(self) -> "Formulation":
        """The same form without the options that have no bearing on it."""
        if self.name == "equbo":
            return self
        if self.name == "qubo":
            return Formulation(name="qubo", penalty=self.penalty, reduction=self.reduction)
        return Formulation(name=self.name)
