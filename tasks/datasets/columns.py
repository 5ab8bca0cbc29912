"""From a table's text to its numbers and categories."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

MISSING = ["", "?", "-", "na", "n/a", "#n/a", "nan", "null"]
GROUPING = " '’\u00a0\u202f"
FULL_WIDTH = {ord(c) + 0xFEE0: c for c in "0123456789.,+-"}
"""As East Asian keyboards type numbers."""
NUMERIC_SHARE = 0.9
"""A column with this share of numbers is a numeric one with faults, not a column of text."""


@dataclass
class BadCell(Exception):
    row: int
    cause: str


def typed(columns: dict[str, pa.Array]) -> dict[str, Any]:
    """Each column as floats or as a categorical, with NaN where a cell is missing."""
    plain = {name: _plain(cells) for name, cells in columns.items()}
    written = {name: _Written(name, columns[name]) for name in columns if plain[name] is None}
    marks = {column.marks[0] for column in written.values() if len(column.marks) == 1}
    for name, numbers in plain.items():
        if numbers is not None and (numbers > np.floor(numbers)).any():
            if "," in marks:  # then 1.234 may be a thousand and more
                written[name] = _Written(name, columns[name])
            if name not in written or written[name].marks == ["."]:
                marks.add(".")
    return {name: written[name].values(marks) if name in written else plain[name] for name in plain}


def _plain(cells: pa.Array) -> np.ndarray | None:
    """The quick way, for finite numbers as a program writes them."""
    try:
        empty = pc.equal(pc.binary_length(cells), 0)
        present = pc.if_else(empty, None, cells) if empty.true_count else cells
        numbers = present.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
    return None if np.isinf(numbers).any() else numbers


class _Written:
    """A column as people write it. The work is done once per distinct text."""

    def __init__(self, name: str, cells: pa.Array) -> None:
        coded = cells.dictionary_encode()
        self.name, self.codes = name, coded.indices.to_numpy()
        missing = pc.is_in(pc.utf8_lower(coded.dictionary), pa.array(MISSING))
        self.texts = pc.if_else(missing, None, coded.dictionary)
        self.present = ~missing.to_numpy(zero_copy_only=False)
        self.readings = {".": self._read(".", ","), ",": self._read(",", ".")}
        self.marks = [
            mark for mark, read in self.readings.items() if np.isfinite(read[self.present]).all()
        ]
        """The decimal marks under which every cell is a number."""

    def values(self, marks_in_file: set[str]) -> Any:
        if not self.marks:
            return self._categories()
        marks = [mark for mark in self.marks if mark in marks_in_file] or self.marks
        first, last = self.readings[marks[0]], self.readings[marks[-1]]
        commas = "," in marks_in_file or pc.any(pc.match_substring(self.texts, ",")).as_py()
        if commas and (differ := self.present & (first != last)).any():
            self._refuse(differ, "may be thousands or a decimal; save it without grouping")
        return first[self.codes]

    def _read(self, mark: str, other: str) -> np.ndarray:
        whole = rf"(\d+|[1-9]\d{{0,2}}([{other}{GROUPING}]\d{{3}})+)"
        pattern = rf"^[-+−]?({whole}([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?$"
        texts = self.texts
        if pc.any(pc.match_substring_regex(texts, "[\uff10-\uff19]")).as_py():
            texts = pa.array([text and text.translate(FULL_WIDTH) for text in texts.to_pylist()])
        texts = pc.if_else(pc.match_substring_regex(texts, pattern), texts, None)
        texts = pc.replace_substring_regex(texts, f"[{other}{GROUPING}]", "")
        texts = pc.replace_substring(pc.replace_substring(texts, mark, "."), "−", "-")
        return texts.cast(pa.float64()).to_numpy(zero_copy_only=False)

    def _categories(self) -> pd.Categorical:
        counts = np.bincount(self.codes)
        number = max(map(np.isfinite, self.readings.values()), key=lambda fits: counts[fits].sum())
        if counts[number].sum() >= NUMERIC_SHARE * counts[self.present].sum() and number.sum() > 10:
            self._refuse(self.present & ~number, "is not a number like the rest of the column")
        spellings = self.texts.to_pandas()
        # Texts that differ in case or only in unseen ways are one, under the commonest spelling.
        commonest_first = spellings.iloc[np.argsort(-counts, kind="stable")]
        loose = commonest_first.str.normalize("NFKC").str.lower()
        merged = commonest_first.groupby(loose).transform("first")
        return pd.Categorical(merged.sort_index()).take(self.codes)

    def _refuse(self, texts: np.ndarray, why: str) -> None:
        row = int(np.argmax(texts[self.codes]))
        text = self.texts[self.codes[row]].as_py()
        raise BadCell(row, f"{text!r} in column {self.name!r} {why}")
