import math

import dimod
import numpy as np
import pytest

import annealbench
from annealbench.bench import direct
from annealbench.common.errors import InputError, Unsupported
from annealbench.formulations import Problem
from annealbench.solvers import Job, QaoaSimulator
from annealbench.solvers.quantum.circuit import Circuit
from annealbench.solvers.quantum.qaoa import Qaoa
from annealbench.solvers.quantum.statevector import state

GAMMAS, BETAS = [0.3, -0.7, 1.9], [-0.5, math.pi / 2, 2.4]


def random_model(size, vartype="SPIN"):
    """Its labels are not in sorted order."""
    model = dimod.generators.uniform(size, vartype, low=-1, seed=size)
    model.offset = 3.5
    return model.relabel_variables({v: f"v{size - v}" for v in range(size)})


def all_energies(model):
    bits = np.arange(2**model.num_variables)[:, None] >> np.arange(model.num_variables) & 1
    return model.energies((np.where(bits, 1, min(model.vartype.value)), list(model.variables)))


def by_qiskit(model):
    """From the definition of a layer, with no gate of our own circuit."""
    from qiskit import QuantumCircuit
    from qiskit.quantum_info import Statevector

    size = model.num_variables
    vector, energies = Statevector.from_label("+" * size), all_energies(model)
    for gamma, beta in zip(GAMMAS, BETAS, strict=True):
        mixer = QuantumCircuit(size)
        mixer.rx(2 * beta, range(size))
        vector = Statevector(vector.data * np.exp(-1j * gamma * energies)).evolve(mixer)
    return vector.probabilities()


def solved(model, job=None, **parameters):
    solver = Qaoa(**parameters)
    return solver.solve(solver.prepare(Problem(model)), job or Job())


@pytest.mark.parametrize("vartype", ["SPIN", "BINARY"])
@pytest.mark.parametrize(
    ("size", "block"), [(1, 14), (5, 14), (8, 14), (9, 14), (11, 14), (15, 14), (12, 7), (15, 7)]
)
def test_probabilities_agree_with_qiskit(size, block, vartype, monkeypatch):
    monkeypatch.setattr(state, "BLOCK_QUBITS", block)  # many blocks, without a large state
    model = random_model(size, vartype)
    simulator, expected, energies = QaoaSimulator(model), by_qiskit(model), all_energies(model)
    assert abs(simulator.probabilities(GAMMAS, BETAS) - expected).sum() < 1e-5
    assert simulator.expectation(GAMMAS, BETAS) == pytest.approx(expected @ energies, abs=1e-5)
    ground = simulator.outcome(GAMMAS, BETAS).ground_state_probability
    assert ground == pytest.approx(expected[energies.argmin()], rel=1e-3)


@pytest.mark.parametrize("size", [3, 10, 16])
def test_gradients_agree_with_finite_differences(size):
    simulator = QaoaSimulator(random_model(size, "BINARY"))
    angles, step = np.array([[0.2, 0.5, 0.7], [-0.6, -0.3, 0.2]]), 2e-3
    differences = [
        (simulator.expectation(*angles + shift) - simulator.expectation(*angles - shift)) / 2 / step
        for shift in step * np.eye(6).reshape(6, 2, 3)
    ]
    before = simulator.expectation(*angles)
    assert simulator.gradient(*angles).ravel() == pytest.approx(differences, rel=1e-3, abs=2e-3)
    assert simulator.expectation(*angles) == before


def test_the_optimiser_finds_the_known_optimum_on_a_ring():
    """Farhi, Goldstone and Gutmann: p layers cut (2p + 1) / (2p + 2) of a long ring's edges."""
    for scale in (1e-9, 1.0, 1e9):
        ring = dimod.BQM({}, {(i, (i + 1) % 10): scale / 2 for i in range(10)}, -5 * scale, "SPIN")
        facts = solved(ring, depth=2, optimise=True).facts
        assert facts["expected_energy"] / scale == pytest.approx(-10 * 5 / 6, abs=1e-3)


def test_reads_follow_the_exact_figures():
    model = dimod.generators.ran_r(1, 16, seed=1)  # with no fields, minimisers come in pairs
    result = solved(model, num_reads=40_000)
    record, facts = result.samples.record, result.facts
    rate = record.num_occurrences[record.energy == all_energies(model).min()].sum() / 40_000
    assert facts["ground_state_probability"] > 0.02
    assert rate == pytest.approx(facts["ground_state_probability"], abs=0.008)
    mean = np.average(record.energy, weights=record.num_occurrences)
    assert mean == pytest.approx(facts["expected_energy"], abs=0.15)
    again = solved(model, num_reads=40_000, gammas=facts["gammas"], betas=facts["betas"])
    assert again.samples == result.samples


