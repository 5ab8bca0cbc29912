"""The files of the libraries of standard problems. Each format belongs to a task of its own."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ....common.errors import InputError
from ...shared.files import HEAD, Source
from . import dimacs, tables, tsplib


class Library(NamedTuple):
    task: str
    meaning: str
    suffixes: tuple[str, ...]
    fits: Callable[[Source], bool]
    """Whether the content looks like this format."""
    read: Callable[[Source], Sequence[Any]]


def _has_line(pattern: bytes) -> Callable[[Source], bool]:
    line = re.compile(rb"(?:\A\xef\xbb\xbf|\A|[\r\n])[ \t]*" + pattern, re.IGNORECASE)
    return lambda source: bool(line.search(source.content, 0, HEAD))


def _readable(read: Callable[[Source], Any]) -> Callable[[Source], bool]:
    """For a format of bare numbers, only their count can tell."""

    def fits(source: Source) -> bool:
        try:
            read(Source(source.path, source.content))
        except InputError:
            return False
        return True

    return fits


LIBRARIES = {
    "dimacs": Library(
        "independent_set",
        "a DIMACS graph",
        (".clq", ".mis", ".gph", ".col"),
        _has_line(rb"p[ \t]+(edges?|col)[ \t]+\d"),
        dimacs.read_graph,
    ),
    "qaplib": Library(
        "assignment",
        "a QAPLIB quadratic assignment problem",
        (".qap",),
        _readable(tables.read_qaplib),
        tables.read_qaplib,
    ),
    "tsplib": Library(
        "tsp",
        "a TSPLIB travelling salesman problem",
        (".tsp", ".atsp"),
        _has_line(rb"EDGE_WEIGHT_TYPE\b"),
        tsplib.read_tsplib,
    ),
    "mknap": Library(
        "knapsack",
        "an OR-Library knapsack problem",
        (),
        _readable(tables.read_knapsacks),
        tables.read_knapsacks,
    ),
    "cnf": Library(
        "maxsat", "DIMACS clauses", (".cnf",), _has_line(rb"p[ \t]+cnf\b"), dimacs.read_clauses
    ),
    "wcnf": Library(
        "maxsat",
        "weighted DIMACS clauses",
        (".wcnf",),
        _has_line(rb"(p[ \t]+wcnf\b|h[ \t]+-?\d)"),
        dimacs.read_clauses,
    ),
}
