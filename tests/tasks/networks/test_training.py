"""The classical search and the enumeration, against every setting of small networks."""

import itertools

import numpy as np
import pytest
from plain_networks import ACTIVATIONS, on_rows, plain_loss

from annealbench import solve
from annealbench.tasks.bnn import BNN
from annealbench.tasks.networks import enumeration, search
from annealbench.tasks.qnn import QNN


def random_task(seed, inputs, classes=2, **parameters):
    random = np.random.default_rng(seed)
    scale = {} if parameters.get("loss") == "zero_one" else {"scale": 2}
    rows, labels = random.integers(-2, 3, (12, inputs)), random.integers(classes, size=12)
    return on_rows(QNN(**parameters, **scale), rows, labels, classes)


def optimum(task):
    """Every setting through the forward pass, with no symmetry, catalogue or bound."""
    every = np.array(list(itertools.product(*task.network.levels().values())))
    losses = task.score(every).objective
    assert losses.min() == pytest.approx(plain_loss(task, every[losses.argmin()]))
    return losses.min()


SHAPES = {
    "plain": {"inputs": 2, "hidden": 2},
    "deep": {"inputs": 2, "hidden": (2, 2), "weight_range": (-1, 0), "bias_range": (1, 1)},
    "classes": {
        "inputs": 1,
        "hidden": 3,
        "classes": 3,
        "weight_range": (0, 1),
        "bias_range": (-1, -1),
    },
    "wide": {"inputs": 1, "hidden": 4, "bias_range": (-1, -1)},
    "many levels": {"inputs": 1, "hidden": 1, "weight_range": (-5, 6), "bias_range": (-4, 2)},
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("loss", ["mse", "zero_one"])
@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_both_methods_reach_the_optimum(activation, loss, shape, monkeypatch):
    monkeypatch.setattr(enumeration, "BATCH", 1)  # so that bounds are used from the first network
    task = random_task(len(activation), activation=activation, loss=loss, **SHAPES[shape])
    best, answers = optimum(task), task.solve_classically(0)
    assert task.score(task.solve_exactly(10)).objective[0] == best
    assert task.score(answers).objective.min() == best
    for values, allowed in zip(answers.T, task.network.levels().values(), strict=True):
        assert set(values.tolist()) <= set(allowed)


@pytest.mark.parametrize("seed", range(4))
def test_wide_binary_layers_are_enumerated_rightly(seed, monkeypatch):
    monkeypatch.setattr(enumeration, "BATCH", 1)
    random = np.random.default_rng(seed)
    inputs, hidden = [(3, 4), (2, 5)][seed % 2]
    rows, labels = random.choice([-1, 1], (40, inputs)), random.integers(2, size=40)
    task = on_rows(BNN(hidden=hidden), rows, labels)
    assert plain_loss(task, task.solve_exactly(10)[0]) == optimum(task)


def test_a_seed_repeats_and_no_time_still_gives_an_answer():
    task = BNN(features=7, samples="all")
    first, again, other = (task.solve_classically(seed) for seed in (1, 1, 2))
    assert len(first) == search.READS and (first == again).all() and (first != other).any()
    assert task.solve_classically(1, time_limit=0).shape == (1, 24)


@pytest.mark.parametrize(("solver", "status"), [("exact", "optimal"), ("baseline", "feasible")])
def test_7_5_1_on_all_of_adult(solver, status):
    row = solve(BNN(features=7, samples="all", hidden=5), solver)
    assert (row["status"], row["train_errors"]) == (status, 5168)
