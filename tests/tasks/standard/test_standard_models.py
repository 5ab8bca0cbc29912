"""Each model and each task's own method, against enumeration in the problem's own terms."""

import itertools
import math

import numpy as np
import pytest
from pydantic import ValidationError

import annealbench
from annealbench.bench.cli.check import check
from annealbench.bench.direct import solve
from annealbench.common.errors import Unsupported
from annealbench.formulations import to_qubo
from annealbench.formulations.problem import Samples
from annealbench.tasks.standard.assignment import Assignment
from annealbench.tasks.standard.independent_set import IndependentSet
from annealbench.tasks.standard.knapsack import Knapsack
from annealbench.tasks.standard.labs import OPTIMA, Labs
from annealbench.tasks.standard.maxsat import MaxSat
from annealbench.tasks.standard.tsp import TravellingSalesman


def text(*rows):
    return "\n".join(" ".join(map(str, row)) for row in rows) + "\n"


def bits(size):
    return itertools.product((0, 1), repeat=size)


# Each case writes a random file, and gives the value of every feasible answer by plain loops.


def independent_set(random, path, size=7):
    weights = random.integers(1, random.choice([2, 6]), size)
    edges = [e for e in itertools.combinations(range(size), 2) if random.random() < 0.4]
    nodes = (("n", v + 1, w) for v, w in enumerate(weights))
    lines = (("e", u + 1, v + 1) for u, v in edges)
    path.write_text(text(("p edge", size, len(edges)), *nodes, *lines))
    values = {x: weights @ x for x in bits(size) if not any(x[u] and x[v] for u, v in edges)}
    return IndependentSet(path=path), values


def assignment(random, path, size=3):
    a, b = random.integers(random.choice([-4, 0, 3]), 9, (2, size, size))
    path.write_text(text([size], *a, *b))
    return Assignment(path=path), {
        p: sum(a[i, j] * b[p[i], p[j]] for i in range(size) for j in range(size))
        for p in itertools.permutations(range(size))
    }


def tsp(random, path, size=4):
    d = random.integers(random.choice([-4, 0, 20]), 30, (size, size))
    d = d + d.T * random.integers(2)
    header = f"DIMENSION: {size}\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: FULL_MATRIX"
    path.write_text(text([header], ["EDGE_WEIGHT_SECTION"], *d))
    return TravellingSalesman(path=path), {
        p: sum(d[p[k - 1], p[k]] for k in range(size) if size > 1)
        for p in itertools.permutations(range(size))
    }


def knapsack(random, path, size=6):
    profits, weights = random.integers(1, 20, size), random.integers(0, 6, (2, size))
    capacities = random.integers(3, 12, 2)
    path.write_text(text([1], (size, 2, 0), profits, *weights, capacities))
    values = {x: profits @ x for x in bits(size) if (weights @ x <= capacities).all()}
    return Knapsack(path=path), values


def labs(random, path, size=4):
    return Labs(size=size), {
        s: sum(sum(s[i] * s[i + k] for i in range(size - k)) ** 2 for k in range(1, size))
        for s in itertools.product((-1, 1), repeat=size)
    }


def maxsat(random, path, size=4):
    def clause(width):
        return (random.integers(1, size + 1, width) * random.choice([-1, 1], width)).tolist()

    def holds(clause, x):
        return any(x[abs(v) - 1] == (v > 0) for v in clause)

    hard = [clause(2), clause(3)]
    soft = [(random.integers(1, 9), clause(w)) for w in (0, 1, 1, 1, 1, 2, 2, 2, 3, 3, 4)]
    lines = [(99, *c, 0) for c in hard] + [(w, *c, 0) for w, c in soft]
    path.write_text(text(("p wcnf", size, len(lines), 99), *lines))
    return MaxSat(path=path), {
        x: sum(w for w, c in soft if not holds(c, x))
        for x in bits(size)
        if all(holds(c, x) for c in hard)
    }


CASES = [independent_set, assignment, tsp, knapsack, labs, maxsat]


def best_of(task, values):
    best = (min if task.sense == "min" else max)(values.values())
    return best, {answer for answer, value in values.items() if value == best}


def ground_answers(task, penalty=None):
    qubo = to_qubo(task.model, penalty, task.penalty())
    labels = list(qubo.model.variables)
    states = (np.arange(2 ** len(labels))[:, None] >> np.arange(len(labels)) & 1).astype(np.int8)
    energies = qubo.model.energies((states, labels))
    ground = Samples(states[energies < energies.min() + 1e-9], labels)
    return energies.min(), set(map(tuple, task.decode(qubo.back(ground)).tolist())), qubo.exact


@pytest.mark.parametrize("case", CASES)
def test_ground_states_decode_to_exactly_the_optima(case, tmp_path):
    for seed in range(1 if case is labs else 8):
        task, values = case(np.random.default_rng(seed), tmp_path / str(seed))
        best, optima = best_of(task, values)
        assert ground_answers(task) == (best if task.sense == "min" else -best, optima, True)
        objective, feasible = task.score(np.array(list(values)))
        assert objective.tolist() == list(values.values()) and np.all(feasible)


