"""A run from request to report, for the command line and for Python alike."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from .. import __version__
from ..common.errors import InputError
from ..reports.wording import count
from . import terminal
from .execute import budget
from .execute.pool import worker_count
from .execute.sweep import missing_cells, provenance, run_cells
from .plan.cell import Cell, check_topologies
from .plan.grid import Plan, plan
from .plan.identity import digest
from .plan.overrides import Request, parse
from .store.folder import Store, is_store
from .store.loading import load_results


class Unfinished(OSError):
    """Some cells have no row. Running the same command again does them."""


def run(*overrides: str, config_dir: Path | str | None = None, **keys: Any) -> pd.DataFrame:
    """Run what is missing of a grid, write the report, and return the grid's rows.

    Takes the overrides of `annealbench run`, as text or as keywords. `task` and `solver` may also
    be classes, instances, mappings with a `name`, or lists of those.
    """
    request = parse(overrides, keys, [Path(config_dir)] if config_dir else [])
    arguments = ["run", *overrides, *(f"{key}={value}" for key, value in keys.items())]
    return execute(
        request, plan(request), arguments + [f"--config-dir={config_dir}"] * bool(config_dir)
    )


def execute(request: Request, grid: Plan, arguments: Sequence[str]) -> pd.DataFrame:
    cells, options = grid.cells, grid.options
    if options.shards and grid.launcher == "basic":
        raise InputError("shards needs a launcher: add hydra/launcher=joblib or submitit_slurm")
    stored = is_store(options.out)
    todo = missing_cells(cells, Store(options.out), options.retry) if stored else cells
    check_topologies(todo)
    terminal.print_notes(cell.task.plugin for cell in {c.task.identity: c for c in cells}.values())
    workers = worker_count(todo, options)
    counts = f"{count(len(cells), 'cell')}, {len(todo):,} to run"
    if options.dry_run:
        worst = sum(cell.limits.time_limit + cell.solver.plugin.grace_s for cell in todo)
        terminal.out.print(
            f"{counts}. Worst case: {terminal.duration(worst)} of solving, or "
            f"{terminal.duration(worst / workers)} on {workers} worker(s), plus set-up.",
            soft_wrap=True,
        )
        budget.check_run(todo, options, options.out if stored else budget.scratch_store())
        return pd.DataFrame([cell.columns() for cell in todo])

    terminal.log.print(counts)
    store = Store(options.out, create=True)
    budget.check_run(todo, options, store.folder)
    if todo:
        try:
            _run_missing(todo, store, grid, request, arguments)
        except (OSError, KeyboardInterrupt):
            terminal.log.print("Stopped. Finished cells are safe, and the same command resumes.")
            raise
    rows = load_results(store.folder)
    own = rows[rows["cell"].isin({cell.identity for cell in cells})].reset_index(drop=True)
    terminal.print_summary(own)
    if options.report:
        terminal.out.print(f"Report: {_current_report(store, rows)}", soft_wrap=True)
    return own


def _run_missing(
    todo: list[Cell], store: Store, grid: Plan, request: Request, arguments: Sequence[str]
) -> None:
    origin = provenance(arguments, grid.options.title, todo)
    if grid.launcher == "basic":
        with terminal.progress(len(todo)) as advance:
            run_cells(todo, store, grid.options, origin, advance)
        return

    from .execute.shards import run_shards

    shards = min(grid.options.shards or worker_count(todo, grid.options), len(todo))
    run_shards(todo, store, grid.options, origin, request, shards)
    if left := missing_cells(todo, store, retry=False):
        raise Unfinished(f"{len(left):,} cells did not run")


def _current_report(store: Store, rows: pd.DataFrame) -> Path:
    """The page is kept only if `run` wrote it, from the very rows that the store has now."""
    path, stamp = store.folder / "report.html", digest(__version__, store.state())
    if path.exists() and f'<meta name="rows" content="{stamp}">'.encode() in path.read_bytes():
        return path

    from ..reports.page import write_report
    from .reporting import report_input

    terminal.log.print("Writing the report")
    return write_report(report_input([store.folder], rows), store.folder, stamp)
