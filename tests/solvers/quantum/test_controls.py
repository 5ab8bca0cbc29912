"""Each control of the annealer, through the real Ocean client, against the stand-in."""

import dimod
import networkx as nx
import numpy as np
import pytest
from leap import Leap
from leap_solvers import PARAMETERS, annealer, described
from pydantic import ValidationError

from annealbench.bench import direct
from annealbench.formulations import InputError, Samples, Unsupported, embed, find_embedding
from annealbench.solvers.base import Account, Job
from annealbench.solvers.quantum.cloud.ledger import Ledger, OverBudget
from annealbench.solvers.quantum.cloud.paid import MARGIN
from annealbench.solvers.quantum.cloud.qpu import Qpu
from annealbench.solvers.quantum.cloud.service import ServiceError

PLENTY = {"qpu": 1e3, "hybrid": 1e3}
NO_FIELDS = dimod.generators.ran_r(3, nx.complete_graph("abcde"), seed=2).change_vartype("BINARY")
OPTIMUM = dimod.ExactSolver().sample(NO_FIELDS).first.energy
REVERSE = {"anneal_schedule": [[0, 1], [5, 0.4], [15, 0.4], [20, 1]]}
SHALLOW = {"anneal_schedule": [[0, 1], [5, 0.9], [10, 1]]}
ROOMY = annealer("Pegasus_5", "pegasus", 5)
QUBITS = ROOMY["properties"]["num_qubits"]

SETTINGS = [
    {},
    REVERSE | {"initial_state": "sa"},
    REVERSE | {"initial_state": "greedy", "reinitialize_state": False},
    SHALLOW | {"initial_state": dict.fromkeys("abcde", 0)},
    SHALLOW | {"initial_state": dict.fromkeys("abcde", 1)},
    {"fast_anneal": True},
    {"fast_anneal": True, "annealing_time": 0.007},
    {"h_gain_schedule": [[0, 1], [10, 3], [20, 0]]},
    {"flux_biases": {"a": 1e-5}},
    {"flux_biases": [1e-7] * QUBITS},
    {"anneal_offsets": {"a": -0.6, "b": 0.5}},
    {"anneal_offsets": [0.0] * QUBITS},
    {"flux_drift_compensation": False},
    {"programming_thermalization": 9000},
    {"readout_thermalization": 10_000, "num_reads": 150},
    {"reduce_intersample_correlation": True},
    {"parameters": {"answer_mode": "raw"}},
    {"tiles": 2},
]


@pytest.fixture
def job(tmp_path):
    return Job(account=Account(tmp_path / "cloud", "call", PLENTY))


@pytest.fixture
def leap(leap):
    leap.offer(ROOMY)
    return leap


CHAINS = {}


def embedded(solver, model=NO_FIELDS):
    graph, device = solver.hardware(), solver.device_name()
    if device not in CHAINS:
        CHAINS[device] = find_embedding(NO_FIELDS, graph)
    return embed(model, CHAINS[device], graph)


def reads(solver, job, model=NO_FIELDS):
    """The distinct reads, as text, and the result."""
    problem = embedded(solver, model)
    result = solver.solve(solver.prepare(problem), job)
    samples = Samples.of(result.samples)
    assert not problem.broken(samples).any()
    return {"".join(map(str, read)) for read in problem.back(samples).take("abcde")}, result


def sent(leap, name):
    return [problem["request"]["params"][name] for problem in leap.problems.values()]


