import dimod
import pytest

from annealbench.bench.plan.grid import plan
from annealbench.bench.plan.overrides import parse
from annealbench.common.errors import InputError
from annealbench.formulations.problem import Problem
from annealbench.solvers.base import Job

GLASS = dimod.generators.ran_r(3, 9, seed=1)
OPTIMUM = dimod.ExactSolver().sample(GLASS).first.energy


def solvers(*overrides, **keys):
    cells = plan(parse(["task=maxcut", *overrides], keys)).cells
    if cells[0].solver.missing:
        pytest.skip(cells[0].solver.missing)
    return [cell.solver.plugin for cell in cells]


def solved(name, options, model=GLASS):
    (solver,) = solvers(solver={"name": name, "options": options})
    return solver.solve(solver.prepare(Problem(model)), Job(time_limit=10))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("highs", {"presolve": False}),
        ("highs_direct", {"mip_detect_symmetry": False, "mip_heuristic_effort": 1}),
        ("scip", {"separating/maxroundsroot": 0}),
        ("cpsat", {"search_branching": "LP_SEARCH", "linearization_level": 2}),
    ],
)
def test_an_option_that_steers_the_search_keeps_the_proof(name, options):
    result = solved(name, options)
    assert result.proven
    assert result.samples.first.energy == OPTIMUM


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("highs", {"mip_max_improving_sols": 1}),
        ("highs_direct", {"mip_max_improving_sols": 1}),
        ("scip", {"limits/solutions": 1}),
        ("cpsat", {"stop_after_first_solution": True}),
        ("cpsat", {"absolute_gap_limit": 1e6}),
    ],
)
def test_an_option_that_ends_the_search_early_is_obeyed_and_proves_nothing(name, options):
    result = solved(name, options, dimod.generators.ran_r(3, 45, seed=1))  # too large to prove
    assert not result.timed_out
    assert not result.proven
    assert result.bound is None


@pytest.mark.parametrize("name", ["highs", "highs_direct"])
def test_a_cutoff_does_not_prove_a_model_infeasible(name):
    assert not solved(name, {"objective_bound": -1e6}).proven


@pytest.mark.parametrize(
    ("name", "option", "message"),
    [
        ("highs", "presolv=off", "Did you mean 'presolve'"),
        ("highs", "presolve=maybe", "cannot be 'maybe'"),
        ("highs", "threads=4", "set for every solver by threads="),
        ("scip", "limits/node=1", "Did you mean 'limits/nodes'"),
        ("scip", "limits/nodes=2.5", "cannot be 2.5"),
        ("cpsat", "linearization_level=high", "cannot be 'high'"),
        ("cpsat", "new_constraints_batch_size=-1", "refuses these options"),
    ],
)
def test_a_bad_option_is_refused_while_planning(name, option, message):
    with pytest.raises(InputError, match=message):
        solvers(f"solver={name}", f"solver.options.{option}")


def test_an_option_is_swept_on_the_solvers_that_have_it():
    *swept, annealer = solvers("solver=highs,sa", "solver.options.presolve=on,off")
    assert [solver.options for solver in swept] == [{"presolve": "on"}, {"presolve": "off"}]
    assert "options" not in annealer.model_dump()