def test_the_circuit_is_the_simulated_one_and_has_the_stated_size():
    from qiskit import qasm3
    from qiskit.quantum_info import Statevector

    model = random_model(6, "BINARY")
    circuit = qasm3.loads(Circuit(model).qasm(GAMMAS, BETAS))
    circuit.remove_final_measurements()
    assert Statevector(circuit).probabilities() == pytest.approx(by_qiskit(model), abs=1e-9)
    facts = solved(model, gammas=GAMMAS, betas=BETAS).facts
    sizes = circuit.num_qubits, circuit.count_ops()["cx"], circuit.depth()
    assert (facts["qubits"], facts["two_qubit_gates"], facts["circuit_depth"]) == sizes


def test_the_modelled_time_counts_the_gates_and_the_optimisers_shots():
    pair = dimod.BQM({0: 1, 1: 0}, {(0, 1): 1}, 0, "SPIN")
    times = {"one_qubit_gate_time": 1, "two_qubit_gate_time": 10, "shot_overhead": 100}
    result = solved(pair, depth=2, num_reads=7, optimise=True, max_evaluations=3, **times)
    shot = 1 + 2 * (1 + 10 + 1 + 10 + 1) + 100  # h, then twice rz, cx, rz, cx and rx
    shots = 3 * (1 + 2 * 8) * 1000  # 8 gates have an angle
    assert result.facts["optimiser_shots"] == shots
    assert result.device_s == pytest.approx((shots + 7) * shot * 1e-6)


@pytest.mark.slow
def test_the_optimiser_is_a_fixed_cost_of_the_time_to_solution(tmp_path):
    sweep = "task=maxcut task.size=12 solver=qaoa solver.depth=1,3 solver.optimise=false,true"
    rows = annealbench.run(*sweep.split(), "solver.num_reads=2000", f"out={tmp_path}", report=False)
    assert list(rows["timing"]) == ["modelled"] * 4
    assert ((rows["optimiser_shots"] > 0) == rows["solver.optimise"]).all()
    needed = np.ceil(np.log(0.01) / np.log1p(-rows["successes"] / rows["reads"]))
    expected = (rows["optimiser_shots"] + needed) * rows["time_per_shot_s"]
    assert list(rows["tts99_s"]) == pytest.approx(list(expected), rel=1e-6)


def test_an_optimiser_that_runs_out_of_time_keeps_its_best_angles(monkeypatch):
    model, gradient, calls = random_model(8), QaoaSimulator.gradient, []
    solver = Qaoa(optimise=True)
    prepared = solver.prepare(Problem(model))

    def late(self, gammas, betas, time_limit):
        calls.append(time_limit)
        return gradient(self, gammas, betas, time_limit if len(calls) < 5 else -1)

    monkeypatch.setattr(QaoaSimulator, "gradient", late)
    result = solver.solve(prepared, Job())
    assert result.timed_out and result.facts["optimiser_evaluations"] == 5
    assert result.facts["expected_energy"] < solved(model).facts["expected_energy"]


def test_limits_and_bad_angles():
    large = dimod.generators.ran_r(1, 27)
    with pytest.raises(InputError, match="up to 26 qubits, not 27"):
        QaoaSimulator(large)
    with pytest.raises(Unsupported, match="up to 26 qubits, not 27"):
        direct.solve(large, "qaoa")
    with pytest.raises(TimeoutError):
        solved(random_model(18), Job(time_limit=0.01), depth=1000)
    with pytest.raises(InputError, match="one angle for each layer"):
        QaoaSimulator(random_model(2)).expectation([1, 2], [1])
    with pytest.raises(InputError, match="finite"):
        QaoaSimulator(random_model(2)).expectation([math.nan], [1])
    for angles in ({"gammas": [1]}, {"betas": [1]}, {"gammas": [1], "betas": [1], "depth": 2}):
        with pytest.raises(ValueError, match="one gamma and one beta"):
            Qaoa(**angles)


@pytest.mark.parametrize("size", [0, 3])
def test_a_constant_model(size):
    flat = dimod.BQM(dict.fromkeys(range(size), 0), {}, 2.0, "BINARY")
    facts = solved(flat, optimise=True).facts
    assert (facts["expected_energy"], facts["ground_state_probability"]) == (2, 1)
