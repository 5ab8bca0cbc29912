"""A real D-Wave annealer."""

from functools import cache, partial
from typing import TYPE_CHECKING, Any, Self

import networkx as nx
import numpy as np
from pydantic import model_validator

from ....common.errors import InputError, Unsupported
from ....formulations.problem import Samples
from ...base import Job
from ..annealer import Annealer, Outcome, Programming, Readout
from ..chip import Chip
from ..layout import Layout
from .paid import Order, Paid, digest

if TYPE_CHECKING:
    from dwave.cloud.computation import Future

MAX_ANNEAL = 1e6
"""Microseconds, which is as long as a whole problem may run. Each system has a lower limit."""


class Qpu(Annealer, Paid):
    kind = "qpu"
    ocean_class = "DWaveSampler"
    libraries = (*Paid.libraries, "dwave-samplers")

    parameters: dict[str, Any] | None = None
    """Any further parameters that the system lists, under D-Wave's names."""

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        if (anneal := self.duration) > MAX_ANNEAL:
            raise ValueError(
                f"no system anneals for over {MAX_ANNEAL:,.0f} µs, let alone {anneal:g}"
            )
        for name in self.parameters or ():
            if name in type(self).model_fields:
                raise ValueError(f"set {name} as solver.{name}, not under parameters")
            if name == "max_answers":
                raise ValueError("max_answers drops reads, which would falsify the success rate")
        if (self.parameters or {}).get("answer_mode", "raw") not in ("raw", "histogram"):
            raise ValueError("answer_mode is raw or histogram")
        return self

    def check(self) -> None:
        chip, given = self.chip(), self._further_parameters()
        for name in [*given, *["initial_state"] * self.reverse]:
            if name not in (listed := chip.properties["parameters"]):
                raise InputError(
                    f"{chip.name} has no parameter {name}. It lists {', '.join(sorted(listed))}"
                )
        for name, value in given.items():
            if isinstance(value, int | float) and f"{name}_range" in chip.properties:
                chip.check_range(name, [value])
        super().check()

    def chip(self) -> Chip:
        solver = self.sampler().solver
        model = solver.properties.get("problem_timing_data") or {}
        if not model.get("version", "").startswith("1.0."):
            raise Unsupported(f"{solver.name} gives no known timing model to budget by")
        return Chip(solver.name, solver.properties)

    def hardware(self) -> nx.Graph:
        return _working_graph(self.sampler())

    def orders(self, prepared: Layout, job: Job) -> list[Order]:
        programmings = self.programmings(prepared, self.start(prepared, job), job)
        return [self._order(programming, job) for programming in programmings]

    def charge(self, future: "Future") -> float:
        return future.timing["qpu_access_time"] / 1e6

    def anneal(self, programmings: list[Programming], job: Job) -> Outcome:
        futures, facts = self.buy([self._order(each, job) for each in programmings], job)
        return Outcome([_readout(future.result()) for future in futures], facts)

    def _order(self, programming: Programming, job: Job) -> Order:
        if not programming.ising.num_variables:
            raise Unsupported("the model has no variables")
        solver = self.sampler().solver
        solver.return_matrix = True  # answers as arrays, not lists as wide as the chip
        # The model is scaled already. The service's own scaling covers any limit unknown here,
        # but D-Wave forbids it with flux biases, and it would undo the room left for a gain.
        exact = self.flux_biases is not None or self.h_gain_schedule is not None
        # These are part of the ledger's key, so a problem paid for earlier must keep their order.
        parameters: dict[str, Any] = {
            "num_reads": programming.reads,
            "auto_scale": self.scales(job) and not exact,
        }
        if self.anneal_schedule:
            parameters["anneal_schedule"] = self.anneal_schedule
        else:
            parameters["annealing_time"] = self.annealing_time
        parameters |= self._further_parameters() | self._by_qubit(programming)
        return Order(
            digest(solver.name, programming.ising, parameters),
            programming.timing["qpu_access_time"] / 1e6,
            send=partial(solver.sample_bqm, programming.ising, **parameters),
        )

    def _further_parameters(self) -> dict[str, Any]:
        return self.special_controls() | dict(sorted((self.parameters or {}).items()))

    def _by_qubit(self, programming: Programming) -> dict[str, Any]:
        """The parameters that depend on the chains, the tiles and the gauge."""
        chip, layout = self.chip(), programming.layout
        size = chip.properties["num_qubits"]
        parameters: dict[str, Any] = {}
        # A variable's flux bias acts as a field, and so turns with the gauge.
        for name, sign in ("flux_biases", programming.gauge), ("anneal_offsets", 1):
            if isinstance(given := getattr(self, name), dict):
                values = np.zeros(size)
                values[layout.qubits] = layout.spread(layout.by_variable(given, name)) * sign
                parameters[name] = values.tolist()
            elif given is not None:
                if len(given) != size:
                    raise InputError(
                        f"as a list, {name} needs a value for each of the {size:,} qubits of "
                        f"{chip.name}, working or not, but it has {len(given):,}"
                    )
                parameters[name] = list(given)
        for qubit, offset in enumerate(parameters.get("anneal_offsets", ())):
            low, high = chip.limit("anneal_offset_ranges")[qubit]
            if offset and not low <= offset <= high:
                raise InputError(
                    f"qubit {qubit} of {chip.name} takes anneal_offsets from {low:.3g} to "
                    f"{high:.3g}, not {offset:g}"
                )
        if programming.initial_state:
            parameters["initial_state"] = programming.initial_state
            parameters["reinitialize_state"] = self.reinitialize_state
        return parameters


@cache
def _working_graph(sampler: Any) -> nx.Graph:
    return nx.freeze(sampler.to_networkx_graph())


def _readout(answer: dict[str, Any]) -> Readout:
    qubits = [int(qubit) for qubit in answer["active_variables"]]
    spins = np.asarray(answer["solutions"], np.int8)[:, qubits]
    counts = answer.get("num_occurrences", [1] * len(spins))  # raw answers have none
    return Readout(Samples(spins, qubits), np.asarray(counts), answer["timing"])
