"""A square matrix Q, in CSV or NPY, for the objective xᵀQx as written."""

import io
import re
import warnings
from collections.abc import Hashable, Sequence
from contextlib import suppress

import numpy as np

from ..datasets.table import Row, read_rows
from ..shared.files import Source
from .programme import Programme
from .source import MAX_COEFFICIENT, Instance, not_a_coefficient

DECIMAL_COMMA = re.compile(r",(?!\d{3}\b)\d|\b0,\d")
"""A comma that cannot be marking thousands."""


def read_npy(source: Source) -> list[Instance]:
    try:
        matrix = np.load(io.BytesIO(source.content), allow_pickle=False)
    except (ValueError, EOFError, MemoryError) as error:
        raise source.error(f"not a whole NumPy array of numbers: {error}") from None
    if not isinstance(matrix, np.ndarray) or matrix.dtype.kind not in "biuf":
        raise source.error("expected one array of real numbers")
    if matrix.ndim != 2 or len(matrix) != matrix.shape[1]:
        raise source.error(f"expected a square matrix, but its shape is {matrix.shape}")
    return _qubo(range(len(matrix)), matrix)


def read_csv(source: Source) -> list[Instance]:
    """Titles may come first. Names may head the columns, and then the rows too."""
    with suppress(ValueError), warnings.catch_warnings(action="ignore"):
        bare = np.loadtxt(source.text(), delimiter=",", comments=None, ndmin=2)  # far quicker
        if len(bare) == bare.shape[1] and (abs(bare) <= MAX_COEFFICIENT).all():
            return _qubo(range(len(bare)), bare)
    rows = _without_margins(read_rows(source.path))
    if not rows:
        raise source.error("the file holds no matrix")
    names, rows = _labelled(source, rows)
    size = len(names)
    if len(rows) != size:
        hint = ". For a list of borders, give --colours" if size == 2 else ""
        cause = f"expected a square matrix, but found {len(rows):,} rows and {size:,} columns"
        raise source.error(cause + hint, rows[min(size, len(rows) - 1)][0])
    for line, cells in rows:
        if len(cells) != size:
            raise source.error(f"{len(cells)} cells, but the matrix has {size} columns", line)
    texts = [" ".join(cells) for _, cells in rows]
    commas = not any("." in text for text in texts) and any(map(DECIMAL_COMMA.search, texts))
    return _qubo(names, np.array([_numbers(source, *row, commas) for row in rows]))


def _without_margins(rows: list[Row]) -> list[Row]:
    """Drops comments, titles and empty columns."""
    rows = [(line, cells) for line, cells in rows if not cells[0].startswith("# ")]
    if all(len(cells) == 1 for _, cells in rows):
        rows = [(line, cells[0].split()) for line, cells in rows]  # as `numpy.savetxt` writes
    while len(rows) > 1 and sum(map(bool, rows[0][1])) == 1 and not _is_number(max(rows[0][1])):
        del rows[0]
    blank = [k for k, cell in enumerate(rows[0][1] if rows else []) if not cell]
    empty = [k for k in blank if not any(any(cells[k : k + 1]) for _, cells in rows)]
    for _, cells in rows:
        for k in reversed(empty):
            del cells[k : k + 1]
        while not cells[-1]:
            cells.pop()
    return rows


def _labelled(source: Source, rows: list[Row]) -> tuple[Sequence[Hashable], list[Row]]:
    """The variables' names, and the rows without them."""
    (line, top), body = rows[0], rows[1:]
    first = body[0][1][0] if body else ""
    names = top[1:] if len(top) > len(body) else top  # R writes no corner cell
    if body and len(body[0][1]) > len(body) and names[:1] == [first] and not _is_number(top[0]):
        for (number, cells), name in zip(body, names, strict=False):
            if cells[0] != name:
                raise source.error(f"this row is {cells[0]!r}, but its column is {name!r}", number)
        body = [(number, cells[1:]) for number, cells in body]
    # Numbers head the columns only if they count them, as pandas does.
    elif not any(map(_is_number, top)) or top == [str(k) for k in range(len(body))]:
        names = top
    else:
        return range(len(top)), rows
    if len(set(names)) < len(names) or not body:
        raise source.error("expected distinct names, with a matrix below them", line)
    return names, body


def _numbers(source: Source, line: int, cells: list[str], decimal_commas: bool) -> np.ndarray:
    if decimal_commas or "−" in "".join(cells):
        mark = "." if decimal_commas else ","
        cells = [cell.replace("−", "-").replace(",", mark) for cell in cells]
    try:
        values = np.array(cells, dtype=float)
    except ValueError:
        bad = next(cell for cell in cells if "," in cell or not _is_number(cell))
        cause = f"{bad[:30]!r} is not a number" if bad else "a cell is empty; write 0 for no term"
        advice = "; write decimals with a point, and no thousands separator" * ("," in bad)
        raise source.error(cause + advice, line) from None
    for column in np.flatnonzero(~(abs(values) <= MAX_COEFFICIENT)):
        raise source.error(not_a_coefficient(cells[column]), line)
    return values


def _is_number(cell: str) -> bool:
    try:
        float(cell.replace("−", "-").replace(",", "."))
    except ValueError:
        return False
    return True


def _qubo(names: Sequence[Hashable], matrix: np.ndarray) -> list[Instance]:
    i, j = np.nonzero(matrix)
    return [Instance(Programme.qubo(names, (i, j, matrix[i, j])), None)]
