"""TSPLIB's tours (Reinelt, 1991), with the library's own rounding of every kind of distance."""

import re
from collections.abc import Callable
from functools import reduce

import numpy as np

from ...shared.files import Source
from .problems import Cities
from .tables import numbers

KEYWORD = re.compile(r"\s*([A-Za-z][A-Za-z_]*)\s*:?(.*)")
SECTIONS = ("NODE_COORD_SECTION", "EDGE_WEIGHT_SECTION", "DISPLAY_DATA_SECTION")


def _nearest(value: np.ndarray) -> np.ndarray:
    return np.floor(value + 0.5)


def _squared(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """NumPy is slow to sum along so short an axis."""
    return reduce(np.add, ((a[..., k] - b[..., k]) ** 2 for k in range(a.shape[-1])))


def euclidean(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return _nearest(np.sqrt(_squared(a, b)))


def _geographical(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Latitude and longitude are written DDD.MM. The published optima rest on this short π."""
    a, b = (3.141592 * (np.trunc(x) + 5 * (x - np.trunc(x)) / 3) / 180 for x in (a, b))
    across = np.cos(a[..., 1] - b[..., 1])
    apart, together = np.cos(a[..., 0] - b[..., 0]), np.cos(a[..., 0] + b[..., 0])
    cosine = ((1 + across) * apart - (1 - across) * together) / 2
    return np.floor(6378.388 * np.arccos(cosine.clip(-1, 1)) + 1)


METRICS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    **dict.fromkeys(("EUC_2D", "EUC_3D"), euclidean),
    **dict.fromkeys(("MAN_2D", "MAN_3D"), lambda a, b: _nearest(abs(a - b).sum(axis=-1))),
    **dict.fromkeys(("MAX_2D", "MAX_3D"), lambda a, b: _nearest(abs(a - b).max(axis=-1))),
    "CEIL_2D": lambda a, b: np.ceil(np.sqrt(_squared(a, b))),
    "ATT": lambda a, b: np.ceil(np.sqrt(_squared(a, b) / 10)),
    "GEO": _geographical,
}
TRIANGLES = {
    **dict.fromkeys(("UPPER_ROW", "LOWER_COL"), (np.triu_indices, 1)),
    **dict.fromkeys(("LOWER_ROW", "UPPER_COL"), (np.tril_indices, -1)),
    **dict.fromkeys(("UPPER_DIAG_ROW", "LOWER_DIAG_COL"), (np.triu_indices, 0)),
    **dict.fromkeys(("LOWER_DIAG_ROW", "UPPER_DIAG_COL"), (np.tril_indices, 0)),
}
"""The columns of one triangle are the rows of the other."""


def read_tsplib(source: Source) -> list[Cities]:
    header, sections = _parts(source)

    def choice(keyword: str, *allowed: str) -> str:
        if header.get(keyword) not in allowed:
            found = f"is {header[keyword][:30]!r}" if keyword in header else "is missing"
            raise source.error(f"{keyword} {found}, but must be one of {', '.join(allowed)}")
        return header[keyword]

    def section(name: str, count: int) -> np.ndarray:
        if name not in sections:
            raise source.error(f"there is no {name}")
        if len(values := numbers(source, sections[name])) != count:
            raise source.error(
                f"{name} has {len(values):,} numbers, but {size:,} cities need {count:,}"
            )
        return values

    def coordinates(name: str, axes: int) -> np.ndarray:
        rows = section(name, size * (1 + axes)).reshape(size, -1)
        rows = rows[np.argsort(rows[:, 0])]
        if not np.array_equal(rows[:, 0], np.arange(1, size + 1)):
            raise source.error(f"{name} must list each of the cities 1 to {size:,} once")
        return rows[:, 1:]

    header.setdefault("TYPE", "TSP")
    choice("TYPE", "TSP", "ATSP")
    if not re.fullmatch(r"0*[1-9]\d{0,8}", header.get("DIMENSION", "")):
        raise source.error("there is no line 'DIMENSION: CITIES' with a positive whole number")
    size = int(header["DIMENSION"])
    for name in sections.keys() - SECTIONS:
        raise source.error(f"{name} is not supported")

    if (kind := choice("EDGE_WEIGHT_TYPE", "EXPLICIT", *METRICS)) != "EXPLICIT":
        points = coordinates("NODE_COORD_SECTION", 3 if kind.endswith("3D") else 2)
        return [Cities(points, METRICS[kind], points[:, ::-1] if kind == "GEO" else points[:, :2])]
    if (layout := choice("EDGE_WEIGHT_FORMAT", "FULL_MATRIX", *TRIANGLES)) == "FULL_MATRIX":
        matrix = section("EDGE_WEIGHT_SECTION", size**2).reshape(size, size)
    else:
        triangle, offset = TRIANGLES[layout]
        values = section("EDGE_WEIGHT_SECTION", size * (size + 1) // 2 - size * abs(offset))
        matrix, (i, j) = np.zeros((size, size)), triangle(size, offset)
        matrix[i, j] = matrix[j, i] = values
    np.fill_diagonal(matrix, 0)
    drawn = "DISPLAY_DATA_SECTION" in sections
    return [Cities(matrix, None, coordinates("DISPLAY_DATA_SECTION", 2) if drawn else None)]


def _parts(source: Source) -> tuple[dict[str, str], dict[str, list[tuple[int, str]]]]:
    """The first word of each keyword's value, and the numbered lines of each section."""
    header: dict[str, str] = {}
    sections: dict[str, list[tuple[int, str]]] = {}
    lines, ended = None, False
    for number, line in enumerate(source.text(), 1):
        if line.strip()[:1] in "#":
            continue
        found = KEYWORD.match(line)
        keyword = found[1].upper() if found else ""
        if ended or keyword in sections or (keyword in header and keyword != "COMMENT"):
            raise source.error(f"found {line.strip()[:30]!r} after the end of the problem", number)
        if keyword == "EOF":
            ended = True
        elif found and keyword.endswith("_SECTION"):
            lines = sections[keyword] = [(number, found[2])]
        elif found and (lines is None or ":" in line):
            header[keyword], lines = [*found[2].upper().split(), ""][0], None
        elif lines is None:
            raise source.error(f"expected a keyword, but found {line.strip()[:30]!r}", number)
        else:
            lines.append((number, line))
    return header, sections
