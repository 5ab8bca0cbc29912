import orjson
import pytest
from made_up_results import sampled, write_store

from annealbench.bench.reporting import report_input
from annealbench.reports.analysis import Analysis


def tuned(instance, size, place):
    found = {"value": 10 * size, "low": 1, "high": 1000, "place": place}
    record = {"search": str(size), "tunable": ["e"], "terms": {}, "instances": 6}
    text = orjson.dumps(record | {"parameters": {"e": found} if place else {}}).decode()
    seconds = 2 ** (size / 4) * (1 + instance / 9)
    return sampled("a", instance, 50, seconds, size=size, parameters={"e": 10 * size}, tuning=text)


@pytest.mark.parametrize(
    ("last", "verdict"),
    [
        ("inside", "exponential fits best"),
        ("limit", "exponential fits best"),
        ("edge", "no claim: best effort at the grid's edge"),
        (None, "no claim: effort not tuned"),
    ],
)
def test_a_claim_needs_every_size_to_be_tuned(tmp_path, last, verdict):
    places = dict.fromkeys((8, 16, 24, 32), "inside") | {40: last}
    rows = [tuned(i, size, place) for size, place in places.items() for i in range(6)]
    (found,) = Analysis(report_input([write_store(tmp_path, rows)])).scalings
    fit = found.fits.iloc[0]
    assert set(found.points["setting"]) == {"a on qubo (tuned)"}
    assert fit["verdict"] == verdict
    assert fit["growth_low"] < 0.25 < fit["growth_high"]
