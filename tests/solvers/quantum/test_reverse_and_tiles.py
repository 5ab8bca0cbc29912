"""Reverse annealing and tiling, on the emulator."""

from types import SimpleNamespace

import dimod
import networkx as nx
import pytest
from dwave.cloud.solver import StructuredSolver
from dwave.cloud.testing.mocks import qpu_problem_timing_data

import annealbench
from annealbench.formulations import Problem, embed, find_embedding
from annealbench.solvers.base import Job
from annealbench.solvers.quantum.emulator import QpuEmulator
from annealbench.solvers.quantum.systems import SYSTEMS

SMALL = ["task=maxcut", "task.size=8", "solver=qpu_emulator", "workers=1", "report=false"]


def reverse_to(s):
    return [[0, 1], [2, s], [8, s], [10, 1]]


def star(system="advantage"):
    """A ferromagnet whose weak fields prefer all spins down."""
    graph = QpuEmulator(system=system).hardware()
    hub = max(graph, key=graph.degree)
    edges = graph.subgraph([hub, *graph[hub]]).edges
    return dimod.BQM.from_ising({q: 0.1 for edge in edges for q in edge}, dict.fromkeys(edges, -1))


def test_the_deeper_a_reverse_anneal_goes_the_more_it_forgets():
    model = star()

    def improved(s, spin=1):
        state = dict.fromkeys(model.variables, spin)
        solver = QpuEmulator(
            anneal_schedule=reverse_to(s), initial_state=state, num_reads=128, gauges=2, tiles=2
        )
        result = solver.solve(model, Job())
        assert result.reads == 128
        return result.facts["improved_fraction"], result.samples.record.sample.mean()

    assert improved(0.8) == (0, 1)
    assert improved(0.52)[1] > 0.9 and improved(0.52, spin=-1)[1] < -0.9
    assert improved(0.1)[0] > 0.4


@pytest.mark.parametrize(
    ("system", "recorded"),
    [("advantage", "Advantage_system4.1"), ("advantage2", "Advantage2_system1.5"), ("2000q", None)],
)
def test_the_time_is_oceans_estimate_plus_the_classical_search(system, recorded, recording):
    timing = {"problem_timing_data": qpu_problem_timing_data("2000q")}
    ocean = SimpleNamespace(properties=recording(f"properties_{recorded}") if recorded else timing)
    model, schedule = star(system), reverse_to(0.4)
    solver = QpuEmulator(
        system=system, anneal_schedule=schedule, initial_state="sa", num_reads=30, tiles=3
    )
    result = solver.solve(model, Job())
    access = StructuredSolver.estimate_qpu_access_time(
        ocean, 3 * len(model), 10, None, schedule, [1], reinitialize_state=True
    )
    assert result.facts["initial_state_s"] > 0
    assert result.device_s == pytest.approx(access / 1e6 + result.facts["initial_state_s"])


@pytest.mark.parametrize("system", SYSTEMS)
def test_tiles_are_disjoint_copies_that_avoid_defects(system):
    class Damaged(QpuEmulator):
        def hardware(self):
            return graph

    graph = nx.Graph(QpuEmulator(system=system).hardware())
    graph.remove_nodes_from(sorted(graph)[::41])
    graph.remove_edges_from(sorted(graph.edges)[::53])
    qubo = dimod.generators.ran_r(1, 5, seed=0)
    model = embed(qubo, find_embedding(qubo, graph), graph).model
    layout = Damaged(system=system, tiles=500).prepare(Problem(model))
    assert len(layout.tiles) > 40 and len(set(layout.qubits)) == len(layout.qubits)
    for tile in layout.tiles:
        image = dict(zip(model.variables, tile, strict=True))
        assert all(graph.has_edge(image[p], image[q]) for p, q in model.quadratic)


@pytest.mark.slow
def test_a_run_counts_the_search_and_whole_anneals_and_skips_what_is_not_modelled(tmp_path):
    settings = "solver.anneal_schedule=[[0,1],[5,0.35],[10,1]]", "solver.initial_state=sa,{0:1,3:0}"
    more = "solver.tiles=50", "solver.flux_drift_compensation=true,false"
    rows = annealbench.run(*SMALL, *settings, *more, out=tmp_path)
    skipped = rows[rows["status"] == "skipped"]
    assert len(skipped) == 2 and skipped["message"].str.contains("does not model drift").all()
    for row in rows.drop(skipped.index).itertuples():
        assert row.tiles == 50 and row.successes > 100  # so one anneal is enough
        anneal = row.qpu_sampling_s / 10
        assert row.tts99_s == pytest.approx(row.initial_state_s + row.qpu_programming_s + anneal)
