import csv
import json

import dimod
import pytest
from command import annealbench

from annealbench import solve
from annealbench.bench.cli.solve_file import SolveRequest, solve_file
from annealbench.bench.cli.solve_output import answer
from annealbench.formulations import InputError

SQUARE = "4 4\n1 2 1\n2 3 1\n3 4 1\n4 1 1.5\n"
STRICT = """
import dimod

class Strict(dimod.ExactSolver):
    def sample(self, bqm, step, word, pair):
        assert (step, word, pair) == (0.001, "no", [0.01, 3])
        return super().sample(bqm)
"""
NOISY = """
import ctypes, os, dimod
from annealbench.solvers import Solver

class Noisy(Solver):
    fail: bool = False

    def solve(self, model, job):
        print("from Python")
        ctypes.CDLL(None).puts(b"from C")
        os.system("echo from a child")
        assert not self.fail, "on purpose"
        return dimod.ExactSolver().sample(model)
"""


@pytest.fixture
def square(tmp_path):
    (tmp_path / "noisy.py").write_text(NOISY)
    (tmp_path / "square").write_text(SQUARE)
    return tmp_path / "square"


def test_json_is_alone_on_standard_output(square):
    arguments = "solve square --solver noisy.Noisy --json --output out.json --best-known 5"
    done = annealbench(*arguments.split(), cwd=square.parent, env={"PYTHONUNBUFFERED": ""})
    result = json.loads(done.stdout)
    assert result == json.loads((square.parent / "out.json").read_text())
    assert all(f"from {origin}" in done.stderr for origin in ("Python", "C", "a child"))
    assert "MaxCut graph (assumed" in done.stderr
    expected = {"objective": 4.5, "sense": "max", "status": "feasible", "feasible": True}
    assert result.items() >= (expected | {"distance": 0.5}).items()
    sides = result["solution"]
    assert sides["1"] == sides["3"] == 1 - sides["2"] == 1 - sides["4"]


def test_a_failing_solver_exits_with_1_and_bad_input_with_2(square):
    arguments = "solve square --solver noisy.Noisy fail=true --json"
    done = annealbench(*arguments.split(), cwd=square.parent, status=1)
    assert json.loads(done.stdout)["status"] == "error"
    square.write_text(SQUARE[:-6])
    done = annealbench("solve", square, "--json", status=2)
    assert "line 5" in done.stderr
    assert not done.stdout


def test_a_small_constrained_file_loads_no_heavy_library(tmp_path):
    (path := tmp_path / "m.lp").write_text("Max\n x + 2 y\nst\n x + y <= 1\nBin\n x y\nEnd")
    done = annealbench("solve", path, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "optimal" in done.stdout
    assert "x=0, y=1" in done.stdout
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert imported & {"highspy", "pandas", "hydra", "pyomo", "numba"} == {"highspy"}


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"solver": "sa", "settings": ["num_reeds=3"]}, "num_reads"),
        ({"settings": ["num_reads=3"]}, "--solver"),
        ({"settings": ["other.txt"]}, "several files"),
        ({"solver": "sa", "settings": ["num_reads=3,4"]}, "sweep"),
        ({"solver": "sa", "settings": ["num_reads="]}, "no value"),
        ({"sense": "up"}, "min or max"),
        ({"format": "spreadsheet"}, "rudy"),
        ({"instance": 0}, "greater than 0"),
        ({"instance": 2}, "no instance 2"),
        ({"colours": 2, "sense": "max"}, "does not apply"),
        ({"limits": {"time_limit": -1}}, "time_limit"),
    ],
)
def test_bad_options_name_their_cause(square, given, cause):
    with pytest.raises(InputError, match=cause):
        solve_file(SolveRequest(square, **given))


def test_options_reach_the_solver(square):
    assert solve_file(SolveRequest(square))["status"] == "optimal"
    assert solve_file(SolveRequest(square, sense="min"))["objective"] == 0
    timed = {"time_limit": 30}
    assert (
        solve_file(SolveRequest(square, "sa", settings=["num_reads=7"], limits=timed))["reads"] == 7
    )


def test_an_infeasible_model_is_a_result(tmp_path):
    (path := tmp_path / "m.lp").write_text("Min\n x\nst\n x + y >= 3\nBin\n x y\nEnd")
    row = solve_file(SolveRequest(path))
    assert (row["status"], row["feasible"], row["solution"]) == ("infeasible", False, {})


def test_a_graph_is_coloured(tmp_path):
    (path := tmp_path / "triangle.col").write_text("p edge 3 3\ne 1 2\ne 2 3\ne 1 3\n")
    assert solve_file(SolveRequest(path))["objective"] == 3
    assert not solve_file(SolveRequest(path, colours=2))["feasible"]


@pytest.mark.slow
def test_the_defaults_reach_every_published_value(public_data):
    with (public_data / "best_known.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["file"].startswith(("orlib", "qplib"))]
    assert len(rows) > 50
    for row in rows:
        collection = row["file"].startswith("orlib/bqp")
        given = SolveRequest(
            public_data / row["file"],
            instance=int(row["instance"].split(".")[1]) if collection else None,
            sense=row["sense"] if row["file"].endswith(".qubo") else None,
        )
        found = solve_file(given)
        assert found["feasible"], row
        assert (found["sense"], found["objective"]) == (row["sense"], float(row["value"])), row


def test_parameters_are_read_as_run_reads_them(square):
    (square.parent / "strict.py").write_text(STRICT)
    arguments = "solve square --solver strict.Strict step=1e-3 word=no pair=[1e-2,3]"
    annealbench(*arguments.split(), cwd=square.parent)


@pytest.mark.parametrize("solver", [None, "exact", "highs_direct"])
def test_a_proof_of_infeasibility_comes_with_no_answer(tmp_path, capfd, solver):
    (path := tmp_path / "m.lp").write_text("Max\n x\nst\n x + y >= 2\n x + y <= 1\nBin\n x y\nEnd")
    for as_json in (False, True):
        answer(lambda: solve_file(SolveRequest(path, solver)), as_json, None)
    *lines, saved = capfd.readouterr().out.splitlines()
    assert [line.split()[0] for line in lines] == ["status", "solver"]
    expected = {"status": "infeasible", "objective": None, "solution": {}}
    assert json.loads(saved).items() >= expected.items()


@pytest.mark.parametrize("error", [MemoryError, TimeoutError, AssertionError])
def test_an_error_without_words_is_named(capfd, error):
    def fail():
        raise error

    answer(fail, True, None)
    assert json.loads(capfd.readouterr().out)["message"].startswith(error.__name__)


def test_labels_that_are_spelt_alike_stay_apart(capfd):
    model = dimod.BQM({1: -1, "1": 1}, {}, 0, "BINARY")
    answer(lambda: solve(model, "exact"), True, None)
    assert json.loads(capfd.readouterr().out)["solution"] == {"1": 1, "'1'": 0}
