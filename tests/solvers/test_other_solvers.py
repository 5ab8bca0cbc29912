"""tabu, constrained_sa, and the branch-and-bound solvers that do without Pyomo."""

import itertools

import dimod
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from small_models import assert_proves, constrained_models, ground_states

from annealbench.bench.direct import solve
from annealbench.formulations import Problem, Unsupported
from annealbench.solvers import Job
from annealbench.solvers.constrained import ConstrainedAnnealing
from annealbench.solvers.milp.cpsat import CpSat
from annealbench.solvers.milp.highs import HighsDirect
from annealbench.solvers.milp.scip import Scip
from annealbench.solvers.tabu import Tabu


def run(solver, model, **terms):
    return solver.solve(solver.prepare(Problem(model)), Job(**terms))


@pytest.fixture(scope="module", params=[HighsDirect, Scip, CpSat])
def prover(request):
    pytest.importorskip(request.param.libraries[0])
    return request.param()


@settings(max_examples=100)
@given(case=constrained_models(max_variables=4))
def test_a_proof_agrees_with_enumeration(prover, case):
    assert_proves(run(prover, case[0]), case)


@pytest.mark.parametrize(("scale", "offset"), [(1, 1e6), (1e-9, 0)])
def test_a_large_offset_or_tiny_scale_gives_no_false_optimum(prover, scale, offset):
    qubo = dimod.generators.gnp_random_bqm(14, 0.4, "BINARY", random_state=3)
    result = run(prover, qubo * scale + offset)
    assert result.proven
    assert qubo.energies(result.samples)[0] == pytest.approx(ground_states(qubo)[0])


def test_a_time_limit_is_no_proof(prover):
    result = run(prover, dimod.generators.ran_r(9, 50, seed=0), time_limit=0.3)
    assert result.timed_out
    assert not result.proven


def test_cpsat_leaves_real_variables_to_others():
    pytest.importorskip("ortools")
    cqm = dimod.CQM()
    x = dimod.Real("x", upper_bound=2)
    cqm.set_objective(x)
    cqm.add_constraint(x >= 0.5)
    with pytest.raises(Unsupported, match="bounded integers"):
        run(CpSat(), cqm)
    assert solve(cqm, "highs_direct")["status"] == "optimal"


def test_tabu_finds_the_optimum_and_repeats_itself():
    qubo = dimod.generators.ran_r(5, 14, seed=1)
    first, again = (run(Tabu(num_reads=3), qubo, seed=4) for _ in range(2))
    assert first.samples == again.samples
    assert first.samples.first.energy == ground_states(qubo)[0]
    assert not first.timed_out


@pytest.mark.parametrize(
    "solver", [Tabu(num_restarts=10**6), ConstrainedAnnealing(num_reads=1, num_sweeps=10**6)]
)
def test_an_endless_read_stops_with_an_answer(solver):
    qubo = dimod.generators.ran_r(5, 60, seed=1).change_vartype("BINARY")
    model = dimod.CQM.from_bqm(qubo) if "qcbo" in solver.formulations else qubo
    result = run(solver, model, time_limit=0.05)
    assert result.timed_out
    assert len(result.samples) == 1


@settings(max_examples=30)
@given(st.integers(0, 999), st.lists(st.sampled_from(["<=", ">=", "=="]), max_size=3))
def test_constrained_annealing_finds_the_feasible_optimum(seed, senses):
    random = np.random.default_rng(seed)
    states = np.array(list(itertools.product([0, 1], repeat=8)))
    q, anchor = np.triu(random.integers(-9, 10, (8, 8))), random.choice(states)
    cqm = dimod.CQM.from_bqm(dimod.BQM(q, "BINARY") + 3)
    for sense in senses:
        a = random.integers(-2, 5, 8)
        cqm.add_constraint_from_iterable(enumerate(a / 10), sense, a @ anchor / 10)
        side = np.sign((states - anchor) @ a)
        states = states[(side == 0) | (side == {"<=": -1, ">=": 1, "==": 0}[sense])]
    row = solve(cqm, ConstrainedAnnealing(num_reads=8, num_sweeps=500))
    assert row["feasible"]
    assert row["objective"] == 3 + min(x @ q @ x for x in states)


@pytest.mark.parametrize(
    ("constrained", "linearise", "native"),
    [(False, None, True), (False, True, False), (True, None, False), (True, False, True)],
)
def test_scip_gets_products_natively_where_that_is_faster(constrained, linearise, native):
    pytest.importorskip("pyscipopt")
    model = dimod.CQM.from_bqm(dimod.generators.ran_r(9, 8, seed=0))
    if constrained:
        model.add_constraint_from_iterable([(v, 1) for v in range(8)], "==", 4)
    solver = Scip(linearise=linearise)
    prepared = solver.prepare(Problem(model))
    assert (prepared[1][0].getNVars() == 9) == native
    every = dimod.ExactCQMSolver().sample_cqm(model).filter(lambda read: read.is_feasible)
    result = solver.solve(prepared, Job())
    assert result.proven and result.samples.first.energy == every.first.energy
