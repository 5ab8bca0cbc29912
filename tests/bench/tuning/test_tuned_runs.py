import json
import shutil

import dimod
import pytest
from plugins import FromFile, Knapsack, Ring
from tunable import Bowl

import annealbench
from annealbench.bench.plan.grid import plan
from annealbench.bench.plan.overrides import parse
from annealbench.bench.store.folder import Store
from annealbench.bench.tuning.searches import plan_searches
from annealbench.common.errors import InputError
from annealbench.formulations.problem import Problem
from annealbench.solvers.base import Job

QUICK = {"tune": True, "workers": 1, "report": False, "reference_limit": 0}
RINGS = {"task": {"name": Ring, "size": [5, 9], "instances": 2}, "solver": Bowl, **QUICK}


def trials(folder):
    return list(Store(folder / "tuning").rows())


def free(*overrides, **keys):
    grid = plan(parse(overrides, {"task": "bnn", "tune": True} | keys))
    return [list(search.ranges) for search in plan_searches(grid.cells, grid.options)[0]]


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tuned")
    return folder, annealbench.run(**RINGS, out=folder)


def test_each_size_gets_its_own_values_under_one_setting(tuned):
    folder, rows = tuned
    assert (rows["solver.effort"] / (1000 * rows["task.size"])).between(0.6, 1.6).all()
    assert set(rows["solver.care"]) == {2}
    assert set(rows["setting"]) == {"Bowl on qubo (tuned)"}
    assert len(annealbench.load_results(folder)) == len(rows) == 4
    record = json.loads(rows["tuning"][0])
    places = {name: found["place"] for name, found in record["parameters"].items()}
    assert places == {"effort": "inside", "care": "limit"}


def test_no_timed_model_is_tuned_on(tuned):
    folder, _ = tuned
    timed = {row["model_digest"] for row in Store(folder).rows()}
    assert trials(folder) and timed.isdisjoint(row["model_digest"] for row in trials(folder))


def test_the_same_command_runs_nothing(tuned, capsys):
    folder, rows = tuned
    before = sorted(folder.rglob("*"))
    assert annealbench.run(**RINGS, out=folder)["key"].equals(rows["key"])
    assert annealbench.run(**RINGS, out=folder, dry_run=True).empty
    assert sorted(folder.rglob("*")) == before


@pytest.mark.slow
@pytest.mark.parametrize("launcher", [[], ["hydra/launcher=joblib", "shards=2"]])
def test_an_interrupted_tuning_repeats_no_trial(tuned, tmp_path, launcher):
    folder, rows = tuned
    shutil.copytree(folder / "tuning", tmp_path / "tuning", ignore=lambda *_: ["choices"])
    (file,) = (tmp_path / "tuning/rows").iterdir()
    file.write_text("".join(file.read_text().splitlines(keepends=True)[:40]))
    assert annealbench.run(*launcher, **RINGS, out=tmp_path)["key"].equals(rows["key"])
    assert len(trials(tmp_path)) == len(trials(folder))


@pytest.mark.slow
def test_a_tuned_row_replays_and_is_reported(tuned):
    folder, rows = tuned
    assert annealbench.replay(rows.iloc[0])["key"] == rows["key"][0]
    page = annealbench.report(folder).read_text()
    assert f"effort = {rows['solver.effort'][0]:,}" in page and "at its limit" in page


def test_a_dry_run_counts_the_tuning_and_leaves_no_trace(tmp_path, capsys):
    assert len(annealbench.run(**RINGS, tune_limit=7, dry_run=True, out=tmp_path / "out")) == 4
    assert "2 to tune in at most 14 s" in capsys.readouterr().out
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_the_tuning_time_is_kept(tmp_path, capsys):
    rows = annealbench.run(task=Ring, solver=Bowl, tune_limit=0.025, out=tmp_path, **QUICK)
    assert 0.015 < sum(row["wall_s"] for row in trials(tmp_path)) <= 0.025
    assert "effort and care at the edge" in capsys.readouterr().err
    assert json.loads(rows["tuning"][0])["note"] == "the tuning time ran out"


