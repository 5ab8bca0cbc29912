"""The machines that the emulator imitates. docs/emulator.md gives the source of each figure."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ...formulations.formulation import Topology
from .chip import Chip

SystemName = Literal["advantage", "advantage2", "2000q"]

GHZ_PER_MILLIKELVIN = 0.020837

# An Advantage's energy scales in GHz: points of A(s), and a parabola through B(s).
_S = (0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.4, 0.45, 0.5, 0.55, 0.6, 0.65)
_A = (9.88, 6.40, 4.44, 3.19, 2.31, 1.67, 0.509, 0.292, 0.147, 0.063, 0.0225, 0.0066)
_B = (5.16, 2.14, 0.224)
_CROSSING = 1.28


@dataclass(frozen=True)
class System:
    chip: Chip
    topology: Topology
    millikelvin: float
    crossing: float
    """The energy in GHz at which A(s) = B(s)."""
    qubit_temperature: float
    """The temperature, in units of h, of a lone qubit's reads."""
    control_noise: float = 0.01
    """The standard deviation of the error in each programmed h and J."""

    def weights(self, s: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A(s)/2kT and B(s)/2kT: the transverse field and the problem, in temperatures."""
        unit = self.crossing / _CROSSING / (2 * GHZ_PER_MILLIKELVIN * self.millikelvin)
        return unit * np.exp(np.interp(s, _S, np.log(_A))), unit * np.polyval(_B, s)

    @property
    def freeze_out(self) -> float:
        """The s at which spins stop, chosen to match a lone qubit's published temperature."""
        s = np.linspace(0, 1, 1001)
        return float(np.interp(1 / self.qubit_temperature, self.weights(s)[1], s))


def _chip(
    name: str, programming: float, delay: float, reverse_delay: float, readout: dict, **ranges: Any
) -> Chip:
    """`readout` maps log₁₀ of qubits to log₁₀ of microseconds."""
    timing = {
        "typical_programming_time": programming,
        "default_programming_thermalization": 1000.0,
        "default_readout_thermalization": 0.0,
        "qpu_delay_time_per_sample": delay,
        "reverse_annealing_with_reinit_prog_time_delta": 0.0,
        "reverse_annealing_with_reinit_delay_time_delta": reverse_delay,
        "readout_time_model": "pwl_log_log",
        "readout_time_model_parameters": [*readout, *readout.values()],
    }
    common = {
        "j_range": [-1, 1],
        "extended_j_range": [-2, 1],
        "annealing_time_range": [0.5, 2000],
        "max_anneal_schedule_points": 12,
        "num_reads_range": [1, 10_000],
        "problem_run_duration_range": [0, 1e6],
    }
    return Chip(f"emulated {name}", common | ranges | {"problem_timing_data": timing})


_ADVANTAGE = _chip(
    "Advantage",
    programming=14770.44,
    delay=20.58,
    reverse_delay=-4.5,
    readout={
        0.0: 1.599080975,
        1.591726739: 2.133686340,
        2.839999646: 2.351411982,
        3.179282778: 2.371745331,
        3.750276915: 2.371769559,
    },
    h_range=[-4, 4],
    per_qubit_coupling_range=[-18, 15],
)
_ADVANTAGE2 = _chip(
    "Advantage2",
    programming=33636.7,
    delay=60.57,
    reverse_delay=-44.5,
    readout={
        0.0: 1.367063268,
        0.859096489: 1.649896910,
        1.636004144: 1.785683628,
        2.528619772: 1.990550016,
        3.662380020: 1.990560830,
    },
    h_range=[-6, 6],
    per_group_coupling_range=[-13, 10],
)
_2000Q = _chip(
    "2000Q",
    programming=10536.81,
    delay=20.54,
    reverse_delay=586.38,
    readout={0.0: 2.297541668},
    h_range=[-2, 2],
    per_qubit_coupling_range=[-9, 6],
    annealing_time_range=[1, 2000],
)

SYSTEMS: dict[SystemName, System] = {
    "advantage": System(_ADVANTAGE, "pegasus", 15.4, crossing=1.391, qubit_temperature=0.198),
    "advantage2": System(_ADVANTAGE2, "zephyr", 20.0, crossing=2.308, qubit_temperature=0.112),
    # D-Wave no longer lists the physics of this retired machine, so it borrows Advantage's.
    "2000q": System(_2000Q, "chimera", 15.4, crossing=1.391, qubit_temperature=0.198),
}
