"""The formats that list `i j value` below a header. They look alike and mean different things."""

import re
from collections.abc import Sequence
from itertools import dropwhile, takewhile

import numpy as np

from ..shared.files import Source
from ..shared.graphs import Graph
from .programme import ABSENT, Programme
from .source import (
    MAX_COEFFICIENT,
    MAX_TERMS,
    MAX_VARIABLES,
    Instance,
    Lines,
    as_numbers,
    not_a_coefficient,
)

OFFSET_COMMENT = re.compile(rb"#[ \t]*ObjectiveOffset[ \t]+(\S+)", re.IGNORECASE)
SCALING_COMMENT = re.compile(r"\s*[c#]\s*(scale|offset)\s*[:=]\s*(\S+)\s*", re.IGNORECASE)
MAX_PROBLEMS = 10_000

Entries = tuple[range, np.ndarray, np.ndarray, np.ndarray]


def read_rudy(source: Source) -> list[Instance]:
    nodes, u, v, weights = _only_problem(source)
    edge = u != v  # a loop is never cut
    return [Instance(Graph(nodes, u[edge], v[edge], weights[edge]), "max")]


def read_unnamed(source: Source) -> list[Instance]:
    """A graph has no loops and a QUBO nearly always has a diagonal, which is all that tells."""
    nodes, u, v, weights = _only_problem(source)
    if (u == v).any():
        raise source.error(
            "the entries with i = j suggest a QUBO, but nothing tells its sense. Give --format "
            "(task.format in a run): biqmac minimises, orlib maximises, rudy is a MaxCut graph"
        )
    return [Instance(Graph(nodes, u, v, weights), "max")]


def read_biqmac(source: Source) -> list[Instance]:
    return [Instance(_mirrored(_only_problem(source)), "min")]


def read_qoblib(source: Source) -> list[Instance]:
    offset = 0.0
    if comment := OFFSET_COMMENT.search(source.content):
        try:
            offset = float(comment[1])
        except ValueError:
            offset = np.nan
        if not abs(offset) <= MAX_COEFFICIENT:
            line = source.content.count(b"\n", 0, comment.start()) + 1
            raise source.error(not_a_coefficient(comment[1].decode(errors="replace")), line)
    return [Instance(_mirrored(_only_problem(source), offset), "min")]


def read_orlib(source: Source) -> list[Instance]:
    """A problem that was cut out of its collection lacks the count."""
    lines, count = Lines(source), 1
    if len(Lines(source).record("the header")) == 1:
        count = lines.count("the number of problems", MAX_PROBLEMS, least=1)
    instances = [Instance(_mirrored(_problem(lines)), "max") for _ in range(count)]
    lines.end("the last entry that the headers promise")
    return instances


def read_qbsolv(source: Source) -> list[Instance]:
    lines, what = Lines(source, comments="cC#"), "`p qubo 0 nodes diagonals couplers`"
    header = next(dropwhile(_is_comment, source.text()), "").lower().split()
    lines.record(what)
    if len(header) != 6 or header[:2] != ["p", "qubo"]:
        raise lines.error(f"expected {what}")
    names = range(lines.whole(header[3], "the number of nodes", MAX_VARIABLES, least=1))
    count = sum(lines.whole(field, "the number of entries", MAX_TERMS) for field in header[4:])
    i, j, values = lines.table(count, "entries", [names, names])
    lines.end(f"the {count:,} entries that the header promises")
    # The header bounds the nodes' numbers, as a chip's size does. It does not count them.
    used = np.zeros(len(names), dtype=bool)
    used[i] = used[j] = True
    nodes: Sequence[int] = names
    if used.any() and not used.all():
        nodes, position = np.flatnonzero(used).tolist(), np.cumsum(used) - 1
        i, j = position[i], position[j]
        source.notes.append(
            f"uses {len(nodes):,} of its {len(names):,} nodes; the rest are left out"
        )
    scale, offset = _scaling(source)
    constant = [(ABSENT, ABSENT, scale * offset)] if offset else []
    return [Instance(Programme.qubo(nodes, (i, j, scale * values), *constant), None)]


def _scaling(source: Source) -> tuple[float, float]:
    """From the comments above the header. In bqpjson, a later one of the same name is metadata."""
    found: dict[str, float] = {}
    for number, line in enumerate(takewhile(_is_comment, source.text()), 1):
        if (comment := SCALING_COMMENT.fullmatch(line)) and (value := as_numbers([comment[2]])):
            if not abs(value[0]) <= MAX_COEFFICIENT:
                raise source.error(not_a_coefficient(comment[2]), number)
            found.setdefault(comment[1].lower(), value[0])
    scale, offset = found.get("scale", 1.0), found.get("offset", 0.0)
    if scale <= 0:
        raise source.error(f"the scale in its comments is {scale:g}, but must be positive")
    if (scale, offset) != (1, 0):
        source.notes.append(
            "gives a scale or an offset in its comments, so the objective is "
            f"{scale:.15g} × ({offset:.15g} + its terms), as in bqpjson"
        )
    return scale, offset


def _is_comment(line: str) -> bool:
    """In a qbsolv file. A blank line counts as one."""
    return line.strip()[:1] in "cC#"


def _mirrored(entries: Entries, offset: float = 0.0) -> Programme:
    """The entries are one triangle of a symmetric matrix, so a pair counts twice."""
    names, i, j, values = entries
    return Programme.qubo(
        names, (i, j, np.where(i == j, values, 2 * values)), (ABSENT, ABSENT, offset)
    )


def _only_problem(source: Source) -> Entries:
    lines = Lines(source)
    entries = _problem(lines)
    lines.end(f"the {len(entries[1]):,} entries that the header promises")
    return entries


def _problem(lines: Lines) -> Entries:
    size, count = lines.record("a header with the numbers of variables and of entries", 2)
    header = lines.number
    names = range(1, lines.whole(size, "the number of variables", MAX_VARIABLES, least=1) + 1)
    i, j, values = lines.table(
        lines.whole(count, "the number of entries", MAX_TERMS), "entries", [names, names]
    )
    if 0 < np.count_nonzero(i < j) == np.count_nonzero(i > j):
        above = i[i < j] * np.int64(len(names)) + j[i < j]
        below = j[i > j] * np.int64(len(names)) + i[i > j]
        if np.array_equal(np.sort(above), np.sort(below)):
            raise lines.source.error(
                "every pair is listed in both directions, which this format would count twice. "
                "List each pair once",
                header,
            )
    return names, i, j, values
