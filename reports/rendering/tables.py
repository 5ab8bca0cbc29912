"""Tables, described once for the page, for LaTeX and for CSV."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isfinite, log
from textwrap import wrap
from typing import Any, NamedTuple

import pandas as pd

from ..wording import MISSING, duration, number, printable

Record = dict[Any, Any]
Format = Callable[[float], str]

MAX_ROWS = 300
"""On the page and in LaTeX. The CSV has every row."""

LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # options of a preceding \\
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "–": "--", "−": "$-$"}
    | {"≥": r"$\geq$", "≤": r"$\leq$", "×": r"$\times$", "±": r"$\pm$", "µ": r"$\mu$"}
    | {"∞": r"$\infty$"}
)

LATEX_COLUMNS = {"number": "r", "words": "l", "prose": r"p{0.45\linewidth}"}


class Bar(NamedTuple):
    """Places along a cell, in per cent of its width."""

    low: float
    point: float
    high: float


class Cell(NamedTuple):
    text: str
    order: float | None = None
    """What a numeric column sorts by. A cell without it goes last."""
    note: str = ""
    """Smaller, beside the text: an interval or a spread."""
    solver: str | None = None
    """Whose colour to show."""
    bar: Bar | None = None


class Column(NamedTuple):
    title: str
    cell: Callable[[Record], Cell]
    kind: str = "number"
    """`number`, `words`, `prose`, or `bar`, which only the page shows."""


@dataclass(frozen=True)
class Table:
    name: str
    """Of its files."""
    title: str
    data: pd.DataFrame
    columns: Sequence[Column]
    caption: str = ""
    preview: int = 14
    """Rows on view until the reader asks for more."""

    @cached_property
    def filled(self) -> list[tuple[Column, list[Cell]]]:
        """Each column that has anything to show, with its cells."""
        records = self.data.head(MAX_ROWS).to_dict("records")
        columns = [(column, [column.cell(row) for row in records]) for column in self.columns]
        return [
            (column, cells)
            for column, cells in columns
            if any(cell.bar or cell.text not in ("", MISSING) for cell in cells)
        ]

    def note_widths(self) -> list[int]:
        """In characters, so that the page can line up the figures before the notes."""
        return [max(len(cell.note) for cell in cells) for _, cells in self.filled]

    def latex(self) -> str:
        """A `tabular` that is no wider than the text: titles wrap, and then it all shrinks."""
        kept = [(column, cells) for column, cells in self.filled if column.kind != "bar"]
        align = "".join(LATEX_COLUMNS[column.kind] for column, _ in kept)
        titles = [_latex_title(column, cells) for column, cells in kept]
        rows = zip(*(map(_latex_cell, cells) for _, cells in kept), strict=True)
        cut = len(self.data) > MAX_ROWS
        lines = [
            *[f"% The first {MAX_ROWS} rows of {len(self.data)}; the CSV has them all."] * cut,
            r"% Needs \usepackage{booktabs,graphicx}.",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            r"\setlength{\tabcolsep}{4pt}%",
            rf"\begin{{tabular}}{{@{{}}{align}@{{}}}}",
            r"\toprule",
            " & ".join(titles) + r" \\",
            r"\midrule",
            *(" & ".join(row) + r" \\" for row in rows),
            r"\bottomrule",
            r"\end{tabular}}",
        ]
        return "\n".join(lines) + "\n"


def _latex(text: str) -> str:
    return printable(text).translate(LATEX)


def _latex_cell(cell: Cell) -> str:
    return _latex(cell.text) + (rf" {{\scriptsize({_latex(cell.note)})}}" if cell.note else "")


def _latex_title(column: Column, cells: list[Cell]) -> str:
    width = max(8, *(len(cell.text) + len(cell.note) for cell in cells))
    lines = r"\\".join(map(_latex, wrap(column.title, width, break_long_words=False)))
    side = "r" if column.kind == "number" else "l"
    return rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{lines}\end{{tabular}}"


def words(key: str, title: str, kind: str = "words") -> Column:
    return Column(title, lambda row: Cell(MISSING if pd.isna(row[key]) else str(row[key])), kind)


def solver(key: str = "setting", title: str = "Solver") -> Column:
    """A name, with the colour of the row's `solver`."""
    return Column(title, lambda row: Cell(row[key], solver=row["solver"]), "words")


def amount(key: str, title: str, show: Format = number) -> Column:
    return Column(title, lambda row: Cell(show(row[key]), _finite(row[key])))


def fraction(key: str, total: str, title: str) -> Column:
    return Column(title, lambda row: Cell(f"{row[key]:,}/{row[total]:,}", row[key] / row[total]))


def spread(key: str, title: str) -> Column:
    """A mean, with the standard deviation in `key_sd`."""

    def cell(row: Record) -> Cell:
        sd = row[f"{key}_sd"]
        return Cell(number(row[key]), _finite(row[key]), f"± {number(sd, 2)}" if sd > 1e-12 else "")

    return Column(title, cell)


def estimate(key: str, title: str, show: Format = duration) -> Column:
    """A value, with whichever of `key_low`, `key_high` and `key_censored` the table has."""

    def cell(row: Record) -> Cell:
        if not isfinite(row[key]):
            return Cell(MISSING)
        if row.get(f"{key}_censored"):
            return Cell(f"≥ {show(row[key])}")
        return Cell(show(row[key]), row[key], interval(row, key, show))

    return Column(title, cell)


def interval(row: Record, key: str, show: Format = duration) -> str:
    low, high = (_finite(row.get(f"{key}_{end}", float("nan"))) for end in ("low", "high"))
    if low is None:
        return "" if high is None else f"at most {show(high)}"
    return f"at least {show(low)}" if high is None else f"{show(low)} to {show(high)}"


def interval_bar(key: str, title: str, data: pd.DataFrame) -> Column:
    """An `estimate` drawn on one log scale for the whole of `data`."""
    values = data.loc[~data[f"{key}_censored"], [key, f"{key}_low", f"{key}_high"]]
    least, most = values.min(axis=None), values.max(axis=None)

    def place(value: float, otherwise: float) -> float:
        return 100 * log(value / least) / log(most / least) if value > 0 else otherwise

    def cell(row: Record) -> Cell:
        if row[f"{key}_censored"] or least == most:
            return Cell("")
        point = place(row[key], 0)
        low = place(row[f"{key}_low"], point)
        high = place(row[f"{key}_high"], 100 if row[f"{key}_low"] > 0 else point)
        return Cell("", row[key], solver=row["solver"], bar=Bar(low, point, high))

    return Column(title, cell, "bar")


def _finite(value: float) -> float | None:
    return float(value) if isfinite(value) else None
