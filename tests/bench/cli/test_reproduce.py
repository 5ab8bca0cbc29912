"""`annealbench reproduce`, and the rule for its verdicts."""

import os

import pandas as pd
import pytest
from command import annealbench as command
from leap import Leap

import annealbench
from annealbench.bench.cli.reproduce import cells_of
from annealbench.bench.plan.catalogue import catalogue
from annealbench.bench.plan.options import Budget
from annealbench.reports.inputs import ReportInput
from annealbench.reports.papers import ITEMS, select
from annealbench.reports.papers.item import Claim, Shown
from annealbench.reports.papers.page import judge
from annealbench.reports.papers.results import every, within

FREE = Budget(qpu=0, hybrid=0)


@pytest.fixture
def leap(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("DWAVE_")]:
        monkeypatch.delenv(name)
    (empty := tmp_path / "empty.conf").touch()
    monkeypatch.setenv("DWAVE_CONFIG_FILE", str(empty))
    with Leap() as server:
        for name, value in server.environment().items():
            monkeypatch.setenv(name, value)
        yield server
        server.shutdown()


def claim(holds, solver=None, timing="measured"):
    rows = solver and pd.DataFrame({"solver": [solver], "timing": [timing]})
    return Claim("what", "1", "2", "criterion", holds, "why", hardware=rows)


def test_only_the_real_machine_can_reproduce_what_was_measured_on_one():
    for holds in (True, False, None):
        assert claim(holds, "qpu_emulator", "modelled").verdict == "needs hardware"
        assert claim(holds, "exact").verdict == "needs hardware"
    assert claim(False, "qpu_emulator", "modelled").reason == "The emulator misses the criterion."
    for solver in (None, "qpu", "hybrid_cqm"):
        verdicts = [claim(holds, solver).verdict for holds in (True, False, None)]
        assert verdicts == ["reproduced", "differs", "no result"]


def test_an_item_is_reproduced_only_if_every_claim_is():
    assert Shown([claim(True), claim(True)]).verdict == "reproduced"
    assert Shown([claim(True), claim(True, "exact")]).verdict == "needs hardware"
    assert Shown([claim(True, "exact"), claim(False)]).verdict == "differs"


def test_a_criterion_never_holds_for_want_of_rows():
    assert every([]) is every([True, None]) is within(0.5, pd.Series([float("nan")])) is None
    assert every([None, False]) is within(0.5, pd.Series([0.6, 0.7])) is False


def test_every_figure_and_table_has_a_name():
    names = [f"fig6.{n}" for n in range(3, 22)] + [f"table6.{n}" for n in (1, 2, 3)]
    assert all(len(select([name])) == 1 for name in [*names, "fig5.1", "Fig5.3", "sec3.1"])
    assert select(["thesis"]) + select(["slides"]) == select([]) == ITEMS


def test_an_item_needs_only_its_own_cells():
    (item,) = select(["fig6.18"])
    cells = cells_of(item, False, FREE)
    assert {cell.solver.name for cell in cells} == {"highs"} and len(cells) == 2 * 2 * 3 * 10
    assert len(cells_of(select(["fig6.3"])[0], False, FREE)) == 1


def test_a_token_alone_brings_in_no_paid_solver(leap):
    for item in ITEMS:
        assert item.experiment in (None, *catalogue("experiment"))
        cells = cells_of(item, True, FREE)
        assert bool(cells) == bool(item.experiment)
        assert not any(cell.solver.plugin.paid for cell in cells)
    assert not leap.requests


@pytest.mark.parametrize(
    ("budget", "paid"), [({"qpu": 1, "hybrid": 0}, "qpu"), ({"qpu": 0, "hybrid": 1}, "hybrid_cqm")]
)
def test_each_budget_brings_in_its_own_solver_only(leap, budget, paid):
    items = select(["fig6.5", "canada"])
    cells = [cell for item in items for cell in cells_of(item, True, Budget(**budget))]
    assert {cell.solver.name for cell in cells if cell.solver.plugin.paid} == {paid}


def test_an_item_without_rows_has_no_result_and_spares_the_others():
    items, nothing = select(["sec3.2", "boltzmann"]), pd.DataFrame({"cell": [], "solver": []})
    judged = judge(items, {item.name: () for item in items}, ReportInput(nothing), list)
    assert [each.shown.verdict for each in judged] == ["no result", "reproduced"]


def test_an_unknown_item_lists_the_names(tmp_path):
    done = command("reproduce", "fig6.22", status=2, cwd=tmp_path)
    assert "fig6.21" in done.stderr and "slides" in done.stderr and not any(tmp_path.iterdir())


@pytest.mark.slow
def test_items_run_resume_and_end_with_their_page(tmp_path):
    arguments = "reproduce", "sec3.1", "fig6.5", "fig5.3", "--quick", "--out", tmp_path
    lines = command(*arguments).stdout.splitlines()
    assert lines[-1] == f"Report: {tmp_path / 'report.html'}"
    starts = [line.split()[:2] for line in lines]
    assert ["sec3.1", "differs"] in starts and ["fig5.3", "reproduced"] in starts
    assert ["fig6.5", "needs"] in starts  # hardware
    page = (tmp_path / "report.html").read_text()
    assert "8 of 16 energies agree" in page and page.count("<img") == 2 and "quick run" in page
    assert ", 0 to run" in command(*arguments).stderr


@pytest.mark.slow
def test_only_a_budget_that_suffices_sends_anything(leap, tmp_path):
    arguments = "reproduce", "exactly_one", "--out", tmp_path / "out"
    refused = command(*arguments, "--qpu-budget", 0.001, status=2, env=os.environ)
    assert "--qpu-budget=" in refused.stderr and not leap.problems

    done = command(*arguments, "--qpu-budget", 1, env=os.environ)
    assert "exactly_one: reproduced." in done.stdout and len(leap.problems) == 1
    assert list(annealbench.load_results(tmp_path / "out")["solver"]) == ["qpu"]
