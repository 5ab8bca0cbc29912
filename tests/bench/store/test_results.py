"""Loading stores: whose claim stands, and which rows may be pooled."""

import dimod
import pytest
from made_up_results import proven, sampled, write_store
from plugins import Guess, Ring

import annealbench as ab
from annealbench.bench import terminal
from annealbench.bench.plan.identity import model_digest
from annealbench.reports.statistics.ranking import rank
from annealbench.reports.statistics.trials import trials
from annealbench.solvers import Result


def loaded(folder, *rows):
    return ab.load_results(write_store(folder, rows))


@pytest.mark.parametrize(
    ("given", "kind"), [(10, "planted"), (10, "best_known"), (None, "best_seen")]
)
def test_a_false_claim_of_optimal_is_the_claimants_error(tmp_path, given, kind):
    truth = {"given_reference": given, "given_reference_kind": kind if given else None}
    rows = loaded(tmp_path, proven("liar", objective=12, **truth), sampled("honest", **truth))
    assert rows.set_index("solver")["status"].to_dict() == {"honest": "feasible", "liar": "error"}
    assert set(zip(rows["reference"], rows["reference_kind"], strict=True)) == {(10, kind)}


def test_a_planted_optimum_alone_refutes_a_claim(tmp_path):
    rows = loaded(tmp_path, proven("liar", objective=12, given_reference_kind="planted"))
    assert rows.loc[0, ["status", "reference", "distance"]].tolist() == ["error", 10, 2]


def test_facts_cannot_replace_verified_columns():
    claims = {"objective": -999, "feasible": False, "best_reads": 999, "bound": 5, "variables": 1}

    class Boastful(Guess):
        def solve(self, model, job):
            return Result(super().solve(model, job), facts=claims | {"mine": 3})

    row, honest = ab.solve(Ring(), Boastful), ab.solve(Ring(), Guess)
    assert {name: row.get(name) for name in claims} == {name: honest.get(name) for name in claims}
    assert (row["reported_objective"], row["mine"]) == (-999, 3)


@pytest.mark.parametrize("name", ["penalty", "seed", "time_limit"])
def test_parameters_of_one_name_are_told_apart(tmp_path, name):
    form = {"formulation_parameters": '{"penalty":null}'}
    rows = loaded(tmp_path, *(sampled("mine", parameters={name: n}, **form) for n in (1, 2)))
    assert rows["setting"].nunique() == 2


def test_values_that_read_alike_are_told_apart(tmp_path):
    rows = loaded(tmp_path, *(sampled("mine", parameters={"file": f"/{d}/x"}) for d in "ab"))
    assert rows["setting"].nunique() == 2


def test_each_device_is_a_setting_and_the_report_names_it(tmp_path):
    rows = loaded(tmp_path, sampled("qpu", 0, device="Alpha"), sampled("qpu", 1, device="Beta"))
    assert list(rows["setting"]) == ["qpu on qubo device=Alpha", "qpu on qubo device=Beta"]
    alone = write_store(tmp_path / "one", [sampled("qpu", device="Gamma")])
    assert "Gamma" in ab.report(alone).read_text()


@pytest.mark.parametrize("stored", [True, False], ids=["now", "release 0.1.0"])
def test_two_versions_in_two_stores_are_two_settings(tmp_path, stored):
    def store(name):
        changed = sampled("mine", key=name * 20) | ({"solver_revision": name} if stored else {})
        return write_store(tmp_path / name, [changed, sampled("same")])

    rows = ab.load_results(store("a"), store("b"))
    names = [setting.partition(":")[0] for setting in rows["setting"]]
    assert names == ["mine on qubo version=a", "mine on qubo version=b", "same on qubo"]


def test_a_partly_rerun_solver_is_not_pooled_with_its_old_version(tmp_path):
    rows = loaded(tmp_path, *(sampled("mine", n, solver_revision=str(n)) for n in (1, 2)))
    assert rows["setting"].nunique() == 2


def test_the_digest_covers_domains_and_soft_weights():
    def digest(kind="INTEGER", upper=1, weight=None):
        cqm = dimod.ConstrainedQuadraticModel()
        cqm.add_variable(kind, "x", lower_bound=0, upper_bound=upper)
        cqm.add_constraint_from_iterable([("x", 1)], "<=", 5, weight=weight)
        return model_digest(cqm)

    assert len({digest(), digest(), digest(upper=2), digest("REAL"), digest(weight=2)}) == 4
    assert len({model_digest(dimod.BQM({0: 1}, {}, 0, kind)) for kind in ("SPIN", "BINARY")}) == 2


def test_the_terminal_gives_the_reports_median(tmp_path):
    solved = [sampled("mine", n, successes=100, seconds=100 * (n + 1)) for n in range(3)]
    rows = loaded(tmp_path, *solved, *(sampled("mine", n, 0, 1e-6) for n in (3, 4)))
    with terminal.out.capture() as printed:
        terminal.print_summary(rows)
    median = terminal.duration(rank(trials(rows))["tts_s"][0])
    assert printed.get().split()[-2:] == median.split()
