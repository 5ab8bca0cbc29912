"""CSV files as users save them: rows of text, or a labelled table."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ...common.errors import InputError
from ..shared.files import Source

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

TOP_ROWS = 50
"""The separator and the header are looked for in this many rows."""
SEPARATORS = "\t;|,"
"""The comma is last, to lose ties: between semicolons it is a decimal mark."""
FENCE = "```"
"""Starts the lines that Markdown puts around pasted text."""
NO_HEADER = "set task.header=false"

Row = tuple[int, list[str]]


def read_rows(path: Path | str) -> list[Row]:
    """The line number and stripped cells of each row that holds anything."""
    return list(_Sheet(Path(path)).rows())


def read_table(
    path: Path | str, label: str | None = None, header: bool = True
) -> tuple[pd.DataFrame, pd.Series]:
    """The features, and the column named `label`, by default the last.

    With no `header`, the columns are named 1, 2 and so on.
    Columns are floats or pandas categories of text. A missing feature is NaN; a missing label is
    an error.
    """
    import pandas as pd

    from .columns import BadCell, typed

    sheet = _Sheet(Path(path))
    line, names, target = sheet.header(label) if header else sheet.numbered(label)
    try:
        table = pd.DataFrame(typed(sheet.body(line, names)))
        if len(unlabelled := np.flatnonzero(table[target].isna())):
            raise BadCell(unlabelled[0], f"the label {target!r} is missing")
    except BadCell as bad:
        below = (number for number, _ in sheet.rows() if number > line)
        raise sheet.error(bad.cause, next(islice(below, bad.row, None))) from None
    return table.drop(columns=target), table[target]


def two_classes(labels: Any, name: str = "the label") -> tuple[np.ndarray, np.ndarray]:
    """The labels as −1 and +1, and the two classes that these stand for, in sorted order."""
    classes, codes = np.unique(np.asarray(labels), return_inverse=True)
    if len(classes) != 2:
        shown = ", ".join(map(repr, classes[:5].tolist())) + (", …" if len(classes) > 5 else "")
        raise InputError(f"{name} must have two classes, but has {len(classes)}: {shown}")
    return (2 * codes - 1).astype(np.int8), classes


def split(labels: Any, test: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Shuffled training and test row numbers, with the classes in about the same proportion.

    `test` is a share of the rows if below 1, and otherwise their number.
    """
    _, codes, sizes = np.unique(np.asarray(labels), return_inverse=True, return_counts=True)
    held = max(1, round(test * len(codes) if test < 1 else test))
    if len(codes) - held < len(sizes):
        raise InputError(
            f"{len(codes)} rows are too few to hold {held} out and train on {len(sizes)} classes"
        )
    random = np.random.default_rng(seed)
    order = random.permutation(len(codes))
    order = order[np.argsort(codes[order], kind="stable")]
    rank = np.arange(len(codes)) - (np.cumsum(sizes) - sizes)[codes[order]]
    order = order[np.argsort(rank / sizes[codes[order]], kind="stable")]
    return random.permutation(order[:-held]), random.permutation(order[-held:])


