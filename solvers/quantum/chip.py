"""What an annealer accepts, and how long it takes. Times are in microseconds, as D-Wave's are."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import dimod
import networkx as nx
import numpy as np

from ...common.errors import InputError
from .controls import Controls


@dataclass(frozen=True)
class Chip:
    name: str
    properties: Mapping[str, Any]
    """Under the names that D-Wave's service gives them."""

    def check(self, controls: Controls) -> None:
        """Refuse settings that are outside this system's limits."""
        schedule = controls.schedule
        span = "fast_anneal_time_range" if controls.fast_anneal else "annealing_time_range"
        shortest, longest = self.limit(span)
        if not shortest <= controls.duration <= longest:
            raise InputError(
                f"{self.name} anneals for {shortest:g} to {longest:g} µs, not {controls.duration:g}"
            )
        if any(
            abs(s1 - s0) * shortest > t1 - t0 + 1e-12 for (t0, s0), (t1, s1) in pairwise(schedule)
        ):
            raise InputError(f"on {self.name}, s cannot change faster than by 1 in {shortest:g} µs")
        gains = controls.h_gain_schedule
        for name, points in ("anneal_schedule", schedule), ("h_gain_schedule", gains):
            if points and len(points) > (most := self.limit(f"max_{name}_points")):
                raise InputError(f"on {self.name}, {name} can have at most {most} points")
        self.check_range("h_gain_schedule", (gain for _, gain in gains or ()))

    def check_range(self, name: str, values: Iterable[float]) -> None:
        for value in values:
            low, high = self.limit(f"{name}_range")
            if not low <= value <= high:
                raise InputError(
                    f"{self.name} takes {name} from {low:g} to {high:g}, not {value:g}"
                )

    def limit(self, name: str) -> Any:
        if name not in self.properties:
            raise InputError(f"{self.name} lists no {name}, so it does not offer that setting")
        return self.properties[name]

    def timing(self, qubits: int, reads: int, controls: Controls) -> dict[str, float]:
        """D-Wave's model of one programming, with the fields of a real answer."""
        data = self.properties["problem_timing_data"]
        sizes, times = np.reshape(data["readout_time_model_parameters"], (2, -1))
        if data["readout_time_model"] == "pwl_log_log":
            readout = 10 ** float(np.interp(np.log10(max(qubits, 1)), sizes, times))
        else:
            readout = float(np.interp(qubits, sizes, times))
        anneal = controls.duration
        rest = controls.readout_thermalization or data["default_readout_thermalization"]
        if controls.reduce_intersample_correlation:
            least, most = data["decorrelation_time_range"]
            share = anneal / data["decorrelation_max_nominal_anneal_time"]
            rest = max(rest, least + share * (most - least))
        delay = data["qpu_delay_time_per_sample"] + rest
        programming = data["typical_programming_time"] + (
            controls.programming_thermalization or data["default_programming_thermalization"]
        )
        if controls.reverse:
            kind = "with" if controls.reinitialize_state else "without"
            programming += data[f"reverse_annealing_{kind}_reinit_prog_time_delta"]
            delay += data[f"reverse_annealing_{kind}_reinit_delay_time_delta"]
        sampling = reads * (anneal + readout + delay)
        return {
            "qpu_access_time": programming + sampling,
            "qpu_programming_time": programming,
            "qpu_sampling_time": sampling,
            "qpu_anneal_time_per_sample": anneal,
            "qpu_readout_time_per_sample": readout,
            "qpu_delay_time_per_sample": delay,
        }

    def most_reads(self, qubits: int, controls: Controls, within: float = np.inf) -> int:
        """How many reads one programming can give, in at most `within` microseconds."""
        one = self.timing(qubits, 1, controls)
        allowed = min(within, self.properties["problem_run_duration_range"][1])
        fitting = (allowed - one["qpu_programming_time"]) // one["qpu_sampling_time"]
        return int(np.clip(fitting, 0, self.properties["num_reads_range"][1]))

    def overload(
        self, ising: dimod.BinaryQuadraticModel, graph: nx.Graph, gains: Iterable[float] = ()
    ) -> float:
        """The least number to divide the model by, for it to lie within every range."""
        fields, (rows, columns, couplings), _ = ising.to_numpy_vectors(sort_labels=False)
        limits = self.properties
        bounded = [
            (np.outer(fields, [1, *gains]), limits["h_range"]),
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
