"""The path that the real annealer and its emulator share: split, gauge, scale, and put together."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, ClassVar, Self

import dimod
import networkx as nx
import numpy as np
from pydantic import Field, PositiveFloat, model_validator

from ...common.errors import Unsupported
from ...formulations.problem import Samples
from ..base import WEIGHT_RANGES, Job, Range, Result, Solver
from .chip import Chip, Schedule

DEFAULT_ANNEAL = 20.0
MAX_READS = 10**7
_HEADROOM = 1 + 1e-12
"""So that rounding never leaves a scaled bias just outside its range."""


@dataclass(frozen=True)
class Programming:
    """One problem as the chip gets it."""

    ising: dimod.BinaryQuadraticModel
    reads: int
    gauge: np.ndarray
    """−1 for each qubit whose sense is reversed."""
    scale: float
    timing: dict[str, float]
    """As D-Wave's model predicts it."""


@dataclass(frozen=True)
class Readout:
    samples: Samples
    counts: np.ndarray
    timing: Mapping[str, float]


@dataclass(frozen=True)
class Outcome:
    readouts: list[Readout]
    """One per programming, unless time ran out."""
    facts: dict[str, Any] = field(default_factory=dict)
    timed_out: bool = False


class Annealer(Solver):
    formulations = ("equbo",)
    # Provably safe chains would scale the problem down into the noise, and handicap the annealer.
    formulation_defaults: ClassVar[dict[str, Any]] = {"chain_strength": "torque"}
    tunable: ClassVar[dict[str, Range]] = {
        "formulation.chain_scale": WEIGHT_RANGES["formulation.chain_scale"],
        "annealing_time": Range(2.0, 200.0),
    } | WEIGHT_RANGES

    num_reads: int = Field(500, gt=0, le=MAX_READS)
    """They are split over as many programmings as the system's limits require."""
    annealing_time: PositiveFloat = DEFAULT_ANNEAL
    """Microseconds."""
    anneal_schedule: tuple[tuple[float, float], ...] | None = None
    """In place of annealing_time, points [microseconds, s] from [0, 0] to s = 1."""
    gauges: int = Field(0, ge=0, le=10_000)
    """Share the reads among this many random spin reversals, each programmed anew."""
    auto_scale: bool = True
    """Stretch or shrink the model to fill the system's ranges."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.gauges > self.num_reads:
            raise ValueError("there are more gauges than reads")
        if (points := self.anneal_schedule) is not None:
            if self.annealing_time != DEFAULT_ANNEAL:
                raise ValueError("give annealing_time or anneal_schedule, not both")
            forward = all(t0 < t1 and s0 <= s1 for (t0, s0), (t1, s1) in pairwise(points))
            if not (points and points[0] == (0, 0) and points[-1][1] == 1 and forward):
                raise ValueError(
                    "anneal_schedule must go from [0, 0] to s = 1, time rising and s never falling"
                )
        return self

    @property
    def schedule(self) -> Schedule:
        return self.anneal_schedule or ((0.0, 0.0), (self.annealing_time, 1.0))

    @abstractmethod
    def chip(self) -> Chip: ...

    def device_name(self) -> str:
        return self.chip().name

    @abstractmethod
    def hardware(self) -> nx.Graph: ...

    @abstractmethod
    def anneal(self, programmings: list[Programming], job: Job) -> Outcome:
        """The one step in which the hardware and the emulator differ."""

    def solve(self, model: dimod.BinaryQuadraticModel, job: Job) -> Result:
        programmings = self.programmings(model, job)
        outcome = self.anneal(programmings, job) if programmings else Outcome([])
        if not outcome.readouts:
            return Result(timed_out=True, device_s=0.0)
        variables = list(model.variables)
        spins = np.concatenate(
            [
                readout.samples.take(variables) * programming.gauge
                for readout, programming in zip(outcome.readouts, programmings, strict=False)
            ]
        )
        counts = np.concatenate([readout.counts for readout in outcome.readouts])
        values = spins if model.vartype is dimod.SPIN else (spins > 0).astype(np.int8)
        samples = dimod.SampleSet.from_samples_bqm(
            (values, variables), model, num_occurrences=counts, sort_labels=False
        )
        timing = in_seconds([readout.timing for readout in outcome.readouts])
        facts = {
            "device": self.device_name(),
            "programmings": len(outcome.readouts),
            "energy_scale": min(programming.scale for programming in programmings),
        }
        return Result(
            samples,
            timed_out=outcome.timed_out or bool(counts.sum() < self.num_reads),
            device_s=timing["qpu_access_s"],
            facts=facts | timing | outcome.facts,
        )

    def programmings(self, model: dimod.BinaryQuadraticModel, job: Job) -> list[Programming]:
        """As many of the reads as fit in the time limit, which holds for access time."""
        chip, anneal, qubits = self.chip(), self.schedule[-1][0], model.num_variables
        chip.check(self.schedule)
        source, time_left = np.random.default_rng(job.seed), job.time_limit * 1e6
        programmings: list[Programming] = []
        for share in _even_parts(self.num_reads, self.gauges or 1):
            gauge = np.ones(qubits, np.int8)
            if self.gauges:
                gauge = source.choice(np.array([-1, 1], np.int8), qubits)
            ising = _reversed(model, gauge)
            scale = self._scale(chip.overload(ising, self.hardware()), job)
            ising.scale(scale)
            for wanted in _even_parts(share, -(-share // chip.most_reads(qubits, anneal))):
                reads = min(wanted, chip.most_reads(qubits, anneal, time_left))
                if not reads:
                    return programmings
                timing = chip.timing(qubits, reads, anneal)
                time_left -= timing["qpu_access_time"]
                programmings.append(Programming(ising, reads, gauge, scale, timing))
        return programmings

    def scales(self, job: Job) -> bool:
        """Scaling changes the temperature, which a task that wants thermal samples relies on."""
        return self.auto_scale and not job.boltzmann

    def _scale(self, overload: float, job: Job) -> float:
        if overload > 1 and not self.auto_scale:
            raise Unsupported(
                f"the model exceeds the ranges of {self.chip().name} by a factor of "
                f"{overload:.3g}; shrink it, or leave auto_scale on"
            )
        return 1 / (overload * _HEADROOM) if overload > (0 if self.scales(job) else 1) else 1.0


def in_seconds(timings: Sequence[Mapping[str, float]]) -> dict[str, float]:
    """D-Wave's timing fields as columns: totals, or means of those that are per sample."""
    return {
        name.replace("_time", "") + "_s": sum(timing.get(name, 0) for timing in timings)
        / (1e6 * len(timings) if "_per_" in name else 1e6)
        for name in timings[0]
    }


def _even_parts(total: int, count: int) -> list[int]:
    return [(total + part) // count for part in range(count)]


def _reversed(model: dimod.BinaryQuadraticModel, gauge: np.ndarray) -> dimod.BinaryQuadraticModel:
    variables = list(model.variables)
    fields, (rows, columns, couplings), _ = model.spin.to_numpy_vectors(variables)
    quadratic = rows, columns, couplings * gauge[rows] * gauge[columns]
    return dimod.BQM.from_numpy_vectors(
        fields * gauge, quadratic, 0.0, dimod.SPIN, variable_order=variables
    )
