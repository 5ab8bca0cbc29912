import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annealbench import Range
from annealbench.bench.tuning.line_search import LineSearch
from annealbench.bench.tuning.scores import costs


def searched(ranges, cost, allows=lambda point: True, most=100):
    search = LineSearch(ranges, dict.fromkeys(ranges), allows)
    for number, _ in enumerate(search.points(cost)):
        if number == most:
            break
    return search


@given(st.floats(1, 16), st.floats(-4, 4))
def test_it_finds_a_minimum_wherever_it_lies(log_sweeps, log_scale):
    def cost(point):
        return abs(math.log(point["n"]) - log_sweeps) + abs(math.log(point["x"]) - log_scale)

    search = searched({"n": Range(30, 1000), "x": Range(0.5, 2.0)}, cost)
    assert cost(search.best) < 0.5
    assert {search.outcome(name)["place"] for name in "nx"} == {"inside"}
    assert all(isinstance(point["n"], int) for point in search.tried)
    assert len(search.tried) == len({tuple(point.values()) for point in search.tried})


@pytest.mark.parametrize(
    ("span", "allows", "least"),
    [
        (Range(30, 1000), lambda point: True, 1),
        (Range(30, 1000, least=7), lambda point: True, 7),
        (Range(30, 1000), lambda point: point["n"] >= 30, 30),
    ],
)
def test_it_stops_at_a_limit_and_says_so(span, allows, least):
    outcome = searched({"n": span}, lambda point: math.log(point["n"]), allows).outcome("n")
    assert (outcome["value"], outcome["low"], outcome["place"]) == (least, least, "limit")


def test_a_search_that_is_cut_short_ends_at_an_edge():
    search = searched({"n": Range(30, 1000)}, lambda point: -math.log(point["n"]), most=4)
    assert search.outcome("n")["place"] == "edge"


def row(objective, best_reads=50, wall_s=0.1, **more):
    answer = {"objective": objective, "feasible": True, "reads": 100, "best_reads": best_reads}
    return {"instance_key": "a", "time_limit": 1, "wall_s": wall_s} | answer | more


@pytest.mark.parametrize("sign", [1, -1])
def test_settings_rank_by_time_to_the_best_answer_and_then_by_their_miss(sign):
    sense = {"sense": "min" if sign > 0 else "max"}
    best_first = [
        row(0, **sense),
        row(0, best_reads=1, wall_s=1, **sense),
        row(sign, wall_s=1e-6, **sense),
        row(5 * sign, wall_s=1e-6, **sense),
        row(-sign, feasible=False, **sense),
    ]
    found = costs([[each] for each in best_first])
    assert found == sorted(set(found))
    amortised, whole_call = 0.001 * math.log(0.01) / math.log(0.5), 0.1
    assert math.exp(found[0]) == pytest.approx(math.sqrt(amortised * whole_call))
