"""`solve` for a graph or a map: colour it with so many colours, or with as few as possible."""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...tasks.colouring import Colouring
from .. import direct
from ..plan.options import RunLimits
from ..plan.plugins import create
from ..store.columns import Row
from .solve_output import note


def solve_colouring(
    path: Path | str,
    colours: int | None = None,
    solver: Any = None,
    format: str | None = None,
    formulation: Any = None,
    **limits: Any,
) -> Row:
    """A row as from `direct.solve`, whose `solution` maps each region to a colour from 0.

    With `colours`, the objective counts conflicts. Without, it is the number of colours, and
    `bound` the fewest that have not been ruled out. The default solver is the task's own search.
    """
    limits = {name: value for name, value in limits.items() if value is not None}
    checked = create(
        RunLimits, {name: limits[name] for name in limits.keys() - {"budget"}}, "solve"
    )

    def task(count: int) -> Colouring:
        given = {"path": path, "format": format, "colours": count, "seed": checked.seed}
        return create(Colouring, given, "solve")

    def attempt(count: int, seconds: float) -> Row:
        given = limits | {"time_limit": seconds}
        row = direct.solve(task(count), solver or "exact", formulation, **given)
        return row | {"colours": count}

    first = task(1 if colours is None else colours)
    for sentence in first.notes():
        note(sentence)
    if colours is not None:
        return attempt(colours, checked.time_limit) | {"objective_name": first.objective_name}

    began, cpu_before = time.perf_counter(), time.process_time()
    deadline = began + checked.time_limit
    bound, enough = first.bounds()
    bounding = {"wall_s": time.perf_counter() - began, "cpu_s": time.process_time() - cpu_before}

    def share(count: int) -> float:
        """A solver that uses all the time it gets must leave some for the smaller counts."""
        fills = isinstance(solver, Mapping) and solver.get("fill_time")
        return 1 / (count - bound + 1) if fills else 1.0

    rows = [best := attempt(enough, checked.time_limit * share(enough))]
    while (
        rows[-1]["feasible"]
        and best["colours_used"] > bound
        and (seconds := deadline - time.perf_counter()) > 0
    ):
        fewer = best["colours_used"] - 1
        rows.append(row := attempt(fewer, seconds * share(fewer)))
        if row["feasible"]:
            best = row
        elif row["status"] == "infeasible":
            bound = best["colours_used"]

    summary: Row = {name: sum(row.get(name, 0.0) for row in [bounding, *rows]) for name in bounding}
    summary |= {"objective_name": "colours", "objective": None, "bound": bound}
    if best["feasible"]:
        used = sorted(set(best["solution"].values()))
        proven = len(used) == bound
        summary |= {
            "objective": len(used),
            "colours": len(used),
            "status": "optimal" if proven else "feasible",
            "timed_out": not proven and time.perf_counter() >= deadline,
            "solution": {region: used.index(c) for region, c in best["solution"].items()},
        }
    return best | summary
