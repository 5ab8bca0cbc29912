from types import SimpleNamespace

import dimod
import networkx as nx
import numpy as np
import pytest
from dwave.cloud.solver import StructuredSolver
from dwave.cloud.testing.mocks import qpu_problem_timing_data
from hypothesis import given
from hypothesis import strategies as st

import annealbench
from annealbench.bench import direct
from annealbench.formulations import InputError, Unsupported
from annealbench.solvers.base import Job
from annealbench.solvers.quantum.emulator import QpuEmulator
from annealbench.solvers.quantum.systems import SYSTEMS

RECORDED = {"advantage": "Advantage_system4.1", "advantage2": "Advantage2_system1.5"}


def patch(qubits, system="advantage"):
    graph = QpuEmulator(system=system).hardware()
    near = nx.single_source_shortest_path_length(graph, sorted(graph)[len(graph) // 4], 8)
    return graph.subgraph(list(near)[:qubits])


def glass(qubits, system="advantage"):
    return dimod.generators.ran_r(3, patch(qubits, system), seed=1)


@pytest.mark.parametrize("system", SYSTEMS)
def test_access_time_is_oceans_estimate(system, recording):
    properties = {"problem_timing_data": qpu_problem_timing_data("2000q")}
    if system in RECORDED:
        properties = recording(f"properties_{RECORDED[system]}")
    for qubits, reads, anneal in [(1, 1, 20), (45, 70, 1), (300, 3, 50)]:
        solver = QpuEmulator(system=system, num_reads=reads, annealing_time=anneal)
        expected = StructuredSolver.estimate_qpu_access_time(
            SimpleNamespace(properties=properties), qubits, reads, anneal
        )
        assert solver.solve(glass(qubits, system), Job()).device_s == pytest.approx(expected / 1e6)


@pytest.mark.parametrize(
    ("name", "qubits"),
    [
        ("v3_advantage2_triangle_ising", 3),
        ("v3_advantage2_triangle_ising_labelled", 3),
        ("v3_advantage2_triangle_qubo", 3),
        ("v2_advantage2_triangle_qubo", 3),
        ("v3_advantage2_single_qubit_ising", 1),
    ],
)
def test_access_time_is_near_the_recorded(recording, name, qubits):
    recorded = recording(f"sapi_{name}")[-1]["response"]["answer"]["timing"]
    result = QpuEmulator(system="advantage2", num_reads=100).solve(
        glass(qubits, "advantage2"), Job()
    )
    assert result.device_s == pytest.approx(recorded["qpu_access_time"] / 1e6, rel=0.05)


@pytest.mark.parametrize("system", SYSTEMS)
def test_limits_are_the_recorded_ones(system, recording):
    recorded = recording(f"properties_{RECORDED.get(system, 'DW_2000Q_5')}")
    limits = {k: v for k, v in SYSTEMS[system].chip.properties.items() if "timing" not in k}
    assert limits == {name: recorded[name] for name in limits}
    assert SYSTEMS[system].topology == recorded["topology"]["type"]


@pytest.mark.parametrize(("system", "temperature"), [("advantage", 0.198), ("advantage2", 0.112)])
def test_small_unscaled_models_give_thermal_reads(system, temperature):
    source = np.random.default_rng(0)
    graph = patch(6, system)
    model = dimod.BQM.from_ising(
        {q: source.normal(0, temperature / 2) for q in graph},
        {edge: source.normal(0, temperature / 2) for edge in graph.edges},
    )
    solver = QpuEmulator(system=system, num_reads=20_000, control_noise=0)
    drawn = solver.solve(model, Job(boltzmann=True)).samples.aggregate()
    weights = np.exp(-dimod.ExactSolver().sample(model).record.energy / temperature)
    expected = np.exp(-drawn.record.energy / temperature) / weights.sum()
    counts = drawn.record.num_occurrences
    overlap = np.minimum(expected, counts / 20_000).sum()
    assert overlap > 0.93
    slope = np.polyfit(drawn.record.energy, np.log(counts), 1, w=np.sqrt(counts))[0]
    assert -1 / slope == pytest.approx(temperature, rel=0.15)


def test_longer_anneals_cost_more_and_do_better_and_noise_does_harm():
    def run(**options):
        result = QpuEmulator(num_reads=64, **options).solve(glass(100), Job())
        return result.device_s, result.samples.record.energy.mean()

    short, usual, long = (run(annealing_time=time) for time in (1, 10, 100))
    assert short[0] < usual[0] < long[0]
    assert short[1] > usual[1] > long[1]
    assert run(annealing_time=10, control_noise=0.4)[1] > usual[1]
    assert run(anneal_schedule=[[0, 0], [10, 1]]) == usual
    assert run(anneal_schedule=[[0, 0], [3, 0.3], [93, 0.3], [100, 1]])[1] < usual[1]


@given(
    seed=st.integers(0, 999),
    gauges=st.integers(0, 3),
    vartype=st.sampled_from(["SPIN", "BINARY"]),
    size=st.sampled_from([1e-6, 1, 1e6]),
)
def test_gauges_and_scaling_are_undone(seed, gauges, vartype, size):
    model = dimod.generators.ran_r(2, patch(5), seed=seed)
    model.add_linear_from((qubit, 1) for qubit in list(model.variables))
    model.offset = 3
    model.scale(size)
    model.change_vartype(vartype)
    solver = QpuEmulator(num_reads=40, gauges=gauges, annealing_time=5)
    samples = solver.solve(model, Job(seed)).samples
    assert samples.record.energy == pytest.approx(model.energies(samples))
    assert samples.first.energy == pytest.approx(dimod.ExactSolver().sample(model).first.energy)
    assert samples == solver.solve(model, Job(seed)).samples


@pytest.mark.parametrize(
    ("h", "j", "scale"), [(8, 1, 0.5), (0, 0.1, 15 / 1.5), (0, -1, 18 / 15), (0, 0, 1)]
)
def test_auto_scaling_meets_the_tightest_range(h, j, scale):
    graph = QpuEmulator().hardware()
    hub = max(graph, key=graph.degree)
    model = dimod.BQM.from_ising({hub: h}, {(hub, other): j for other in graph[hub]})
    assert QpuEmulator(num_reads=1).solve(model, Job()).facts["energy_scale"] == pytest.approx(
        scale
    )


def test_without_auto_scaling_a_model_out_of_range_is_refused():
    with pytest.raises(Unsupported, match="factor of 2"):
        QpuEmulator(auto_scale=False).solve(dimod.BQM.from_ising({30: 8}, {}), Job())


def test_each_programming_is_charged_and_access_time_keeps_to_the_limit():
    solver = QpuEmulator(num_reads=25_000, annealing_time=1)
    whole = solver.solve(glass(2), Job())
    assert (len(whole.samples), whole.facts["programmings"], whole.timed_out) == (25_000, 3, False)
    assert whole.facts["qpu_programming_s"] == pytest.approx(3 * 0.01577044)
    cut = solver.solve(glass(2), Job(time_limit=1))
    assert cut.timed_out and cut.device_s <= 1 and 0 < len(cut.samples) < 25_000


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"annealing_time": 0.1}, "0.5 to 2000"),
        ({"anneal_schedule": [[0, 0], [5, 0.5]]}, "s = 1"),
        ({"anneal_schedule": [[0, 0], [5, 0.2], [5.1, 1]]}, "faster"),
        ({"anneal_schedule": [[0, 1], [0.1, 0.4], [5, 1]], "initial_state": "sa"}, "faster"),
        ({"anneal_schedule": [[t, t / 12] for t in range(13)]}, "12 points"),
        ({"anneal_schedule": [[0, 0], [5, 1]], "annealing_time": 7}, "not both"),
        ({"gauges": 9, "num_reads": 8}, "more gauges"),
    ],
)
def test_impossible_settings_are_refused(options, complaint):
    with pytest.raises(InputError, match=complaint):
        direct.solve(glass(2), {"name": "qpu_emulator"} | options)


def test_a_topology_that_is_not_the_systems_is_refused(tmp_path):
    with pytest.raises(InputError, match="topology=zephyr does not fit"):
        annealbench.run("solver=qpu_emulator", "formulation.topology=zephyr", out=tmp_path)
    with pytest.raises(InputError, match="topology_size=4 does not fit"):
        direct.solve(glass(2), "qpu_emulator", {"topology_size": 4})
    row = direct.solve(glass(2), QpuEmulator(system="2000q"), {"topology": "chimera"})
    assert (row["topology"], row["timing"]) == ("chimera", "modelled")
