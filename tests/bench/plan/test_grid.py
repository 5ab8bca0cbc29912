import numpy as np
import pytest

from annealbench.bench.execute.pool import usable_memory
from annealbench.bench.plan.grid import plan
from annealbench.bench.plan.overrides import parse
from annealbench.formulations import InputError

EXPERIMENT = """\
# @package _global_
title: Mine
time_limit: 5
tasks:
  - {name: plugins.Ring, size: [4, 6], instances: 2}
  - {name: plugins.Knapsack, solvers: [highs]}
solvers:
  - {name: neal, num_reads: [1, 2], beta_range: [1, 2], formulation: [qubo, equbo]}
  - random
"""


@pytest.fixture
def cells(tmp_path):
    for group, name, text in [
        ("experiment", "mine", EXPERIMENT),
        ("experiment", "headless", EXPERIMENT.partition("\n")[2]),
        ("experiment", "longer", "# @package _global_\ndefaults: [mine, _self_]\nrepeats: 2\n"),
        ("solver", "brief", "_target_: plugins.Guess\nreads: 3\n"),
    ]:
        (tmp_path / group).mkdir(exist_ok=True)
        (tmp_path / group / f"{name}.yaml").write_text(text)
    return lambda line: plan(parse(line.split(), {}, [tmp_path])).cells


@pytest.mark.parametrize(
    ("line", "count"),
    [
        ("experiment=mine", 21),
        ("experiment=headless", 21),
        ("experiment=longer", 42),
        ("experiment=mine,longer", 42),
        ("experiment=mine task.size=8", 11),
        ("experiment=mine solver=brief", 5),
        ("experiment=mine formulation=qcbo", 1),
        ("experiment=mine solver.num_reads=7", 13),
        ("experiment=mine seed=range(3) time_limit=1,2", 126),
        ("task=plugins.Ring solver=highs,neal formulation=qcbo,qubo", 3),
        ("task=plugins.Ring solver=neal solver.beta_range=[1,2],[1,3]", 2),
        (
            "task=plugins.Ring solver=neal formulation=qubo,equbo formulation.chain_strength=1,2",
            3,
        ),
        ("task=plugins.Ring solver=plugins.AllOnes +solver.copies=[1,2]", 2),
        ("task=plugins.Ring solver=neal,plugins.AllOnes solver.num_sweeps=1,2,3", 4),
        ("task=plugins.Ring solver=neal,plugins.AllOnes solver.copies=1,2", 3),
        ("tasks=plugins.Ring solvers=neal,random tasks.size=4,6", 4),
    ],
)
def test_the_grid_is_the_product_of_its_lists(cells, line, count):
    assert len(cells(line)) == count


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("task=bnnn", "unknown task 'bnnn'. Did you mean 'bnn'"),
        ("solver=zzz", "unknown solver 'zzz'. Choose from"),
        ("experiment=mien", "Did you mean 'mine'"),
        ("time_limt=3", "Did you mean 'time_limit'"),
        ("solver=neal solver.num_read=3", "Did you mean 'num_reads'"),
        ("solver=neal solver.num_reads=0", "num_reads=0: Input should be greater than 0"),
        ("solver=neal formulation=qcbo", "neal cannot take the formulation qcbo"),
        ("solver=neal formulation=qubo,qcbo", "none of these solvers takes the formulation qcbo"),
        ("solver=neal formulation.chain_strength=2", "does not apply to qubo"),
        ("task=plugins.Ring solver=baseline", "no method of its own"),
        ("solver=dimod", "the parameter sampler must be given"),
        ("solver=dimod solver.sampler=plugins.AllOnes solver.copy=1", "no parameter 'copy'"),
        ("solver=nowhere.Thing", "cannot import 'nowhere.Thing'"),
        ("task=plugins.Guess", "not a subclass of annealbench.Task"),
        ("task=plugins.FromFile task.path=absent(1).txt", r"cannot read absent\(1\).txt"),
        ("memory_limit=4", "give a unit"),
        ("time_limit=nan", "finite"),
        ("repeats=1000000000", "the limit is 1,000,000"),
        ("task=plugins.Ring task.instances=1000000000", "the limit is 1,000,000"),
        ("hydra/launcher=none_such", "none_such"),
        ("maxcut", "not of the form key=value"),
        ("out=", "out= has no value"),
        ("task=plugins.Ring size=4", "Did you mean 'task.size'"),
        ("task=plugins.Ring tasks.sise=4", "Did you mean 'size'"),
        ("task=plugins.py", "name the class, as in plugins.MyClass"),
        ("experiment=mine.yml", "DIR/experiment/NAME.yaml"),
        ("budget=1 budget.qpu=2", "as budget.qpu or budget.hybrid"),
        ("solver=neal,plugins.AllOnes solver.copy=1", "no parameter 'copy'"),
    ],
)
def test_bad_input_names_its_cause(cells, line, cause):
    with pytest.raises(InputError, match=cause):
        cells(line)


