"""`exact` calls a task's method with a limit of 0 before it starts the clock."""

import pytest

from annealbench.formulations import Unsupported
from annealbench.tasks.bnn import BNN
from annealbench.tasks.colouring import Colouring, kernels
from annealbench.tasks.colouring import search as colouring_search
from annealbench.tasks.feature_selection import FeatureSelection
from annealbench.tasks.qboost import QBoost
from annealbench.tasks.qboost import search as qboost_search
from annealbench.tasks.qnn import QNN
from annealbench.tasks.readers.libraries.problems import Cities
from annealbench.tasks.standard.tsp import TravellingSalesman


@pytest.mark.parametrize(
    "task", [BNN(), QNN(), QBoost(learners=8, regularisation=1), FeatureSelection()]
)
def test_no_time_gives_no_answer_even_after_a_solve(task):
    assert len(task.solve_exactly(60)) == 1
    with pytest.raises(TimeoutError):
        task.solve_exactly(0)


def calls_of(monkeypatch, module, *names):
    """Records the last argument, the amount of work, of each call to these kernels."""
    calls = []
    for name in names:

        def recorded(*arguments, kernel=getattr(module, name)):  # noqa: B008
            calls.append(arguments[-1])
            return kernel(*arguments)

        monkeypatch.setattr(module, name, recorded)
    return calls


def test_qboost_compiles_its_search_and_does_no_work(monkeypatch):
    calls = calls_of(monkeypatch, qboost_search, "_advance")
    with pytest.raises(TimeoutError):
        QBoost(learners=8, regularisation=1).solve_exactly(0)
    assert calls == [0]


def test_a_large_map_compiles_its_searches_for_the_types_that_it_then_uses(monkeypatch):
    searches = {name: getattr(kernels, name) for name in ("backtrack", "kempe", "tabu")}
    calls = calls_of(monkeypatch, kernels, *searches)
    monkeypatch.setattr(colouring_search, "LARGE", 0)
    task = Colouring(regions=700, seed=3)
    with pytest.raises(TimeoutError):
        task.solve_exactly(0)
    assert calls == [0, 0, 0]
    assert task.score(task.solve_exactly(60)).feasible.all() and len(calls) > 3
    assert [len(search.signatures) for search in searches.values()] == [1, 1, 1]


def test_the_distances_of_a_tour_are_ready_before_the_baseline_is_timed(monkeypatch):
    task = TravellingSalesman(size=12)
    task.solve_classically(0, time_limit=0)
    calls = calls_of(monkeypatch, Cities, "distance")
    assert sorted(task.solve_classically(0, num_reads=1)[0]) == list(range(12))
    assert len(calls) < 12  # the table takes a call for each city


def test_a_model_too_large_is_refused_before_its_data_is_made():
    task = Colouring(regions=10**6, colours=100)
    with pytest.raises(Unsupported, match="couplers"):
        task.build()
    assert "graph" not in vars(task)
    with pytest.raises(ValueError, match="learners × bits"):
        QBoost(learners=2000, bits=8)
