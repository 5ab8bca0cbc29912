"""Handing stores to the report."""

from collections.abc import Collection, Sequence
from pathlib import Path

import pandas as pd

from ..common.errors import InputError
from ..reports.inputs import ReportInput
from ..tasks.base import Task
from .plan.stored_tasks import stored_task
from .store.columns import Row
from .store.folder import Store
from .store.loading import load_results
from .terminal import log


def report_input(folders: Sequence[Path | str], rows: pd.DataFrame | None = None) -> ReportInput:
    stores = [Store(folder) for folder in folders]

    def details(keys: Collection[str]) -> dict[str, Row]:
        return {key: found for store in stores for key, found in store.details(keys).items()}

    runs = sorted((run for store in stores for run in store.runs()), key=lambda run: run["run"])
    return ReportInput(load_results(*folders) if rows is None else rows, runs, details, _task_of)


def _task_of(row: pd.Series) -> Task | None:
    try:
        return stored_task(row)
    except InputError:
        return None


def report(*folders: Path | str) -> Path:
    """Write `report.html` on all these stores into the first of them."""
    found = report_input(folders)  # first, so that a wrong folder is refused at once

    log.print("Writing the report")
    from ..reports.page import write_report

    return write_report(found, Path(folders[0]).absolute())
