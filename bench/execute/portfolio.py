"""Running a portfolio's steps in turn, until one settles the instance. The best answer stands."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import TYPE_CHECKING

from ...common.errors import Unsupported
from ...formulations.formulation import Formulation
from ...formulations.problem import Model
from ...solvers.base import Portfolio, Step
from ..plan.cell import Cell, Configured
from ..store.columns import PROVEN, Row

if TYPE_CHECKING:
    from .attempt import Attempt

SUMMED = ("wall_s", "cpu_s", "prepare_s", "decode_s")
_OTHER_SEED = 2**32
"""Added to `repeat`, so that a solver's second turn does not retrace its first."""


def cell_for(cell: Cell, step: Step, seconds: float) -> Cell:
    name = next(name for name in step.solver.formulations if name != "native")
    return replace(
        cell,
        solver=Configured(step.name, step.solver),
        formulation=Formulation(name=name),
        limits=cell.limits.model_copy(update={"time_limit": seconds}),
    )


def sole_step(portfolio: Portfolio, model: Model) -> Step:
    """For an iterative task, whose many solves take one solver: the first that is no mere try."""
    return next(step for step in portfolio.steps(model) if math.isinf(step.most_seconds))


def run_steps(whole: Attempt, steps: list[Step]) -> None:
    parts: list[Attempt] = []
    reasons: list[str] = []

    def total(column: str) -> float:
        return sum(part.row.get(column, 0.0) for part in parts)

    def costs(column: str, rows: list[Row]) -> list[float]:
        return [sign * row[column] for row in rows if column in row]

    def is_out_of_reach(step: Step) -> bool:
        rows = [part.row for part in parts]
        found, bounds = costs("objective", [r for r in rows if r["feasible"]]), costs("bound", rows)
        if not (found and bounds):
            return False
        return min(found) - max(bounds) > step.widest_gap * max(abs(min(found)), abs(max(bounds)))

    sign = 1 if whole.models.task.sense == "min" else -1
    for step in steps:
        if is_out_of_reach(step):
            continue
        left = max(whole.cell.limits.time_limit - total("wall_s"), 0.01)
        cell = cell_for(whole.cell, step, min(step.share * left, step.most_seconds))
        if any(part.cell.solver.name == step.name for part in parts):
            cell = replace(cell, repeat=cell.repeat + _OTHER_SEED)
        part = replace(whole, cell=cell, row={}, details={})
        reasons.append(f"Solver: {step.name}, as {step.reason}.")
        try:
            part.run_until_limit()
        except Unsupported as error:
            reasons.append(f"It cannot take this model: {error}.")
            continue
        parts.append(part)
        if part.row["status"] in PROVEN or (step.suffices and part.row["feasible"]):
            break
    if not parts:
        raise Unsupported(" ".join(reasons).removesuffix("."))

    def cost(part: Attempt) -> tuple[bool, bool, float, bool]:
        status, value = part.row["status"], min(costs("objective", [part.row]), default=math.inf)
        return not part.row["feasible"], status != "infeasible", value, status != "optimal"

    best = min(parts, key=cost)
    whole.details = best.details
    whole.row = best.row | {column: total(column) for column in SUMMED}
    whole.row |= {"method": best.cell.solver.name, "reasons": reasons}
    if bounds := costs("bound", [part.row for part in parts]):
        whole.row["bound"] = sign * max(bounds)