def test_each_setting_is_sent_estimated_charged_and_bought_once(leap, job):
    problem = embedded(Qpu())
    for settings in SETTINGS:  # under one account, so only their content tells them apart
        solver, before = Qpu(**{"num_reads": 40} | settings), leap.charged
        estimate = solver.cost(problem, job)["qpu"]
        result = solver.solve(solver.prepare(problem), job)
        assert (result.reads, result.facts["resumed_problems"]) == (solver.num_reads, 0), settings
        assert estimate / MARGIN == pytest.approx(leap.charged - before), settings
        assert Ledger(job.account.folder).spent("qpu") == pytest.approx(leap.charged)
        assert solver.cost(problem, job) == {"qpu": 0}
        last = [*leap.problems.values()][-1]["request"]["params"]
        for name, value in (settings | settings.get("parameters", {})).items():
            if name in PARAMETERS and name != "num_reads" and not isinstance(value, dict):
                assert last[name] == value or name == "initial_state"


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        (REVERSE, "needs an initial_state"),
        ({"initial_state": "sa"}, "need a reverse"),
        ({"reinitialize_state": False}, "need a reverse"),
        (REVERSE | {"initial_state": {"z": 1}}, "names z, which is not a variable"),
        (REVERSE | {"initial_state": {"a": 2}}, "not 2"),
        (REVERSE | {"initial_state": "sa", "fast_anneal": True}, "fast anneal allows no"),
        ({"anneal_schedule": [[0, 0], [5, 0.6], [6, 0.5], [9, 1]]}, "only in a reverse"),
        ({"anneal_schedule": [[0, 1], [5, -0.1], [9, 1]], "initial_state": "sa"}, "between 0 and"),
        ({"annealing_time": 0.007}, "0.5 to 2000"),
        ({"annealing_time": 0.001, "fast_anneal": True}, "0.005 to 2000"),
        ({"h_gain_schedule": [[0, 1], [19, 1]]}, "from 0 to 20"),
        ({"h_gain_schedule": [[0, 1], [20, 4]]}, "from -3 to 3, not 4"),
        ({"h_gain_schedule": [[t, 1] for t in range(21)]}, "at most 20 points"),
        ({"flux_biases": [0, 0]}, f"each of the {QUBITS} qubits"),
        ({"anneal_offsets": {"c": 0.55}}, "from -0.6 to 0.5, not 0.55"),
        ({"anneal_offsets": [0.1] * QUBITS}, "from 0 to 0"),
        ({"programming_thermalization": 10_001}, "from 0 to 10000"),
        ({"readout_thermalization": 10_001}, "from 0 to 10000"),
        ({"parameters": {"beta": 3}}, "has no parameter beta"),
        ({"parameters": {"num_reads": 3}}, "as solver.num_reads"),
        ({"parameters": {"max_answers": 3}}, "success rate"),
        ({"parameters": {"answer_mode": "all"}}, "raw or histogram"),
        ({"region": "mars-1"}, "no region 'mars-1'. It has na-west-1"),
    ],
)
def test_what_the_system_would_refuse_is_never_sent(leap, job, settings, complaint):
    with pytest.raises((InputError, ValidationError), match=complaint):
        reads(Qpu(**settings), job)
    assert all(method == "GET" for method, _ in leap.requests)


def test_what_is_offered_depends_on_the_system(leap, job):
    listed = dict.fromkeys(["num_reads", "annealing_time", "auto_scale", "dwell"], "")
    leap.offer(annealer("Odd", "pegasus", 2, parameters=listed, dwell_range=[0, 5]))
    for settings, complaint in [
        ({"fast_anneal": True}, "no parameter fast_anneal"),
        (REVERSE | {"initial_state": "sa"}, "no parameter initial_state"),
        ({"parameters": {"dwell": 6}}, "from 0 to 5"),
    ]:
        with pytest.raises(InputError, match=complaint):
            reads(Qpu(system="Odd", **settings), job)
    reads(Qpu(system="Odd", parameters={"dwell": 5}), job)
    assert sent(leap, "dwell") == [5]


def test_waiting_between_reads_counts_against_the_budget(leap, tmp_path):
    job = Job(account=Account(tmp_path, "call", {"qpu": 1.0}))
    with pytest.raises(OverBudget):
        reads(Qpu(readout_thermalization=5000), job)
    assert not leap.problems


