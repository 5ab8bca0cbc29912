"""Branch and cut by SCIP, on the same linear model as HiGHS gets."""

import math
from typing import Any

from ...common.errors import InputError
from ..base import Job
from .base import NO_OPTIMUM, STRICT_TOLERANCE, Found, Milp, MilpSolver, SparseRow
from .options import OptionRules, refused_value, unknown_option


class Scip(MilpSolver):
    """It uses one thread, whatever the job allows."""

    libraries = ("pyscipopt",)
    option_rules = OptionRules(
        {"limits/time": "time_limit", "randomization/randomseedshift": "seed"},
        """heuristics/* branching/*/priority nodeselection/* separating/*/freq separating/max*
        presolving/max* presolving/*/maxrounds propagating/max* conflict/enable misc/usesymmetry
        lp/*algorithm lp/pricing""",
    )

    def check_options(self) -> None:
        import pyscipopt

        self._configure(pyscipopt.Model())

    def _configure(self, scip: Any) -> None:
        for name, value in (self.options or {}).items():
            if name not in (known := scip.getParams()):
                raise unknown_option(name, known)
            try:
                scip.setParam(name, value)
            except (ValueError, TypeError, OverflowError):
                raise refused_value(name, value) from None
            if scip.getParam(name) != value:  # such as 2.5 for a whole number
                raise refused_value(name, value)

    def load(self, milp: Milp) -> tuple[Any, list[Any]]:
        import pyscipopt

        scip = pyscipopt.Model()
        scip.hideOutput()
        if milp.strict:
            scip.setParam("numerics/feastol", STRICT_TOLERANCE)
        self._configure(scip)
        x = [
            scip.addVar(vtype="I" if whole else "C", lb=_finite(lower), ub=_finite(upper))
            for lower, upper, whole in milp.columns
        ]

        def total(terms: SparseRow) -> Any:
            return pyscipopt.quicksum(bias * x[column] for column, bias in terms)

        for lower, terms, upper in milp.rows():
            scip.addCons(pyscipopt.ExprCons(total(terms), _finite(lower), _finite(upper)))
        scip.setObjective(total(milp.objective))
        return scip, x

    def search(self, loaded: tuple[Any, list[Any]], milp: Milp, job: Job) -> Found:
        from pyscipopt import SCIP_EVENTTYPE

        scip, x = loaded

        def record(_scip: Any, _event: Any) -> None:
            milp.improved(scip.getSolvingTime(), scip.getSolObjVal(scip.getBestSol()))

        scip.attachEventHandlerCallback(record, [SCIP_EVENTTYPE.BESTSOLFOUND])
        scip.setParams({"limits/time": job.time_limit, "randomization/randomseedshift": job.seed})
        scip.optimize()
        status = scip.getStatus()
        if status == "infeasible":
            return Found()
        if status == "userinterrupt":  # SCIP catches Ctrl-C itself
            raise KeyboardInterrupt
        if status in ("unbounded", "inforunbd"):
            raise InputError(NO_OPTIMUM)
        if status not in ("optimal", "timelimit") and (self.proves or "limit" not in status):
            raise RuntimeError(f"SCIP ended with the status {status}")
        values = [scip.getVal(variable) for variable in x] if scip.getNSols() else None
        bound = -math.inf if scip.isInfinity(abs(scip.getDualbound())) else scip.getDualbound()
        return Found(values, bound, timed_out=status == "timelimit")


def _finite(bound: float) -> float | None:
    return bound if math.isfinite(bound) else None