class _Sheet:
    def __init__(self, path: Path) -> None:
        source = Source.of(path)
        self.content, self.error = source.content, source.error
        try:
            self.content.decode()
        except UnicodeDecodeError as error:
            line = self.content.count(b"\n", 0, error.start) + 1
            raise self.error("not UTF-8 text; save the file as CSV UTF-8", line) from None
        self.unpaired_quote = self.content.count(b'"') % 2 == 1
        self.separator = max(SEPARATORS, key=self._regularity)

    def rows(self) -> Iterator[Row]:
        return self._rows(self.separator, strict=self.unpaired_quote)

    def _rows(self, separator: str, strict: bool = False) -> Iterator[Row]:
        text = io.TextIOWrapper(io.BytesIO(self.content), "utf-8-sig", newline="")
        reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=strict)
        done = 0
        try:
            for row in reader:
                done = reader.line_num
                cells = [cell.strip() for cell in row]
                if any(cells) and (len(cells) > 1 or not cells[0].startswith(FENCE)):
                    yield done, cells
        except csv.Error as error:
            raise self.error(f"is a quotation mark left open? ({error})", done + 1) from None

    def _candidates(self) -> list[Row]:
        """The top rows that have several cells, with the table's first row first."""
        top = list(islice(self.rows(), TOP_ROWS))
        if not top:
            raise self.error("the file is empty")
        usual = Counter(len(cells) for _, cells in reversed(top)).most_common(1)[0][0]
        width = max(_extent(cells) for _, cells in top if len(cells) == usual)
        several = [(line, cells) for line, cells in top if sum(map(bool, cells)) > 1]
        if not several:
            raise self.error("needs a feature and a label, separated by comma, semicolon, tab or |")
        # A title stops short of the last column; a header does not.
        return sorted(several, key=lambda row: _extent(row[1]) < width)

    def numbered(self, label: str | None) -> tuple[int, list[str], str]:
        """As `header`, for a file that has none. Only a row of one cell is taken for a title."""
        rows = self._candidates()
        names = [str(number + 1) for number in range(_extent(rows[0][1]))]
        if label is not None and label not in names:
            raise self.error(f"with no header, the label is a column from 1 to {len(names)}")
        first = min(line for line, _ in rows)
        return first - 1, names, label or names[-1]

    def header(self, label: str | None) -> tuple[int, list[str], str]:
        """The header's line, its cells, and the one of them that names the label."""
        several = self._candidates()
        line, names = several[0]
        if label is None:
            target = names[_extent(names) - 1]
            below = (cells[names.index(target) :][:1] for _, cells in several[1:])
            if [target] in below or all(re.fullmatch(r"[-+\d.,]*", name) for name in names):
                advice = f"add a row of column names above it, or {NO_HEADER}"
                raise self.error(f"this looks like data: {advice}", line)
        else:
            named = (row for row in several if _folded(label) in map(_folded, row[1]))
            line, names = next(named, several[0])
            alike = [name for name in names if name and _folded(name) == _folded(label)]
            if not alike:
                shown = ", ".join(names[:30]) + (", …" if len(names) > 30 else "")
                cause = f"no column is named {label!r}; the columns are {shown}"
                raise self.error(
                    cause + f". If these are data, {NO_HEADER}" * label.isdecimal(), line
                )
            if len(set(alike)) > 1 and label not in alike:
                raise self.error(f"{label!r} could be any of the columns {alike}", line)
            target = label if label in alike else alike[0]
        for name, times in Counter(names).items():
            if name and times > 1:
                raise self.error(f"{times} columns are named {name!r}", line)
        return line, names, target

    def body(self, line: int, names: list[str]) -> dict[str, pa.Array]:
        """The stripped text of each named column, below the header."""
        import pyarrow as pa
        import pyarrow.compute as pc

        columns = self._regular(line, len(names)) or [
            pa.array(cells, pa.string()) for cells in self._ragged(line, names)
        ]
        filled = [pc.binary_length(column).to_numpy() > 0 for column in columns]
        if not columns or not (kept := np.any(filled, axis=0)).any():
            raise self.error("there are no rows below the header", line)
        return {
            name: column if kept.all() else column.filter(kept)
            for name, column in zip(names, columns, strict=False)
            if name
        }

    def _regular(self, line: int, width: int) -> list[pa.Array] | None:
        """The columns by Arrow's quick parser, if it can read this file."""
        import pyarrow as pa
        import pyarrow.compute as pc
        from pyarrow import csv as arrow

        if self.unpaired_quote or f'{self.separator} "'.encode() in self.content:
            return None
        keys = [str(index) for index in range(width)]
        try:
            table = arrow.read_csv(
                pa.BufferReader(self.content),
                arrow.ReadOptions(
                    skip_rows=line, column_names=keys, use_threads=False, block_size=2**24
                ),
                arrow.ParseOptions(delimiter=self.separator, newlines_in_values=True),
                arrow.ConvertOptions(column_types=dict.fromkeys(keys, pa.string())),
            )
        except pa.ArrowInvalid:
            return None
        return [pc.utf8_trim_whitespace(column.combine_chunks()) for column in table.columns]

    def _ragged(self, line: int, names: list[str]) -> Iterator[tuple[str, ...]]:
        """The columns, row by row. Rows may differ in their empty cells past the last name."""
        body, width = [], _extent(names)
        for number, cells in self.rows():
            if number > line:
                if len(cells) < width or any(cells[len(names) :]):
                    cause = f"{len(cells)} cells, but the table has {width} columns"
                    raise self.error(cause, number)
                body.append(cells[:width])
        return zip(*body, strict=True)

    def _regularity(self, separator: str) -> int:
        """How many of the top rows this separator cuts into the same number of cells."""
        try:
            widths = Counter(len(cells) for _, cells in islice(self._rows(separator), TOP_ROWS))
        except InputError:
            return -1
        return max((count for width, count in widths.items() if width > 1), default=0)


def _extent(cells: list[str]) -> int:
    """The number of cells up to the last that holds anything."""
    return max(index for index, cell in enumerate(cells, start=1) if cell)


def _folded(name: str) -> str:
    return "".join(name.casefold().replace("_", " ").split())
