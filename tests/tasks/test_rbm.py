from functools import reduce

import networkx as nx
import numpy as np
import pytest
from scipy.linalg import expm
from scipy.special import softmax

import annealbench
from annealbench.formulations import NotEmbeddable, Samples, embed, hardware_graph
from annealbench.tasks.rbm import BoltzmannMachine
from annealbench.tasks.rbm.machines import Full, Restricted, Transverse, as_model, moments, states
from annealbench.tasks.rbm.phases import Contrastive
from annealbench.tasks.rbm.task import bars_and_stripes

CLASSICAL = [Restricted(3, 2, True), Full(3, 2, False), Full(3, 0, False)]
DATA = states(3)[[1, 2, 2, 7]]


def random_theta(machine):
    return machine.matrix(np.random.default_rng(0).normal(size=machine.mask.sum()))


def chances(model, beta=1.0):
    every = states(len(model))
    return every, softmax(-beta * model.energies((every, range(len(model)))))


@pytest.mark.parametrize(
    ("machine", "table"),
    [
        (Full(2, 0, False), [0.1345, 0.3655, 0.3655, 0.1345]),
        (Transverse(2, 0, False, field=1), [0.1788, 0.3212, 0.3212, 0.1788]),
    ],
)
def test_the_two_bit_tables(machine, table):
    theta = np.array([[1.0, -2], [0, 1]])
    assert np.exp(machine.log_probabilities(theta, states(2))) == pytest.approx(table, abs=5e-5)
    assert np.exp(Full(2, 0, False).exact(theta).log_partition) == pytest.approx(7.4366, abs=5e-5)


@pytest.mark.parametrize("machine", CLASSICAL)
def test_likelihood_moments_and_draws_agree_with_enumeration(machine):
    theta = random_theta(machine)
    every, p = chances(as_model(theta))
    marginal = p.reshape(8, -1).sum(axis=1)
    assert np.exp(machine.log_probabilities(theta, states(3))) == pytest.approx(marginal)
    mask = machine.mask
    assert machine.exact(theta).moments[mask] == pytest.approx(((every.T * p) @ every)[mask])
    drawn = machine.draw(theta, 20_000, np.random.default_rng(0)) @ [4, 2, 1]
    assert np.bincount(drawn.astype(int)) / 20_000 == pytest.approx(marginal, abs=0.015)


@pytest.mark.parametrize(("hidden", "scale"), [(1, 1), (5, 1), (4, 80)])
def test_a_restricted_machine_agrees_with_the_sum_over_all_states(hidden, scale):
    """With the largest scale, the product of the odds overflows."""
    machine = Restricted(9, hidden, True)
    theta = scale * random_theta(machine)
    ours, full = machine.exact(theta), Full(9, hidden, False).exact(theta)
    assert ours.log_partition == pytest.approx(full.log_partition)
    assert ours.moments[machine.mask] == pytest.approx(full.moments[machine.mask])


@pytest.mark.parametrize("machine", [*CLASSICAL, Transverse(3, 2, False, field=1e-5)])
def test_the_two_phases_give_the_gradient(machine):
    theta = random_theta(machine)
    gradient = (machine.clamped(theta, DATA) - machine.exact(theta).moments)[machine.mask]
    for step, expected in zip(1e-5 * np.eye(len(gradient)), gradient, strict=True):
        up, down = (
            machine.log_probabilities(theta + machine.matrix(s), DATA) for s in (step, -step)
        )
        assert (up - down).mean() / 2e-5 == pytest.approx(expected, abs=1e-6)


def test_the_quantum_machine_agrees_with_the_matrix_exponential():
    machine = Transverse(2, 1, False, field=0.7, slices=5)
    theta, flip = random_theta(machine), np.array([[0, 1], [1, 0]])
    driver = sum(
        reduce(np.kron, [flip if i == j else np.eye(2) for j in range(3)]) for i in range(3)
    )
    rho = expm(0.7 * driver - np.diag(as_model(theta).energies((states(3), range(3)))))
    expected = moments(states(3), rho.diagonal() / rho.trace())
    assert machine.exact(theta).moments == pytest.approx(expected)
    copies, p = chances(as_model(machine.classical(theta)))
    assert moments(copies[:, :3], p) == pytest.approx(expected, abs=0.003)
    assert Full(2, 1, False).exact(theta).moments != pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("machine", CLASSICAL)
def test_long_contrastive_chains_reach_the_model(machine):
    theta = random_theta(machine)
    estimate = Contrastive(machine, DATA, 10_000, 20, False, np.random.default_rng(0))(theta)
    assert (estimate - machine.exact(theta).moments)[machine.mask] == pytest.approx(0, abs=0.02)


@pytest.mark.parametrize("thermometer", ["pseudolikelihood", "energy", 7.0])
def test_a_cold_sampler_is_measured_and_corrected_for(thermometer):
    random = np.random.default_rng(0)

    def cold(model, boltzmann):
        every, p = chances(model, beta=7)
        return Samples(random.choice(every, 2000, p=p), range(len(model)))

    task = BoltzmannMachine(side=2, hidden=3, steps=60, beta=thermometer)
    described = task.describe(task.iterate(cold, 0)[0])
    assert described["effective_beta"] == pytest.approx(7, rel=0.1)
    assert abs(described["likelihood_gap"]) < 0.05


def test_annealing_trains_nearly_as_well_as_the_exact_gradient():
    task = BoltzmannMachine()
    row = annealbench.solve(task, {"name": "sa", "num_sweeps": 100})
    assert len(bars_and_stripes(4)) == 30
    assert -np.log(30) > task.reference().value > -4.5
    assert abs(row["objective"] - task.reference().value) < 0.3


def test_mnist_generalises():
    task = BoltzmannMachine(dataset="mnist", steps=60)
    assert task.describe(task.exact_run)["test_likelihood"] > task.curve(task.exact_run)[0] + 1


@pytest.mark.parametrize("topology", ["chimera", "pegasus", "zephyr"])
def test_the_bipartite_embedding_goes_round_a_dead_qubit(topology):
    task, hardware = BoltzmannMachine(), nx.Graph(hardware_graph(topology, 6))
    hardware.remove_node(task.embedding(hardware)[0][0])
    facts = embed(task.model, task.embedding(hardware), hardware).facts
    assert (facts["qubits"], facts["longest_chain"]) == (64, 4)
    with pytest.raises(NotEmbeddable):
        BoltzmannMachine(side=14).embedding(hardware)


def test_a_machine_too_large_to_judge_is_refused():
    with pytest.raises(ValueError, match="at most 20 units"):
        BoltzmannMachine(machine="full", hidden=8)
