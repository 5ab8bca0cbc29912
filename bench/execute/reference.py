"""The search for an instance's ground truth."""

import time
from contextlib import suppress

import dimod

from ...common.errors import Unsupported
from ...formulations.formulation import Formulation, FormulationName
from ...solvers.base import Solver
from ...solvers.milp.highs import Highs
from ...tasks.base import IterativeTask
from ..plan.cell import Cell, Configured
from ..plan.options import Options, RunLimits
from ..store.columns import PROVEN, Row
from .attempt import Attempt
from .models import ModelCache

MAX_VARIABLES = 2000
"""Beyond this, a general method is not worth a try."""


def find_reference(cell: Cell, models: ModelCache, options: Options) -> Row:
    """What the task knows, or else a proof by its own method, enumeration or branch and bound."""
    task = models.task
    if known := task.reference():
        return {"given_reference": float(known.value), "given_reference_kind": known.kind}

    from ...solvers.exact import Exact

    deadline = time.perf_counter() + options.reference_limit

    def prove(solver: Solver, form: FormulationName, share: float = 1.0) -> Row:
        remaining = share * (deadline - time.perf_counter())
        if remaining <= 0:
            return {}
        trial = Cell(
            cell.task,
            Configured("", solver),
            Formulation(name=form),
            RunLimits(time_limit=remaining),
        )
        attempt = Attempt(trial, models, options)
        with suppress(Unsupported):
            attempt.run()
        if attempt.row.get("status") not in PROVEN:
            return {}
        value = attempt.row["objective"] if attempt.row["feasible"] else None
        return {
            "given_reference": value,
            "given_reference_kind": "proven" if attempt.row["feasible"] else "infeasible",
        }

    if proof := prove(Exact(), "native"):
        return proof
    if isinstance(task, IterativeTask) or len(task.model.variables) > MAX_VARIABLES:
        return {}
    constrained = isinstance(task.model, dimod.ConstrainedQuadraticModel)
    return prove(Exact(branching_limit=0), "qubo", share=0.2) or (
        prove(Highs(), "qcbo") if constrained else {}
    )
