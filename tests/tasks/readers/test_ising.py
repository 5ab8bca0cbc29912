"""Lists of couplings, bqpjson and dimod's quadratic models, and how a format is guessed."""

import itertools
import json

import dimod
import numpy as np
import pytest
from dimod.serialization import coo

from annealbench.bench.cli.solve_file import SolveRequest, solve_file
from annealbench.formulations import InputError
from annealbench.tasks.file import File
from annealbench.tasks.readers.formats import guess_format

ENTRIES = [(0, 0, 0.5), (0, 1, -3), (2, 1, 2), (0, 2, 1.25), (2, 2, -1)]
SPINS = np.array(list(itertools.product([-1, 1], repeat=3)))


def energies(states):
    return sum(w * states[:, i] * (1 if i == j else states[:, j]) for i, j, w in ENTRIES)


def listed(base, separator=" "):
    return "".join(f"{i + base}{separator}{j + base}{separator}{w}\n" for i, j, w in ENTRIES)


@pytest.fixture
def saved(tmp_path):
    def save(text, name="model.txt"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return save


def assert_means(task, states, expected):
    assert task.score(states).objective == pytest.approx(expected)
    assert task.score(states).feasible.all()
    sign = 1 if task.sense == "min" else -1
    assert sign * task.model.energies((states, range(3))) == pytest.approx(expected)


@pytest.mark.parametrize("base", [0, 1])
@pytest.mark.parametrize("separator", [" ", "\t", '","'])
@pytest.mark.parametrize("top", ["", "#\n", "3 5\n", "3 3\n", "Glass\ni,j,J\n", "2048 5\n"])
def test_every_layout_of_couplings(saved, top, separator, base):
    task = File(path=saved(top + listed(base, separator)), format="ising")
    assert_means(task, SPINS, energies(SPINS))
    assert list(task.solution(SPINS[0])) == [base, base + 1, base + 2]
    assert "Σ J·s·s + Σ h·s" in task.notes()[1]


def test_the_flipped_sign_leaves_the_offset_and_the_sense(saved):
    path = saved("# offset : 7\n# sense : max\n" + listed(1), "model.ising")
    assert_means(File(path=path), SPINS, 7 + energies(SPINS))
    assert_means(File(path=path, flip_sign=True), SPINS, 7 - energies(SPINS))
    row = solve_file(SolveRequest(path, flip_sign=True))
    assert (row["sense"], row["objective"]) == ("max", 7 - energies(SPINS).min())
    with pytest.raises(InputError, match="is for the format ising"):
        File(path=saved("2 1\n1 2 1\n"), flip_sign=True).expand()


def test_a_qbsolv_file_may_state_its_sense(saved):
    task = File(path=saved("c sense : max\nc offset : 7\np qubo 0 3 2 3\n" + listed(0)))
    assert task.sense == "max"
    assert_means(task, SPINS.clip(0), 7 + energies(SPINS.clip(0)))


@pytest.mark.parametrize("vartype", ["SPIN", "BINARY"])
def test_what_dimod_writes_as_coo(saved, vartype):
    bqm = dimod.generators.ran_r(9, 3, seed=1).change_vartype(vartype, inplace=False)
    bqm.offset, states = 0, SPINS if vartype == "SPIN" else SPINS.clip(0)
    task = File(path=saved(coo.dumps(bqm, vartype_header=True)))
    assert_means(task, states, bqm.energies((states, range(3))))


def bqpjson(**changes):
    ids = [4, 9, 2]
    linear = [{"id": ids[i], "coeff": w} for i, j, w in ENTRIES if i == j]
    pairs = [{"id_tail": ids[i], "id_head": ids[j], "coeff": w} for i, j, w in ENTRIES if i != j]
    document = {"variable_ids": ids, "variable_domain": "spin", "scale": 2, "offset": 7}
    return json.dumps(document | {"linear_terms": linear, "quadratic_terms": pairs} | changes)


@pytest.mark.parametrize(("domain", "states"), [("spin", SPINS), ("boolean", SPINS.clip(0))])
def test_bqpjson(saved, domain, states):
    task = File(path=saved(bqpjson(variable_domain=domain), "model.json"))
    assert_means(task, states, 2 * (7 + energies(states)))
    assert list(task.solution(states[0])) == [4, 9, 2]


def test_a_quadratic_model_keeps_its_kinds_of_variable(tmp_path):
    n, s = dimod.Integer("n", lower_bound=-2, upper_bound=5), dimod.Spin("s")
    with (n * n - 5 * n + n * s + 1).to_file() as file:
        (tmp_path / "model").write_bytes(file.read())
    row = solve_file(SolveRequest(tmp_path / "model"))
    assert (row["objective"], row["solution"]) == (-8, {"n": 3, "s": -1})


@pytest.mark.parametrize(
    ("format", "text", "cause"),
    [
        ("ising", "3 9\n" + listed(1), "line 1: the header promises 9 entries"),
        ("ising", "2 5\n" + listed(0), "run from 0 to 2"),
        ("ising", "0 1 2\n1 2 0,5\n", "line 2: expected 3 numbers"),
        ("ising", "0 1 2\n1 0 2\n", "both directions"),
        ("ising", "0 -1 2\n", "index -1"),
        ("ising", "# nothing\n", "ends before"),
        ("bqpjson", bqpjson(variable_ids=[4, 9]), "lacks the variable 2"),
        ("bqpjson", bqpjson(variable_domain="real"), "spin or boolean"),
        ("bqpjson", bqpjson(offset=None), "nan is not a finite"),
        ("bqpjson", bqpjson()[:-9], "not a whole bqpjson"),
        (None, "3 5\n" + listed(1), r"(?s)guessed to be rudy.*ising.*biqmac.*orlib.*qoblib"),
        (None, listed(0), r"could fit:\s+ising"),
        (None, "i,j,J\r\n" + listed(0), r"could fit:\s+ising"),
        (None, "2\n1 2\n", r"(?s)guessed to be orlib.*qaplib"),
    ],
)
def test_a_refusal_names_its_cause_and_any_guess(saved, format, text, cause):
    with pytest.raises(InputError, match=cause):
        File(path=saved(text), format=format).expand()


@pytest.mark.parametrize(
    ("name", "text", "format"),
    [
        ("a.dat", "3\n\n0 1 2\n1 0 1\n2 1 0\n\n0 5 2\n5 0 3\n2 3 0\n", "qaplib"),
        ("a.txt", "1\n2 1 0\n5 6\n1 2\n2\n", "knapsack"),
        ("a.txt", "1\n2 1\n1 2 3\n", "orlib"),
        ("a", "c x\np edge 2 1\ne 1 2\n", "col"),
        ("a.GPH", "p edge 2 1\ne 1 2\n", "gph"),
        ("a", "NAME: a\nTYPE : TSP\n", "tsplib"),
        ("a", "p cnf 2 1\n1 -2 0\n", "cnf"),
        ("a", "h 1 -2 0\n3 1 0\n", "wcnf"),
        ("a", "NAME a\nROWS\n N cost\n", "mps"),
        ("a", "\\* a *\\\nMinimize\n x\nEnd", "lp"),
    ],
)
def test_the_name_or_the_first_lines_tell_the_format(saved, name, text, format):
    assert guess_format(saved(text, name)) == format
