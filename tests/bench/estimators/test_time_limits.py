"""A fit that runs out of time still ends with a model, and says so."""

import math
from threading import Event

import pytest
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.exceptions import ConvergenceWarning

from annealbench import BNNClassifier, QBoostClassifier, QNNClassifier, QuboFeatureSelector, Solver
from annealbench.bench.estimators import clock

X, Y = load_breast_cancer(return_X_y=True)


@pytest.mark.parametrize(
    "estimator",
    [
        BNNClassifier((15,)),
        QNNClassifier((15,)),
        *(QBoostClassifier(variant=variant) for variant in ("plain", "stacked", "iterated")),
        QuboFeatureSelector(solver={"name": "neal", "num_sweeps": 10**9}),
    ],
    ids=repr,
)
def test_a_fit_is_cut_short(estimator):
    with pytest.warns(ConvergenceWarning, match="time_limit=0.001"):
        estimator.set_params(time_limit=0.001).fit(X, Y)
    assert estimator.timed_out_
    use = estimator.predict if hasattr(estimator, "predict") else estimator.transform
    assert len(use(X)) == len(X)


def test_the_search_for_a_scale_is_cut_short_too():
    with pytest.warns(ConvergenceWarning):
        model = QNNClassifier((50,), time_limit=0.01).fit(*load_digits(return_X_y=True))
    assert model.result_["timed_out"] and model.result_["status"] == "feasible"


class NeverReady(Solver):
    def prepare(self, problem):
        Event().wait()

    def solve(self, prepared, job):
        raise AssertionError


def test_the_baseline_stands_in_for_a_solver_that_is_still_preparing():
    with pytest.warns(ConvergenceWarning, match="baseline stood in"):
        model = BNNClassifier(solver=NeverReady(), time_limit=0.01).fit(X[:50], Y[:50])
    assert model.solver_ == "baseline"
    assert model.loss_ == (model.predict(X[:50]) != Y[:50]).sum()


def test_a_fit_that_could_have_been_killed_gives_the_same_network(monkeypatch):
    def fitted(slowest):
        monkeypatch.setattr(clock, "SLOWEST", slowest)
        return BNNClassifier(solver="sa", random_state=0).fit(X[:30, :5], Y[:30]).result_

    assert fitted(math.inf)["solution"] == fitted(0)["solution"]


def test_a_fit_in_time_is_not_flagged():
    assert not QBoostClassifier(3, regularisation=1).fit(X, Y).timed_out_
