import pytest
from made_up_results import sampled, write_store

from annealbench.bench.reporting import report_input
from annealbench.reports.analysis import Analysis
from annealbench.reports.sections.parameters import parameters


def charts(folder, rows):
    return parameters(Analysis(report_input([write_store(folder, rows)]))).blocks


@pytest.mark.parametrize(
    ("best", "words"), [((2, 20), "inside the range tried"), ((2, 30), "at the edge in q,")]
)
def test_two_parameters_give_heat_maps(tmp_path, best, words):
    rows = [
        sampled(
            "a",
            successes=100 * (p > 1),
            seconds=1 if (p, q) == best else 5,
            parameters={"p": p, "q": q},
            feasible_reads=10 * p + q,
        )
        for p in (1, 2, 3, 4)
        for q in (10, 20, 30)
    ]
    time, feasible = charts(tmp_path, rows)
    assert time.caption.startswith(f"The best is p={best[0]} and q={best[1]}, {words}")
    written = [
        {text.get_position(): text.get_text() for text in chart.draw().axes[0].texts}
        for chart in (time, feasible)
    ]
    assert written[0][best[1] / 10 - 0.5, 1.5] == "10\xa0ms"
    assert [text[0] == "≥" for text in written[0].values()] == [y < 1 for _, y in written[0]]
    assert written[1] == {
        (q - 0.5, p - 0.5): f"{10 * (p + q)}%" for p in (1, 2, 3, 4) for q in (1, 2, 3)
    }


@pytest.mark.parametrize(("times", "edge"), [((3, 1, 2), False), ((3, 2, 1), True)])
def test_one_parameter_gives_curves_with_a_ring_at_the_edge(tmp_path, times, edge):
    rows = [
        sampled("a", seconds=time, parameters={"p": p}, feasible_reads=50)
        for p, time in enumerate(times, 1)
    ]
    time, feasible = charts(tmp_path, rows)
    assert ("ring" in time.caption) == edge
    assert list(feasible.draw().axes[0].lines[0].get_ydata()) == [0.5] * 3
