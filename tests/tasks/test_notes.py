"""What a task says about how it took its file."""

import gzip
import json

import pytest
import shapely

from annealbench.bench.cli.solve_file import SolveRequest, solve_file
from annealbench.tasks.colouring import Colouring
from annealbench.tasks.file import File
from annealbench.tasks.readers.task_formats import map_format

QUBO = "p qubo 0 1 1 0\n0 0 1\n"


@pytest.mark.parametrize(
    ("kind", "name", "text", "given", "said"),
    [
        (File, "g.txt", "2 1\n1 2 1\n", {}, ["MaxCut graph (assumed"]),
        (File, "g.txt", "2 1\n1 2 1\n", {"format": "rudy"}, ["MaxCut graph: 2 variables"]),
        (File, "g.rud", "2 1\n1 2 1\n", {"maximise": False}, ["MaxCut", "overridden by min"]),
        (File, "o.txt", "2\n1 0\n3 0\n", {"instance": 2}, ["3 variables", "holds 2 problems"]),
        (File, "q.qubo", QUBO, {}, ["qbsolv", "no sense, so it is minimised"]),
        (File, "q.qubo", "c offset: 4\n" + QUBO, {"maximise": True}, ["qbsolv", "(4 + its terms)"]),
        (
            File,
            "q.qubo",
            QUBO.replace("0 1 1", "0 9 1"),
            {"maximise": True},
            ["qbsolv", "1 of its 9"],
        ),
        (Colouring, "g.txt", "p edge 2 2\ne 1 2\ne 1 1\n", {}, ["DIMACS", "1 self-loop"]),
        (Colouring, "g.csv", "von,nach\n1,2.0\n2,\n", {}, ["borders", "line 1", "lose the .0"]),
    ],
)
def test_each_assumption_is_told_with_the_files_name(tmp_path, kind, name, text, given, said):
    (tmp_path / name).write_text(text)
    (task,) = kind(path=tmp_path / name, **given).expand()
    for note, words in zip(task.notes(), said, strict=True):
        assert words in note
        assert name in note


@pytest.mark.parametrize(
    ("name", "text", "format"),
    [
        ("m.json", '\ufeff {"type":"FeatureCollection","features":[', "geojson"),
        ("m.JSON.gz", '{\n "features": [{"geometry": {"coordinates": [', "geojson"),
        ("m.txt", "c a graph\r\np edge 3 0\r\n", "col"),
        ("m.json", '{"type": "BinaryQuadraticModel", "variable_labels": ["geometry"]}', None),
        ("m.txt", "c p edge 3 0\n" + QUBO, None),
    ],
)
def test_a_map_is_known_by_its_content(tmp_path, name, text, format):
    (tmp_path / name).write_bytes((gzip.compress if ".gz" in name else bytes)(text.encode()))
    assert map_format(tmp_path / name) == format


def test_solve_colours_a_map_that_is_named_json(tmp_path):
    features = [
        {"type": "Feature", "geometry": shapely.geometry.mapping(shapely.box(x, 0, x + 1, 1))}
        for x in range(3)
    ]
    (path := tmp_path / "m.json").write_text(json.dumps({"features": features}))
    row = solve_file(SolveRequest(path))
    assert (row["status"], row["objective"]) == ("optimal", 2)
