"""Handing stores to the report."""

from collections.abc import Collection, Sequence
from pathlib import Path
from sys import modules
from typing import Any

import orjson
import pandas as pd

from ..common.errors import InputError
from ..reports.inputs import ReportInput
from ..tasks.base import Task
from .plan.catalogue import catalogue
from .plan.cell import Configured
from .plan.identity import built_in_class
from .plan.plugins import create, import_class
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
    """A store may come from anyone, so it never gets to name a module to import."""
    module, _, name = row["task_class"].rpartition(".")
    entry = catalogue("task").get(row["task"])
    try:
        kind: Any = built_in_class("task", row["task_class"])
        kind = kind or (vars(modules[module]).get(name) if module in modules else None)
        kind = kind or (entry and import_class(entry.target))
        if not (isinstance(kind, type) and issubclass(kind, Task)):
            return None
        task = create(kind, orjson.loads(row["task_parameters"]), "task")
        return task if Configured.of("", task).identity == row["instance_key"] else None
    except InputError:
        return None


def report(*folders: Path | str) -> Path:
    """Write `report.html` on all these stores into the first of them."""
    found = report_input(folders)  # first, so that a wrong folder is refused at once

    log.print("Writing the report")
    from ..reports.page import write_report

    return write_report(found, Path(folders[0]).absolute())
