"""Branch and bound by HiGHS, to zero gap."""

import math
from typing import Any

import numpy as np

from ...common.errors import InputError
from ..base import Job
from .base import NO_OPTIMUM, STRICT_TOLERANCE, Found, Milp, MilpSolver, SparseRow
from .options import OptionRules, Value, refused_value, unknown_option

# A last integer, fixed at 0, makes even an empty or continuous model a MIP, which has a bound.
ZERO = (0.0, 0.0, True)
ZERO_GAP = {"mip_rel_gap": 0.0, "mip_abs_gap": 0.0}


class _Highs(MilpSolver):
    option_rules = OptionRules(
        {"time_limit": "time_limit", "threads": "threads", "random_seed": "seed"},
        """presolve parallel simplex_*strategy mip_detect_symmetry mip_allow_restart mip_heuristic_*
        mip_*_age_limit mip_pool_soft_limit mip_pscost_minreliable mip_lp_solver""",
    )

    def check_options(self) -> None:
        import highspy

        highs = highspy.Highs()
        highs.silent()
        for name, value in self._own_options().items():
            if highs.getOptionType(name)[0] != highspy.HighsStatus.kOk:
                raise unknown_option(name, dir(highs.getOptions()))
            if highs.setOptionValue(name, value) != highspy.HighsStatus.kOk:
                raise refused_value(name, value)

    def _check_end(self, status: str) -> None:
        asked_for = not self.proves and status.endswith(("Limit", "Bound", "Target"))
        if status not in ("kOptimal", "kTimeLimit") and not asked_for:
            raise RuntimeError(f"HiGHS ended with {status}")

    def _own_options(self) -> dict[str, Value]:
        """YAML reads `off` as false, but HiGHS wants the word, which it takes for a flag too."""
        return {
            name: ("on" if value else "off") if isinstance(value, bool) else value
            for name, value in (self.options or {}).items()
        }


class Highs(_Highs):
    """Through Pyomo."""

    libraries = ("highspy", "pyomo")

    def load(self, milp: Milp) -> tuple[Any, Any]:
        import pyomo.core as pyo
        from pyomo.contrib.solver.solvers.highs import Highs as PyomoHighs
        from pyomo.core.expr import LinearExpression, MonomialTermExpression

        model, columns, rows = pyo.ConcreteModel(), [*milp.columns, ZERO], list(milp.rows())
        model.x = pyo.Var(
            range(len(columns)),
            domain=lambda _, column: pyo.Integers if columns[column][2] else pyo.Reals,
            bounds=lambda _, column: columns[column][:2],
        )
        x = list(model.x.values())

        def total(terms: SparseRow) -> Any:
            parts = [x[c] if a == 1 else MonomialTermExpression((a, x[c])) for c, a in terms]
            return LinearExpression(parts or x[-1:])  # far quicker than Pyomo's operators

        model.objective = pyo.Objective(expr=total([*milp.objective, (len(x) - 1, 1)]))
        model.rows = pyo.Constraint(
            range(len(rows)), rule=lambda _, k: (rows[k][0], total(rows[k][1]), rows[k][2])
        )
        used = (column for terms in (*(r[1] for r in rows), milp.objective) for column, _ in terms)
        in_order_of_use = [x[column] for column in dict.fromkeys([*used, *range(len(x))])]

        class Batched(PyomoHighs):
            """Pyomo would call HiGHS with each row's new variables, even if there are none."""

            def add_block(self, block: Any) -> None:
                super().add_variables(in_order_of_use)
                super().add_block(block)

            def add_variables(self, variables: list[Any]) -> None:
                assert not variables

        highs = Batched()
        highs.set_instance(model)
        for check in highs.config.auto_updates:  # nothing changes, so keep the scan off the clock
            highs.config.auto_updates[check] = False
        return model, highs

    def search(self, loaded: tuple[Any, Any], milp: Milp, job: Job) -> Found:
        from pyomo.contrib.solver.common.results import TerminationCondition as Ended

        model, highs = loaded
        results = highs.solve(
            model,
            solver_options=_ready(highs._solver_model, milp, job) | self._own_options(),
            load_solutions=False,
            raise_exception_on_nonoptimal_result=False,
        )
        ended = results.termination_condition
        if ended is Ended.provenInfeasible:
            return Found()
        if ended in (Ended.unbounded, Ended.infeasibleOrUnbounded):
            raise InputError(NO_OPTIMUM)
        self._check_end(highs._solver_model.getModelStatus().name)
        values = None
        if results.incumbent_objective is not None:
            results.solution_loader.load_vars(list(model.x.values()))
            values = [variable.value for variable in model.x.values()][:-1]
        bound = -math.inf if results.objective_bound is None else results.objective_bound
        return Found(values, bound, timed_out=ended is Ended.maxTimeLimit)


class HighsDirect(_Highs):
    """Through its own interface, for when Pyomo would take longer to start than the search."""

    libraries = ("highspy",)

    def load(self, milp: Milp) -> Any:
        import highspy

        def arrays(terms: SparseRow) -> tuple[int, list[int], list[float]]:
            return len(terms), [column for column, _ in terms], [bias for _, bias in terms]

        highs = highspy.Highs()
        highs.silent()
        lower, upper, whole = np.array([*milp.columns, ZERO], dtype=float).T.copy()
        highs.addVars(len(whole), lower, upper)
        numbers = np.arange(len(whole), dtype=np.int32)
        highs.changeColsIntegrality(len(whole), numbers, whole.astype(np.uint8))
        for least, terms, most in milp.rows():
            highs.addRow(least, most, *arrays(terms))
        highs.changeColsCost(*arrays(milp.objective))
        return highs

    def search(self, highs: Any, milp: Milp, job: Job) -> Found:
        from highspy import HighsModelStatus as Status
        from highspy import kSolutionStatusFeasible

        for name, value in (_ready(highs, milp, job) | self._own_options()).items():
            highs.setOptionValue(name, value)
        highs.run()
        status, info = highs.getModelStatus(), highs.getInfo()
        if status == Status.kInfeasible:
            return Found()
        if status in (Status.kUnbounded, Status.kUnboundedOrInfeasible):
            raise InputError(NO_OPTIMUM)
        self._check_end(status.name)
        found = info.primal_solution_status == kSolutionStatusFeasible
        values = highs.getSolution().col_value[:-1] if found else None
        return Found(values, info.mip_dual_bound, timed_out=status == Status.kTimeLimit)


def _ready(highs: Any, milp: Milp, job: Job) -> dict[str, Any]:
    """Start recording improvements, and return the options for this job."""

    def record(event: Any) -> None:
        milp.improved(event.data_out.running_time, event.data_out.objective_function_value)

    def record_bound(event: Any) -> None:
        milp.bounded(event.data_out.running_time, event.data_out.mip_dual_bound)

    highs.cbMipImprovingSolution.subscribe(record)
    highs.cbMipInterrupt.subscribe(record_bound)  # this also lets Python notice Ctrl-C
    type(highs).resetGlobalScheduler(True)  # or the first solve would fix the thread count
    terms = {"time_limit": float(job.time_limit), "threads": job.threads, "random_seed": job.seed}
    if milp.strict:
        terms |= {f"{kind}_feasibility_tolerance": STRICT_TOLERANCE for kind in ("mip", "primal")}
    return terms | ZERO_GAP
