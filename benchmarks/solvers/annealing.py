"""`sa` beside dwave-samplers, doing the same work: the same schedule, reads and sweeps."""

import time
from statistics import geometric_mean

import networkx as nx
import numpy as np
from annealing_models import bnn_qubo, glass, on_pegasus
from dwave.samplers import SimulatedAnnealingSampler
from dwave.samplers.sa.sampler import default_beta_range
from measuring import print_table, timed

from annealbench.formulations import hardware_graph
from annealbench.solvers import AnnealingSampler

READS = 128


def models():
    """Name, model and sweeps."""
    yield "Complete, 40, real", glass(nx.complete_graph(40), real=True), 1000
    yield "3-regular, 40, ±1", glass(nx.random_regular_graph(3, 40, seed=0)), 1000
    yield "Complete, 200, real", glass(nx.complete_graph(200), real=True), 1000
    yield "Complete, 500, ±1", glass(nx.complete_graph(500)), 200
    yield "Random, 800, degree 48, ±1", glass(nx.gnm_random_graph(800, 19176, seed=0)), 500
    yield "Torus, 800, ±1", glass(nx.grid_2d_graph(40, 20, periodic=True)), 1000
    yield "Pegasus 6, ±1", glass(hardware_graph("pegasus", 6)), 1000
    yield "Pegasus 6, real", glass(hardware_graph("pegasus", 6), real=True), 1000
    yield "3-regular, 10,000, real", glass(nx.random_regular_graph(3, 10**4, seed=0), True), 200
    yield "BNN QUBO, compact", bnn_qubo("compact", 50), 1000
    yield "BNN QUBO, textbook", bnn_qubo("textbook", 50), 1000
    yield "BNN eQUBO, textbook", on_pegasus(bnn_qubo("textbook", 4)), 1000


def compare(bqm, repeats, **options):
    """Their time, ours, and how far our mean energy is above theirs in standard errors."""
    (their_s, theirs), (our_s, ours) = (
        min(
            (timed(sampler.sample, bqm, seed=1, **options) for _ in range(count)),
            key=lambda r: r[0],
        )
        for sampler, count in ((SimulatedAnnealingSampler(), repeats), (AnnealingSampler(), 3))
    )
    energies = np.array([ours.record.energy, theirs.record.energy])
    error = np.sqrt(energies.var(axis=1).sum() / len(ours)) + 1e-9
    return their_s, our_s, (energies[0].mean() - energies[1].mean()) / error


def same_work(ratios):
    for name, bqm, sweeps in models():
        AnnealingSampler().warm_up(bqm)
        work = {"num_sweeps": sweeps, "beta_range": default_beta_range(bqm)}
        theirs, ours, excess = compare(bqm, 1, num_reads=READS, **work)
        their_single, our_single, _ = compare(bqm, 3, num_reads=1, **work)
        ratios.append(theirs / ours)
        yield (
            name,
            f"{theirs:.3f}",
            f"{ours:.4f}",
            f"{theirs / ours:.0f}×",
            f"{excess:+.1f}",
            f"{their_single / our_single:.1f}×",
        )


def thread_gain():
    bqm = glass(hardware_graph("pegasus", 6))

    def wall(threads):
        started = time.perf_counter()
        AnnealingSampler().sample(bqm, num_reads=1024, seed=0, num_threads=threads)
        return time.perf_counter() - started

    one, two = np.min([[wall(1), wall(2)] for _ in range(3)], axis=0)
    return one / two


def main():
    ratios = []
    header = ["Model", "dwave-samplers, s", "sa, s", f"{READS} reads", "Excess energy, σ", "1 read"]
    print_table(header, same_work(ratios))
    print(f"Geometric mean {geometric_mean(ratios):.0f}×, least {min(ratios):.0f}×.")
    print(f"Two threads: {thread_gain():.2f}× in wall time.")


if __name__ == "__main__":
    main()