def test_a_fast_anneal_skips_fields_but_not_rounding_errors(leap, job):
    rounded = NO_FIELDS.copy()
    rounded.scale(0.1)
    assert any(rounded.spin.linear.values())
    reads(Qpu(fast_anneal=True), job, rounded)
    rounded.add_linear("a", 1e-6)
    with pytest.raises(Unsupported, match="no fields"):
        reads(Qpu(fast_anneal=True), job, rounded)
    assert len(leap.problems) == 1


def test_fields_leave_room_for_their_gain(leap, job):
    strong = NO_FIELDS.copy()
    strong.add_linear("a", 100)
    plain = reads(Qpu(), job, strong)[1].facts["energy_scale"]
    gained = reads(Qpu(h_gain_schedule=[[0, 3], [20, 1]]), job, strong)[1].facts["energy_scale"]
    assert gained < plain


def test_a_given_state_survives_chains_gauges_and_tiles(leap, job):
    state = dict(zip("abcde", [1, 0, 0, 1, 0], strict=True))
    found, result = reads(Qpu(**SHALLOW, initial_state=state, gauges=3, tiles=2), job)
    assert found == {"10010"} and len({tuple(each) for each in sent(leap, "initial_state")}) == 3
    assert result.facts["initial_energy"] == pytest.approx(NO_FIELDS.energy(state))
    assert (result.facts["tiles"], result.facts["improved_fraction"]) == (2, 0)
    assert len(result.samples.variables) > 5


def test_a_partial_state_is_completed(leap, job):
    found, _ = reads(Qpu(**SHALLOW, initial_state=dict.fromkeys("abcd", -1)), job)
    best = min((0, 1), key=lambda e: NO_FIELDS.energy(dict.fromkeys("abcd", 0) | {"e": e}))
    assert found == {f"0000{best}"}


@pytest.mark.parametrize(("flux", "bit"), [(1e-3, "1"), (-1e-3, "0")])
def test_a_variables_flux_bias_pulls_it_the_same_way_in_every_gauge(leap, job, flux, bit):
    found, _ = reads(Qpu(flux_biases={"c": flux}, gauges=4, tiles=2), job)
    assert {read[2] for read in found} == {bit}


def test_offsets_follow_the_chain_and_calibrations_stay_with_their_qubits(leap, job):
    calibration = list(np.linspace(-1e-7, 1e-7, QUBITS))
    solver = Qpu(anneal_offsets={"b": 0.25}, flux_biases=calibration, gauges=2)
    reads(solver, job)
    chain = CHAINS["Pegasus_5"]["b"]
    assert sent(leap, "anneal_offsets") == [[0.25 * (q in chain) for q in range(QUBITS)]] * 2
    assert sent(leap, "flux_biases") == [calibration] * 2


def test_tiles_on_a_recorded_chip_share_the_anneals(leap, recording):
    leap.offer(described("Advantage2", recording("properties_Advantage2_system1.5")))
    row = direct.solve(NO_FIELDS, Qpu(tiles=50, num_reads=990), budget=PLENTY)
    assert (row["tiles"], row["reads"], sent(leap, "num_reads")) == (50, 1000, [20])
    assert row["objective"] == OPTIMUM and row["wall_s"] == pytest.approx(leap.charged)


@pytest.mark.parametrize("name", ["qpu", "hybrid_bqm"])
def test_a_region_gets_the_problem_and_no_other_does(leap, name):
    with Leap() as europe:
        leap.regions["eu-central-1"] = europe
        solver = {"name": name, "region": "eu-central-1"}
        leap.faults["regions"].append(400)
        with pytest.raises(ServiceError):
            direct.solve(NO_FIELDS, solver, budget=PLENTY)
        row = direct.solve(NO_FIELDS, solver, budget=PLENTY)
        europe.shutdown()
    assert row["problem_ids"] == list(europe.problems)
    assert set(leap.requests) == {("GET", "/regions/")}
