"""CSV in which users' text stays text."""

from pathlib import Path
from typing import Any

import pandas as pd

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """A leading apostrophe stops a spreadsheet from running a name as a formula."""
    safe = table.rename(columns=_as_text)
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        if safe[column].astype(str).str.startswith(FORMULA_STARTS).any():
            safe[column] = safe[column].astype(object).map(_as_text)
    safe.to_csv(path, index=False)


def _as_text(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_STARTS) else value
