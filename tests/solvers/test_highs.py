import dimod
import pytest
from hypothesis import given, settings
from small_models import assert_proves, constrained_models, ground_states

from annealbench.formulations import Problem
from annealbench.solvers import Job
from annealbench.solvers.milp.highs import Highs


def solve(model, **terms):
    return Highs().solve(Highs().prepare(Problem(model)), Job(**terms))


@settings(max_examples=200)
@given(constrained_models(max_variables=4))
def test_the_linearised_model_has_the_same_optimum(case):
    assert_proves(solve(case[0]), case)


@pytest.mark.parametrize(("scale", "offset"), [(1, 1e6), (1e-9, 0)])
def test_a_large_offset_or_tiny_scale_gives_no_false_optimum(scale, offset):
    qubo = dimod.generators.gnp_random_bqm(20, 0.4, "BINARY", random_state=3)
    expected, _ = ground_states(qubo)
    result = solve(qubo * scale + offset)
    assert result.proven
    assert qubo.energies(result.samples)[0] == pytest.approx(expected)


def test_a_time_limit_keeps_the_incumbent_and_the_bound():
    result = solve(dimod.generators.ran_r(9, 60, seed=0), time_limit=1)
    assert result.timed_out
    assert not result.proven
    assert result.bound < result.samples.first.energy <= result.trace[-1][1] + 1e-6
