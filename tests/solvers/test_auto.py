import dimod
from plugins import Faulty, Knapsack, Ring

import annealbench as ab


def test_a_sweep_takes_auto(tmp_path):
    tasks = [Knapsack(), Ring(), {"name": "maxcut", "size": 40}]
    rows = ab.run(task=tasks, solver="auto", out=tmp_path, report=False, reference_limit=0)
    assert set(rows["setting"]) == {"auto on qcbo"}
    assert rows["distance"].tolist() == [0, 0, 0]
    assert rows["status"].tolist()[:2] == ["optimal", "optimal"]
    assert rows["method"].tolist()[1] == "exact"


def test_python_takes_auto():
    model = dimod.generators.ran_r(3, 9, seed=1)
    row = ab.solve(model, "auto")
    assert (row["status"], row["method"]) == ("optimal", "exact")
    assert row["objective"] == dimod.ExactSolver().sample(model).first.energy


def test_an_estimator_takes_auto():
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]] * 5, [0, 0, 1, 1] * 5
    assert ab.QuboFeatureSelector(1, solver="auto").fit(X, y).support_.tolist() == [True, False]


def test_solve_sets_a_claim_against_the_tasks_reference():
    row = ab.solve(Ring(), Faulty(fault="boast"))
    assert (row["status"], row["distance"] > 0) == ("error", True)
