"""The results table as a file."""

from collections.abc import Sequence
from pathlib import Path

import orjson
import pandas as pd

from ...common.errors import InputError
from ...reports.rendering.spreadsheet import write_csv
from .loading import load_results


def export(folders: Sequence[Path], output: Path) -> int:
    """Write CSV or Parquet, by the file's ending, and return the number of rows."""
    ending = output.suffix.lower()
    if ending not in (".csv", ".parquet"):
        raise InputError(f"the output must end in .csv or .parquet: {output}")
    rows = load_results(*folders).apply(_of_one_type)
    output.parent.mkdir(parents=True, exist_ok=True)
    if ending == ".csv":
        write_csv(rows, output)
    else:
        rows.to_parquet(output, index=False)
    return len(rows)


def _of_one_type(column: pd.Series) -> pd.Series:
    """Lists, and columns that mix words with numbers, become text."""
    if pd.api.types.infer_dtype(column) not in ("mixed", "mixed-integer"):
        return column
    return column.map(
        lambda value: value if isinstance(value, str) else orjson.dumps(value).decode(),
        na_action="ignore",
    )