@pytest.mark.parametrize("case", [independent_set, knapsack, maxsat])
def test_scoring_rejects_every_infeasible_answer(case, tmp_path):
    task, values = case(np.random.default_rng(1), tmp_path / "file")
    answers = list(bits(len(task.problem.names)))
    assert task.score(np.array(answers)).feasible.tolist() == [x in values for x in answers]


def test_bits_that_are_no_permutation_are_infeasible():
    task = Assignment(size=3)
    states = np.array(list(bits(9)))
    assert task.score(task.decode(Samples(states, list(range(9))))).feasible.sum() == 6


def test_a_tour_needs_its_whole_penalty(tmp_path):
    """Leaving out the remote city saves twice its distance, and breaks two constraints."""
    path = tmp_path / "remote.tsp"
    path.write_text(
        "DIMENSION: 4\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 0 0\n3 0 0\n4 50 0\n"
    )
    task = TravellingSalesman(path=path)
    assert task.penalty() == 50.5
    assert ground_answers(task)[0] == 100 > ground_answers(task, 49.5)[0]


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_the_baseline_finds_the_optimum(case, tmp_path):
    for seed, size in enumerate([2, 3, 4, 5, 6, 6, 7, 7]):
        task, values = case(np.random.default_rng(seed), tmp_path / str(seed), size)
        answers = task.solve_classically(seed, time_limit=600)  # which a first compilation uses

        assert set(map(tuple, answers.tolist())) & best_of(task, values)[1]


@pytest.mark.parametrize("case", [assignment, tsp])
def test_the_own_exact_method_finds_the_optimum(case, tmp_path):
    for seed, size in enumerate([1, 2, 3, 6, 6, 6, 7, 7]):
        task, values = case(np.random.default_rng(seed), tmp_path / str(seed), size)
        assert tuple(task.solve_exactly(10)[0]) in best_of(task, values)[1]


def test_the_listed_labs_optima_are_those_of_enumeration():
    for size in range(2, 17):
        s = 1 - 2 * (np.arange(2 ** (size - 1))[:, None] >> np.arange(size) & 1)
        energies = sum((s[:, k:] * s[:, :-k]).sum(axis=1) ** 2 for k in range(1, size))
        assert OPTIMA[size] == energies.min()


def test_hard_clauses_that_contradict_are_infeasible(tmp_path):
    (path := tmp_path / "no.wcnf").write_text("h 1 2 0\nh -1 0\nh -2 0\n3 1 0\n")
    assert solve(MaxSat(path=path), "exact", "qubo")["status"] == "infeasible"


@pytest.mark.parametrize("kind", [IndependentSet, Assignment, TravellingSalesman, Knapsack, MaxSat])
def test_a_seed_fixes_the_instance(kind):
    first, again, other = (kind(size=6, seed=seed).model for seed in (1, 1, 2))
    assert first.is_equal(again) and not first.is_equal(other)


def test_a_random_clause_names_no_variable_twice():
    clauses = MaxSat(size=4, width=3, ratio=50).problem.literals.reshape(200, 3)
    assert {len(set(row)) for row in abs(clauses).tolist()} == {3}
    assert set(clauses.ravel()) == {1, 2, 3, 4, -1, -2, -3, -4}


def test_parameters_of_the_other_source_are_refused(tmp_path):
    with pytest.raises(ValidationError, match="cannot go with path"):
        Knapsack(path=tmp_path, limits=2)
    with pytest.raises(ValidationError, match="give path too"):
        Knapsack(instance=2)


def test_a_model_that_is_too_large_is_refused():
    with pytest.raises(Unsupported, match="baseline needs no model"):
        Assignment(size=120).build()


@pytest.mark.parametrize("task", [IndependentSet(size=9), TravellingSalesman(size=9), Labs(size=9)])
def test_pictures(task):
    answer = np.arange(9) if isinstance(task, TravellingSalesman) else np.ones(9, int)
    (figure,) = task.pictures(answer[None]).values()
    assert math.isfinite(figure.axes[0].dataLim.width)


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_check_passes(case):
    assert check(case.__name__, ["size=4"], [])


@pytest.mark.slow
def test_a_run_draws_and_times_the_restarts_of_a_baseline(tmp_path):
    tasks = [{"name": "labs", "size": 8}, {"name": "knapsack", "size": 8}]
    annealbench.run(task=tasks, solver="baseline", out=tmp_path, workers=1, report=False)
    rows = annealbench.load_results(tmp_path).set_index("task")
    assert rows.loc["labs", "best_reads"] >= 50
    assert rows.loc["labs", "call_times"].startswith("[[1,")
    assert rows.loc["knapsack", "reads"] == 1
