"""A cell runs again exactly when code or data that it uses has changed."""

import importlib
import subprocess
import sys
from pathlib import Path

import pytest

from annealbench.bench.plan import code_version
from annealbench.bench.plan.grid import plan
from annealbench.bench.plan.overrides import parse

NOTEBOOK = """
import annealbench, dimod, functools, numba, numpy as np
READS, WEIGHTS, NAMES, UNUSED = 5, np.ones(3), {"a", "b", "c"}, 0

class Options:
    depth = 1
options = Options()

@numba.njit
def kernel(): return 7

@functools.cache
def helper(scale=2): return [WEIGHTS[i] * scale for i in range(len(NAMES))]

class Mine(annealbench.Solver):
    _hidden = 3

    @property
    def reads(self): return READS + 11

    @staticmethod
    def step(): return 13

    def solve(self, model, job):
        return dimod.RandomSampler().sample(model, self.reads + options.depth + kernel(), helper())
"""


def key_of(task="maxcut", solver="random"):
    (cell,) = plan(parse([], {"task": task, "solver": solver})).cells
    return cell.key


def notebook_key(source):
    namespace = {"__name__": "__main__"}
    exec(source, namespace)  # noqa: S102
    return key_of(solver=namespace["Mine"])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("= 5,", "= 6,"),
        ("np.ones", "np.zeros"),
        ('"c"', '"d"'),
        ("depth = 1", "depth = 2"),
        ("= Options()", "= Options(); options.depth = 4"),
        ("return 7", "return 8"),
        ("scale=2", "scale=3"),
        ("_hidden = 3", "_hidden = 4"),
        ("+ 11", "+ 12"),
        ("return 13", "return 14"),
    ],
)
def test_all_that_a_notebooks_solver_refers_to_counts(before, after):
    assert before in NOTEBOOK
    assert notebook_key(NOTEBOOK) != notebook_key(NOTEBOOK.replace(before, after))


def test_the_rest_of_a_notebook_does_not_count():
    assert notebook_key(NOTEBOOK) == notebook_key("\n\n" + NOTEBOOK.replace("}, 0", "}, 1"))


def test_a_notebooks_key_is_the_same_in_every_process():
    script = NOTEBOOK + "print(annealbench.run(task='maxcut', solver=Mine, dry_run=True).key[0])"
    command = ["env", "PYTHONHASHSEED=1", sys.executable, "-c", script]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert printed.split()[-1] == notebook_key(NOTEBOOK)


def test_code_that_cannot_be_identified_always_runs_again():
    source = NOTEBOOK.replace("= Options()", "= (n for n in range(3))")
    assert notebook_key(source) != notebook_key(source)


@pytest.mark.parametrize(
    ("top", "inside"),
    [
        ("from {0}_constants import N", "pass"),
        ("from {0}_constants import *", "pass"),
        ("import {0}_between", "pass"),
        ("", "from {0}_constants import N"),
        ("import importlib", "importlib.import_module('{0}_constants')"),
    ],
)
def test_a_constant_that_a_task_imports_counts(tmp_path, monkeypatch, top, inside):
    name = tmp_path.name
    source = f"import annealbench\n{top}\nclass Mine(annealbench.Task):\n def build(self): {inside}"
    (tmp_path / f"{name}.py").write_text(source.format(name))
    (tmp_path / f"{name}_between.py").write_text(f"from {name}_constants import N")
    monkeypatch.syspath_prepend(tmp_path)

    def key(value):
        (tmp_path / f"{name}_constants.py").write_text(f"N = {value}")
        return key_of(task=f"{name}.Mine")

    assert key(1) == key(1) != key(20)


def test_a_constant_that_a_module_read_from_elsewhere_counts(tmp_path, monkeypatch):
    (tmp_path / "from_environment.py").write_text(
        "import os, plugins, threading\nLOCK = threading.Lock()\nN = os.environ['SIZE']\n"
        "class Mine(plugins.Ring): ..."
    )
    monkeypatch.syspath_prepend(tmp_path)

    def key(size):
        monkeypatch.setenv("SIZE", size)
        importlib.reload(importlib.import_module("from_environment"))
        return key_of(task="from_environment.Mine")

    assert key("1") == key("1") != key("2")


@pytest.mark.parametrize(
    ("task", "solver", "edited", "counts"),
    [
        ("maxcut", "sa", "tasks/rbm/pictures.py", False),
        ("maxcut", "sa", "tabu.py", False),
        ("maxcut", "neal", "kernels/lanes.py", False),
        ("maxcut", "sa", "adult.npz", False),
        ("maxcut", "sa", "kernels/lanes.py", True),
        ("maxcut", "sa", "tasks/maxcut.py", True),
        ("maxcut", "sa", "penalties.py", True),
        ("maxcut", "sa", "verify.py", True),
        ("maxcut", "exact", "elimination.py", True),
        ("bnn", "sa", "adult.npz", True),
    ],
)
def test_only_the_built_in_files_that_a_cell_uses_count(monkeypatch, task, solver, edited, counts):
    before, real = key_of(task, solver), code_version.file_digest
    monkeypatch.setattr(
        code_version, "file_digest", lambda path: real(path) + "x" * Path(path).match(edited)
    )
    assert (key_of(task, solver) != before) == counts


def test_reading_a_modules_imports_repeats_none_of_its_warnings(tmp_path, recwarn):
    (path := tmp_path / "old_style.py").write_text('import dimod\nPATTERN = "\\d"\n')
    assert code_version._parsed(path, "")[0] == [("dimod", ())]
    assert not recwarn