@pytest.mark.slow
def test_a_task_with_one_instance_is_not_tuned_and_says_so(tmp_path, capsys):
    rows = annealbench.run(task=Knapsack, solver=Bowl, out=tmp_path, **QUICK)
    assert rows.loc[0, ["setting", "solver.effort"]].tolist() == ["Bowl on qubo (not tuned)", 40]
    assert not trials(tmp_path)
    assert "no instance other than those timed" in capsys.readouterr().err


@pytest.mark.slow
def test_files_are_tuned_on_other_files(tmp_path):
    for name, bias in ("a", 1), ("b", 2), ("other", 3):
        (tmp_path / name).write_text(str(bias))
    task = {"name": FromFile, "path": [tmp_path / "a", tmp_path / "b"]}
    keys = {"task": task, "solver": Bowl, "out": tmp_path / "out", **QUICK}
    with pytest.raises(InputError, match="is timed"):
        annealbench.run(tune_on=tmp_path / "b", **keys)
    rows = annealbench.run(tune_on=tmp_path / "other", **keys)
    assert rows["solver.effort"].between(600, 1600).all() and rows["tuning"].nunique() == 1
    assert {row["instance"].split()[0] for row in trials(tmp_path / "out")} == {"other"}


@pytest.mark.slow
def test_instances_that_cannot_be_embedded_are_tried_once(tmp_path, capsys):
    tiny = {"name": "equbo", "topology": "chimera", "topology_size": 1, "embedder": "clique"}
    annealbench.run("task.size=9", task=Ring, solver=Bowl, formulation=tiny, out=tmp_path, **QUICK)
    assert [row["status"] for row in trials(tmp_path)] == ["not_embeddable"] * 6
    assert "no trial found a feasible answer" in capsys.readouterr().err


def test_what_the_user_fixed_is_not_tuned():
    penalty, chains = "formulation.penalty_scale", "formulation.chain_scale"
    assert free(solver=Bowl) == [["effort", "care", penalty]]
    assert free("solver.effort=40", "formulation.penalty=9", solver=Bowl) == [["care"]]
    assert free("formulation=equbo", "formulation.penalty_scale=1", solver=Bowl)[0][2:] == [chains]
    assert chains not in free("formulation=equbo", "formulation.chain_strength=2", solver=Bowl)[0]
    schedule = "solver.anneal_schedule=[[0,0],[9,1]]"
    assert free("solver=qpu_emulator", schedule) == [[chains, penalty]]
    assert free("solver=highs,exact") == []


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"task.seed": 10**9}, "kept for tuning"),
        ({"tune_on": "x"}, "no task here reads"),
        ({"solver": type("Typo", (Bowl,), {"ranges": lambda _: {"efort": 1}})}, "mean 'effort'"),
    ],
)
def test_mistakes_are_refused_before_any_work(keys, message):
    with pytest.raises(InputError, match=message):
        free(**{"solver": Bowl} | keys)


@pytest.mark.parametrize("solver", ["sa", "sqa", "tempering", "neal"])
def test_fixed_temperatures_are_not_scaled_and_derived_ones_are(solver):
    assert "beta_scale" in free(solver=solver)[0]
    assert "beta_scale" not in free("solver.beta_range=[1,2]", solver=solver)[0]
    glass = dimod.generators.ran_r(1, 30, seed=0)

    def mean_energy(scale):
        keys = {"solver": solver, "solver.beta_scale": scale, "solver.num_sweeps": 30}
        sampler = plan(parse([], keys)).cells[0].solver.plugin.with_reads(64)
        return sampler.solve(sampler.prepare(Problem(glass)), Job()).samples.record.energy.mean()

    assert mean_energy(1) < mean_energy(1e-4) - 1


@pytest.mark.slow
def test_a_solver_is_not_called_tuned_if_nothing_was_chosen(tmp_path, capsys):
    rows = annealbench.run(task=Ring, solver=Bowl, tune_limit=1e-6, out=tmp_path, **QUICK)
    assert not json.loads(rows["tuning"][0])["parameters"]
    assert rows["setting"][0] == "Bowl on qubo (not tuned)"
    assert "keeps its defaults" in capsys.readouterr().err
