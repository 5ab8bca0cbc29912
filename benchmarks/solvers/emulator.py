"""The QPU emulator against dwave-samplers' path-integral sampler, on one schedule and one core."""

import dimod
import networkx as nx
import numpy as np
from dwave.samplers import PathIntegralAnnealingSampler
from measuring import print_table, timed

from annealbench.formulations import Problem
from annealbench.solvers.base import Job
from annealbench.solvers.quantum.emulator import QpuEmulator

READS = 500
PEER_READS = 10
CASES = [
    ("advantage", 50),
    ("advantage", 1000),
    ("advantage", 5000),
    ("advantage2", 1000),
    ("2000q", 1000),
]


def spin_glass(graph: nx.Graph, qubits: int) -> dimod.BinaryQuadraticModel:
    """Every coupler of a compact patch, which is denser than any embedded problem."""
    centre = sorted(graph)[len(graph) // 4]
    patch = list(nx.single_source_shortest_path_length(graph, centre))[:qubits]
    return dimod.generators.ran_r(1, graph.subgraph(patch), seed=0)


def compare(system, qubits):
    emulator = QpuEmulator(system=system, num_reads=READS)
    model = spin_glass(emulator.hardware(), qubits)
    ours, result = timed(emulator.solve, emulator.prepare(Problem(model)), Job())
    transverse, problem = emulator.sweeps()
    peer, samples = timed(
        PathIntegralAnnealingSampler().sample,
        model,
        num_reads=PEER_READS,
        seed=0,
        beta_schedule_type="custom",
        Hp_field=problem * result.facts["energy_scale"],
        Hd_field=transverse,
    )
    peer *= READS / PEER_READS
    energies = (f"{np.mean(each.record.energy):.1f}" for each in (result.samples, samples))
    return system, f"{qubits:,}", f"{ours:.2f}", f"{peer:.1f}", f"{peer / ours:.0f}×", *energies


def main():
    print(f"CPU seconds for {READS} reads of 20 µs. The peer's are scaled from {PEER_READS}.\n")
    header = ["System", "Qubits", "Emulator", "Peer", "Ratio", "Mean energy", "Peer's mean energy"]
    print_table(header, (compare(*case) for case in CASES))


if __name__ == "__main__":
    main()
