"""Ctrl-C, while a problem waits in the stand-in."""

import os
import signal
import subprocess
import threading
import time

import dimod
import pytest
from command import COMMAND
from leap import DROP

import annealbench
from annealbench.formulations import Problem
from annealbench.solvers.base import Account, Job
from annealbench.solvers.quantum.cloud import service
from annealbench.solvers.quantum.cloud.hybrid import HybridBqm
from annealbench.solvers.quantum.cloud.ledger import Ledger

SMALL = ["task=maxcut", "task.size=6", "reference_limit=0", "report=false"]


def solve(folder):
    solver, job = HybridBqm(), Job(account=Account(folder, "call", {"hybrid": 100}))
    return solver.solve(solver.prepare(Problem(dimod.generators.ran_r(1, 3, seed=0))), job)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def interrupt(leap, folder):
    """Once the client has asked about its problem."""

    def press():
        wait_until(lambda: ("GET", "/problems/") in leap.requests)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    leap.holding = True
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        threading.Thread(target=press).start()
        solve(folder)
    signal.signal(signal.SIGINT, usual)
    leap.holding = False
    return Ledger(folder).spent("hybrid")


@pytest.mark.parametrize(
    ("running", "faults", "on_the_bill", "problems_in_the_end"),
    [(None, [], 0, 2), ("COMPLETED", [], 3, 1), ("CANCELLED", [], 3.15, 2), (None, [403], 3.15, 1)],
)
def test_only_what_never_ran_leaves_the_bill(
    leap, tmp_path, running, faults, on_the_bill, problems_in_the_end
):
    leap.running = running
    leap.faults["cancel"].extend(faults)
    assert interrupt(leap, tmp_path) == pytest.approx(on_the_bill)
    assert leap.charged == (3 if on_the_bill else 0)
    assert solve(tmp_path).samples and len(leap.problems) == problems_in_the_end


def test_a_problem_whose_id_never_came_back_is_cancelled_too(leap, tmp_path, monkeypatch):
    monkeypatch.setattr(service, "ARRIVAL_S", 3.0)
    leap.faults["accepted"].append(DROP)
    leap.unlisted_s = 0.5
    assert interrupt(leap, tmp_path) == 0 == leap.charged and len(leap.problems) == 1


@pytest.mark.slow
@pytest.mark.parametrize("spread", [["workers=2"], ["hydra/launcher=joblib", "shards=2"]])
def test_a_run_cancels_its_own_problems_and_resumes(leap, tmp_path, spread):
    arguments = *SMALL, "solver=qpu", "repeats=2", f"out={tmp_path}"
    leap.holding = True
    with subprocess.Popen(
        [*COMMAND, "run", *arguments, *spread],
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
    ) as process:
        wait_until(lambda: len(leap.problems) == 2 or process.poll() is not None)
        Ledger(tmp_path / "cloud").reserve("another-run", "hybrid", 3, {"hybrid": 3})
        os.killpg(process.pid, signal.SIGINT)
    assert process.returncode == 130
    assert [leap.status(each)["status"] for each in leap.problems] == ["CANCELLED"] * 2
    ledger = Ledger(tmp_path / "cloud")
    assert (ledger.spent("qpu"), ledger.spent("hybrid")) == pytest.approx((0, 3))
    leap.holding = False
    assert list(annealbench.run(*arguments, "workers=1")["status"]) == ["feasible"] * 2
    assert ledger.spent("qpu") == pytest.approx(leap.charged)
