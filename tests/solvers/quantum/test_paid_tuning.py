import json

import pytest

import annealbench
from annealbench.solvers.quantum.cloud.ledger import Ledger

RUN = ["task=maxcut", "task.size=6", "solver=qpu", "solver.num_reads=10", "tune=true"]
QUICK = {"reference_limit": 0, "workers": 1, "report": False}


@pytest.mark.slow
@pytest.mark.parametrize(("budget", "tuned"), [(0.1, False), (0.9, True)])
def test_tuning_leaves_enough_of_the_budget_for_the_timed_cells(leap, tmp_path, budget, tuned):
    rows = annealbench.run(*RUN, f"budget.qpu={budget}", out=tmp_path, **QUICK)
    record, ledger = json.loads(rows["tuning"][0]), Ledger(tmp_path / "cloud")
    assert rows["status"][0] == "feasible"
    assert bool(record["parameters"]) == tuned and "budget" in record["note"]
    assert len(ledger.problem_ids()) == 1 + 6 * record["settings"]
    assert record["spent_s"] <= budget / 2 and ledger.spent("qpu") <= budget
