"""The CSV file in which results come from elsewhere."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...common.errors import InputError
from ...tasks.datasets.table import read_rows

REQUIRED = ("id", "solver", "seconds")
ANSWERS = ("samples", "objective", "energy")
NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)
GROUPED = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
MISSING = ("", "na", "n/a", "nan", "none", "null", "-")


@dataclass(frozen=True)
class Entry:
    """One line of the file."""

    path: Path
    line: int
    id: str
    solver: str
    seconds: float | None
    samples: Path | None
    objective: float | None
    energy: float | None
    further: dict[str, Any]

    def error(self, cause: object) -> InputError:
        return _error(self.path, self.line, cause)


def _error(path: Path, line: int, cause: object) -> InputError:
    return InputError(f"{path}, line {line}: {cause}")


def read_entries(path: Path) -> list[Entry]:
    rows = iter(read_rows(path))
    names = _header(path, rows)
    width = max(i for i, name in enumerate(names, 1) if name)
    records = []
    for line, cells in rows:
        if any(cell and not name for cell, name in zip(cells, names, strict=False)) or any(
            cells[width:]
        ):
            raise _error(path, line, "a value stands in a column that has no name")
        records.append((line, dict(zip(names, cells + [""] * width, strict=False))))
    if not records:
        raise InputError(f"{path} has no rows below its header")
    further = [name for name in names if name and name not in REQUIRED + ANSWERS]
    numeric = {name for name in further if all(_is_number(r[name]) for _, r in records)}

    entries = []
    for line, record in records:
        try:
            for name in ("id", "solver"):
                if not record[name]:
                    raise ValueError(f"the {name} is missing")
            seconds, objective, energy = (
                _number(record.get(name, ""), name) for name in ("seconds", "objective", "energy")
            )
            if seconds is not None and seconds < 0:
                raise ValueError(f"seconds is {seconds:g}, but cannot be negative")
            file = record.get("samples", "").replace("\\", "/")
            samples = None if file.lower() in MISSING else path.parent / file
            if samples is None and objective is None and energy is None:
                raise ValueError("give either a file of samples or an objective")
        except ValueError as error:
            raise _error(path, line, error) from None
        kept = {n: _typed(record[n]) if n in numeric else record[n] for n in further if record[n]}
        id, solver = record["id"].lower(), record["solver"]
        entries.append(Entry(path, line, id, solver, seconds, samples, objective, energy, kept))
    return entries


def _header(path: Path, rows: Iterator[tuple[int, list[str]]]) -> list[str]:
    """The first row that has a cell `id`. Any above it are titles."""
    for line, cells in rows:
        names = [cell.lower() if cell.lower() in REQUIRED + ANSWERS else cell for cell in cells]
        if "id" not in names:
            continue
        absent = [name for name in REQUIRED if name not in names]
        absent += ["samples or objective"] * set(ANSWERS).isdisjoint(names)
        if absent:
            raise _error(path, line, f"the header lacks the column {absent[0]}")
        for name, times in Counter(filter(None, names)).items():
            if times > 1:
                raise _error(path, line, f"{times} columns are named {name!r}")
        return names
    raise InputError(f"{path} needs a header with id, solver, seconds, and samples or objective")


def _number(cell: str, name: str) -> float | None:
    if cell.lower() in MISSING:
        return None
    if GROUPED.fullmatch(cell):
        raise ValueError(
            f"{name} is {cell}, whose comma may mark decimals or thousands; "
            "write decimals with a point, and thousands with nothing"
        )
    plain = cell.replace(",", ".").replace("−", "-")
    if not (NUMBER.fullmatch(plain) and math.isfinite(float(plain))):
        raise ValueError(f"{name} must be a finite number, not {cell[:40]!r}")
    return float(plain)


def _is_number(cell: str) -> bool:
    """Codes such as 007, and whole numbers that a float would round, stay text."""
    if re.fullmatch(r"0\d+|[-+]?\d{16,}", cell):
        return False
    return not cell or bool(NUMBER.fullmatch(cell) and math.isfinite(float(cell)))


def _typed(cell: str) -> int | float:
    return int(cell) if cell.lstrip("+-").isdecimal() else float(cell)
