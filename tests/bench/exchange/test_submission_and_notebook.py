"""What leaves a store for QOBLIB, and for a notebook."""

import html
import re
from pathlib import Path

import dimod
import pandas as pd
import pytest
from exchanged import Ones

import annealbench
from annealbench.bench.exchange.qoblib import COLUMNS
from annealbench.common.errors import InputError

MODEL = "Maximize\n 3 x#1 + 2 x#2 + 2 x#3\nSubject To\n x#1 + x#2 <= 1\nBinary\n x#1 x#2 x#3\nEnd\n"
BEST = {"x#1": 1, "x#2": 0, "x#3": 1}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("submission")
    (folder / "tiny.lp").write_text(MODEL)
    task, solvers = (
        {"name": "file", "path": folder / "tiny.lp"},
        ["highs_direct", dimod.ExactSolver],
    )
    annealbench.run(task=task, solver=solvers, repeats=2, out=folder / "runs", report=False)
    annealbench.run(
        task="maxcut", solver=Ones, out=folder / "runs", report=False, **{"task.size": 6}
    )
    id = annealbench.write_instances(folder / "runs", folder).query("task == 'file'")["id"].item()
    (folder / "claims.csv").write_text(f"id,solver,seconds,objective\n{id},claim,1,5\n")
    annealbench.import_results(folder / "runs", folder / "claims.csv")
    return folder / "runs"


def test_the_columns_are_those_of_qoblibs_template(public_data):
    template = (public_data / "qoblib" / "submission_template.csv").read_text("utf-8-sig")
    assert list(COLUMNS) == template.strip().split(",")


def test_a_submission_has_a_summary_and_a_solution_for_each_setting(store, tmp_path):
    assert len(annealbench.export_qoblib(store, output=tmp_path, submitter="=Me")) == 3
    folder = tmp_path / "highs_direct_on_qcbo" / "tiny"
    summary = pd.read_csv(folder / "tiny_summary.csv", keep_default_na=False)
    assert list(summary) == list(COLUMNS)
    expected = {"Problem": "tiny", "Submitter": "'=Me", "Best Objective Value": 5}
    expected |= {"Optimality Bound": 5, "# Binary Variables": 3, "# Non-Zero Coefficients": 5}
    expected |= {"# Runs": 2, "# Feasible Runs": 2, "# Successful Runs": 2, "QPU Runtime": "N/A"}
    assert summary.iloc[0][list(expected)].to_dict() == expected
    solution = (folder / "tiny_solution.sol").read_text()
    assert solution == "# Objective value = 5\nx#1 1\nx#2 0\nx#3 1\n"

    unproven = next(tmp_path.glob("ExactSolver*/tiny/*.csv"))
    assert pd.read_csv(unproven, keep_default_na=False)["Optimality Bound"][0] == "N/A"


def test_a_rows_best_solution_is_one_call_away(store):
    rows = annealbench.load_results(store).drop_duplicates("solver").set_index("solver", drop=False)
    assert annealbench.best_solution(store, rows.loc["ExactSolver"]) == BEST
    with pytest.raises(InputError, match="imported without samples"):
        annealbench.best_solution(store, rows.loc["claim"])


@pytest.mark.slow
def test_a_report_shows_itself_and_hands_out_its_figures(store):
    report = annealbench.report(store)
    assert isinstance(report, Path)
    assert report == store / "report.html"
    assert report.parent._repr_html_() is None
    framed = html.unescape(
        re.fullmatch(r'<iframe .*srcdoc="([^"]*)"></iframe>', report._repr_html_())[1]
    )
    assert framed.endswith(report.read_text().partition("<head>")[2])
    assert "claim on qubo (imported, unverified)" in framed
    assert "the results were obtained elsewhere" in framed
    assert "more than one kind of processor" not in framed

    assert report.figures
    for name in report.figures:
        assert report.figure(name).axes
    assert report.figure(name)._repr_png_().startswith(b"\x89PNG")
    assert len(report.data(report.figures[0]))
    with pytest.raises(InputError, match="it has: "):
        report.figure("nothing")
