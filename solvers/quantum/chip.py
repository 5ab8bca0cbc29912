"""What an annealer accepts, and how long it takes. Times are in microseconds, as D-Wave's are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import dimod
import networkx as nx
import numpy as np

from ...common.errors import InputError

Schedule = Sequence[tuple[float, float]]
"""Points of time and anneal fraction s, joined by straight lines."""


@dataclass(frozen=True)
class Chip:
    name: str
    properties: Mapping[str, Any]
    """Under the names that D-Wave's service gives them."""

    def check(self, schedule: Schedule) -> None:
        shortest, longest = self.properties["annealing_time_range"]
        if not shortest <= schedule[-1][0] <= longest:
            raise InputError(
                f"{self.name} anneals for {shortest:g} to {longest:g} µs, not {schedule[-1][0]:g}"
            )
        if len(schedule) > (points := self.properties["max_anneal_schedule_points"]):
            raise InputError(f"{self.name} takes an anneal_schedule of at most {points} points")
        if any(
            (s1 - s0) * shortest > (t1 - t0) + 1e-12 for (t0, s0), (t1, s1) in pairwise(schedule)
        ):
            raise InputError(f"on {self.name}, s cannot rise faster than by 1 in {shortest:g} µs")

    def timing(self, qubits: int, reads: int, anneal: float) -> dict[str, float]:
        """D-Wave's model of one programming, with the fields of a real answer."""
        data = self.properties["problem_timing_data"]
        sizes, times = np.reshape(data["readout_time_model_parameters"], (2, -1))
        if data["readout_time_model"] == "pwl_log_log":
            readout = 10 ** float(np.interp(np.log10(max(qubits, 1)), sizes, times))
        else:
            readout = float(np.interp(qubits, sizes, times))
        delay = data["qpu_delay_time_per_sample"] + data["default_readout_thermalization"]
        programming = data["typical_programming_time"] + data["default_programming_thermalization"]
        sampling = reads * (anneal + readout + delay)
        return {
            "qpu_access_time": programming + sampling,
            "qpu_programming_time": programming,
            "qpu_sampling_time": sampling,
            "qpu_anneal_time_per_sample": anneal,
            "qpu_readout_time_per_sample": readout,
            "qpu_delay_time_per_sample": delay,
        }

    def most_reads(self, qubits: int, anneal: float, within: float = np.inf) -> int:
        """How many reads one programming can give, in at most `within` microseconds."""
        one = self.timing(qubits, 1, anneal)
        allowed = min(within, self.properties["problem_run_duration_range"][1])
        fitting = (allowed - one["qpu_programming_time"]) // one["qpu_sampling_time"]
        return int(np.clip(fitting, 0, self.properties["num_reads_range"][1]))

    def overload(self, ising: dimod.BinaryQuadraticModel, graph: nx.Graph) -> float:
        """The least number to divide the model by, for it to lie within every range."""
        fields, (rows, columns, couplings), _ = ising.to_numpy_vectors(sort_labels=False)
        limits = self.properties
        bounded = [
            (fields, limits["h_range"]),
            (couplings, limits.get("extended_j_range", limits["j_range"])),
        ]
        if span := limits.get("per_qubit_coupling_range"):
            sums = np.bincount(np.concatenate([rows, columns]), np.tile(couplings, 2))
            bounded.append((sums, span))
        if span := limits.get("per_group_coupling_range"):
            from dwave.system.coupling_groups import coupling_groups

            groups = coupling_groups(graph.subgraph(ising.variables))
            totals = [sum(ising.get_quadratic(p, q, 0) for p, q in group) for group in groups]
            bounded.append((np.array(totals), span))
        return max(
            float(max(values.min(initial=0) / low, values.max(initial=0) / high))
            for values, (low, high) in bounded
        )
