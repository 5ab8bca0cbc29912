"""A real D-Wave annealer."""

from functools import cache, partial
from typing import Any, Self

import dimod
import networkx as nx
import numpy as np
from pydantic import model_validator

from ....common.errors import Unsupported
from ....formulations.problem import Samples
from ...base import Job
from ..annealer import Annealer, Outcome, Programming, Readout
from ..chip import Chip
from .paid import Order, Paid, digest

MAX_ANNEAL = 1e6
"""Microseconds, which is as long as a whole problem may run. Each system has a lower limit."""


class Qpu(Annealer, Paid):
    kind = "qpu"
    ocean_class = "DWaveSampler"

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        if (anneal := self.schedule[-1][0]) > MAX_ANNEAL:
            raise ValueError(
                f"no system anneals for over {MAX_ANNEAL:,.0f} µs, let alone {anneal:g}"
            )
        return self

    def chip(self) -> Chip:
        solver = self.sampler().solver
        model = solver.properties.get("problem_timing_data") or {}
        if not model.get("version", "").startswith("1.0."):
            raise Unsupported(f"{solver.name} gives no known timing model to budget by")
        return Chip(solver.name, solver.properties)

    def hardware(self) -> nx.Graph:
        return _working_graph(self.sampler())

    def orders(self, prepared: dimod.BinaryQuadraticModel, job: Job) -> list[Order]:
        return [self._order(programming, job) for programming in self.programmings(prepared, job)]

    def anneal(self, programmings: list[Programming], job: Job) -> Outcome:
        futures, facts = self.buy([self._order(each, job) for each in programmings], job)
        return Outcome([_readout(future.result()) for future in futures], facts)

    def _order(self, programming: Programming, job: Job) -> Order:
        if not programming.ising.num_variables:
            raise Unsupported("the model has no variables")
        solver = self.sampler().solver
        solver.return_matrix = True  # answers as arrays, not lists as wide as the chip
        # The model is scaled already. The service's own scaling covers any limit unknown here.
        parameters: dict[str, Any] = {
            "num_reads": programming.reads,
            "auto_scale": self.scales(job),
        }
        if self.anneal_schedule:
            parameters["anneal_schedule"] = self.anneal_schedule
        else:
            parameters["annealing_time"] = self.annealing_time
        return Order(
            digest(solver.name, programming.ising, parameters),
            programming.timing["qpu_access_time"] / 1e6,
            send=partial(solver.sample_bqm, programming.ising, **parameters),
            charge=lambda future: future.timing["qpu_access_time"] / 1e6,
        )


@cache
def _working_graph(sampler: Any) -> nx.Graph:
    return nx.freeze(sampler.to_networkx_graph())


def _readout(answer: dict[str, Any]) -> Readout:
    qubits = [int(qubit) for qubit in answer["active_variables"]]
    spins = np.asarray(answer["solutions"], np.int8)[:, qubits]
    return Readout(Samples(spins, qubits), np.asarray(answer["num_occurrences"]), answer["timing"])