def test_cloud_samplers_cannot_bypass_the_budget(cells, monkeypatch):
    import dwave.system

    monkeypatch.setattr(dwave.system.DWaveSampler, "__init__", lambda _: pytest.fail("connected"))
    with pytest.raises(InputError, match="outside the budget"):
        cells("solver=dimod solver.sampler=dwave.system.DWaveSampler")


@pytest.fixture
def planned(tmp_path):
    def of(text, *overrides):
        (tmp_path / "experiment").mkdir(exist_ok=True)
        (tmp_path / "experiment/own.yaml").write_text(text)
        return plan(parse(["experiment=own", *overrides], {}, [tmp_path]))

    return of


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("task: bnn\ntask: maxcut\n", "duplicate key task"),
        ("out:\n", "out=None"),
        ("title:\n", "title=None"),
        ("defaults: bnn_adult\n", "defaults must be a list"),
        ("solvers: neal,random\n", r"write a list as \[neal,random\]"),
        ("tasks:\n  - name: bnn\n  - samples: 4\n", "write each as `- {name: NAME"),
        ("tasks:\n  - name: bnn\n   samples: 4\n", 'own.yaml", line 3'),
    ],
)
def test_a_bad_experiment_names_its_cause(planned, text, cause):
    with pytest.raises(InputError, match=cause):
        planned(text)


def test_an_experiment_takes_the_command_lines_dotted_keys(planned):
    text = "title: 2024\ntask: plugins.Ring\ntask.size: [4, 6]\nsolver: random\n"
    assert [cell.task.plugin.size for cell in planned(text).cells] == [4, 6]
    assert [cell.task.plugin.size for cell in planned(text, "task.size=8").cells] == [8]
    assert len(planned(text, "task=bnn").cells) == 1


def test_setting_one_budget_keeps_the_experiments_other(planned):
    budget = planned("solver: random\nbudget: {qpu: 0, hybrid: 0}\n", "budget.qpu=1").options.budget
    assert (budget.qpu, budget.hybrid) == (1, 0)


@pytest.mark.parametrize("text", ["1.10", "a,b", "my runs/[1]"])
def test_a_folder_and_a_title_are_taken_as_typed(planned, text):
    options = planned("solver: random\n", f"out={text}", f"title={text}").options
    assert str(options.out) == options.title == text


def test_a_numpy_array_is_swept():
    keys = {"task": {"name": "plugins.Ring", "size": np.arange(4, 7)}, "solver": "random"}
    assert [cell.task.plugin.size for cell in plan(parse([], keys)).cells] == [4, 5, 6]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("task=maxcut task.instances=1000000 repeats=100000", "100,000,000,000 cells"),
        ("task=maxcut task.seed=range(100000000000)", "100,000,000,000 cells"),
        ("task=maxcut task.seed=range(10000) seed=range(10000) repeats=1000", "100,000,000,000"),
        (f"task=maxcut seed={10**23}", "seed=1000.* is too large"),
        (f"task=maxcut task.seed={10**23}", "seed=1000"),
        ("task=maxcut threads=100000", "4096"),
        ("solver=plugins.Bare solver.reads=1", "It has no parameters"),
    ],
)
def test_absurd_input_is_refused_before_anything_is_made(cells, line, cause):
    with pytest.raises(InputError, match=cause):
        cells(line)


@pytest.mark.parametrize(
    ("membership", "file"),
    [("0::/job/step", "job/memory.max"), ("4:memory:/docker/a", "memory/memory.limit_in_bytes")],
)
def test_a_containers_memory_limit_counts(tmp_path, membership, file):
    for name, text in {"proc/self/cgroup": membership, f"sys/fs/cgroup/{file}": "123456"}.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text + "\n")
    assert usable_memory(tmp_path) == 123456
