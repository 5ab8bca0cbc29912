"""A store of format 1, made by release 0.1.0 against the stand-in, and the answers it bought."""

import json
import shutil
from pathlib import Path

import pytest

import annealbench
from annealbench.solvers.quantum.cloud.ledger import Ledger

FROZEN = Path(__file__).with_name("paid-format-1")
SMALL = ["task=maxcut", "task.size=6", "reference_limit=0", "workers=1", "report=false"]


@pytest.mark.slow
def test_what_the_first_release_paid_for_is_collected_for_nothing(leap, tmp_path):
    out = shutil.copytree(FROZEN / "store", tmp_path / "store")
    leap.problems = json.loads((FROZEN / "problems.json").read_text())
    old = annealbench.load_results(out).set_index("solver")
    solvers = "solver=qpu,hybrid_bqm,hybrid_cqm,hybrid_dqm"
    rows = annealbench.run(*SMALL, solvers, "budget.qpu=0", "budget.hybrid=0", out=out)
    assert len(rows) == 4 and (rows["resumed_problems"] == 1).all()
    for row in rows.itertuples():
        assert list(row.problem_ids) == list(old.at[row.solver, "problem_ids"])
        assert row.objective == old.at[row.solver, "objective"]
    assert all(method == "GET" for method, _ in leap.requests)

    # This cell was killed while the first of its two gauges was waiting.
    spent = Ledger(out / "cloud").spent("qpu")
    pause = "solver.gauges=2", "solver.anneal_schedule=[[0,0],[5,0.4],[15,0.4],[20,1]]"
    (row,) = annealbench.run(*SMALL, "solver=qpu", *pause, out=out).itertuples()
    assert (row.status, row.resumed_problems, len(leap.problems)) == ("feasible", 1, 6)
    assert Ledger(out / "cloud").spent("qpu") == pytest.approx(
        spent + 0.95 * leap.charged, rel=0.01
    )
